"""What a mutable object holds, as a value that can be hashed and compared."""

import dis
from collections import OrderedDict
from collections.abc import Collection, Hashable, Iterable
from functools import lru_cache
from itertools import chain
from types import BuiltinFunctionType, FunctionType, ModuleType
from typing import Any

from fminimax.core.provenance import attributes_in

_CLASS_TESTS = frozenset({"isinstance", "type", "__class__", "NotImplemented", "vars", "__dict__"})
_DEEPEST = 60
_ATOMS = frozenset({int, str, bytes, type(None)})
_CONSTANTS = type, FunctionType, BuiltinFunctionType, ModuleType


class _Opaque(Exception):
    """The object is too large or too deep, or will not say what it holds."""


def overrides(item: object, method: str) -> bool:
    """Whether the class of `item` has a `method` other than the one that every object has."""
    return getattr(type(item), method) is not getattr(object, method)


def compares_all(item: object) -> bool:
    """Whether the `__eq__` of `item` plainly compares every attribute that it has, and looks at nothing else."""
    method = type(item).__eq__
    if not isinstance(method, FunctionType):
        return False
    held, names = set(attributes_in(item)), set(method.__code__.co_names)
    harmless = _CLASS_TESTS.union(cls.__name__ for cls in type(item).__mro__)
    is_whole = held <= names or not names.isdisjoint(("vars", "__dict__"))
    return is_whole and names <= held | harmless and not _computes(method)


@lru_cache(maxsize=64)
def _computes(function: FunctionType) -> bool:
    steps = dis.get_instructions(function)
    return any(step.opname.startswith(("BINARY", "UNARY_NEG", "UNARY_INV", "MAKE_", "CONTAINS")) for step in steps)


def snapshot(item: object, most: int, ignored: Collection[int] = (), ordered: bool = True) -> Hashable | None:
    """Equal for objects of the same types and contents. None if `item` has over `most` parts, or hides them.

    Instances are read as `copy` reads them. One that holds nothing is a marker, and equals only itself. Parts whose
    `id` is in `ignored` are left out. Unless `ordered`, the order of a dict counts only if it is an OrderedDict.

    >>> snapshot([1, {2}], 10) == snapshot([1, {2}], 10) != snapshot([1, {3}], 10)
    True
    """
    instances: dict[int, tuple[int, object]] = {}  # each is kept alive, so that its id stays its own

    def each(parts: Iterable[Any], depth: int) -> tuple[Hashable, ...]:
        nonlocal most
        parts = tuple(parts)
        most -= len(parts)
        if most < 0 or depth > _DEEPEST:
            raise _Opaque
        return tuple([part if type(part) in _ATOMS else frozen(part, depth + 1) for part in parts])

    def entries(mapping: Any, items: Iterable[tuple[Any, Any]]) -> list[tuple[Any, Any]]:
        """They are sorted before they are read, since instances are numbered in the order in which they are met."""
        if ordered or isinstance(mapping, OrderedDict) or not isinstance(mapping, dict):
            return list(items)
        return sorted(items, key=lambda item: repr(item[0]))

    def frozen(part: Any, depth: int) -> Any:
        kind = type(part)
        if kind in (bool, float, complex):
            return kind, repr(part)
        if id(part) in ignored:
            return None
        if kind in (list, tuple):
            return kind, each(part, depth)
        if kind in (set, frozenset):
            return kind, frozenset(each(part, depth))
        if kind is dict:
            return kind, each(chain.from_iterable(entries(part, part.items())), depth)
        if isinstance(part, _CONSTANTS):
            return part
        if id(part) in instances:
            return object, instances[id(part)][0]
        instances[id(part)] = len(instances), part
        try:
            recipe = part.__reduce_ex__(4)
        except Exception as error:
            raise _Opaque from error
        if isinstance(recipe, str):
            return kind, recipe
        if depth > 1 and not overrides(part, "__eq__") and recipe[1:] == ((kind,), None, None, None):
            return kind, part
        listed, items = (*recipe, None, None, None)[3:5]
        return kind, each([*recipe[1:3], list(listed or ()), entries(part, items or ())], depth)

    try:
        return each([item], 0)
    except _Opaque:
        return None
