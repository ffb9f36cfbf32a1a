"""`copy.copy` and `copy.deepcopy`. A deep copy shares among its parts just what the original does."""

import copy
from abc import ABC, abstractmethod
from collections import Counter, deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from enum import Enum
from types import FunctionType
from typing import Any, NamedTuple, NoReturn

import numpy as np

from fminimax.compiler import prelude
from fminimax.compiler.data import arrays, boxes, cells, protocols
from fminimax.compiler.data.comparisons import less
from fminimax.compiler.data.iteration import iterate
from fminimax.compiler.data.sequences import rekinded
from fminimax.compiler.ir import hazards
from fminimax.compiler.ir.context import Context
from fminimax.compiler.ir.flow import branch, split, splitting
from fminimax.compiler.ir.shapes import Many, One, Record, Shape, Shared, shape_of
from fminimax.compiler.ir.slots import from_words, to_words
from fminimax.compiler.ir.ties import places_in
from fminimax.compiler.ir.values import (
    ARGUMENTS,
    CELL,
    DEQUE,
    DICT,
    DICTS,
    ITERATOR,
    OVER_LISTS,
    ZERO,
    Absent,
    Box,
    Known,
    Num,
    Row,
    Site,
    Span,
    Value,
    is_object,
    kind_in,
    opened,
    type_in,
)
from fminimax.core.provenance import attributes_in, copies_plainly, is_plain_class
from fminimax.packing.kinds import LIST, SET, Kind, is_symbol, kind_of


def call(cx: Context, function: Any, arguments: Sequence[Value], named: Mapping[str, Value]) -> Value | None:
    """The result of `copy` or `deepcopy`, or None for any other function."""
    if function is np.copy and len(arguments) == 1 and not named and type_in(arguments[0]) is np.ndarray:
        function = copy.copy
    if function is not copy.copy and function is not copy.deepcopy:
        return None
    if len(arguments) != 1 or named:
        cx.refuse(ARGUMENTS)
    return (_shallow if function is copy.copy else _deep)(cx, arguments[0])


def is_value(value: Value) -> bool:
    """Whether nothing in a value can change, so that it is as good as any copy of it."""
    return _is_constant_value(value.value) if isinstance(value, Known) else holds_values(shape_of(value))


def holds_values(shape: Shape) -> bool:
    def is_fixed(part: Shape) -> bool:
        if isinstance(part, One):
            return isinstance(part.value, Known) and _is_constant_value(part.value.value)
        if isinstance(part, Record | Many):
            return part.kind not in (LIST, SET, ITERATOR) and copies_plainly(part.kind.cls)
        return not isinstance(part, Shared)

    return all(is_fixed(part) for variants in places_in(shape) for part in variants)


def mapped(cx: Context, items: Row | Span, change: Callable[[Value], Value], role: str = "") -> Box:
    """A new list of `change` of each item."""
    if isinstance(items, Row):
        return boxes.new_box(cx, LIST, [change(item) for item in items.items], role)
    made = boxes.new_box(cx, LIST, (), role)
    iterate(cx, items, lambda item: boxes.append(cx, made, change(item)), any_order=True)
    return made


def rebuilt(cx: Context, container: Value, kind: Kind, change: Callable[[Value], Value]) -> Value:
    """An immutable container of the given kind, with `change` of each item."""
    items = opened(container)
    if isinstance(items, Row):
        return Row(kind, tuple(map(change, items.items)))
    assert isinstance(items, Span)
    with cx.within(cx.frame, (*cx.site, kind)):
        return rekinded(boxes.contents(cx, mapped(cx, items, change)), kind)


class _From(NamedTuple):
    """In the site of a copy: where the first original was made. A copy of a copy thus needs no further site."""

    origin: object


class Walk(ABC):
    """One walk over all the parts of a value, which must know a part that it has met before.

    A box that is not in shared memory is met only on the walk's one straight path, and is known by itself. Any other
    is known by its place, in a dict that the code keeps. A constant gets a negative place.
    """

    def __init__(self, cx: Context, what: str) -> None:
        self.cx, self._what, self._site = cx, what, cx.site
        self.by_box: dict[Box, Value] = {}
        self.by_place = cx.inline(prelude.dicts.dict_of)
        self._constants: dict[object, tuple[Known, object]] = {}
        self._open: list[object] = []
        self._states: set[Site | None] = {None}

    def of(self, value: Value) -> Value:
        """What the walk makes of a value. One that has no mutable part stays as it is."""
        return value if is_value(value) else split(self.cx, value, self._of_one)

    @abstractmethod
    def _of_one(self, value: Value) -> Value:
        """The same for one variant of a value."""

    def place_of(self, part: Box | Known, name: str = "") -> Value | None:
        if isinstance(part, Box):
            hazards.need_own(self.cx, part)
            return Num(int, part.place) if part.place else None
        place = Known(-1 - len(self._constants))
        return self._constants.setdefault((id(part.value), name), (place, part.value))[0]

    @contextmanager
    def inside(self, part: Box | Known) -> Iterator[None]:
        """Walk into a part. What is made meanwhile has a site of its own."""
        cx, key = self.cx, part.site if isinstance(part, Box) else id(part.value)
        if isinstance(part, Known) and key in cx.literals:
            cx.hints.learn("changes", cx.literals[id(part.value)][1])
        if isinstance(part, Box):
            self._states.add(hazards.state_of(part.site))
            if hazards.is_kept(part.site):
                self.refuse("what a cached function returned", "Let that function return tuples")
        if len(self._states) > 2:
            self.refuse("parts of a state that a move holds too", "Let a move name a piece by its place or its number")
        identity = part if isinstance(part, Box) and not part.place else key
        if identity in self._open:
            self.refuse("a value that holds itself, or others of its kind", "Leave out the links back")
        origins = [step for step in key if isinstance(step, _From)] if isinstance(key, tuple) else []
        self._open.append(identity)
        try:
            with cx.within(cx.frame, (*self._site, origins[-1] if origins else _From(key))):
                yield
        finally:
            self._open.pop()

    def cells_of(self, array: Row) -> Value:
        """The list of an array's cells, which must be all its own."""
        if not (isinstance(is_view := array.items[-1], Known) and is_view.value is False):
            self.refuse("a row of an array", "Copy the row")
        return array.items[0]

    def refuse(self, part: str, way_out: str) -> NoReturn:
        self.cx.refuse(f"{self._what} does not compile for {part}. {way_out}")

    def refuse_type(self, value: Value) -> NoReturn:
        if isinstance(value, Row | Span) and value.kind in (LIST, SET):
            self.refuse("one of several lists that live outside the rule", "Make those tuples")
        self.refuse(f"a {type_in(value).__name__}", "Use lists, dicts, sets and plain objects")


class _DeepCopy(Walk):
    def _of_one(self, value: Value) -> Value:
        cx, cls, kind = self.cx, type_in(value), kind_in(value)
        if is_value(value):
            return value
        if isinstance(value, Row) and arrays.is_numpy(value):
            return Row(value.kind, (self.of(self.cells_of(value)), *value.items[1:])) if cls is np.ndarray else value
        if not copies_plainly(cls):
            self.refuse_type(value)
        if isinstance(value, Box):
            return self._once(value, "", value.kind, lambda: self._filled(value))
        if isinstance(value, Known) and cls in (list, set):
            return self._once(value, "", Kind(cls), lambda: self._filled(value))
        if isinstance(value, Known) and cls is dict:
            halves = {"_keys": list(value.value), "_values": list(value.value.values())}
            return Row(DICT, tuple(self._half(value, name, items) for name, items in halves.items()))
        if isinstance(value, Known) and is_plain_class(cls) and not kind:
            held = {"": None, **attributes_in(value.value)}
            names = cells.names_of(cx, cls, *held)
            return Row(Kind(cls, names), tuple(self._cell(value, name, held.get(name, Absent)) for name in names))
        if isinstance(value, Row) and (is_object(value) or kind in (*DICTS, DEQUE)):
            made = Row(value.kind, tuple(map(self.of, value.items)))
            if kind in DICTS:
                cx.inline(prelude.objects.in_like_order, value, made)
            return made
        if kind is None or kind in (LIST, SET, ITERATOR, *OVER_LISTS) or kind.is_set:
            self.refuse_type(value)
        return rebuilt(cx, value, kind, self.of)

    def _half(self, table: Known, name: str, items: list[Any]) -> Value:
        return self._once(table, name, LIST, lambda: self._filled(Known(items), name))

    def _cell(self, owner: Known, name: str, held: object) -> Value:
        return self._once(owner, name, CELL, lambda: cells.new_cell(self.cx, name, self.of(Known(held))))

    def _filled(self, original: Box | Known, role: str = "") -> Box:
        cx = self.cx
        if kind_in(original) == CELL:
            return cells.new_cell(cx, role, self.of(cells.read(cx, original)))
        items: Any = opened(boxes.contents(cx, original))
        if items.kind != SET:
            return mapped(cx, items, self.of, role)
        if not is_value(rekinded(items, Kind(frozenset))):
            self.refuse("a set of objects", "Keep them in a list")
        made = boxes.new_box(cx, SET, (), role)
        iterate(cx, items, lambda member: boxes.append(cx, made, member), any_order=True)
        return made

    def _once(self, original: Box | Known, role: str, kind: Kind, make: Callable[[], Box]) -> Value:
        """The copy of a part, which is made when it is first met."""
        cx, place = self.cx, self.place_of(original, role)
        if isinstance(original, Box) and original in self.by_box:
            return self.by_box[original]
        with self.inside(original):
            if place is None:
                assert isinstance(original, Box)
                return self.by_box.setdefault(original, make())
            shape = Shared(kind, (*cx.site, role, kind))

            def first() -> Value:
                (word,) = to_words(cx, make(), shape)
                cx.inline(prelude.objects.note, self.by_place, place, Num(int, word))
                return Num(int, word)

            earlier = cx.inline(prelude.dicts.get, self.by_place, place, Known(-1))
            return from_words(
                cx, [cx.integer(branch(cx, less(cx, "lt", earlier, ZERO), first, lambda: earlier))], shape
            )


@splitting
def _deep(cx: Context, value: Value) -> Value:
    if protocols.has(value, "__deepcopy__"):
        return protocols.call(cx, "__deepcopy__", value, cx.inline(prelude.dicts.dict_of))
    return _DeepCopy(cx, "`deepcopy`").of(value)


@splitting
def _shallow(cx: Context, value: Value) -> Value:
    cls, kind = type_in(value), kind_in(value)
    if protocols.has(value, "__copy__"):
        return protocols.call(cx, "__copy__", value)
    if cls in (list, set, dict, Counter, deque) and not (cls is deque and isinstance(value, Known)):
        return cx.inline(cls, value)
    if is_value(value) or cls is tuple:
        return value
    if is_object(value) and copies_plainly(cls):
        return cells.new_object(cx, cls, {name: cells.read(cx, cell) for name, cell in cells.cells_of(value).items()})
    if isinstance(value, Known) and is_plain_class(cls) and copies_plainly(cls) and not kind:
        return cells.new_object(cx, cls, {name: Known(held) for name, held in attributes_in(value.value).items()})
    if isinstance(value, Row) and kind and kind.names and kind not in OVER_LISTS and copies_plainly(cls):
        return value
    return cx.refuse(f"`copy` does not compile for a {cls.__name__}. Use lists, dicts, sets and plain objects")


def _is_constant_value(constant: Any) -> bool:
    if isinstance(constant, Enum):
        return copies_plainly(type(constant))
    if is_symbol(constant) or type(constant) in (int, range, FunctionType) or isinstance(constant, type):
        return True
    kind = kind_of(constant)
    if kind is None or kind in (LIST, SET) or not copies_plainly(type(constant)):
        return False
    return all(map(_is_constant_value, kind.parts(constant)))
