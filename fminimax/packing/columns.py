"""States that are nothing but whole numbers in a fixed arrangement, as the rows of a NumPy array."""

from collections.abc import Iterable, Iterator
from math import prod
from typing import Any

import numpy as np
from pyrsistent import PMap

from fminimax.core.frozen import Composite
from fminimax.packing.entries import Ints, Words, key_words
from fminimax.packing.kinds import STRING, Kind, kind_of
from fminimax.packing.layouts import Fields, Layout, Misfit, Number, Symbol

_ANY_INT64 = Number(-(2**63), 2**63 - 1)


def packed(layout: Layout, states: Iterable[Any]) -> Words:
    """The key of each state, or Misfit."""
    size = key_words(layout)
    keys = b"".join([layout.pack(state).to_bytes(8 * size, "little") for state in states])
    return np.frombuffer(keys, "<u8").reshape(-1, size)


def unpacked(layout: Layout, keys: Words) -> Iterator[Any]:
    """The state of each key. No work is done until the first is asked for."""
    data, size, unpack = keys.tobytes(), 8 * keys.shape[1], layout.unpack
    for start in range(0, len(data), size):
        yield unpack(int.from_bytes(data[start : start + size], "little"))


def layout_like(state: Any) -> Layout:
    """The layout of all states that differ from this one only in their ints, or Misfit if it holds anything else."""
    if isinstance(state, int):
        return _ANY_INT64
    if (kind := kind_of(state)) is None or not _is_row(kind):
        raise Misfit
    return Fields(kind, tuple(map(layout_like, kind.parts(state))))


def is_numeric(layout: Layout) -> bool:
    """Whether `as_rows` can take this layout."""
    if isinstance(layout, Number):
        return _ANY_INT64.low <= layout.low <= 2**63 - (1 << layout.bits)
    if isinstance(layout, Symbol):
        return all(isinstance(option, int) and abs(option) < 2**63 for option in layout.options)
    return isinstance(layout, Fields) and _is_row(layout.kind) and all(map(is_numeric, layout.parts))


def shape_of(layout: Layout) -> tuple[int, ...]:
    """The shape of one row. Parts that differ in shape are laid end to end.

    >>> shape_of(layout_like(((1, 2), (3, 4)))), shape_of(layout_like(((1, 2, 3), True)))
    ((2, 2), (4,))
    """
    if not isinstance(layout, Fields):
        return ()
    shapes = list(map(shape_of, layout.parts))
    return (len(shapes), *shapes[0]) if len(set(shapes)) == 1 else (sum(map(prod, shapes)),)


def as_rows(layout: Layout, keys: Words) -> Ints:
    """The numbers in each key of a numeric layout."""
    leaves, shift = list(_leaves(layout)), 0
    columns = np.zeros((len(leaves), len(keys)), np.int64)
    for leaf, column in zip(leaves, columns, strict=True):
        if leaf.bits:
            word, bit = divmod(shift, 64)
            digits = keys[:, word] >> np.uint64(bit)
            if bit + leaf.bits > 64:
                digits |= keys[:, word + 1] << np.uint64(64 - bit)
            column[:] = digits & np.uint64((1 << leaf.bits) - 1)
        column[:] = np.array(leaf.options, np.int64)[column] if isinstance(leaf, Symbol) else column + leaf.low
        shift += leaf.bits
    return columns.T.reshape(len(keys), *shape_of(layout))


def from_row(layout: Layout, numbers: Iterator[int]) -> Any:
    """The state that has these numbers, in order."""
    if isinstance(layout, Fields):
        return layout.kind.build([from_row(part, numbers) for part in layout.parts])
    return next(numbers)


def _leaves(layout: Any) -> Iterator[Number | Symbol]:
    if isinstance(layout, Fields):
        for part in layout.parts:
            yield from _leaves(part)
    else:
        yield layout


def _is_row(kind: Kind) -> bool:
    """Whether a container's parts have an order that its user knows."""
    return not (kind.is_set or kind == STRING or issubclass(kind.cls, PMap | Composite))
