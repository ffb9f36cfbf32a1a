"""A set of cells that a rule makes has a word of marks beside its members, so that `in` need not search them.

An int from 0 to 63 has a bit, and so has a pair of ints from 0 to 7. Any other member is only in the list.
"""

from dataclasses import dataclass

from fminimax.compiler.ir.context import Context
from fminimax.compiler.ir.shapes import One, Record, Scalar, Shape, family, shape_of
from fminimax.compiler.ir.values import Either, Span, Value, items_in
from fminimax.packing.kinds import TUPLE


@dataclass(frozen=True, eq=False)
class Marked(Span):
    """The members of such a set, with its marks."""

    marks: str


def dimensions(shape: Shape) -> int:
    """1 for an int, 2 for a pair of ints, and 0 for anything else."""
    if isinstance(shape, Record):
        return 2 if shape.kind == TUPLE and list(map(dimensions, shape.parts)) == [1, 1] else 0
    return int(isinstance(shape, One | Scalar) and family(shape) is int)


def mark_of(cx: Context, members: Shape, item: Value) -> str | None:
    """The item's bit, or 0 if it lies out of range. None if the set or the item is not of cells."""
    count = dimensions(members)
    if not count or isinstance(item, Either) or dimensions(shape_of(item)) != count:
        return None
    at, is_inside, side = "0", "true", 64 if count == 1 else 8
    for part in map(cx.integer, items_in(item) if count == 2 else [item]):
        is_inside = cx.let(f"and i1 {is_inside}, {cx.op('icmp ult', part, side)}")
        at = cx.op("add", cx.op("mul", at, side), part)
    return cx.let(f"select i1 {is_inside}, {cx.word} {cx.op('shl', 1, at)}, {cx.word} 0")
