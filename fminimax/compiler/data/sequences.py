"""Length, indexing, slicing and membership, and copies with one item changed."""

import gc
import operator
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence, Set
from functools import partial
from types import MappingProxyType
from typing import NoReturn

from pyrsistent import PMap

from fminimax.compiler import prelude
from fminimax.compiler.data import boards, boxes, masks, protocols
from fminimax.compiler.data.comparisons import equal, length_if_any, position_among, truth
from fminimax.compiler.data.hash_tables import position_in_table
from fminimax.compiler.data.hashing import hashed, is_immutable
from fminimax.compiler.data.iteration import collect
from fminimax.compiler.data.marks import Marked, mark_of
from fminimax.compiler.data.numbers import compare, either, flag, is_number
from fminimax.compiler.ir.context import Cause, Context, folded
from fminimax.compiler.ir.flow import branch, select, split, splitting
from fminimax.compiler.ir.slots import get, to_span
from fminimax.compiler.ir.values import (
    ABSENT,
    BAG,
    COUNTER,
    DEFAULTDICT,
    DEQUE,
    DICT,
    DICTS,
    FALSE,
    ITEMS,
    KEYS,
    PMAP_ITEMS,
    PMAP_VALUES,
    RANGE,
    UNORDERED,
    ZERO,
    Box,
    Either,
    Known,
    Mask,
    Num,
    Row,
    Span,
    Value,
    is_character,
    is_object,
    is_sequence,
    items_in,
    kind_in,
    opened,
    row,
    type_in,
)
from fminimax.core.provenance import behaves_otherwise
from fminimax.packing.kinds import FROZENSET, LIST, SET, STRING, TUPLE, VECTOR, Kind

_MOST_SELECTED = 6  # a longer row goes to memory to be indexed
_MOST_COMPARED = 128
_ITEM_OF: dict[Kind | None, Callable[..., object]] = {
    DICT: prelude.dicts.item,
    COUNTER: prelude.counters.item,
    DEFAULTDICT: prelude.dicts.item_or_new,
    DEQUE: prelude.deques.item,
    RANGE: prelude.ranges.range_item,
}


@splitting
def length(cx: Context, value: Value) -> Value:
    """`len(value)`."""
    return folded(cx, len, value) if isinstance(value, Known) else length_if_any(cx, value) or cx.trap()


@splitting
def converted(cx: Context, kind: Kind, value: Value) -> Value:
    """An immutable sequence of the given kind, with the items of any iterable."""
    if isinstance(value, Known) and kind == TUPLE and is_sequence(kind_in(value)):
        return value if type(value.value) is tuple else Known(tuple(value.value))
    items = boxes.frozen(cx, value) if is_sequence(kind_in(value)) else boxes.contents(cx, collect(cx, value))
    if kind == VECTOR and kind_in(items) == BAG:  # a bag outside a box is taken for a tuple
        cx.refuse(UNORDERED)
    return rekinded(opened(items), kind)


def rekinded(items: Value, kind: Kind) -> Value:
    """The same items in another kind of container. A bag stays one, unless it becomes a set."""
    if isinstance(items, Row):
        return row(kind, items.items)
    if isinstance(items, Mask):
        return masks.rekinded(items, kind)
    assert isinstance(items, Span)
    return Span(BAG if items.kind == BAG and not kind.is_set else kind, items.item, items.start, items.length)


def fresh(cx: Context, result: Known) -> Value:
    """What Python has just made from known values. A list or a set may now be changed, so it needs a box."""
    if type(result.value) is list:
        return collect(cx, result)
    return boxes.new_box(cx, SET, [Known(item) for item in result.value]) if type(result.value) is set else result


@splitting
def item_at(cx: Context, value: Value, index: Value) -> Value:
    """`value[index]`, where the index is not written with colons."""
    value = boxes.contents(cx, value)
    if isinstance(value, Known) and isinstance(value.value, Mapping):
        return looked_up(cx, value, index, ABSENT)
    if (bounds := _bounds(index)) and (is_sequence(kind_in(value)) or kind_in(value) in (RANGE, DEQUE)):
        return sliced(cx, value, *bounds)
    if isinstance(value, Known) and isinstance(index, Known):
        return folded(cx, operator.getitem, value, index)
    if protocols.has(value, "__getitem__"):
        return protocols.call(cx, "__getitem__", value, index)
    kind = kind_in(value)
    if isinstance(value, Row) and issubclass(value.kind.cls, PMap):
        return cx.inline(prelude.pmaps.item, value, index)
    if kind in _ITEM_OF:
        return cx.inline(_ITEM_OF[kind], value, index)
    _must_be_sequence(cx, value)
    if isinstance(value, Known) and not cx.handlers and (cell := boards.looked_up(cx, index, value.value.__getitem__)):
        return cell
    at = position(cx, length(cx, value), index, cx.sure(IndexError))
    if isinstance(value, Row) and isinstance(at, int):
        return value.items[at]
    indexer = boards.indexer(cx, value) if isinstance(value, Row) else None
    return indexer(str(at)) if indexer else _spilled(cx, value, str(at))


def position(cx: Context, size: Value, index: Value, error: type[Exception] | None = None) -> int | str:
    """An index counted from the start. One out of range raises `error`, or traps."""
    if isinstance(size, Known) and isinstance(index, Known):
        return int(folded(cx, operator.getitem, Known(range(size.value)), index).value)
    at, count = cx.integer(index), cx.integer(size)
    if isinstance(index, Known):
        at = cx.op("add", at, count) if index.value < 0 else at
        cx.require(cx.op("icmp ult", at, count), error=error)
        return at

    def from_the_end() -> Value:
        back = cx.op("add", at, count)
        cx.require(cx.op("icmp ult", back, count), error=error)
        return Num(int, back)

    inside = cx.call("i1", "llvm.expect.i1", f"i1 {cx.op('icmp ult', at, count)}", "i1 true")
    return cx.integer(branch(cx, Num(bool, inside), lambda: Num(int, at), from_the_end))


def looked_up(cx: Context, table: Known, key: Value, default: Value) -> Value:
    """The value for `key` in a known mapping. Without a default, a missing key traps."""
    _must_be_plain(cx, table)
    missing = _when_missing(cx, table) if default is ABSENT else lambda: default
    if isinstance(key, Known):
        return Known(table.value[key.value]) if folded(cx, operator.contains, table, key).value else missing()
    hashed(cx, key)
    if type(table.value) is dict and isinstance(default, Known) and not cx.handlers:
        look_up = table.value.__getitem__ if default is ABSENT else lambda atom: table.value.get(atom, default.value)
        if cell := boards.looked_up(cx, key, look_up):
            return cell
    at = position_among(cx, [(each, at) for at, each in enumerate(table.value)], key)
    values = cx.tables.setdefault(("values", id(table.value)), (table, Known(tuple(table.value.values()))))[1]
    found = Known(at.value >= 0) if isinstance(at, Known) else compare(cx, "le", ZERO, at)
    return branch(cx, found, lambda: item_at(cx, values, at), missing)


@splitting
def sliced(cx: Context, value: Value, start: Value, stop: Value, step: Value) -> Value:
    """`value[start:stop:step]`."""
    view = boxes.contents(cx, value)
    if kind_in(view) == RANGE:
        return cx.inline(prelude.ranges.range_slice, view, start, stop, step)
    _must_be_sequence(cx, view)
    kind = kind_in(view) or TUPLE
    kind = TUPLE if issubclass(kind.cls, tuple) else kind
    if isinstance(view, Row | Known) and all(isinstance(bound, Known) for bound in (start, stop, step)):
        whole = view if isinstance(view, Known) else Known(view.items)
        cut = folded(cx, operator.getitem, whole, folded(cx, slice, start, stop, step))
        if isinstance(view, Known):
            return fresh(cx, cut)
        return boxes.new_box(cx, LIST, cut.value) if kind == LIST else row(kind, cut.value)
    indexes = cx.inline(prelude.ranges.slice_range, length(cx, view), start, stop, step)
    if kind != LIST and isinstance(step, Known) and step.value in (None, 1):
        span, (first, last, _) = to_span(cx, view), items_in(indexes)
        offset = cx.op("add", cx.integer(span.start), cx.op("mul", cx.integer(first), span.item.words))
        count = select(
            cx, compare(cx, "lt", first, last), Num(int, cx.op("sub", cx.integer(last), cx.integer(first))), ZERO
        )
        return Span(kind, span.item, Num(int, offset), count)
    picked = cx.inline(prelude.ranges.picked, view, indexes)
    return picked if kind == LIST else rekinded(boxes.contents(cx, picked), kind)


def contains(cx: Context, container: Value, item: Value) -> Value:
    """`item in container`."""
    return split(cx, container, lambda each: _contains(cx, boxes.contents(cx, each), item))


def with_item(cx: Context, value: Value, index: Value, item: Value) -> Value:
    """A pvector's `set`, which appends at the index just past the end."""
    value = opened(value)
    if not isinstance(value, Row):
        return cx.inline(prelude.lists.vector_set, value, index, item)
    if isinstance(index, Known) and index.value == len(value.items):
        return Row(value.kind, (*value.items, item))
    at = position(cx, Known(len(value.items)), index)
    if isinstance(at, int):
        return Row(value.kind, (*value.items[:at], item, *value.items[at + 1 :]))
    if board := boards.spliced(cx, value, at, 1, [item], value):
        return board
    items = (select(cx, Num(bool, cx.op("icmp eq", at, cell)), item, old) for cell, old in enumerate(value.items))
    return Row(value.kind, tuple(items))


def unpacked(cx: Context, value: Value, count: int) -> Sequence[Value]:
    """The items for an assignment to `count` targets."""
    if isinstance(value, Either):
        return items_in(split(cx, value, lambda variant: Row(TUPLE, tuple(unpacked(cx, variant, count)))))
    view = boxes.contents(cx, value)
    items = opened(view if is_sequence(kind_in(view)) else converted(cx, TUPLE, view))
    if isinstance(items, Row):
        return items.items if len(items.items) == count else cx.trap()
    assert isinstance(items, Span)
    if items.kind == BAG and count > 1:
        cx.refuse(UNORDERED)
    cx.require(flag(compare(cx, "eq", items.length, Known(count))))
    return [get(cx, items, str(index)) for index in range(count)]


def _contains(cx: Context, container: Value, item: Value) -> Value:
    kind = kind_in(container)
    if isinstance(container, Known) and isinstance(item, Known):
        return folded(cx, operator.contains, container, item)
    if protocols.has(container, "__contains__"):
        return truth(cx, protocols.call(cx, "__contains__", container, item))
    if kind == STRING and not is_character(item):
        return compare(cx, "le", ZERO, cx.inline(prelude.text.find, container, item))
    if kind in (*DICTS, KEYS):
        return compare(cx, "le", ZERO, cx.inline(prelude.dicts.place_of, container, item))
    if issubclass(type_in(container), Set | Mapping) and kind != ITEMS:
        hashed(cx, item, or_set=kind in (SET, FROZENSET))
    if isinstance(container, Known) and isinstance(container.value, type | bytes):
        cx.refuse("this use of `in` does not compile. Look in a tuple instead")
    if kind == RANGE:
        return cx.inline(prelude.ranges.in_range, container, item)
    if isinstance(container, Known) and (isinstance(container.value, Mapping) or (kind and kind.is_set)):
        _must_be_plain(cx, container)
        return compare(cx, "le", ZERO, position_among(cx, [(key, 0) for key in container.value], item))
    if isinstance(container, Row) and issubclass(container.kind.cls, PMap):
        return cx.inline(prelude.pmaps.has_key, container, item)
    if type_in(container) is PMAP_ITEMS.cls:
        return cx.inline(prelude.pmaps.has_item, container, item)
    if type_in(container) is PMAP_VALUES.cls and isinstance(container, Row):
        return cx.inline(prelude.pmaps.has_value, container, item)
    if isinstance(container, Mask):
        return masks.has_member(cx, container, item)
    if isinstance(container, Marked) and (mark := mark_of(cx, container.item, item)):
        is_marked = Num(bool, cx.op("icmp ne", cx.op("and", container.marks, mark), 0))
        search = partial(cx.inline, prelude.sequences.has_item, container, item)
        return branch(cx, Num(bool, cx.op("icmp ne", mark, 0)), lambda: is_marked, search)
    if count := boards.counted(cx, container, lambda atom: equal(cx, atom, item)):
        return compare(cx, "lt", ZERO, count)
    if isinstance(container, Known) and is_sequence(kind) and is_immutable(keys := Known(tuple(container.value))):
        at = position_in_table(cx, [(key, 0) for key in keys.value], item)
        if at:
            return compare(cx, "le", ZERO, at)
    items = opened(container)
    if isinstance(items, Row) and (is_sequence(kind) or items.kind.is_set) and len(items.items) <= _MOST_COMPARED:
        found: Value = FALSE
        for each in items.items:
            found = either(cx, found, equal(cx, each, item))
        return found
    return cx.inline(prelude.sequences.has_item, container, item)


def _bounds(index: Value) -> list[Value]:
    """The start, stop and step of a slice object. Any other index has none."""
    if isinstance(index, Known) and isinstance(cut := index.value, slice):
        return [Known(cut.start), Known(cut.stop), Known(cut.step)]
    return []


def _spilled(cx: Context, value: Value, at: str) -> Value:
    if isinstance(value, Row) and 0 < len(value.items) <= _MOST_SELECTED and all(map(is_number, value.items)):
        chosen = value.items[0]
        for index, item in enumerate(value.items[1:], 1):
            chosen = select(cx, Num(bool, cx.op("icmp eq", at, index)), item, chosen)
        return chosen
    return get(cx, to_span(cx, value), at)


def _must_be_sequence(cx: Context, value: Value) -> None:
    kind = kind_in(value)
    if kind == BAG:
        cx.refuse(UNORDERED)
    if kind is None and hasattr(type_in(value), "__getitem__"):
        cx.refuse(f"indexing a {type_in(value).__name__} in this way does not compile. Make it a tuple")
    if not is_sequence(kind):
        cx.trap()


def _must_be_plain(cx: Context, table: Known) -> None:
    mapping = table.value
    while type(mapping) is MappingProxyType:
        (mapping,) = gc.get_referents(mapping)
    if behaves_otherwise(type(mapping)):
        cx.refuse(f"looking in a {type(mapping).__name__} does not compile. Make it a dict")


def _when_missing(cx: Context, table: Known) -> Callable[[], Value]:
    """What `table[key]` does for a key that it lacks."""
    if type(table.value) is Counter:
        return lambda: ZERO
    if type(table.value) is defaultdict:
        return lambda: cx.trap(Cause.MISSING)
    if hasattr(table.value, "__missing__"):
        cx.refuse(f"a {type(table.value).__name__} does not compile. Make it a dict, and use .get")
    return partial(cx.throw, KeyError) if cx.sure(KeyError) else cx.trap


@splitting
def set_item(cx: Context, target: Value, index: Value, item: tuple[Value]) -> None:
    """`target[index] = item[0]`."""
    if protocols.has(target, "__setitem__"):
        protocols.call(cx, "__setitem__", target, index, item[0])
        return
    target = changeable(cx, target)
    if isinstance(target, Box) and (bounds := _bounds(index)):
        cx.inline(prelude.lists.set_slice, target, *bounds, item[0])
    elif isinstance(target, Box):
        boxes.replace_at(cx, target, position(cx, boxes.room(cx, target), index, cx.sure(IndexError)), item[0])
    else:
        cx.inline(prelude.dicts.set_item, target, index, item[0])


@splitting
def changeable(cx: Context, target: Value) -> Value:
    """A list or a dict whose items are about to be set or deleted."""
    if (isinstance(target, Box) and target.kind == LIST) or kind_in(target) in DICTS:
        return target
    if kind_in(target) == DEQUE:
        cx.refuse("a deque compiles only with changes at its ends. Use a list")
    if is_object(target):
        cx.refuse(f"this change to a {type_in(target).__name__} does not compile. Call a method by name")
    return refuse_change(cx, target) if hasattr(type_in(target), "__setitem__") else cx.trap()


def refuse_change(cx: Context, target: Value) -> NoReturn:
    """Refuse to change a constant. If it is a dict display of the rule's own, the next pass builds it instead."""
    if isinstance(target, Known) and id(target.value) in cx.literals:
        cx.hints.learn("changes", cx.literals[id(target.value)][1])
    name = type_in(target).__name__
    cx.refuse(f"this changes a {name} that lives outside the rule. Copy it first, with {name}(...)")
