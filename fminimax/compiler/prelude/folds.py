"""Functions that use up an iterable: `any`, `sum`, `min`, `sorted` and their kin."""

import operator
import sys
from typing import Any

from fminimax.compiler.ir.values import UNORDERED, Absent, iterator
from fminimax.compiler.prelude.primitives import (
    any_order,
    choose,
    has_order,
    in_sorted_order,
    is_exactly,
    is_pair,
    present,
    refuse,
    sortable,
    throw,
    tied,
)

_COMPENSATED = float if sys.version_info < (3, 14) else int | float  # what `sum` adds to a float with extra care
_COMPENSATES = sys.version_info >= (3, 12)


def any_of(items: Any) -> bool:
    for item in any_order(items):  # noqa: SIM110
        if item:
            return True
    return False


def has_any(items: Any) -> bool:
    for _ in any_order(items):
        return True
    return False


def all_of(items: Any) -> bool:
    return not any_of(not item for item in items)


def sum_(items: Any, /, start: Any = 0) -> Any:
    if isinstance(start, str):
        raise TypeError
    total, lost, is_plain = start, 0.0, is_exactly(start, int, float)
    for item in any_order(items):
        total, lost = _added(total, lost, item)
        if _COMPENSATES and not is_exactly(item, int, bool, float):
            is_plain = False
    if _COMPENSATES and lost and not is_plain:  # Python may have stopped taking care at a number of another type
        raise ValueError
    return total + lost if _COMPENSATES and isinstance(total, float) and lost and lost - lost == 0 else total


def _added(total: Any, lost: Any, item: Any) -> Any:
    new = total + item
    if _COMPENSATES and isinstance(total, float) and isinstance(item, _COMPENSATED):
        return new, lost + ((total - new) + item if abs(total) >= abs(item) else (item - new) + total)
    return new, lost


def prod(items: Any, *, start: Any = 1) -> Any:
    for item in items:
        start = start * item
    return start


def reduce_(function: Any, items: Any, result: Any = Absent) -> Any:
    for item in items:
        result = item if result is Absent else function(present(result), item)
    return present(result)


def min_(*items: Any, key: Any = None, default: Any = Absent) -> Any:
    return extreme(_rivals(items, default), key, default, lambda new, old: new < old)


def max_(*items: Any, key: Any = None, default: Any = Absent) -> Any:
    return extreme(_rivals(items, default), key, default, lambda new, old: new > old)


def min_all(items: Any, *, key: Any = None) -> Any:
    return min(_several(items), key=key)


def max_all(items: Any, *, key: Any = None) -> Any:
    return max(_several(items), key=key)


def _rivals(arguments: Any, default: Any) -> Any:
    if len(arguments) != 1 and default is not Absent:
        raise TypeError
    return arguments[0] if len(arguments) == 1 else arguments


def _several(arguments: Any) -> Any:
    if len(arguments) < 2:  # a single argument would be looped over
        raise TypeError
    return arguments


def extreme(items: Any, key: Any, default: Any, beats: Any) -> Any:
    best: Any = Absent
    if key is None:
        for item in any_order(items):
            best = item if best is Absent else choose(beats(item, present(best)), item, present(best))
        return when_empty(default) if best is Absent else present(best)
    for item in items:
        pair = key(item), item
        best = pair if best is Absent else choose(beats(pair[0], present(best)[0]), pair, present(best))
    return when_empty(default) if best is Absent else present(best)[1]


def when_empty(default: Any) -> Any:
    return throw(ValueError) if default is Absent else present(default)


def next_(items: Any, default: Any = Absent) -> Any:
    is_generator = isinstance(items, iterator)
    for item in items if is_generator else refuse("`next` compiles only for a generator. Use an index"):
        return item
    return present(default)


def sorted_(source: Any, *, key: Any = None, reverse: Any = False) -> Any:
    """An insertion sort: stable, and the quickest for a handful of items."""
    if key is None and is_exactly(reverse, bool) and not reverse and (members := in_sorted_order(source)) is not None:
        return list(members)
    items = tuple(source)
    if (
        is_pair(items) and key is None and is_exactly(reverse, bool) and not reverse
    ):  # as of the ends of an edge. It needs no loop.
        is_falling = items[1] < items[0]
        return [choose(is_falling, items[1], items[0]), choose(is_falling, items[0], items[1])]
    operator.index(reverse)
    pairs = list(sortable([(item, None) if key is None else (key(item), item) for item in items]))
    for end in range(1, len(pairs)):
        moving, at = pairs[end], end
        while at > 0 and (pairs[at - 1][0] < moving[0] if reverse else moving[0] < pairs[at - 1][0]):
            pairs[at] = pairs[at - 1]
            at -= 1
        pairs[at] = moving
    for at in range(1, len(pairs)):
        _check_neighbours(pairs[at - 1], pairs[at], has_order(items))
    return [pair[0] if key is None else pair[1] for pair in pairs]


def _check_neighbours(one: Any, other: Any, had_order: Any) -> None:
    """Two sorted (key, item) pairs must be in the order that any stable sort of any order of a set would give."""
    if one[0] == other[0]:
        if not had_order and one[1] != other[1]:
            tied()
    elif not isinstance(one[0], int) and not (one[0] < other[0] or other[0] < one[0]):
        tied()


def in_order(source: Any) -> Any:
    items = tuple(source)
    return items if has_order(items) else refuse(UNORDERED)
