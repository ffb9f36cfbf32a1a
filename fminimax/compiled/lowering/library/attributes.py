"""`value.name`: a field, a property, a method, or an attribute of a constant."""

import inspect
from collections import namedtuple
from collections.abc import Mapping, Sequence
from functools import cached_property, partial
from types import FunctionType, MethodDescriptorType, WrapperDescriptorType

from pyrsistent import PMap

from fminimax.compiled.lowering.core.context import Context, folded
from fminimax.compiled.lowering.core.flow import split, splitting
from fminimax.compiled.lowering.core.values import (
    ARGUMENTS,
    BAG,
    UNORDERED,
    Bound,
    Known,
    Row,
    Value,
    kind_in,
    type_in,
)
from fminimax.compiled.lowering.data.sequences import refuse_change
from fminimax.compiled.lowering.library.methods import CHANGING, built_in_method
from fminimax.packing.kinds import Kind, is_users

_TUPLE_FIELD: type = type(vars(namedtuple("Sample", "field"))["field"])


@splitting
def attribute(cx: Context, value: Value, name: str) -> Value:
    cls, kind = type_in(value), kind_in(value)
    declared = inspect.getattr_static(cls, name, None)
    if kind and _is_field(kind, name, declared) and isinstance(value, Row):
        return value.items[(value.kind.names or ()).index(name)]
    if isinstance(value, Known) and isinstance(declared, _TUPLE_FIELD):
        return Known(getattr(value.value, name))
    if is_users(getter := getattr(declared, "fget", None)) and isinstance(declared, property):
        cx.read((id(cls), name), lambda: inspect.getattr_static(cls, name, None))
        return cx.inline(getter, value)
    own = inspect.getattr_static(value.value, name, None) if isinstance(value, Known) else declared
    if (own is None or _is_built_in(own)) and (method := built_in_method(value, kind, name)):
        return Bound(Known(method), value)
    if isinstance(value, Known):
        if name in CHANGING and cls in (list, set, dict):
            refuse_change(cx, value)
        folded(cx, getattr, value, Known(name))
        return cx.read((id(value.value), name), partial(getattr, value.value, name))
    if isinstance(declared, cached_property):
        return cx.inline(declared.func, value)
    if isinstance(declared, staticmethod | classmethod):
        return cx.read((id(cls), name), partial(getattr, cls, name))
    if is_users(declared) or (kind and kind.names and not hasattr(declared, "__get__") and hasattr(cls, name)):
        found = cx.read((id(cls), name), partial(getattr, cls, name))
        return Bound(found, value) if is_users(declared) else found
    if kind == BAG:
        cx.refuse(UNORDERED)
    if declared is not None:
        cx.refuse(f"`{cls.__name__}.{name}` does not compile. Write what it does with a loop or a comprehension")
    return cx.trap()


def call_by_name(cx: Context, function: object, arguments: Sequence[Value], named: Mapping[str, Value]) -> Value | None:
    """The result of `getattr`, or of a built-in method taken from its class, as `str.upper` is. Otherwise None."""
    if function is getattr:
        return _got(cx, *arguments) if len(arguments) == 2 and not named else cx.refuse(ARGUMENTS)
    if not isinstance(function, MethodDescriptorType) or not arguments:
        return None

    def on(receiver: Value) -> Value:
        if type_in(receiver) is not function.__objclass__:
            cx.refuse(f"`{function.__qualname__}` compiles only for exactly that class. Call the method on the value")
        return cx.apply(attribute(cx, receiver, function.__name__), arguments[1:], named)

    return split(cx, arguments[0], on)


@splitting
def _got(cx: Context, value: Value, name: Value) -> Value:
    if not (isinstance(name, Known) and type(name.value) is str):
        cx.refuse("`getattr` compiles only for a choice among constant names. Use `if`")
    return attribute(cx, value, name.value)


def _is_field(kind: Kind, name: str, declared: object) -> bool:
    """Whether an attribute is one of a record's parts, and nothing of the same name in its class hides it."""
    if name not in (kind.names or ()):
        return False
    if issubclass(kind.cls, PMap):
        return declared is None
    return isinstance(declared, _TUPLE_FIELD) or not issubclass(kind.cls, tuple)


def _is_built_in(method: object) -> bool:
    return isinstance(method, MethodDescriptorType | WrapperDescriptorType | FunctionType) and not is_users(method)
