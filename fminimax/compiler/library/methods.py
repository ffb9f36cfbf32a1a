"""The methods of built-in and pyrsistent types."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Set
from functools import partial
from types import ModuleType
from typing import Any

from pyrsistent import PClass, PMap

from fminimax.compiler import prelude
from fminimax.compiler.data import boxes
from fminimax.compiler.data.comparisons import less
from fminimax.compiler.data.numbers import bit_method
from fminimax.compiler.data.operators import like
from fminimax.compiler.data.sequences import fresh, item_at, looked_up, with_item
from fminimax.compiler.ir.context import Context, folded
from fminimax.compiler.ir.flow import split, splitting
from fminimax.compiler.ir.values import (
    COUNTER,
    DEFAULTDICT,
    DEQUE,
    DICT,
    ITEMS,
    KEYS,
    NONE,
    OVER_LISTS,
    VALUES,
    Box,
    Known,
    Native,
    Row,
    Value,
    kind_in,
    opened,
    type_in,
)
from fminimax.compiler.library import combinators, pmaps, records
from fminimax.core.provenance import is_custom
from fminimax.packing.kinds import FROZENSET, LIST, PSET, SET, STRING, TUPLE, VECTOR, Kind


def built_in_method(value: Value, kind: Kind | None, name: str) -> object:
    """What stands in for a built-in method, or None."""
    cls = type_in(value)
    if isinstance(value, Box):
        return (_OF_LIST | _OF_SEQUENCE if kind == LIST else _OF_CHANGING_SET | _OF_SET).get(name)
    if kind in OVER_LISTS:
        return _BY_KIND.get(kind, {}).get(name)
    if isinstance(value, Known) and isinstance(value.value, ModuleType | type):
        return None
    if name == "transform" and _is_persistent(value):
        return Native(_transformed)
    if cls is PMap and name in pmaps.CHANGED_COPIES:
        return pmaps.CHANGED_COPIES[name]
    if name == "set" and issubclass(cls, PClass | PMap) and kind:
        return Native(records.set_fields)
    if name == "update" and issubclass(cls, PMap) and kind:
        return Native(records.update_fields)
    if name == "_replace" and kind and issubclass(cls, tuple):
        return Native(records.replaced)
    if isinstance(value, Known) and isinstance(value.value, Mapping):
        if cls is dict and name == "copy":
            return prelude.dicts.dict_of
        table: dict[str, object] = _OF_MAPPING
    elif isinstance(value, Row) and issubclass(cls, PMap):
        return pmaps.READING.get(name)
    else:
        table = _BY_KIND.get(TUPLE if issubclass(cls, tuple) else kind, _OF_INT if cls in (int, bool) else {})
    if isinstance(value, Known) and hasattr(cls, name) and name not in (CHANGING if cls in (list, set, dict) else ()):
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


def _is_persistent(value: Value) -> bool:
    """Whether this is a pvector, pmap, PClass or PRecord that pyrsistent itself reads and changes."""
    cls, kind = type_in(value), kind_in(value)
    is_plain = not any(is_custom(cls, name) for name in ("evolver", "__getitem__"))
    return kind == VECTOR or (kind is not None and issubclass(cls, PClass | PMap) and is_plain)


def _transformed(cx: Context, structure: Value, path: Value, command: Value, *more: Value) -> Value:
    """pyrsistent's `transform`, along keys that are all there. For a missing one, Python makes a pmap."""

    def along(steps: Value) -> Value:
        keys = opened(boxes.contents(cx, steps))
        if not isinstance(keys, Row) or keys.kind not in (TUPLE, LIST):
            cx.refuse("`transform` compiles only for a list or tuple of a fixed number of keys. Use `set`")
        return _at_path(cx, structure, command, *keys.items)

    with cx.handling(()):
        result = split(cx, path, along)
    return cx.apply(Known(Native(_transformed)), [result, *more], {}) if more else result


def _at_path(cx: Context, structure: Value, command: Value, *path: Value) -> Value:
    def changed(one: Value, key: Value) -> Value:
        if not _is_persistent(one) or combinators.is_callable(key):
            cx.refuse("`transform` compiles only for plain keys into pvectors, pmaps, PClasses and PRecords. Use `set`")
        old = cx.apply(Known(getattr), [one, key], {}) if issubclass(type_in(one), PClass) else item_at(cx, one, key)
        new = _at_path(cx, old, command, *path[1:])
        return cx.apply(Known(built_in_method(one, kind_in(one), "set")), [one, key, new], {})

    if path:
        return split(cx, structure, lambda one: split(cx, path[0], partial(changed, one)))
    return split(cx, command, lambda each: cx.apply(each, [structure], {}) if combinators.is_callable(each) else each)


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
    return Native(lambda cx, table: Row(kind, table.items[:2]))


CHANGING = {
    *("append", "extend", "insert", "pop", "remove", "clear", "sort", "reverse", "add", "discard", "update"),
    *("setdefault", "popitem", "difference_update", "intersection_update", "symmetric_difference_update"),
}
_OF_INT: dict[str, object] = {
    "bit_count": Native(lambda cx, value: bit_method(cx, "bit_count", value)),
    "bit_length": Native(lambda cx, value: bit_method(cx, "bit_length", value)),
}
_OF_SEQUENCE: dict[str, object] = {"count": prelude.sequences.count, "index": prelude.sequences.index}
_OF_LIST: dict[str, object] = {
    "append": Native(boxes.append),
    "copy": list,
    "clear": prelude.lists.clear,
    "extend": prelude.lists.extend,
    "insert": prelude.lists.insert,
    "pop": prelude.lists.pop,
    "remove": prelude.lists.remove,
    "reverse": prelude.lists.reverse,
    "sort": prelude.lists.sort,
}
_OF_VECTOR: dict[str, object] = {
    "set": Native(splitting(lambda cx, vector, index, item: with_item(cx, vector, index, item))),
    "tolist": list,
    "append": prelude.lists.vector_append,
    "delete": prelude.lists.vector_delete,
    "extend": prelude.lists.vector_extend,
    "mset": prelude.lists.vector_mset,
    "remove": prelude.lists.vector_remove,
}
_OF_STRING: dict[str, object] = {
    "count": prelude.text.count,
    "endswith": prelude.text.endswith,
    "find": prelude.text.find,
    "index": prelude.text.index,
    "isalpha": prelude.text.isalpha,
    "isdigit": prelude.text.isdigit,
    "islower": prelude.text.islower,
    "isspace": prelude.text.isspace,
    "isupper": prelude.text.isupper,
    "join": prelude.text.join,
    "lower": prelude.text.lower,
    "lstrip": prelude.text.lstrip,
    "replace": prelude.text.replace,
    "rfind": prelude.text.rfind,
    "rindex": prelude.text.rindex,
    "rstrip": prelude.text.rstrip,
    "split": prelude.text.split,
    "startswith": prelude.text.startswith,
    "strip": prelude.text.strip,
    "swapcase": prelude.text.swapcase,
    "translate": prelude.text.translate,
    "upper": prelude.text.upper,
}
_OF_SET: dict[str, object] = {
    "union": _alike(prelude.sets.union),
    "intersection": _alike(prelude.sets.intersection),
    "difference": _alike(prelude.sets.difference),
    "symmetric_difference": _alike(prelude.sets.either_not_both),
    "copy": _alike(prelude.sets.set_of),
    "isdisjoint": prelude.sets.isdisjoint,
    "issubset": prelude.sets.issubset,
    "issuperset": prelude.sets.issuperset,
}
_OF_CHANGING_SET: dict[str, object] = {
    "add": prelude.sets.add,
    "discard": prelude.sets.discard,
    "pop": prelude.sets.pop,
    "remove": prelude.sets.remove,
    "update": prelude.sets.update,
    "clear": prelude.lists.clear,
    "difference_update": prelude.sets.discard_all,
    "intersection_update": prelude.sets.keep_only,
    "symmetric_difference_update": prelude.sets.toggle_all,
}
_OF_PSET: dict[str, object] = {
    "add": _alike(prelude.sets.pset_add),
    "discard": _alike(prelude.sets.pset_discard),
    "remove": _alike(prelude.sets.pset_remove),
    "union": _alike(prelude.sets.pset_union),
    "issubset": Native(lambda cx, members, other: _pset_within(cx, members, other)),
    "issuperset": Native(lambda cx, members, other: _pset_within(cx, other, members)),
}
_OF_DICT: dict[str, object] = {
    "get": prelude.dicts.get,
    "pop": prelude.dicts.pop,
    "setdefault": prelude.dicts.setdefault,
    "update": prelude.dicts.update,
    "keys": _view(KEYS),
    "values": _view(VALUES),
    "items": _view(ITEMS),
}
_OF_COUNTER: dict[str, object] = {
    "copy": Counter,
    "most_common": prelude.counters.most_common,
    "total": prelude.counters.total,
    "update": prelude.counters.update,
}
_OF_DEQUE: dict[str, object] = {
    "append": prelude.deques.append,
    "appendleft": prelude.deques.appendleft,
    "extend": prelude.deques.extend,
    "pop": prelude.deques.pop,
    "popleft": prelude.deques.popleft,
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
    DICT: _OF_DICT | {"copy": prelude.dicts.dict_of},
    DEFAULTDICT: _OF_DICT,
    COUNTER: _OF_DICT | _OF_COUNTER,
    DEQUE: _OF_DEQUE,
}
