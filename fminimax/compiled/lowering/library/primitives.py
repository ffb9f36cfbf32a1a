"""The code for each name in `prelude.primitives`."""

from typing import Any

from fminimax.compiled.lowering import prelude
from fminimax.compiled.lowering.core.context import Cause, Context
from fminimax.compiled.lowering.core.flow import present, select, splitting
from fminimax.compiled.lowering.core.values import (
    BAG,
    OVER_LISTS,
    UNORDERED,
    Known,
    Native,
    Row,
    Span,
    Value,
    kind_in,
    opened,
)
from fminimax.compiled.lowering.data import boxes
from fminimax.compiled.lowering.data.comparisons import truth
from fminimax.compiled.lowering.data.hashing import hashed
from fminimax.compiled.lowering.data.iteration import ahead, started
from fminimax.compiled.lowering.data.sequences import converted, rekinded
from fminimax.packing.kinds import LIST, SET, STRING, TUPLE


@splitting
def _ordered(cx: Context, items: Value) -> Value:
    """A list's items as a tuple, even if they came from a set: the caller sorts them, or ignores their order."""
    view = opened(converted(cx, TUPLE, items))
    return Span(TUPLE, view.item, view.start, view.length) if isinstance(view, Span) else view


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


def _choose(cx: Context, condition: Value, yes: Value, no: Value) -> Value:
    return select(cx, truth(cx, condition), yes, no)


PRIMITIVES: list[tuple[Any, Native]] = [
    (prelude.primitives.ahead, Native(ahead)),
    (prelude.primitives.any_order, Native(lambda cx, items: items)),
    (prelude.primitives.arbitrary, Native(lambda cx: cx.trap(Cause.ARBITRARY))),
    (prelude.primitives.before_adding, Native(splitting(boxes.before_adding))),
    (prelude.primitives.choose, Native(_choose)),
    (prelude.primitives.empty, Native(_empty)),
    (prelude.primitives.empty_set, Native(lambda cx: boxes.new_box(cx, SET))),
    (
        prelude.primitives.has_order,
        Native(splitting(lambda cx, items: Known(kind_in(boxes.contents(cx, items)) != BAG))),
    ),
    (prelude.primitives.hashed, Native(hashed)),
    (prelude.primitives.in_some_order, Native(_ordered)),
    (prelude.primitives.pop_last, Native(lambda cx, box: splitting(boxes.pop_last)(cx, box))),
    (prelude.primitives.present, Native(present)),
    (
        prelude.primitives.push,
        Native(lambda cx, box, item: splitting(lambda cx, one: boxes.append(cx, one, item))(cx, box)),
    ),
    (prelude.primitives.put_at, Native(_put_at)),
    (prelude.primitives.refuse, Native(lambda cx, problem: cx.refuse(problem.value))),
    (prelude.primitives.started, Native(started)),
    (prelude.primitives.text_of, Native(_text)),
    (prelude.primitives.tied, Native(lambda cx: cx.trap(Cause.TIED))),
]
