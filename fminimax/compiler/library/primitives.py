"""The code for each name in `prelude.primitives`."""

from typing import Any

from fminimax.compiler import prelude
from fminimax.compiler.data import arrays, boards, boxes, masks, protocols
from fminimax.compiler.data.comparisons import equal, truth
from fminimax.compiler.data.hashing import hashed, may_change, without_twins
from fminimax.compiler.data.iteration import ahead, started
from fminimax.compiler.data.sequences import converted, rekinded
from fminimax.compiler.ir import hazards
from fminimax.compiler.ir.context import Cause, Context, Refusal
from fminimax.compiler.ir.flow import present, select, split, splitting
from fminimax.compiler.ir.shapes import Many, One, Record, join, shape_of, variants_of
from fminimax.compiler.ir.slots import to_span
from fminimax.compiler.ir.ties import has_odd_order
from fminimax.compiler.ir.values import (
    BAG,
    OVER_LISTS,
    UNORDERED,
    Box,
    Endless,
    Known,
    Native,
    Row,
    Site,
    Span,
    Stream,
    Value,
    is_character,
    items_in,
    kind_in,
    opened,
    type_in,
    variants_in,
)
from fminimax.packing.kinds import LIST, SET, STRING, TUPLE


@splitting
def _ordered(cx: Context, items: Value) -> Value:
    """A list's items as a tuple, even if they came from a set: the caller sorts them, or ignores their order."""
    view = opened(converted(cx, TUPLE, items))
    return Span(TUPLE, view.item, view.start, view.length) if isinstance(view, Span) else view


@splitting
def _sortable(cx: Context, pairs: Value) -> Value:
    has_order = kind_in(boxes.contents(cx, pairs)) != BAG
    view = _ordered(cx, pairs)
    shapes = variants_of(view.item) if isinstance(view, Span) else map(shape_of, items_in(view))
    if has_odd_order(join(pair.parts[0] for pair in shapes if isinstance(pair, Record))):
        cx.refuse(
            "these items have comparisons of their own that are not a total order. Sort by a key that is a number"
        )
    if not has_order:
        without_twins(cx, view)
    return view


def _before_adding(cx: Context, members: Value, item: Value) -> Value:
    def of_one(one: Any) -> Value:
        view = boxes.before_adding(cx, one)
        if cx.shuffles:
            without_twins(cx, view, Row(TUPLE, (item,)))
        return view

    return split(cx, members, of_one)


@splitting
def _hiding(cx: Context, box: Box, function: Value) -> Value:
    with hazards.sorting(cx, box):
        return cx.apply(function, [], {})


def _quietly(cx: Context, function: Value) -> Value:
    with hazards.changing_nothing(cx):
        return cx.apply(function, [], {})


@splitting
def _is_exactly(cx: Context, value: Value, *classes: Known) -> Value:
    return Known(any(type_in(value) is cls.value for cls in classes))


@splitting
def _without_twins(cx: Context, *sets: Value) -> None:
    without_twins(cx, *(boxes.contents(cx, members) for members in sets))


@splitting
def _text(cx: Context, characters: Value) -> Value:
    view = opened(converted(cx, TUPLE, characters))
    return cx.refuse(UNORDERED) if kind_in(view) == BAG else rekinded(view, STRING)


def _empty(cx: Context, cls: Known, *rest: Value) -> Value:
    kind = next(kind for kind in OVER_LISTS if kind.cls is cls.value)
    return Row(kind, (boxes.new_box(cx, LIST, (), "first"), boxes.new_box(cx, LIST, (), "second"), *rest))


def _put_at(cx: Context, box: Value, at: Value, item: Value) -> None:
    index = at.value if isinstance(at, Known) else cx.integer(at)
    splitting(lambda cx, one: boxes.replace_at(cx, one, index, item))(cx, box)


def _in_order_or(cx: Context, function: Value, other: Value) -> Value:
    site = cx.site
    if cx.hints.holds("needs order", site):
        return cx.apply(other, [], {})
    try:
        return cx.apply(function, [], {})
    except Refusal as refusal:
        if refusal.problem == UNORDERED:
            cx.hints.learn("needs order", site)
        raise


def _key_lists(table: Value) -> list[Site]:
    return [keys.site for one in variants_in(table) for keys in variants_in(items_in(one)[0]) if isinstance(keys, Box)]


def _shuffle_keys(cx: Context, table: Value) -> None:
    for site in _key_lists(table):
        cx.hints.learn("shuffled", site)


def _shuffled(cx: Context, items: Value) -> Value:
    return split(cx, converted(cx, TUPLE, items), lambda view: rekinded(to_span(cx, view), BAG))


def _endless(cx: Context, items: Stream) -> Value:
    problem = "an endless iterator is kept, or zipped with another. Use a range, or `islice`"
    return Endless(items.run, lambda since: cx.refuse(problem))


def _are_characters(cx: Context, items: Value) -> Value:
    shape = shape_of(opened(items))
    parts = shape.parts if isinstance(shape, Record) else [shape.item] if isinstance(shape, Many) else [shape]
    return Known(all(isinstance(each, One) and is_character(each.value) for each in variants_of(join(parts))))


def _is_pair(cx: Context, items: Value) -> Value:
    return Known(isinstance(items, Row) and items.kind == TUPLE and len(items.items) == 2)


def _is_plain_list(cx: Context, value: Value) -> Value:
    view = boxes.contents(cx, value)
    return Known(isinstance(view, Span) and view.kind == LIST and not may_change(view.item))


def _counted(cx: Context, items: Value, wanted: Value) -> Value | None:
    return boards.counted(cx, boxes.contents(cx, items), lambda atom: equal(cx, atom, wanted))


def _choose(cx: Context, condition: Value, yes: Value, no: Value) -> Value:
    return select(cx, truth(cx, condition), yes, no)


PRIMITIVES: list[tuple[Any, Native]] = [
    (prelude.primitives.ahead, Native(ahead)),
    (prelude.primitives.any_order, Native(lambda cx, items: items)),
    (prelude.primitives.arbitrary, Native(lambda cx: cx.trap(Cause.ARBITRARY))),
    (prelude.primitives.are_characters, Native(_are_characters)),
    (prelude.primitives.array_of, Native(lambda cx, *parts: Row(arrays.NDARRAY, parts))),
    (prelude.primitives.number_in, Native(arrays.number_in)),
    (prelude.primitives.scalar_of, Native(arrays.scalar_of)),
    (prelude.primitives.before_adding, Native(_before_adding)),
    (prelude.primitives.choose, Native(_choose)),
    (prelude.primitives.clash, Native(lambda cx: cx.trap(Cause.CLASH))),
    (prelude.primitives.endless, Native(_endless)),
    (prelude.primitives.in_order_or, Native(_in_order_or)),
    (prelude.primitives.is_endless, Native(lambda cx, items: Known(isinstance(items, Endless)))),
    (
        prelude.primitives.is_shuffled,
        Native(lambda cx, table: Known(any(cx.hints.holds("shuffled", site) for site in _key_lists(table)))),
    ),
    (prelude.primitives.shuffle_keys, Native(_shuffle_keys)),
    (prelude.primitives.shuffled, Native(_shuffled)),
    (prelude.primitives.counted, Native(_counted)),
    (prelude.primitives.empty, Native(_empty)),
    (prelude.primitives.empty_set, Native(lambda cx: boxes.new_box(cx, SET))),
    (
        prelude.primitives.has_order,
        Native(splitting(lambda cx, items: Known(kind_in(boxes.contents(cx, items)) != BAG))),
    ),
    (prelude.primitives.hashed, Native(hashed)),
    (prelude.primitives.hiding, Native(_hiding)),
    (prelude.primitives.in_some_order, Native(_ordered)),
    (prelude.primitives.in_sorted_order, Native(lambda cx, items: masks.in_sorted_order(items))),
    (prelude.primitives.is_exactly, Native(_is_exactly)),
    (prelude.primitives.is_pair, Native(_is_pair)),
    (prelude.primitives.is_plain_list, Native(_is_plain_list)),
    (prelude.primitives.is_surely, Native(protocols.surely_identical)),
    (prelude.primitives.is_within, Native(masks.is_within)),
    (
        prelude.primitives.masked,
        Native(lambda cx, name, members, other: masks.combined(cx, name.value, members, other)),
    ),
    (prelude.primitives.pop_last, Native(lambda cx, box: splitting(boxes.pop_last)(cx, box))),
    (prelude.primitives.present, Native(present)),
    (
        prelude.primitives.push,
        Native(lambda cx, box, item: splitting(lambda cx, one: boxes.append(cx, one, item))(cx, box)),
    ),
    (prelude.primitives.put_at, Native(_put_at)),
    (prelude.primitives.quietly, Native(_quietly)),
    (prelude.primitives.refuse, Native(lambda cx, problem: cx.refuse(problem.value))),
    (prelude.primitives.sortable, Native(_sortable)),
    (prelude.primitives.started, Native(started)),
    (prelude.primitives.text_of, Native(_text)),
    (prelude.primitives.throw, Native(lambda cx, error: cx.throw(error.value))),
    (prelude.primitives.tied, Native(lambda cx: cx.trap(Cause.TIED))),
    (prelude.primitives.without_twins, Native(_without_twins)),
]
