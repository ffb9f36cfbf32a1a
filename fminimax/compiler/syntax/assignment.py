"""Giving a value to a name, an attribute, an item, a slice, or several of them."""

import ast

from fminimax.compiler import prelude
from fminimax.compiler.data.sequences import changeable, set_item, unpacked
from fminimax.compiler.ir.context import Context
from fminimax.compiler.ir.values import Known, Value
from fminimax.compiler.ir.variables import bind
from fminimax.compiler.library.objects import set_attribute
from fminimax.compiler.syntax.expressions import evaluate, slice_bounds


def assign(cx: Context, target: ast.expr, value: Value) -> None:
    match target:
        case ast.Name():
            bind(cx, target.id, value)
        case ast.Tuple() | ast.List():
            star = next((at for at, part in enumerate(target.elts) if isinstance(part, ast.Starred)), None)
            with cx.at(target):
                if star is not None:
                    value = cx.inline(
                        prelude.ranges.around_star, value, Known(star), Known(len(target.elts) - star - 1)
                    )
                items = unpacked(cx, value, len(target.elts))
            for part, item in zip(target.elts, items, strict=True):
                assign(cx, part.value if isinstance(part, ast.Starred) else part, item)
        case ast.Subscript() if not isinstance(target.slice, ast.Slice):
            set_item(cx, evaluate(cx, target.value), evaluate(cx, target.slice), (value,))
        case ast.Subscript(slice=ast.Slice() as cut):
            cx.inline(
                prelude.lists.set_slice, changeable(cx, evaluate(cx, target.value)), *slice_bounds(cx, cut), value
            )
        case ast.Attribute():
            set_attribute(cx, evaluate(cx, target.value), target.attr, value)
