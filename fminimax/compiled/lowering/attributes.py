"""Fields, properties and methods."""

import inspect
from collections import namedtuple
from collections.abc import Callable, Iterable, Mapping, Set
from functools import cached_property, partial
from types import FunctionType, MethodDescriptorType, ModuleType, WrapperDescriptorType
from typing import Any

from pyrsistent import PClass, PMap, PRecord

from fminimax.compiled.lowering import boxes, library, prelude, prelude_dicts, prelude_lists, prelude_sets, prelude_text
from fminimax.compiled.lowering.comparisons import folded, less
from fminimax.compiled.lowering.context import Context
from fminimax.compiled.lowering.flow import splitting
from fminimax.compiled.lowering.library import Native
from fminimax.compiled.lowering.numbers import bit_method
from fminimax.compiled.lowering.operators import like
from fminimax.compiled.lowering.sequences import fresh, looked_up, refuse_change, with_item
from fminimax.compiled.lowering.values import (
    BAG,
    DICT,
    ITEMS,
    KEYS,
    NONE,
    UNORDERED,
    VALUES,
    Bound,
    Box,
    Known,
    Row,
    Value,
    kind_in,
    opened,
    type_in,
)
from fminimax.packing.kinds import FROZENSET, LIST, PSET, SET, STRING, TUPLE, VECTOR, Kind, is_users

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
    if (own is None or _is_built_in(own)) and (method := _method(value, kind, name)):
        return Bound(Known(method), value)
    if isinstance(value, Known):
        if name in _CHANGING and cls in (list, set, dict):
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


def _is_field(kind: Kind, name: str, declared: object) -> bool:
    """Whether an attribute is one of a record's parts, and nothing of the same name in its class hides it."""
    if name not in (kind.names or ()):
        return False
    if issubclass(kind.cls, PMap):
        return declared is None
    return isinstance(declared, _TUPLE_FIELD) or not issubclass(kind.cls, tuple)


def _is_built_in(method: object) -> bool:
    return isinstance(method, MethodDescriptorType | WrapperDescriptorType | FunctionType) and not is_users(method)


def _method(value: Value, kind: Kind | None, name: str) -> object:
    """What stands in for a built-in method, or None."""
    cls = type_in(value)
    if isinstance(value, Box):
        return (_OF_LIST | _OF_SEQUENCE if kind == LIST else _OF_CHANGING_SET | _OF_SET).get(name)
    if kind == DICT:
        return _OF_DICT.get(name)
    if isinstance(value, Known) and isinstance(value.value, ModuleType | type):
        return None
    if name == "set" and issubclass(cls, PClass | PMap) and kind:
        return Native(_set_fields)
    if name == "_replace" and kind and issubclass(cls, tuple):
        return Native(library.replaced)
    if isinstance(value, Known) and isinstance(value.value, Mapping):
        if cls is dict and name == "copy":
            return dict
        table: dict[str, object] = _OF_MAPPING
    elif isinstance(value, Row) and issubclass(cls, PMap | PRecord):
        return {"update": Native(_update_fields)}.get(name)
    else:
        table = _BY_KIND.get(TUPLE if issubclass(cls, tuple) else kind, _OF_INT if cls in (int, bool) else {})
    if isinstance(value, Known) and hasattr(cls, name) and name not in (_CHANGING if cls in (list, set, dict) else ()):
        is_pure = cls in (str, int, bool, float, tuple, frozenset) or name in table
        return Native(partial(_of_known, name, table.get(name))) if is_pure else None
    return table.get(name) if not isinstance(value, Known) else None


def _of_known(name: str, general: object, cx: Context, receiver: Known, /, *arguments: Value, **named: Value) -> Value:
    if all(isinstance(value, Known) for value in (*arguments, *named.values())):
        result = folded(cx, getattr(receiver.value, name), *arguments, **named)
        return result if name in ("get", "__getitem__") else fresh(cx, result)
    if general is None:
        cx.refuse(f"`{name}` compiles only with constant arguments. Write what it does with a loop")
    return cx.apply(Known(general), [receiver, *arguments], named)


def _set_fields(cx: Context, record: Value, /, *pair: Value, **named: Value) -> Value:
    if named and (pair or type_in(record) is PMap):
        cx.refuse("this use of `set` does not compile. Give it one name and one value")
    if pair:
        if len(pair) != 2 or not isinstance(pair[0], Known):
            cx.refuse("`set` compiles only for a field that is named by a constant. Use a pvector for a board")
        named = {pair[0].value: pair[1]}
    return library.with_fields(cx, opened(record), named)


def _update_fields(cx: Context, record: Value, changes: Value) -> Value:
    if not (isinstance(changes, Known) and isinstance(changes.value, Mapping)):
        cx.refuse("`update` compiles only for constants. Use .set(name=value)")
    return library.with_fields(cx, record, {name: Known(value) for name, value in changes.value.items()})


def _alike(function: Callable[..., Any]) -> Native:
    """A function of the prelude that fills a box, as a method whose result is of the receiver's kind."""

    def method(cx: Context, receiver: Value, *arguments: Value) -> Value:
        return like(cx, kind_in(receiver) or TUPLE, cx.inline(function, receiver, *arguments))

    return Native(method)


@splitting
def _pset_within(cx: Context, inner: Value, outer: Value) -> Value:
    """A pset's `issubset` and `issuperset` are `<=` and `>=`. For anything but a set they give NotImplemented."""
    if any(issubclass(type_in(each), Iterable) and not issubclass(type_in(each), Set) for each in (inner, outer)):
        cx.refuse("a pset's `issubset` and `issuperset` work only with another set. Use pset(...) on the argument")
    return less(cx, "le", inner, outer)


def _view(kind: Kind) -> Native:
    return Native(lambda cx, table: Row(kind, table.items))


_CHANGING = {
    *("append", "extend", "insert", "pop", "remove", "clear", "sort", "reverse", "add", "discard", "update"),
    *("setdefault", "popitem", "difference_update", "intersection_update", "symmetric_difference_update"),
}
_OF_INT: dict[str, object] = {
    name: Native(lambda cx, value, name=name: bit_method(cx, name, value)) for name in ("bit_count", "bit_length")
}
_OF_SEQUENCE: dict[str, object] = {"count": prelude.count, "index": prelude.index}
_OF_LIST: dict[str, object] = {
    "append": Native(boxes.append),
    "copy": list,
    **{
        name: getattr(prelude_lists, name) for name in ("clear", "extend", "insert", "pop", "remove", "reverse", "sort")
    },
}
_OF_VECTOR: dict[str, object] = {
    "set": Native(splitting(lambda cx, vector, index, item: with_item(cx, vector, index, item))),
    "tolist": list,
    **{name: getattr(prelude_lists, f"vector_{name}") for name in ("append", "extend", "mset", "delete", "remove")},
}
_OF_STRING: dict[str, object] = {
    name: getattr(prelude_text, name)
    for name in (
        *("count", "endswith", "find", "index", "join", "lower", "lstrip", "replace", "rfind", "rindex", "rstrip"),
        *("split", "startswith", "strip", "swapcase", "translate", "upper"),
    )
}
_OF_SET: dict[str, object] = {
    **{name: _alike(getattr(prelude_sets, name)) for name in ("union", "intersection", "difference")},
    "symmetric_difference": _alike(prelude_sets.either_not_both),
    "copy": _alike(prelude_sets.set_of),
    **{name: getattr(prelude_sets, name) for name in ("isdisjoint", "issubset", "issuperset")},
}
_OF_CHANGING_SET: dict[str, object] = {
    **{name: getattr(prelude_sets, name) for name in ("add", "discard", "remove", "update")},
    "clear": prelude_lists.clear,
    "difference_update": prelude_sets.discard_all,
}
_OF_PSET: dict[str, object] = {
    "add": _alike(prelude_sets.pset_add),
    "discard": _alike(prelude_sets.pset_discard),
    "remove": _alike(prelude_sets.pset_remove),
    "union": _alike(prelude_sets.pset_union),
    "issubset": Native(lambda cx, members, other: _pset_within(cx, members, other)),
    "issuperset": Native(lambda cx, members, other: _pset_within(cx, other, members)),
}
_OF_DICT: dict[str, object] = {
    **{name: getattr(prelude_dicts, name) for name in ("get", "pop", "setdefault", "update")},
    **{name: _view(kind) for name, kind in (("keys", KEYS), ("values", VALUES), ("items", ITEMS))},
    "copy": dict,
}
_OF_MAPPING: dict[str, object] = {
    "get": Native(lambda cx, table, key, default=NONE: looked_up(cx, table, key, default)),
    **dict.fromkeys(("keys", "values", "items")),
}
_BY_KIND: dict[Kind | None, dict[str, object]] = {
    TUPLE: _OF_SEQUENCE,
    LIST: _OF_SEQUENCE | {"copy": list},
    VECTOR: _OF_SEQUENCE | _OF_VECTOR,
    STRING: _OF_STRING,
    FROZENSET: _OF_SET,
    SET: _OF_SET,
    PSET: _OF_SET | _OF_PSET,
}
