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

from pyrsistent import PClass, PMap, PSet

from fminimax.notation import State

_NOTHING, _NUMBER, _TEXT, _MEMBER, _SET, _SEQUENCE = range(6)  # values of different sorts come in this order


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
    """A plain call. The compiler writes it out for each pair of types, so that tests of type are constants."""
    return function(one, other)


def _precedes(one: Any, other: Any) -> Any:
    """Whether `one` comes first. The two are not equal."""
    if _sort(one) != _sort(other):
        return _sort(one) < _sort(other)
    if isinstance(one, int | float | str):
        return one < other
    if isinstance(one, Enum):
        return one.name < other.name
    if isinstance(one, frozenset | PSet | PMap):  # the first is the one with the least member that the other lacks
        ours, theirs = _members(one), _members(other)
        return any(all(by_type(_precedes, own, rival) for rival in theirs - ours) for own in ours - theirs)
    ours, theirs = _parts(one), _parts(other)
    for own, rival in zip(ours, theirs):  # noqa: B905
        if own != rival:
            return by_type(_precedes, own, rival)
    return len(ours) < len(theirs)


def _sort(value: Any) -> int:
    if value is None:
        return _NOTHING
    if isinstance(value, int | float):
        return _NUMBER
    if isinstance(value, str):
        return _TEXT
    if isinstance(value, Enum):
        return _MEMBER
    return _SET if isinstance(value, frozenset | PSet | PMap) else _SEQUENCE


def _members(value: Any) -> Any:
    return frozenset(value.items() if isinstance(value, PMap) else value)


def _parts(value: Any) -> Any:
    cls: type = type(value)
    names = _field_names(cls)
    return value if names is None else tuple(getattr(value, name) for name in names)


@lru_cache(maxsize=256)
def _field_names(cls: Any) -> tuple[str, ...] | None:
    if dataclasses.is_dataclass(cls):
        return tuple(field.name for field in dataclasses.fields(cls) if field.compare)
    return tuple(sorted(cls._pclass_fields)) if issubclass(cls, PClass) else None
