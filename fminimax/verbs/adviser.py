"""Prove if there is time, and otherwise search: how `play` and the explorer choose a move."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, TypeAlias, TypeVar

from fminimax.algorithms.lookahead import Unsure
from fminimax.control.budget import Budget
from fminimax.control.engine_choice import Phase
from fminimax.core import rules
from fminimax.errors import CycleError, LimitError
from fminimax.game import Value
from fminimax.notation import Move, State
from fminimax.results import Estimate, Progress, Proof
from fminimax.verbs.prove import Prover
from fminimax.verbs.search import search

T = TypeVar("T")
Listener: TypeAlias = Callable[[Progress], object] | None

_SECONDS_TO_START = 0.2  # enough for a proof to test the claims and reach its first round


class Adviser(Prover[State, Move]):
    """A Prover with a separate time limit for each question. Time spent compiling does not count."""

    spent = 0.0  # the seconds that the last attempt took
    has_met_cycle = False
    only_deepens = False  # where positions repeat: for a caller that looks ahead and solves within limits of its own
    _prepared = False

    def attempt(self, question: Callable[[State], T], state: State, seconds: float, progress: Listener) -> T | None:
        """The answer to `question`, which is one of this prover's methods, or None if it cannot be had in time."""
        self._budget = Budget(None, None, progress, seconds=seconds, activity="proving")
        try:
            return question(state)
        except (LimitError, CycleError):
            return None
        finally:
            self.spent = self._budget.seconds

    def compile_first(self) -> None:
        """From now on, wait for the compiler. Taking turns with Python, it would start afresh with each question."""
        if self._choice.phase is Phase.RACE:
            self._choice.enter(Phase.COMPILED)

    def prepare(self, state: State, progress: Listener) -> None:
        """Compile now what both proofs and searches need, so that no move waits for it."""
        self.compile_first()
        self._prepared = True
        self._searched(state, depth=1)
        self.attempt(self.prove, state, _SECONDS_TO_START, progress)

    def choose(self, state: State, seconds: float, progress: Listener) -> Proof[Move] | Estimate[Move]:
        """The move to make in an unfinished position. A proof gets half of the time, and a search the rest."""
        return self.attempt(self.prove, state, seconds / 2, progress) or self.guess(state, seconds / 2)

    def guess(self, state: State, seconds: float, proved: Sequence[tuple[Move, Value]] = ()) -> Estimate[Move]:
        """A timed search. `proved` has some of the moves, but not all, with their final results, best first.

        A move that is proved to win, or to be better than the search's move, is chosen instead. A move that is proved
        to lose is replaced by one that is not yet proved.
        """
        found: Estimate[Any] = self._searched(state, seconds=seconds)
        move, result = next(((move, result) for move, result in proved if move == found.move), (found.move, None))
        if proved and proved[0][1] > min(0, result or 0):
            move, result = proved[0]
        if result is not None and result < 0:
            settled = [move for move, _ in proved]
            move = next(move for move in rules.legal_moves(self._game, state) if move not in settled)
        return found if move == found.move else replace(found, move=move, line=(move,))

    def _searched(self, state: State, **limit: Any) -> Estimate[Move]:
        if self._game.chance:
            return search(self._game, state, engine="python", **limit)
        if not self._prepared:
            return search(self._game, state, engine=self._choice.asked, **limit)
        return self._choice.run(
            lambda native: search(self._game, state, engine="compiled" if native else "python", **limit), Budget()
        )

    def _despite_cycles(self, *arguments: Any) -> Any:
        self.has_met_cycle = True
        return super()._despite_cycles(*arguments)

    def _look_ahead(self, *arguments: Any) -> Any:
        if self.only_deepens and self._bounded.bounds:
            raise Unsure
        return super()._look_ahead(*arguments)

    def _solve(self, *arguments: Any) -> Any:
        if self.only_deepens:
            raise LimitError("Positions repeat, and only a solve can give this verdict.")
        return super()._solve(*arguments)

    def _new_budget(self) -> Budget:
        return self._budget
