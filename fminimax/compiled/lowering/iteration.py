"""`for` over anything. A short loop over known items is unrolled, and a generator is inlined into its consumer."""

from collections.abc import Callable, Sequence
from typing import Any

from pyrsistent import PMap

from fminimax.compiled.lowering import boxes
from fminimax.compiled.lowering.context import Cause, Context
from fminimax.compiled.lowering.flow import branch, escape, loop, split
from fminimax.compiled.lowering.numbers import arithmetic, compare
from fminimax.compiled.lowering.slots import copy_words, get, to_span
from fminimax.compiled.lowering.values import (
    BAG,
    ITERATOR,
    RANGE,
    UNORDERED,
    ZERO,
    Body,
    Box,
    Either,
    Known,
    Num,
    Row,
    Site,
    Span,
    Stream,
    Value,
    is_sequence,
    kind_in,
    opened,
)
from fminimax.packing.kinds import LIST, TUPLE

Check = Callable[[Any], str | None]

_MOST_UNROLLED_ITEMS = 128
_MOST_UNROLLED_INSTRUCTIONS = 2500


def iterate(cx: Context, value: Value, body: Body, any_order: bool = False, check: Check | None = None) -> None:
    """Write `body` for each item. A set is refused unless `any_order`, and then `check` is as for `loop`."""
    site, frame = cx.site, cx.frame

    def resumed(item: Value) -> None:
        with cx.within(frame, site):
            body(item)

    if isinstance(value, Either):
        split(cx, value, lambda variant: iterate(cx, variant, body, any_order, check))
    elif isinstance(value, Stream):
        cx.checks.append(check)
        try:
            value.run(resumed, any_order)
        finally:
            cx.checks.pop()
    elif isinstance(value, Known):
        _over_known(cx, value, body)
    elif isinstance(value, Row) and value.kind == RANGE:
        _over_range(cx, value.items, body)
    elif not isinstance(value, Row | Span | Box):
        cx.trap()
    elif (kind := kind_in(boxes.contents(cx, value))) and (kind.is_set or kind == BAG):
        _over_set(cx, value, body, any_order, check)
    elif isinstance(value, Span) and kind == ITERATOR:
        used = cx.address(cx.op("sub", cx.integer(value.start), 1))
        cx.require(cx.op("icmp eq", cx.load(used), 0), Cause.REUSED)
        cx.store(1, used)
        _over_memory(cx, value, body)
    elif not is_sequence(kind):
        cx.refuse(f"a loop over a {value.kind.cls.__name__} does not compile. Name its fields instead")
    elif isinstance(view := boxes.contents(cx, value), Row):
        _over_items(cx, view, view.items, body)
        if isinstance(value, Box) and cx.variables.get((value, "")) is not view:  # the body changed the list
            cx.hints.learn("in memory", value.site)
    else:
        _over_memory(cx, value, body)


def stream(cx: Context, run: Callable[[Body, bool], object]) -> Stream:
    """A generator, which traps if it is run twice."""
    used, born, site, runs = cx.cell("i1"), cx.block, cx.site, []
    cx.emit(f"store i1 false, ptr {used}")

    def once(body: Body, any_order: bool) -> None:
        if runs or cx.block is not born:
            cx.require(cx.let(f"xor i1 {cx.let(f'load i1, ptr {used}')}, true"), Cause.REUSED)
        runs.append(None)
        cx.emit(f"store i1 true, ptr {used}")
        run(body, any_order)

    def listed() -> Value:
        with cx.within(cx.frame, (*site, "listed")):
            items = boxes.contents(cx, collect(cx, made))
            span = to_span(cx, items)
            if span.kind == BAG:
                cx.refuse(UNORDERED)
            words = cx.op("mul", cx.integer(span.length), span.item.words)
            flag = cx.allocate(cx.op("add", words, 1))
            start = cx.op("add", flag, 1)
            cx.store(0, cx.address(flag))
            copy_words(cx, cx.integer(span.start), start, words)
            return Span(ITERATOR, span.item, Num(int, start), span.length)

    made = Stream(once, listed)
    return made


def collect(cx: Context, value: Value) -> Box:
    """A new list of the items."""
    if isinstance(value, Row | Known) and is_sequence(kind_in(value)):
        items = opened(value).items  # type: ignore[union-attr]
        if len(items) <= _MOST_UNROLLED_ITEMS:
            return boxes.new_box(cx, LIST, items, "collected")
    box = boxes.new_box(cx, LIST, (), "collected")
    iterate(cx, value, lambda item: boxes.append(cx, box, item), any_order=True)
    return box


def _over_known(cx: Context, value: Known, body: Body) -> None:
    source = value.value
    if (
        isinstance(source, range)
        and not -_MOST_UNROLLED_ITEMS <= (source.stop - source.start) // source.step <= _MOST_UNROLLED_ITEMS
    ):
        _over_range(cx, opened(value).items, body)  # type: ignore[union-attr]
    elif hasattr(source, "__next__"):
        cx.refuse("an iterator made outside the rules is used up as they run. Make it a tuple")
    elif not hasattr(type(source), "__iter__"):
        cx.trap()
    elif kind_in(value) is None and not isinstance(source, _CONSTANT_ITERABLES):
        cx.refuse(f"a loop over a {type(source).__name__} does not compile. Make it a tuple outside the rules")
    else:
        whole = value if is_sequence(kind_in(value)) or isinstance(source, range) else Known(tuple(source))
        _over_items(cx, whole, [Known(item) for item in whole.value], body)


_CONSTANT_ITERABLES = (dict, PMap, type, bytes, type({}.keys()), type({}.values()), type({}.items()))


def _over_items(cx: Context, whole: Value, items: Sequence[Value], body: Body) -> None:
    site, size = cx.site, cx.size
    if len(items) <= 2 or (len(items) <= _MOST_UNROLLED_ITEMS and not cx.hints.holds("rolled", site)):
        for done, item in enumerate(items, 1):
            body(item)
            if len(items) > 2 and (cx.size - size) * len(items) > _MOST_UNROLLED_INSTRUCTIONS * done:
                cx.hints.learn("rolled", site)
                break
        else:
            return
    if kind_in(whole) == RANGE:
        _over_range(cx, opened(whole).items, body)  # type: ignore[union-attr]
    else:
        _over_memory(cx, to_span(cx, whole if isinstance(whole, Known) else Row(TUPLE, tuple(items))), body)


def _over_range(cx: Context, bounds: Sequence[Value], body: Body) -> None:
    start, stop, step = bounds
    rising = Known(step.value > 0) if isinstance(step, Known) else compare(cx, "lt", ZERO, step)

    def more(number: Value) -> Value:
        return branch(cx, rising, lambda: compare(cx, "lt", number, stop), lambda: compare(cx, "lt", stop, number))

    def advance(number: Value) -> Value:
        if not (isinstance(start, Known) and isinstance(stop, Known) and abs(stop.value - start.value) < 1 << 16):
            cx.burn_fuel()
        if isinstance(step, Known) and abs(step.value) == 1:
            return Num(int, cx.op("add nsw", cx.integer(number), step.value))
        return arithmetic(cx, "add", number, step)

    _counted(cx, cx.site, start, more, advance, body)


def _over_memory(cx: Context, value: Span | Box, body: Body, check: Check | None = None) -> None:
    def view() -> Span:  # a list may grow while it is looped over
        return to_span(cx, boxes.contents(cx, value))

    _counted(
        cx,
        cx.site,
        ZERO,
        lambda index: compare(cx, "lt", index, view().length),
        lambda index: Num(int, cx.op("add nsw", cx.integer(index), 1)),
        lambda index: body(get(cx, view(), cx.integer(index))),
        check,
    )


def _over_set(cx: Context, value: Row | Span | Box, body: Body, any_order: bool, check: Check | None) -> None:
    if not any_order:
        cx.refuse(UNORDERED)
    checks = [each for each in (*cx.checks, check) if each]
    cx.shuffles.append(boxes.Shuffle(next(cx.numbers)))
    try:
        members = value if isinstance(value, Box) else to_span(cx, value)
        _over_memory(cx, members, body, lambda key: next(filter(None, (each(key) for each in checks)), None))
    finally:
        cx.shuffles.pop()


def _counted(
    cx: Context,
    site: Site,
    first: Value,
    more: Callable[[Value], Value],
    advance: Callable[[Value], Value],
    body: Body,
    check: Check | None = None,
) -> None:
    counter = cx.cell()
    cx.store(cx.integer(first), counter)

    def round_(leave: Callable[[], object]) -> None:
        number = Num(int, cx.load(counter))
        branch(cx, more(number), lambda: None, leave)
        body(number)
        cx.store(cx.integer(advance(number)), counter)

    escape(cx, lambda done: loop(cx, site, lambda: round_(done.jump), check))
