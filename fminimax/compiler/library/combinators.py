"""Functions that are made from functions: toolz's `curry`, `compose`, `juxt` and `memoize`, and partial calls.

One that a rule makes is a Bound: a Native with the parts as its first arguments.
"""

import functools
import inspect
from collections.abc import Callable, Mapping, Sequence
from types import FunctionType, MethodType
from typing import Any

import toolz
import toolz.curried
from toolz.functoolz import Compose, has_keywords, is_arity, is_partial_args, is_valid_args

from fminimax.compiler import prelude
from fminimax.compiler.ir.context import Context
from fminimax.compiler.ir.flow import split, splitting
from fminimax.compiler.ir.values import (
    ARGUMENTS,
    CACHED,
    Bound,
    Closure,
    Known,
    Native,
    Row,
    Value,
    items_in,
    row,
    type_in,
    variants_in,
)
from fminimax.core.provenance import lives_in
from fminimax.packing.kinds import TUPLE

_PLACEHOLDER = getattr(functools, "Placeholder", object())  # new in Python 3.14
_MEMOIZED = toolz.memoize(len).__code__
_CURRIED_BUILT_INS = map, filter, sorted, functools.reduce, functools.partial


def is_memoized(function: object) -> bool:
    return isinstance(function, FunctionType) and function.__code__ is _MEMOIZED


def call(cx: Context, function: Any, arguments: Sequence[Value], named: Mapping[str, Value]) -> Value | None:
    """The result of `curry` or `juxt`, or of what `partial` or toolz made outside the rules. Otherwise None."""
    if function is toolz.curry or function is toolz.juxt:
        return cx.apply(Known(Native(_curry if function is toolz.curry else _juxt)), arguments, named)
    if type(function) in (functools.partial, toolz.curry):
        given = [*map(Known, function.args), *arguments]
        named = {**{name: Known(value) for name, value in function.keywords.items()}, **named}
        if type(function) is toolz.curry:
            return _curried(cx, Known(function.func), *given, **named)
        return cx.apply(partially(cx, Known(function.func), *given), [], named)
    if type(function) is Compose:
        return _composed(cx, Known((function.first, *function.funcs)), *arguments, **named)
    if type(function) is toolz.juxt:
        return _juxtaposed(cx, Known(function.funcs), *arguments, **named)
    return None


def partially(cx: Context, function: Value, /, *first: Value, **earlier: Value) -> Value:
    """`functools.partial`."""
    constants = [each.value for value in first for each in variants_in(value) if isinstance(each, Known)]
    if any(constant is _PLACEHOLDER for constant in constants):
        cx.refuse("`functools.Placeholder` does not compile. Use a lambda")
    if earlier:
        function = Bound(Bound(_WITH_KEYWORDS, Known(tuple(earlier))), Row(TUPLE, (function, *earlier.values())))
    return functools.reduce(Bound, first, function)


def unmemoized(cx: Context, function: Any, named: Mapping[str, Value]) -> Any:
    """What a memoized function wraps, if calling that is sure to give the same result."""
    parts = inspect.getclosurevars(function).nonlocals
    inner, cache, key = parts["func"], parts["cache"], parts["key"]
    if not (isinstance(key, FunctionType) and lives_in(key, toolz)):
        cx.refuse("`memoize` with a `key` may give one call the result of another. Leave the key out")
    if named and has_keywords(inner) is False:
        cx.refuse("`memoize` ignores the keywords of this call, and may mistake it for another. Pass them by position")
    if ("memo", id(function)) not in cx.tables:
        if not _is_truthful(inner, cache):
            cx.refuse("the cache of `memoize` holds a result that its function does not give. Use functools.cache")
        cx.tables["memo", id(function)] = function, None
    return inner


def _is_truthful(function: Any, cache: Mapping[Any, Any]) -> bool:
    """A cache may have been filled by hand, or shared with another function."""
    is_unary, takes_keywords = is_arity(1, function), has_keywords(function) is not False

    def result(key: Any) -> Any:
        arguments, named = ((key,), ()) if is_unary else key if takes_keywords else (key, ())
        return function(*arguments or (), **dict(named or ()))

    try:
        return all(result(key) == kept for key, kept in list(cache.items()))
    except Exception:
        return False


def _with_keywords(cx: Context, names: Value, parts: Value, /, *arguments: Value, **named: Value) -> Value:
    assert isinstance(names, Known)
    function, *values = items_in(parts)
    return cx.apply(function, arguments, dict(zip(names.value, values, strict=True)) | named)


def _curried(cx: Context, function: Value, /, *arguments: Value, **named: Value) -> Value:
    """toolz tries the call, and waits for more arguments if that raises a TypeError that the signature explains."""
    model = _model(function)
    if model is None:
        cx.refuse("`curry` compiles only for a plain function. Use a lambda, or functools.partial")
    if is_valid_args(model, arguments, named) or not is_partial_args(model, arguments, named):
        return cx.apply(function, arguments, named)
    if is_memoized(model) and (named or not arguments):
        cx.refuse(ARGUMENTS)
    return partially(cx, Bound(_CURRIED, function), *arguments, **named)


def _model(function: Value) -> Any:
    """A callable with this function's signature, if a call that does not fit that is sure to raise a TypeError."""
    if isinstance(function, Closure):
        return _with_signature_of(function)
    inner = function.value if isinstance(function, Known) else None
    while isinstance(inner, MethodType | CACHED) or is_memoized(inner):
        inner = inner.__func__ if isinstance(inner, MethodType) else inner.__wrapped__  # type: ignore[union-attr]
    is_plain = isinstance(inner, FunctionType) and not {"__wrapped__", "__signature__"} & set(vars(inner))
    is_known = any(inner is each for each in _CURRIED_BUILT_INS) or getattr(inner, "__module__", "") == "_operator"
    return function.value if isinstance(function, Known) and (is_plain or is_known) else None


def _with_signature_of(closure: Closure) -> Callable[..., None]:
    own, kind = closure.node.args, inspect.Parameter
    groups: Any = own.posonlyargs, own.args, [own.vararg], own.kwonlyargs, [own.kwarg]
    kinds = kind.POSITIONAL_ONLY, kind.POSITIONAL_OR_KEYWORD, kind.VAR_POSITIONAL, kind.KEYWORD_ONLY, kind.VAR_KEYWORD
    parameters = [
        kind(name.arg, how, default=closure.defaults.get(name.arg, kind.empty))
        for how, names in zip(kinds, groups, strict=True)
        for name in names
        if name
    ]

    def model() -> None: ...

    model.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    return model


def _curry(cx: Context, function: Value, /, *arguments: Value, **named: Value) -> Value:
    if isinstance(function, Known) and type(function.value) is toolz.curry:
        return partially(cx, function, *arguments, **named)
    return partially(cx, Bound(_CURRIED, function), *arguments, **named) if _model(function) else _curried(cx, function)


def _as_step(cx: Context, at: int, function: Value, arguments: Sequence[Value], named: Mapping[str, Value]) -> Value:
    """One of several calls that a single piece of syntax makes. What is learnt of each is kept apart."""
    with cx.within(cx.frame, (*cx.site, "step", at)):
        return cx.apply(function, arguments, named)


def _composed(cx: Context, functions: Value, /, *arguments: Value, **named: Value) -> Value:
    for at, function in enumerate(items_in(functions)):
        arguments, named = (_as_step(cx, at, function, arguments, named),), {}
    return arguments[0]


def _juxtaposed(cx: Context, functions: Value, /, *arguments: Value, **named: Value) -> Value:
    return row(TUPLE, [_as_step(cx, at, each, arguments, named) for at, each in enumerate(items_in(functions))])


def _compose_left(cx: Context, *functions: Value) -> Value:
    if len(functions) < 2:
        return functions[0] if functions else Known(toolz.identity)
    return Bound(Known(Native(_composed)), Row(TUPLE, functions))


def _juxt(cx: Context, *functions: Value) -> Value:
    def of_one(only: Value) -> Value:
        each = [only] if is_callable(only) else _listed(cx, only)
        return Bound(Known(Native(_juxtaposed)), Row(TUPLE, tuple(each)))

    if len(functions) == 1:
        return split(cx, functions[0], of_one)
    return Bound(Known(Native(_juxtaposed)), Row(TUPLE, functions))


def _listed(cx: Context, functions: Value) -> Sequence[Value]:
    listed = cx.inline(tuple, functions)
    return items_in(listed) if isinstance(listed, Row | Known) else cx.refuse(ARGUMENTS)


def _threading(is_first: bool) -> Native:
    def write(cx: Context, value: Value, *forms: Value) -> Value:
        for at, form in enumerate(forms):
            if len(variants_in(form)) > 1 or not (is_callable(form) or type_in(form) is tuple):
                cx.refuse(ARGUMENTS)
            function, *rest = [form] if is_callable(form) else _listed(cx, form) or cx.trap()
            value = _as_step(cx, at, function, [value, *rest] if is_first else [*rest, value], {})
        return value

    return Native(write)


def is_callable(value: Value) -> bool:
    return isinstance(value, Closure | Bound) or any("__call__" in vars(base) for base in type_in(value).__mro__)


_WITH_KEYWORDS, _CURRIED = Known(Native(_with_keywords)), Known(Native(_curried))

STAND_INS: list[tuple[Any, Any]] = [
    (callable, Native(splitting(lambda cx, value: Known(is_callable(value))))),
    (functools.partial, Native(partially)),
    (toolz.compose, Native(lambda cx, *functions: _compose_left(cx, *reversed(functions)))),
    (toolz.compose_left, Native(_compose_left)),
    (toolz.pipe, Native(lambda cx, value, *functions: _composed(cx, Row(TUPLE, functions), value))),
    (toolz.thread_first, _threading(True)),
    (toolz.thread_last, _threading(False)),
    (toolz.curried.merge.func, prelude.toolz.merge),
    (toolz.curried.merge_with.func, prelude.toolz.merge_with),
    *(
        (getattr(toolz, name), function)
        for name, function in vars(prelude.toolz).items()
        if isinstance(function, FunctionType) and lives_in(function, prelude.toolz) and not name.startswith("_")
    ),
]
