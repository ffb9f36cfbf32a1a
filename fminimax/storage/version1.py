"""A segment of version 1: sorted records of a key and a code, and then a checksum for each block of them.

    | key, big-endian | code, big-endian | x count        | CRC-32, big-endian | x blocks

A code is (index of the value) * span + (haste - least). A binary search reads keys unchecked, and then checks the
blocks of the two records between which it ended. If those are intact they are true neighbours with the key between
them, so the answer is right even if damage elsewhere steered the search, and even if the answer is "not here".
"""

from bisect import bisect_left
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple
from zlib import crc32

import numpy as np

from fminimax.core.scores import Score
from fminimax.packing.entries import Ints, Words
from fminimax.packing.packed_scores import Chunk, numbered
from fminimax.storage.mapped import Mapped
from fminimax.storage.rows import Rows, as_strings, big_endian, words_of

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


def _checksum(block: bytes | memoryview, offset: int) -> bytes:
    """It starts from the block's offset, so that a whole block in the wrong place fails too."""
    return crc32(block, offset & 0xFFFFFFFF).to_bytes(4, "big")


class MappedRecords(Mapped):
    """The segments of a file of version 1."""

    @staticmethod
    def segment(row: list[Any]) -> Segment:
        segment = Segment(*row)
        if not all(type(number) is int for number in segment[1:]) or min(segment.records, segment.span) < 1:
            raise ValueError("a segment is malformed")
        return segment

    def score(self, segment: Segment, key: int) -> Score | None:
        self._check_unchanged()
        size, width = self._key_bytes, self._key_bytes + segment.code_bytes
        data, first, wanted = self._data, self._base + segment.start, key.to_bytes(size, "big")
        offsets = range(first, first + segment.records * width, width)
        index = bisect_left(offsets, wanted, key=lambda offset: data[offset : offset + size])
        self._check(segment, {max(index - 1, 0) // BLOCK, min(index, segment.records - 1) // BLOCK})
        if index == segment.records or data[offsets[index] : offsets[index] + size] != wanted:
            return None
        return self._score(segment, int.from_bytes(data[offsets[index] + size : offsets[index] + width], "big"))

    def scores(self, segment: Segment, keys: Words) -> tuple[Ints, list[Score]]:
        self._check_unchanged()
        size, rows, last = self._key_bytes, self._rows(segment), segment.records - 1
        wanted = np.zeros((len(keys), rows.shape[1]), np.uint8)
        wanted[:, :size] = big_endian(keys, size)
        stored, sought = as_strings(rows), as_strings(wanted)
        index = np.searchsorted(stored, sought)
        below, above = np.maximum(index - 1, 0), np.minimum(index, last)
        self._check(segment, np.union1d(below // BLOCK, above // BLOCK).tolist())
        if not (((index == 0) | (stored[below] < sought)) & ((index > last) | (stored[above] >= sought))).all():
            raise self._damaged()
        records = rows[above]
        found = (records[:, :size] == wanted[:, :size]).all(axis=1)
        places = np.full(len(keys), -1)
        places[found], scores = self._decoded(segment, records[found])
        return places, scores

    def chunks(self, segment: Segment) -> Iterator[Chunk]:
        for first in range(0, segment.records, _CHUNK):
            self._check_unchanged()
            records = self._rows(segment)[first : first + _CHUNK]
            self._check(segment, range(first // BLOCK, -(-(first + len(records)) // BLOCK)))
            yield Chunk(words_of(records[:, : self._key_bytes]), *self._decoded(segment, records))

    def chunk_at(self, segment: Segment, rows: Ints) -> Chunk:
        self._check_unchanged()
        self._check(segment, np.unique(rows // BLOCK).tolist())
        records = self._rows(segment)[rows]
        return Chunk(words_of(records[:, : self._key_bytes]), *self._decoded(segment, records))

    def check(self, segment: Segment, whole: bool) -> None:
        last = (segment.records - 1) // BLOCK
        self._check(segment, range(0 if whole else last, last + 1))

    def _check(self, segment: Segment, blocks: Iterable[int]) -> None:
        data, first = self._data, self._base + segment.start
        width = self._key_bytes + segment.code_bytes
        end = first + segment.records * width
        for block in blocks:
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
