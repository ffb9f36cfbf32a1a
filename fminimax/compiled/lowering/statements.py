"""Statements."""

import ast
from collections.abc import Callable, Sequence
from functools import singledispatch

from fminimax.compiled.lowering import prelude
from fminimax.compiled.lowering.context import Context
from fminimax.compiled.lowering.expressions import OPERATORS, assign, bind, closure, evaluate, test
from fminimax.compiled.lowering.flow import Label, branch, escape, loop
from fminimax.compiled.lowering.iteration import iterate
from fminimax.compiled.lowering.operators import in_place
from fminimax.compiled.lowering.patterns import require_match
from fminimax.compiled.lowering.sequences import item_at, set_item
from fminimax.compiled.lowering.values import NONE, UNORDERED, Frame, Value

_COMMUTING = ({ast.Add, ast.Sub}, {ast.BitOr}, {ast.BitAnd}, {ast.BitXor})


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
    else:
        assign(cx, target, in_place(cx, name, evaluate(cx, target), evaluate(cx, node.value)))


@_execute.register
def _deletion(node: ast.Delete, cx: Context) -> None:
    for target in node.targets:
        if not isinstance(target, ast.Subscript) or isinstance(target.slice, ast.Slice):
            cx.refuse("`del` compiles only for one item of a list")
        cx.inline(prelude.delete, evaluate(cx, target.value), evaluate(cx, target.slice))


@_execute.register
def _definition(node: ast.FunctionDef, cx: Context) -> None:
    if node.decorator_list:
        cx.refuse("a decorator inside a rule does not compile. Define the function outside the rule")
    bind(cx, node.name, closure(cx, node))


@_execute.register
def _return(node: ast.Return, cx: Context) -> None:
    cx.frame.leave.jump(evaluate(cx, node.value) if node.value else NONE)


@_execute.register
def _raise(node: ast.Raise, cx: Context) -> None:
    cx.trap()


@_execute.register
def _assertion(node: ast.Assert, cx: Context) -> None:
    if __debug__:
        branch(cx, test(cx, node.test), lambda: None, cx.trap)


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
            escape(cx, lambda failed, case=case: attempt(case, done, failed))  # type: ignore[misc]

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
    any_order, check = _order_terms(cx, node)

    def whole(broken: Label) -> None:
        def round_(item: Value) -> None:
            assign(cx, node.target, item)
            _round(cx, node.body, broken)

        iterate(cx, source, round_, any_order, check)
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


def _order_terms(cx: Context, node: ast.For) -> tuple[bool, Callable[[tuple[Frame, str]], str | None] | None]:
    """Whether the loop may run over a set, and the check on the variables that it then carries.

    It may not break, and may return only one constant. It may yield only to something that ignores order, and keep
    from one round to the next only a total that it does not look at.
    """
    parts = [part for statement in node.body for part in ast.walk(statement)]
    frame = cx.frame
    if any(isinstance(part, ast.Yield | ast.YieldFrom) for part in parts) and not frame.any_order:
        return False, None
    if cx.in_prelude:
        return isinstance(node.iter, ast.Call) and ast.unparse(node.iter.func) == "any_order", None
    returned = {ast.unparse(part) for part in parts if isinstance(part, ast.Return)}
    if any(isinstance(part, ast.Break) for part in parts) or (
        returned - {"return True"} and returned - {"return False"}
    ):
        return False, None
    updates = [part for part in parts if isinstance(part, ast.AugAssign)]

    def check(key: tuple[Frame, str]) -> str | None:
        uses = [part for part in parts if isinstance(part, ast.Name) and part.id == key[1]]
        kinds = [type(update.op) for update in updates if update.target in uses]
        is_total = uses and len(kinds) == len(uses) and any(set(kinds) <= group for group in _COMMUTING)
        consumer_owned = key[0] is not frame and not _encloses(key[0], frame)
        return None if (is_total and not returned) or consumer_owned else UNORDERED

    return True, check


def _encloses(outer: Frame, inner: Frame | None) -> bool:
    while inner and inner is not outer:
        inner = inner.parent
    return inner is outer
