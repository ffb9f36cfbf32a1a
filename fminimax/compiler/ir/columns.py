"""A long table of plain constants, laid out a column at a time. Item by item it would take many times as long."""

from collections.abc import Callable, Sequence
from itertools import accumulate, chain
from typing import Any

from fminimax.compiler.abi import ARENA_WORDS
from fminimax.compiler.ir.context import Context
from fminimax.compiler.ir.shapes import INT, LONGEST_RECORD, MOST_WORDS, Many, Record, Shape, join, letter
from fminimax.compiler.ir.values import Known, Span
from fminimax.packing.kinds import STRING, TUPLE, Kind

_LONG = 256

Columns = tuple[Shape, list[Sequence[int]]]  # the shape of some items, and a column for each of its words
Tagger = Callable[[Shape], int]


def plain_table(cx: Context, items: Any, tag: Tagger) -> Span | None:
    """A long tuple or list of ints, of many different strings, or of tuples of such things. None for any other."""
    columns = _columns(cx, items, tag) if type(items) in (tuple, list) and len(items) >= _LONG else None
    return columns and Span(Kind(type(items)), columns[0], Known(_placed(cx, columns[1])), Known(len(items)))


def _placed(cx: Context, columns: list[Sequence[int]]) -> int:
    start = ARENA_WORDS + len(cx.constants)
    cx.constants += chain.from_iterable(zip(*columns, strict=True))
    return start


def _columns(cx: Context, items: Sequence[Any], tag: Tagger) -> Columns | None:
    classes = set(map(type, items))
    if classes == {int}:
        return (INT, [items]) if max(map(int.bit_length, items)) < cx.width else None
    if classes not in ({str}, {tuple}):
        return None
    sizes, parts = list(map(len, items)), list(chain.from_iterable(items))
    if classes == {tuple} and min(sizes) == max(sizes) <= LONGEST_RECORD:
        found = [each for column in zip(*items, strict=True) if (each := _columns(cx, column, tag))]
        record = Record(TUPLE, tuple(shape for shape, _ in found))
        return (record, [column for _, own in found for column in own]) if len(found) == sizes[0] else None
    if classes == {tuple}:
        inner = _columns(cx, parts, tag)
    else:
        tags = {each: tag(letter(each)) for each in sorted(set(parts))}
        is_text = len(tags) > 1 and len({item for item in items if len(item) > 1}) > MOST_WORDS
        inner = (join(map(letter, tags)), [list(map(tags.__getitem__, parts))]) if is_text else None
    if inner is None:
        return None
    starts = accumulate((size * inner[0].words for size in sizes[:-1]), initial=_placed(cx, inner[1]))
    return Many(TUPLE if classes == {tuple} else STRING, inner[0]), [list(starts), sizes]
