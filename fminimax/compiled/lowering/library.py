"""Built-in functions and classes: each is computed now, written out here, or taken from the prelude."""

import builtins
import dataclasses
import functools
import inspect
import itertools
import math
import operator
import typing
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from enum import EnumType
from typing import Any

import pyrsistent
from pyrsistent import PClass, PRecord

from fminimax.compiled.lowering import boxes, prelude, prelude_dicts, prelude_sets
from fminimax.compiled.lowering.comparisons import folded, truth
from fminimax.compiled.lowering.context import Cause, Context
from fminimax.compiled.lowering.flow import branch, select, split, splitting
from fminimax.compiled.lowering.hashing import hashed
from fminimax.compiled.lowering.iteration import ahead, collect, iterate, started
from fminimax.compiled.lowering.numbers import (
    both,
    double,
    either,
    finite,
    is_float,
    is_number,
    rule_out_bool,
    truncated,
)
from fminimax.compiled.lowering.operators import binary, unary
from fminimax.compiled.lowering.sequences import converted, fresh, length, rekinded
from fminimax.compiled.lowering.values import (
    ABSENT,
    ARGUMENTS,
    BAG,
    DICT,
    FALSE,
    NONE,
    ONE,
    RANGE,
    UNORDERED,
    ZERO,
    Bound,
    Closure,
    Either,
    Known,
    Num,
    Row,
    Span,
    Value,
    iterator,
    kind_in,
    opened,
    row,
    type_in,
)
from fminimax.packing.kinds import FROZENSET, LIST, PSET, SET, STRING, TUPLE, VECTOR, Kind, class_kind, declared_fields

_EMPTY = Known(())
_MOST_EAGER = 2500


@dataclass(frozen=True)
class Native:
    """A function that writes code itself: it takes the context, and then values."""

    write: Callable[..., Any]

    def __call__(self) -> None:
        raise TypeError("only compiled code calls this")


def call(cx: Context, function: Any, arguments: Sequence[Value], named: Mapping[str, Value]) -> Value | None:
    """The result of a function that the compiler knows, or None for any other."""
    values = [*arguments, *named.values()]
    if isinstance(function, Native):
        signature = inspect.signature(function.write)
        try:
            signature.bind(cx, *arguments, **named)
        except TypeError:
            cx.refuse(ARGUMENTS)
        if named and not any(each.kind == each.VAR_KEYWORD for each in signature.parameters.values()):
            cx.refuse(ARGUMENTS)
        written: Value | None = function.write(cx, *arguments, **named)
        return written or NONE
    if (id(function) in _PURE or isinstance(function, EnumType)) and all(map(_is_plain_data, values)):
        result = folded(cx, function, *arguments, **named)
        return result if function in (min, max) else fresh(cx, result)
    if id(function) in _STAND_INS:
        return cx.apply(Known(_STAND_INS[id(function)]), arguments, named)
    if getattr(function, "__self__", None) is itertools.chain and function.__name__ == "from_iterable":
        return cx.inline(prelude.from_iterable, *arguments)
    if isinstance(function, EnumType):
        return cx.inline(prelude.member, Known(function), *arguments)
    if isinstance(function, type) and (kind := class_kind(function)) and kind.names:
        return _record(cx, kind, arguments, named)
    if getattr(function, "__name__", "") == "__getitem__" and hasattr(function, "__self__"):
        return cx.inline(prelude.item_of, Known(function.__self__), *arguments)
    return None


def present(cx: Context, value: Value) -> Value:
    """A value that must not be ABSENT."""
    if isinstance(value, Known) and value.value is ABSENT.value:
        cx.trap()
    if isinstance(value, Either):
        for tag, variant in value.variants.items():
            if isinstance(variant, Known) and variant.value is ABSENT.value:
                cx.require(cx.op("icmp ne", value.tag, tag))
                rest = {other: each for other, each in value.variants.items() if other != tag}
                return Either(value.tag, rest) if len(rest) > 1 else next(iter(rest.values()))
    return value


@splitting
def is_instance(cx: Context, value: Value, classes: Value) -> Value:
    if not isinstance(classes, Known) or kind_in(value) == BAG:
        cx.refuse("this use of isinstance does not compile. Name the classes directly")
    if not cx.in_prelude and type_in(value) in (iterator, Closure):
        cx.refuse("isinstance of a generator or a function does not compile. Leave the test out")
    result = folded(cx, issubclass, Known(type_in(value)), classes)
    if not result.value and folded(cx, issubclass, Known(bool), classes).value:
        rule_out_bool(cx, value)
    return result


@splitting
def _type(cx: Context, value: Value) -> Value:
    if not isinstance(value, Known) and (type_in(value) in (iterator, Closure) or kind_in(value) in (BAG, VECTOR)):
        cx.refuse("`type` of this value does not compile. Use isinstance")
    if not isinstance(value, Num) or value.type is not int:
        return Known(type_in(value))
    return cx.refuse("`type` of an int does not compile. Use isinstance")


def replaced(cx: Context, record: Value, /, **changes: Value) -> Value:
    return splitting(lambda cx, one: with_fields(cx, opened(one), changes))(cx, record)


def _dataclass_replaced(cx: Context, record: Value, /, **changes: Value) -> Value:
    def of_one(one: Value) -> Value:
        return with_fields(cx, opened(one), changes) if dataclasses.is_dataclass(type_in(one)) else cx.trap()

    return split(cx, record, of_one)


def with_fields(cx: Context, record: Value, changes: Mapping[str, Value]) -> Value:
    if not isinstance(record, Row) or not set(changes) <= set(record.kind.names or ()):
        cx.refuse("only the fields that a record already has can be set. Give it all of them from the start")
    return _checked_record(
        cx, record.kind, dict(zip(record.kind.names or (), record.items, strict=True)) | dict(changes)
    )


def _record(cx: Context, kind: Kind, arguments: Sequence[Value], named: Mapping[str, Value]) -> Value:
    given: dict[str, Value] = {}
    if issubclass(kind.cls, PClass | PRecord):
        initial = {name: field.initial for name, field in declared_fields(kind.cls).items()}
        given = {
            name: Known(value) for name, value in initial.items() if type(value) is not object and not callable(value)
        }
        given |= {} if arguments else named
    else:
        signature = inspect.signature(kind.cls)
        bound = folded(cx, lambda: signature.bind(*arguments, **named)).value
        lazy = [f.name for f in getattr(kind.cls, "__dataclass_fields__", {}).values() if callable(f.default_factory)]
        given = {name: Known(each.default) for name, each in signature.parameters.items() if name not in lazy}
        given |= bound.arguments
    if set(given) != set(kind.names or ()):
        cx.refuse(f"a {kind.cls.__name__} compiles only with every field given by name or by a constant default")
    return _checked_record(cx, kind, given)


def _checked_record(cx: Context, kind: Kind, given: Mapping[str, Value]) -> Value:
    if issubclass(kind.cls, PClass | PRecord):
        for name, field in declared_fields(kind.cls).items():
            if field.type:
                branch(cx, is_instance(cx, given[name], Known(tuple(field.type))), lambda: None, cx.trap)
    return Row(kind, tuple(given[name] for name in kind.names or ()))


def _is_plain_data(value: Value) -> bool:
    """A known value that Python can be handed: no user function, and no iterator that it would use up."""
    return (
        isinstance(value, Known)
        and not hasattr(value.value, "__next__")
        and (not callable(value.value) or isinstance(value.value, type))
        and not (isinstance(value.value, range) and value.value[100_000:])
    )


def _quantifier(decisive: bool, lazily: Callable[..., Any]) -> Native:
    """`any` or `all`. Where going on past the decisive item cannot be told from stopping, it saves the branches."""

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
    if not is_number(value):
        cx.refuse("reading a number from a string does not compile. Keep numbers as ints")
    return truncated(cx, double(cx, value)) if is_float(value) else _index(cx, value)


@splitting
def _of_constant(cx: Context, function: Any, value: Value) -> Value:
    if not isinstance(value, Known):
        cx.refuse(f"`{function.__name__}` of a computed value does not compile. Look it up in a constant table")
    return folded(cx, function, value)


@splitting
def _from_c(cx: Context, name: str, value: Value) -> Value:
    return finite(cx, cx.call("double", name, f"double {double(cx, value)}"))


@splitting
def _rounding(cx: Context, how: str, value: Value) -> Value:
    if not is_float(value):
        return _index(cx, value)
    return truncated(cx, cx.call("double", f"llvm.{how}.f64", f"double {double(cx, value)}"))


def _as_set(kind: Kind) -> Native:
    def write(cx: Context, items: Value = _EMPTY) -> Value:
        own = kind_in(items)
        return rekinded(
            opened(boxes.frozen(cx, items if own and own.is_set else cx.inline(prelude_sets.set_of, items))), kind
        )

    return Native(write)


@splitting
def _ordered(cx: Context, items: Value) -> Value:
    """A list's items as a tuple, even if they came from a set: the caller sorts them, or ignores their order."""
    view = opened(converted(cx, TUPLE, items))
    return Span(TUPLE, view.item, view.start, view.length) if isinstance(view, Span) else view


@splitting
def _text(cx: Context, characters: Value) -> Value:
    view = opened(converted(cx, TUPLE, characters))
    return cx.refuse(UNORDERED) if kind_in(view) == BAG else rekinded(view, STRING)


def _put_at(cx: Context, box: Value, at: Value, item: Value) -> None:
    index = at.value if isinstance(at, Known) else cx.integer(at)
    splitting(lambda cx, one: boxes.replace_at(cx, one, index, item))(cx, box)


def _choose(cx: Context, condition: Value, yes: Value, no: Value) -> Value:
    return select(cx, truth(cx, condition), yes, no)


_OPERATORS = ("add", "sub", "mul", "floordiv", "truediv", "mod", "and_", "or_", "xor", "lshift", "rshift", "pow")
_BUILT_IN = (
    "abs",
    "divmod",
    "enumerate",
    "filter",
    "iter",
    "map",
    "max",
    "min",
    "next",
    "reversed",
    "sorted",
    "sum",
    "zip",
)
_PAIRS: list[tuple[Any, Any]] = [
    (len, Native(length)),
    (bool, Native(lambda cx, value=FALSE: truth(cx, value))),
    (int, Native(lambda cx, value: _int(cx, value))),
    (float, Native(lambda cx, value: splitting(lambda cx, one: Num(float, double(cx, one)))(cx, value))),
    (range, Native(_range)),
    (tuple, Native(lambda cx, items=_EMPTY: converted(cx, TUPLE, items))),
    (list, Native(lambda cx, items=_EMPTY: collect(cx, items))),
    (pyrsistent.pvector, Native(lambda cx, items=_EMPTY: converted(cx, VECTOR, items))),
    (pyrsistent.v, Native(lambda cx, *items: Row(VECTOR, items))),
    (frozenset, _as_set(FROZENSET)),
    (pyrsistent.pset, _as_set(PSET)),
    (set, prelude_sets.set_of),
    (dict, prelude_dicts.dict_of),
    (isinstance, Native(is_instance)),
    (type, Native(_type)),
    (any, _quantifier(True, prelude.any_of)),
    (all, _quantifier(False, prelude.all_of)),
    (dataclasses.replace, Native(_dataclass_replaced)),
    (typing.cast, Native(lambda cx, annotation, value: value)),
    (pow, Native(lambda cx, base, exponent: binary(cx, "pow", base, exponent))),
    (operator.neg, Native(lambda cx, value: unary(cx, "neg", value))),
    (operator.getitem, prelude.item_of),
    (functools.partial, Native(lambda cx, function, *first: functools.reduce(Bound, first, function))),
    (functools.reduce, prelude.reduce_),
    (math.prod, prelude.prod),
    *((getattr(operator, name), Native(lambda cx, a, b, name=name: binary(cx, name, a, b))) for name in _OPERATORS),
    *((each, Native(lambda cx, value, each=each: _of_constant(cx, each, value))) for each in (str, repr, ord, chr)),
    *(
        (each, Native(lambda cx, x, name=each.__name__: _from_c(cx, name, x)))
        for each in (math.sqrt, math.exp, math.log, math.tanh, math.atan)
    ),
    *(
        (each, Native(lambda cx, x, how=how: _rounding(cx, how, x)))
        for each, how in ((math.floor, "floor"), (math.ceil, "ceil"), (round, "rint"))
    ),
    *((getattr(builtins, name), getattr(prelude, f"{name}_")) for name in _BUILT_IN),
    *(
        (getattr(itertools, name), getattr(prelude, name))
        for name in ("chain", "combinations", "pairwise", "product", "takewhile")
    ),
    (prelude.ahead, Native(ahead)),
    (prelude.hashed, Native(hashed)),
    (prelude.started, Native(started)),
    (operator.index, Native(_index)),
    (prelude.before_adding, Native(splitting(boxes.before_adding))),
    (prelude.empty_dict, Native(lambda cx: Row(DICT, tuple(boxes.new_box(cx, LIST, (), part) for part in "kv")))),
    (prelude.tied, Native(lambda cx: cx.trap(Cause.TIED))),
    (prelude.any_order, Native(lambda cx, items: items)),
    (prelude.choose, Native(_choose)),
    (prelude.empty_set, Native(lambda cx: boxes.new_box(cx, SET))),
    (prelude.has_order, Native(splitting(lambda cx, items: Known(kind_in(boxes.contents(cx, items)) != BAG)))),
    (prelude.in_some_order, Native(_ordered)),
    (prelude.present, Native(present)),
    (prelude.pop_last, Native(lambda cx, box: splitting(boxes.pop_last)(cx, box))),
    (prelude.push, Native(lambda cx, box, item: splitting(lambda cx, one: boxes.append(cx, one, item))(cx, box))),
    (prelude.put_at, Native(_put_at)),
    (prelude.refuse, Native(lambda cx, problem: cx.refuse(problem.value))),
    (prelude.text_of, Native(_text)),
]
_STAND_INS = {id(function): stand_in for function, stand_in in _PAIRS}
_PURE = {
    *map(id, (abs, all, any, bool, chr, divmod, float, frozenset, int, len, max, min, ord, pow, range, repr, round)),
    *map(id, (sorted, str, sum, tuple, pyrsistent.pvector, pyrsistent.pset)),
    *(id(function) for function in vars(math).values() if callable(function)),
}
