"""Branches and loops, and what becomes of variables where paths meet.

A variable that differs between paths is merged only if it is read. Until then each path stays open, so that the
stores for it can be added afterwards.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import partial, wraps
from typing import Any, NoReturn, TypeVar, cast

from toolz import concat

from fminimax.compiler.ir import hazards
from fminimax.compiler.ir.context import Block, Cause, Context, Dead, Refusal
from fminimax.compiler.ir.shapes import INT, InWord, Record, Shape, compact_join, shape_of
from fminimax.compiler.ir.slots import from_words, to_words, widened
from fminimax.compiler.ir.values import (
    ABSENT,
    NONE,
    UNORDERED,
    Box,
    Either,
    Frame,
    Known,
    Num,
    Row,
    Site,
    Stream,
    Value,
    iterator,
    kind_in,
    type_in,
    variants_in,
)
from fminimax.compiler.ir.words import is_scalar
from fminimax.packing.kinds import LIST

F = TypeVar("F", bound=Callable[..., Any])


@dataclass(eq=False)
class Path:
    """The end of one way to a meeting point."""

    block: Block
    variables: dict[Any, Any]
    value: Value = NONE
    moment: int = 0


@dataclass(eq=False)
class Merged:
    """A variable whose value depends on the path taken to `head`."""

    head: Path
    paths: Sequence[Path]
    sources: Sequence[Any]
    value: Value | None = None

    def force(self, cx: Context) -> Value:
        if self.value is None:
            values = [self._storable(cx, path, source) for path, source in zip(self.paths, self.sources, strict=True)]
            shape = compact_join(values)
            cells, self.value = _slot(cx, self.head, shape)
            for path, value in zip(self.paths, values, strict=True):
                _send(cx, path, value, shape, cells)
        return self.value

    def _storable(self, cx: Context, path: Path, source: Any) -> Value:
        """The value at the end of a path. A generator cannot leave its path, so its items are listed there."""
        value = forced(cx, source)
        if isinstance(value, Stream):
            stream, value = value, NONE
            with _extending(cx, path):
                value = stream.listed(self.head.moment)
        return value


@dataclass(eq=False)
class Carried:
    """A variable that a loop changes. Its shape is a hint, widened until it holds every round's value."""

    hint: tuple[object, ...]
    key: tuple[Frame, str]
    head: Path
    first: Path
    source: Any
    shuffle: hazards.Shuffle | None  # if the loop is over a set
    last: tuple[Path, Any] | None = None
    value: Value | None = None
    cells: list[str] = field(default_factory=list)

    def force(self, cx: Context) -> Value:
        if self.value is not None:
            return self.value
        start = _carriable(cx, self.source)
        if self.value is None:  # an outer loop's variable may be fed by this one, and so have forced it just now
            is_int = isinstance(start, Known) and type(start.value) is int
            shape = widened(cx, self.hint, INT if is_int else shape_of(start))
            self.cells, self.value = _slot(cx, self.head, shape)
            _send(cx, self.first, start, shape, self.cells)
            self.close(cx)
        return self.value

    def close(self, cx: Context) -> None:
        """Pass the value on to the next round, once the variable has been read and the end of the body is known."""
        if self.last and self.value is not None:
            (path, source), self.last = self.last, None
            value = _carriable(cx, source)
            shape = widened(cx, self.hint, shape_of(value))
            if self.shuffle and not self.shuffle.may_carry(self.key, shape):
                cx.refuse(UNORDERED)
            if not cx.hints.changed:
                _send(cx, path, value, shape, self.cells)


class Label:
    """A point that several paths jump forward to, each with a value."""

    def __init__(self, cx: Context) -> None:
        self._cx, self._paths, self._number = cx, list[Path](), next(cx.numbers)

    def jump(self, value: Value | None = None) -> NoReturn:
        hazards.leave_for(self._cx, self._number)
        self._paths.append(Path(self._cx.block, self._cx.variables, value or NONE))
        raise Dead

    def land(self) -> Value:
        cx, paths = self._cx, self._paths
        if not paths:
            raise Dead
        if len(paths) == 1:
            cx.block, cx.variables = paths[0].block, dict(paths[0].variables)
            return paths[0].value
        head = _head(cx, paths)
        cx.variables = dict(paths[0].variables)
        for key in {key: None for path in paths[1:] for key, _ in paths[0].variables.items() - path.variables.items()}:
            if not all(key in path.variables for path in paths):
                del cx.variables[key]
            elif isinstance(key[0], Box) and not _are_one_board([path.variables[key] for path in paths]):
                cx.hints.learn("in memory", key[0].site)
            else:
                cx.variables[key] = Merged(head, paths, [path.variables[key] for path in paths])
        values = [path.value for path in paths]
        return values[0] if all(value is values[0] for value in values) else Merged(head, paths, values).force(cx)


def escape(cx: Context, body: Callable[[Label], Value | None]) -> Value:
    """Run `body`, which may jump to its own end."""
    label = Label(cx)
    with suppress(Dead):
        label.jump(body(label))
    return label.land()


def branch(cx: Context, test: Value, yes: Callable[[], Any], no: Callable[[], Any] = lambda: None) -> Value:
    """`yes()` if the bool `test` holds, and otherwise `no()`."""
    if isinstance(test, Known):
        return (yes if test.value else no)() or NONE
    assert isinstance(test, Num)
    blocks = cx.new_block(), cx.new_block()
    cx.block.end = f"br i1 {test.code}, label %{blocks[0].label}, label %{blocks[1].label}"
    blocks[0].fork = cx.block
    return _arms(cx, blocks, (yes, no))


@contextmanager
def hoisted(cx: Context) -> Iterator[None]:
    """Write code that does no harm on the other path before the branch, if this is the very start of its first arm.

    What is left of the arm may then be so little that LLVM needs no branch, which the processor could not predict.
    """
    fork, cx.block.fork = cx.block.fork, None
    if fork is None or cx.block.lines:
        yield
        return
    with _extending(cx, Path(fork, cx.variables)):
        yield


def switch(cx: Context, word: str, arms: Mapping[int, Callable[[], Any]], otherwise: Callable[[], Any] | None) -> Value:
    """The arm for the value of `word`. Without `otherwise`, there must be one."""
    default, *blocks = (cx.new_block() for _ in range(len(arms) + 1))
    cases = " ".join(f"{cx.word} {case}, label %{block.label}" for case, block in zip(arms, blocks, strict=True))
    cx.block.end = f"switch {cx.word} {word}, label %{default.label} [{cases}]"
    return _arms(cx, [*blocks, default], [*arms.values(), *([otherwise] if otherwise else [])])


def split(cx: Context, value: Value, body: Callable[[Value], Any]) -> Value:
    """`body` of whichever variant `value` turns out to be."""
    if not isinstance(value, Either):
        return body(value) or NONE
    if len({_broad_type(variant) for variant in value.variants.values()} - {None}) > 1:
        return split_mixed(cx, value, body)
    return switch(cx, value.tag, {tag: partial(_in_variant, cx, value, body, tag) for tag in value.variants}, None)


def _in_variant(cx: Context, value: Either, body: Callable[[Value], Any], tag: int) -> Any:
    outer = cx.variants
    cx.variants = *outer, tag
    try:
        return body(value.variants[tag])
    finally:
        cx.variants = outer


def _broad_type(value: Value) -> type | None:
    """That of a plain number or of a container. Other values have none."""
    return int if type_in(value) in (int, bool, float) else kind.cls if (kind := kind_in(value)) else None


def split_mixed(cx: Context, value: Either, body: Callable[[Value], Any]) -> Value:
    """A test elsewhere, as of a move's tag, may keep some types from ever coming here.

    So if the code compiles for one type, each type for which it is refused gets a trap instead, from the next pass on.
    """
    site, outer, refusals = cx.site, cx.variants, dict[int, Refusal]()

    def arm(tag: int) -> Any:
        if cx.hints.holds("refused", (site, outer, tag)):
            cx.trap(Cause.MIXED)
        try:
            return _in_variant(cx, value, body, tag)
        except Refusal as refusal:
            if cx.hints.changed:
                raise
            refusals[tag] = refusal
            raise Dead from None

    try:
        result = switch(cx, value.tag, {tag: partial(arm, tag) for tag in value.variants}, None)
    except Dead:
        raise next(iter(refusals.values()), Dead) from None
    for tag in refusals:
        cx.hints.learn("refused", (site, outer, tag))
    return result


def splitting(function: F) -> F:
    """Make a function of (cx, ...) take Eithers, by calling it for each variant."""

    @wraps(function)
    def each(cx: Context, *arguments: Any) -> Any:
        at = next((at for at, argument in enumerate(arguments) if isinstance(argument, Either)), None)
        if at is None:
            return function(cx, *arguments)
        return split(cx, arguments[at], lambda variant: each(cx, *arguments[:at], variant, *arguments[at + 1 :]))

    return cast(F, each)


def present(cx: Context, value: Value) -> Value:
    """A value that must not be ABSENT."""
    if isinstance(value, Known) and value.value is ABSENT.value:
        cx.trap()
    if isinstance(value, Either):
        for tag, variant in value.variants.items():
            if isinstance(variant, Known) and variant.value is ABSENT.value:
                cx.require(cx.op("icmp ne", value.tag, tag))
                rest = {other: each for other, each in value.variants.items() if other != tag}
                return Either(value.tag, rest) if len(rest) > 1 else next(iter(rest.values()))
    return value


def select(cx: Context, test: Value, yes: Value, no: Value) -> Value:
    """One of two values that are both computed already."""
    if isinstance(test, Known):
        return yes if test.value else no
    assert isinstance(test, Num)
    shape = compact_join([yes, no], ordered=True)  # the form in which `min` has just compared two boards
    if isinstance(shape, Record) and isinstance(yes, Row) and isinstance(no, Row):
        return Row(yes.kind, tuple(select(cx, test, *pair) for pair in zip(yes.items, no.items, strict=True)))
    if shape.words != 1 and not isinstance(shape, InWord) and not all(map(_is_always_scalar, (yes, no))):
        return branch(cx, test, lambda: yes, lambda: no)
    pairs = zip(to_words(cx, yes, shape), to_words(cx, no, shape), strict=True)
    return from_words(cx, [cx.let(f"select i1 {test.code}, {cx.word} {a}, {cx.word} {b}") for a, b in pairs], shape)


def loop(cx: Context, site: Site, body: Callable[[], object], shuffle: hazards.Shuffle | None = None) -> NoReturn:
    """Repeat `body` until it jumps out."""
    cx.effects += 1
    first = Path(cx.block, cx.variables)
    head = _head(cx, [first])
    label = first.block.end
    carried = {
        key: Carried((site, key[0].site, key[1]), key, head, first, source, shuffle)
        for key, source in first.variables.items()
        if cx.hints.holds("changes", (site, key[0].site, key[1]))
    }
    before = first.variables | carried
    cx.variables = dict(before)
    with suppress(Dead):
        cx.loops += 1
        try:
            body()
        finally:
            cx.loops -= 1
        last = Path(cx.block, cx.variables)
        last.block.end = f"{label}, !llvm.loop !1"
        for key, old in before.items():
            if key in carried:
                carried[key].last = last, last.variables[key]
            elif last.variables.get(key) is not old:
                is_box = isinstance(key[0], Box)
                cx.hints.learn(*(("in memory", key[0].site) if is_box else ("changes", (site, key[0].site, key[1]))))
        for variable in carried.values():
            variable.close(cx)
    raise Dead


def forced(cx: Context, variable: Any) -> Value:
    """The value of an entry of `cx.variables`."""
    return variable.force(cx) if isinstance(variable, Merged | Carried) else cast(Value, variable)


def _are_one_board(views: Sequence[Any]) -> bool:
    """Whether a list has the same length at the end of each path, and is in a word there."""
    rows = list(concat(map(_sources, views)))
    return kind_in(rows[0]) == LIST and isinstance(compact_join(rows), InWord)


def _sources(variable: Any) -> list[Any]:
    if not isinstance(variable, Merged):
        return [variable]
    return [variable.value] if variable.value else list(dict.fromkeys(concat(map(_sources, variable.sources))))


def _arms(cx: Context, blocks: Sequence[Block], arms: Sequence[Callable[[], Any]]) -> Value:
    label, variables, place = Label(cx), cx.variables, cx.place
    for block, arm in zip(blocks, arms, strict=False):
        cx.block, cx.variables, cx.place = block, dict(variables), place
        with suppress(Dead):
            label.jump(arm())
    cx.place = place
    return label.land()


def _head(cx: Context, paths: Sequence[Path]) -> Path:
    """Lead `paths` to a block for merged values, and go on after it."""
    head, cx.block = cx.new_block(), cx.new_block()
    head.end = f"br label %{cx.block.label}"
    for path in paths:
        path.block.end = f"br label %{head.label}"
    return Path(head, {}, moment=next(cx.numbers))


@contextmanager
def _extending(cx: Context, path: Path) -> Iterator[None]:
    """Write more code at the end of a path."""
    saved, end = (cx.block, cx.variables), path.block.end
    cx.block, cx.variables = path.block, dict(path.variables)
    try:
        yield
    except Dead:
        cx.block = cx.new_block()
    finally:
        path.block, cx.block.end = cx.block, end
        cx.block, cx.variables = saved


def _slot(cx: Context, head: Path, shape: Shape) -> tuple[list[str], Value]:
    cells = [cx.cell() for _ in range(shape.words)]
    with _extending(cx, head):
        value = from_words(cx, [cx.load(cell) for cell in cells], shape)
    return cells, value


def _send(cx: Context, path: Path, value: Value, shape: Shape, cells: Sequence[str]) -> None:
    with _extending(cx, path):
        for word, cell in zip(to_words(cx, value, shape), cells, strict=True):
            cx.store(word, cell)


def _is_always_scalar(value: Value) -> bool:
    return all(map(is_scalar, variants_in(value)))


def _carriable(cx: Context, source: Any) -> Value:
    value = forced(cx, source)
    if any(type_in(each) is iterator for each in variants_in(value)):
        cx.refuse("a generator is kept from one round of a loop to the next. Make it a list")
    return value
