"""A NumPy array that is used only by indexing. `data.arrays` says what its parts are."""

import math
from collections.abc import Iterator
from typing import Any

from fminimax.compiler.prelude.primitives import array_of, is_exactly, number_in, refuse, scalar_of


def item(array: Any, index: Any) -> Any:
    start, shape = _located(array, index)
    if shape:
        return array_of(array._cells, start, shape, array._type, array._range, True)
    return scalar_of(array._type, array._cells[start])


def set_item(array: Any, index: Any, given: Any) -> None:
    start, shape = _located(array, index)
    number = number_in(given)
    if shape or not is_exactly(number, int, bool, float):
        refuse("an array compiles only with one number set at a time. Use a loop")
    if array._range is None:
        array._cells[start] = bool(number)
        return
    low, high = array._range
    if number != int(number) or not low <= number <= high:
        raise ValueError
    array._cells[start] = int(number)


def _located(array: Any, index: Any) -> Any:
    """Where the cells at an index begin, and their shape."""
    places = index if is_exactly(index, tuple) else (index,)
    start, shape = array._start, array._shape
    for given in places:
        place = number_in(given)
        if not is_exactly(place, int) or isinstance(given, float):
            refuse("an array compiles only with ints for indexes. Use a loop")
        start, shape = start + range(shape[0])[place] * math.prod(shape[1:]), shape[1:]
    return start, shape


def length(array: Any) -> Any:
    return array._shape[0]


def size(array: Any) -> Any:
    return math.prod(array._shape)


def each_item(array: Any) -> Iterator[Any]:
    for at in range(len(array)):
        yield item(array, at)


def contains(array: Any, wanted: Any) -> Any:
    if not is_exactly(number_in(wanted), int, bool, float):
        refuse("`in` compiles for an array only with a number. Use a loop")
    return number_in(wanted) in _own_cells(array)


def copy(array: Any) -> Any:
    return array_of(_own_cells(array), 0, array._shape, array._type, array._range, False)


def _own_cells(array: Any) -> Any:
    return array._cells[array._start : array._start + size(array)]


def no_truth(array: Any) -> Any:
    refuse("the truth of an array does not compile. Use any(...) or all(...) over its cells")


def truth(scalar: Any) -> Any:
    return bool(number_in(scalar))
