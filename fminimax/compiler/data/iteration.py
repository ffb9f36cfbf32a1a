"""`for` over anything. A short loop over known items is unrolled, and a generator is inlined into its consumer."""

from collections.abc import Callable, Sequence
from functools import partial
from math import inf
from types import MappingProxyType

from pyrsistent import PMap

from fminimax.compiler import prelude
from fminimax.compiler.data import boards, boxes, protocols
from fminimax.compiler.data.numbers import arithmetic, compare, flag
from fminimax.compiler.ir import hazards
from fminimax.compiler.ir.alphabets import is_atom
from fminimax.compiler.ir.context import Cause, Context
from fminimax.compiler.ir.flow import Label, branch, escape, loop, split
from fminimax.compiler.ir.slots import copy_words, get, lowest_member, to_span
from fminimax.compiler.ir.values import (
    BAG,
    DEQUE,
    DICTS,
    ITEMS,
    ITERATOR,
    KEYS,
    ONE,
    OVER_LISTS,
    PMAP_ITEMS,
    PMAP_VALUES,
    RANGE,
    UNORDERED,
    VALUES,
    ZERO,
    Body,
    Box,
    Either,
    Known,
    Mask,
    Num,
    Row,
    Site,
    Span,
    Stream,
    Value,
    is_object,
    is_sequence,
    items_in,
    kind_in,
    type_in,
    variants_in,
)
from fminimax.compiler.ir.words import rounded
from fminimax.core.provenance import behaves_otherwise
from fminimax.packing.kinds import LIST, SET, TUPLE, VECTOR, Kind

_CONSTANT_ITERABLES = (PMap, type, bytes, MappingProxyType, *(kind.cls for kind in OVER_LISTS))
_WALKS: dict[Kind, Callable[..., object]] = {
    **dict.fromkeys((*DICTS, KEYS), prelude.dicts.each_key),
    VALUES: prelude.dicts.each_value,
    ITEMS: prelude.dicts.each_item,
    DEQUE: prelude.deques.each_item,
    PMAP_VALUES: prelude.pmaps.each_value,
    PMAP_ITEMS: prelude.pmaps.each_item,
}
_MOST_UNROLLED_ITEMS = 128
_MOST_UNROLLED_INSTRUCTIONS = 2500
_LONG_RULES = 30_000  # instructions. Past this even a loop of two rounds is rolled, as nested ones double the code.


def iterate(cx: Context, value: Value, body: Body, any_order: bool = False) -> None:
    """Write `body` for each item. A set is refused unless `any_order`."""
    site, frame = cx.site, cx.frame

    def resumed(item: Value) -> None:
        with cx.within(frame, site):
            body(item)

    if isinstance(value, Either):
        split(cx, value, lambda variant: iterate(cx, variant, body, any_order))
    elif isinstance(value, Stream):
        value.run(resumed, any_order)
    elif protocols.has(value, "__iter__"):
        iterate(cx, protocols.iterator_of(cx, value), body, any_order)
    elif protocols.has(value, "__getitem__") and not protocols.has(value, "__iter__"):
        cx.refuse(f"a loop over a {type_in(value).__name__} does not compile. Give it an `__iter__`")
    elif isinstance(value, Known):
        _over_known(cx, value, body)
    elif mask := boxes.mask_in(cx, value):
        _over_mask(cx, mask, body)
    elif isinstance(value, Row) and value.kind == RANGE:
        _over_range(cx, value.items, body)
    elif isinstance(value, Row) and value.kind in _WALKS:
        is_dict = value.kind not in (DEQUE, PMAP_VALUES, PMAP_ITEMS)
        iterate(
            cx, cx.inline(_WALKS[value.kind], value), _keeping_keys(cx, value, body) if is_dict else body, any_order
        )
    elif isinstance(value, Row) and issubclass(value.kind.cls, PMap):
        iterate(cx, cx.inline(prelude.pmaps.each_key, value), body, any_order)
    elif not isinstance(value, Row | Span | Box) or is_object(value):
        cx.trap()
    elif (kind := kind_in(boxes.contents(cx, value))) and (kind.is_set or kind == BAG):
        _over_set(cx, value, body, any_order)
    elif isinstance(value, Span) and kind == ITERATOR:
        used = cx.address(cx.op("sub", cx.integer(value.start), 1))
        cx.require(cx.op("icmp eq", cx.load(used), 0), Cause.REUSED)
        cx.store(1, used)
        _over_memory(cx, value, body)
    elif not is_sequence(kind):
        cx.refuse(f"a loop over a {value.kind.cls.__name__} does not compile. Name its fields instead")
    elif isinstance(value, Row):
        _over_items(cx, value, value.items, body)
    elif isinstance(value, Box) and isinstance(view := boxes.contents(cx, value), Row):
        _over_items(cx, view, view.items, partial(_watching, cx, value, view, body))
    elif isinstance(value, Mask):
        _over_mask(cx, value, body)
    elif isinstance(size := to_span(cx, boxes.contents(cx, value)).length, Known):
        _over_known(
            cx,
            Known(range(size.value)),
            lambda at: body(get(cx, to_span(cx, boxes.contents(cx, value)), cx.integer(at))),
        )
    else:
        _over_memory(cx, value, body)


def _watching(cx: Context, box: Box, view: Row, body: Body, item: Value) -> None:
    """One round of a loop over a list, which must go to memory if the loop changes it."""
    body(item)
    if boxes.contents(cx, box) is not view:
        cx.hints.learn("in memory", box.site)


def _keeping_keys(cx: Context, table: Row, body: Body) -> Body:
    """A round of a loop over a dict. If it removes a key and goes on, Python's next key depends on its hash table."""
    has_shrunk = cx.cell("i1")
    cx.emit(f"store i1 false, ptr {has_shrunk}")
    own = [(keys.site, has_shrunk) for keys in variants_in(table.items[0]) if isinstance(keys, Box)]

    def round_(item: Value) -> None:
        outer, cx.walks = cx.walks, cx.walks + own
        try:
            body(item)
        finally:
            cx.walks = outer
        cx.require(cx.let(f"xor i1 {cx.let(f'load i1, ptr {has_shrunk}')}, true"), Cause.REMOVED)

    return round_


def stream(cx: Context, run: Callable[[Body, bool], object]) -> Stream:
    """A generator, which traps if it is run twice."""
    used, born, site, runs = cx.cell("i1"), cx.block, cx.site, list[None]()
    cx.emit(f"store i1 false, ptr {used}")

    def once(body: Body, any_order: bool) -> None:
        if runs or cx.block is not born:
            cx.require(cx.let(f"xor i1 {cx.let(f'load i1, ptr {used}')}, true"), Cause.REUSED)
        runs.append(None)
        cx.emit(f"store i1 true, ptr {used}")
        run(body, any_order)

    def listed(since: int) -> Value:
        with cx.within(cx.frame, (*site, "listed")), hazards.running_early(cx, since):
            items = boxes.contents(cx, collect(cx, made))
            span = to_span(cx, items)
            if span.kind == BAG:
                cx.refuse(UNORDERED)
            words = cx.op("mul", cx.integer(span.length), span.item.words)
            used_at = cx.allocate(cx.op("add", words, 1))
            start = cx.op("add", used_at, 1)
            cx.store(0, cx.address(used_at))
            copy_words(cx, cx.integer(span.start), start, words)
            return Span(ITERATOR, span.item, Num(int, start), span.length)

    made = Stream(once, listed)
    return made


def started(cx: Context, value: Value) -> Value:
    """What `iter` makes of an iterable: a dict, deque or set must stay as it is from now until the loop begins."""
    if any(protocols.has(each, "__iter__") for each in variants_in(value)):
        return split(cx, value, lambda one: _started_by_method(cx, one))
    variants = variants_in(value)
    if not all(map(_is_iterable, variants)):
        split(cx, value, lambda each: None if _is_iterable(each) else cx.trap())
    if not any(kind_in(each) in OVER_LISTS or (isinstance(each, Box) and each.kind == SET) for each in variants):
        return value
    before = cx.inline(prelude.generators.mark, value)

    def run(body: Body, any_order: bool) -> None:
        cx.require(flag(compare(cx, "eq", cx.inline(prelude.generators.mark, value), before)))
        iterate(cx, value, body, any_order)

    return stream(cx, run)


def _started_by_method(cx: Context, value: Value) -> Value:
    return protocols.iterator_of(cx, value) if protocols.has(value, "__iter__") else started(cx, value)


def _is_iterable(value: Value) -> bool:
    cls = type_in(value)
    return cls in (BAG.cls, ITERATOR.cls, VECTOR.cls) or hasattr(cls, "__iter__") or hasattr(cls, "__getitem__")


def ahead(cx: Context, value: Value) -> Value:
    """An iterable that can be looped over without running the user's code in between."""
    return value.listed(next(cx.numbers)) if isinstance(value, Stream) else value


def collect(cx: Context, value: Value) -> Box:
    """A new list of the items."""
    if isinstance(value, Row | Known) and is_sequence(kind_in(value)):
        items = items_in(value)
        if len(items) <= _MOST_UNROLLED_ITEMS:
            return boxes.new_box(cx, LIST, items, hazards.COLLECTED)
    box = boxes.new_box(cx, LIST, (), hazards.COLLECTED)
    if isinstance(value, Mask) and value.kind == TUPLE and box.header is None:
        cx.variables[box, ""] = value
        return box
    outer, cx.oldest_effect = cx.oldest_effect, inf
    if cx.hints.holds("tested", box.site) and not cx.hints.holds("needed", box.site):
        boxes.set_length(cx, box, cx.inline(prelude.folds.has_any, value))
    else:
        iterate(cx, value, lambda item: boxes.append(cx, box, item), any_order=True)
    view = boxes.contents(cx, box, hazards.TEST)
    if cx.oldest_effect < box.number:
        cx.hints.note("needed", box.site, relied_on="tested")
    cx.oldest_effect = min(outer, cx.oldest_effect)
    if isinstance(view, Row):  # unlike the list that grew, a copy keeps its known length if it goes to memory
        return boxes.new_box(cx, LIST, view.items, "finished")
    cx.filled.add(box.site)
    return box


def review_lists(cx: Context) -> None:
    """After a pass, learn which lists are only tested for being empty. The next pass stops at their first item."""
    for site in cx.filled:
        if not cx.hints.holds("needed", site):
            cx.hints.learn("tested", site)


def _over_known(cx: Context, value: Known, body: Body) -> None:
    source = value.value
    if (
        isinstance(source, range)
        and not -_MOST_UNROLLED_ITEMS <= (source.stop - source.start) // source.step <= _MOST_UNROLLED_ITEMS
    ):
        _over_range(cx, items_in(value), body)
    elif hasattr(source, "__next__"):
        cx.refuse("an iterator made outside the rules is used up as they run. Make it a tuple")
    elif not hasattr(type(source), "__iter__"):
        cx.trap()
    elif kind_in(value) is None and (not isinstance(source, _CONSTANT_ITERABLES) or behaves_otherwise(type(source))):
        cx.refuse(f"a loop over a {type(source).__name__} does not compile. Make it a tuple outside the rules")
    else:
        whole = value if is_sequence(kind_in(value)) or isinstance(source, range) else Known(tuple(source))
        _over_items(cx, whole, [Known(item) for item in whole.value], body)


def _over_items(cx: Context, whole: Value, items: Sequence[Value], body: Body) -> None:
    site, size = cx.site, cx.size
    is_costly = cx.in_recursion or cx.hints.holds("rolled pair", site)
    most = 1 if is_costly else 2 if cx.hints.holds("rolled", site) else _MOST_UNROLLED_ITEMS
    if len(items) <= most:
        for done, item in enumerate(items, 1):
            body(item)
            if len(items) > 2 and (cx.size - size) * len(items) > _MOST_UNROLLED_INSTRUCTIONS * done:
                cx.hints.learn("rolled", site)
                break
            is_long = cx.size > _LONG_RULES and cx.size - size > _MOST_UNROLLED_INSTRUCTIONS * done
            if is_long and len(items) == 2 and all(isinstance(each, Known) and is_atom(each.value) for each in items):
                cx.hints.learn("rolled pair", site)
        else:
            return
    if kind_in(whole) == RANGE:
        _over_range(cx, items_in(whole), body)
    elif isinstance(whole, Row) and (item_at := boards.indexer(cx, whole)):
        _over_range(cx, [ZERO, Known(len(items)), ONE], lambda at: body(item_at(cx.integer(at))))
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


def _over_memory(cx: Context, value: Span | Box, body: Body, shuffle: hazards.Shuffle | None = None) -> None:
    def view() -> Span:  # a list may grow while it is looped over
        return to_span(cx, boxes.contents(cx, value))

    _counted(
        cx,
        cx.site,
        ZERO,
        lambda index: compare(cx, "lt", index, view().length),
        lambda index: Num(int, cx.op("add nsw", cx.integer(index), 1)),
        lambda index: body(get(cx, view(), cx.integer(index))),
        shuffle,
    )


def _over_mask(cx: Context, mask: Mask, body: Body, shuffle: hazards.Shuffle | None = None) -> None:
    word = f"i{rounded(mask.universe.bits)}"
    cx.emit(f"store {word} {mask.bits}, ptr {(rest := cx.cell(word))}")

    def round_(done: Label) -> None:
        branch(cx, Num(bool, cx.let(f"icmp eq {word} {cx.let(f'load {word}, ptr {rest}')}, 0")), done.jump)
        body(lowest_member(cx, mask, rest))

    escape(cx, lambda done: loop(cx, cx.site, lambda: round_(done), shuffle))


def _over_set(cx: Context, value: Row | Span | Box, body: Body, any_order: bool) -> None:
    if not any_order:
        cx.refuse(UNORDERED)
    cx.shuffles.append(hazards.Shuffle(next(cx.numbers)))
    try:
        if isinstance(value, Mask):
            _over_mask(cx, value, body, cx.shuffles[-1])
        else:
            _over_memory(cx, value if isinstance(value, Box) else to_span(cx, value), body, cx.shuffles[-1])
    finally:
        cx.shuffles.pop()


def _counted(
    cx: Context,
    site: Site,
    first: Value,
    more: Callable[[Value], Value],
    advance: Callable[[Value], Value],
    body: Body,
    shuffle: hazards.Shuffle | None = None,
) -> None:
    counter = cx.cell()
    cx.store(cx.integer(first), counter)

    def round_(leave: Callable[[], object]) -> None:
        number = Num(int, cx.load(counter))
        branch(cx, more(number), lambda: None, leave)
        body(number)
        cx.store(cx.integer(advance(number)), counter)

    escape(cx, lambda done: loop(cx, site, lambda: round_(done.jump), shuffle))
