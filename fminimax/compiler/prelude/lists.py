"""Changing a list, and the changed copies of a pvector."""

from typing import Any

from pyrsistent import pvector

from fminimax.compiler.ir.values import Absent
from fminimax.compiler.prelude.folds import in_order
from fminimax.compiler.prelude.primitives import any_order, hiding, pop_last, push, throw
from fminimax.compiler.prelude.ranges import clamped, slice_range
from fminimax.compiler.prelude.sequences import index


def extend(items: Any, more: Any) -> None:
    for item in any_order(tuple(more) if isinstance(more, list) else more):
        push(items, item)


def clear(items: Any) -> None:
    while items:
        pop_last(items)


def pop(items: Any, at: Any = Absent) -> Any:
    if at is Absent:
        return pop_last(items) if items else throw(IndexError)
    item = items[at]
    delete(items, at)
    return item


def delete(items: Any, at: Any) -> None:
    for place in range(range(len(items))[at], len(items) - 1):
        items[place] = items[place + 1]
    pop_last(items)


def set_slice(items: Any, start: Any, stop: Any, step: Any, source: Any) -> None:
    if not isinstance(items, list):
        raise TypeError
    size = len(items)
    new, places = in_order(source), slice_range(size, start, stop, step)
    if len(items) != size:  # the source has changed the list, and versions of Python differ on the result
        raise ValueError
    if len(new) == len(places):
        for at in range(len(new)):
            items[places.start + at * places.step] = new[at]
    elif places.step == 1:
        _refill(items, (*items[: places.start], *new, *items[max(places.start, places.stop) :]))
    else:
        raise ValueError


def delete_slice(items: Any, start: Any, stop: Any, step: Any) -> None:
    if not isinstance(items, list):
        raise TypeError
    places = slice_range(len(items), start, stop, step)
    _refill(items, [item for at, item in enumerate(items) if at not in places])


def _refill(items: Any, new: Any) -> None:
    clear(items)
    extend(items, new)


def insert(items: Any, at: Any, item: Any) -> None:
    place = clamped(at, len(items), 0, len(items))
    push(items, item)
    for later in range(len(items) - 1, place, -1):
        items[later] = items[later - 1]
    items[place] = item


def remove(items: Any, item: Any) -> None:
    delete(items, index(items, item))


def reverse(items: Any) -> None:
    _overwrite(items, tuple(items)[::-1])


def sort(items: Any, *, key: Any = None, reverse: Any = False) -> None:
    unsorted = tuple(items)
    _overwrite(items, hiding(items, lambda: sorted(unsorted, key=key, reverse=reverse)))


def _overwrite(items: Any, new: Any) -> None:
    for at, item in enumerate(new):
        items[at] = item


def vector_set(vector: Any, at: Any, item: Any) -> Any:
    items = list(vector)
    if at == len(items):
        items.append(item)
    else:
        items[at] = item
    return pvector(items)


def vector_mset(vector: Any, *pairs: Any) -> Any:
    for at in range(0, len(pairs), 2):
        vector = vector.set(pairs[at], pairs[at + 1])
    return vector


def vector_append(vector: Any, item: Any) -> Any:
    return pvector([*vector, item])


def vector_extend(vector: Any, more: Any) -> Any:
    return pvector([*vector, *more])


def vector_delete(vector: Any, at: Any) -> Any:
    items = list(vector)
    del items[at]
    return pvector(items)


def vector_remove(vector: Any, item: Any) -> Any:
    return vector_delete(vector, index(vector, item))
