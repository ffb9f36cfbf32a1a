"""A block: some positions in the order of their keys, as one Zstandard frame.

    | each key less the one before | codes | reals, if the coding has them |

Each column is cut into planes: the lowest byte of every number, then the next byte of every number, and so on. Making
blocks needs no access to the file that they are for, so any thread or process can do it.
"""

from collections.abc import Iterable
from functools import reduce
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fminimax.packing.entries import Ints, Words
from fminimax.storage.columns import Coding, Columns
from fminimax.storage.rows import Rows, bytes_for

MOST_RECORDS = 4096  # in a block that is read
RECORDS = 2048  # in one that is written. Twice as many take a tenth less room, and half as long again to look up.

_LEVEL = 1


class Blocks(NamedTuple):
    """Blocks end to end, and for each its first key, its number of records and its size in bytes."""

    data: NDArray[np.uint8]
    firsts: Words
    records: Ints
    sizes: Ints


class Run(NamedTuple):
    """Positions in the order of their keys. Their blocks may be made as they are asked for."""

    coding: Coding
    blocks: Iterable[Blocks]


def compressed(columns: Columns, coding: Coding, bits: int) -> Blocks:
    """The blocks of some sorted columns, whose keys have so many bits."""
    from numcodecs.zstd import compress  # slow to load, and a solution of the Python engine has no blocks

    keys, cuts = columns.keys, [*range(0, len(columns.keys), RECORDS), len(columns.keys)]
    firsts, differences = keys[::RECORDS].copy(), np.empty(keys.shape, np.uint64)
    np.subtract(keys[1:], keys[:-1], out=differences[1:])
    if not reduce(np.bitwise_or, differences[1:].T).all():
        raise ValueError("a segment holds the same key twice")
    differences[::RECORDS] = firsts
    parts = [_bytes(differences)[:, : bytes_for(bits)], _bytes(columns.codes[:, None])[:, : coding.code_bytes]]
    if columns.reals is not None:
        parts.append(_bytes(columns.reals[:, None]))
    frames = [compress(b"".join([part[a:b].T.tobytes() for part in parts]), _LEVEL) for a, b in pairwise(cuts)]
    sizes = np.array(list(map(len, frames)), np.int64)
    return Blocks(np.frombuffer(b"".join(frames), np.uint8), firsts, np.diff(cuts), sizes)


class Decoder:
    """Reads the blocks of one segment."""

    def __init__(self, coding: Coding, bits: int) -> None:
        from numcodecs.zstd import decompress

        self._decompress, self._place_bits = decompress, coding.place_bits
        self._key_end = bytes_for(bits)
        self._code_end = self._key_end + coding.code_bytes
        self._record_bytes = self._code_end + 8 * coding.has_reals

    def columns(self, frame: bytes, records: int) -> Columns:
        """A block's positions. A frame that holds more raises ValueError or RuntimeError, and takes no more memory."""
        planes = np.zeros((self._record_bytes, records), np.uint8)
        self._decompress(frame, planes)
        keys = _words(planes[: self._key_end])
        np.add.accumulate(keys, out=keys)
        reals = _words(planes[self._code_end :]).view(np.float64)[:, 0] if len(planes) > self._code_end else None
        codes = planes[self._key_end : self._code_end]
        return Columns(keys, codes[0] if len(codes) == 1 else _words(codes)[:, 0], reals, self._place_bits)


def _bytes(numbers: NDArray[Any]) -> Rows:
    return np.ascontiguousarray(numbers).view(np.uint8)


def _words(planes: Rows) -> Words:
    rows = np.zeros((planes.shape[1], len(planes) + -len(planes) % 8), np.uint8)
    for byte, plane in enumerate(planes):  # several times faster than assigning the transpose
        rows[:, byte] = plane
    return rows.view(np.uint64)
