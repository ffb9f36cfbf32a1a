"""Searching, comparing and joining sequences."""

from typing import Any

from fminimax.compiled.lowering.prelude.folds import all_of, any_of


def item_of(items: Any, at: Any) -> Any:
    return items[at]


def has_item(items: Any, wanted: Any) -> Any:
    return any_of(item == wanted for item in items)


def count(items: Any, wanted: Any) -> Any:
    return sum(item == wanted for item in items)


def index(items: Any, wanted: Any) -> Any:
    for at, item in enumerate(items):
        if item == wanted:
            return at
    raise ValueError


def same_items(one: Any, other: Any) -> Any:
    return len(one) == len(other) and all_of(one[at] == other[at] for at in range(len(one)))


def comes_first(one: Any, other: Any, or_equal: Any) -> Any:
    for at in range(min(len(one), len(other))):
        if one[at] != other[at]:
            return one[at] < other[at]
    return len(one) < len(other) + or_equal


def joined(*parts: Any) -> Any:
    return [item for part in parts for item in part]


def repeated(items: Any, times: Any) -> Any:
    return [item for _ in range(times) for item in items]
