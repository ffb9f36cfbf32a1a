"""Expressions: names, operators, comparisons, subscripts, lambdas and `yield`."""

import ast
import operator
from functools import singledispatch

from fminimax.compiler.data import arrays
from fminimax.compiler.data.comparisons import equal, identical, less, truth
from fminimax.compiler.data.iteration import iterate
from fminimax.compiler.data.numbers import negated
from fminimax.compiler.data.operators import binary, unary
from fminimax.compiler.data.sequences import contains, item_at, sliced
from fminimax.compiler.ir.context import Context, folded
from fminimax.compiler.ir.flow import branch, splitting
from fminimax.compiler.ir.values import NONE, Closure, Known, Value, kind_in
from fminimax.compiler.ir.variables import bind, variable
from fminimax.compiler.library.attributes import attribute
from fminimax.compiler.syntax.splices import splice
from fminimax.packing.kinds import LIST

OPERATORS: dict[type, str] = {
    ast.Add: "add",
    ast.Sub: "sub",
    ast.Mult: "mul",
    ast.Div: "truediv",
    ast.FloorDiv: "floordiv",
    ast.Mod: "mod",
    ast.Pow: "pow",
    ast.LShift: "lshift",
    ast.RShift: "rshift",
    ast.MatMult: "matmul",
    ast.BitAnd: "and_",
    ast.BitOr: "or_",
    ast.BitXor: "xor",
    ast.USub: "neg",
    ast.UAdd: "pos",
    ast.Invert: "invert",
}
_RELATIONS: dict[type, str] = {ast.Eq: "eq", ast.NotEq: "ne", ast.Lt: "lt", ast.LtE: "le", ast.Gt: "gt", ast.GtE: "ge"}


def evaluate(cx: Context, node: ast.expr) -> Value:
    with cx.at(node):
        return evaluator(node, cx)


def test(cx: Context, node: ast.expr) -> Value:
    """The truth of an expression whose value is not needed."""
    if not isinstance(node, ast.BoolOp):
        return truth(cx, evaluate(cx, node))

    def from_(at: int) -> Value:
        first = test(cx, node.values[at])
        if at + 1 == len(node.values):
            return first
        if isinstance(node.op, ast.And):
            return branch(cx, first, lambda: from_(at + 1), lambda: Known(False))
        return branch(cx, first, lambda: Known(True), lambda: from_(at + 1))

    return from_(0)


def slice_bounds(cx: Context, node: ast.Slice) -> list[Value]:
    return [evaluate(cx, part) if part else NONE for part in (node.lower, node.upper, node.step)]


def closure(cx: Context, node: ast.FunctionDef | ast.Lambda) -> Closure:
    arguments = node.args
    positional = (*arguments.posonlyargs, *arguments.args)
    given = [*zip(positional[len(positional) - len(arguments.defaults) :], arguments.defaults, strict=True)]
    given += [
        (name, default) for name, default in zip(arguments.kwonlyargs, arguments.kw_defaults, strict=True) if default
    ]
    return Closure(node, cx.frame, {name.arg: evaluate(cx, default) for name, default in given})


@singledispatch
def evaluator(node: ast.expr, cx: Context) -> Value:
    """Each kind of expression registers here: below, and in `displays`, `comprehensions` and `calls`."""
    cx.refuse(f"`{ast.unparse(node)}` does not compile. Write it in a simpler way, or compute it outside the rule")


@evaluator.register
def _constant(node: ast.Constant, cx: Context) -> Value:
    return Known(node.value)


@evaluator.register
def _name(node: ast.Name, cx: Context) -> Value:
    return variable(cx, node.id)


@evaluator.register
def _named(node: ast.NamedExpr, cx: Context) -> Value:
    value = evaluate(cx, node.value)
    bind(cx, node.target.id, value)
    return value


@evaluator.register
def _binary(node: ast.BinOp, cx: Context) -> Value:
    if board := splice(cx, node, evaluate):
        return board
    return binary(cx, OPERATORS[type(node.op)], evaluate(cx, node.left), evaluate(cx, node.right))


@evaluator.register
def _unary(node: ast.UnaryOp, cx: Context) -> Value:
    if isinstance(node.op, ast.Not):
        return negated(cx, test(cx, node.operand))
    return unary(cx, OPERATORS[type(node.op)], evaluate(cx, node.operand))


@evaluator.register
def _boolean(node: ast.BoolOp, cx: Context) -> Value:
    def from_(at: int) -> Value:
        first = evaluate(cx, node.values[at])
        if at + 1 == len(node.values):
            return first
        ways = (lambda: from_(at + 1)), (lambda: first)
        return branch(cx, truth(cx, first), *(ways if isinstance(node.op, ast.And) else ways[::-1]))

    return from_(0)


@evaluator.register
def _conditional(node: ast.IfExp, cx: Context) -> Value:
    return branch(cx, test(cx, node.test), lambda: evaluate(cx, node.body), lambda: evaluate(cx, node.orelse))


@evaluator.register
def _comparison(node: ast.Compare, cx: Context) -> Value:
    def from_(at: int, left: Value) -> Value:
        right = evaluate(cx, node.comparators[at])
        holds = _compared(cx, node.ops[at], left, right)
        if at + 1 == len(node.ops):
            return holds
        return branch(cx, truth(cx, holds), lambda: from_(at + 1, right), lambda: holds)

    match node:  # a list that is asked no more than this need not be filled
        case ast.Compare(
            ast.Call(ast.Name("len") as name, [items], []), [ast.Eq() | ast.NotEq() | ast.Gt()], [ast.Constant(0)]
        ):
            if (
                isinstance(function := evaluate(cx, name), Known)
                and function.value is len
                and not isinstance(items, ast.Starred)
            ):
                value = evaluate(cx, items)
                return from_(0, truth(cx, value) if kind_in(value) == LIST else cx.apply(function, [value], {}))
    return from_(0, evaluate(cx, node.left))


def _compared(cx: Context, relation: ast.cmpop, left: Value, right: Value) -> Value:
    name = _RELATIONS.get(type(relation))
    if name and isinstance(left, Known) and isinstance(right, Known) and not cx.in_prelude:
        return folded(cx, getattr(operator, name), left, right)
    if name and (arrays.is_numpy(left) or arrays.is_numpy(right)):
        return _as_numpy_compares(cx, relation, left, right)
    match relation:
        case ast.Lt() | ast.LtE() | ast.Gt() | ast.GtE():
            return less(cx, _RELATIONS[type(relation)], left, right)
        case ast.Eq() | ast.NotEq():
            holds = equal(cx, left, right)
        case ast.Is() | ast.IsNot():
            holds = identical(cx, left, right)
        case _:
            holds = contains(cx, right, left)
    return negated(cx, holds) if isinstance(relation, ast.NotEq | ast.IsNot | ast.NotIn) else holds


@splitting
def _as_numpy_compares(cx: Context, relation: ast.cmpop, left: Value, right: Value) -> Value:
    if not (arrays.is_numpy(left) or arrays.is_numpy(right)):
        return _compared(cx, relation, left, right)
    return arrays.as_verdict(cx, _compared(cx, relation, arrays.compared(cx, left), arrays.compared(cx, right)))


@evaluator.register
def _subscript(node: ast.Subscript, cx: Context) -> Value:
    value, index = evaluate(cx, node.value), node.slice
    if isinstance(index, ast.Slice):
        return sliced(cx, value, *slice_bounds(cx, index))
    return item_at(cx, value, evaluate(cx, index))


@evaluator.register
def _attribute(node: ast.Attribute, cx: Context) -> Value:
    return attribute(cx, evaluate(cx, node.value), node.attr)


@evaluator.register
def _lambda(node: ast.Lambda, cx: Context) -> Value:
    return closure(cx, node)


@evaluator.register
def _yield(node: ast.Yield | ast.YieldFrom, cx: Context) -> Value:
    value, emit = evaluate(cx, node.value) if node.value else NONE, cx.frame.emit
    assert emit
    if isinstance(node, ast.YieldFrom):
        iterate(cx, value, emit, cx.frame.any_order)
    else:
        emit(value)
    return NONE
