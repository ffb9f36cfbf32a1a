"""The working files of one run. Each is written whole or not at all, and checked wherever it is read.

    | label, start, bytes, checksum | x sections        | a section, padded to whole words | x sections

All are 64-bit words, and `start` counts in them. A checksum depends on VERSION, the run, the file's name, the
label and the size. Files are not flushed to the device: what a power cut loses fails its check.
"""

import os
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from io import FileIO
from itertools import pairwise
from pathlib import Path
from typing import Any
from zlib import crc32

import numpy as np
from numcodecs import Blosc
from numpy.typing import NDArray

from fminimax.errors import StorageError
from fminimax.native.partitions import checksums
from fminimax.packing.entries import Ints, Words
from fminimax.storage.files import replacing

LABEL, START, BYTES, CHECKSUM = range(4)
VERSION = 3  # of the layout of these files
RESUME = "What is finished is kept, and the same call resumes from it."

_ROW = 4
_COMPRESSED_BYTES = 4  # `write` compresses ints of this size or more
_CODEC = Blosc("lz4", clevel=1, shuffle=Blosc.BITSHUFFLE)
_MOST_BYTES = 1 << 36  # in a file
_OURS = re.compile(r"(moves|links|nodes|answers|sorted|scores|edges|decided|codes)(_-?\d+)+(\.[0-9a-f]{8}\.part)?")


def named(kind: str, *numbers: int) -> str:
    """The name of a working file."""
    return "_".join([kind, *map(str, numbers)])


@dataclass(frozen=True)
class WorkFiles:
    """The folder of one run, whose name is random."""

    path: Path

    def write(self, name: str, arrays: Sequence[NDArray[Any]]) -> int:
        """Write each array as a section, labelled by its place. Returns the size of the file."""
        arrays = [_compressed(each) if each.size and each.itemsize >= _COMPRESSED_BYTES else each for each in arrays]
        labels, sizes = np.arange(len(arrays)), np.array([array.nbytes for array in arrays], np.int64)
        blocks = [_in_words(array) for array in arrays]
        seeds = _seeds(self._salt(name), labels, sizes)[:, None]
        sums = [checksums(block, np.array([len(block)]), seed)[0] for block, seed in zip(blocks, seeds, strict=True)]
        return self._write(name, labels, sizes, np.array(sums), blocks)

    def write_cut(self, name: str, words: NDArray[Any], labels: Ints, lengths: Ints) -> int:
        """The same for one array of 64-bit words, cut into sections of these lengths."""
        sums = checksums(words, np.cumsum(lengths), _seeds(self._salt(name), labels, 8 * lengths))
        return self._write(name, labels, 8 * lengths, sums, [words])

    def read(self, name: str, label: int, dtype: Any) -> NDArray[Any]:
        """One array of those that `write` was given, flat. It may be read-only."""
        return self.read_each([(name, label)], dtype)[0]

    def read_each(self, places: Sequence[tuple[str, int]], dtype: Any) -> list[NDArray[Any]]:
        """The same for many names and labels."""
        pieces = [(name, self.rows(name, label, label + 1)) for name, label in places]
        data, arrays, start = self.gather(pieces).view(np.uint8), [], 0
        for (name, label), (_, rows) in zip(places, pieces, strict=True):
            found, _, size, _ = rows[0].tolist()
            if found != label:
                raise self.damaged(name)
            section, is_compressed = data[start : start + size], size and np.dtype(dtype).itemsize >= _COMPRESSED_BYTES
            arrays.append(_decompressed(section, dtype) if is_compressed else section.view(dtype))
            start += size + -size % 8
        return arrays

    def rows(self, name: str, first: int, end: int) -> Ints:
        """Some rows of the index. They are not to be trusted until `gather` has taken them."""
        rows = np.empty((end - first) * _ROW, np.int64)
        self._fill(name, first * _ROW, rows)
        return rows.reshape(-1, _ROW)

    def gather(self, pieces: Sequence[tuple[str, Ints]]) -> Words:
        """The words of some neighbouring sections from each of several files, end to end."""
        pieces = [(name, rows) for name, rows in pieces if len(rows)]
        if not pieces:
            return np.empty(0, np.uint64)
        rows, counts = np.concatenate([rows for _, rows in pieces]), [len(rows) for _, rows in pieces]
        owners, bounds = np.repeat(np.arange(len(pieces)), counts), np.cumsum([0, *counts])

        def require(holds: Any) -> None:
            if not holds.all():
                raise self.damaged(pieces[owners[holds.argmin()]][0])

        require((rows[:, START : BYTES + 1].view(np.uint64) < _MOST_BYTES).all(axis=1))
        cuts = np.concatenate([[0], np.cumsum(rows[:, BYTES] + 7 >> 3)])
        words, offsets = np.empty(cuts[-1], np.uint64), pairwise(cuts[bounds].tolist())
        for (name, own), (first, end) in zip(pieces, offsets, strict=True):
            self._fill(name, int(own[0, START]), words[first:end])
        salts = np.array([self._salt(name) for name, _ in pieces])[owners]
        require(checksums(words, cuts[1:], _seeds(salts, rows[:, LABEL], rows[:, BYTES])) == rows[:, CHECKSUM])
        return words

    def damaged(self, name: str) -> StorageError:
        """The error for a file that is not as it was written."""
        return StorageError(f"{self.path / name} is damaged. {self._start_again}")

    def size(self) -> int:
        """The bytes in its files."""
        return sum(self._size(name) for name in self._names())

    def remove(self, names: Iterable[str]) -> int:
        """Delete those of some files that are there, and count their bytes."""
        freed = 0
        for name in names:
            with suppress(OSError):
                size = self._size(name)
                (self.path / name).unlink()
                freed += size
        return freed

    def remove_drafts(self) -> None:
        """Delete what was being written when a process was killed."""
        self.remove(name for name in self._names() if name.endswith(".part"))

    def clear(self) -> None:
        """Delete its files, and the folder too unless it holds somebody else's."""
        self.remove(self._names())
        with suppress(OSError):
            self.path.rmdir()

    @property
    def _start_again(self) -> str:
        return f"To start again, delete {self.path.name} and fminimax.journal from {self.path.parent}."

    def _names(self) -> list[str]:
        return [name for name in os.listdir(self.path) if _OURS.fullmatch(name)] if self.path.is_dir() else []

    def _size(self, name: str) -> int:
        try:
            return os.stat(self.path / name).st_size
        except FileNotFoundError:
            return 0

    def _salt(self, name: str) -> int:
        return crc32(f"{VERSION}/{self.path.name}/{name}".encode())

    def _write(self, name: str, labels: Ints, sizes: Ints, sums: Ints, blocks: Sequence[NDArray[Any]]) -> int:
        lengths = sizes + 7 >> 3
        rows = np.column_stack([labels, _ROW * len(labels) + np.cumsum(lengths) - lengths, sizes, sums])
        try:
            with replacing(self.path / name) as file:
                file.writelines(block.data for block in (rows, *blocks))
        except OSError as error:
            raise StorageError(f"Cannot write {self.path / name}: {error.strerror or error}. {RESUME}") from error
        return rows.nbytes + 8 * int(lengths.sum())

    def _fill(self, name: str, start: int, words: NDArray[Any]) -> None:
        left = words.data.cast("B")
        try:
            with FileIO(f"{self.path}{os.sep}{name}") as file:
                file.seek(8 * start)
                while left and (count := file.readinto(left)):
                    left = left[count:]
        except OSError as error:
            raise StorageError(
                f"Cannot read {self.path / name}: {error.strerror or error}. On a cluster, every worker must see the "
                f"folder at this path. {self._start_again}"
            ) from error
        if left:
            raise self.damaged(name)


def _compressed(numbers: NDArray[Any]) -> NDArray[np.uint8]:
    """Blosc's time goes by bytes, so int64s that all fit in one byte, as most outcomes do, are narrowed first."""
    if numbers.dtype == np.int64 and -128 <= numbers.min() <= numbers.max() < 128:
        numbers = numbers.astype(np.int8)
    return np.frombuffer(_CODEC.encode(np.ascontiguousarray(numbers)), np.uint8)


def _decompressed(data: NDArray[np.uint8], dtype: Any) -> NDArray[Any]:
    is_narrowed = data[3] == 1  # this byte of Blosc's header is the size of an item
    return np.frombuffer(_CODEC.decode(data), np.int8 if is_narrowed else dtype).astype(dtype, copy=False)


def _seeds(salts: Ints | int, labels: Ints, sizes: Ints) -> Ints:
    return (labels << 36) + sizes ^ salts << 24


def _in_words(array: NDArray[Any]) -> Ints:
    data = np.ascontiguousarray(array).reshape(-1).view(np.uint8)
    return (np.concatenate([data, np.zeros(-len(data) % 8, np.uint8)]) if len(data) % 8 else data).view(np.int64)
