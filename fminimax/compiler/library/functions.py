"""Built-in functions and classes: each is computed now, written out here, or taken from the prelude."""

import collections
import dataclasses
import functools
import inspect
import itertools
import math
import operator
import typing
from collections.abc import Callable, Mapping, Sequence
from enum import EnumType
from typing import Any

import pyrsistent

from fminimax.compiler import prelude
from fminimax.compiler.data import arrays, boxes
from fminimax.compiler.data.comparisons import truth
from fminimax.compiler.data.digits import in_digits
from fminimax.compiler.data.iteration import collect, iterate
from fminimax.compiler.data.numbers import (
    both,
    compare,
    double,
    either,
    finite,
    is_float,
    is_number,
    rounded,
    truncated,
)
from fminimax.compiler.data.operators import binary, unary
from fminimax.compiler.data.sequences import converted, fresh, length, rekinded, unpacked
from fminimax.compiler.ir.context import Context, folded
from fminimax.compiler.ir.flow import branch, split_mixed, splitting
from fminimax.compiler.ir.values import (
    ARGUMENTS,
    CACHED,
    FALSE,
    NONE,
    ONE,
    RANGE,
    ZERO,
    Bound,
    Either,
    Known,
    Native,
    Num,
    Row,
    Value,
    kind_in,
    opened,
    row,
    type_in,
    unlike_built_in,
)
from fminimax.compiler.library import combinators, pmaps, records
from fminimax.compiler.library.classes import is_instance, type_of
from fminimax.compiler.library.primitives import PRIMITIVES
from fminimax.core.provenance import is_custom
from fminimax.core.state_order import by_type
from fminimax.packing.kinds import FROZENSET, PSET, STRING, TUPLE, VECTOR, Kind, class_kind

_EMPTY = Known(())
_MOST_EAGER = 2500
_MOST_DIGITS = 22
_signature = functools.lru_cache(maxsize=256)(inspect.signature)


def call(cx: Context, function: Any, arguments: Sequence[Value], named: Mapping[str, Value]) -> Value | None:
    """The result of a function that the compiler knows, or None for any other."""
    values = [*arguments, *named.values()]
    if isinstance(function, Native):
        return _written(cx, function.write, arguments, named)
    if (id(function) in _PURE or isinstance(function, EnumType)) and all(map(_is_plain_data, values)):
        result = folded(cx, function, *arguments, **named)
        is_old = function in (min, max) or any(result.value is getattr(value, "value", None) for value in values)
        return result if is_old else fresh(cx, result)
    if (isinstance(function, CACHED) or combinators.is_memoized(function)) and all(map(_is_plain_data, values)):
        return folded(cx, function, *arguments, **named)
    if function is dict and named:
        table = cx.apply(Known(dict), arguments, {})
        for name, value in named.items():
            cx.inline(prelude.dicts.set_item, table, Known(name), value)
        return table
    if id(function) in _STAND_INS:
        return cx.apply(Known(_STAND_INS[id(function)]), arguments, named)
    if getattr(function, "__self__", None) is itertools.chain and function.__name__ == "from_iterable":
        return cx.inline(prelude.generators.from_iterable, *arguments)
    if getattr(function, "__self__", None) is dict and function.__name__ == "fromkeys":
        return cx.apply(Known(prelude.dicts.from_keys), arguments, named)
    if isinstance(function, EnumType) and not is_custom(type(function), "__call__"):
        return cx.inline(prelude.numbers.member, Known(function), *arguments)
    if isinstance(function, type) and (kind := class_kind(function)) and kind.names:
        return records.constructed(cx, kind, arguments, named)
    if type(function) in (operator.itemgetter, operator.attrgetter):
        return cx.apply(cx.inline(type(function), *map(Known, function.__reduce__()[1])), arguments, named)
    if getattr(function, "__name__", "") == "__getitem__" and hasattr(function, "__self__"):
        return cx.inline(prelude.sequences.item_of, Known(function.__self__), *arguments)
    return None


def _written(cx: Context, write: Callable[..., Any], arguments: Sequence[object], named: Mapping[str, Value]) -> Value:
    """The result of a Native's function. Only one that takes any keyword is given keywords."""
    signature = _signature(write)
    try:
        signature.bind(cx, *arguments, **named)
    except TypeError:
        cx.refuse(ARGUMENTS)
    if named and not any(each.kind == each.VAR_KEYWORD for each in signature.parameters.values()):
        cx.refuse(ARGUMENTS)
    return write(cx, *arguments, **named) or NONE


def _is_plain_data(value: Value) -> bool:
    """A known value that Python can be handed: no user function, and no iterator that it would use up."""
    return (
        isinstance(value, Known)
        and not hasattr(value.value, "__next__")
        and (not callable(value.value) or isinstance(value.value, type))
        and not (isinstance(value.value, range) and value.value[100_000:])
    )


def _by_type(cx: Context, function: Value, one: Value, other: Value) -> Value:
    if isinstance(one, Either):
        return split_mixed(cx, one, lambda variant: _by_type(cx, function, variant, other))
    if isinstance(other, Either):
        return split_mixed(cx, other, lambda variant: _by_type(cx, function, one, variant))
    return cx.apply(function, [one, other], {})


def _quantifier(decisive: bool, lazily: Callable[..., Any]) -> Native:
    """`any` or `all`. Where testing every item has the same effect as stopping early, it tests them all."""

    def write(cx: Context, items: Value) -> Value:
        site = (*cx.site, "quantifier")
        if cx.hints.holds("lazy", site):
            return cx.inline(lazily, items)
        so_far, effects, size = cx.cell("i1"), cx.effects, cx.size
        cx.emit(f"store i1 {str(not decisive).lower()}, ptr {so_far}")

        def note(item: Value) -> None:
            merged = (either if decisive else both)(cx, Num(bool, cx.let(f"load i1, ptr {so_far}")), truth(cx, item))
            cx.emit(f"store i1 {merged.code if isinstance(merged, Num) else str(decisive).lower()}, ptr {so_far}")

        block = cx.block
        try:
            iterate(cx, items, note, any_order=True)
        finally:
            if cx.effects != effects or cx.block is not block or cx.size - size > _MOST_EAGER:
                cx.hints.learn("lazy", site)
        return Num(bool, cx.let(f"load i1, ptr {so_far}"))

    return Native(write)


def _range(cx: Context, first: Value, stop: Value | None = None, step: Value = ONE) -> Value:
    bounds = [ZERO, first, step] if stop is None else [first, stop, step]
    bounds = [_index(cx, bound) for bound in bounds]
    branch(cx, truth(cx, bounds[2]), lambda: None, cx.trap)
    return row(RANGE, bounds)


@splitting
def _index(cx: Context, value: Value) -> Value:
    return folded(cx, operator.index, value) if isinstance(value, Known) else Num(int, cx.integer(value))


@splitting
def _int(cx: Context, value: Value) -> Value:
    if isinstance(value, Known):
        return folded(cx, int, value)
    if kind_in(value) == STRING:
        return cx.inline(prelude.text.to_int, value)
    if not is_number(value):
        cx.refuse(f"`int` of a {type_in(value).__name__} does not compile. Give it a number or a string")
    return truncated(cx, double(cx, value)) if is_float(value) else _index(cx, value)


@splitting
def _of_constant(cx: Context, function: Any, value: Value) -> Value:
    if function in (str, repr) and (digits := in_digits(cx, value)):
        return digits
    if function is str and kind_in(value) == STRING:
        return value
    if function is chr and isinstance(value, Num):
        return cx.inline(prelude.text.of_code, value)
    if function is ord and kind_in(value) == STRING and not isinstance(value, Known):
        return _of_constant(cx, ord, unpacked(cx, value, 1)[0])
    if not isinstance(value, Known):
        cx.refuse(f"`{function.__name__}` of a computed value does not compile. Look it up in a constant table")
    return folded(cx, function, value)


@splitting
def _from_c(cx: Context, name: str, *values: Value) -> Value:
    if len(values) != (2 if name in ("copysign", "pow") else 1):
        cx.refuse(ARGUMENTS)
    return finite(cx, cx.call("double", name, *(f"double {double(cx, value)}" for value in values)))


@splitting
def _is_infinite(cx: Context, value: Value) -> Value:
    size = cx.call("double", "llvm.fabs.f64", f"double {double(cx, value)}")
    return compare(cx, "eq", Num(float, size), Known(math.inf))


@splitting
def _divmod(cx: Context, a: Value, b: Value) -> Value:
    if not (is_number(a) and is_number(b)):
        cx.refuse("`divmod` compiles only for plain numbers. Use // and %")
    return cx.inline(prelude.numbers.divmod_, a, b)


def _log(cx: Context, value: Value, base: Value | None = None) -> Value:
    result = _from_c(cx, "log", value)
    return result if base is None else binary(cx, "truediv", result, _from_c(cx, "log", base))


@splitting
def _round(cx: Context, value: Value, digits: Value = NONE) -> Value:
    if isinstance(digits, Known) and digits.value is None:
        return _rounding(cx, "rint", value)
    if not (isinstance(digits, Known) and type(digits.value) is int and 0 <= digits.value <= _MOST_DIGITS):
        cx.refuse(f"`round` compiles only for a constant number of digits, from 0 to {_MOST_DIGITS}. Scale the number")
    return rounded(cx, double(cx, value), digits.value) if is_float(value) else _rounding(cx, "rint", value)


@splitting
def _rounding(cx: Context, how: str, value: Value) -> Value:
    if not is_float(value):
        return _index(cx, value) if is_number(value) else cx.refuse(unlike_built_in(type_in(value)))
    return truncated(cx, cx.call("double", f"llvm.{how}.f64", f"double {double(cx, value)}"))


def _as_set(kind: Kind) -> Native:
    def write(cx: Context, items: Value = _EMPTY) -> Value:
        own = kind_in(items)
        return rekinded(
            opened(boxes.frozen(cx, items if own and own.is_set else cx.inline(prelude.sets.set_of, items))), kind
        )

    return Native(write)


def _given(write: Callable[..., Value], first: object) -> Native:
    """`write(cx, first, ...)`, with the rest of its arguments from the rule."""

    def with_rest(cx: Context, *rest: Value) -> Value:
        return _written(cx, write, [first, *rest], {})

    return Native(with_rest)


def _getter(cx: Context, get: Callable[..., Any], place: Value, *others: Value) -> Value:
    return Bound(Known(get), row(TUPLE, [place, *others]))


_OPERATORS = ("add", "sub", "mul", "floordiv", "truediv", "mod", "and_", "or_", "xor", "lshift", "rshift", "pow")
_IN_C = ("atan", "copysign", "cos", "exp", "fabs", "log2", "log10", "pow", "sin", "sqrt", "tanh")
_PAIRS: list[tuple[Any, Any]] = [
    (len, Native(length)),
    (bool, Native(lambda cx, value=FALSE: truth(cx, value))),
    (int, Native(lambda cx, value: _int(cx, arrays.number_in(cx, value)))),
    (
        float,
        Native(
            lambda cx, value: splitting(lambda cx, one: Num(float, double(cx, one)))(cx, arrays.number_in(cx, value))
        ),
    ),
    (range, Native(_range)),
    (tuple, Native(lambda cx, items=_EMPTY: converted(cx, TUPLE, items))),
    (list, Native(lambda cx, items=_EMPTY: collect(cx, items))),
    (pyrsistent.pvector, Native(lambda cx, items=_EMPTY: converted(cx, VECTOR, items))),
    (pyrsistent.v, Native(lambda cx, *items: Row(VECTOR, items))),
    (frozenset, _as_set(FROZENSET)),
    (pyrsistent.pset, _as_set(PSET)),
    (set, prelude.sets.set_of),
    (dict, prelude.dicts.dict_of),
    (collections.Counter, prelude.counters.counter_of),
    (collections.defaultdict, prelude.dicts.defaultdict_of),
    (collections.deque, prelude.deques.deque_of),
    (isinstance, Native(is_instance)),
    (type, Native(type_of)),
    (any, _quantifier(True, prelude.folds.any_of)),
    (all, _quantifier(False, prelude.folds.all_of)),
    (dataclasses.replace, Native(records.dataclass_replaced)),
    (typing.assert_never, Native(lambda cx, value: cx.trap())),
    (typing.cast, Native(lambda cx, annotation, value: value)),
    (pow, Native(lambda cx, base, exponent: binary(cx, "pow", base, exponent))),
    (operator.neg, Native(lambda cx, value: unary(cx, "neg", value))),
    (operator.getitem, prelude.sequences.item_of),
    (functools.reduce, prelude.folds.reduce_),
    (math.prod, prelude.folds.prod),
    *((getattr(operator, name), _given(binary, name)) for name in _OPERATORS),
    *((each, _given(_of_constant, each)) for each in (bin, chr, ord, repr, str)),
    *((getattr(operator, name), getattr(prelude.relations, name)) for name in ("eq", "ne", "lt", "le", "gt", "ge")),
    (operator.not_, prelude.relations.not_),
    *((getattr(math, name), _given(_from_c, name)) for name in _IN_C),
    (math.log, Native(_log)),
    (math.gcd, prelude.numbers.gcd),
    (math.isinf, Native(_is_infinite)),
    (math.isqrt, prelude.numbers.isqrt),
    (math.trunc, _given(_rounding, "trunc")),
    (math.ceil, _given(_rounding, "ceil")),
    (math.floor, _given(_rounding, "floor")),
    (round, Native(_round)),
    (abs, _given(unary, "abs")),
    (divmod, Native(_divmod)),
    (enumerate, prelude.generators.enumerate_),
    (filter, prelude.generators.filter_),
    (iter, prelude.generators.iter_),
    (map, prelude.generators.map_),
    (max, prelude.folds.max_),
    (min, prelude.folds.min_),
    (next, prelude.folds.next_),
    (reversed, prelude.generators.reversed_),
    (sorted, prelude.folds.sorted_),
    (sum, prelude.folds.sum_),
    (zip, prelude.generators.zip_),
    (itertools.accumulate, prelude.generators.accumulate),
    (itertools.chain, prelude.generators.chain),
    (itertools.combinations, prelude.generators.combinations),
    (itertools.combinations_with_replacement, prelude.generators.combinations_with_replacement),
    (itertools.compress, prelude.generators.compress),
    (itertools.count, prelude.generators.count),
    (itertools.cycle, prelude.generators.cycle),
    (itertools.dropwhile, prelude.generators.dropwhile),
    (itertools.filterfalse, prelude.generators.filterfalse),
    (itertools.groupby, prelude.generators.groupby),
    (itertools.islice, prelude.generators.islice),
    (itertools.pairwise, prelude.generators.pairwise),
    (itertools.permutations, prelude.generators.permutations),
    (itertools.product, prelude.generators.product),
    (itertools.repeat, prelude.generators.repeat_),
    (itertools.starmap, prelude.generators.starmap),
    (itertools.takewhile, prelude.generators.takewhile),
    (itertools.zip_longest, prelude.generators.zip_longest),
    (operator.index, Native(_index)),
    (operator.attrgetter, _given(_getter, prelude.sequences.attributes_of)),
    (operator.itemgetter, _given(_getter, prelude.sequences.items_of)),
    (by_type, Native(_by_type)),
]
_STAND_INS = {
    id(function): stand_in for function, stand_in in (*_PAIRS, *PRIMITIVES, *combinators.STAND_INS, *pmaps.STAND_INS)
}
_PURE = {
    *map(id, (abs, all, any, bool, chr, divmod, float, frozenset, int, len, max, min, ord, pow, range, repr, round)),
    *map(id, (sorted, str, str.maketrans, sum, tuple, pyrsistent.pvector, pyrsistent.pset)),
    *(id(function) for function in vars(math).values() if callable(function)),
}
