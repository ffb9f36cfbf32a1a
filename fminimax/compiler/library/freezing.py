"""The lists and objects of an adapted game, to their frozen forms and back, exactly as `packing.freezing` does it."""

from collections import Counter, defaultdict, deque
from collections.abc import Mapping, Sequence
from types import FunctionType
from typing import Any

import numpy as np

from fminimax.compiler import prelude
from fminimax.compiler.data import arrays, boxes, cells, protocols
from fminimax.compiler.data.comparisons import identical
from fminimax.compiler.data.iteration import iterate
from fminimax.compiler.data.sequences import contains, rekinded
from fminimax.compiler.ir import hazards
from fminimax.compiler.ir.context import Cause, Context
from fminimax.compiler.ir.flow import branch, present, split
from fminimax.compiler.ir.shapes import Many, One, Record, Scalar, Shape, shape_of
from fminimax.compiler.ir.ties import places_in
from fminimax.compiler.ir.values import (
    ABSENT,
    BAG,
    DEQUE,
    DICTS,
    ITERATOR,
    NONE,
    OVER_LISTS,
    UNORDERED,
    ZERO,
    Box,
    Known,
    Row,
    Value,
    is_object,
    items_in,
    kind_in,
    opened,
    type_in,
    variants_in,
)
from fminimax.compiler.library.copying import Walk, is_value, mapped, rebuilt
from fminimax.core.frozen import ARRAY, Composite, Frozen, FrozenList, stand_in_for, wrapped
from fminimax.core.provenance import attributes_in, is_plain_class
from fminimax.core.state_order import composite_parts
from fminimax.packing import freezing
from fminimax.packing.kinds import FROZENSET, LIST, SET, STRING, TUPLE, Kind

FROZEN_LIST = Kind(FrozenList)


def call(cx: Context, function: Any, arguments: Sequence[Value], named: Mapping[str, Value]) -> Value | None:
    """The result of one of the functions from which adapters are built, or None for any other."""
    if function is freezing.freeze:
        return _Freezer(cx, "keeping this in a state").of(arguments[0])
    if function is wrapped:
        cls: Any = arguments[0]
        return Row(Kind(cls.value, cls.value._NAMES), tuple(arguments[1:]))
    if function is composite_parts and not isinstance(arguments[0], Known) and (kind := kind_in(arguments[0])):
        return Row(TUPLE, (Known(kind.names), rekinded(arguments[0], TUPLE)))
    if type(function) is FunctionType and (stand_in := stand_in_for(function)):
        return cx.apply(Known(stand_in), arguments, named)
    return None


def attribute(cx: Context, state: Row, name: str) -> Value:
    """`state.name`, for a state that wraps a mutable value."""
    cls: Any = state.kind.cls
    if name in cls._NAMES[1:]:
        return state.items[int(cls._NAMES.index(name))]
    if name != "native":
        cx.refuse(f"the `{name}` of a position does not compile. Read it from the position's `native`")
    if not cls._KEEPS_NATIVE:
        return _thawed(cx, state.items[0])
    with hazards.unpacking(cx):
        return _thawed(cx, state.items[0])


def _thawed(cx: Context, form: Value, step: object = "") -> Value:
    parts = (part for variants in places_in(shape_of(form)) for part in variants)
    if not any(isinstance(part, Record | Many) and issubclass(part.kind.cls, Composite) for part in parts):
        return form
    return split(cx, form, lambda one: _thawed_one(cx, one, step))


def _thawed_one(cx: Context, form: Value, step: object) -> Value:
    kind = kind_in(form)
    if kind is None or kind == STRING or kind.is_set:
        return form
    with cx.within(cx.frame, (*cx.site, step, kind)):
        if kind == FROZEN_LIST:
            return _list(cx, form)
        if kind.cls is Frozen:
            return _filled(cx, *kind.names or (), parts=items_in(form))
        if isinstance(form, Row):
            return Row(kind, tuple(_thawed(cx, item, at) for at, item in enumerate(form.items)))
        return rebuilt(cx, form, kind, lambda item: _thawed(cx, item))


def _list(cx: Context, items: Any, role: str = "") -> Box:
    return mapped(cx, opened(items), lambda item: _thawed(cx, item, role), role)  # type: ignore[arg-type]


def _filled(cx: Context, cls: Any, *rest: Any, parts: Sequence[Value]) -> Value:
    if cls in (dict, Counter, defaultdict):
        halves = split(cx, parts[0], lambda keys: _list(cx, keys, "keys")), _list(cx, parts[1], "values")
        table = Row(next(kind for kind in DICTS if kind.cls is cls), (*halves, *map(Known, rest)))
        cx.inline(prelude.primitives.shuffle_keys, table)  # Python has them in the order of their insertion
        return table
    if cls is set and kind_in(parts[0]) == FROZENSET:
        members = boxes.new_box(cx, SET)
        iterate(cx, parts[0], lambda member: boxes.append(cx, members, member), any_order=True)
        return members
    if cls == ARRAY:
        return arrays.new_array(cx, _list(cx, parts[0]), np.dtype(rest[0]), rest[1])
    if cls is deque and rest == (None,):
        return Row(DEQUE, (_list(cx, parts[0], "items"), boxes.new_box(cx, LIST, [ZERO], "changes")))
    if not (isinstance(cls, type) and is_plain_class(cls)):
        cx.refuse(
            f"a state holds a {getattr(cls, '__name__', cls)} of a kind that does not compile. Use a list or dict"
        )
    if hazards.state_of(cx.site):
        cx.hints.learn("in a state", cls)
    return cells.new_object(cx, cls, {name: _thawed(cx, part, name) for name, part in zip(rest, parts, strict=True)})


class _Freezer(Walk):
    def _of_one(self, value: Value) -> Value:
        cx, cls, kind = self.cx, type_in(value), kind_in(value)
        if is_value(value):
            return value
        if isinstance(value, Box | Known) and cls in (list, set):
            with self.inside(self._first_time(value)):
                return self._items(value, FROZEN_LIST) if cls is list else self._set(value)
        if isinstance(value, Known) and cls is dict:
            with self.inside(self._first_time(value)):
                return self._dict((dict,), Known(tuple(value.value)), Known(tuple(value.value.values())))
        if isinstance(value, Row) and kind in (*DICTS, DEQUE):
            return split(cx, value.items[0], lambda first: self._over_lists(value, first))
        if isinstance(value, Row) and kind == arrays.NDARRAY:
            return split(cx, self.cells_of(value), lambda own: self._array(value, own))
        if is_object(value) and freezing.is_object_class(cls):
            return split(cx, value.items[0], lambda identity: self._object(value, identity))
        if isinstance(value, Known) and not kind and freezing.is_object_class(cls) and protocols.has(value, "__eq__"):
            with self.inside(self._first_time(value)):
                return self._attributes(cls, {name: Known(held) for name, held in attributes_in(value.value).items()})
        if kind is None or kind in (LIST, ITERATOR, *OVER_LISTS) or kind.is_set:
            self.refuse_type(value)
        return rebuilt(cx, value, kind, self.of)

    def _first_time(self, part: Any) -> Box | Known:
        """A part that is held twice has a form that cannot be packed."""
        cx, place = self.cx, self.place_of(part)
        if place is None:
            if part in self.by_box:
                cx.trap(Cause.MISFIT)
            self.by_box[part] = NONE
        else:
            branch(cx, contains(cx, self.by_place, place), lambda: cx.trap(Cause.MISFIT))
            cx.inline(prelude.objects.note, self.by_place, place, NONE)
        return part  # type: ignore[no-any-return]

    def _items(self, items: Value, kind: Kind) -> Value:
        view = opened(boxes.frozen(self.cx, items))
        if kind_in(view) == BAG:
            self.cx.refuse(UNORDERED)
        return rekinded(view, kind) if is_value(rekinded(view, TUPLE)) else rebuilt(self.cx, view, kind, self.of)

    def _set(self, members: Value) -> Value:
        fixed = rekinded(opened(boxes.frozen(self.cx, members)), FROZENSET)
        if not is_value(fixed):
            self.refuse("a set of objects", "Keep them in a list")
        return Row(Kind(Frozen, (set,)), (fixed,))

    def _over_lists(self, value: Row, first: Value) -> Value:
        with self.inside(self._first_time(first)):
            if value.kind == DEQUE:
                return Row(Kind(Frozen, (deque, None)), (self._items(first, TUPLE),))
            factory = [each.value for each in value.items[2:] if isinstance(each, Known)]
            if len(factory) < len(value.items[2:]):
                self.refuse("a defaultdict whose factory is made in the rule", "Use a dict")
            keys = opened(rekinded(boxes.frozen(self.cx, first), TUPLE))
            return split(self.cx, value.items[1], lambda values: self._dict((value.kind.cls, *factory), keys, values))

    def _dict(self, names: tuple[Any, ...], keys: Value, values: Value) -> Value:
        cx, keys, values = self.cx, opened(keys), opened(boxes.contents(self.cx, values))
        if not is_value(keys):
            self.refuse("a dict whose keys are objects", "Use numbers, strings or tuples for keys")
        known = [key.value for key in keys.items if isinstance(key, Known)] if isinstance(keys, Row) else []
        if isinstance(keys, Row) and len(known) == len(keys.items):
            order: Value = Known(tuple(map(known.index, freezing.key_order(known))))
        elif all(_is_simple(part) for variants in places_in(shape_of(keys)) for part in variants):
            order = cx.inline(prelude.objects.key_order, keys)
        else:
            self.refuse("a dict whose keys come and go, unless they are ints, strings or tuples", "Use those")
        halves = []
        for at, half in enumerate((keys, values)):
            with cx.within(cx.frame, (*cx.site, at)):
                halves.append(self._items(cx.inline(prelude.ranges.picked, rekinded(half, TUPLE), order), TUPLE))
        return Row(Kind(Frozen, names), tuple(halves))

    def _array(self, array: Row, own: Value) -> Value:
        sizes, scalar = opened(array.items[2]), array.items[3]
        shape = [size.value for size in items_in(sizes) if isinstance(size, Known)] if isinstance(sizes, Row) else []
        if not (isinstance(scalar, Known) and shape and len(shape) == len(items_in(sizes))):
            self.refuse("a choice among arrays of different shapes or types", "Use lists")
        with self.inside(self._first_time(own)):
            names = ARRAY, np.dtype(scalar.value).str, tuple(shape)
            return Row(Kind(Frozen, names), (self._items(own, FROZEN_LIST),))

    def _object(self, value: Row, identity: Value) -> Value:
        with self.inside(self._first_time(identity)):
            held = {name: cells.read(self.cx, cell) for name, cell in cells.cells_of(value).items()}
            return self._attributes(value.kind.cls, held)

    def _attributes(self, cls: type, held: dict[str, Value]) -> Value:
        """An object has another form for each set of attributes that it may have."""
        for name, value in held.items():
            if not cells.is_absent(value) and any(map(cells.is_absent, variants_in(value))):
                return self._with_and_without(cls, held, name)
        names = sorted(name for name, value in held.items() if not cells.is_absent(value))
        return Row(Kind(Frozen, (cls, *names)), tuple(self.of(held[name]) for name in names))

    def _with_and_without(self, cls: type, held: dict[str, Value], name: str) -> Value:
        cx, met = self.cx, dict(self.by_box)

        def having(value: Value) -> Value:
            self.by_box.clear()
            self.by_box.update(met)
            return self._attributes(cls, held | {name: value})

        is_unset = identical(cx, held[name], ABSENT)
        return branch(cx, is_unset, lambda: having(ABSENT), lambda: having(present(cx, held[name])))


def _is_simple(shape: Shape) -> bool:
    if isinstance(shape, One):
        return isinstance(shape.value, Known) and type(shape.value.value) in (int, str, bool)
    return shape.type is not float if isinstance(shape, Scalar) else getattr(shape, "kind", None) in (TUPLE, STRING)
