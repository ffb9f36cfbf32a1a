"""Statements."""

import ast
import sys
from collections.abc import Sequence
from functools import partial, singledispatch
from importlib.util import resolve_name

from fminimax.compiler import prelude
from fminimax.compiler.data.hashing import is_immutable
from fminimax.compiler.data.iteration import ahead, iterate
from fminimax.compiler.data.operators import in_place
from fminimax.compiler.data.sequences import changeable, item_at, set_item
from fminimax.compiler.ir import hazards
from fminimax.compiler.ir.context import Context, folded
from fminimax.compiler.ir.flow import Label, branch, escape, loop
from fminimax.compiler.ir.values import NONE, UNORDERED, Known, Value
from fminimax.compiler.ir.variables import bind, variable
from fminimax.compiler.library.attributes import attribute
from fminimax.compiler.library.objects import set_attribute
from fminimax.compiler.syntax import exceptions
from fminimax.compiler.syntax.assignment import assign
from fminimax.compiler.syntax.expressions import OPERATORS, closure, evaluate, slice_bounds, test
from fminimax.compiler.syntax.patterns import require_match

# Syntax that only reads variables, and calls no function.
_INERT = (
    *(ast.Return, ast.Constant, ast.Name, ast.Attribute, ast.Subscript, ast.Tuple, ast.IfExp, ast.Load),
    *(ast.UnaryOp, ast.unaryop, ast.BinOp, ast.operator, ast.Compare, ast.cmpop, ast.BoolOp, ast.boolop),
)


def execute(cx: Context, body: Sequence[ast.stmt]) -> None:
    for statement in body:
        with cx.at(statement):
            _execute(statement, cx)


@singledispatch
def _execute(node: ast.stmt, cx: Context) -> None:
    word = ast.unparse(node).split()[0].rstrip(":")
    cx.refuse(f"`{word}` does not compile. Move it out of the rule, or test with `if` beforehand")


@_execute.register
def _nothing(node: ast.Pass | ast.Nonlocal | ast.Global, cx: Context) -> None:
    """Scopes are worked out when a function is entered."""
    if isinstance(node, ast.Global) and cx.frame.parent:
        cx.refuse("`global` in an inner function does not compile. Leave it out")


@_execute.register
def _expression(node: ast.Expr, cx: Context) -> None:
    evaluate(cx, node.value)


@_execute.register
def _assignment(node: ast.Assign | ast.AnnAssign, cx: Context) -> None:
    if node.value:
        value = evaluate(cx, node.value)
        for target in node.targets if isinstance(node, ast.Assign) else [node.target]:
            assign(cx, target, value)


@_execute.register
def _update(node: ast.AugAssign, cx: Context) -> None:
    name, target = OPERATORS[type(node.op)], node.target
    if isinstance(target, ast.Subscript) and not isinstance(target.slice, ast.Slice):
        whole, index = evaluate(cx, target.value), evaluate(cx, target.slice)
        set_item(cx, whole, index, (in_place(cx, name, item_at(cx, whole, index), evaluate(cx, node.value)),))
    elif isinstance(target, ast.Name):
        use = hazards.TOTALS.get(name, hazards.WRITE)
        bind(cx, target.id, in_place(cx, name, variable(cx, target.id, use), evaluate(cx, node.value)), use)
    elif isinstance(target, ast.Attribute):
        owner = evaluate(cx, target.value)
        with cx.at(target):
            old = attribute(cx, owner, target.attr)
        set_attribute(cx, owner, target.attr, in_place(cx, name, old, evaluate(cx, node.value)))
    else:
        cx.refuse("updating a slice in place does not compile. Assign to the slice instead")


@_execute.register
def _deletion(node: ast.Delete, cx: Context) -> None:
    for target in node.targets:
        if not isinstance(target, ast.Subscript):
            cx.refuse("`del` compiles only for items of a list or a dict. Leave the name as it is")
        whole = changeable(cx, evaluate(cx, target.value))
        if isinstance(target.slice, ast.Slice):
            cx.inline(prelude.lists.delete_slice, whole, *slice_bounds(cx, target.slice))
        else:
            cx.inline(prelude.dicts.delete, whole, evaluate(cx, target.slice))


@_execute.register
def _definition(node: ast.FunctionDef, cx: Context) -> None:
    if node.decorator_list:
        cx.refuse("a decorator inside a rule does not compile. Define the function outside the rule")
    bind(cx, node.name, closure(cx, node))


@_execute.register
def _import(node: ast.Import, cx: Context) -> None:
    for alias in node.names:
        module, package = _module(cx, alias.name), alias.name.partition(".")[0]
        bind(cx, alias.asname or package, module if alias.asname else _module(cx, package))


@_execute.register
def _import_from(node: ast.ImportFrom, cx: Context) -> None:
    package = cx.frame.function.__globals__.get("__package__")
    name = folded(cx, resolve_name, Known("." * node.level + (node.module or "")), Known(package))
    for alias in node.names:
        bind(cx, alias.asname or alias.name, attribute(cx, _module(cx, name.value), alias.name))


def _module(cx: Context, name: str) -> Known:
    """A module that is loaded already: to load one here would run code that Python might never reach."""
    module = sys.modules.get(name)
    if module is None:
        cx.refuse(f"`{name}` has not been loaded yet. Import it at the top of the file")
    return Known(module)


@_execute.register
def _return(node: ast.Return, cx: Context) -> None:
    if cx.frame.emit and node.value and ast.unparse(node.value) != "None":
        cx.refuse("a generator that returns a value does not compile. Use a bare `return`")
    value = evaluate(cx, node.value) if node.value else NONE
    cuts_a_set_short = not cx.in_prelude and any(shuffle.begun > cx.frame.number for shuffle in cx.shuffles)
    if cuts_a_set_short and not is_immutable(value):
        cx.refuse(UNORDERED)
    cx.frame.leave.jump(value)


@_execute.register
def _try(node: ast.Try, cx: Context) -> None:
    exceptions.attempt(cx, node, partial(execute, cx))


@_execute.register
def _raise(node: ast.Raise, cx: Context) -> None:
    exceptions.throw(cx, None if node.cause else node.exc)


@_execute.register
def _assertion(node: ast.Assert, cx: Context) -> None:
    if __debug__:
        branch(cx, test(cx, node.test), lambda: None, partial(exceptions.fail, cx, node.msg))


@_execute.register
def _if(node: ast.If, cx: Context) -> None:
    branch(cx, test(cx, node.test), lambda: execute(cx, node.body), lambda: execute(cx, node.orelse))


@_execute.register
def _match(node: ast.Match, cx: Context) -> None:
    subject = evaluate(cx, node.subject)

    def attempt(case: ast.match_case, done: Label, failed: Label) -> None:
        require_match(cx, case.pattern, subject, failed)
        if case.guard:
            branch(cx, test(cx, case.guard), lambda: None, failed.jump)
        execute(cx, case.body)
        done.jump()

    def in_turn(done: Label) -> None:
        for case in node.cases:
            escape(cx, partial(attempt, case, done))

    escape(cx, in_turn)


@_execute.register
def _jump(node: ast.Break | ast.Continue, cx: Context) -> None:
    cx.frame.loops[-1][isinstance(node, ast.Continue)].jump()


@_execute.register
def _while(node: ast.While, cx: Context) -> None:
    def round_(broken: Label, ended: Label) -> None:
        branch(cx, test(cx, node.test), cx.burn_fuel, ended.jump)
        _round(cx, node.body, broken)

    def whole(broken: Label) -> None:
        escape(cx, lambda ended: loop(cx, cx.site, lambda: round_(broken, ended)))
        execute(cx, node.orelse)

    escape(cx, whole)


@_execute.register
def _for(node: ast.For, cx: Context) -> None:
    source = evaluate(cx, node.iter)
    if cx.in_recursion and not cx.frame.emit:  # or each `yield` would get its own copy of the recursive call
        source = ahead(cx, source)

    def whole(broken: Label) -> None:
        def round_(item: Value) -> None:
            assign(cx, node.target, item)
            _round(cx, node.body, broken)

        iterate(cx, source, round_, _ignores_order(cx, node))
        execute(cx, node.orelse)

    escape(cx, whole)


def _round(cx: Context, body: Sequence[ast.stmt], broken: Label) -> None:
    loops = cx.frame.loops

    def with_labels(continued: Label) -> None:
        loops.append((broken, continued))
        try:
            execute(cx, body)
        finally:
            loops.pop()

    escape(cx, with_labels)


def _ignores_order(cx: Context, node: ast.For) -> bool:
    """Whether the loop may run over a set, as far as its text shows. `hazards` watches the rest.

    It may not break. It may return only one value, which it does not change, and yield only to what ignores order.
    """
    parts = [part for statement in node.body for part in ast.walk(statement)]
    if any(isinstance(part, ast.Yield | ast.YieldFrom) for part in parts) and not cx.frame.any_order:
        return False
    if cx.in_prelude:
        return isinstance(node.iter, ast.Call) and ast.unparse(node.iter.func) == "any_order"
    loops = (part for part in parts if isinstance(part, ast.For | ast.While))
    inner = {part for each in loops for statement in each.body for part in ast.walk(statement)}
    if any(isinstance(part, ast.Break) and part not in inner for part in parts):
        return False
    returns = [part for part in parts if isinstance(part, ast.Return)]
    if not returns:
        return True
    changed = {name for part in (*ast.walk(node.target), *parts) if (name := name_bound_by(part))}
    return (
        not cx.frame.emit
        and len(set(map(ast.unparse, returns))) == 1
        and all(isinstance(part, _INERT) and getattr(part, "id", None) not in changed for part in ast.walk(returns[0]))
    )


def name_bound_by(node: ast.AST) -> str | None:
    """The variable that a piece of syntax gives a value to, if any."""
    if isinstance(node, ast.Name):
        return None if isinstance(node.ctx, ast.Load) else node.id
    if isinstance(node, ast.alias):
        return node.asname or node.name.partition(".")[0]
    return node.name if isinstance(node, ast.FunctionDef | ast.MatchAs | ast.MatchStar | ast.ExceptHandler) else None
