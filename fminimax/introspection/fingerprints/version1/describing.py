"""Text for any value, which is the same in every process. Stored solutions hold digests of it, so it may not change."""

import dataclasses
import os
import re
import sys
from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Set
from decimal import Decimal
from enum import Enum
from fractions import Fraction
from functools import cached_property
from hashlib import sha256
from importlib.machinery import EXTENSION_SUFFIXES
from types import BuiltinMethodType, FunctionType, MemberDescriptorType, MethodType, MethodWrapperType, ModuleType
from typing import Any

from pyrsistent import PDeque, PList, PVector

from fminimax.core.recursion import Call, run
from fminimax.game import Game

_LIBRARIES = ("cytoolz", "fminimax", "numba", "numpy", "pvectorc", "pyrsistent", "toolz")
_RULE_PACKAGES = ("fminimax.games", "fminimax.adapters")
_STANDARD_FOLDER = os.path.dirname(os.__file__)
# pyrsistent's vector has other names where its C extension is missing.
_SAME = {"pvectorc": "pyrsistent", "python_pvector": "pvector", "PythonPVector": "PVector"}
_ATOMS: dict[type, Callable[[Any], str]] = {
    **dict.fromkeys((type(None), bool, float, complex, str, bytes, range, Decimal), ascii),
    int: hex,
    Fraction: lambda value: f"{value.numerator:x}/{value.denominator:x}",
    re.Pattern: lambda value: f"pattern {value.pattern!a} {value.flags}",
}


def digest(text: str) -> str:
    """A short text that stands for a long one."""
    return sha256(text.encode("utf-8", "surrogatepass")).hexdigest()[:32]


def is_library(item: type | FunctionType | ModuleType) -> bool:
    """Whether it belongs to Python, to a library that rules are built from or to a C extension, and so goes by name."""
    if isinstance(item, FunctionType):
        if re.match("<(?!frozen)", item.__code__.co_filename):
            return False
        module = item.__globals__
    else:
        module = getattr(item if isinstance(item, ModuleType) else sys.modules.get(item.__module__), "__dict__", {})
    name, file = module.get("__name__") or "", module.get("__file__") or ""
    package = name.partition(".")[0]
    if package in sys.stdlib_module_names and (not file or file.startswith(_STANDARD_FOLDER)):
        return True
    return (package in _LIBRARIES and not name.startswith(_RULE_PACKAGES)) or file.endswith(tuple(EXTENSION_SUFFIXES))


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


class Describer:
    """Describes data in full. Users' functions, classes, modules and other objects are left to `refer`.

    `is_scratch(name, value)` says which values to leave out. The name is that of an attribute, or empty.
    """

    def __init__(self, refer: Callable[[Any], str], is_scratch: Callable[[str, Any], bool], top: bool = True) -> None:
        self._refer, self._is_scratch = refer, is_scratch
        self._known: dict[int, tuple[Any, str]] = {}  # holds each value, so that its id stays its own
        # Sets are put in order before `refer` sees their members, since what it answers may depend on the order.
        self._sorter = Describer(_name, is_scratch, top=False) if top else self

    def __call__(self, value: Any) -> str:
        return run(self._described(value))

    def _described(self, value: Any) -> Call[str]:
        if type(value) in _ATOMS:
            return _ATOMS[type(value)](value)
        if self._is_scratch("", value):
            return "scratch"
        if id(value) not in self._known:
            self._known[id(value)] = value, "itself"
            parts = self._parts(value)
            if parts is None:
                self._known[id(value)] = value, self._refer(value)
            else:
                words = []
                for part in parts:
                    atom = _ATOMS.get(type(part))
                    words.append(atom(part) if atom else (yield self._described(part)))
                self._known[id(value)] = value, digest(",".join(words))
        return self._known[id(value)][1]

    def _parts(self, value: Any) -> Iterable[Any] | None:
        cls = type(value)
        if cls in (tuple, list):
            return [cls.__name__, *value]
        if isinstance(value, type | ModuleType):
            return [_name(value)] if is_library(value) else None
        if isinstance(value, FunctionType):
            return _library_function(value) if is_library(value) else None
        if isinstance(value, Enum):
            return [cls, value.value]
        if isinstance(value, Game):
            return None
        contents = self._contents(value)
        if is_library(cls):
            return _library_object(value) if contents is None else [cls, *contents]
        if contents is None and all("__eq__" not in vars(base) for base in cls.__mro__[:-1]):
            return None
        held = attributes_of(value)
        if dataclasses.is_dataclass(value):
            held |= {field.name: getattr(value, field.name, None) for field in dataclasses.fields(value)}
        kept = [name for name in sorted(held) if not self._is_scratch(name, held[name])]
        # What a container keeps beside its contents, such as a pmap's buckets, depends on the hash seed.
        own = [(name, held[name]) for name in kept if contents is None or not name.startswith("_")]
        return [cls, *(contents or ()), *own]

    def _contents(self, value: Any) -> list[Any] | None:
        """What is in a container. The order of a set or a mapping may depend on the hash seed, so it does not count."""
        if isinstance(value, defaultdict):  # merely reading one adds empty entries
            factory = value.default_factory
            empty = factory in (int, bool, str, tuple, list, set, frozenset, dict)
            kept = {key: item for key, item in value.items() if not empty or type(item) is not factory or item}
            return [factory, kept]
        if isinstance(value, Mapping):
            return [part for key in sorted(value, key=self._sorter) for part in (key, value[key])]
        for atom in int, float, str, bytes:
            if isinstance(value, atom):
                return list(atom.__getnewargs__(value))  # type: ignore[arg-type]
        if isinstance(value, Set):
            return sorted(value, key=self._sorter)
        return list(value) if isinstance(value, tuple | list | deque | bytearray | PVector | PList | PDeque) else None


def _name(item: Any) -> str:
    """The name of a function, class or module, or that of an object's class. A library's has its package too."""
    if not isinstance(item, type | FunctionType | BuiltinMethodType | ModuleType):
        return _name(type(item))
    if not isinstance(item, BuiltinMethodType) and not is_library(item):
        return "module" if isinstance(item, ModuleType) else item.__name__
    package = (getattr(item, "__module__", None) or "").partition(".")[0].lstrip("_")
    return f"{_SAME.get(package, package)}.{_SAME.get(item.__name__, item.__name__)}"


def _library_function(function: FunctionType) -> list[Any]:
    if hasattr(function, "__wrapped__"):
        return [function.__wrapped__, *([function.registry] if hasattr(function, "registry") else [])]
    return [_name(function), *closure_of(function).values()]


def closure_of(function: FunctionType) -> dict[str, Any]:
    """A function's closure variables that have a value."""
    values = {}
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
        try:
            values[name] = cell.cell_contents
        except ValueError:
            continue
    return values


def _library_object(value: Any) -> list[Any]:
    cls = type(value)
    if isinstance(value, MethodType):
        return ["method", value.__func__, value.__self__]
    if isinstance(value, BuiltinMethodType | MethodWrapperType):
        if value.__self__ is None or isinstance(value.__self__, ModuleType):
            return [_name(value)]
        return ["method", value.__name__, value.__self__]
    if isinstance(value, property):
        return ["property", value.fget]
    if isinstance(value, cached_property):
        return ["property", value.func]
    if all(hasattr(value, name) for name in ("func", "args", "keywords")):  # partial and curry
        return [cls, value.func, value.args, value.keywords]
    if isinstance(value, staticmethod | classmethod):
        return [cls, value.__func__]
    if hasattr(value, "cache_info") or hasattr(value, "py_func"):  # lru_cache and Numba leave the results as they are
        return [value.__wrapped__]
    if cls.__module__ == "numpy" and hasattr(value, "tobytes"):
        data = value.tolist() if value.dtype.hasobject else sha256(value.tobytes()).hexdigest()
        return ["array", value.dtype.str, value.shape, data]
    if isinstance(value, Iterator):
        return [cls]
    try:
        recipe = value.__reduce_ex__(4)
    except Exception:
        return [cls]
    if isinstance(recipe, str):
        return [cls, recipe]
    return [cls, *(list(part) if isinstance(part, Iterator) else part for part in recipe[1:])]
