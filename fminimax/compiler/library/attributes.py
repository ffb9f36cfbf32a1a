"""`value.name`: a field, a property, a method, or an attribute of a constant."""

import inspect
from collections import namedtuple
from collections.abc import Mapping, Sequence
from functools import cached_property
from types import MethodDescriptorType

from pyrsistent import PMap

from fminimax.compiler.data import arrays
from fminimax.compiler.data.hashing import kept
from fminimax.compiler.data.sequences import item_at, refuse_change
from fminimax.compiler.ir import hazards
from fminimax.compiler.ir.context import Context, folded
from fminimax.compiler.ir.flow import split, splitting
from fminimax.compiler.ir.values import (
    ARGUMENTS,
    BAG,
    OVER_LISTS,
    UNORDERED,
    Bound,
    Known,
    Row,
    Value,
    is_method,
    is_object,
    kind_in,
    type_in,
)
from fminimax.compiler.library import freezing, objects
from fminimax.compiler.library.classes import type_of
from fminimax.compiler.library.methods import CHANGING, built_in_method
from fminimax.core.frozen import Wrapper
from fminimax.core.provenance import is_custom
from fminimax.packing.kinds import Kind

_TUPLE_FIELD: type = type(vars(namedtuple("Sample", "field"))["field"])


@splitting
def attribute(cx: Context, value: Value, name: str) -> Value:
    if isinstance(value, Row) and (is_object(value) or value.kind == objects.SUPER):
        return objects.attribute(cx, value, name)
    if isinstance(value, Row) and issubclass(value.kind.cls, Wrapper):
        return freezing.attribute(cx, value, name)
    if isinstance(value, Row) and arrays.is_numpy(value):
        return arrays.attribute(cx, value, name)
    if name == "__class__" and not isinstance(value, Known) and not is_custom(type_in(value), name):
        return type_of(cx, value)
    cls, kind = type_in(value), kind_in(value)
    declared = inspect.getattr_static(cls, name, None)
    is_own = is_custom(cls, name)
    if isinstance(value, Known) and is_method(cls.__getattribute__):
        return folded(cx, getattr, value, Known(name))
    if (
        kind
        and _is_field(kind, name, declared)
        and isinstance(value, Row)
        and (cx.in_prelude or kind not in OVER_LISTS)
    ):
        if cls is PMap:
            with cx.handling(()):  # Python turns the KeyError into an AttributeError
                return item_at(cx, value, Known(name))
        return value.items[(value.kind.names or ()).index(name)]
    if isinstance(value, Known) and isinstance(declared, _TUPLE_FIELD):
        return Known(getattr(value.value, name))
    if is_own and type(declared) is property and is_method(getter := declared.fget):
        return cx.inline(getter, value)
    found = inspect.getattr_static(value.value, name, None) if isinstance(value, Known) else declared
    is_built_in = found is declared and not is_own and (declared is None or callable(declared))
    if is_built_in and (method := built_in_method(value, kind, name)):
        return Bound(Known(method), value)
    if isinstance(value, Known):
        if name in CHANGING and cls in (list, set, dict):
            refuse_change(cx, value)
        return folded(cx, getattr, value, Known(name))
    if type(declared) is cached_property:
        with hazards.caching(cx):
            return kept(cx, cx.inline(declared.func, value))
    if type(declared) in (staticmethod, classmethod):
        return Known(getattr(cls, name))
    if is_own and is_method(declared):
        return Bound(Known(declared), value)
    if is_own and kind and kind.names and not hasattr(declared, "__get__"):
        return Known(declared)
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
    if not issubclass(kind.cls, tuple):
        return True
    return isinstance(declared, _TUPLE_FIELD) and declared.__reduce__()[1][0] == (kind.names or ()).index(name)
