"""One order for states of any type, by which `symmetric` and `Grid.canonical` choose among symmetric images.

Python's `<` will not do: it refuses None, enums and most records, and among sets it means "is a subset of". Where it is
a total order, as for tuples of ints or of strings, this one agrees with it.

The compiler reads this module as it reads any rules. Stored solutions hold its choices, so the order may never change.
"""

import dataclasses
from collections.abc import Callable, Sequence
from enum import Enum
from functools import lru_cache
from typing import Any

from pyrsistent import PClass, PMap, PSet, PVector

from fminimax.core.frozen import Composite
from fminimax.notation import State

_NOTHING, _NUMBER, _TEXT, _SEQUENCE, _SET, _RECORD, _OTHER = range(7)  # the sorts of value, in their order


def least(states: Sequence[State]) -> State:
    """The first of some states in this order.

    >>> least([("x", None), (None, "x")]), least([frozenset({1, 2}), frozenset({0, 3})])
    ((None, 'x'), frozenset({0, 3}))
    """
    best = states[0]
    for state in states:
        if state != best and by_type(_precedes, state, best):
            best = state
    return best


def by_type(function: Callable[[Any, Any], Any], one: Any, other: Any) -> Any:
    """A plain call, which the compiler writes out for each pair of types that the arguments can have.

    A pair for which it does not compile is refused only if it ever comes here.
    """
    return function(one, other)


def composite_parts(value: Composite) -> tuple[Any, tuple[Any, ...]]:
    """All that the frozen form of a mutable value is compared by. The compiler knows this function."""
    return value._names(), tuple(value._parts())


def _precedes(one: Any, other: Any) -> Any:
    """Whether `one` comes first. The two are not equal."""
    if (sort := _sort(one)) != (other_sort := _sort(other)):
        return sort < other_sort
    if sort in (_NUMBER, _TEXT, _OTHER):
        return one < other
    if sort == _SET:  # the first is the one with the least member that the other lacks
        ours, theirs = _members(one), _members(other)
        return any(all(by_type(_precedes, own, rival) for rival in theirs - ours) for own in ours - theirs)
    ours, theirs = _parts(one), _parts(other)
    for own, rival in zip(ours, theirs):  # noqa: B905
        if own != rival:
            break
    else:
        return len(ours) < len(theirs)
    return by_type(_precedes, own, rival)  # outside the loop, so that it is compiled once


def _sort(value: Any) -> int:
    if value is None:
        return _NOTHING
    if isinstance(value, int | float):
        return _NUMBER
    if isinstance(value, str):
        return _TEXT
    if isinstance(value, tuple | PVector):
        return _SEQUENCE
    if isinstance(value, frozenset | PSet | PMap):
        return _SET
    cls: type = type(value)
    return _OTHER if _field_names(cls) is None else _RECORD


def _members(value: Any) -> Any:
    return frozenset(value.items() if isinstance(value, PMap) else value)


def _parts(value: Any) -> Any:
    if isinstance(value, tuple | PVector):
        return value
    if isinstance(value, Composite):
        return composite_parts(value)
    cls: type = type(value)
    return cls.__name__, *[getattr(value, name) for name in _field_names(cls) or ()]


@lru_cache(maxsize=256)
def _field_names(cls: Any) -> tuple[str, ...] | None:
    """The attributes that tell apart the instances of a class of records, of enum members or of classes."""
    if issubclass(cls, Enum | type):
        return ("name",) if issubclass(cls, Enum) else ("__name__",)
    if dataclasses.is_dataclass(cls):
        return tuple(field.name for field in dataclasses.fields(cls) if field.compare)
    return tuple(sorted(cls._pclass_fields)) if issubclass(cls, PClass) else None
