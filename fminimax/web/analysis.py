"""Find out as much about a position as a time budget allows. A verdict is either proved or not given."""

import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache, partial
from math import inf
from threading import Lock
from typing import Any, NamedTuple

from fminimax import Game, LimitError, Progress, Solution, Verdict
from fminimax.algorithms.lookahead import Lookahead, Unsure
from fminimax.control import machine
from fminimax.control.budget import Budget, TimeUp
from fminimax.control.engine_choice import EngineChoice, Phase
from fminimax.core import naming, rules
from fminimax.core.phrases import in_words
from fminimax.core.rules import Edge
from fminimax.core.scores import Scoring, score_of
from fminimax.game import Value
from fminimax.verbs.adviser import Adviser
from fminimax.verbs.solve import solve_within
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

_LOOKAHEAD_SECONDS, _GUESS_SECONDS = 0.5, 1.0
_FIRST_CHART_SHARE = 0.1  # of the chart's time, for one to look at while the proofs run
_SLICES = (0.1, 1.2, 5, 20, 60)  # seconds for each unproved move in turn, so that a hard one holds up no easy one
_MODEST_SHARE = 0.2  # of the limits on solving, for an attempt before deepening in a game with cycles
_POSITION_SHARE = 0.7  # of the time for proving, for the position itself in such a game
_POSITIONS_REMEMBERED = 1000
_TABLE_BYTES, _SOLVE_BYTES = 128 << 20, 1 << 30


class Knowledge:
    """What earlier requests found out about one game: a few solutions, proved moves, and a prover's table."""

    def __init__(self, game: Game[Any, Any], stored: Solution[Any, Any] | None) -> None:
        self._game, self._stored = game, [] if stored is None else [stored]
        self.solutions: deque[Solution[Any, Any]] = deque(maxlen=2)  # the latest
        self.proved: Callable[[Any], dict[str, Verdict]] = lru_cache(_POSITIONS_REMEMBERED)(lambda state: {})
        self.is_large = False  # whether the last position that led to a cycle was left without a solution
        self._adviser, self._lock = self._new_adviser(), Lock()

    def covering(self, state: Any) -> Solution[Any, Any] | None:
        """A solution that holds `state`."""
        return next((solution for solution in (*self._stored, *self.solutions.copy()) if state in solution), None)

    @contextmanager
    def adviser(self) -> Iterator[Adviser[Any, Any]]:
        """The game's adviser or, rather than wait for another job, a new one."""
        shared = self._lock.acquire(timeout=0.3)
        try:
            yield self._adviser if shared else self._new_adviser()
        finally:
            if shared:
                self._lock.release()

    def _new_adviser(self) -> Adviser[Any, Any]:
        adviser = Adviser(self._game, table_bytes=_TABLE_BYTES, threads=_threads())
        adviser.only_deepens = True
        return adviser


class Analysis:
    """One request. It tells its job of "verdicts", "progress", "chart" and, last, "done"."""

    def __init__(self, walk: Walk, knowledge: Knowledge, effort: Effort, job: Job) -> None:
        self.walk, self.game, self.knowledge, self.effort, self.job = walk, walk.game, knowledge, effort, job
        self.solution = knowledge.covering(walk.state)
        self.verdicts = knowledge.proved(walk.state).copy()  # of the moves, for the player who makes them
        self._seconds_to_prove, self._is_position_proved = effort.seconds, False

    def run(self) -> None:
        """The cheapest ways first: a known solution, a small solve, a lookahead, proofs, and a large solve."""
        self._solve_if_small()
        if self.solution is None and self.walk.edges:
            self._look_ahead()
            self._chart(_FIRST_CHART_SHARE)
            with self.job.heavy(self.effort.seconds) as admitted:
                if admitted:
                    self._prove_or_solve()
        if self.solution is not None:
            for name, edge in self.walk.edges.items():
                self._note(name, edge, self.solution[edge.after])
            self._tell_verdicts()
        choice = self._choice()
        self._chart(1)
        self.job.tell("done", **choice)

    def _solve_if_small(self) -> None:
        if self.solution is None and self.walk.edges:
            self._solve(EngineChoice("python"), _LOOKAHEAD_SECONDS, self.effort.positions)

    def _prove_or_solve(self) -> None:
        """Without cycles, a solve has no chance where proofs run out of time. With them, a draw may need one."""
        seconds, positions = self.effort.seconds, self.effort.positions
        with self.knowledge.adviser() as adviser:
            self._prove_moves(adviser, until=lambda: adviser.has_met_cycle)
            if not (adviser.has_met_cycle and self._unproved()):
                if not self._unproved() and self.effort.chart_positions:
                    self._solve(EngineChoice("auto"), seconds, positions)
                return
            if not self.knowledge.is_large:
                self._solve(compiling_first(), _MODEST_SHARE * seconds, int(_MODEST_SHARE * positions))
                seconds -= _MODEST_SHARE * seconds
            if self.solution is None:
                adviser.compile_first()
                self._prove_position(adviser)
                self._prove_moves(adviser, until=lambda: self._is_best_known and not self.effort.chart_positions)
        if self.solution is None and (self.effort.chart_positions or not self._is_best_known):
            self._solve(compiling_first(), seconds, positions)
        self.knowledge.is_large = self.solution is None

    def _solve(self, choice: EngineChoice, seconds: float, positions: int) -> None:
        budget = Budget(positions, _SOLVE_BYTES, self._report, seconds=seconds)
        with suppress(TimeUp, LimitError):
            self.solution = solve_within(budget, self.game, (self.walk.state,), None, choice, _threads())
            self.knowledge.solutions.append(self.solution)

    def _look_ahead(self) -> None:
        """Show the quick wins and losses before any move waits for a proof, or for the rules to compile."""
        for name in self._unproved():
            self.job.check()
            edge, budget = self.walk.edges[name], Budget(seconds=_LOOKAHEAD_SECONDS / len(self.walk.edges))
            with suppress(Unsure, TimeUp):
                self._note(name, edge, Lookahead(self.game, budget)[edge.after])
        self._tell_verdicts()

    def _prove_moves(self, adviser: Adviser[Any, Any], until: Callable[[], bool]) -> None:
        """Give each unproved move a slice of time in turn, while any time is left."""
        for name, seconds in ((name, seconds) for seconds in _SLICES for name in self._unproved()):
            if self._seconds_to_prove <= 0 or until():
                return
            edge, report = self.walk.edges[name], partial(self._report_proof, name)
            verdict = adviser.attempt(adviser.verdict, edge.after, min(seconds, self._seconds_to_prove), report)
            self._seconds_to_prove -= adviser.spent
            if verdict:
                self._note(name, edge, verdict)
                self._tell_verdicts()

    def _prove_position(self, adviser: Adviser[Any, Any]) -> None:
        """Deepening finds the quickest win much sooner than it settles the moves that are worse."""
        seconds, report = _POSITION_SHARE * self._seconds_to_prove, partial(self._report_proof, None)
        proof = adviser.attempt(adviser.prove, self.walk.state, seconds, report)
        self._seconds_to_prove -= adviser.spent
        if proof:
            name = naming.move_text(self.game, self.walk.state, proof.move)
            self.verdicts[name], self._is_position_proved = proof.verdict, True
            self._tell_verdicts()

    def _report(self, progress: Progress, **findings: Any) -> None:
        self.job.tell("progress", activity=progress.activity, positions=progress.positions, **findings)

    def _report_proof(self, name: str | None, progress: Progress) -> None:
        """The proof is of this position, or of the one after a move. Either way the page speaks of this mover."""
        if progress.bounds is None:
            return self._report(progress)
        low, high = progress.bounds
        if edge := name and self.walk.edges[name]:
            low, high = sorted(edge.reward + (bound if edge.again else -bound) for bound in progress.bounds)
        words = _bounds_in_words(self.walk.lead + low, self.walk.lead + high, Scoring.of(self.game).has_points)
        return self._report(progress, move=name, bounds=words, settled=progress.settled, moves=progress.moves)

    @property
    def _is_best_known(self) -> bool:
        return self._is_position_proved or not self._unproved()

    def _unproved(self) -> list[str]:
        return [name for name in self.walk.edges if name not in self.verdicts]

    def _note(self, name: str, edge: Edge, after: Verdict) -> None:
        self.verdicts[name] = Scoring.of(self.game).option(edge, score_of(*after))

    def _ranked(self) -> list[str]:
        """The proved moves, best first. A solution knows which of equal moves leads out of a cycle."""
        best = () if self.solution is None else self.solution.best_moves(self.walk.state)
        proved = [name for name in self.walk.edges if name in self.verdicts]
        return sorted(
            proved, key=lambda name: (score_of(*self.verdicts[name]), self.walk.edges[name].move in best), reverse=True
        )

    def _tell_verdicts(self) -> None:
        self.knowledge.proved(self.walk.state).update(self.verdicts)
        ranked, whole = self._ranked(), self._is_best_known
        top = self.verdicts[ranked[0]] if ranked else None
        moves = {
            name: {**self.walk.told(self.verdicts[name]), "rank": rank, "best": whole and self.verdicts[name] == top}
            for rank, name in enumerate(ranked)
        }
        self.job.tell("verdicts", moves=moves, verdict=self.walk.told(top) if top and whole else None)

    def _choice(self) -> dict[str, Any]:
        """The solver's move. `depth` is None if it is proved to be best, or else that of the search that chose it."""
        ranked = self._ranked()
        if self._is_best_known:
            return {"move": next(iter(ranked), None), "depth": None}
        self.job.tell("progress", activity="searching", positions=0)
        totals = [(self.walk.edges[name].move, self.verdicts[name].value + self.walk.lead) for name in ranked]
        found = Adviser(self.game).guess(self.walk.state, _GUESS_SECONDS, totals)
        return {"move": naming.move_text(self.game, self.walk.state, found.move), "depth": found.depth}

    def _proved_values(self) -> dict[Any, Value]:
        """The values that the verdicts give to this state and to those after it, by representative."""
        values = {}
        for name, verdict in self.verdicts.items():
            _, after, again, reward = self.walk.edges[name]
            values[rules.representative(self.game, after)] = (verdict.value - reward) * (1 if again else -1)
        if self.verdicts and self._is_best_known:
            values[rules.representative(self.game, self.walk.state)] = self.verdicts[self._ranked()[0]].value
        return values

    def _chart(self, share: float) -> None:
        if not self.effort.chart_positions:
            return
        deadline = time.monotonic() + share * self.effort.chart_seconds
        next_report, values = 0.0, self._proved_values()

        def may_go_on(positions: int) -> bool:
            nonlocal next_report
            now = time.monotonic()
            if now >= next_report:
                next_report = now + 0.1
                self.job.tell("progress", activity="counting", positions=positions)
            return now < deadline

        def value_of(state: Any) -> Value | None:
            return values.get(state) if self.solution is None else self.solution[state].value

        self.job.tell("chart", **census(self.walk, value_of, self.effort.chart_positions, may_go_on))


def compiling_first() -> EngineChoice:
    """For a solve that Python has already tried. Short turns with Python would end before the compiler did."""
    choice = EngineChoice("auto")
    choice.enter(Phase.COMPILED)
    return choice


def _bounds_in_words(low: Value, high: Value, has_margins: bool) -> str:
    """What is known of a result, or nothing. Without margins, a bound of a plain win or loss is no news.

    >>> _bounds_in_words(0, 1, False), _bounds_in_words(1, 1, False), _bounds_in_words(-1, 4, True)
    ('at least a draw', 'a win', 'at least a loss by 1 and at most a win by 4')
    """

    def words(value: Value) -> str:
        return in_words(Verdict(value, None if has_margins else 0))

    plain = (inf,) if has_margins else (1, inf)
    limits = [f"at least {words(low)}"] * (-low not in plain) + [f"at most {words(high)}"] * (high not in plain)
    return words(low) if low == high else " and ".join(limits)


def _threads() -> int:
    """One core is left for the other requests."""
    return max(1, machine.cores() - 1)
