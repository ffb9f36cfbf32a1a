"""Positions as rows of bytes in the order of their keys, which is most of the work of storing them.

    | key, big-endian | code, big-endian |

Making rows needs no access to the file that they are for, so any process can do it.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from fminimax.core.scores import Score
from fminimax.packing.entries import Ints, Words
from fminimax.packing.packed_scores import Chunk

Rows: TypeAlias = NDArray[np.uint8]


class Records(NamedTuple):
    """Each row's code is an index into `scores`."""

    rows: Rows
    scores: Sequence[Score]


def bytes_for(bits: int) -> int:
    """The bytes of a stored key or code."""
    return max(1, -(-bits // 8))


def records_of(chunk: Chunk, bits: int) -> Records:
    """The records of a chunk whose keys have so many bits."""
    return Records(sorted_rows(chunk.keys, chunk.codes, bits, len(chunk.scores)), chunk.scores)


def sorted_rows(keys: Words, codes: NDArray[Any], bits: int, kinds: int) -> Rows:
    """The rows of some distinct keys and their codes, which are below `kinds`."""
    code_bytes = bytes_for((kinds - 1).bit_length())
    if bits + 8 * code_bytes <= 64:  # sorting words is several times faster than finding their order
        joined = keys[:, :1] << np.uint64(8 * code_bytes)
        joined[:, 0] |= codes.astype(np.uint64)
        joined[:, 0].sort()
        _check_distinct(joined >> np.uint64(8 * code_bytes))
        return big_endian(joined, bytes_for(bits) + code_bytes)
    order = _order(keys, bits)
    keys, codes = keys.take(order, axis=0), codes.take(order)
    _check_distinct(keys)
    return side_by_side(big_endian(keys, bytes_for(bits)), big_endian(codes[:, None], code_bytes))


def recoded(rows: Rows, key_bytes: int, table: Rows) -> Rows:
    """The rows with table[code] in place of each code. It may overwrite them."""
    if rows.shape[1] == key_bytes + 1 and table.shape[1] == 1:
        rows[:, -1] = table[:, 0].take(rows[:, -1])
        return rows
    return side_by_side(rows[:, :key_bytes], table.take(words_of(rows[:, key_bytes:])[:, 0].view(np.int64), axis=0))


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


def _check_distinct(sorted_keys: Words) -> None:
    if (sorted_keys[1:] == sorted_keys[:-1]).all(axis=1).any():
        raise ValueError("a segment holds the same key twice")


def _order(keys: Words, bits: int) -> Ints:
    """A radix sort, low digit first. A digit is as many bits as fit in a word above a row's number."""
    row_bits = len(keys).bit_length()
    rows = np.arange(len(keys), dtype=np.uint64)
    order = None
    for low in range(0, bits, 64 - row_bits):
        word, shift = divmod(low, 64)
        digits = keys[:, word] >> np.uint64(shift)
        if shift and word + 1 < keys.shape[1]:
            digits |= keys[:, word + 1] << np.uint64(64 - shift)
        joined = (digits if order is None else digits.take(order)) << np.uint64(row_bits) | rows
        joined.sort()
        joined &= np.uint64((1 << row_bits) - 1)
        order = joined.view(np.int64) if order is None else order.take(joined.view(np.int64))
    return rows.view(np.int64) if order is None else order
