"""Work that need not be done twice. A finished pass shows where there is some, and the next pass saves it.

A helper that is given the same part of the state again, by another rule or in each round of a loop, runs only the
first time. So `outcome` may ask for the moves, and `play` may work out whose turn it is, at no further cost.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from types import FunctionType

from toolz import groupby

from fminimax.compiler.data.hashing import is_immutable, may_change
from fminimax.compiler.ir.context import Context, SharedCall
from fminimax.compiler.ir.flow import branch
from fminimax.compiler.ir.shapes import shape_of
from fminimax.compiler.ir.slots import from_words, to_words, widened
from fminimax.compiler.ir.values import Box, Known, Mask, Num, Row, Value, variants_in
from fminimax.compiler.ir.words import is_scalar
from fminimax.packing.kinds import LIST, SET

_MOST_WORDS = 6
_LEAST_INSTRUCTIONS = 60


@dataclass
class _Call:
    key: SharedCall
    enclosing: tuple[SharedCall, ...]
    is_in_loop: bool
    result: Value


@dataclass
class Sharing:
    """The calls of one pass whose arguments are all constants or parts of the state."""

    cx: Context
    state: Value
    _calls: list[_Call] = field(default_factory=list)
    _running: tuple[SharedCall, ...] = ()
    _memos: dict[SharedCall, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self._parts = {id(part): at for at, part in enumerate(_parts(self.state))}

    def call(self, function: object, arguments: Sequence[Value], run: Callable[[], Value]) -> Value:
        """The result of `run`, which writes out the call."""
        cx, key = self.cx, self._key(function, arguments)
        if key is None or key in self._running or cx.hints.holds("unshared", key):
            return run()
        outer, size, first_block, is_in_loop = self._running, cx.size, len(cx.blocks), cx.loops > 0
        self._running = (*outer, key)
        try:
            result = self._once(key, run) if cx.hints.holds("shared call", key) else run()
        finally:
            self._running = outer
        # LLVM shares plain arithmetic by itself, and does it better.
        branches = isinstance(result, Box) or any(block.fork for block in cx.blocks[first_block:])
        if cx.size - size >= _LEAST_INSTRUCTIONS and branches and self._can_keep(result):
            self._calls.append(_Call(key, outer, is_in_loop, result))
        return result

    def review(self) -> None:
        """Learn which calls to share. A list that is only tested is filled in part, so it is of no use to others."""
        hints = self.cx.hints
        whole = [each for each in self._calls if not hints.holds("tested", getattr(each.result, "site", None))]
        repeated = {
            key for key, calls in groupby(lambda each: each.key, whole).items() if len(calls) > 1 or calls[0].is_in_loop
        }
        for call in whole:
            is_safe = not (isinstance(call.result, Box) and self.cx.pinned)  # hazards are noted by site
            if call.key in repeated and not repeated.intersection(call.enclosing) and is_safe:
                hints.learn("shared call", call.key)

    def _key(self, function: object, arguments: Sequence[Value]) -> SharedCall | None:
        if not any(id(each) in self._parts for each in arguments):
            return None
        names = [
            self._parts.get(id(each), shape_of(each) if isinstance(each, Known) and is_scalar(each) else None)
            for each in arguments
        ]
        if isinstance(function, FunctionType):  # by name, so that what is learnt of it can be remembered
            function = self.cx.hints.name_of(function, function.__code__)
        return None if None in names else SharedCall(function, tuple(names))

    def _once(self, key: SharedCall, run: Callable[[], Value]) -> Value:
        cx = self.cx
        if key not in self._memos:  # a flag, and then the words of the result
            self._memos[key] = cx.cell(f"[{1 + _MOST_WORDS} x {cx.word}]")
            cx.entry.lines.append(f"store {cx.word} 0, ptr {self._memos[key]}")
        memo = self._memos[key]

        def first_time() -> None:
            with cx.within(cx.frame, (key,)):  # each copy of the code makes its lists at the same sites
                result = run()
            shape = widened(cx, key, shape_of(result))
            for at, word in enumerate(["1", *to_words(cx, result, shape)]):
                cx.store(word, cx.address(at, memo))
            if not cx.hints.changed and (shape.words > _MOST_WORDS or not self._can_keep(result)):
                cx.hints.learn("unshared", key)

        branch(cx, Num(bool, cx.op("icmp eq", cx.load(memo), 0)), first_time)
        shape = widened(cx, key)
        return from_words(cx, [cx.load(cx.address(1 + at, memo)) for at in range(shape.words)], shape)

    def _can_keep(self, result: Value) -> bool:
        """Whether a result is worth keeping in words, and nothing in it can change unnoticed."""
        if isinstance(result, Box):
            is_in_memory = result.kind in (LIST, SET) and result.header is not None
            return is_in_memory and not may_change(widened(self.cx, result.site))
        is_quick = isinstance(result, Known) or any(isinstance(each, Mask) for each in variants_in(result))
        return not is_quick and is_immutable(result) and shape_of(result).words <= _MOST_WORDS


def _parts(value: Value) -> Iterator[Value]:
    if not isinstance(value, Known):
        yield value
    for item in value.items if isinstance(value, Row) else ():
        yield from _parts(item)
