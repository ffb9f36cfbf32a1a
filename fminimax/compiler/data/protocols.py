"""The special methods of a plain class, such as `__len__` and `__eq__`, and the identity of its objects."""

import dataclasses
from typing import Any

from fminimax.compiler import prelude
from fminimax.compiler.data import arrays
from fminimax.compiler.data.numbers import compare
from fminimax.compiler.ir import hazards
from fminimax.compiler.ir.context import Context
from fminimax.compiler.ir.flow import splitting
from fminimax.compiler.ir.values import (
    FALSE,
    Known,
    Num,
    Row,
    Value,
    is_method,
    is_object,
    type_in,
    unlike_built_in,
)
from fminimax.core.provenance import declared_in, is_custom, is_plain_class

_LOOK_ALIKE = "this tells look-alike objects of a state apart, and the compiled engine keeps only what they hold"


def has(value: Value, name: str) -> bool:
    """Whether a value is of a plain class that has this special method for itself."""
    cls = type_in(value)
    return arrays.special_method(value, name) is not None or (
        isinstance(value, Row | Known)
        and is_plain_class(cls)
        and declared_in(cls, name, object) is not vars(object).get(name, object)
    )


def call(cx: Context, name: str, receiver: Value, *arguments: Value) -> Value:
    """The result of a special method that `receiver` has."""
    cls = type_in(receiver)
    method = arrays.special_method(receiver, name) or declared_in(cls, name)
    is_bypassed = cx.in_prelude and hasattr(cls, {"__len__": "__reversed__", "__iter__": "keys"}.get(name, ""))
    if is_bypassed or not is_method(method):  # `reversed` and `dict` would prefer those other methods
        cx.refuse(unlike_built_in(cls))
    return cx.inline(method, receiver, *arguments)


def length(cx: Context, value: Value) -> Value:
    return _count(cx, call(cx, "__len__", value))


def truth(cx: Context, value: Value) -> Value:
    """The truth of a value that has `__bool__`."""
    return _bool(cx, call(cx, "__bool__", value))


def iterator_of(cx: Context, value: Value) -> Value:
    """The generator that a value's `__iter__` gives."""
    return cx.inline(prelude.objects.iterator_only, call(cx, "__iter__", value))


def identical(cx: Context, left: Value, right: Value) -> Value:
    """`left is right`, where at least one is an object that a rule made."""
    if type_in(left) is not type_in(right):
        return FALSE
    if is_object(left) and is_object(right):
        return _same_box(cx, left.items[0], right.items[0])
    if cx.hints.holds("in a state", type_in(left)):
        cx.refuse(f"{_LOOK_ALIKE}. Use an enum, or give the class an __eq__")
    return FALSE


def surely_identical(cx: Context, left: Value, right: Value) -> Value:
    """The same, but False where only Python could tell."""
    return _same_place(cx, left.items[0], right.items[0]) if is_object(left) and is_object(right) else FALSE


def equal(cx: Context, left: Value, right: Value) -> Value:
    """`left == right`, where at least one is an object that a rule made.

    Callers turn `==` round, negate it for `!=` and use it for `in`, so it traps unless all those ways agree.
    """
    if not any(has(side, name) for side in (left, right) for name in ("__eq__", "__ne__")):
        return identical(cx, _without_own_equality(cx, left), _without_own_equality(cx, right))
    with hazards.changing_nothing(cx):
        ways = [_answer(cx, "__eq__", left, right), _answer(cx, "__eq__", right, left)]
        denials = [_answer(cx, "__ne__", *pair) for pair in ((left, right), (right, left)) if has(pair[0], "__ne__")]
        return _bool(cx, cx.inline(prelude.objects.agreed, left, right, *ways, *denials))


def _answer(cx: Context, name: str, receiver: Value, other: Value) -> Value:
    """What one side says to a comparison, which may be NotImplemented."""
    if not has(_without_own_equality(cx, receiver), name):
        return Known(NotImplemented)
    cls = type_in(receiver)
    owner: Any = next(base for base in cls.__mro__ if name in vars(base))
    if is_custom(cls, name) or not dataclasses.is_dataclass(owner):
        return call(cx, name, receiver, other)
    if type_in(other) is not cls:
        return Known(NotImplemented)
    names = tuple(field.name for field in dataclasses.fields(owner) if field.compare)
    return cx.inline(prelude.objects.same_fields, Known(names), receiver, other)


def _without_own_equality(cx: Context, value: Value) -> Value:
    """A side of a comparison. One whose class is not plain must leave the answer to the other side."""
    cls = type_in(value)
    if not is_plain_class(cls) and (is_custom(cls, "__eq__") or is_custom(cls, "__ne__")):
        cx.refuse(unlike_built_in(cls))
    return value


@splitting
def _same_box(cx: Context, one: Any, other: Any) -> Value:
    if one is not other and hazards.is_kept(one.site) and hazards.is_kept(other.site):
        cx.refuse("this tells apart objects that a cached function returned. Give their class an __eq__")
    if len({hazards.state_of(one.site), hazards.state_of(other.site)} - {None}) > 1:
        cx.refuse(f"{_LOOK_ALIKE}. Let a move name a piece by its place or its number")
    return _same_place(cx, one, other)


@splitting
def _same_place(cx: Context, one: Any, other: Any) -> Value:
    if one is other or one.site != other.site or not (one.place and other.place):
        return Known(one is other)
    return compare(cx, "eq", Num(int, one.place), Num(int, other.place))


@splitting
def _count(cx: Context, size: Value) -> Value:
    number = Num(int, cx.integer(size))
    if isinstance(size, Known):
        return Known(int(size.value)) if 0 <= size.value < 1 << 63 else cx.trap()
    cx.require(cx.op("icmp ult", number.code, 1 << 62))
    return number


@splitting
def _bool(cx: Context, answer: Value) -> Value:
    return answer if type_in(answer) is bool else cx.trap()
