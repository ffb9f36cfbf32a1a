"""What an expression can be while its code is written. Every value is immutable."""

from __future__ import annotations

import ast
import inspect
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from types import FunctionType
from typing import Any, TypeAlias, TypeGuard

from pyrsistent import pmap

from fminimax import compiler
from fminimax.compiler.ir.alphabets import Origin
from fminimax.core.provenance import is_plain_class, lives_in
from fminimax.packing.kinds import STRING, TUPLE, Kind, kind_of
from fminimax.packing.layouts import Subset

Site: TypeAlias = tuple[object, ...]  # a place in the source, with the calls that led there


class bag:
    """The kind of a list or tuple that was filled from a set, so that its order is not known."""


class iterator:
    """The kind of a generator's items once listed. The word before them says whether they have been used."""


class cell:
    """The kind of the box that holds one attribute of an object."""


UNORDERED = "this depends on the order of a set, which only Python knows. Use sorted(...) on the set"

ARGUMENTS = "this call does not compile with these arguments. Use a simpler form of it"
NAN = "NaN does not compile. Use None for a missing number"

CACHED = type(lru_cache(len))

# A dict that a rule made, or a view of it, is a Row of two lists. A deque is a Row too, around the list of its items.
_LISTS = "_keys", "_values"
DICT, COUNTER, DEFAULTDICT = Kind(dict, _LISTS), Kind(Counter, _LISTS), Kind(defaultdict, (*_LISTS, "_factory"))
KEYS, VALUES, ITEMS = Kind(type({}.keys()), _LISTS), Kind(type({}.values()), _LISTS), Kind(type({}.items()), _LISTS)
DICTS = DICT, COUNTER, DEFAULTDICT
DEQUE = Kind(deque, ("_items", "_changes"))
PMAP_VALUES, PMAP_ITEMS = Kind(type(pmap().values()), ("_map",)), Kind(type(pmap().items()), ("_map",))  # around a pmap
OVER_LISTS = *DICTS, KEYS, VALUES, ITEMS, DEQUE, PMAP_VALUES, PMAP_ITEMS
# An object of a plain class is a Row of cells. The first has the name IDENTITY, which no attribute can have.
CELL, IDENTITY = Kind(cell), ""
BAG, ITERATOR, RANGE = Kind(bag), Kind(iterator), Kind(range, ("start", "stop", "step"))


@dataclass(frozen=True, eq=False)
class Known:
    """A Python object that does not depend on the state."""

    value: Any

    def __reduce__(self) -> Any:
        return "ABSENT" if self is ABSENT else (Known, (self.value,))  # it counts by identity, in remembered hints too


@dataclass(frozen=True, eq=False)
class Num:
    """An int, bool or float in the register `code`."""

    type: type
    code: str
    origin: Origin | None = None


@dataclass(frozen=True, eq=False)
class Row:
    """An immutable container whose length is known, with its items in registers."""

    kind: Kind
    items: tuple[Value, ...]


@dataclass(frozen=True, eq=False)
class Span:
    """An immutable container in memory: `length` items of the shape `item`, from the word `start`."""

    kind: Kind
    item: Any
    start: Value
    length: Value


@dataclass(frozen=True, eq=False)
class Mask(Span):
    """An immutable set, as one bit of `bits` for each member of `universe`. It has no start until it goes to memory."""

    universe: Subset
    bits: str


@dataclass(frozen=True, eq=False)
class Either:
    """One of several values, chosen by `tag` when the code runs."""

    tag: str
    variants: Mapping[int, Value]
    origin: Origin | None = None


@dataclass(frozen=True, eq=False)
class Box:
    """A list or set that a rule made. `header` points to its start, length and capacity.

    A list has no header while its length is known at every step: it is then a Row among the variables.
    """

    kind: Kind
    site: Site
    number: int
    header: str | None = None
    place: str | None = None  # where the header is, if that is in memory


@dataclass(frozen=True, eq=False)
class Stream:
    """A generator. `run(body, any_order)` writes code that calls `body` with each item.

    `listed(since)` runs it now, if nothing that it uses changes after the moment `since`.
    """

    run: Callable[[Body, bool], object]
    listed: Callable[[int], Value]


class Endless(Stream):
    """A generator that never stops, as `itertools.count()` makes."""


@dataclass(eq=False)
class Frame:
    """One call of a function, or one comprehension."""

    site: Site
    number: int
    names: frozenset[str]
    parent: Frame | None
    function: Any  # the real function whose globals and closure it sees
    leave: Any = None  # the label for `return`
    emit: Body | None = None  # what `yield` does
    any_order: bool = False  # whether the order of what it yields is of no account
    loops: list[tuple[Any, Any]] = field(default_factory=list)  # the labels for `break` and `continue`

    @cached_property
    def is_prelude(self) -> bool:
        return self.function is None or is_prelude(self.function)


@dataclass(frozen=True, eq=False)
class Closure:
    """A function defined inside a rule."""

    node: ast.FunctionDef | ast.Lambda
    frame: Frame
    defaults: Mapping[str, Value]


@dataclass(frozen=True, eq=False)
class Bound:
    """A method with its receiver."""

    function: Value
    receiver: Value


@dataclass(frozen=True)
class Native:
    """A function that writes code itself: it takes the context, and then values."""

    write: Callable[..., Any]

    def __call__(self) -> None:
        raise TypeError("only compiled code calls this")


Value: TypeAlias = Known | Num | Row | Span | Either | Box | Stream | Closure | Bound
Body: TypeAlias = Callable[[Value], object]

NONE, TRUE, FALSE, ZERO, ONE = Known(None), Known(True), Known(False), Known(0), Known(1)


class Absent:
    """The value of a variable that has none yet, and of an argument that was not given."""


ABSENT = Known(Absent)


def is_prelude(function: Any) -> bool:
    """Whether a Python function is the compiler's own."""
    return lives_in(function, compiler)


def is_method(declared: object) -> bool:
    """Whether this attribute of a class is Python code that takes the instance as its first argument."""
    return type(declared) in (FunctionType, CACHED)


def unlike_built_in(cls: type) -> str:
    """The problem with a value whose class has operations of its own."""
    return f"a {cls.__name__} has its own operations, which do not compile here. Make it a plain int, float or tuple"


def variants_in(value: Value) -> Collection[Value]:
    """All that a value can turn out to be."""
    return value.variants.values() if isinstance(value, Either) else [value]


def row(kind: Kind, items: Sequence[Value]) -> Value:
    """A container of these items, itself known if they all are."""
    if kind in (TUPLE, STRING, RANGE) and all(isinstance(item, Known) for item in items):
        parts = [item.value for item in items if isinstance(item, Known)]
        return Known(range(*parts) if kind == RANGE else kind.build(parts))
    return Row(kind, tuple(items))


def opened(value: Value) -> Value:
    """A known container as a Row of its known items; anything else as it is."""
    if isinstance(value, Known) and (kind := kind_in(value)):
        return Row(kind, tuple(map(Known, kind.parts(value.value) if kind != RANGE else _bounds(value.value))))
    return value


def items_in(value: Value) -> tuple[Value, ...]:
    """The parts of a container whose length is known."""
    parts = opened(value)
    assert isinstance(parts, Row)
    return parts.items


def kind_in(value: Value) -> Kind | None:
    """The kind of a container."""
    if isinstance(value, Known):
        kind = RANGE if type(value.value) is range else kind_of(value.value)
        return None if kind and kind.names and _hides_its_class(value.value, kind.names) else kind
    return value.kind if isinstance(value, Row | Span | Box) and not is_object(value) else None


def is_object(value: Value) -> TypeGuard[Row]:
    """Whether a value is an object of a plain class that a rule made."""
    return isinstance(value, Row) and is_object_kind(value.kind)


def is_object_kind(kind: Kind) -> bool:
    return bool(kind.names) and (kind.names or ())[0] == IDENTITY and is_plain_class(kind.cls)


def type_in(value: Value) -> type:
    """The Python type of anything but an Either."""
    if isinstance(value, Known):
        return type(value.value)
    if isinstance(value, Num):
        return value.type
    return value.kind.cls if isinstance(value, Row | Span | Box) else iterator if isinstance(value, Stream) else Closure


def is_sequence(kind: Kind | None) -> bool:
    """Whether containers of this kind are indexed by position."""
    return kind is not None and (
        issubclass(kind.cls, tuple) or (kind.names is None and not kind.is_set and kind not in (BAG, ITERATOR))
    )


def is_computed_int(value: Value) -> bool:
    """Whether a value is an int that is known only when the code runs."""
    return isinstance(value, Num) and value.type is int


def is_character(value: Value) -> bool:
    """Whether a value is sure to be one of some constant strings of length 1."""
    return all(
        isinstance(each, Known) and type(each.value) is str and len(each.value) == 1 for each in variants_in(value)
    )


def _hides_its_class(record: Any, fields: tuple[Any, ...]) -> bool:
    """Whether a record was given an attribute that hides one of its class, so that its fields do not say all."""
    extra = [name for name in getattr(record, "__dict__", ()) if name not in fields and hasattr(type(record), name)]
    return not all(isinstance(inspect.getattr_static(type(record), name), cached_property) for name in extra)


def _bounds(span: range) -> tuple[int, int, int]:
    return span.start, span.stop, span.step
