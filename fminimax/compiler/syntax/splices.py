"""`board[:at] + (cell,) + board[at + 1 :]` and its kin, whose length is known although that of its parts is not."""

import ast
from collections.abc import Callable, Sequence

from fminimax.compiler.data import boards
from fminimax.compiler.ir import hazards
from fminimax.compiler.ir.context import Cause, Context, Dead
from fminimax.compiler.ir.values import Row, Value, is_character, is_computed_int, kind_in, opened
from fminimax.packing.kinds import STRING, TUPLE, VECTOR

_SIMPLE = ast.Name, ast.Attribute, ast.Subscript, ast.Constant, ast.BinOp, ast.operator, ast.Load
_GIVEN_UP = "not a splice"


def splice(cx: Context, node: ast.expr, evaluate: Callable[[Context, ast.expr], Value]) -> Row | None:
    """The value of a sum or a starred display of this form. The index is guessed to lie within the board."""
    terms = _terms(node)
    match terms:
        case [
            ast.Subscript(first, ast.Slice(None, ast.expr() as stop, None)),
            *middle,
            ast.Subscript(last, ast.Slice(ast.expr() as start, None, None)),
        ] if (removed := _gap(stop, start)) is not None and _are_simple(first, stop):
            pass
        case _:
            return None
    if not cx.may_guess or cx.hints.holds(_GIVEN_UP, cx.site):
        return None
    with hazards.changing_nothing(cx):  # these are evaluated again if they do not suit
        board, at = evaluate(cx, first), evaluate(cx, stop)
    if not (isinstance(board, Row) and board.kind in (TUPLE, STRING, VECTOR) and is_computed_int(at)):
        return None
    new = [evaluate(cx, term) for term in middle]
    cells = _items(board, new) if isinstance(node, ast.BinOp) else new
    other, end = evaluate(cx, last), evaluate(cx, start)
    is_alike = isinstance(other, Row) and (other.kind, len(other.items)) == (board.kind, len(board.items))
    if (
        cells is not None
        and isinstance(other, Row)
        and is_alike
        and is_computed_int(end)
        and removed <= len(board.items)
    ):
        index = cx.integer(at)
        cx.require(cx.op("icmp ule", index, len(board.items) - removed), Cause.GUESS)
        cx.require(cx.op("icmp eq", cx.op("add", index, removed), cx.integer(end)), Cause.GUESS)
        if result := boards.spliced(cx, board, index, removed, cells, other):
            return result
    cx.hints.learn(_GIVEN_UP, cx.site)
    raise Dead


def _terms(node: ast.expr) -> list[ast.expr]:
    """The operands of a chain of `+`, or the items of a display in which just the first and the last are starred."""
    match node:
        case ast.BinOp(left, ast.Add(), right):
            return [*(_terms(left) if isinstance(left, ast.BinOp) else [left]), right]
        case ast.Tuple([ast.Starred(head), *middle, ast.Starred(tail)]):
            return [] if any(isinstance(each, ast.Starred) for each in middle) else [head, *middle, tail]
    return [node]


def _gap(stop: ast.expr, start: ast.expr) -> int | None:
    """How far the second slice starts after the first one stops, as far as their text shows."""
    match start:
        case ast.BinOp(left, ast.Add(), ast.Constant(int(gap))) if ast.dump(left) == ast.dump(stop):
            return gap + 0
    return 0 if ast.dump(start) == ast.dump(stop) else None


def _are_simple(*nodes: ast.expr) -> bool:
    return all(isinstance(part, _SIMPLE) for node in nodes for part in ast.walk(node))


def _items(board: Row, parts: Sequence[Value]) -> list[Value] | None:
    """The items of the middle operands, if each is of the board's kind and of a known length."""
    items: list[Value] = []
    for part in parts:
        if board.kind == STRING and is_character(part):
            items.append(part)
        elif kind_in(part) == board.kind and isinstance(row := opened(part), Row):
            items += row.items
        else:
            return None
    return items
