"""The limits and the progress reports of one running job."""

import time
from collections.abc import Callable
from math import inf

from fminimax import machine
from fminimax.errors import LimitError
from fminimax.results import Progress
from fminimax.wording import in_bytes

MOST_PLIES = 4_000_000
_MEMORY_SHARE = 0.7  # of what is free when the job starts
_SECONDS_BETWEEN_LOOKS = 0.1

_ADVICE = (
    "If the game is finite, try a smaller board, a `canonical` for its symmetry, `prove` or `search` for one "
    "position, or `workdir` to solve it on disk. If a counter or a history grows without end, take it out of the state."
)


class Outgrown(Exception):
    """A job that began in Python has become worth compiling."""


class TimeUp(Exception):
    """A search has used its time budget."""


class Watch:
    """Engines call `tick` often. It raises LimitError at a limit, and whatever the `progress` callback raises."""

    def __init__(
        self,
        limit: int | None = None,
        budget: int | None = None,
        progress: Callable[[Progress], object] | None = None,
    ) -> None:
        self.limit, self.budget, self.progress = limit, budget, progress
        self.activity = "solving"
        self.compile_seconds = 0.0
        self.positions = 0
        self.deadline = inf  # on the clock of `perf_counter`, which compiling stops
        self.trial: tuple[int, float] | None = None  # raise Outgrown past these positions or seconds
        self._started = time.perf_counter()
        self._next_look = self._started + _SECONDS_BETWEEN_LOOKS
        self._baseline = None if budget is None else machine.memory_used()

    @property
    def seconds(self) -> float:
        """The time spent so far, apart from compiling."""
        return time.perf_counter() - self._started - self.compile_seconds

    def tick(self, positions: int, depth: int = 0) -> None:
        """Report the positions met so far, and the length of the line being followed."""
        self.positions = positions
        if self.limit is not None and positions > self.limit:
            raise LimitError(f"The game has more than {self.limit:,} positions. Raise the limit. {_ADVICE}")
        if depth > MOST_PLIES:
            raise LimitError(f"One line of play runs past {MOST_PLIES:,} plies, so the game may be infinite. {_ADVICE}")
        if self.trial and positions > self.trial[0]:
            raise Outgrown
        now = time.perf_counter()
        if now >= self.deadline + self.compile_seconds:
            raise TimeUp
        if now >= self._next_look:
            if self.trial and self.seconds > self.trial[1]:
                raise Outgrown
            self.reserve(0, positions)
            self.report(positions)

    def report(self, positions: int) -> None:
        """Tell the `progress` callback now."""
        self._next_look = time.perf_counter() + _SECONDS_BETWEEN_LOOKS
        if self.progress:
            self.progress(Progress(self.activity, positions, self.seconds))

    def room(self) -> int:
        """The bytes that the job may still take."""
        used = machine.memory_used()
        if self._baseline is None or self.budget is None:
            self._baseline, self.budget = used, int(machine.memory_available() * _MEMORY_SHARE)
        return self.budget - (used - self._baseline)

    def reserve(self, size: int, positions: int) -> None:
        """Refuse to go on unless `size` more bytes fit."""
        if size > self.room():
            raise self.out_of_memory(positions)

    def out_of_memory(self, positions: int) -> LimitError:
        """The error for a job that does not fit."""
        budget = f"the {in_bytes(self.budget)} of memory it may use" if self.budget else "memory"
        return LimitError(f"After {positions:,} positions the game does not fit in {budget}. {_ADVICE}")
