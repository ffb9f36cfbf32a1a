"""The budget of one running job: its limits on memory, positions and time, and its progress reports."""

from collections.abc import Callable, Hashable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, replace
from math import inf
from time import perf_counter
from typing import Literal, TypeAlias, TypeVar

from fminimax.control.memory import FASTEST_GROWTH, Allowance, added_bytes, in_bytes
from fminimax.control.tasks import Tasks, checked_by
from fminimax.errors import LimitError
from fminimax.game import Value
from fminimax.results import Progress

T = TypeVar("T")

MOST_PLIES = 4_000_000  # in one line of play
MOST_MOVES = 4_000_000  # in one position
MOST_STATE_BYTES = 100_000_000

_SECONDS_BETWEEN_REPORTS = 0.1
_LEAST_SECONDS_BETWEEN_CHECKS = 0.001
_ENTRY_BYTES = 150  # what Python takes to keep a position or an edge, besides the state
_LONG_LINE, _MANY_MOVES, _LARGE_STATE = 1000, 10_000, 1_000_000  # plies, moves and bytes

Remedy: TypeAlias = Literal["board", "canonical", "compiled", "value alone", "prove", "search", "workdir"]

_REMEDIES: dict[Remedy, str] = {
    "board": "a smaller board",
    "canonical": "a `canonical` if the game has symmetry",
    "compiled": "the compiled engine",
    "value alone": "`plies=False` for the value alone",
    "prove": "`prove` for one position",
    "search": "`search` for an estimate",
    "workdir": "`workdir` to solve it on disk",
}
_UNBOUNDED = "If a counter or a history grows without end, take it out of the state."
_ENDLESS_MOVES = "If `moves` never stops, make it give the legal moves only."


class TimeUp(Exception):
    """The job has used its seconds."""


@dataclass
class Findings:
    """What a proof knows so far of the position that it was asked about."""

    state: object
    count_moves: Callable[[], int]
    bounds: tuple[Value, Value] = -inf, inf
    open_moves: int | None = None  # those that the search under way has yet to settle, once it has listed them

    def added_to(self, progress: Progress) -> Progress:
        """A report that says it."""
        moves = self.count_moves()
        settled = 0 if self.open_moves is None else max(0, moves - self.open_moves)
        return replace(progress, bounds=self.bounds, settled=settled, moves=moves)


class Budget:
    """Engines call `tick` between positions, and `check` inside one whenever the clock has passed `due`.

    Both raise LimitError at a limit, TimeUp when the time is up, and whatever the `progress` callback raises, which
    is how a job is cancelled.

    remedies:   what a LimitError may suggest. A job removes those that turn out not to help its game.
    wall_clock: whether compiling counts against `seconds`.
    """

    def __init__(
        self,
        limit: int | None = None,
        memory: int | None = None,
        progress: Callable[[Progress], object] | None = None,
        *,
        seconds: float | None = None,
        wall_clock: bool = False,
        activity: str = "solving",
        remedies: Iterable[Remedy] = ("board",),
    ) -> None:
        self.limit, self.memory, self.progress = limit, Allowance(memory), progress
        self.activity, self.remedies = activity, set(remedies)
        self.positions = 0
        self.earlier = 0  # positions that the engine counts, but that belong to earlier jobs
        self.compile_seconds = 0.0
        self.tasks = Tasks()
        self.findings: Findings | None = None
        self.round: int | None = None  # these two are for reports
        self.decided: float | None = None
        self.referee: Callable[[], object] | None = None  # while two engines share the job, `check` ends by calling it
        self._others = 0  # the positions of the engine whose turn it is not
        self.alarm = inf  # `tick` calls `check` at once past this many positions
        self.is_full = False  # whether the job has run out of memory
        self.most_seconds, self._wall_clock = inf if seconds is None else seconds, wall_clock
        self._started, self._compiling_since = perf_counter(), inf
        self._next_report = self._started + _SECONDS_BETWEEN_REPORTS
        self.due = self._started + (min(_SECONDS_BETWEEN_REPORTS, self.most_seconds) if memory is None else 0)
        self._depth = self._deepest = self._reserved = self._position_bytes = self._fan_out = 0

    @property
    def seconds(self) -> float:
        """The time spent so far, apart from compiling."""
        return min(perf_counter(), self._compiling_since) - self._started - self.compile_seconds

    @property
    def seconds_left(self) -> float:
        """The time that the job may still take."""
        return self.most_seconds - (perf_counter() - self._started if self._wall_clock else self.seconds)

    def tick(self, positions: int, depth: int = 0) -> None:
        """Report the positions that the engine has counted, and the length of the line being followed."""
        self.positions, self._depth = positions - self.earlier, depth
        if self.limit is not None and self.positions > self.limit:
            raise self.too_many()
        if depth > MOST_PLIES:
            raise LimitError(
                f"A line of play runs past {MOST_PLIES:,} plies, so the game may be infinite. {_UNBOUNDED}"
            )
        if positions > self.alarm or perf_counter() >= self.due:
            self.check()

    def check_if_due(self) -> None:
        """`check`, if the clock has passed `due`."""
        if perf_counter() >= self.due:
            self.check()

    def check(self) -> None:
        """Raise if the job is past its time or its memory, and report its progress if that is due."""
        if (left := self.seconds_left) <= 0:
            raise TimeUp
        if self._fan_out > MOST_MOVES:
            raise LimitError(f"One position has over {MOST_MOVES:,} moves. {_ENDLESS_MOVES}")
        self._deepest = max(self._deepest, self._depth)
        if (room := self.room() - 2 * self._position_bytes) < 0:  # the next state may be twice the size of the last
            raise self.out_of_memory()
        if perf_counter() >= self._next_report:
            self.report(self.positions)
        safe = max(_LEAST_SECONDS_BETWEEN_CHECKS, room / FASTEST_GROWTH)
        self.due = min(self._next_report, perf_counter() + min(safe, left))
        if self.referee:
            self.referee()

    def check_move(self, state: object, after: object, played: int = 0) -> None:
        """`check`, just after a move. `played` counts the moves from `state` whose results the caller is holding."""
        size = added_bytes(state, after)
        self._position_bytes, self._fan_out = size + _ENTRY_BYTES, played
        if size > MOST_STATE_BYTES:
            raise LimitError(f"One state has grown past {in_bytes(MOST_STATE_BYTES)}. {_UNBOUNDED}")
        self.check()

    def check_moves(self, listed: int) -> None:
        """`check` if it is due, while the moves of one position are being listed."""
        if listed > MOST_MOVES or perf_counter() >= self.due:
            self._position_bytes, self._fan_out = max(self._position_bytes, _ENTRY_BYTES), listed
            self.check()

    def report(self, positions: int) -> None:
        """Tell the `progress` callback now."""
        self._next_report = perf_counter() + _SECONDS_BETWEEN_REPORTS
        if self.progress:
            report = self._progress(max(positions, self._others))
            is_proof = self.activity in ("proving", "deepening")
            self.progress(self.findings.added_to(report) if self.findings and is_proof else report)

    def _progress(self, positions: int) -> Progress:
        return Progress(self.activity, positions, self.seconds, round=self.round, decided=self.decided)

    def findings_about(self, state: object) -> Findings | None:
        """The findings, if they are about this very state."""
        return self.findings if self.findings and self.findings.state is state else None

    def tell_open_moves(self, state: object, count: int) -> None:
        """Let reports say how many moves of `state` a search has yet to settle."""
        if findings := self.findings_about(state):
            findings.open_moves = count

    def room(self) -> int:
        """The bytes that the job may still take."""
        in_python = self._position_bytes * (self.positions + self._fan_out * (self._depth + 1))
        return self.memory.room(self._reserved + in_python)

    def reserve(self, size: int) -> None:
        """Refuse to go on unless `size` more bytes fit, and count them as the job's."""
        if size > self.room():
            raise self.out_of_memory()
        self._reserved += size

    def hold(self, size: int) -> None:
        """Charge the job for an array without testing that it fits, since it takes memory only as it is filled."""
        self._reserved += size

    @contextmanager
    def compiling(self) -> Iterator[None]:
        """Time spent in this block is compile time."""
        if self._compiling_since < inf:
            yield
            return
        activity, self.activity, self._compiling_since = self.activity, "compiling", perf_counter()
        try:
            self.report(self.positions)
            with checked_by(self.check_if_due):
                yield
        finally:
            self.compile_seconds += perf_counter() - self._compiling_since
            self.activity, self._compiling_since, self._position_bytes = activity, inf, 0

    @contextmanager
    def valuing(self) -> Iterator[None]:
        """Reports in this block say that a listed graph is being valued."""
        activity, self.activity, self.round = self.activity, "valuing", None
        try:
            yield
        finally:
            self.activity, self.round, self.decided = activity, None, None

    def finish(self, key: Hashable, work: Callable[[], T]) -> T:
        """Do `work` as a task, within the limits. If a referee stops it, the next call with this `key` carries on."""
        try:
            return self.tasks.finish(key, work, self.check)
        finally:
            if not self.referee:
                self.tasks.abandon()

    @contextmanager
    def refereed(self, referee: Callable[[], object]) -> Iterator[None]:
        """`check` calls `referee` in this block."""
        before, self.referee = self.referee, referee
        try:
            yield
        finally:
            self.referee = before

    def in_one_turn(self) -> AbstractContextManager[None]:
        """For work that could not be carried on if the other engine were given a turn."""
        return self.refereed(lambda: None)

    @contextmanager
    def lent(self, positions: int, earlier: int) -> Iterator[None]:
        """In this block another engine counts on from these figures. Afterwards the first has its own again."""
        own = self.positions, self.earlier, self._depth, self._position_bytes, self._fan_out
        self.positions, self.earlier, self._depth, self._position_bytes, self._fan_out = positions, earlier, 0, 0, 0
        self._others = own[0]
        try:
            yield
        finally:
            self._others = self.positions
            self.positions, self.earlier, self._depth, self._position_bytes, self._fan_out = own

    def too_many(self) -> LimitError:
        """The error for a job that has passed its limit of positions."""
        self.remedies -= {"compiled", "workdir"}  # they hold the same positions
        return LimitError(f"The job needs more than {self.limit:,} positions. Raise the limit. {self.advice()}")

    def out_of_memory(self, forecast: str = "") -> LimitError:
        """The error for a job that does not fit. A `forecast` is a sentence on what it would need."""
        self.is_full = True
        most = f"the {in_bytes(self.memory.most)} of memory that it may use" if self.memory.most else "memory"
        return LimitError(
            f"After {self.positions:,} positions the job does not fit in {most}. {forecast}{self.advice()}"
        )

    def advice(self) -> str:
        """What may help this job, with any sign that its game never ends."""
        *others, last = [text for remedy, text in _REMEDIES.items() if remedy in self.remedies]
        options = f"{', '.join(others)}{',' * (len(others) > 1)} or {last}" if others else last
        if self._fan_out > _MANY_MOVES:
            return f"Try {options}. One position has over {_MANY_MOVES:,} moves. {_ENDLESS_MOVES}"
        deep = max(self._deepest, self._depth) > min(_LONG_LINE, self.positions // 2)
        return f"Try {options}." + (f" {_UNBOUNDED}" if deep or self._position_bytes > _LARGE_STATE else "")
