"""Expressions, and the variables that they read."""

import ast
import inspect
import itertools
from collections.abc import Sequence
from contextlib import suppress
from functools import partial, singledispatch

from fminimax.compiled.lowering import boxes, prelude, prelude_dicts, prelude_lists, prelude_sets
from fminimax.compiled.lowering.attributes import attribute
from fminimax.compiled.lowering.comparisons import equal, folded, identical, less, truth
from fminimax.compiled.lowering.context import Context
from fminimax.compiled.lowering.flow import branch, splitting
from fminimax.compiled.lowering.iteration import iterate, started, stream
from fminimax.compiled.lowering.library import Native
from fminimax.compiled.lowering.numbers import negated
from fminimax.compiled.lowering.operators import binary, unary
from fminimax.compiled.lowering.sequences import changeable, contains, converted, item_at, set_item, sliced, unpacked
from fminimax.compiled.lowering.values import (
    NONE,
    Body,
    Bound,
    Closure,
    Known,
    Row,
    Value,
    is_sequence,
    kind_in,
    opened,
    row,
)
from fminimax.compiled.lowering.variables import bind, new_frame, variable
from fminimax.packing.kinds import LIST, STRING, TUPLE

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
_STARRED = {  # what stands in for a call whose number of arguments varies
    id(zip): prelude.zip_all,
    id(itertools.chain): prelude.from_iterable,
    id(min): prelude.min_all,
    id(max): prelude.max_all,
}


def evaluate(cx: Context, node: ast.expr) -> Value:
    with cx.at(node):
        return _evaluate(node, cx)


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


def assign(cx: Context, target: ast.expr, value: Value) -> None:
    match target:
        case ast.Name():
            bind(cx, target.id, value)
        case ast.Tuple() | ast.List():
            star = next((at for at, part in enumerate(target.elts) if isinstance(part, ast.Starred)), None)
            with cx.at(target):
                if star is not None:
                    value = cx.inline(prelude.around_star, value, Known(star), Known(len(target.elts) - star - 1))
                items = unpacked(cx, value, len(target.elts))
            for part, item in zip(target.elts, items, strict=True):
                assign(cx, part.value if isinstance(part, ast.Starred) else part, item)
        case ast.Subscript() if not isinstance(target.slice, ast.Slice):
            set_item(cx, evaluate(cx, target.value), evaluate(cx, target.slice), (value,))
        case ast.Subscript(slice=ast.Slice() as cut):
            cx.inline(
                prelude_lists.set_slice, changeable(cx, evaluate(cx, target.value)), *slice_bounds(cx, cut), value
            )
        case _:
            cx.refuse("assigning to an attribute does not compile. Build a new value instead")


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
def _evaluate(node: ast.expr, cx: Context) -> Value:
    cx.refuse(f"`{ast.unparse(node)}` does not compile. Write it in a simpler way, or compute it outside the rule")


@_evaluate.register
def _constant(node: ast.Constant, cx: Context) -> Value:
    return Known(node.value)


@_evaluate.register
def _name(node: ast.Name, cx: Context) -> Value:
    return variable(cx, node.id)


@_evaluate.register
def _named(node: ast.NamedExpr, cx: Context) -> Value:
    value = evaluate(cx, node.value)
    bind(cx, node.target.id, value)
    return value


@_evaluate.register
def _binary(node: ast.BinOp, cx: Context) -> Value:
    return binary(cx, OPERATORS[type(node.op)], evaluate(cx, node.left), evaluate(cx, node.right))


@_evaluate.register
def _unary(node: ast.UnaryOp, cx: Context) -> Value:
    if isinstance(node.op, ast.Not):
        return negated(cx, test(cx, node.operand))
    return unary(cx, OPERATORS[type(node.op)], evaluate(cx, node.operand))


@_evaluate.register
def _boolean(node: ast.BoolOp, cx: Context) -> Value:
    def from_(at: int) -> Value:
        first = evaluate(cx, node.values[at])
        if at + 1 == len(node.values):
            return first
        ways = (lambda: from_(at + 1)), (lambda: first)
        return branch(cx, truth(cx, first), *(ways if isinstance(node.op, ast.And) else ways[::-1]))

    return from_(0)


@_evaluate.register
def _conditional(node: ast.IfExp, cx: Context) -> Value:
    return branch(cx, test(cx, node.test), lambda: evaluate(cx, node.body), lambda: evaluate(cx, node.orelse))


@_evaluate.register
def _comparison(node: ast.Compare, cx: Context) -> Value:
    def from_(at: int, left: Value) -> Value:
        right = evaluate(cx, node.comparators[at])
        holds = _compared(cx, node.ops[at], left, right)
        return holds if at + 1 == len(node.ops) else branch(cx, holds, lambda: from_(at + 1, right), lambda: holds)

    return from_(0, evaluate(cx, node.left))


def _compared(cx: Context, relation: ast.cmpop, left: Value, right: Value) -> Value:
    match relation:
        case ast.Lt() | ast.LtE():
            return less(cx, "lt" if isinstance(relation, ast.Lt) else "le", left, right)
        case ast.Gt() | ast.GtE():
            return less(cx, "lt" if isinstance(relation, ast.Gt) else "le", right, left)
        case ast.Eq() | ast.NotEq():
            holds = equal(cx, left, right)
        case ast.Is() | ast.IsNot():
            holds = identical(cx, left, right)
        case _:
            holds = contains(cx, right, left)
    return negated(cx, holds) if isinstance(relation, ast.NotEq | ast.IsNot | ast.NotIn) else holds


@_evaluate.register
def _subscript(node: ast.Subscript, cx: Context) -> Value:
    value, index = evaluate(cx, node.value), node.slice
    if isinstance(index, ast.Slice):
        return sliced(cx, value, *slice_bounds(cx, index))
    return item_at(cx, value, evaluate(cx, index))


@_evaluate.register
def _attribute(node: ast.Attribute, cx: Context) -> Value:
    return attribute(cx, evaluate(cx, node.value), node.attr)


@_evaluate.register
def _call(node: ast.Call, cx: Context) -> Value:
    function, arguments = evaluate(cx, node.func), _spread(cx, node.args)
    named = {keyword.arg: evaluate(cx, keyword.value) for keyword in node.keywords if keyword.arg}
    if len(named) < len(node.keywords):
        cx.refuse("** in a call does not compile. Pass the arguments one by one")
    if isinstance(arguments, list):
        return cx.apply(function, arguments, named)
    if isinstance(function, Known) and id(function.value) in _STARRED:
        return cx.apply(Known(_STARRED[id(function.value)]), [arguments], named)
    return cx.apply(function, unpacked(cx, arguments, _arity(cx, function) - len(named)), named)


def _arity(cx: Context, function: Value) -> int:
    """The number of arguments of a function that always takes the same number."""
    if isinstance(function, Bound):
        return _arity(cx, function.function) - 1
    if isinstance(function, Closure) and not function.defaults and not function.node.args.vararg:
        return len(function.node.args.posonlyargs + function.node.args.args + function.node.args.kwonlyargs)
    if isinstance(function, Known) and not isinstance(function.value, Native):
        with suppress(TypeError, ValueError):
            parameters = inspect.signature(function.value).parameters.values()
            if all(each.default is each.empty and each.kind != each.VAR_POSITIONAL for each in parameters):
                return len(parameters)
    return cx.refuse("* compiles in this call only for a tuple of fixed length. Pass the arguments one by one")


@_evaluate.register
def _display(node: ast.Tuple | ast.List | ast.Set, cx: Context) -> Value:
    items = _spread(cx, node.elts)
    if isinstance(node, ast.Set):
        return cx.inline(prelude_sets.set_of, row(TUPLE, items) if isinstance(items, list) else items)
    if isinstance(items, list):
        return row(TUPLE, items) if isinstance(node, ast.Tuple) else boxes.new_box(cx, LIST, items)
    return converted(cx, TUPLE, items) if isinstance(node, ast.Tuple) else items


def _spread(cx: Context, nodes: Sequence[ast.expr]) -> list[Value] | Value:
    """The items of a display or a call: as a list if their number is known, and otherwise as a box."""
    parts = []
    for node in nodes:
        with cx.at(node):
            starred = isinstance(node, ast.Starred)
            value = evaluate(cx, node.value if isinstance(node, ast.Starred) else node)
            parts.append(opened(converted(cx, TUPLE, value)) if starred else Row(TUPLE, (value,)))
    if all(isinstance(part, Row) and is_sequence(kind_in(part)) for part in parts):
        return [item for part in parts if isinstance(part, Row) for item in part.items]
    return cx.inline(prelude.joined, *parts)


@_evaluate.register
def _dict(node: ast.Dict, cx: Context) -> Value:
    pairs = [
        row(TUPLE, [evaluate(cx, key), evaluate(cx, value)])
        for key, value in zip(node.keys, node.values, strict=True)
        if key
    ]
    if len(pairs) < len(node.keys):
        cx.refuse("** in a dict does not compile. Copy the dict, and use .update")
    table = row(TUPLE, pairs)
    if not isinstance(table, Known) or not pairs or cx.hints.holds("changes", cx.site):
        return cx.inline(prelude_dicts.dict_of, table)
    constant = folded(cx, dict, table)
    cx.literals[id(constant.value)] = constant, cx.site
    return constant


@_evaluate.register
def _text(node: ast.JoinedStr, cx: Context) -> Value:
    @splitting
    def written(cx: Context, value: Value) -> Value:
        if kind_in(value) == STRING:
            return value
        if not isinstance(value, Known):
            cx.refuse("writing a number into a string does not compile. Use the number itself, or a tuple")
        return folded(cx, format, value)

    if any(
        isinstance(part, ast.FormattedValue) and (part.format_spec or part.conversion != -1) for part in node.values
    ):
        return _evaluate.dispatch(object)(node, cx)
    parts = [evaluate(cx, part.value if isinstance(part, ast.FormattedValue) else part) for part in node.values]
    text: Value = Known("")
    for part in parts:
        text = binary(cx, "add", text, written(cx, part))
    return text


@_evaluate.register
def _lambda(node: ast.Lambda, cx: Context) -> Value:
    return closure(cx, node)


@_evaluate.register
def _yield(node: ast.Yield | ast.YieldFrom, cx: Context) -> Value:
    value, emit = evaluate(cx, node.value) if node.value else NONE, cx.frame.emit
    assert emit
    if isinstance(node, ast.YieldFrom):
        iterate(cx, value, emit, cx.frame.any_order)
    else:
        emit(value)
    return NONE


@_evaluate.register
def _comprehension(node: ast.GeneratorExp | ast.ListComp | ast.SetComp | ast.DictComp, cx: Context) -> Value:
    source, outer, site = evaluate(cx, node.generators[0].iter), cx.frame, cx.site
    if isinstance(node, ast.GeneratorExp):
        source = started(cx, source)
    targets = (name for clause in node.generators for name in ast.walk(clause.target))
    names = frozenset(name.id for name in targets if isinstance(name, ast.Name))
    made = [node.key, node.value] if isinstance(node, ast.DictComp) else [node.elt]

    def run(body: Body, any_order: bool) -> None:
        def clause(level: int) -> None:
            if level == len(node.generators):
                parts = [evaluate(cx, part) for part in made]
                body(row(TUPLE, parts) if isinstance(node, ast.DictComp) else parts[0])
                return
            own = node.generators[level]
            with cx.at(own.iter):
                items = evaluate(cx, own.iter) if level else source
                iterate(cx, items, partial(taking, level), any_order)

        def taking(level: int, item: Value) -> None:
            assign(cx, node.generators[level].target, item)
            passing(level, 0)

        def passing(level: int, at: int) -> None:
            tests = node.generators[level].ifs
            if at == len(tests):
                clause(level + 1)
            else:
                branch(cx, test(cx, tests[at]), lambda: passing(level, at + 1))

        with cx.within(outer, site):
            frame = new_frame(cx, names, outer, outer.function)
        with cx.within(frame, site):
            clause(0)
        for name in names:
            del cx.variables[frame, name]

    items = stream(cx, run)
    if isinstance(node, ast.GeneratorExp):
        return items
    return cx.apply(Known({ast.ListComp: list, ast.SetComp: set, ast.DictComp: dict}[type(node)]), [items], {})
