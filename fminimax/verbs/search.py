"""`search` and `deepen`: minimax to a depth, for games too big to prove."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import count
from types import ModuleType
from typing import Generic

from toolz import last

from fminimax.algorithms import null_window
from fminimax.algorithms.alphabeta import AlphaBeta, Found, estimate
from fminimax.algorithms.ordering import Ordering, learns_order
from fminimax.control.budget import Budget, TimeUp
from fminimax.control.engine_choice import EngineChoice, Phase
from fminimax.core import rules
from fminimax.core.scores import BEST, WORST, Scoring
from fminimax.core.validation import check_options, depth_limit, time_limit
from fminimax.errors import EngineError
from fminimax.game import INITIAL, Game
from fminimax.notation import Move, State
from fminimax.results import Engine, Estimate, Stats

_PYTHON_ENTRIES = 200_000
_NO_NATIVE_CHANCE = "A game with `chance` is searched in Python only."


def search(
    game: Game[State, Move],
    state: State = INITIAL,
    *,
    depth: int | None = None,
    seconds: float | None = None,
    engine: Engine = "auto",
) -> Estimate[Move]:
    """Estimate the value of `state` by minimax, to a depth or within a time.

    With neither limit it goes on until the answer is exact, which may be never in a game whose positions can repeat.
    In a game with `chance` it is expectiminimax, in Python, and a move of chance counts as a ply.

    depth:   the plies to look ahead. An unfinished position there is worth its `heuristic`, or 0 without one.
    seconds: search deeper and deeper for this long, and return the deepest answer that was finished.
    engine:  as for `solve`. With `seconds`, "auto" compiles nothing, and "compiled" compiles before the clock starts.

    >>> from fminimax.games import tic_tac_toe
    >>> game = tic_tac_toe()
    >>> found = search(game, game.notation.read("xo......."), depth=5)
    >>> found.value, found.move, found.exact
    (1, 3, True)
    """
    job = _Search(game, state, depth, seconds, engine)
    if job.depth is not None and seconds is None:
        return job.round(job.depth)
    return last(job.rounds())  # type: ignore[no-any-return]


def deepen(
    game: Game[State, Move],
    state: State = INITIAL,
    *,
    depth: int | None = None,
    seconds: float | None = None,
    engine: Engine = "auto",
) -> Iterator[Estimate[Move]]:
    """An estimate for each depth from 1, until one is exact or `depth` or `seconds` is reached.

    There is always at least one, and a player who is to move always gets one: if no round ends in time, it is a
    guess at depth 0. The clock starts when the first estimate is asked for.

    depth, seconds, engine: as for `search`.

    >>> from fminimax.games import nim
    >>> [(found.depth, found.value, found.exact) for found in deepen(nim(heaps=(1, 2)))]
    [(1, 0, False), (2, 0, False), (3, 1, True)]
    """
    return _Search(game, state, depth, seconds, engine).rounds()


class _Search(Generic[State, Move]):
    """The rounds of one search, and the engine that runs them."""

    def __init__(
        self, game: Game[State, Move], state: State, depth: int | None, seconds: float | None, engine: Engine
    ) -> None:
        check_options(engine)
        self.depth, self.seconds = depth_limit(depth), time_limit(seconds)
        self.game, self.state, self.scoring = game, rules.start(game, state), Scoring.of(game)
        self.budget, self.choice = Budget(), EngineChoice(engine, is_timed=seconds is not None)
        if game.chance and engine == "compiled":
            raise EngineError(f'{_NO_NATIVE_CHANCE} Leave out engine="compiled", or use `solve`.')
        if game.chance and engine == "auto":
            self.choice.enter(Phase.PYTHON, _NO_NATIVE_CHANCE)

    def rounds(self) -> Iterator[Estimate[Move]]:
        self.budget = Budget(seconds=self.seconds and 0.99 * self.seconds)  # the rest is for freeing the table
        for depth in count(1 if self.depth != 0 else 0):
            try:
                found = self.round(depth)
            except TimeUp:
                if depth == 1:
                    yield self.round(0)
                return
            yield found
            if found.exact or depth == self.depth:
                return

    def round(self, depth: int) -> Estimate[Move]:
        outcome = rules.outcome(self.game, self.state)
        if outcome is not None or depth == 0:
            line = tuple(rules.first_moves(self.game, self.state, 1)) if self._is_choice(self.state) else ()
            value = estimate(self.game, self.state) if outcome is None else outcome
            stats = Stats("python", 1, self.budget.seconds, self.budget.compile_seconds)
            return Estimate(value, line[0] if line else None, line, 0, outcome is not None, stats)
        return self.choice.run(
            lambda native: self._estimate(self.choice.kept(lambda: self._start(native)), depth), self.budget
        )

    def _start(self, native: ModuleType | None) -> null_window.Tally:
        if native:
            return null_window.Tally(
                native.searcher(self.game, self.state, self.budget, self.choice.may_compile), self.budget
            )
        ordering = Ordering() if learns_order(self.game) else None
        searcher = AlphaBeta(self.game, self.scoring, capacity=_PYTHON_ENTRIES, ordering=ordering)
        return null_window.Tally(searcher, self.budget)

    def _estimate(self, tally: null_window.Tally, depth: int) -> Estimate[Move]:
        found = tally.searcher.search(self.state, depth, WORST, BEST)
        line: list[Move] = []
        state, score = self.state, found.score
        while len(line) < depth and self._is_choice(state):
            edge, score = null_window.first_best(
                tally.searcher, self.game, state, score, self.scoring, depth - len(line)
            )
            line.append(edge.move)
            state = edge.after
        stats = self.choice.stats(self.budget, **tally.counts())
        return Estimate(found.score[0] + 0, line[0] if line else None, tuple(line), depth, self._is_exact(found), stats)

    def _is_choice(self, state: State) -> bool:
        return rules.outcome(self.game, state) is None and not rules.is_chance(self.game, state)

    def _is_exact(self, found: Found) -> bool:
        """Whether the value is proved from above and from below. The game's `bounds` may prove one of the two."""
        bounds = None if self.game.chance else self.game.bounds
        low, high = rules.numbers("bounds", bounds, self.state, 2) if bounds else (WORST[0], BEST[0])
        at_least = found.score[0] if found.sure_low else low
        at_most = found.score[0] if found.sure_high else high
        exact = bool(at_least == found.score[0] == at_most and (found.sure_low or found.sure_high))
        if exact and not (found.sure_low and found.sure_high):
            from fminimax.verbs.check import endings

            only_bounds = replace(self.game, canonical=None, pace=None, candidates=None)
            endings.check_claims(only_bounds, self.state, min(endings.SECONDS, self.budget.seconds_left))
        return exact
