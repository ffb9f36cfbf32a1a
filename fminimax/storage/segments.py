"""A segment: sorted records of a key and a code, and then a checksum for each block of them.

    | key, big-endian | code, big-endian | x count        | CRC-32, big-endian | x blocks

A code is (index of the value) * span + (haste - least). A search reads keys unchecked, and then checks the blocks on
both sides of where it ended. In an undamaged file only one pair of neighbours can lie on both sides of a key, so
whatever led the search there, its answer is true, and that includes "not here".
"""

import os
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from mmap import mmap
from typing import IO, Any, NamedTuple
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from fminimax.errors import StorageError
from fminimax.game import Value
from fminimax.packing.entries import Ints, Words
from fminimax.packing.tables import Chunk
from fminimax.scores import Score

BLOCK = 512  # records
_CHUNK = 512 * BLOCK


class Segment(NamedTuple):
    """Its label, where it starts among the packed bytes, and the form of its codes."""

    stage: int | None
    partition: int
    partitions: int
    start: int
    records: int
    code_bytes: int
    least: int
    span: int


class Values(list[Value]):
    """The distinct values of a file, in the order in which they were met. 1 and 1.0 are distinct."""

    def __init__(self) -> None:
        self._places: dict[tuple[type, Value], int] = {}

    def place(self, value: Value) -> int:
        """The index of a value, which is added if it is new."""
        place = self._places.setdefault((type(value), value), len(self))
        if place == len(self):
            self.append(value)
        return place


def key_bytes(bits: int) -> int:
    """The bytes of a stored key."""
    return max(1, -(-bits // 8))


def write_segment(
    file: IO[bytes], label: tuple[int | None, int, int], start: int, chunk: Chunk, bits: int, values: Values
) -> tuple[Segment, int]:
    """Write a chunk that is not empty, and return its segment and its size. A sorted chunk is not sorted again."""
    places = np.array([values.place(value) for value, _ in chunk.scores], np.int64)
    hastes = np.array([haste for _, haste in chunk.scores], np.int64)
    least, span = int(hastes.min()), int(hastes.max() - hastes.min()) + 1
    table = (places * span + hastes - least).astype(np.uint64)
    code_bytes = key_bytes(int(table.max()).bit_length())
    keys, codes = _sorted(chunk.keys, table[chunk.codes], bits, 8 * code_bytes)
    width, checks = key_bytes(bits) + code_bytes, []
    for first in range(0, len(keys), _CHUNK):
        part = slice(first, first + _CHUNK)
        data = np.hstack(
            [_big_endian(keys[part], key_bytes(bits)), _big_endian(codes[part, None], code_bytes)]
        ).tobytes()
        for offset in range(0, len(data), BLOCK * width):
            checks.append(_checksum(data[offset : offset + BLOCK * width], start + first * width + offset))
        file.write(data)
    file.write(b"".join(checks))
    return Segment(*label, start, len(keys), code_bytes, least, span), len(keys) * width + 4 * len(checks)


def _sorted(keys: Words, codes: Words, bits: int, code_bits: int) -> tuple[Words, Words]:
    if _ascending(keys):
        return keys, codes
    if bits + code_bits <= 64:  # sorting numbers is several times faster than finding their order
        joined = keys[:, 0] << np.uint64(code_bits) | codes
        joined.sort()
        keys, codes = (joined >> np.uint64(code_bits))[:, None], joined & np.uint64((1 << code_bits) - 1)
    else:
        order = np.argsort(keys[:, 0]) if keys.shape[1] == 1 else np.lexsort(keys.T)
        keys, codes = keys[order], codes[order]
    if not _ascending(keys):
        raise ValueError("a segment holds the same key twice")
    return keys, codes


def _ascending(keys: Words) -> bool:
    rises = keys[1:, 0] > keys[:-1, 0]
    for word in keys.T[1:]:
        rises = (word[1:] > word[:-1]) | (word[1:] == word[:-1]) & rises
    return bool(rises.all())


def _big_endian(words: Words, size: int) -> NDArray[np.uint8]:
    """The low `size` bytes of each row of words."""
    return np.ascontiguousarray(words[:, ::-1], ">u8").view(np.uint8)[:, -size:]


def _words(rows: NDArray[np.uint8]) -> Words:
    """The inverse of `_big_endian`."""
    padded = np.zeros((len(rows), -(-rows.shape[1] // 8) * 8), np.uint8)
    padded[:, -rows.shape[1] :] = rows
    return np.ascontiguousarray(padded.view(">u8")[:, ::-1], np.uint64)


def _checksum(block: bytes, offset: int) -> bytes:
    """It starts from the block's offset, so that a whole block in the wrong place fails too."""
    return crc32(block, offset & 0xFFFFFFFF).to_bytes(4, "big")


class Mapped:
    """The segments of one file, which start at `base` in it. Nothing is returned from a block that fails its check."""

    def __init__(self, name: str, file: IO[bytes], data: mmap, base: int, bits: int, values: Sequence[Value]) -> None:
        self._name, self._data, self._base, self._values = name, data, base, values
        self._key_bytes = key_bytes(bits)
        self._descriptor = os.dup(file.fileno())
        self._written = self._stamp()

    def __del__(self, close: Any = os.close) -> None:
        close(self._descriptor)

    def score(self, segment: Segment, key: int) -> Score | None:
        """The score of one key, if it is there."""
        self._check_unchanged()
        size, width = self._key_bytes, self._key_bytes + segment.code_bytes
        data, first, wanted = self._data, self._base + segment.start, key.to_bytes(size, "big")
        offsets = range(first, first + segment.records * width, width)
        index = bisect_left(offsets, wanted, key=lambda offset: data[offset : offset + size])
        self.check(segment, {max(index - 1, 0) // BLOCK, min(index, segment.records - 1) // BLOCK})
        if index == segment.records or data[offsets[index] : offsets[index] + size] != wanted:
            return None
        return self._score(segment, int.from_bytes(data[offsets[index] + size : offsets[index] + width], "big"))

    def scores(self, segment: Segment, keys: Words) -> tuple[Ints, list[Score]]:
        """For each key an index into the list of scores, or -1. Keys in order are found fastest."""
        self._check_unchanged()
        size, rows, last = self._key_bytes, self._rows(segment), segment.records - 1
        wanted = np.zeros((len(keys), rows.shape[1]), np.uint8)
        wanted[:, :size] = _big_endian(keys, size)
        stored, sought = (each.view(f"S{rows.shape[1]}")[:, 0] for each in (rows, wanted))
        index = np.searchsorted(stored, sought)
        below, above = np.maximum(index - 1, 0), np.minimum(index, last)
        self.check(segment, np.union1d(below // BLOCK, above // BLOCK).tolist())
        if not (((index == 0) | (stored[below] < sought)) & ((index > last) | (stored[above] >= sought))).all():
            raise self._damaged()
        records = rows[above]
        found = (records[:, :size] == wanted[:, :size]).all(axis=1)
        places = np.full(len(keys), -1)
        places[found], scores = self._decoded(segment, records[found])
        return places, scores

    def chunks(self, segment: Segment, most: int = _CHUNK) -> Iterator[Chunk]:
        """Its records in order, `most` at a time."""
        for first in range(0, segment.records, most):
            self._check_unchanged()
            records = self._rows(segment)[first : first + most]
            self.check(segment, range(first // BLOCK, -(-(first + len(records)) // BLOCK)))
            yield Chunk(_words(records[:, : self._key_bytes]), *self._decoded(segment, records))

    def check(self, segment: Segment, blocks: Iterable[int] | None = None) -> None:
        """Raise StorageError unless these blocks, or all, are as they were written."""
        data, first = self._data, self._base + segment.start
        width = self._key_bytes + segment.code_bytes
        end = first + segment.records * width
        for block in range(-(-segment.records // BLOCK)) if blocks is None else blocks:
            offset = first + block * BLOCK * width
            checksum = _checksum(data[offset : min(offset + BLOCK * width, end)], offset - self._base)
            if checksum != data[end + 4 * block : end + 4 * block + 4]:
                raise self._damaged()

    def _rows(self, segment: Segment) -> NDArray[np.uint8]:
        width = self._key_bytes + segment.code_bytes
        rows = np.frombuffer(self._data, np.uint8, segment.records * width, self._base + segment.start)
        return rows.reshape(-1, width)

    def _decoded(self, segment: Segment, records: NDArray[np.uint8]) -> tuple[Ints, list[Score]]:
        codes = _words(records[:, self._key_bytes :])[:, 0]
        distinct = np.unique(codes)
        return np.searchsorted(distinct, codes), [self._score(segment, code) for code in distinct.tolist()]

    def _score(self, segment: Segment, code: int) -> Score:
        place, haste = divmod(code, segment.span)
        if place >= len(self._values):
            raise self._damaged()
        return self._values[place], segment.least + haste

    def _stamp(self) -> tuple[int, int]:
        status = os.fstat(self._descriptor)
        return status.st_size, status.st_mtime_ns

    def _check_unchanged(self) -> None:
        """Copying a file over this one would put other records, or none, behind the same addresses."""
        if self._stamp() != self._written:
            raise StorageError(f"{self._name} has been written to since it was opened. Load it again.")

    def _damaged(self) -> StorageError:
        return StorageError(f"{self._name} is damaged: a checksum fails. Copy it again, or solve the game again.")
