"""What the readers of both versions of the format share: a file in memory that is known to be unchanged."""

import os
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from mmap import mmap
from typing import IO, Any

from fminimax.core.scores import Score
from fminimax.errors import StorageError
from fminimax.game import Value
from fminimax.packing.entries import Ints, Words
from fminimax.packing.packed_scores import Chunk
from fminimax.storage.files import held_open
from fminimax.storage.rows import bytes_for


class Mapped(ABC):
    """The segments of one file, which start at `base` in it. Nothing is returned from a block that fails its check.

    In either version, a segment is a record that has a `stage`, a `partition`, `partitions` and `records`.
    """

    def __init__(self, file: IO[bytes], data: mmap, base: int, bits: int, values: Sequence[Value]) -> None:
        self._name, self._data, self._base, self._values = os.fspath(file.name), data, base, values
        self._bits, self._key_bytes = bits, bytes_for(bits)
        self._descriptor = held_open(file)
        self._written = self._stamp()

    def __del__(self, close: Any = os.close) -> None:
        close(self._descriptor)

    @staticmethod
    @abstractmethod
    def segment(row: list[Any]) -> Any:
        """A segment from its row in the manifest, or ValueError."""

    @abstractmethod
    def score(self, segment: Any, key: int) -> Score | None:
        """The score of one key, if it is there."""

    @abstractmethod
    def scores(self, segment: Any, keys: Words) -> tuple[Ints, list[Score]]:
        """For each key an index into the list of scores, or -1. Keys in order are found fastest."""

    @abstractmethod
    def chunks(self, segment: Any) -> Iterator[Chunk]:
        """Its records in order, a few megabytes at a time."""

    @abstractmethod
    def chunk_at(self, segment: Any, rows: Ints) -> Chunk:
        """The records with these numbers, which rise."""

    @abstractmethod
    def check(self, segment: Any, whole: bool) -> None:
        """Raise StorageError unless all its blocks, or just the last, are as they were written."""

    def _stamp(self) -> tuple[int, int]:
        status = os.fstat(self._descriptor)
        return status.st_size, status.st_mtime_ns

    def _check_unchanged(self) -> None:
        """Copying a file over this one would put other records, or none, behind the same addresses."""
        if self._stamp() != self._written:
            raise StorageError(f"{self._name} has been written to since it was opened. Load it again.")

    def _damaged(self) -> StorageError:
        return StorageError(f"{self._name} is damaged: a checksum fails. Copy it again, or solve the game again.")
