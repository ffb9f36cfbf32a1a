"""The NumPy arrays in the state of an adapted game, and their scalars, which can be compared but not computed with.

An array is a Row: the list of its cells, where it starts in them, its shape, the class of its scalars, the least and
greatest number that a cell holds (None for bools), and whether it is a view. A cell of floats holds an int.
A scalar is a Row of NumPy's own class, around a plain number.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from fminimax.compiler import prelude
from fminimax.compiler.data.numbers import is_number
from fminimax.compiler.ir.context import Context
from fminimax.compiler.ir.flow import splitting
from fminimax.compiler.ir.values import FALSE, ZERO, Bound, Known, Row, Value, type_in, variants_in
from fminimax.packing.kinds import Kind

NDARRAY = Kind(np.ndarray, ("_cells", "_start", "_shape", "_type", "_range", "_is_view"))

_OF_ARRAYS: dict[str, Callable[..., Any]] = {
    "__getitem__": prelude.arrays.item,
    "__setitem__": prelude.arrays.set_item,
    "__len__": prelude.arrays.length,
    "__iter__": prelude.arrays.each_item,
    "__contains__": prelude.arrays.contains,
    "__bool__": prelude.arrays.no_truth,
    "__copy__": prelude.arrays.copy,
}
_LARGEST = 1 << 31  # within this, NumPy compares ints with floats as exactly as Python does
_BY_INDEXING = (
    "NumPy compiles only for indexing and comparing cells. Use loops, and int(...) of a cell to compute with it"
)


def is_numpy(value: Value) -> bool:
    """Whether a value may be an array or a scalar."""
    return any(isinstance(one, Row) and issubclass(one.kind.cls, np.ndarray | np.generic) for one in variants_in(value))


def new_array(cx: Context, cells: Value, dtype: np.dtype[Any], shape: tuple[int, ...]) -> Value:
    if not (shape and dtype.isnative and (dtype.kind in "biu" or dtype == np.float64)):
        cx.refuse(f"an array of {dtype} with the shape {shape} does not compile. Use ints, bools or float64, or lists")
    limits = np.iinfo(np.int64 if dtype.kind in "bf" else dtype)
    bounds = None if dtype.kind == "b" else (max(int(limits.min), -_LARGEST), min(int(limits.max), _LARGEST))
    return Row(NDARRAY, (cells, ZERO, Known(shape), Known(dtype.type), Known(bounds), FALSE))


@splitting
def scalar_of(cx: Context, cls: Any, number: Value) -> Value:
    return Row(Kind(cls.value, ("_number",)), (number,))


@splitting
def number_in(cx: Context, value: Value) -> Value:
    """The plain number in a scalar. Any other value is returned as it is."""
    return value.items[0] if isinstance(value, Row) and issubclass(value.kind.cls, np.generic) else value


def compared(cx: Context, value: Value) -> Value:
    """One side of a comparison with a scalar, as a plain number. NumPy would compare a sequence item by item."""
    number = number_in(cx, value)
    return number if all(map(is_number, variants_in(number))) else cx.refuse(_BY_INDEXING)


def as_verdict(cx: Context, holds: Value) -> Value:
    """The result of such a comparison. NumPy's bools add up otherwise than Python's."""
    return scalar_of(cx, Known(np.bool_), holds)


def special_method(value: Value, name: str) -> Callable[..., Any] | None:
    """What stands in for a special method of an array or a scalar."""
    if not (isinstance(value, Row) and is_numpy(value)):
        return None
    return _OF_ARRAYS.get(name) if value.kind == NDARRAY else prelude.arrays.truth if name == "__bool__" else None


def attribute(cx: Context, value: Row, name: str) -> Value:
    parts = dict(zip(value.kind.names or (), value.items, strict=True))
    if cx.in_prelude and name in parts:
        return parts[name]
    if value.kind == NDARRAY and name in ("shape", "size"):
        return parts["_shape"] if name == "shape" else cx.inline(prelude.arrays.size, value)
    if value.kind == NDARRAY and name == "copy":
        return Bound(Known(prelude.arrays.copy), value)
    return cx.refuse(f"`{type_in(value).__name__}.{name}` does not compile. {_BY_INDEXING}")
