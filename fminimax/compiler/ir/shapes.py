"""The shape of a value: all that is known of it where several paths meet, and so how it is laid out in words."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import Any, TypeAlias, cast

from toolz import concat, groupby

from fminimax.compiler.ir.alphabets import Alphabet
from fminimax.compiler.ir.values import (
    RANGE,
    Absent,
    Box,
    Either,
    Known,
    Mask,
    Num,
    Row,
    Site,
    Span,
    Value,
    kind_in,
    opened,
)
from fminimax.compiler.ir.words import cells_of, common_alphabet, form_of
from fminimax.control.tasks import checkpoint
from fminimax.packing.kinds import STRING, Kind, is_symbol

MOST_WORDS = 64  # each known string is a variant, and code is written for each variant
LONGEST_RECORD = 8  # a longer constant stays in its table


@dataclass(frozen=True)
class One:
    """Always the same value, so no words."""

    key: Any
    value: Value = field(compare=False)
    words = 0


@dataclass(frozen=True)
class Scalar:
    """An int, a bool, or the bits of a float."""

    type: type
    words = 1


@dataclass(frozen=True)
class Record:
    """The words of each part in turn."""

    kind: Kind
    parts: tuple[Shape, ...]

    @cached_property
    def words(self) -> int:
        return sum(part.words for part in self.parts)


@dataclass(frozen=True)
class Many:
    """Where the items start, and how many there are."""

    kind: Kind
    item: Shape
    words = 2


@dataclass(frozen=True)
class Shared:
    """Where the header of a Box is."""

    kind: Kind
    site: Site
    words = 1


@dataclass(frozen=True)
class Union:
    """A tag, then the words of that variant. No two variants are of one family."""

    variants: tuple[Shape, ...]

    @cached_property
    def words(self) -> int:
        return 1 + max(variant.words for variant in self.variants) if self.variants else 0


@dataclass(frozen=True)
class InWord:
    """A board like `sample`, with the codes of its cells side by side. `ordered` puts the first cell highest."""

    sample: Value
    cells: int
    alphabet: Alphabet
    ordered: bool

    @property
    def words(self) -> int:
        return -(-self.cells * self.alphabet.bits // 64)


@dataclass(frozen=True)
class InMask:
    """The bits of a Mask like `sample`."""

    sample: Mask

    @property
    def words(self) -> int:
        return max(1, -(-self.sample.universe.bits // 64))


Shape: TypeAlias = One | Scalar | Record | Many | Shared | Union | InWord | InMask

NOTHING, INT = Union(()), Scalar(int)


def shape_of(value: Value) -> Shape:
    """The narrowest shape that holds `value`."""
    checkpoint()  # a large constant takes long, and writes no code meanwhile
    match value:
        case Num():
            return Scalar(value.type)
        case Row():
            return Record(value.kind, tuple(map(shape_of, value.items)))
        case Span():
            return Many(value.kind, value.item)
        case Box():
            return Shared(value.kind, value.site)
        case Either():
            return join(map(shape_of, value.variants.values()))
        case Known() if value.value is Absent or type(value.value) is int or is_symbol(value.value):
            return One((type(value.value), value.value.hex() if type(value.value) is float else value.value), value)
        case Known() if isinstance(parts := opened(value), Row):
            if parts.kind.is_set or (parts.kind.names is None and len(parts.items) > LONGEST_RECORD):
                return Many(parts.kind, join(map(shape_of, parts.items)))
            return shape_of(parts)
    return One(id(value.value if isinstance(value, Known) else value), value)


def join(shapes: Iterable[Shape]) -> Shape:
    """The narrowest shape that holds all that any of `shapes` holds."""
    distinct = list(dict.fromkeys(concat(map(variants_of, shapes))))
    distinct = _spelt_out(distinct)
    joined = tuple(_join_family(members) for members in groupby(family, distinct).values())
    return joined[0] if len(joined) == 1 else Union(joined)


def compact_join(values: Sequence[Value], ordered: bool = False) -> Shape:
    """The same as `join` for some values, except that a board or a mask that they all have in a word stays there."""
    shape, first = join(map(shape_of, values)), values[0]
    if isinstance(first, Mask) and all(isinstance(each, Mask) and each.universe == first.universe for each in values):
        return InMask(first) if isinstance(shape, Many) else shape
    rows = [each for each in map(opened, values) if isinstance(each, Row)]
    if not isinstance(shape, Record) or len(rows) < len(values):
        return shape
    boards = (
        [cells for each in rows if (cells := cells_of(each)) and form_of(each) == form_of(first)]
        if cells_of(first)
        else []
    )
    if len(boards) == len(rows) and (alphabet := common_alphabet(list(concat(boards)))):
        return InWord(first, len(boards[0]), (ordered and alphabet.ordered) or alphabet, ordered)
    columns = zip(*(each.items for each in rows), strict=True)
    return Record(shape.kind, tuple(compact_join(column, ordered) for column in columns))


def variants_of(shape: Shape) -> tuple[Shape, ...]:
    return shape.variants if isinstance(shape, Union) else (shape,)


def family(shape: Any) -> Any:
    """Shapes of one family join without a tag."""
    if isinstance(shape, One):
        cls = type(shape.value.value) if isinstance(shape.value, Known) else None
        return cls if cls in (int, bool, float) else shape
    return shape.type if isinstance(shape, Scalar) else shape if isinstance(shape, Shared) else shape.kind


def family_in(value: Value) -> object:
    """The family of a value's shape, without the work of finding all of it."""
    kind = value.kind if isinstance(value, Row) else kind_in(value)
    if kind and not isinstance(value, Box) and not (kind == STRING and isinstance(value, Known)):
        return kind
    return family(shape_of(value))


@lru_cache(maxsize=1024)
def letter(character: str) -> Shape:
    """The shape, and so the family, of one known character."""
    return shape_of(Known(character))


def _spelt_out(shapes: list[Shape]) -> list[Shape]:
    """Known strings become sequences of characters if they are many, or stand beside such a sequence."""
    texts = {each: each.key[1] for each in shapes if isinstance(each, One) and _is_text(each.key)}
    has_sequence = any(isinstance(each, Many) and each.kind == STRING for each in shapes)
    if not texts or not (has_sequence or sum(len(text) > 1 for text in texts.values()) > MOST_WORDS):
        return shapes
    letters = tuple(map(letter, sorted(set("".join(texts.values())))))
    return [
        *(each for each in shapes if each not in texts),
        Many(STRING, letters[0] if len(letters) == 1 else Union(letters)),
    ]


def _is_text(key: Any) -> bool:
    return type(key) is tuple and key[0] is str


def _join_family(members: list[Any]) -> Shape:
    first = members[0]
    if len(members) == 1:
        return cast(Shape, first)
    if isinstance(first, One | Scalar):
        return Scalar(family(first))
    if first.kind == RANGE or all(isinstance(m, Record) and len(m.parts) == len(first.parts) for m in members):
        return Record(first.kind, tuple(map(join, zip(*(member.parts for member in members), strict=True))))
    return Many(first.kind, join(concat(m.parts if isinstance(m, Record) else [m.item] for m in members)))
