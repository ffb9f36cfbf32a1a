"""Find out as much about a position as a time budget allows. A verdict is either proved or not given."""

import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from threading import Lock
from typing import Any, NamedTuple

from fminimax import Game, LimitError, Progress, Prover, Solution, Verdict, machine, naming, rules, search, solve
from fminimax.game import Value
from fminimax.glancing import Glance, Unsure
from fminimax.results import Engine
from fminimax.rules import Edge
from fminimax.scores import backed_up, score_of, verdict_of
from fminimax.watch import TimeUp, Watch
from fminimax.web.census import census
from fminimax.web.jobs import Job
from fminimax.web.walks import Walk


class Effort(NamedTuple):
    """Limits for one request. Compiling the rules, which happens once for a game, is not counted."""

    seconds: float  # for proving, and again for solving
    positions: int  # in a solution
    chart_seconds: float
    chart_positions: int


EFFORTS = {
    "reply": Effort(1.5, 5_000_000, 0, 0),
    "normal": Effort(10, 5_000_000, 2, 30_000),
    "long": Effort(60, 20_000_000, 20, 500_000),
}

_GLANCE_SECONDS, _GUESS_SECONDS = 0.5, 1.0
_FIRST_CHART_SHARE = 0.1  # of the chart's time, for one to look at while the proofs run
_SLICES = (0.1, 1.2, 5, 20, 60)  # seconds for each unproved move in turn, so that a hard one holds up no easy one
_TABLE_BYTES, _SOLVE_BYTES = 128 << 20, 1 << 30


class _TimeUp(Exception):
    pass


class _Cyclic(Exception):
    """The prover has met a repetition, and has begun to solve without a limit."""


class _Relay:
    """A prover keeps one `progress` callback for life. This passes each report to the job that has the prover now."""

    def __init__(self, game: Game[Any, Any]) -> None:
        self.listener: Callable[[Progress], None] | None = None
        self.prover = Prover(game, progress=self._report, table_bytes=_TABLE_BYTES, threads=_threads())

    def _report(self, progress: Progress) -> None:
        if self.listener:
            self.listener(progress)


class Knowledge:
    """What earlier requests found out about one game: a few solutions, and a prover's table."""

    def __init__(self, game: Game[Any, Any], stored: Solution[Any, Any] | None) -> None:
        self._game, self._stored = game, [] if stored is None else [stored]
        self._solutions: deque[Solution[Any, Any]] = deque(maxlen=2)
        self._relay, self._lock = _Relay(game), Lock()

    def covering(self, state: Any) -> Solution[Any, Any] | None:
        """A solution that holds `state`."""
        return next((solution for solution in (*self._stored, *self._solutions.copy()) if state in solution), None)

    def keep(self, solution: Solution[Any, Any]) -> None:
        """Remember a solution, in place of the oldest."""
        self._solutions.append(solution)

    @contextmanager
    def prover(self, listener: Callable[[Progress], None]) -> Iterator[Prover[Any, Any]]:
        """The game's prover or, rather than wait for another job, a new one."""
        shared = self._lock.acquire(timeout=0.3)
        relay = self._relay if shared else _Relay(self._game)
        relay.listener = listener
        try:
            yield relay.prover
        finally:
            relay.listener = None
            if shared:
                self._lock.release()


class Analysis:
    """One request. It tells its job of "verdicts", "progress", "chart" and, last, "done"."""

    def __init__(self, walk: Walk, knowledge: Knowledge, effort: Effort, job: Job) -> None:
        self.walk, self.game, self.knowledge, self.effort, self.job = walk, walk.game, knowledge, effort, job
        self.solution = knowledge.covering(walk.state)
        self.verdicts: dict[str, Verdict] = {}  # of the moves, for the player who makes them
        self.values: dict[Any, Value] = {}  # of the states after them, by representative
        self.deadline = self.slice_end = 0.0
        self.compiling_since: float | None = None

    def run(self) -> None:
        """The cheapest ways first: a known solution, a small solve, a glance, proofs, and a large solve."""
        if self.solution is None and self.walk.edges:
            self._solve("python", _GLANCE_SECONDS)
        if self.solution is None and self.walk.edges:
            self._glance()
            self._chart(_FIRST_CHART_SHARE)
            with self.job.heavy(self.effort.seconds) as admitted:
                # Proving costs less than solving, so where it runs out of time a solve has no chance.
                if admitted and (self._prove() or (not self._unproved() and self.effort.chart_positions)):
                    self._solve("auto", self.effort.seconds)
        if self.solution is not None:
            for name, edge in self.walk.edges.items():
                self._note(name, edge, self.solution[edge.after])
            self._tell_verdicts()
        choice = self._choice()
        self._chart(1)
        self.job.tell("done", **choice)

    def _solve(self, engine: Engine, seconds: float) -> None:
        self.deadline = self.slice_end = time.monotonic() + seconds
        limits: dict[str, Any] = {"limit": self.effort.positions, "memory": _SOLVE_BYTES, "threads": _threads()}
        with suppress(_TimeUp, LimitError):
            self.solution = solve(self.game, self.walk.state, engine=engine, progress=self._report, **limits)
            self.knowledge.keep(self.solution)

    def _glance(self) -> None:
        """Show the quick wins and losses before any move waits for a proof, or for the rules to compile."""
        for name, edge in self.walk.edges.items():
            self.job.check()
            watch = Watch(seconds=_GLANCE_SECONDS / len(self.walk.edges))
            with suppress(Unsure, TimeUp):
                self._note(name, edge, Glance(self.game, watch)[edge.after])
        self._tell_verdicts()

    def _prove(self) -> bool:
        """Prove what moves the time allows. True if it gave up because positions repeat."""

        def report(progress: Progress) -> None:
            if progress.activity not in ("proving", "compiling"):
                raise _Cyclic
            self._report(progress)

        self.deadline = time.monotonic() + self.effort.seconds
        with self.knowledge.prover(report) as prover:
            for seconds in _SLICES:
                for name in self._unproved():
                    self._resume_clock()
                    self.slice_end = time.monotonic() + seconds
                    if time.monotonic() >= self.deadline:
                        return False
                    try:
                        self._note(name, self.walk.edges[name], prover.verdict(self.walk.edges[name].after))
                    except (_TimeUp, LimitError):
                        continue
                    except _Cyclic:
                        return True
                    self._tell_verdicts()
        return False

    def _report(self, progress: Progress) -> None:
        self._resume_clock()
        self.job.tell("progress", activity=progress.activity, positions=progress.positions)
        if progress.activity == "compiling":
            self.compiling_since = time.monotonic()
        elif time.monotonic() >= min(self.deadline, self.slice_end):
            raise _TimeUp

    def _resume_clock(self) -> None:
        if self.compiling_since is not None:
            pause = time.monotonic() - self.compiling_since
            self.deadline, self.slice_end, self.compiling_since = self.deadline + pause, self.slice_end + pause, None

    def _unproved(self) -> list[str]:
        return [name for name in self.walk.edges if name not in self.verdicts]

    def _note(self, name: str, edge: Edge, after: Verdict) -> None:
        timed = self.game.reward is None
        self.verdicts[name] = verdict_of(backed_up(score_of(*after), edge.again, edge.reward, timed), timed)
        self.values[rules.representative(self.game, edge.after)] = after.value

    def _ranked(self) -> list[str]:
        """The proved moves, best first. A solution knows which of equal moves leads out of a cycle."""
        best = () if self.solution is None else self.solution.best_moves(self.walk.state)
        proved = [name for name in self.walk.edges if name in self.verdicts]
        return sorted(
            proved, key=lambda name: (score_of(*self.verdicts[name]), self.walk.edges[name].move in best), reverse=True
        )

    def _tell_verdicts(self) -> None:
        ranked, whole = self._ranked(), not self._unproved()
        top = self.verdicts[ranked[0]] if ranked else None
        moves = {
            name: {**self.walk.told(self.verdicts[name]), "rank": rank, "best": whole and self.verdicts[name] == top}
            for rank, name in enumerate(ranked)
        }
        self.job.tell("verdicts", moves=moves, verdict=self.walk.told(top) if top and whole else None)

    def _choice(self) -> dict[str, Any]:
        """The solver's move. `depth` is None if it is proved to be best, or else that of the search that chose it."""
        ranked, unproved = self._ranked(), self._unproved()
        if not unproved:
            return {"move": next(iter(ranked), None), "depth": None}
        self.job.tell("progress", activity="searching", positions=0)
        found = search(self.game, self.walk.state, seconds=_GUESS_SECONDS)
        name = naming.move_text(self.game, self.walk.state, found.move)
        totals = {name: verdict.value + self.walk.lead for name, verdict in self.verdicts.items()}
        if ranked and (totals[ranked[0]] > 0 or totals[ranked[0]] > totals.get(name, totals[ranked[0]])):
            name = ranked[0]
        if totals.get(name, 0) < 0:
            name = unproved[0]
        return {"move": name, "depth": found.depth}

    def _chart(self, share: float) -> None:
        if not self.effort.chart_positions:
            return
        deadline = time.monotonic() + share * self.effort.chart_seconds
        next_report = 0.0
        if self.verdicts and not self._unproved():
            self.values[rules.representative(self.game, self.walk.state)] = self.verdicts[self._ranked()[0]].value

        def may_go_on(positions: int) -> bool:
            nonlocal next_report
            now = time.monotonic()
            if now >= next_report:
                next_report = now + 0.1
                self.job.tell("progress", activity="counting", positions=positions)
            return now < deadline

        def value_of(state: Any) -> Value | None:
            return self.values.get(state) if self.solution is None else self.solution[state].value

        self.job.tell("chart", **census(self.walk, value_of, self.effort.chart_positions, may_go_on))


def _threads() -> int:
    """One core is left for the other requests."""
    return max(1, machine.cores() - 1)
