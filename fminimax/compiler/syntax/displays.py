"""Tuples, lists, sets, dicts and f-strings that are written out item by item."""

import ast
from collections.abc import Sequence

from fminimax.compiler import prelude
from fminimax.compiler.data import boxes
from fminimax.compiler.data.digits import in_digits
from fminimax.compiler.data.operators import binary
from fminimax.compiler.data.sequences import converted
from fminimax.compiler.ir.context import Context, folded
from fminimax.compiler.ir.flow import splitting
from fminimax.compiler.ir.values import Known, Row, Value, is_sequence, kind_in, opened, row, type_in
from fminimax.compiler.syntax.expressions import evaluate, evaluator
from fminimax.compiler.syntax.splices import splice
from fminimax.packing.kinds import LIST, STRING, TUPLE


@evaluator.register
def _display(node: ast.Tuple | ast.List | ast.Set, cx: Context) -> Value:
    if board := splice(cx, node, evaluate):
        return Row(TUPLE, board.items)
    items = spread(cx, node.elts)
    if isinstance(node, ast.Set):
        return cx.inline(prelude.sets.set_of, row(TUPLE, items) if isinstance(items, list) else items)
    if isinstance(items, list):
        return row(TUPLE, items) if isinstance(node, ast.Tuple) else boxes.new_box(cx, LIST, items)
    return converted(cx, TUPLE, items) if isinstance(node, ast.Tuple) else items


def spread(cx: Context, nodes: Sequence[ast.expr]) -> list[Value] | Value:
    """The items of a display or a call: as a list if their number is known, and otherwise as a box."""
    parts = []
    for node in nodes:
        with cx.at(node):
            starred = isinstance(node, ast.Starred)
            value = evaluate(cx, node.value if isinstance(node, ast.Starred) else node)
            parts.append(opened(converted(cx, TUPLE, value)) if starred else Row(TUPLE, (value,)))
    if all(isinstance(part, Row) and is_sequence(kind_in(part)) for part in parts):
        return [item for part in parts if isinstance(part, Row) for item in part.items]
    return cx.inline(prelude.sequences.joined, *parts)


@evaluator.register
def _dict(node: ast.Dict, cx: Context) -> Value:
    if None in node.keys:
        return _merged(cx, node)
    pairs = [
        row(TUPLE, [evaluate(cx, key), evaluate(cx, value)])
        for key, value in zip(node.keys, node.values, strict=True)
        if key
    ]
    table = row(TUPLE, pairs)
    if not isinstance(table, Known) or not pairs or cx.hints.holds("changes", cx.site):
        return cx.inline(prelude.dicts.dict_of, table)
    constant = folded(cx, dict, table)
    cx.literals[id(constant.value)] = constant, cx.site
    return constant


def _merged(cx: Context, node: ast.Dict) -> Value:
    table = cx.inline(prelude.dicts.dict_of)
    for key, value in zip(node.keys, node.values, strict=True):
        with cx.at(value):
            if key:
                cx.inline(prelude.dicts.set_item, table, evaluate(cx, key), evaluate(cx, value))
            else:
                cx.inline(prelude.dicts.merge, table, evaluate(cx, value))
    return table


@evaluator.register
def _text(node: ast.JoinedStr, cx: Context) -> Value:
    @splitting
    def written(cx: Context, value: Value) -> Value:
        if kind_in(value) == STRING:
            return value
        if not isinstance(value, Known):
            problem = f"writing a {type_in(value).__name__} into a string does not compile. Use the value itself"
            return in_digits(cx, value) or cx.refuse(problem)
        return folded(cx, format, value)

    if any(
        isinstance(part, ast.FormattedValue) and (part.format_spec or part.conversion != -1) for part in node.values
    ):
        return evaluator.dispatch(object)(node, cx)
    parts = [evaluate(cx, part.value if isinstance(part, ast.FormattedValue) else part) for part in node.values]
    text: Value = Known("")
    for part in parts:
        text = binary(cx, "add", text, written(cx, part))
    return text
