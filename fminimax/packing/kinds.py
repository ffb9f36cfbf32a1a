"""The containers that states are made of, and how to take each apart and put it together."""

import dataclasses
import inspect
from collections.abc import Iterable, Sequence
from enum import Enum
from functools import cached_property, lru_cache
from types import FunctionType, MemberDescriptorType
from typing import Any, NamedTuple

import pyrsistent
from pyrsistent import PClass, PMap, PRecord, PSet, PVector, pmap, pset, pvector

from fminimax.core.frozen import Composite
from fminimax.core.provenance import behaves_otherwise, declared_in, is_custom, lives_in


class Vacancy(Enum):
    """The part of a pmap for a key that it lacks."""

    VACANT = "vacant"


VACANT = Vacancy.VACANT


class Keys(tuple[Any, ...]):
    """The keys of a pmap. A loop over it tells the key 1 from the key True, so those are not the same here."""

    def __eq__(self, other: object) -> bool:
        return self is other or (super().__eq__(other) is True and repr(self) == repr(other))

    def __ne__(self, other: object) -> bool:
        return not self == other

    __hash__ = tuple.__hash__


class Kind(NamedTuple):
    """A container's class, and the names of its parts if they have any. For a pmap, the keys that it may have."""

    cls: type
    names: tuple[Any, ...] | None = None

    def parts(self, value: Any) -> Sequence[Any]:
        """The parts of a container of this kind, in order."""
        if isinstance(value, Composite):
            return value._parts()
        if self.names is None or issubclass(self.cls, tuple):
            return tuple(value)
        if issubclass(self.cls, PMap):
            return [value.get(name, VACANT) for name in self.names]
        return [getattr(value, name) for name in self.names]

    def build(self, parts: Sequence[Any]) -> Any:
        """The container with these parts."""
        if issubclass(self.cls, Composite):
            return self.cls._of(self.names, parts)
        if self.names is None:
            return _BUILDERS.get(self.cls, self.cls)(parts)
        if issubclass(self.cls, tuple):
            return tuple.__new__(self.cls, parts)
        named = dict(zip(self.names, parts, strict=True))
        if dataclasses.is_dataclass(self.cls):  # its constructor has seen these values before, and may change them
            record = object.__new__(self.cls)
            for name, part in named.items():
                object.__setattr__(record, name, part)
            return record
        if self.cls is PMap:
            return pmap({name: part for name, part in named.items() if part is not VACANT})
        return self.cls(**named)

    @property
    def is_set(self) -> bool:
        return self.cls in (frozenset, set, PSet)

    def can_equal(self, other: "Kind") -> bool:
        """Whether Python may call a container of this kind equal to one of the other."""
        pair = self, other
        if all(issubclass(kind.cls, PMap) for kind in pair):
            needed = {name for kind in pair if kind.cls is not PMap for name in kind.names or ()}
            return all(needed <= set(kind.names or ()) for kind in pair)
        if all(issubclass(kind.cls, PClass) for kind in pair):
            return issubclass(self.cls, other.cls) or issubclass(other.cls, self.cls)
        return (
            self == other
            or all(kind.is_set for kind in pair)
            or all(issubclass(kind.cls, tuple) or kind == VECTOR for kind in pair)
        )


TUPLE, LIST, STRING, VECTOR = Kind(tuple), Kind(list), Kind(str), Kind(PVector)
FROZENSET, SET, PSET = Kind(frozenset), Kind(set), Kind(PSet)

_BUILDERS: dict[type, Any] = {str: "".join, PVector: pvector, PSet: pset}
_PLAIN: dict[type, Kind] = {kind.cls: kind for kind in (TUPLE, LIST, STRING, FROZENSET, SET, PSET)} | {
    type(pvector()): VECTOR
}


def kind_of(value: object) -> Kind | None:
    """The kind of a container that is nothing more than its parts, or None."""
    if isinstance(value, Composite):
        return Kind(type(value), value._names())
    if type(value) is PMap or isinstance(value, PRecord):
        kind = class_kind(type(value))
        if kind is None:
            return pmap_kind(value) if type(value) is PMap else None
        return kind if len(value) == len(kind.names or ()) else None
    cls: type = type(value)
    kind = class_kind(cls)
    if isinstance(value, PClass) and kind and not all(hasattr(value, name) for name in kind.names or ()):
        return None
    return None if kind and kind.names and _holds_more(value, kind.names) else kind


def pmap_kind(keys: Iterable[Any]) -> Kind:
    """The kind of a pmap that may have these keys."""
    return Kind(PMap, Keys(sorted(dict.fromkeys(keys), key=_key_order)))


def _key_order(key: Any) -> tuple[int, Any]:
    """The cells of a board come in their natural order, which is the quickest to look up."""
    if type(key) is tuple:
        return 1, [_key_order(part) for part in key]
    return (0, key) if type(key) is int else (2, repr(key))


@lru_cache(maxsize=256)
def class_kind(cls: type) -> Kind | None:
    """The kind of a class whose instances are made from their parts alone, and are equal when those are."""
    if cls in _PLAIN:
        return _PLAIN[cls]
    if issubclass(cls, Enum) or is_custom(type(cls), "__call__"):
        return None
    allowed = ["__new__"] if issubclass(cls, tuple) else _OF_DATACLASSES if dataclasses.is_dataclass(cls) else []
    if any(is_custom(cls, name) for name in _HOOKS if name not in allowed):
        return None
    if issubclass(cls, tuple) and hasattr(cls, "_fields") and cls.__new__ is not tuple.__new__:
        return Kind(cls, cls._fields)
    if dataclasses.is_dataclass(cls):
        fields, options = dataclasses.fields(cls), cls.__dataclass_params__  # type: ignore[attr-defined]
        plain = options.frozen and options.eq and all(field.compare for field in fields)
        names = tuple(field.name for field in fields)
        return Kind(cls, names) if plain and _holds_only(cls, names) else None
    if issubclass(cls, PClass | PRecord):
        declared = declared_fields(cls)
        return Kind(cls, tuple(declared)) if all(map(_is_plain_field, declared.values())) else None
    return None


def builds_itself(cls: type) -> bool:
    """Whether the constructor of a record does more than to keep its arguments."""
    fields = getattr(cls, "__dataclass_fields__", {})
    return any(is_custom(cls, name) for name in ("__new__", "__init__", "__post_init__")) or any(
        callable(field.default_factory) or not field.init for field in fields.values()
    )


def declared_fields(cls: Any) -> dict[str, Any]:
    """The `field()` declarations of a PClass or PRecord, and none for another class."""
    name = "_pclass_fields" if issubclass(cls, PClass) else "_precord_fields"
    return dict(getattr(cls, name)) if issubclass(cls, PClass | PRecord) else {}


def is_symbol(value: object) -> bool:
    """Whether a value is an atom that states may hold beside ints."""
    return value is None or isinstance(value, bool | Enum) or type(value) in (str, float, bytes)


def unmixed(value: Any) -> Any:
    """The plain string or container that an enum member equals, if its class mixes one in. Otherwise the value."""
    if isinstance(value, Enum):
        if isinstance(value, str):
            return str.__str__(value)
        for cls in tuple, frozenset, list, set:
            if isinstance(value, cls):
                return cls(cls.__iter__(value))
    return value


def computes_as_int(cls: type) -> bool:
    """Whether a class is int or bool, or extends int and changes none of its arithmetic, as an IntEnum does."""
    return issubclass(cls, int) and not behaves_otherwise(cls)


_HOOKS = (
    *("__new__", "__init__", "__post_init__", "__invariant__", "__eq__", "__ne__", "__lt__", "__le__", "__gt__"),
    *("__ge__", "__getattr__", "__getattribute__", "__getitem__", "__iter__", "__len__", "__bool__", "__contains__"),
    *("__reversed__", "__class__", "_make", "evolver"),
)
_OF_DATACLASSES = ["__init__", "__post_init__", "__getitem__", "__iter__", "__len__", "__bool__", "__contains__"]


def _holds_more(record: object, names: tuple[str, ...]) -> bool:
    """Whether a record's constructor gave it attributes beside its fields."""
    held, cls = getattr(record, "__dict__", {}), type(record)
    more = [name for name in held if name not in names and not isinstance(declared_in(cls, name), cached_property)]
    return bool(more) and builds_itself(cls)


def _holds_only(cls: type, names: tuple[str, ...]) -> bool:
    """Whether a dataclass extends no built-in type, and no descriptor stands between it and its fields."""
    declared = [inspect.getattr_static(cls, name, None) for name in names]
    return inspect.getattr_static(cls, "__new__") is object.__new__ and not any(
        inspect.isdatadescriptor(each) and not isinstance(each, MemberDescriptorType) for each in declared
    )


def _is_plain_field(field: Any) -> bool:
    """A field with a factory or an invariant runs code on every change."""
    hooks = field._factory, field.invariant
    return all(isinstance(hook, FunctionType) and lives_in(hook, pyrsistent) and not hook.__closure__ for hook in hooks)
