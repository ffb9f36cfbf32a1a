"""The limits and the progress reports of one running job."""

import time
from collections.abc import Callable
from math import inf
from numbers import Integral
from typing import Generic, TypeVar

from fminimax import memory
from fminimax.errors import EngineError, InputError, LimitError
from fminimax.results import Progress

S = TypeVar("S")
T = TypeVar("T")

MOST_PLIES = 4_000_000
TRIAL_POSITIONS, TRIAL_SECONDS = 20_000, 1.0  # what "auto" gives Python before it compiles
SMALL_JOB = "The job was too small to be worth compiling."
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
        self._baseline = None if budget is None else memory.used()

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
        used = memory.used()
        if self._baseline is None or self.budget is None:
            self._baseline, self.budget = used, int(memory.available() * _MEMORY_SHARE)
        return self.budget - (used - self._baseline)

    def reserve(self, size: int, positions: int) -> None:
        """Refuse to go on unless `size` more bytes fit."""
        if size > self.room():
            raise self.out_of_memory(positions)

    def out_of_memory(self, positions: int) -> LimitError:
        """The error for a job that does not fit."""
        budget = f"the {memory.in_words(self.budget)} of memory it may use" if self.budget else "memory"
        return LimitError(f"After {positions:,} positions the game does not fit in {budget}. {_ADVICE}")


class Handover(Generic[S]):
    """Works in Python while the job is small, then compiled, and under "auto" in Python again if that is refused.

    reason:   why "auto" is in Python. None lets it compile.
    searcher: the one in use, which is made afresh at each change of engine.
    """

    def __init__(self, engine: str, reason: str) -> None:
        self._engine = engine
        self.reason = reason if engine == "auto" else None
        self.searcher: S | None = None

    @property
    def compiles(self) -> bool:
        """Whether the next searcher is to be a compiled one."""
        return self._engine != "python" and self.reason is None

    def run(self, new_searcher: Callable[[], S], work: Callable[[S], T], watch: Watch) -> T:
        """Do `work`, from its start again after each change of engine."""
        while True:
            try:
                self.searcher = self.searcher or new_searcher()
                return work(self.searcher)
            except Outgrown:
                self.reason = None
            except EngineError as error:
                if self._engine != "auto":
                    raise
                self.reason = str(error)
            self.searcher = watch.trial = None


def check_options(engine: str = "auto", progress: object = None, **counts: int | None) -> None:
    """Refuse an unknown engine, a `progress` that cannot be called, or a count that is not None or a positive int."""
    if engine not in ("auto", "python", "compiled"):
        raise InputError(f'`engine` must be "auto", "python" or "compiled", not {engine!r}.')
    if progress is not None and not callable(progress):
        raise InputError(f"`progress` must be a function that takes a Progress, such as print, not {progress!r}.")
    for name, count in counts.items():
        if count is not None and (isinstance(count, bool) or not isinstance(count, int) or count < 1):
            raise InputError(f"`{name}` must be a whole number of at least 1, not {count!r}.")


def check_functions(**functions: object) -> None:
    """Refuse an argument that cannot be called."""
    for name, function in functions.items():
        if not callable(function):
            raise InputError(f"`{name}` must be a function, not {function!r:.200}.")


def depth_limit(depth: object) -> int | None:
    """A caller's `depth` in plies. None and infinity both mean no limit, and give None."""
    if depth is None or (isinstance(depth, float) and depth == inf):
        return None
    if isinstance(depth, bool) or not isinstance(depth, Integral) or depth < 0:
        raise InputError(f"`depth` must be a whole number of plies, 0 or more, or math.inf, not {depth!r}.")
    return int(depth)
