"""Blocks of edges, of which those that do not fit in memory wait in a temporary file."""

import shutil
import tempfile
import weakref
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Lock
from typing import IO, NamedTuple

import numpy as np

from fminimax.native.arrays import give_back, zeros
from fminimax.native.sweeps import Block

_SPARE_DISK = 200_000_000  # bytes that are left for other programs


class DiskFull(Exception):
    """The argument says why the temporary file cannot be used."""


class Spilled(NamedTuple):
    """Where a block is in the file."""

    offset: int
    words: int


class Spool:
    """A queue of blocks that threads may share. The file has no name, so it goes however the process ends.

    allowed, resident, spilled: the bytes that the blocks may take in memory, those that they do, and the file's size.
    """

    def __init__(self) -> None:
        self.queue: deque[Block | Spilled] = deque()
        self.allowed = self.resident = self.spilled = 0
        self._file: IO[bytes] | None = None
        self._lock = Lock()

    def add(self, block: Block, words: int) -> None:
        """Keep the beginning of an array that `zeros` made."""
        self.resident += block.nbytes
        self.put(block, words, block)

    def load(self, entry: Block | Spilled) -> Block:
        """The block that an entry of the queue stands for."""
        if not isinstance(entry, Spilled):
            return entry
        block = zeros(entry.words, np.int32)
        with self._lock, self._opened() as file:
            file.seek(entry.offset)
            file.readinto(block)  # type: ignore[attr-defined]
        return block

    def put(self, block: Block, words: int, entry: Block | Spilled) -> None:
        """Put a block back at the end of the queue, with only its first `words`. If those are all, it is unchanged."""
        give_back(block, words, len(block))
        with self._lock:
            self.resident -= 0 if isinstance(entry, Spilled) else block.nbytes
            if words and isinstance(entry, Spilled) and self.resident + 4 * words > self.allowed:
                self.queue.append(entry if words == entry.words else self._written(block[:words], entry.offset))
            elif words:
                self.queue.append(block[:words])
                self.resident += 4 * words

    def allow(self, size: int) -> None:
        """Move blocks to the file until those in memory take at most so many bytes."""
        self.allowed = max(0, size)
        for place in reversed(range(len(self.queue))):
            if self.resident <= self.allowed:
                return
            if not isinstance(block := self.queue[place], Spilled):
                if free_disk() < block.nbytes:
                    raise DiskFull("No space left on device")
                self.queue[place] = self._written(block, self.spilled)
                self.resident, self.spilled = self.resident - block.nbytes, self.spilled + block.nbytes

    def clear(self) -> None:
        """Drop every block, and the file."""
        self.queue.clear()
        if self._file:
            self._file.close()
        self.resident, self.spilled, self._file = 0, 0, None

    def _written(self, block: Block, offset: int) -> Spilled:
        with self._opened() as file:
            file.seek(offset)
            file.write(block.data)
            file.flush()
        return Spilled(offset, len(block))

    @contextmanager
    def _opened(self) -> Iterator[IO[bytes]]:
        try:
            if self._file is None:
                self._file = tempfile.TemporaryFile(prefix="fminimax-")  # noqa: SIM115
                weakref.finalize(self, self._file.close)
            yield self._file
        except OSError as error:
            raise DiskFull(error.strerror or str(error)) from error


def free_disk() -> int:
    """The bytes that the temporary file may still grow by."""
    return max(0, shutil.disk_usage(tempfile.gettempdir()).free - _SPARE_DISK)
