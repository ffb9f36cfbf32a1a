"""Ints as text.

Where a state holds True as 1, native code cannot tell "True" from "1". So it is noted whether any state does.
"""

from itertools import product

from fminimax.compiler import prelude
from fminimax.compiler.data.numbers import rule_out_bool
from fminimax.compiler.ir.context import Context
from fminimax.compiler.ir.flow import select
from fminimax.compiler.ir.shapes import Many, Record, Shape, family, shape_of, variants_of
from fminimax.compiler.ir.ties import places_in
from fminimax.compiler.ir.values import Known, Num, Value
from fminimax.packing.layouts import Cases, Fields, Layout, Number, Run, Subset, layouts_in

_FACT = "holds bools as ints"


def in_digits(cx: Context, value: Value) -> Value | None:
    """`str` of a computed int or bool, or None for any other value."""
    if not isinstance(value, Num) or value.type is float:
        return None
    if value.type is bool:
        return select(cx, value, Known("True"), Known("False"))
    cx.hints.learn("writes digits", ())
    if cx.hints.holds(_FACT, ()) or any(isinstance(each, Number) and each.has_bools for each in layouts_in(cx.layout)):
        rule_out_bool(cx, value)
    return cx.inline(prelude.text.of_int, value)


def note_bools(cx: Context, state: Value) -> None:
    """Look at a state that is about to be packed."""
    if cx.hints.holds("writes digits", ()) and _may_lose_bools(shape_of(state), cx.layout):
        cx.hints.learn(_FACT, ())


def _may_lose_bools(shape: Shape, layout: Layout) -> bool:
    variants = layout.variants if isinstance(layout, Cases) else [layout]
    return any(_loses_bools(*pair) for pair in product(variants_of(shape), variants))


def _loses_bools(shape: Shape, layout: Layout) -> bool:
    if isinstance(layout, Subset):
        return any(family(each) is bool for variants in places_in(shape) for each in variants)
    if not (isinstance(shape, Record | Many) and isinstance(layout, Fields | Run)):
        return family(shape) is bool and isinstance(layout, Number)
    shapes = shape.parts if isinstance(shape, Record) else [shape.item]
    layouts = layout.parts if isinstance(layout, Fields) else [layout.item]
    is_aligned = shape.kind == layout.kind and len(shapes) == len(layouts)
    pairs = zip(shapes, layouts, strict=True) if is_aligned else product(set(shapes), set(layouts))
    return any(_may_lose_bools(*pair) for pair in pairs)
