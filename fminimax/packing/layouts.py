"""A layout gives each state of one shape its own whole number, its key, of `bits` bits.

Parts are laid from the low bits up. Equal states get the same key and unequal ones never do. `pack` raises Misfit for
a value outside the layout.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from numbers import Real
from typing import Any, TypeAlias

from pyrsistent import PMap

from fminimax.packing.kinds import VACANT, Kind, kind_of


class Misfit(Exception):
    """A value lies outside a layout."""


@dataclass(frozen=True)
class Number:
    """An int, as its distance above `low`. All that the bits can hold is allowed, even past `high`."""

    low: int
    high: int
    has_bools: bool = field(default=False, repr=False)  # whether True or False was seen here, and is held as 1 or 0

    @cached_property
    def bits(self) -> int:
        return (self.high - self.low).bit_length()

    def pack(self, value: Any) -> int:
        if type(value) is not int:
            if not isinstance(value, Real) or value % 1 != 0:
                raise Misfit
            value = int(value)  # type: ignore[call-overload]
        if (value - self.low) >> self.bits:
            raise Misfit
        return int(value - self.low)

    def unpack(self, key: int) -> int:
        return self.low + key


@dataclass(frozen=True, eq=False)
class Symbol:
    """One of a few atoms, as its index."""

    options: tuple[Any, ...]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Symbol) and _typed(self.options) == _typed(other.options)

    def __hash__(self) -> int:
        return hash(self.options)

    @cached_property
    def bits(self) -> int:
        return (len(self.options) - 1).bit_length()

    def pack(self, value: Any) -> int:
        try:
            return self.options.index(value)
        except ValueError:
            raise Misfit from None

    def unpack(self, key: int) -> Any:
        return self.options[key]


@dataclass(frozen=True)
class Fields:
    """A container with a fixed number of parts."""

    kind: Kind
    parts: tuple[Layout, ...]

    @cached_property
    def bits(self) -> int:
        return sum(part.bits for part in self.parts)

    def pack(self, value: Any) -> int:
        items = _parts(self.kind, value)
        if len(items) != len(self.parts):
            raise Misfit
        return _joined(self.parts, items)

    def unpack(self, key: int) -> Any:
        return self.kind.build(_split(self.parts, key))


@dataclass(frozen=True)
class Run:
    """A sequence of up to `most` items: its length, and then the items."""

    kind: Kind
    item: Layout
    most: int

    @cached_property
    def bits(self) -> int:
        return self.most.bit_length() + self.most * self.item.bits

    def pack(self, value: Any) -> int:
        items = _parts(self.kind, value)
        if len(items) > self.most:
            raise Misfit
        return len(items) | _joined([self.item] * len(items), items) << self.most.bit_length()

    def unpack(self, key: int) -> Any:
        key, length = divmod(key, 1 << self.most.bit_length())
        return self.kind.build(_split([self.item] * length, key))


@dataclass(frozen=True)
class Subset:
    """A set, as one bit for each possible member."""

    kind: Kind
    members: tuple[Any, ...]

    @cached_property
    def bits(self) -> int:
        return len(self.members)

    @cached_property
    def _bit(self) -> dict[Any, int]:
        return {member: 1 << index for index, member in enumerate(self.members)}

    def pack(self, value: Any) -> int:
        try:
            return sum(self._bit[member] for member in _parts(self.kind, value))
        except KeyError:
            raise Misfit from None

    def unpack(self, key: int) -> Any:
        return self.kind.build([member for member, bit in self._bit.items() if key & bit])


@dataclass(frozen=True)
class Cases:
    """A value of one of several layouts that share no value: the index of the layout, and then its key."""

    variants: tuple[Layout, ...]

    @cached_property
    def tag_bits(self) -> int:
        return (len(self.variants) - 1).bit_length()

    @cached_property
    def bits(self) -> int:
        return self.tag_bits + max(variant.bits for variant in self.variants)

    def pack(self, value: Any) -> int:
        for tag, variant in enumerate(self.variants):
            try:
                return tag | variant.pack(value) << self.tag_bits
            except Misfit:
                continue
        raise Misfit

    def unpack(self, key: int) -> Any:
        key, tag = divmod(key, 1 << self.tag_bits)
        return self.variants[tag].unpack(key)


Layout: TypeAlias = Number | Symbol | Fields | Run | Subset | Cases


def fits(layout: Layout, value: Any) -> bool:
    """Whether `value` has a key."""
    try:
        layout.pack(value)
    except Misfit:
        return False
    return True


def layouts_in(layout: Layout) -> Iterator[Layout]:
    """A layout, and those of its parts at every depth."""
    yield layout
    if isinstance(layout, Run):
        yield from layouts_in(layout.item)
    elif isinstance(layout, Fields | Cases):
        for part in dict.fromkeys(layout.parts if isinstance(layout, Fields) else layout.variants):
            yield from layouts_in(part)


def _parts(kind: Kind, value: Any) -> Sequence[Any]:
    """The parts of a container of this kind, or of one that Python calls equal to it, as a tuple is to a NamedTuple."""
    if kind.cls is PMap and type(value) is PMap:
        parts = kind.parts(value)
        if sum(part is not VACANT for part in parts) == len(value):
            return parts
    elif kind_of(value) == kind or (isinstance(value, tuple) and issubclass(kind.cls, tuple)):
        return kind.parts(value)
    raise Misfit


def _joined(layouts: Sequence[Layout], items: Sequence[Any]) -> int:
    key = shift = 0
    for layout, item in zip(layouts, items, strict=True):
        key |= layout.pack(item) << shift
        shift += layout.bits
    return key


def _split(layouts: Sequence[Layout], key: int) -> list[Any]:
    items = []
    for layout in layouts:
        items.append(layout.unpack(key & (1 << layout.bits) - 1))
        key >>= layout.bits
    return items


def _typed(options: tuple[Any, ...]) -> list[tuple[type, Any]]:
    return [(type(option), option) for option in options]
