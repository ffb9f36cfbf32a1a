"""How much memory one job has taken, in a process where other threads and the compiler take memory too."""

import gc
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from types import FunctionType, ModuleType

from fminimax.control import machine

FASTEST_GROWTH = 2e10  # bytes a second: no thread fills new memory faster
_DEFAULT_SHARE = 0.7  # of what is free when the job is first measured
_MOST_PARTS, _LARGEST_OPENED = 250, 1 << 16


class Allowance:
    """The memory that one job may take, and has taken.

    The operating system says only how much the whole process has grown. Other threads can add at most FASTEST_GROWTH
    bytes per second of their processor time, so any growth past that is surely this job's. The job is charged that, or
    its own estimate of what it holds if that is more, but never more than the process has grown.
    """

    def __init__(self, most: int | None) -> None:
        self.most, self.is_given = most, most is not None
        self._growth = self._sure = 0.0
        self._last = None if most is None else _reading()

    def room(self, estimate: int) -> int:
        """The bytes that the job may still take. `estimate` is what it believes that it holds."""
        if self.most is None:
            self.most, self._last = int(machine.memory_available() * _DEFAULT_SHARE), _reading()
        self._measure()
        return int(self.most - min(self._growth, max(self._sure, estimate)))

    @contextmanager
    def paused(self) -> Iterator[None]:
        """Memory that the process gains in this block is not charged to the job."""
        self._measure()
        was_measuring, self._last = self._last is not None, None
        try:
            yield
        finally:
            if was_measuring:
                self._last = _reading()

    def _measure(self) -> None:
        if self._last is not None:
            before, self._last = self._last, _reading()
            growth, others_seconds = self._last[0] - before[0], max(0, self._last[1] - before[1])
            self._growth += growth
            self._sure += min(growth, max(0, growth - others_seconds * FASTEST_GROWTH))


def _reading() -> tuple[int, float]:
    """The resident bytes of the process, and the processor time of all its threads but this one."""
    return machine.memory_used(), time.process_time() - time.thread_time()


def added_bytes(state: object, after: object) -> int:
    """Roughly the bytes of `after` that it does not share with `state`. Only its outermost parts are looked at."""
    return sum(map(sys.getsizeof, _parts(after, _MOST_PARTS, _parts(state, 4 * _MOST_PARTS, {})).values()))


def _parts(item: object, most: int, shared: dict[int, object]) -> dict[int, object]:
    """Up to `most` of the objects that make up `item`, by id, leaving out code and those that are `shared`."""
    found: dict[int, object] = {}
    queue = [item]
    for part in queue:
        if id(part) not in found and id(part) not in shared and not isinstance(part, type | FunctionType | ModuleType):
            found[id(part)] = part
            if sys.getsizeof(part) < _LARGEST_OPENED:
                queue += gc.get_referents(part)[: most - len(queue)]
    return found


def in_bytes(size: float) -> str:
    """A number of bytes as people write it.

    >>> in_bytes(1_500_000_000)
    '1.5 GB'
    """
    for unit, factor in ("TB", 1e12), ("GB", 1e9), ("MB", 1e6), ("kB", 1e3):
        if size >= factor:
            return f"{size / factor:.3g} {unit}"
    return f"{size:.0f} bytes"
