"""A segment: sorted records of a key and a code, and then a checksum for each block of them.

    | key, big-endian | code, big-endian | x count        | CRC-32, big-endian | x blocks

A code is (index of the value) * span + (haste - least). A binary search reads keys unchecked, and then checks the
blocks of the two records between which it ended. If those are intact they are true neighbours with the key between
them, so the answer is right even if damage elsewhere steered the search, and even if the answer is "not here".
"""

import os
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from mmap import mmap
from typing import IO, Any, NamedTuple
from zlib import crc32

import numpy as np

from fminimax.core.scores import Score
from fminimax.errors import StorageError
from fminimax.game import Value
from fminimax.packing.entries import Ints, Words
from fminimax.packing.packed_scores import Chunk, numbered
from fminimax.storage.files import held_open
from fminimax.storage.rows import Records, Rows, big_endian, bytes_for, recoded, side_by_side, words_of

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


def write_segment(
    file: IO[bytes], label: tuple[int | None, int, int], start: int, records: Records, bits: int, values: Values
) -> tuple[Segment, int]:
    """Write some records, at least one, and return their segment and its size. It may overwrite their codes."""
    places = np.array([values.place(value) for value, _ in records.scores], np.int64)
    hastes = np.array([haste for _, haste in records.scores], np.int64)
    least, span = int(hastes.min()), int(hastes.max() - hastes.min()) + 1
    codes = places * span + hastes - least
    code_bytes = bytes_for(int(codes.max()).bit_length())
    rows = recoded(records.rows, bytes_for(bits), big_endian(codes[:, None], code_bytes))
    data, size = rows.reshape(-1).data, BLOCK * rows.shape[1]
    checks = b"".join([_checksum(data[offset : offset + size], start + offset) for offset in range(0, len(data), size)])
    file.writelines([data, checks])
    return Segment(*label, start, len(rows), code_bytes, least, span), len(data) + len(checks)


def _checksum(block: bytes | memoryview, offset: int) -> bytes:
    """It starts from the block's offset, so that a whole block in the wrong place fails too."""
    return crc32(block, offset & 0xFFFFFFFF).to_bytes(4, "big")


class Mapped:
    """The segments of one file, which start at `base` in it. Nothing is returned from a block that fails its check."""

    def __init__(self, file: IO[bytes], data: mmap, base: int, bits: int, values: Sequence[Value]) -> None:
        self._name, self._data, self._base, self._values = os.fspath(file.name), data, base, values
        self._key_bytes = bytes_for(bits)
        self._descriptor = held_open(file)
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
        wanted[:, :size] = big_endian(keys, size)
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

    def records(self, segment: Segment) -> Records:
        """A copy of it, as the writer takes one."""
        self._check_unchanged()
        self.check(segment)
        rows = self._rows(segment)
        codes, scores = self._decoded(segment, rows)
        code_rows = big_endian(codes[:, None], bytes_for((len(scores) - 1).bit_length()))
        return Records(side_by_side(rows[:, : self._key_bytes], code_rows), scores)

    def chunks(self, segment: Segment) -> Iterator[Chunk]:
        """Its records in order, a few megabytes at a time."""
        for first in range(0, segment.records, _CHUNK):
            self._check_unchanged()
            records = self._rows(segment)[first : first + _CHUNK]
            self.check(segment, range(first // BLOCK, -(-(first + len(records)) // BLOCK)))
            yield Chunk(words_of(records[:, : self._key_bytes]), *self._decoded(segment, records))

    def chunk_at(self, segment: Segment, indexes: Ints) -> Chunk:
        """Some of its records."""
        self._check_unchanged()
        self.check(segment, np.unique(indexes // BLOCK).tolist())
        records = self._rows(segment)[indexes]
        return Chunk(words_of(records[:, : self._key_bytes]), *self._decoded(segment, records))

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

    def _rows(self, segment: Segment) -> Rows:
        width = self._key_bytes + segment.code_bytes
        rows = np.frombuffer(self._data, np.uint8, segment.records * width, self._base + segment.start)
        return rows.reshape(-1, width)

    def _decoded(self, segment: Segment, records: Rows) -> tuple[Ints, list[Score]]:
        codes = words_of(records[:, self._key_bytes :])[:, 0]
        places, distinct = numbered(codes.view(np.int64))
        return places, [self._score(segment, code) for code in distinct.tolist()]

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
