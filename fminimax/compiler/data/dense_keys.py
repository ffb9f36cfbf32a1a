"""Finding a key among constant ints, or tuples of ints, that nearly fill a small box. It takes no branch."""

from collections.abc import Sequence
from itertools import product
from math import prod
from typing import Any

from fminimax.compiler.ir.context import Context
from fminimax.compiler.ir.values import Known, Num, Row, Value
from fminimax.compiler.ir.words import tabulated
from fminimax.packing.kinds import TUPLE

_FEWEST_KEYS, _SMALL_BOX, _MOST_SLOTS_A_KEY = 4, 256, 8


def dense_position(cx: Context, keys: Sequence[tuple[Any, int]], value: Value) -> Value | None:
    """The number paired with the key that equals `value`, or -1. None if the keys or the value do not suit."""
    is_tuple = isinstance(value, Row) and value.kind == TUPLE
    parts = value.items if isinstance(value, Row) and is_tuple else (value,)
    points = {key if is_tuple else (key,): number for key, number in keys}
    if (
        len(keys) < _FEWEST_KEYS
        or not all(map(_is_int, parts))
        or not all(_is_point(each, len(parts)) for each in points)
    ):
        return None
    sides = [range(min(axis), max(axis) + 1) for axis in zip(*points, strict=True)]
    if any(max(-side.start, side.stop) >> 31 for side in sides):
        return None
    if prod(map(len, sides)) > max(_SMALL_BOX, _MOST_SLOTS_A_KEY * len(keys)):
        return None
    index, is_inside = "0", "true"
    for part, side in zip(parts, sides, strict=True):
        offset = cx.op("sub", cx.integer(part), side.start)
        is_inside = cx.let(f"and i1 {is_inside}, {cx.op('icmp ult', offset, len(side))}")
        index = cx.op("add", cx.op("mul", index, len(side)), offset)
    index = cx.let(f"select i1 {is_inside}, {cx.word} {index}, {cx.word} 0")
    number = tabulated(cx, index, {at: points.get(point, -1) for at, point in enumerate(product(*sides))})
    return Num(int, cx.let(f"select i1 {is_inside}, {cx.word} {number}, {cx.word} -1"))


def _is_int(value: Value) -> bool:
    return (value.type if isinstance(value, Num) else isinstance(value, Known) and type(value.value)) is int


def _is_point(key: object, size: int) -> bool:
    return type(key) is tuple and len(key) == size and all(type(each) is int for each in key)
