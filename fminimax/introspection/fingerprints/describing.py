"""Text for any value, which is the same in every process."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, MutableMapping, MutableSequence, MutableSet, Set
from contextlib import suppress
from decimal import Decimal
from enum import Enum
from fractions import Fraction
from functools import cached_property
from hashlib import sha256
from operator import length_hint
from types import BuiltinMethodType, FunctionType, MemberDescriptorType, MethodType, MethodWrapperType, ModuleType
from typing import Any

from pyrsistent import PBag, PDeque, PList, PMap, PVector

from fminimax.control.tasks import checkpoint
from fminimax.core.provenance import is_library
from fminimax.core.recursion import Call, run
from fminimax.game import Game
from fminimax.introspection.snapshot import overrides

SEQUENCES = tuple, MutableSequence, PVector, PList, PDeque

# pyrsistent's vector has other names where its C extension is missing.
_SAME = {"pvectorc": "pyrsistent", "python_pvector": "pvector", "PythonPVector": "PVector"}
_ATOMS: dict[type, Callable[[Any], str]] = {
    **dict.fromkeys((type(None), bool, float, complex, str, bytes, range, Decimal), ascii),
    int: hex,
    Fraction: lambda value: f"{value.numerator:x}/{value.denominator:x}",
    re.Pattern: lambda value: f"pattern {value.pattern!a} {value.flags}",
}


def digest(lines: Iterable[str]) -> str:
    """A short text that stands for a long one."""
    return sha256("\n".join(lines).encode("utf-8", "surrogatepass")).hexdigest()[:32]


def attributes_of(instance: object) -> dict[str, Any]:
    """What an object holds in its dict and its slots, without cached properties."""
    held = dict(getattr(instance, "__dict__", {}))
    for cls in type(instance).__mro__:
        for name, member in vars(cls).items():
            if isinstance(member, cached_property):
                held.pop(name, None)
            elif isinstance(member, MemberDescriptorType) and name[:2] != "__" and hasattr(instance, name):
                held[name] = getattr(instance, name)
    return held


def closure_of(function: FunctionType) -> dict[str, Any]:
    """A function's closure variables that have a value."""
    values = {}
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
        with suppress(ValueError):
            values[name] = cell.cell_contents
    return values


class Describer:
    """Describes data in full, and leaves code and objects that compare by identity to `refer`.

    Without `with_data`, all containers that can be changed have the same description, and `refer` also gets the
    user's objects that compare by value. With `most`, it raises OverflowError rather than read more items than that.
    """

    def __init__(self, refer: Callable[[Any], str], with_data: bool, most: int | None = None) -> None:
        self._refer, self._with_data, self._room = refer, with_data, most
        self._known: dict[int, tuple[Any, str]] = {}  # holds each value, so that its id stays its own
        # Sets are put in order before `refer` sees their members, since what it answers may depend on the order.
        self._sorter = self if refer is name_of else Describer(name_of, with_data)

    def __call__(self, value: Any) -> str:
        return run(self._described(value))

    def _described(self, value: Any) -> Call[str]:
        if type(value) in _ATOMS:
            return _ATOMS[type(value)](value)
        if not self._with_data and isinstance(value, MutableMapping | MutableSequence | MutableSet):
            return "data"
        if id(value) not in self._known:
            self._known[id(value)] = value, "itself"
            if self._room is not None:
                self._room -= length_hint(value)
                if self._room < 0:
                    raise OverflowError
            if (parts := self._parts(value)) is None:
                self._known[id(value)] = value, self._refer(value)
            else:
                words = []
                for part in parts:
                    checkpoint()
                    atom = _ATOMS.get(type(part))
                    words.append(atom(part) if atom else (yield self._described(part)))
                self._known[id(value)] = value, digest(words)
        return self._known[id(value)][1]

    def _parts(self, value: Any) -> Iterable[Any] | None:
        cls = type(value)
        if cls in (tuple, list):
            return [cls.__name__, *value]
        if isinstance(value, FunctionType) and is_library(value) and not (value.__closure__ or vars(value)):
            return [name_of(value)]  # as if it were written in C, which it may be in another installation
        if isinstance(value, type | ModuleType | FunctionType | Game):
            return None
        if isinstance(value, Enum):
            return [cls, value.value, *(item for item in vars(value).items() if not item[0].endswith("_"))]
        contents = self._contents(value)
        if is_library(cls):
            return _library_object(value) if contents is None else [cls, *contents]
        if contents is None and not (self._with_data and overrides(value, "__eq__")):
            return None
        held = attributes_of(value)
        if isinstance(value, PMap):  # its buckets depend on the hash seed
            held = {}
        return [cls, *(contents or ()), *(item for item in sorted(held.items()) if item[0] != "_pclass_frozen")]

    def _contents(self, value: Any) -> list[Any] | None:
        """What is in a container. The order of a set or a pmap depends on the hash seed, so it does not count."""
        if isinstance(value, Mapping):
            keys = sorted(value, key=self._sorter) if isinstance(value, PMap) else list(value)
            return [getattr(value, "default_factory", None), *(part for key in keys for part in (key, value[key]))]
        for atom in int, float, str, bytes:
            if isinstance(value, atom):
                return list(atom.__getnewargs__(value))  # type: ignore[arg-type]
        if isinstance(value, Set | PBag):
            return sorted(value, key=self._sorter)
        return [getattr(value, "maxlen", None), *value] if isinstance(value, SEQUENCES) else None


def name_of(item: Any) -> str:
    """The name of a function, class or module, or that of an object's class. A library's has its package too."""
    if not isinstance(item, type | FunctionType | BuiltinMethodType | ModuleType):
        return name_of(type(item))
    if not isinstance(item, BuiltinMethodType) and not is_library(item):
        return "module" if isinstance(item, ModuleType) else item.__name__
    package = (getattr(item, "__module__", None) or "").partition(".")[0].lstrip("_")
    return f"{_SAME.get(package, package)}.{_SAME.get(item.__name__, item.__name__)}"


def _library_object(value: Any) -> list[Any]:
    cls = type(value)
    if isinstance(value, MethodType):
        return ["method", value.__func__, value.__self__]
    if isinstance(value, BuiltinMethodType | MethodWrapperType):
        if value.__self__ is None or isinstance(value.__self__, ModuleType):
            return [name_of(value)]
        return ["method", value.__name__, value.__self__]
    if isinstance(value, property):
        return ["property", value.fget, value.fset]
    if isinstance(value, cached_property):
        return ["property", value.func]
    if all(hasattr(value, name) for name in ("func", "args", "keywords")):  # partial and curry
        return [cls, value.func, value.args, *(value.keywords or {}).items()]
    if isinstance(value, staticmethod | classmethod):
        return [cls, value.__func__]
    if hasattr(value, "cache_info") or hasattr(value, "py_func"):  # lru_cache and Numba leave the results as they are
        return [value.__wrapped__]
    if cls.__module__ == "numpy" and hasattr(value, "tobytes"):
        data = value.tolist() if value.dtype.hasobject else [sha256(value.tobytes()).hexdigest()]
        return ["array", str(value.dtype), value.shape, data]
    if isinstance(value, Iterator):
        return [cls]
    try:
        recipe = value.__reduce_ex__(4)
    except Exception:
        return [cls]
    if isinstance(recipe, str):
        return [cls, recipe]
    return [cls, *(list(part) if isinstance(part, Iterator) else part for part in recipe[1:])]
