"""`prove`: the exact verdict of one position, without solving the whole game."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import cache
from threading import RLock
from types import ModuleType
from typing import Generic, TypeAlias, TypeVar, cast

from fminimax.algorithms import audit, lookahead, null_window
from fminimax.algorithms.alphabeta import AlphaBeta, claimed
from fminimax.algorithms.deepening import Deepening, SolveIsDue, Turns
from fminimax.algorithms.lookahead import Lookahead, Unsure
from fminimax.algorithms.null_window import Searcher
from fminimax.algorithms.ordering import Ordering, learns_order
from fminimax.control.budget import Budget, Findings, Remedy, TimeUp
from fminimax.control.engine_choice import SMALL_JOB, EngineChoice, Phase
from fminimax.core import rules
from fminimax.core.recursion import Circular
from fminimax.core.scores import Score, Scoring, score_of
from fminimax.core.validation import check_options, time_limit
from fminimax.errors import LimitError
from fminimax.game import INITIAL, Game
from fminimax.introspection.outcomes import bounded
from fminimax.notation import Move, State
from fminimax.results import Engine, Progress, Proof, Stats, Verdict
from fminimax.solution.mapping import Solution
from fminimax.verbs.solve import solve_within

T = TypeVar("T")
_Verdicts: TypeAlias = Solution[State, Move] | Lookahead[State, Move] | Deepening[State, Move]
_Reader: TypeAlias = Callable[[_Verdicts[State, Move]], T]

_TABLE_BYTES = 512 << 20
_PYTHON_ENTRY_BYTES = 500
_MOST_LOOKED_AHEAD = 50_000  # positions between two solves: past this, deepening or solving is cheaper
_MOST_IN_LISTED_ORDER = 200  # positions: a few milliseconds of Python
_LEAST_AUDIT_SECONDS = 0.02


def prove(
    game: Game[State, Move],
    state: State = INITIAL,
    *,
    plies: bool = True,
    engine: Engine = "auto",
    threads: int | None = None,
    progress: Callable[[Progress], object] | None = None,
    table_bytes: int | None = None,
    seconds: float | None = None,
    limit: int | None = None,
) -> Proof[Move]:
    """The exact verdict of `state` for the player to move, and its first best move, by alpha-beta.

    A game with `chance` is solved instead, as by `solve`.

    plies:       False asks for the value alone, which is quicker. The move then may not be the fastest win.
    table_bytes: the most that the table may take; 512 MiB by default. A small table costs time, but changes no answer.
    seconds:     raise LimitError rather than take longer. Compiling counts, unless `engine` is "compiled".
    limit:       raise LimitError rather than visit more positions than this.
    engine, threads, progress: as for `solve`.

    >>> from fminimax.games import tic_tac_toe
    >>> game = tic_tac_toe()
    >>> proof = prove(game, game.notation.read("xo......."))
    >>> proof.verdict, proof.move
    (Verdict(value=1, plies=5), 3)
    """
    prover = Prover(
        game,
        plies=plies,
        engine=engine,
        threads=threads,
        progress=progress,
        table_bytes=table_bytes,
        seconds=seconds,
        limit=limit,
    )
    return prover.prove(state)


class Prover(Generic[State, Move]):
    """Proves many positions of one game with one table. No verdict depends on what was asked before.

    plies, engine, threads, progress, table_bytes: as for `prove`.
    seconds, limit: as for `prove`, and for each call. A call that reaches a limit leaves its results in the table.

    >>> from fminimax.games import nim
    >>> prover = Prover(nim())
    >>> [prover.verdict(heaps).value for heaps in [(1, 2, 3), (1, 2, 4)]]
    [-1, 1]
    """

    def __init__(
        self,
        game: Game[State, Move],
        *,
        plies: bool = True,
        engine: Engine = "auto",
        threads: int | None = None,
        progress: Callable[[Progress], object] | None = None,
        table_bytes: int | None = None,
        seconds: float | None = None,
        limit: int | None = None,
    ) -> None:
        check_options(engine, progress, threads=threads, table_bytes=table_bytes, limit=limit)
        rules.start(game)
        self._game, self._scoring, self._choice = game, Scoring.of(game, plies), EngineChoice(engine)
        self._bounded = bounded(game)
        self._seconds, self._limit, self._progress = time_limit(seconds), limit, progress
        self._threads, self._table_bytes = threads, table_bytes or _TABLE_BYTES
        self._solution: Solution[State, Move] | None = None
        self._looked_ahead, self._turns = 0, Turns()
        self._claims_untested = bool(game.canonical or game.bounds or game.candidates)
        self._audit_seconds = 0.0  # below 0 while the audits have taken more than their share of the time
        self._proved: tuple[State, Score] | None = None
        self._lock = RLock()

    def prove(self, state: State = INITIAL) -> Proof[Move]:
        """The verdict of `state` and its first best move."""
        state = rules.start(self._game, state)

        def searched(searcher: Searcher) -> tuple[Score, Move | None]:
            score = self._score(searcher, state)
            if rules.outcome(self._game, state) is not None:
                return score, None
            if score[0] and not self._scoring.has_plies and learns_order(self._game):
                self._look_for_cycle(state, searcher.budget.seconds_left if searcher.budget else None)
            edge, _ = null_window.first_best(searcher, self._game, state, score, self._scoring)
            return score, edge.move

        def looked_up(verdicts: _Verdicts[State, Move]) -> tuple[Score, Move | None]:
            return score_of(*verdicts[state]), next(iter(verdicts.best_moves(state)), None)

        (score, move), stats = self._answer(state, searched, looked_up)
        return Proof(self._scoring.verdict(score), move, stats)

    def verdict(self, state: State = INITIAL) -> Verdict:
        """The verdict of `state` alone."""
        state = rules.start(self._game, state)
        score, _ = self._answer(state, lambda found: self._score(found, state), lambda found: score_of(*found[state]))
        return self._scoring.verdict(score)

    def options(self, state: State = INITIAL) -> dict[Move, Verdict]:
        """Each legal move with its verdict for the player who makes it, as `Solution.options` gives them."""
        state = rules.start(self._game, state)
        edges = rules.by_move(self._game, state).values()
        scores, _ = self._answer(
            state,
            lambda searcher: [self._score(searcher, edge.after) for edge in edges],
            lambda verdicts: [score_of(*verdicts[edge.after]) for edge in edges],
        )
        return {edge.move: self._scoring.option(edge, score) for edge, score in zip(edges, scores, strict=True)}

    def _score(self, searcher: Searcher, state: State) -> Score:
        outcome = rules.outcome(self._game, state)
        if outcome is not None:
            return outcome, 0
        score = null_window.exact_score(searcher, state, *claimed(self._bounded, state, self._scoring), self._scoring)
        self._proved = state, score
        return score

    def _look_for_cycle(self, state: State, seconds: float | None) -> None:
        """Raise Circular if a short proof in the listed order meets a repetition, which a learned order can miss.

        Without plies to count, the first move that keeps a win may do so only by leading back to where it began.
        """
        budget, entries = Budget(_MOST_IN_LISTED_ORDER, seconds=seconds), 2 * _MOST_IN_LISTED_ORDER
        searcher = AlphaBeta(self._bounded, self._scoring, proving=True, capacity=entries, budget=budget)
        with suppress(LimitError):
            null_window.exact_score(searcher, state, *claimed(self._bounded, state, self._scoring), self._scoring)

    def _answer(
        self, state: State, searched: Callable[[Searcher], T], looked_up: _Reader[State, Move, T]
    ) -> tuple[T, Stats]:
        """Use the kept solution if it has `state`. Otherwise search, until a position repeats."""
        with self._lock:
            budget = self._new_budget()
            if self._solution is not None and state in self._solution:
                held = self._solution.stats
                return looked_up(self._solution), Stats(
                    held.engine, 0, budget.seconds, reason=held.reason, error=held.error
                )
            if budget.progress:
                budget.findings = Findings(state, cache(lambda: len(rules.legal_moves(self._game, state))))
            try:
                if self._game.chance:
                    return self._solve(state, looked_up, budget)
                self._test_claims(state, budget)
                with suppress(Circular):
                    return self._search(state, searched, budget, self._scoring)
                budget.remedies.discard("value alone")
                return self._despite_cycles(state, looked_up, budget)
            except TimeUp:
                raise LimitError(
                    f"The proof needs more than {budget.most_seconds:g} s. Allow more. {budget.advice()}"
                ) from None

    def _new_budget(self) -> Budget:
        remedies: list[Remedy] = ["search"]
        remedies += [] if self._game.canonical else ["canonical"]
        remedies += ["compiled"] if self._choice.asked == "python" else []
        remedies += ["value alone"] if self._scoring.has_plies else []
        limits = self._limit, None, self._progress
        wall_clock = self._choice.asked != "compiled"
        return Budget(*limits, seconds=self._seconds, wall_clock=wall_clock, activity="proving", remedies=remedies)

    def _test_claims(self, state: State, budget: Budget) -> None:
        if self._claims_untested and rules.outcome(self._game, state) is None:
            from fminimax.verbs.check import endings

            endings.check_claims(self._game, state, min(endings.SECONDS, budget.seconds_left / 2))
            self._claims_untested = False

    def _search(
        self, state: State, searched: Callable[[Searcher], T], budget: Budget, scoring: Scoring, carried: int = 0
    ) -> tuple[T, Stats]:
        def new_searcher(native: ModuleType | None) -> Searcher:
            if native is None:
                capacity = max(2, self._table_bytes // _PYTHON_ENTRY_BYTES)
                ordering = Ordering() if learns_order(self._game) else None
                return AlphaBeta(self._bounded, scoring, proving=True, capacity=capacity, ordering=ordering)
            return cast(
                Searcher, native.prover(self._bounded, state, scoring, self._table_bytes, self._threads, budget)
            )

        tallies: list[null_window.Tally] = []  # the compiled engine's, which counts on from turn to turn

        def work(native: ModuleType | None) -> tuple[T, Stats]:
            searchers = self._choice.kept(dict[Scoring, Searcher])
            searcher = searchers[scoring] = searchers.get(scoring) or new_searcher(native)
            searcher.horizon, self._proved = 0, None
            counts_on = tallies and tallies[-1].searcher is searcher
            tally = tallies[-1] if counts_on else null_window.Tally(searcher, budget, carried)
            if native:
                tallies[:] = [tally]
            answer, counts = searched(searcher), tally.counts()
            if native:
                self._audit(searcher, budget, scoring)
            return answer, self._choice.stats(budget, **counts)

        return self._choice.run(work, budget)

    def _audit(self, searcher: Searcher, budget: Budget, scoring: Scoring) -> None:
        """Check the best line of the last proof in Python. Some checks are skipped to keep to `audit.SHARE`."""
        started = budget.seconds
        if self._proved and self._audit_seconds >= 0:
            seconds = min(max(_LEAST_AUDIT_SECONDS, audit.SHARE * started), budget.seconds_left)
            audit.audit_line(searcher, self._game, *self._proved, scoring, seconds)
        self._audit_seconds = min(0, self._audit_seconds + audit.SHARE * started - (budget.seconds - started))

    def _despite_cycles(self, state: State, looked_up: _Reader[State, Move, T], budget: Budget) -> tuple[T, Stats]:
        """Look a little way ahead. Then deepening and solving take turns, until one of them has the answer."""
        if not self._scoring.has_points:  # only a solve finds rewards on cycles, and how to leave a cycle
            with suppress(Unsure):
                return self._look_ahead(looked_up, budget)
        earlier = self._turns.visits
        with suppress(Unsure):
            while self._bounded.bounds and not self._scoring.has_points:
                if self._turns.visits < self._turns.solve_at:
                    with suppress(SolveIsDue):
                        return self._deepen(state, looked_up, budget, self._turns.visits - earlier)
                with _solves_turn(budget, self._turns, in_python=self._choice.phase is Phase.PYTHON):
                    return self._solve(state, looked_up, budget)
        self._choice.enter(self._choice.phase, self._choice.reason)  # drops the search's table, to make room
        return self._solve(state, looked_up, budget)

    def _look_ahead(self, looked_up: _Reader[State, Move, T], budget: Budget) -> tuple[T, Stats]:
        budget.earlier, most = 0, min(lookahead.MOST_POSITIONS, _MOST_LOOKED_AHEAD - self._looked_ahead)
        ahead = Lookahead(self._bounded, budget, most)
        try:
            answer = looked_up(ahead)
        finally:
            self._looked_ahead += ahead.positions
        reason = None if self._choice.asked == "python" else SMALL_JOB
        return answer, Stats("python", ahead.positions, budget.seconds, budget.compile_seconds, reason=reason)

    def _deepen(self, state: State, looked_up: _Reader[State, Move, T], budget: Budget, done: int) -> tuple[T, Stats]:
        def searched(searcher: Searcher) -> T:
            deepening = Deepening(self._bounded, searcher, self._turns)
            answer, self._proved = looked_up(deepening), next(reversed(deepening.proved.items()), None)
            return answer

        budget.activity = "deepening"
        try:
            return self._search(state, searched, budget, Scoring.PLIES, done)
        except LimitError:
            if budget.limit is None:
                raise
            raise Unsure from None  # a solve counts each position once, so it may still keep within the limit

    def _solve(self, state: State, looked_up: _Reader[State, Move, T], budget: Budget) -> tuple[T, Stats]:
        known = None if self._game.chance else self._solution  # errors would add up
        budget.activity, budget.earlier = "solving", len(known or ())
        choice = self._choice.for_another_job()
        self._solution = solve_within(budget, self._game, (state,), known, choice, self._threads)
        self._looked_ahead, self._turns = 0, Turns()
        return looked_up(self._solution), replace(self._solution.stats, positions=len(self._solution) - budget.earlier)


@contextmanager
def _solves_turn(budget: Budget, turns: Turns, in_python: bool) -> Iterator[None]:
    """Leave this block quietly if it needs more positions than its turn allows. A lack of memory is still an error."""
    most_positions = turns.next_solve(in_python)
    limit, budget.limit = budget.limit, min(most_positions, budget.limit or most_positions)
    try:
        yield
    except LimitError:
        if budget.is_full:
            raise
    except TimeUp:
        turns.cut_short(budget.positions)
        raise
    finally:
        budget.limit = limit
