"""Forced wins and losses in a game whose positions can repeat, by iterative deepening.

"Is the best value that `bounds` allows reached within N plies?" is a null-window search like any other. Its goal counts
the plies down, so every line ends after N of them, even round a cycle. What it stores are true bounds on scores, which
depend on no path. A draw is never found this way, so from time to time it gives way to a solve.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Generic

from fminimax.algorithms import null_window
from fminimax.algorithms.alphabeta import claimed
from fminimax.algorithms.lookahead import Unsure
from fminimax.core import rules
from fminimax.core.recursion import Circular
from fminimax.core.scores import Score, Scoring
from fminimax.game import Game
from fminimax.notation import Move, State
from fminimax.results import Verdict

# A solve of this many positions takes seconds, and is tried before any deepening. Python gets a tenth as many.
_SMALL_GAME = 1_000_000
_VISITS_PER_POSITION = 8  # about what it costs to solve a position
_GROWTH = 4


class SolveIsDue(Exception):
    """Deepening has cost so much that a solve may be cheaper."""


@dataclass
class Turns:
    """Deepening and solving take turns of growing length, so the two cost a few times as much as the cheaper alone."""

    visits: int = 0  # of all deepening since the last solve that finished
    solve_at: int = 0

    def next_solve(self, in_python: bool) -> int:
        """Start a solve's turn, and give the most positions that it may list."""
        most = max(_SMALL_GAME // 10 if in_python else _SMALL_GAME, self.visits // _VISITS_PER_POSITION)
        self.solve_at = max(self.visits + 1, _GROWTH * _VISITS_PER_POSITION * most)
        return most

    def cut_short(self, positions: int) -> None:
        """The solve ran out of time after so many positions, so deepening is owed only a turn in proportion."""
        self.solve_at = min(self.solve_at, self.visits + 1 + _GROWTH * _VISITS_PER_POSITION * positions)


class Deepening(Generic[State, Move]):
    """Answers as a Solution would, with a searcher that counts plies. Or it raises SolveIsDue or Unsure."""

    def __init__(self, game: Game[State, Move], searcher: null_window.Searcher, turns: Turns) -> None:
        self._game, self._searcher, self._turns = game, searcher, turns
        self.proved: dict[State, Score] = {}

    def __getitem__(self, state: State) -> Verdict:
        return Scoring.PLIES.verdict(self._score(state))

    def best_moves(self, state: State) -> Iterator[Move]:
        """The first move that keeps the score, if the game goes on."""
        if rules.outcome(self._game, state) is None:
            score = self._score(state)
            try:
                yield null_window.first_best(self._searcher, self._game, state, score, Scoring.PLIES)[0].move
            except Circular:
                raise Unsure from None

    def _score(self, state: State) -> Score:
        if (outcome := rules.outcome(self._game, state)) is not None:
            return outcome, 0
        if state not in self.proved:
            self.proved[state] = self._deepen(state)
        self._searcher.horizon = abs(self.proved[state][1])
        return self.proved[state]

    def _deepen(self, state: State) -> Score:
        """Close in from both sides: is it the quickest win still possible, and is it the quickest loss?"""
        low, high = claimed(self._game, state, Scoring.PLIES)
        while low < high and (low[0] or high[0]):
            try_win = high[0] > 0 and (low[0] >= 0 or -high[1] <= low[1])
            goal = high if try_win else (low[0], low[1] + 1)
            null_window.tell_bounds(self._searcher, state, low, high)
            bound = self._at_least(state, goal)
            low, high = (bound, high) if bound >= goal else (low, bound)
        return low

    def _at_least(self, state: State, goal: Score) -> Score:
        searcher, turns = self._searcher, self._turns
        if turns.visits >= turns.solve_at:
            raise SolveIsDue
        searcher.horizon, before = abs(goal[1]), searcher.positions
        try:
            return null_window.at_least(searcher, state, goal)
        except Circular:  # `bounds` is looser further on, so the goal did not end the line
            raise Unsure from None
        finally:
            turns.visits += 1 + searcher.positions - before
