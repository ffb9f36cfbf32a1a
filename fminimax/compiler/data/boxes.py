"""Lists and sets that a rule makes and changes.

A list starts as a Row among the variables, which costs nothing. Once its length or contents depend on the path
taken, the next pass puts it in memory. All the boxes made at one site have items of one shape.
"""

from collections.abc import Sequence
from contextlib import nullcontext
from typing import cast

from fminimax.compiler.data.boards import spliced
from fminimax.compiler.data.marks import Marked, dimensions, mark_of
from fminimax.compiler.ir.context import Context
from fminimax.compiler.ir.flow import branch, forced, hoisted, split
from fminimax.compiler.ir.hazards import READ, WRITE, overwriting, use_box
from fminimax.compiler.ir.shapes import Shape, shape_of
from fminimax.compiler.ir.slots import copy_words, get, put, widened
from fminimax.compiler.ir.values import (
    BAG,
    NONE,
    UNORDERED,
    Box,
    Known,
    Mask,
    Num,
    Row,
    Span,
    Stream,
    Value,
    items_in,
    kind_in,
    type_in,
)
from fminimax.compiler.ir.words import cells_of
from fminimax.packing.kinds import LIST, SET, TUPLE, Kind

_START, _LENGTH, _CAPACITY, _MARKS = _HEADER = range(4)
_FIRST_CAPACITY = 32
_LONGEST_LOADED = 128
_MOST_SELECTED = 6


def new_box(cx: Context, kind: Kind, items: Sequence[Value] = (), role: str = "") -> Box:
    site = (*cx.site, role, kind)
    if cx.hints.lengths.setdefault(site, len(items)) != len(items):
        cx.hints.note("resized", site, relied_on="in memory")
    if not cx.hints.holds("in memory", site):
        box = Box(kind, site, next(cx.numbers))
        cx.variables[box, ""] = Row(kind, tuple(items))
        return box
    place = cx.allocate(len(_HEADER)) if cx.hints.holds("shared", site) else None
    box = Box(
        kind, site, next(cx.numbers), cx.address(place) if place else cx.cell(f"[{len(_HEADER)} x {cx.word}]"), place
    )
    items = [_storable(cx, box, item) for item in items]
    shape = widened(cx, site, *map(shape_of, items))
    capacity = len(items) if _length(cx, box) else max(_FIRST_CAPACITY, len(items))
    start = cx.allocate(capacity * shape.words)
    for part, word in enumerate((start, len(items), capacity, 0)):
        cx.store(word, _header(cx, box, part))
    for index, item in enumerate(items):
        put(cx, Span(kind, shape, Num(int, start), NONE), str(index), item)
        _toggle_mark(cx, box, item)
    return box


def contents(cx: Context, value: Value, use: str = READ) -> Value:
    """What a box holds now, to be used before it next changes. Any other value is returned as it is."""
    if not isinstance(value, Box):
        return value
    use_box(cx, value, use)
    return _view(cx, value)


def mask_in(cx: Context, value: Value) -> Mask | None:
    """The mask that stands in for the items of a list, for as long as that is only looped over."""
    view = cx.variables.get((value, ""))
    return view if isinstance(view, Mask) else None


def set_length(cx: Context, box: Box, length: Value) -> None:
    """Set the length of a list in memory whose items will never be read."""
    cx.store(cx.integer(length), _header(cx, box, _LENGTH))


def before_adding(cx: Context, members: Box) -> Value:
    """A set's members, only to tell whether an item is new. This does not count as a read: adding commutes."""
    use_box(cx, members, WRITE)
    return _view(cx, members)


def frozen(cx: Context, value: Value) -> Value:
    """What a box holds now, safe from later changes."""
    view = contents(cx, value)
    if not isinstance(value, Box) or not isinstance(view, Span):
        return view
    if isinstance(view.length, Known) and view.length.value <= _LONGEST_LOADED:
        return Row(view.kind, tuple(get(cx, view, str(at)) for at in range(view.length.value)))
    words = cx.op("mul", cx.integer(view.length), view.item.words)
    start = cx.allocate(words)
    copy_words(cx, cx.integer(view.start), start, words)
    return Span(view.kind, view.item, Num(int, start), view.length)


def append(cx: Context, box: Box, item: Value) -> None:
    cx.effects += 1
    cx.hints.note("resized", box.site, relied_on="in memory")
    if use_box(cx, box, WRITE) and box.kind == LIST:
        cx.hints.learn("unordered", box.site)
    if box.header is None:
        cx.variables[box, ""] = Row(box.kind, (*items_in(_view(cx, box)), item))
        return
    item = _storable(cx, box, item)
    shape = widened(cx, box.site, shape_of(item))
    with hoisted(cx) if _is_numbers(item) else nullcontext():  # what lies past the end of a list is never read
        length = cx.load(_header(cx, box, _LENGTH))
        full = cx.op("icmp eq", length, cx.load(_header(cx, box, _CAPACITY)))
        is_full = Num(bool, cx.call("i1", "llvm.expect.i1", f"i1 {full}", "i1 false"))
        branch(cx, is_full, lambda: _grow(cx, box, shape, length))
        put(cx, _span(cx, box), length, item)
    cx.store(cx.op("add nsw", length, 1), _header(cx, box, _LENGTH))
    _toggle_mark(cx, box, item)


def room(cx: Context, box: Box) -> Value:
    """The length of a list, only to check the index of an item that is being set. This does not count as a read."""
    view = _view(cx, box)
    return Known(len(view.items)) if isinstance(view, Row) else view.length


def replace_at(cx: Context, box: Box, index: int | str, item: Value) -> None:
    """Set an item, at an index that is in range."""
    _rearranging(cx, box, overwriting(cx, box, item))
    view = _view(cx, box)
    if isinstance(view, Row):
        if isinstance(index, int):
            cx.variables[box, ""] = Row(box.kind, (*view.items[:index], item, *view.items[index + 1 :]))
        elif not cx.shuffles and (board := spliced(cx, view, index, 1, [item], view, most_selected=_MOST_SELECTED)):
            cx.variables[box, ""] = board
        else:
            cx.hints.learn("in memory", box.site)
        return
    item = _storable(cx, box, item)
    widened(cx, box.site, shape_of(item))
    if box.kind == SET:
        _toggle_mark(cx, box, get(cx, view, str(index)))
        _toggle_mark(cx, box, item)
    put(cx, _span(cx, box), str(index), item)


def pop_last(cx: Context, box: Box) -> Value:
    _rearranging(cx, box)
    cx.hints.note("resized", box.site, relied_on="in memory")
    for site, has_shrunk in cx.walks:
        if site == box.site:
            cx.emit(f"store i1 true, ptr {has_shrunk}")
    view = _view(cx, box)
    if isinstance(view, Row):
        cx.variables[box, ""] = Row(box.kind, view.items[:-1])
        return view.items[-1] if view.items else cx.trap()
    assert isinstance(view, Span)
    last = cx.op("sub", cx.integer(view.length), 1)
    cx.require(cx.op("icmp sge", last, 0))
    cx.store(last, _header(cx, box, _LENGTH))
    _toggle_mark(cx, box, item := get(cx, view, last))
    return item


def _view(cx: Context, box: Box) -> Row | Span:
    if box.header is not None:
        return _span(cx, box)
    if (box, "") not in cx.variables or mask_in(cx, box):  # it has outlived the path that made it, or is not listed
        cx.hints.learn("in memory", box.site)
        return Row(box.kind, ())
    return cast(Row, forced(cx, cx.variables[box, ""]))


def _span(cx: Context, box: Box) -> Span:
    start, length = (Num(int, cx.load(_header(cx, box, part))) for part in (_START, _LENGTH))
    kind, shape = BAG if cx.hints.holds("unordered", box.site) else box.kind, widened(cx, box.site)
    if kind == SET:
        return Marked(kind, shape, start, _length(cx, box) or length, cx.load(_header(cx, box, _MARKS)))
    return Span(kind, shape, start, _length(cx, box) or length)


def _toggle_mark(cx: Context, box: Box, item: Value) -> None:
    """Note that an item has joined a set, or left it."""

    def toggle(one: Value) -> None:
        if mark := mark_of(cx, widened(cx, box.site), one):
            cx.store(cx.op("xor", cx.load(_header(cx, box, _MARKS)), mark), _header(cx, box, _MARKS))

    if box.kind == SET and dimensions(widened(cx, box.site)):
        split(cx, item, toggle)


def _length(cx: Context, box: Box) -> Known | None:
    """The length of a list in memory, if every list made at its site has that length for good."""
    length = cx.hints.lengths[box.site]
    return None if cx.hints.holds("resized", box.site) or not length else Known(length)


def _header(cx: Context, box: Box, part: int) -> str:
    return cx.address(part, box.header or "")


def _grow(cx: Context, box: Box, shape: Shape, length: str) -> None:
    start = cx.allocate(cx.op("mul", length, 2 * shape.words))
    copy_words(cx, cx.load(_header(cx, box, _START)), start, cx.op("mul", length, shape.words))
    cx.store(start, _header(cx, box, _START))
    cx.store(cx.op("mul", length, 2), _header(cx, box, _CAPACITY))


def _is_numbers(item: Value) -> bool:
    """Whether it is an int or a few of them, which is cheap to store and cannot trap."""
    parts = (cells_of(item) if kind_in(item) == TUPLE else None) or [item]
    return len(parts) <= 4 and all(isinstance(part, Num | Known) and type_in(part) is int for part in parts)


def _storable(cx: Context, box: Box, item: Value) -> Value:
    if isinstance(item, Row) and any(isinstance(part, Stream) for part in item.items):
        cx.refuse(
            "a generator is kept inside a list. List it first, as in [(key, list(run)) for key, run in groupby(x)]"
        )
    return item.listed(box.number) if isinstance(item, Stream) else item


def _rearranging(cx: Context, box: Box, uses: Sequence[str] = (READ, WRITE)) -> None:
    cx.effects += 1
    for use in uses:
        use_box(cx, box, use)
    if cx.hints.holds("unordered", box.site):
        cx.refuse(UNORDERED)
