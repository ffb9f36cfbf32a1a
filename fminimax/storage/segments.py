"""A segment: compressed blocks of records in the order of their keys, and then an index of the blocks.

    | block | x blocks        | first key, offset, records before, CRC-32 | x (blocks + 1), big-endian

A block's checksum covers the block, its own entry and the next. A binary search reads the index unchecked, and then
checks the block at which it ended. If that is intact, its first key and the next block's are true, and the key lies
between them. So the answer is right even if damage elsewhere steered the search, and even if it is "not here".
"""

import struct
from bisect import bisect_right
from collections.abc import Iterator
from itertools import pairwise
from typing import IO, Any, NamedTuple
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from fminimax.core.scores import Score
from fminimax.packing.entries import Ints, Words
from fminimax.packing.packed_scores import Chunk
from fminimax.storage.blocks import MOST_RECORDS, Blocks, Decoder
from fminimax.storage.columns import IN_REALS, Coding, Columns, joined
from fminimax.storage.mapped import Mapped
from fminimax.storage.rows import Rows, as_strings, big_endian, bytes_for, comparable, side_by_side, words_of

_NUMBERS = struct.Struct(">QQ")  # of an entry, after its key
_CHECKSUM_BYTES = 4
_CHUNK_BLOCKS = 64
_CACHED_BYTES = 4 << 20  # of decoded blocks, for single look-ups


class Segment(NamedTuple):
    """Its label, where its index starts among the packed bytes, and its coding.

    values: for each, its index among the manifest's, or its name in IN_REALS.
    """

    stage: int | None
    partition: int
    partitions: int
    index_start: int
    records: int
    blocks: int
    code_bytes: int
    values: tuple[int | str, ...]


class SegmentWriter:
    """Writes one segment, from byte `start` of the packed bytes."""

    def __init__(self, file: IO[bytes], start: int, bits: int) -> None:
        self._file, self._key_bytes = file, bytes_for(bits)
        self._index, self._sums = bytearray(), list[int]()
        self.end, self.records = start, 0

    def add(self, blocks: Blocks) -> None:
        """Write the next blocks."""
        data, start = blocks.data.data, 0
        firsts = big_endian(blocks.firsts, self._key_bytes)
        for first, records, size in zip(firsts, blocks.records.tolist(), blocks.sizes.tolist(), strict=True):
            self._enter(first.tobytes())
            self._sums.append(crc32(data[start : start + size]))
            start, self.end, self.records = start + size, self.end + size, self.records + records
        self._file.write(data)

    def finish(self) -> tuple[int, int]:
        """Write the index. Returns where it starts, and the number of blocks."""
        self._enter(bytes(self._key_bytes))
        index, start, width = self._index, self.end, _entry_bytes(self._key_bytes)
        for at, block_sum in zip(range(0, len(index) - width, width), self._sums, strict=True):
            checksum = _checksum(block_sum, start + at, index[at : at + 2 * width])
            index[at + width - _CHECKSUM_BYTES : at + width] = checksum
        self.end += self._file.write(index)
        return start, len(self._sums)

    def _enter(self, key: bytes) -> None:
        self._index += key + _NUMBERS.pack(self.end, self.records) + bytes(_CHECKSUM_BYTES)


def _entry_bytes(key_bytes: int) -> int:
    return key_bytes + _NUMBERS.size + _CHECKSUM_BYTES


def _checksum(block_sum: int, offset: int, entries: bytes | bytearray) -> bytes:
    """It covers the offset of the two entries, so that a whole index in the wrong place fails too."""
    width = len(entries) // 2
    covered = offset.to_bytes(8, "big") + entries[: width - _CHECKSUM_BYTES] + entries[width:-_CHECKSUM_BYTES]
    return crc32(covered, block_sum).to_bytes(_CHECKSUM_BYTES, "big")


class MappedBlocks(Mapped):
    """The segments of a file of version 2."""

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self._width, self._words = _entry_bytes(self._key_bytes), -(-self._key_bytes // 8)
        self._codings: dict[int, tuple[Coding, Decoder]] = {}  # by where their index starts
        self._cache: dict[int, tuple[NDArray[Any], Columns]] = {}  # by where their entry starts
        self._most_cached = _CACHED_BYTES // (8 * MOST_RECORDS * self._words)

    @staticmethod
    def segment(row: list[Any]) -> Segment:
        segment = Segment(*row)
        numbers = segment[1:-1]
        if not all(type(each) is int for each in numbers) or min(numbers[3:]) < 1 or segment.code_bytes > 8:
            raise ValueError("a segment is malformed")
        return segment

    def score(self, segment: Segment, key: int) -> Score | None:
        self._check_unchanged()
        data, size, start = self._data, self._key_bytes, self._base + segment.index_start
        entries = range(start, start + segment.blocks * self._width, self._width)
        block = max(0, bisect_right(entries, key.to_bytes(size, "big"), key=lambda at: data[at : at + size]) - 1)
        if not (cached := self._cache.get(entries[block])):
            if len(self._cache) > self._most_cached:
                self._cache.clear()
            columns = self._columns(segment, block)
            cached = self._cache[entries[block]] = comparable(columns.keys), columns
        ordered, (keys, codes, reals, _) = cached
        row = ordered.searchsorted(np.uint64(key) if self._words == 1 else key.to_bytes(8 * self._words, "big"))
        if row == len(keys) or int.from_bytes(keys[row].tobytes(), "little") != key:
            return None
        return self._coding(segment)[0].score(int(codes[row]), 0 if reals is None else reals[row])

    def scores(self, segment: Segment, keys: Words) -> tuple[Ints, list[Score]]:
        self._check_unchanged()
        above = np.full((len(keys), self._width - self._key_bytes), 0xFF, np.uint8)  # any entry with the same key
        sought = as_strings(side_by_side(big_endian(keys, self._key_bytes), above))
        blocks = self._holding(as_strings(self._index(segment)), sought)
        order = np.argsort(blocks, kind="stable")
        found, parts = [], []
        for span, columns, _ in self._gathered(segment, blocks[order]):
            stored, wanted = comparable(columns.keys), comparable(keys[order[span]])
            rows = np.minimum(stored.searchsorted(wanted), len(stored) - 1)
            is_found = stored[rows] == wanted
            found.append(order[span][is_found])
            parts.append(columns.at(rows[is_found]))
        places, chunk = np.full(len(keys), -1), self._chunk(segment, parts)
        places[np.concatenate(found)] = chunk.codes
        return places, list(chunk.scores)

    def chunks(self, segment: Segment) -> Iterator[Chunk]:
        for first in range(0, segment.blocks, _CHUNK_BLOCKS):
            self._check_unchanged()
            blocks = range(segment.blocks)[first : first + _CHUNK_BLOCKS]
            yield self._chunk(segment, [self._columns(segment, block) for block in blocks])

    def chunk_at(self, segment: Segment, rows: Ints) -> Chunk:
        self._check_unchanged()
        before = words_of(self._index(segment)[:, self._key_bytes + 8 : -_CHECKSUM_BYTES]).view(np.int64)[:, 0]
        blocks = self._holding(before, rows)
        inside = rows - before[blocks]
        gathered = self._gathered(segment, blocks)
        return self._chunk(segment, [columns.at(starts + inside[span]) for span, columns, starts in gathered])

    def check(self, segment: Segment, whole: bool) -> None:
        for block in range(0 if whole else segment.blocks - 1, segment.blocks):
            self._checked(segment, block)

    def _index(self, segment: Segment) -> Rows:
        entries = np.frombuffer(self._data, np.uint8, segment.blocks * self._width, self._base + segment.index_start)
        return entries.reshape(-1, self._width)

    def _holding(self, firsts: NDArray[Any], sought: NDArray[Any]) -> Ints:
        """For each thing sought, the last block whose first is not above it, or else block 0."""
        after = firsts.searchsorted(sought, "right")
        blocks, last = np.maximum(after - 1, 0), len(firsts) - 1
        from_first = (blocks == 0) | (firsts[blocks] <= sought)
        if not (from_first & ((blocks == last) | (sought < firsts[np.minimum(blocks + 1, last)]))).all():
            raise self._damaged()  # NumPy's search may end anywhere if the items are out of order
        return blocks

    def _gathered(self, segment: Segment, blocks: Ints) -> Iterator[tuple[slice, Columns, Ints]]:
        """Decode some blocks, a few at a time. One that is named several times in a row is decoded once.

        It gives a slice of `blocks`, their records end to end, and the row at which each item of the slice starts.
        """
        is_new = np.diff(blocks, prepend=-1) != 0
        for first, end in pairwise([*np.flatnonzero(is_new)[::_CHUNK_BLOCKS].tolist(), len(blocks)]):
            span = slice(first, end)
            parts = [self._columns(segment, block) for block in blocks[span][is_new[span]].tolist()]
            starts = np.cumsum([0, *(len(part.keys) for part in parts)])[is_new[span].cumsum() - 1]
            yield span, joined(parts, self._coding(segment)[0]), starts

    def _chunk(self, segment: Segment, parts: list[Columns]) -> Chunk:
        coding, _ = self._coding(segment)
        return coding.chunk(joined(parts, coding))

    def _columns(self, segment: Segment, block: int) -> Columns:
        content, records = self._checked(segment, block)
        try:
            return self._coding(segment)[1].columns(content, records)
        except (RuntimeError, ValueError) as error:
            raise self._damaged() from error

    def _checked(self, segment: Segment, block: int) -> tuple[bytes, int]:
        """A block and its number of records, if it is as it was written."""
        data, base, width, at = self._data, self._base, self._width, segment.index_start + block * self._width
        entries = data[base + at : base + at + 2 * width]
        start, before = _NUMBERS.unpack_from(entries, self._key_bytes)
        end, after = _NUMBERS.unpack_from(entries, self._key_bytes + width)
        if 0 < after - before <= MOST_RECORDS and 0 < end - start <= 2 * MOST_RECORDS * width:
            content = data[base + start : base + end]
            if _checksum(crc32(content), at, entries) == entries[width - _CHECKSUM_BYTES : width]:
                return content, after - before
        raise self._damaged()

    def _coding(self, segment: Segment) -> tuple[Coding, Decoder]:
        if segment.index_start not in self._codings:
            try:
                values = [IN_REALS[each] if isinstance(each, str) else self._values[each] for each in segment.values]
            except (LookupError, TypeError) as error:
                raise self._damaged() from error
            coding = Coding(values, segment.code_bytes)
            self._codings[segment.index_start] = coding, Decoder(coding, self._bits)
        return self._codings[segment.index_start]
