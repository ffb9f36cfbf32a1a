"""Making pmaps, and giving them keys. `prelude.pmaps` has the rest.

A pmap is a Row whose kind names the keys that it could have. A key that is computed as the code runs must be one of
those, or one that a pmap in the state could have. Any other traps, and the packing of the states is then widened.
"""

from collections.abc import Iterator
from typing import Any

from pyrsistent import PMap, m, pmap
from toolz import concat

from fminimax.compiler import prelude
from fminimax.compiler.data.codec import with_keys
from fminimax.compiler.data.comparisons import less, position_among
from fminimax.compiler.data.hashing import hashed, without_twins
from fminimax.compiler.data.sequences import rekinded, unpacked, with_item
from fminimax.compiler.ir.context import Cause, Context
from fminimax.compiler.ir.flow import branch, split, splitting
from fminimax.compiler.ir.shapes import Many, One, Record, Scalar, Shape, shape_of, variants_of
from fminimax.compiler.ir.ties import places_in
from fminimax.compiler.ir.values import (
    FALSE,
    PMAP_ITEMS,
    PMAP_VALUES,
    ZERO,
    Either,
    Known,
    Native,
    Row,
    Span,
    Value,
    kind_in,
    opened,
    variants_in,
)
from fminimax.packing.kinds import TUPLE, VACANT, VECTOR, Kind, pmap_kind
from fminimax.packing.layouts import Fields, layouts_in

_EMPTY = Known(pmap())
_MOST_SET_IN_TURN = 4  # computed keys. For more, the cells go to memory.


def _kind(table: Value) -> Kind:
    kind = kind_in(table)
    assert kind
    return kind


def _keys(table: Value) -> tuple[Any, ...]:
    return tuple(_kind(table).names or ())


@splitting
def _keys_of(cx: Context, table: Value) -> Value:
    return Known(_keys(table))


@splitting
def _cells_of(cx: Context, table: Value) -> Value:
    return rekinded(opened(table), VECTOR)


@splitting
def _with_cells(cx: Context, table: Value, cells: Value) -> Value:
    return rekinded(cells, _kind(table))


def _slot_of(cx: Context, table: Value, key: Value, is_needed: Value = FALSE) -> Value:
    hashed(cx, key)
    at = split(cx, table, lambda one: position_among(cx, [(each, at) for at, each in enumerate(_keys(one))], key))
    if isinstance(is_needed, Known) and is_needed.value:
        branch(cx, less(cx, "lt", at, ZERO), lambda: cx.trap(Cause.NEW_KEY))
    return at


def _occupied(cx: Context, cell: Value) -> Value:
    if not isinstance(cell, Either):
        return cx.trap() if _is_vacant(cell) else cell
    rest = {tag: variant for tag, variant in cell.variants.items() if not _is_vacant(variant)}
    for tag in cell.variants.keys() - rest.keys():
        cx.require(cx.op("icmp ne", cell.tag, tag))
    return Either(cell.tag, rest) if len(rest) > 1 else next(iter(rest.values()), None) or cx.trap()


def _is_vacant(cell: Value) -> bool:
    return isinstance(cell, Known) and cell.value is VACANT


@splitting
def _with_pairs(cx: Context, table: Value, pairs: Value) -> Value:
    """The pmap with each (key, value) of a tuple, whose keys all differ."""
    pairs = opened(pairs)
    if isinstance(pairs, Row):
        keys, values = zip(*(unpacked(cx, pair, 2) for pair in pairs.items), strict=True) if pairs.items else ((), ())
        table = _with_room(cx, table, keys, [shape_of(key) for key in keys if not _is_constant(key)])
        if sum(not isinstance(key, Known) for key in keys) <= _MOST_SET_IN_TURN:
            cells = _cells_of(cx, table)
            for key, value in zip(keys, values, strict=True):
                cells = with_item(cx, cells, _slot_of(cx, table, key, Known(True)), value)
            return _with_cells(cx, table, cells)
    else:
        assert isinstance(pairs, Span)
        shapes = [pair.parts[0] for pair in variants_of(pairs.item) if isinstance(pair, Record)]
        atoms = [each.value for each in concat(map(variants_of, shapes)) if isinstance(each, One)]
        table = _with_room(cx, table, atoms, shapes)
    cells = cx.inline(prelude.pmaps.overwritten, table, pairs)
    return Row(_kind(table), tuple(unpacked(cx, cells, len(_keys(table)))))


def _is_constant(key: Value) -> bool:
    return all(isinstance(each, Known) for each in variants_in(key))


def _with_room(cx: Context, table: Value, keys: Any, computed: list[Shape]) -> Value:
    """The pmap with a cell for each constant among `keys`, and for what keys of the `computed` shapes may be."""
    constants = [each for key in keys for each in variants_in(hashed(cx, key)) if isinstance(each, Known)]
    names = [*_keys(table), *(each.value for each in constants)]
    classes = tuple(concat(map(_classes, computed)))
    if classes:
        kinds = [each.kind for each in layouts_in(cx.layout) if isinstance(each, Fields) and each.kind.cls is PMap]
        if not kinds:
            cx.refuse("a pmap with computed keys compiles only in a game whose states hold one. Use a dict")
        if _kind(table) not in kinds:
            names += [name for kind in kinds for name in kind.names or () if isinstance(name, classes)]
    if any(Scalar(float) in variants for shape in computed for variants in places_in(shape)):
        cx.refuse("a computed float does not compile as the key of a pmap. Use an int")
    without_twins(cx, Known(tuple(names)), *(Span(TUPLE, shape, ZERO, ZERO) for shape in computed))
    return with_keys(cx, opened(table), pmap_kind(names))


def _classes(shape: Shape) -> Iterator[type]:
    for each in variants_of(shape):
        if isinstance(each, Scalar | Record | Many):
            yield each.type if isinstance(each, Scalar) else each.kind.cls


def _set(cx: Context, table: Value, key: Value, value: Value) -> Value:
    return _with_pairs(cx, table, Row(TUPLE, (Row(TUPLE, (key, value)),)))


@splitting
def _pmap_of(cx: Context, source: Value = _EMPTY) -> Value:
    kind = kind_in(source)
    if kind and kind.cls is PMap:
        return opened(source)  # a new pmap may have another order
    return _with_pairs(cx, _EMPTY, cx.inline(prelude.pmaps.pairs_in, source))


def _named(cx: Context, /, **named: Value) -> Value:
    return _with_pairs(cx, _EMPTY, Row(TUPLE, tuple(Row(TUPLE, (Known(key), value)) for key, value in named.items())))


READING: dict[str, object] = {
    "get": prelude.pmaps.get,
    "keys": prelude.pmaps.keys,
    "values": Native(lambda cx, table: Row(PMAP_VALUES, (table,))),
    "items": Native(lambda cx, table: Row(PMAP_ITEMS, (table,))),
}
CHANGED_COPIES: dict[str, object] = {
    "copy": Native(lambda cx, table: table),
    "discard": prelude.pmaps.discard,
    "remove": prelude.pmaps.remove,
    "set": Native(_set),
    "update": prelude.pmaps.update,
    "update_with": prelude.pmaps.update_with,
}
STAND_INS: list[tuple[Any, Native]] = [
    (pmap, Native(_pmap_of)),
    (m, Native(_named)),
    (prelude.primitives.cells_of, Native(_cells_of)),
    (prelude.primitives.keys_of, Native(_keys_of)),
    (prelude.primitives.occupied, Native(_occupied)),
    (prelude.primitives.slot_of, Native(_slot_of)),
    (prelude.primitives.with_cells, Native(_with_cells)),
    (prelude.primitives.with_pairs, Native(_with_pairs)),
]
