"""Searching, comparing and joining sequences."""

import operator
from functools import reduce
from typing import Any

from fminimax.compiler.ir.values import Absent
from fminimax.compiler.prelude.folds import all_of, any_of
from fminimax.compiler.prelude.primitives import counted, throw
from fminimax.compiler.prelude.ranges import slice_range


def item_of(items: Any, at: Any) -> Any:
    return items[at]


def items_of(places: Any, items: Any) -> Any:
    """What `itemgetter(*places)` gives."""
    return items[places[0]] if len(places) == 1 else tuple([items[at] for at in places])


def attributes_of(names: Any, item: Any) -> Any:
    """What `attrgetter(*names)` gives."""
    found = tuple([reduce(getattr, name.split("."), item) for name in names])
    return found[0] if len(names) == 1 else found


def has_item(items: Any, wanted: Any) -> Any:
    return any_of(item == wanted for item in items)


def count(items: Any, wanted: Any) -> Any:
    found = counted(items, wanted)
    return sum(item == wanted for item in items) if found is None else found


def index(items: Any, wanted: Any, start: Any = Absent, stop: Any = Absent) -> Any:
    if start is not Absent:
        places = slice_range(len(items), operator.index(start), None if stop is Absent else operator.index(stop), None)
        return places.start + index((items[at] for at in places), wanted)
    for at, item in enumerate(items):
        if item == wanted:
            return at
    return throw(ValueError)


def same_items(one: Any, other: Any) -> Any:
    return len(one) == len(other) and all_of(one[at] == other[at] for at in range(len(one)))


def in_relation(one: Any, other: Any, relation: Any) -> Any:
    for at in range(min(len(one), len(other))):
        if one[at] != other[at]:
            return relation(one[at], other[at])
    return relation(len(one), len(other))


def joined(*parts: Any) -> Any:
    return [item for part in parts for item in part]


def repeated(items: Any, times: Any) -> Any:
    return [item for _ in range(times) for item in items]
