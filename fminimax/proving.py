"""`prove`: the exact verdict of one position, without solving the whole game."""

from collections.abc import Callable
from contextlib import suppress
from threading import RLock
from typing import Generic, TypeVar

from fminimax import rules, windows
from fminimax.alphabeta import AlphaBeta, claimed
from fminimax.errors import EngineError
from fminimax.game import INITIAL, Game
from fminimax.notation import Move, State
from fminimax.recursion import Circular
from fminimax.results import Engine, Progress, Proof, Stats, Verdict
from fminimax.scores import Score, backed_up, score_of, verdict_of
from fminimax.solution import Solution
from fminimax.solving import solve
from fminimax.watch import SMALL_JOB, TRIAL_POSITIONS, TRIAL_SECONDS, Outgrown, Watch, check_options
from fminimax.windows import Searcher

T = TypeVar("T")

_TABLE_BYTES = 512 << 20
_PYTHON_ENTRY_BYTES = 500


def prove(
    game: Game[State, Move],
    state: State = INITIAL,
    *,
    plies: bool = True,
    engine: Engine = "auto",
    threads: int | None = None,
    progress: Callable[[Progress], object] | None = None,
    table_bytes: int | None = None,
) -> Proof[Move]:
    """The verdict of `state` for the player to move, and its first best move, by alpha-beta. See Prover for options.

    >>> from fminimax.games import tic_tac_toe
    >>> game = tic_tac_toe()
    >>> proof = prove(game, game.notation.read("xo......."))
    >>> proof.verdict, proof.move
    (Verdict(value=1, plies=5), 3)
    """
    prover = Prover(game, plies=plies, engine=engine, threads=threads, progress=progress, table_bytes=table_bytes)
    return prover.prove(state)


class Prover(Generic[State, Move]):
    """Proves many positions of one game with one table. No answer depends on what was asked before.

    Where a position can repeat, it solves all that is reachable instead, and keeps that solution too.

    plies:       False asks for the value alone, which is quicker. The move then keeps the value, but may not hurry.
    table_bytes: the most that the table may take; 512 MB by default. A small table costs time, never truth.
    `engine`, `threads` and `progress` are as for `solve`.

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
    ) -> None:
        check_options(engine, threads=threads, table_bytes=table_bytes)
        rules.start(game)
        self._game, self._engine, self._threads, self._progress = game, engine, threads, progress
        self._timed = plies and game.reward is None
        self._table_bytes = table_bytes or _TABLE_BYTES
        self._searcher: Searcher | None = None
        self._solution: Solution[State, Move] | None = None
        self._reason = SMALL_JOB if engine == "auto" else None
        self._python_seconds = 0.0
        self._lock = RLock()

    def prove(self, state: State = INITIAL) -> Proof[Move]:
        """The verdict of `state` and its first best move."""
        state = rules.start(self._game, state)

        def searched(searcher: Searcher) -> tuple[Score, Move | None]:
            score = self._score(searcher, state)
            if rules.outcome(self._game, state) is not None:
                return score, None
            edge, _ = windows.first_best(searcher, self._game, state, score, self._timed)
            return score, edge.move

        def looked_up(solution: Solution[State, Move]) -> tuple[Score, Move | None]:
            return score_of(*solution[state]), next(iter(solution.best_moves(state)), None)

        (score, move), stats = self._answer(state, searched, looked_up)
        return Proof(verdict_of(score, self._timed), move, stats)

    def verdict(self, state: State = INITIAL) -> Verdict:
        """The verdict of `state` alone."""
        state = rules.start(self._game, state)
        score, _ = self._answer(state, lambda found: self._score(found, state), lambda found: score_of(*found[state]))
        return verdict_of(score, self._timed)

    def options(self, state: State = INITIAL) -> dict[Move, Verdict]:
        """Each legal move with its verdict for the player who makes it, as `Solution.options` gives them."""
        state = rules.start(self._game, state)
        edges = rules.edges(self._game, state) if rules.outcome(self._game, state) is None else []
        scores, _ = self._answer(
            state,
            lambda searcher: [self._score(searcher, edge.after) for edge in edges],
            lambda solution: [score_of(*solution[edge.after]) for edge in edges],
        )
        return {
            edge.move: verdict_of(backed_up(score, edge.again, edge.reward, self._timed), self._timed)
            for edge, score in zip(edges, scores, strict=True)
        }

    def _score(self, searcher: Searcher, state: State) -> Score:
        outcome = rules.outcome(self._game, state)
        if outcome is not None:
            return outcome, 0
        return windows.narrowed(searcher, state, *claimed(self._game, state, self._timed), self._timed)

    def _answer(
        self, state: State, searched: Callable[[Searcher], T], looked_up: Callable[[Solution[State, Move]], T]
    ) -> tuple[T, Stats]:
        """Answer by searching or, once a cycle has been met, from a solution."""
        with self._lock:
            watch = Watch(progress=self._progress)
            watch.activity = "proving"
            if self._solution is None:
                with suppress(Circular):
                    return self._search(state, searched, watch)
            before = len(self._solution or ())
            seconds, compile_seconds = watch.seconds, watch.compile_seconds
            if self._solution is None or state not in self._solution:
                self._searcher = None
                options = {"engine": self._engine, "threads": self._threads, "progress": self._progress}
                self._solution = solve(self._game, state, known=self._solution, **options)  # type: ignore[arg-type]
                seconds += self._solution.stats.seconds
                compile_seconds += self._solution.stats.compile_seconds
            solved = self._solution.stats
            stats = Stats(solved.engine, solved.positions - before, seconds, compile_seconds, reason=solved.reason)
            return looked_up(self._solution), stats

    def _search(self, state: State, searched: Callable[[Searcher], T], watch: Watch) -> tuple[T, Stats]:
        """Search in Python while the work so far is small, then compiled, and in Python again if that is refused."""
        while True:
            try:
                searcher = self._searcher = self._searcher or self._new_searcher(state, watch)
                if self._reason == SMALL_JOB:
                    watch.trial = TRIAL_POSITIONS, TRIAL_SECONDS - self._python_seconds
                meter = windows.Meter(searcher, watch)
                answer = searched(searcher)
                self._python_seconds += watch.seconds
                return answer, meter.stats(self._reason)
            except Outgrown:
                self._reason = None
            except EngineError as error:
                if self._engine != "auto":
                    raise
                self._reason = str(error)
            except MemoryError:
                raise watch.out_of_memory(watch.positions) from None
            self._searcher = watch.trial = None

    def _new_searcher(self, state: State, watch: Watch) -> Searcher:
        if self._engine == "python" or self._reason:
            capacity = max(2, self._table_bytes // _PYTHON_ENTRY_BYTES)
            return AlphaBeta(self._game, self._timed, proving=True, capacity=capacity)
        from fminimax import compiled

        return compiled.prover(self._game, state, self._timed, self._table_bytes, self._threads, watch)
