"""Keys as rows of big-endian bytes, which compare as the keys do."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from fminimax.packing.entries import Words

Rows: TypeAlias = NDArray[np.uint8]


def bytes_for(bits: int) -> int:
    """The bytes of a stored key or code."""
    return max(1, -(-bits // 8))


def comparable(keys: Words) -> NDArray[Any]:
    """One item for each key, which NumPy sorts and searches in the order of the keys."""
    return keys[:, 0] if keys.shape[1] == 1 else as_strings(big_endian(keys, 8 * keys.shape[1]))


def as_strings(rows: Rows) -> NDArray[np.bytes_]:
    """A view of each row as one item."""
    return rows.view(f"S{rows.shape[1]}")[:, 0]


def big_endian(words: NDArray[Any], size: int) -> Rows:
    """The low `size` bytes of each row of words, which has its low word first."""
    return side_by_side(np.ascontiguousarray(words[:, ::-1], ">u8").view(np.uint8)[:, -size:])


def words_of(rows: Rows) -> Words:
    """The inverse of `big_endian`."""
    padding = np.zeros((len(rows), -rows.shape[1] % 8), np.uint8)
    return np.ascontiguousarray(side_by_side(padding, rows).view(">u8")[:, ::-1], np.uint64)


def side_by_side(*parts: Rows) -> Rows:
    """`np.hstack`, but several times faster for short rows, since it moves each as one item."""
    rows, start = np.empty((len(parts[0]), sum(part.shape[1] for part in parts)), np.uint8), 0
    for part in parts:
        if size := part.shape[1]:
            rows[:, start : start + size].view(f"V{size}")[:] = part.view(f"V{size}")
        start += size
    return rows
