"""Whether code is the user's or a library's. A name alone never decides it, since any module can take any name."""

import collections
import dataclasses
import enum
import os
import sys
import sysconfig
import traceback
from abc import ABCMeta
from functools import lru_cache
from importlib.machinery import EXTENSION_SUFFIXES
from pathlib import Path
from types import FrameType, FunctionType, MappingProxyType, ModuleType, NoneType
from typing import Any, Generic

import pyrsistent

_LIBRARIES = ("chess", "cytoolz", "easyAI", "numba", "numpy", "pyrsistent", "toolz")
_IMMUTABLE = 1 << 8  # the flag of a class that is written in C
_STANDARD_FOLDER = os.path.dirname(os.__file__)
_DATA: list[type] = [int, float, str, bytes, tuple, list, set, frozenset, dict, collections.deque, pyrsistent.PMap]
_PMAP_VIEWS: list[type] = [type(pyrsistent.pmap().values()), type(pyrsistent.pmap().items())]
_KNOWN = {
    base
    for cls in (
        *(*_DATA, bool, NoneType, range, MappingProxyType, type({}.keys()), type({}.values()), type({}.items())),
        *_PMAP_VIEWS,
        *(collections.Counter, collections.defaultdict, collections.OrderedDict),
        *(enum.IntEnum, enum.StrEnum, enum.IntFlag, enum.EnumType, ABCMeta),
        *(pyrsistent.PClass, pyrsistent.PRecord, pyrsistent.PSet, pyrsistent.PVector, type(pyrsistent.pvector())),
    )
    for base in cls.__mro__
}
_CONTAINER_METHODS = {"__contains__", "__getitem__", "__iter__", "__len__", "__reversed__"}
_HARMLESS = {  # these make, show or store a value, or act on it alone, which the compiler leaves to Python
    *("__new__", "__init__", "__doc__", "__module__", "__slots__", "__annotations__", "__dict__", "__weakref__"),
    *("__firstlineno__", "__static_attributes__", "__abstractmethods__", "_abc_impl", "__parameters__"),
    *("__orig_bases__", "__repr__", "__str__", "__format__", "__reduce__", "__getnewargs__"),
    *("__neg__", "__pos__", "__invert__", "__abs__", "__bool__"),
}
_PERSISTENT: list[type] = [pyrsistent.PClass, pyrsistent.PMap, pyrsistent.PSet, pyrsistent.PVector]
_PERSISTENT += [type(pyrsistent.pvector())]
_ATTRIBUTE_HOOKS = "__getattr__", "__getattribute__", "__setattr__", "__delattr__", "__class__", "__del__"
_PICKLE_HOOKS = "__reduce__", "__reduce_ex__", "__getstate__", "__setstate__", "__getnewargs__", "__new__"


def is_library(item: type | FunctionType | ModuleType | FrameType) -> bool:
    """Whether code is part of Python, fminimax, a C extension or a library to build rules with. All else is the user's.

    That includes a user's own chess.py or code.py. Stored digests depend on this answer, so it must not change.
    """
    if isinstance(item, FunctionType | FrameType):
        module = item.f_globals if isinstance(item, FrameType) else item.__globals__
    else:
        module = getattr(item if isinstance(item, ModuleType) else sys.modules.get(item.__module__), "__dict__", {})
    if isinstance(item, type) and not item.__flags__ & _IMMUTABLE and item.__qualname__.partition(".")[0] not in module:
        return False  # a class that `exec` or `make_dataclass` made may claim a module that it is not in
    package, file = (module.get("__name__") or "").partition(".")[0], module.get("__file__") or ""
    if package in sys.stdlib_module_names:
        return file.startswith(_STANDARD_FOLDER) or (not file and module.get("__spec__") is not None)
    is_known = package in _LIBRARIES and "-packages" in file
    return is_known or package == "fminimax" or file.endswith(tuple(EXTENSION_SUFFIXES))


def failing_line(error: BaseException) -> str:
    """A line for a message: the last place in the traceback that is in the first of the user's files, if any is."""
    steps = (step for step in traceback.walk_tb(error.__traceback__) if not is_library(step[0]))
    frames = traceback.StackSummary.extract(steps)
    own = [frame for frame in frames if frame.filename == frames[0].filename]
    return f"\n  at {own[-1].filename}, line {own[-1].lineno}: {own[-1].line}".rstrip(": ") if own else ""


def lives_in(function: FunctionType, module: ModuleType) -> bool:
    """Whether a function's code is in this module's file or, for a package, under its folder."""
    return _is_within(function.__code__.co_filename, module)


def is_installed(function: FunctionType) -> bool:
    """Whether a function belongs to the standard library or to an installed package."""
    file = function.__code__.co_filename
    folders = map(sysconfig.get_path, ("stdlib", "purelib", "platlib"))
    return file.startswith("<frozen ") or any(map(Path(file).is_relative_to, folders))


def is_custom(cls: type, name: str) -> bool:
    """Whether a class has this attribute from neither a class that the compiler knows nor a standard class builder."""
    owner = next((base for base in cls.__mro__ if name in vars(base)), object)
    return owner not in _KNOWN and not _is_generated(vars(owner)[name], name)


def behaves_otherwise(cls: type) -> bool:
    """Whether a class redefines an operation of the built-in type that it extends, or is a container of its own."""
    added = {name for base in cls.__mro__ if base not in _KNOWN for name in vars(base)} - _HARMLESS
    operations = _CONTAINER_METHODS.union(*(vars(base) for base in _DATA if added and issubclass(cls, base)))
    return any(is_custom(cls, name) for name in added & operations)


def declared_in(cls: type, name: str, default: Any = None) -> Any:
    """An attribute as a class or its nearest base holds it, with no descriptor run."""
    return next((vars(base)[name] for base in cls.__mro__ if name in vars(base)), default)


@lru_cache(maxsize=1024)
def is_plain_class(cls: type) -> bool:
    """Whether a class is written in Python all the way down to `object`, so that its instances are their attributes."""
    makers = (vars(base).get("__new__") for base in cls.__mro__[:-1] if base is not Generic)
    return (
        not cls.__flags__ & _IMMUTABLE
        and all(maker is None or isinstance(maker, staticmethod) for maker in makers)
        and not {enum.Enum, *_PERSISTENT, *_PMAP_VIEWS}.intersection(cls.__mro__)
    )


def hook_of(cls: type) -> str | None:
    """The name of a method by which a class steps in where its attributes are used, or its instances end."""
    return next((name for name in _ATTRIBUTE_HOOKS if is_custom(cls, name)), None)


def pickles_plainly(cls: type) -> bool:
    """Whether `pickle` takes the instances of a class for just what they hold."""
    return not hook_of(cls) and not any(is_custom(cls, name) for name in _PICKLE_HOOKS)


def copies_plainly(cls: type) -> bool:
    """The same for `deepcopy`."""
    return pickles_plainly(cls) and not is_custom(cls, "__deepcopy__")


def attributes_in(instance: object) -> dict[str, Any]:
    """All that an instance of a plain class holds, in its dict and its slots."""
    state = object.__getstate__(instance)
    return {**(state[0] or {}), **state[1]} if type(state) is tuple else dict(state or {})  # type: ignore[call-overload]


@lru_cache(maxsize=1024)
def _is_within(file: str, module: ModuleType) -> bool:
    home = Path(module.__file__ or "")
    return Path(file).is_relative_to(home.parent if hasattr(module, "__path__") else home)


def _is_generated(method: object, name: str) -> bool:
    """Whether `namedtuple`, `dataclass` or `Enum` put this method into a class, under this name."""
    function = method.__func__ if isinstance(method, staticmethod | classmethod) else method
    if not isinstance(function, FunctionType):
        return False
    if lives_in(function, enum):
        return True
    if name in ("__getstate__", "__setstate__"):
        return lives_in(function, dataclasses)
    if function.__code__.co_filename == "<string>":
        is_of_dataclass = function.__code__.co_qualname == f"__create_fn__.<locals>.{name}"
        return is_of_dataclass or (name == "__new__" and function.__globals__.get("_tuple_new") is tuple.__new__)
    return lives_in(function, collections) and function.__code__.co_qualname == f"namedtuple.<locals>.{name}"
