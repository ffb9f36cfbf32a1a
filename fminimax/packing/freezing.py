"""Mutable values to their frozen forms and back. Values that hold and share the same freeze to equal forms."""

import sys
from collections import Counter, OrderedDict, defaultdict, deque
from collections.abc import Collection, Iterable
from enum import Enum
from functools import lru_cache
from numbers import Number
from types import BuiltinFunctionType, FunctionType, ModuleType, SimpleNamespace
from typing import Any

import pyrsistent as pyr

from fminimax.core.frozen import ARRAY, Alias, Frozen, FrozenList
from fminimax.core.provenance import attributes_in, is_plain_class, pickles_plainly
from fminimax.packing.kinds import kind_of
from fminimax.packing.learning import stable_order
from fminimax.zobrist import ZobristBoard

_ATOMS = frozenset({int, bool, float, str, bytes, type(None)})
_DICTS = dict, Counter, defaultdict, OrderedDict
_CONSTANTS = Number, str, bytes, range, type, FunctionType, BuiltinFunctionType, ModuleType, ZobristBoard
_COLLECTIONS = tuple, frozenset, pyr.PClass, pyr.PMap, pyr.PSet, pyr.PVector, pyr.PList, pyr.PBag, pyr.PDeque


def freeze(value: Any, outside: Collection[object] = ()) -> Any:
    """The frozen form of `value`, or TypeError. The order of a dict counts only if it is an OrderedDict.

    outside: objects that it may not hold, since a copy would not do for them.

    >>> freeze([{"b": 1, "a": [2]}]), freeze([1]) == freeze([1]) != freeze((1,))
    ([{'b': 1, 'a': [2]}], True)
    """
    return value if type(value) in _ATOMS else _Freezer(outside).one(value)


def thaw(form: Any, made: list[Any] | None = None) -> Any:
    """A new value with this frozen form. Each list, dict, set and object in it is added to `made`.

    >>> rows = thaw(freeze([[0]] * 2))
    >>> rows, rows[0] is rows[1]
    ([[0], [0]], True)
    """
    cls, made = type(form), [] if made is None else made
    if cls in _ATOMS or isinstance(form, Enum):
        return form
    if cls is FrozenList:
        made.append(items := list[Any]())
        items += _thawed(form.items, made)
        return items
    if cls is Frozen:
        return _filled(form, made)
    if cls is Alias:
        return made[form.number]
    if cls is tuple:
        return tuple(_thawed(form, made))
    return _rebuilt(form, lambda parts: _thawed(parts, made))


def key_order(keys: Iterable[Any]) -> list[Any]:
    """Keys in the order of a frozen dict: their own, if they are ints, strings and tuples that can be sorted."""
    keys = list(keys)
    if all(map(_is_simple, keys)):
        try:
            return sorted(keys)
        except TypeError:
            pass
    return sorted(keys, key=lambda key: stable_order(_outline(key)))


@lru_cache(maxsize=256)
def is_object_class(cls: type) -> bool:
    """Whether the instances of a class are frozen as the attributes that they have."""
    return cls is SimpleNamespace or (is_plain_class(cls) and pickles_plainly(cls))


class _Freezer:
    def __init__(self, outside: Collection[object]) -> None:
        self._outside = outside
        self._numbers: dict[int, int] = {}
        self._met: list[Any] = []  # kept alive, so that their ids stay their own

    def each(self, parts: Iterable[Any]) -> tuple[Any, ...]:
        return tuple([part if type(part) in _ATOMS else self.one(part) for part in parts])

    def one(self, value: Any) -> Any:
        cls: type = type(value)
        if cls is tuple:
            return self.each(value)
        if isinstance(value, Enum):
            return value
        if id(value) in self._numbers:
            return Alias(self._numbers[id(value)])
        if cls is list:
            self._meet(value)
            return FrozenList(self.each(value))
        if cls in _DICTS:
            self._meet(value)
            keys = list(value) if cls is OrderedDict else key_order(value)
            names = (cls, value.default_factory) if cls is defaultdict else (cls,)
            places = {key: at for at, key in enumerate(keys)}
            order = () if keys == list(value) else tuple(places[key] for key in value)
            return Frozen(names, (self.each(keys), self.each([value[key] for key in keys])), order)
        if cls in (set, frozenset):
            return self._set(value)
        if cls is deque:
            self._meet(value)
            return Frozen((deque, value.maxlen), (self.each(value),))
        if "numpy" in sys.modules and cls is sys.modules["numpy"].ndarray and value.dtype.kind in "biufU":
            return self._array(value)
        if kind_of(value):
            return _rebuilt(value, self.each)
        if is_object_class(cls) and not isinstance(value, _CONSTANTS):
            return self._object(value)
        if not _is_immutable(value):
            raise TypeError(
                f"a state holds a {cls.__name__}, which cannot be compared by its content. States may hold lists, "
                "dicts, sets, deques, NumPy arrays, immutable values, and objects of classes with no `__getstate__`, "
                "`__reduce__`, `__new__` or `__setattr__` of their own"
            )
        return value

    def _meet(self, value: Any) -> None:
        self._numbers[id(value)] = len(self._met)
        self._met.append(value)

    def _set(self, members: Any) -> Any:
        is_plain = all(_outline(member) is member for member in members)
        if is_plain and type(members) is frozenset:
            return members
        if type(members) is set:
            self._meet(members)
        return Frozen((type(members),), (frozenset(members) if is_plain else self.each(key_order(members)),))

    def _object(self, value: Any) -> Frozen:
        if any(value is other for other in self._outside):
            raise TypeError(
                f"a state holds a {type(value).__name__} that the rules also name from outside it, and its copy would "
                "be another object. Make it an enum member, compare it by an __eq__, or put a copy in the state"
            )
        self._meet(value)
        held = attributes_in(value)
        names = sorted(held)
        return Frozen((type(value), *names), self.each([held[name] for name in names]))

    def _array(self, array: Any) -> Frozen:
        if any(type(other) is type(array) and sys.modules["numpy"].shares_memory(array, other) for other in self._met):
            raise TypeError("a state holds two views of one array. Keep the array, and take the views as needed")
        self._meet(array)
        cells = array.ravel().tolist()
        if array.dtype.kind == "f":  # whole numbers pack far better
            cells = [int(cell) if cell.is_integer() else cell for cell in cells]
        return Frozen((ARRAY, array.dtype.str, array.shape), (FrozenList(tuple(cells)),))


def _thawed(parts: Iterable[Any], made: list[Any]) -> list[Any]:
    return [part if type(part) in _ATOMS else thaw(part, made) for part in parts]


def _filled(form: Frozen, made: list[Any]) -> Any:
    """A value is in `made` before its parts are, since they may refer to it."""
    (cls, *rest), parts = form.names, form.parts
    value: Any
    if cls is frozenset:
        return frozenset(_thawed(parts[0], made))
    if cls == ARRAY:
        import numpy as np

        made.append(value := np.array(parts[0].items, rest[0]).reshape(rest[1]))
    elif cls in _DICTS:
        made.append(value := cls(*rest))
        for key, item in form.in_order(_thawed(parts[0], made), _thawed(parts[1], made)):
            value[key] = item
    elif cls is set:
        made.append(value := set[Any]())
        value.update(_thawed(parts[0], made))
    elif cls is deque:
        made.append(value := deque[Any](maxlen=rest[0]))
        value.extend(_thawed(parts[0], made))
    else:
        made.append(value := cls.__new__(cls))
        for name, part in zip(rest, _thawed(parts, made), strict=True):
            object.__setattr__(value, name, part)
    return value


def _rebuilt(value: Any, change: Any) -> Any:
    """An immutable value, with `change` made to its parts if it is a record or a persistent container."""
    kind = kind_of(value)
    if kind is None or kind.is_set:
        return value
    old = kind.parts(value)
    new = change(old)
    return value if all(one is other for one, other in zip(old, new, strict=True)) else kind.build(new)


def _is_immutable(value: Any) -> bool:
    """Whether a value that cannot be taken apart is known never to change, so that copies of a state may share it."""
    if isinstance(value, _COLLECTIONS):
        return all(freeze(part) == part for part in _held(value))
    is_scalar = "numpy" in sys.modules and isinstance(value, sys.modules["numpy"].generic)
    return is_scalar or type(value) is object or isinstance(value, _CONSTANTS)


def _held(collection: Any) -> Iterable[Any]:
    if isinstance(collection, pyr.PClass):
        return attributes_in(collection).values()
    return collection.items() if isinstance(collection, pyr.PMap) else collection


def _outline(key: Any) -> Any:
    """A key to sort by, in which each object is its class and its atoms. One with no object in it is itself."""
    cls: type = type(key)
    if cls in _ATOMS:
        return key
    if cls is frozenset:
        return key if all(_outline(member) is member for member in key) else frozenset(map(_outline, key))
    if kind_of(key) or not is_object_class(cls):
        return _rebuilt(key, lambda parts: list(map(_outline, parts)))
    return cls.__name__, *sorted(item for item in attributes_in(key).items() if type(item[1]) in _ATOMS)


def _is_simple(key: Any) -> bool:
    return type(key) in (int, str, bool) or (type(key) is tuple and all(map(_is_simple, key)))
