"""Calls. Each function that the user wrote is inlined where it is called."""

import ast
import inspect
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache, partial
from types import FunctionType, MethodType
from typing import Any

from fminimax.compiled.lowering import library, prelude
from fminimax.compiled.lowering.context import Context, Place
from fminimax.compiled.lowering.expressions import evaluate, new_frame
from fminimax.compiled.lowering.flow import Label, escape, split
from fminimax.compiled.lowering.iteration import stream
from fminimax.compiled.lowering.statements import execute
from fminimax.compiled.lowering.values import (
    Body,
    Bound,
    Box,
    Closure,
    Either,
    Frame,
    Known,
    Row,
    Stream,
    Value,
    row,
)
from fminimax.packing.kinds import TUPLE
from fminimax.sources import NoSource, definition

Definition = ast.FunctionDef | ast.Lambda

_CACHED = type(lru_cache(len))


def apply(cx: Context, function: Value, arguments: Sequence[Value], named: Mapping[str, Value]) -> Value:
    match function:
        case Either():
            return split(cx, function, lambda variant: apply(cx, variant, arguments, named))
        case Bound():
            return apply(cx, function.function, [function.receiver, *arguments], named)
        case Closure():
            return _inline(
                cx, function.node, function.frame, function.frame.function, function.defaults, arguments, named
            )
        case Known() if callable(function.value):
            place = cx.place
            if cx.in_prelude and not place.rule:
                cx.place = Place(cx.rules.get(id(function.value), ""), "", 0)
            try:
                return _apply_known(cx, function.value, arguments, named)
            finally:
                cx.place = place
    return cx.trap()


def _apply_known(cx: Context, function: Any, arguments: Sequence[Value], named: Mapping[str, Value]) -> Value:
    if (result := library.call(cx, function, arguments, named)) is not None:
        return result
    if isinstance(function, MethodType):
        return _apply_known(cx, function.__func__, [Known(function.__self__), *arguments], named)
    if isinstance(function, partial):
        earlier = {name: Known(value) for name, value in function.keywords.items()}
        return _apply_known(cx, function.func, [*map(Known, function.args), *arguments], earlier | dict(named))
    if isinstance(function, _CACHED):
        return _apply_known(cx, function.__wrapped__, arguments, named)
    if not isinstance(function, FunctionType):
        name = getattr(function, "__qualname__", type(function).__name__)
        cx.refuse(
            f"`{name}` does not compile. Write what it does with loops and arithmetic, or call it outside the rule"
        )
    try:
        node = definition(function)
    except NoSource as error:
        cx.refuse(str(error))
    cx.read((id(function), "code"), lambda: (function.__code__, function.__defaults__))
    names = function.__code__.co_varnames[: function.__code__.co_argcount]
    defaults = dict(zip(reversed(names), reversed(function.__defaults__ or ()), strict=False))
    defaults |= function.__kwdefaults__ or {}
    return _inline(cx, node, None, function, {name: Known(value) for name, value in defaults.items()}, arguments, named)


def _inline(
    cx: Context,
    node: Definition,
    parent: Frame | None,
    function: Any,
    defaults: Mapping[str, Value],
    arguments: Sequence[Value],
    named: Mapping[str, Value],
) -> Value:
    given, site, rule = _matched(cx, node, function, defaults, arguments, named), (*cx.site, id(node)), cx.place.rule
    if site.count(id(node)) > (8 if function.__globals__ is vars(prelude) else 1):
        cx.refuse(f"`{getattr(node, 'name', 'lambda')}` calls itself. Use a loop, with a list of what is still to do")
    names, is_generator = _scope(node)

    def run(emit: Body | None = None, any_order: bool = False) -> Value:
        with cx.within(cx.frame, site):
            cx.place = cx.place._replace(rule=rule or cx.place.rule)
            frame = cx.frame = new_frame(cx, names, parent, function)
            frame.emit, frame.any_order = emit, any_order
            cx.variables.update({(frame, name): value for name, value in given.items()})

            def body(leave: Label) -> Value | None:
                frame.leave = leave
                return evaluate(cx, node.body) if isinstance(node, ast.Lambda) else execute(cx, node.body)  # type: ignore[func-returns-value]

            result = escape(cx, body)
        if not _needs_variables(result):
            spent = [key for key in cx.variables if key[0] is frame or (not emit and key[0].number > frame.number)]
            for key in spent:
                del cx.variables[key]
        return result

    return stream(cx, run) if is_generator else run()


def _matched(
    cx: Context,
    node: Definition,
    function: Any,
    defaults: Mapping[str, Value],
    arguments: Sequence[Value],
    named: Mapping[str, Value],
) -> dict[str, Value]:
    """The value of each parameter."""
    if node.args.kwarg:
        cx.refuse("a function that takes **keywords does not compile. Name its parameters")
    try:
        bound = _signature(node).bind_partial(*arguments, **named).arguments
    except TypeError:
        if function.__globals__ is vars(prelude):
            cx.refuse("this call does not compile with these arguments. Use a simpler form of it")
        cx.trap()
    if node.args.vararg:
        bound[node.args.vararg.arg] = row(TUPLE, bound.get(node.args.vararg.arg, ()))
    given = {**defaults, **bound}
    return given if len(given) == len(_signature(node).parameters) else cx.trap()


@lru_cache(maxsize=1024)
def _signature(node: Definition) -> inspect.Signature:
    own, kind = node.args, inspect.Parameter
    groups = {
        kind.POSITIONAL_ONLY: own.posonlyargs,
        kind.POSITIONAL_OR_KEYWORD: own.args,
        kind.VAR_POSITIONAL: [own.vararg] if own.vararg else [],
        kind.KEYWORD_ONLY: own.kwonlyargs,
    }
    return inspect.Signature([kind(name.arg, how) for how, names in groups.items() for name in names])


@lru_cache(maxsize=1024)
def _scope(node: Definition) -> tuple[frozenset[str], bool]:
    """A function's local names, and whether it is a generator."""
    names, outer, is_generator = set(_signature(node).parameters), set[str](), False
    for part in _own_nodes([node.body] if isinstance(node, ast.Lambda) else node.body):
        if isinstance(part, ast.Name) and isinstance(part.ctx, ast.Store):
            names.add(part.id)
        elif isinstance(part, ast.FunctionDef | ast.MatchAs) and part.name:
            names.add(part.name)
        elif isinstance(part, ast.Global | ast.Nonlocal):
            outer.update(part.names)
        is_generator |= isinstance(part, ast.Yield | ast.YieldFrom)
    return frozenset(names - outer), is_generator


def _own_nodes(roots: Sequence[ast.AST]) -> Iterator[ast.AST]:
    """The nodes that belong to a function's scope, and not to one inside it."""
    pending = list(roots)
    while pending:
        node = pending.pop()
        yield node
        if isinstance(node, ast.comprehension):
            pending += [node.iter, *node.ifs]
        elif not isinstance(node, ast.FunctionDef | ast.Lambda):
            pending += ast.iter_child_nodes(node)


def _needs_variables(value: Value) -> bool:
    """Whether a result still refers to variables of the call that made it."""
    if isinstance(value, Row | Either):
        return any(map(_needs_variables, value.items if isinstance(value, Row) else value.variants.values()))
    return isinstance(value, Stream | Closure | Bound) or (isinstance(value, Box) and value.header is None)
