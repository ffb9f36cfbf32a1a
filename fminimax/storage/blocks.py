"""A block: some positions in the order of their keys, compressed by Zstandard.

    | size of the first frame, or 0 | the first plane as a frame, or nothing | the other planes as a frame |

The columns are each key less the one before, the codes, and the reals if the coding has them. Each is cut into planes:
the lowest byte of every number, then the next byte of every number, and so on. Where keys lie far apart the first plane
is noise, and the others compress better without it.

Making blocks needs no access to the file that they are for, so any thread or process can do it.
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

MOST_RECORDS = 4096  # in a block

_LEVEL = 1
_SIZE_BYTES = 2
_WORTH_A_FRAME = 0.97  # of a block's size without it, since a second frame takes time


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


def compressed(columns: Columns, coding: Coding, bits: int, records: int) -> Blocks:
    """Some sorted columns, whose keys have so many bits, in blocks of so many records."""
    from numcodecs.zstd import compress  # slow to load, and a solution of the Python engine has no blocks

    keys, cuts = columns.keys, [*range(0, len(columns.keys), records), len(columns.keys)]
    firsts, differences = keys[::records].copy(), np.empty(keys.shape, np.uint64)
    np.subtract(keys[1:], keys[:-1], out=differences[1:])
    if not reduce(np.bitwise_or, differences[1:].T).all():
        raise ValueError("a segment holds the same key twice")
    differences[::records] = firsts
    parts = [_bytes(differences)[:, : bytes_for(bits)], _bytes(columns.codes[:, None])[:, : coding.code_bytes]]
    if columns.reals is not None:
        parts.append(_bytes(columns.reals[:, None]))

    def block(first: int, end: int, apart: bool) -> bytes:
        planes, cut = b"".join([part[first:end].T.tobytes() for part in parts]), (end - first) * apart
        lowest = compress(planes[:cut], _LEVEL) if apart else b""
        return b"".join([len(lowest).to_bytes(_SIZE_BYTES, "big"), lowest, compress(planes[cut:], _LEVEL)])

    spans = list(pairwise(cuts))
    apart = any(len(block(*span, True)) < _WORTH_A_FRAME * len(block(*span, False)) for span in spans[:1])
    blocks = [block(*span, apart) for span in spans]
    sizes = np.array(list(map(len, blocks)), np.int64)
    return Blocks(np.frombuffer(b"".join(blocks), np.uint8), firsts, np.diff(cuts), sizes)


class Decoder:
    """Reads the blocks of one segment."""

    def __init__(self, coding: Coding, bits: int) -> None:
        from numcodecs.zstd import decompress

        self._decompress, self._place_bits = decompress, coding.place_bits
        self._key_end = bytes_for(bits)
        self._code_end = self._key_end + coding.code_bytes
        self._record_bytes = self._code_end + 8 * coding.has_reals

    def columns(self, block: bytes, records: int) -> Columns:
        """A block's positions. A frame that holds more raises ValueError or RuntimeError, and takes no more memory."""
        planes = np.zeros((self._record_bytes, records), np.uint8)
        cut = _SIZE_BYTES + int.from_bytes(block[:_SIZE_BYTES], "big")
        if apart := int(cut > _SIZE_BYTES):
            self._decompress(block[_SIZE_BYTES:cut], planes[0])
        self._decompress(block[cut:], planes[apart:])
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
