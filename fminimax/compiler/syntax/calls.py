"""Calls. Each function that the user wrote is inlined where it is called."""

import ast
import inspect
import itertools
import math
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import nullcontext, suppress
from functools import lru_cache, partial
from types import FunctionType, MethodType
from typing import Any, NoReturn, cast

from fminimax.compiler import prelude
from fminimax.compiler.data.hashing import hashed, kept, without_objects
from fminimax.compiler.data.iteration import stream
from fminimax.compiler.data.sequences import unpacked
from fminimax.compiler.ir import hazards
from fminimax.compiler.ir.context import Cause, Context, Dead, Place, Refusal
from fminimax.compiler.ir.flow import Label, escape, split
from fminimax.compiler.ir.values import (
    ARGUMENTS,
    CACHED,
    Body,
    Bound,
    Box,
    Closure,
    Either,
    Frame,
    Known,
    Native,
    Row,
    Stream,
    Value,
    is_prelude,
    row,
    type_in,
)
from fminimax.compiler.ir.variables import new_frame
from fminimax.compiler.library import attributes, combinators, copying, freezing, functions, objects, records
from fminimax.compiler.syntax.displays import spread
from fminimax.compiler.syntax.expressions import evaluate, evaluator
from fminimax.compiler.syntax.mangling import Definition, mangled_definition
from fminimax.compiler.syntax.statements import execute, name_bound_by
from fminimax.control.tasks import in_background
from fminimax.core.provenance import is_installed, lives_in
from fminimax.introspection.source import NoSource
from fminimax.packing.kinds import TUPLE

_DEEPEST = {0: 12, 1: 32, 2: 6, 3: 4}  # by the number of places where a function calls itself
_DEEPEST_GENERATOR, _DEEPEST_PRELUDE = 12, 8
_MOST_RECURSIONS = 400
_STARRED = {  # what stands in for a call whose number of arguments varies
    id(zip): prelude.generators.zip_all,
    id(itertools.chain): prelude.generators.from_iterable,
    id(min): prelude.folds.min_all,
    id(max): prelude.folds.max_all,
}
_RAISING = {  # an exception passes out of these as in Python. Others might stop at another point of their work.
    *(prelude.folds.any_of, prelude.folds.all_of, prelude.folds.sum_, prelude.folds.reduce_),
    *(prelude.folds.min_, prelude.folds.max_, prelude.folds.extreme, prelude.folds.when_empty, prelude.folds.next_),
    *(prelude.dicts.item, prelude.dicts.get, prelude.dicts.pop, prelude.dicts.delete, prelude.sets.remove),
    *(prelude.sequences.index, prelude.lists.remove, prelude.lists.pop, prelude.pmaps.item),
    *(prelude.text.index, prelude.text.rindex, prelude.text.found),
}
_BY_HAND = "Write what it does with loops and arithmetic, or call it outside the rule"
_INSTEAD_OF = {
    "numpy": "NumPy's `{}` does not compile inside a rule. Use loops and lists: [list(row) for row in board]",
    "re": "`{}` does not compile, nor does any regular expression. Use `in`, `find`, `startswith`, `count` or a loop",
}
_WAYS_OUT = {
    **dict.fromkeys(map(id, (math.dist, math.hypot)), "Use math.sqrt(x * x + y * y)"),
    id(hash): "Compare the values themselves",
    id(print): "Take it out",
    id(slice): "Write the bounds in the brackets, as in row[a:b]",
}


@evaluator.register
def _call(node: ast.Call, cx: Context) -> Value:
    if number := _whose_ones_are_counted(cx, node):
        return cx.inline(prelude.numbers.ones, evaluate(cx, number))
    function = evaluate(cx, node.func)
    is_spread_last = node.keywords and [type(argument) for argument in node.args] == [ast.Starred]  # by Python
    with hazards.changing_nothing(cx) if is_spread_last else nullcontext():
        arguments, named = spread(cx, node.args), _keywords(cx, node)
    if isinstance(arguments, list):
        return cx.apply(function, arguments, named)
    if isinstance(function, Known) and id(function.value) in _STARRED:
        return cx.apply(Known(_STARRED[id(function.value)]), [arguments], named)
    if _is_union(node, function):
        return cx.apply(function, [cx.inline(prelude.generators.from_iterable, arguments)], named)
    return split(cx, function, lambda one: cx.apply(one, unpacked(cx, arguments, _arity(cx, one) - len(named)), named))


def _keywords(cx: Context, node: ast.Call) -> dict[str, Value]:
    named: dict[str, Value] = {}
    for keyword in node.keywords:
        value = evaluate(cx, keyword.value)
        more = {keyword.arg: value} if keyword.arg else records.named_parts(cx, value)
        if any(type(name) is not str or name in named for name in more):
            cx.trap()
        named |= more
    return named


def _is_union(node: ast.Call, function: Value) -> bool:
    """Whether this calls the `union` of a set, to which several sources are the same as one chain of them."""
    is_method = isinstance(node.func, ast.Attribute) and node.func.attr == "union"
    return is_method and isinstance(function, Bound) and _is_set(function.receiver)


def _is_set(value: Value) -> bool:
    return not isinstance(value, Either) and type_in(value) in (set, frozenset)


def _whose_ones_are_counted(cx: Context, node: ast.Call) -> ast.expr | None:
    """The `n` of `bin(n).count("1")`, which needs no string."""
    match node:
        case ast.Call(ast.Attribute(ast.Call(ast.Name("bin") as name, [number], []), "count"), [ast.Constant("1")], []):
            function = evaluate(cx, name)
            return number if isinstance(function, Known) and function.value is bin else None
    return None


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
                if cx.place.rule and not place.rule:
                    return cx.settled(partial(_apply_known, cx, function.value, arguments, named))
                return _apply_known(cx, function.value, arguments, named)
            finally:
                cx.place = place
    return cx.trap()


def _apply_known(cx: Context, function: Any, arguments: Sequence[Value], named: Mapping[str, Value]) -> Value:
    for module in combinators, objects, copying, freezing:
        if (made := module.call(cx, function, arguments, named)) is not None:
            return cast(Value, made)
    if (result := functions.call(cx, function, arguments, named)) is not None:
        return result
    if (result := attributes.call_by_name(cx, function, arguments, named)) is not None:
        return result
    if isinstance(function, MethodType):
        return _apply_known(cx, function.__func__, [Known(function.__self__), *arguments], named)
    if isinstance(function, CACHED) and function.cache_parameters()["maxsize"] == 0:
        return _apply_known(cx, function.__wrapped__, arguments, named)
    if isinstance(function, CACHED) or combinators.is_memoized(function):
        inner = function.__wrapped__ if isinstance(function, CACHED) else combinators.unmemoized(cx, function, named)
        for value in (*arguments, *named.values()):
            hashed(cx, without_objects(cx, value))
        with hazards.caching(cx):
            return kept(cx, _apply_known(cx, inner, arguments, named))
    if not isinstance(function, FunctionType) or lives_in(function, re):
        _refuse_call(cx, function)
    try:
        node = mangled_definition(function)
    except NoSource as error:
        cx.refuse(str(error))
    cx.hints.name_parts(node, function.__code__)
    names = function.__code__.co_varnames[: function.__code__.co_argcount]
    defaults = dict(zip(reversed(names), reversed(function.__defaults__ or ()), strict=False))
    defaults |= function.__kwdefaults__ or {}
    known, place = {name: Known(value) for name, value in defaults.items()}, cx.place
    try:
        run = partial(_inline, cx, node, None, function, known, arguments, named)
        return run() if named or is_prelude(function) else cx.share(function, arguments, run)
    except Refusal as refusal:  # a line inside a library is of no use to the user
        if _is_library(cx, function) and refusal.place.file == function.__code__.co_filename:
            cx.place = place
            _refuse_call(cx, function)
        raise


def _is_library(cx: Context, function: FunctionType) -> bool:
    """Whether a function was installed, and is called from code that was not. Rules may be installed themselves."""
    return is_installed(function) and not cx.in_prelude and not is_installed(cx.frame.function)


def _refuse_call(cx: Context, function: object) -> NoReturn:
    name = getattr(function, "__qualname__", type(function).__name__)
    for owner in function, getattr(function, "__self__", None), type(function):
        package = str(getattr(owner, "__module__", type(owner).__module__)).partition(".")[0]
        if package in _INSTEAD_OF:
            cx.refuse(_INSTEAD_OF[package].format(getattr(function, "__name__", name)))
    cx.refuse(f"`{name}` does not compile. {_WAYS_OUT.get(id(function), _BY_HAND)}")


def _inline(
    cx: Context,
    node: Definition,
    parent: Frame | None,
    function: Any,
    defaults: Mapping[str, Value],
    arguments: Sequence[Value],
    named: Mapping[str, Value],
) -> Value:
    given, site, rule = (
        _matched(cx, node, function, defaults, arguments, named),
        (*cx.site, cx.name(node)),
        cx.place.rule,
    )
    names, is_generator = _scope(node)
    depth = site.count(site[-1])
    if depth > 1:
        _recurse(cx, node, depth, is_prelude(function))

    def run(emit: Body | None = None, any_order: bool = False) -> Value:
        handlers, is_opaque = cx.handlers, is_prelude(function) and function not in _RAISING

        def resume(item: Value) -> None:
            with cx.handling(handlers):
                cast(Body, emit)(item)

        with cx.within(cx.frame, site), cx.handling(() if is_opaque else handlers):
            cx.place = cx.place._replace(rule=rule or cx.place.rule)
            frame = cx.frame = new_frame(cx, names, parent, function)
            frame.emit, frame.any_order = resume if emit and handlers else emit, any_order
            cx.variables.update({(frame, name): value for name, value in given.items()})

            def body(leave: Label) -> Value | None:
                frame.leave = leave
                if isinstance(node, ast.Lambda):
                    return evaluate(cx, node.body)
                execute(cx, node.body)
                return None

            result = _on_new_stack(partial(escape, cx, body)) if depth > 1 else escape(cx, body)
        if not _needs_variables(result) and not _has_filled_a_box(cx, frame):
            spent = [key for key in cx.variables if key[0] is frame or (not emit and key[0].number > frame.number)]
            for key in spent:
                del cx.variables[key]
        return result

    return stream(cx, run) if is_generator else run()


def _recurse(cx: Context, node: Definition, depth: int, is_own: bool) -> None:
    """Allow one more level of a function inside itself, or trap. Each level is another copy of its code."""
    name = getattr(node, "name", "lambda")
    if is_own:
        if depth > _DEEPEST_PRELUDE:
            cx.refuse(f"this call compiles only for a constant size of less than {_DEEPEST_PRELUDE}. Use nested loops")
        return
    if not cx.hints.holds("recursive", cx.name(node)):
        cx.hints.learn("recursive", cx.name(node))
        raise Dead
    calls = [part.func for part in ast.walk(node) if isinstance(part, ast.Call)]
    branches = sum(name in (getattr(call, "id", None), getattr(call, "attr", None)) for call in calls)
    deepest = _DEEPEST.get(branches, 3)
    if depth > (min(deepest, _DEEPEST_GENERATOR) if _scope(node)[1] else deepest):
        cx.trap(Cause.DEEP)
    cx.recursions += 1
    if cx.recursions > _MOST_RECURSIONS:
        cx.refuse(f"`{name}` calls itself in too many ways. Use a loop, with a list of what is still to do")


def _on_new_stack(work: Callable[[], Value]) -> Value:
    """Python limits the depth of each thread apart. This one waits, so the work stays sequential."""
    return in_background(work).result()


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
    is_own = is_prelude(function)
    signature = _signature(node, is_own)
    with suppress(TypeError):
        given: dict[str, Any] = {**defaults, **signature.bind_partial(*arguments, **named).arguments}
        if node.args.vararg:
            given[node.args.vararg.arg] = row(TUPLE, given.get(node.args.vararg.arg, ()))
        if len(given) == len(signature.parameters):
            return given
    return cx.refuse(ARGUMENTS) if is_own else cx.trap()


@lru_cache(maxsize=1024)
def _signature(node: Definition, is_own: bool = False) -> inspect.Signature:
    """A function of the prelude takes by name only the parameters that follow a `/` or a `*`."""
    own, kind = node.args, inspect.Parameter
    unnamed, rest = (own.args, []) if is_own and not own.posonlyargs else (own.posonlyargs, own.args)
    groups: dict[Any, list[ast.arg]] = {
        kind.POSITIONAL_ONLY: unnamed,
        kind.POSITIONAL_OR_KEYWORD: rest,
        kind.VAR_POSITIONAL: [own.vararg] if own.vararg else [],
        kind.KEYWORD_ONLY: own.kwonlyargs,
    }
    return inspect.Signature([kind(name.arg, how) for how, names in groups.items() for name in names])


@lru_cache(maxsize=1024)
def _scope(node: Definition) -> tuple[frozenset[str], bool]:
    """A function's local names, and whether it is a generator."""
    names, outer, is_generator = set(_signature(node).parameters), set[str](), False
    for part in _own_nodes([node.body] if isinstance(node, ast.Lambda) else node.body):
        if name := name_bound_by(part):
            names.add(name)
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
        elif isinstance(node, ast.FunctionDef | ast.Lambda):
            pending += filter(None, [*node.args.defaults, *node.args.kw_defaults])
        else:
            pending += ast.iter_child_nodes(node)


def _has_filled_a_box(cx: Context, frame: Frame) -> bool:
    """Whether a call has left something that refers to its variables in an older list or object."""
    return any(
        isinstance(box, Box) and box.number < frame.number < cx.written.get(box.site, 0) and _needs_variables(held)
        for (box, _), held in cx.variables.items()
    )


def _needs_variables(value: Value) -> bool:
    """Whether a result still refers to variables of the call that made it."""
    if isinstance(value, Row | Either):
        return any(map(_needs_variables, value.items if isinstance(value, Row) else value.variants.values()))
    return isinstance(value, Stream | Closure | Bound) or (isinstance(value, Box) and value.header is None)
