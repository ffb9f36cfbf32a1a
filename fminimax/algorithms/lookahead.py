"""A short look ahead that gives only what is certain, so it is sound where positions can repeat."""

from collections.abc import Iterator
from typing import Generic, NamedTuple

from fminimax.algorithms.alphabeta import claimed
from fminimax.control.budget import Budget
from fminimax.core import rules
from fminimax.core.rules import Edge
from fminimax.core.scores import WORST, Score, Scoring
from fminimax.game import Game
from fminimax.notation import Move, State
from fminimax.results import Verdict

MOST_POSITIONS = 5_000
_DEEPEST = 8  # plies, which also bounds the recursion


class Unsure(Exception):
    """The answer lies further ahead than the lookahead may go."""


class _Span(NamedTuple):
    """The true score lies from `low` to `high`, as a look `depth` plies ahead shows."""

    low: Score
    high: Score
    depth: int


class Lookahead(Generic[State, Move]):
    """Answers as a Solution would, or raises Unsure. It plays at most `most_moves` moves in all.

    A position at the horizon may have any score that the game's claims allow, so nothing is taken for a draw.
    """

    def __init__(self, game: Game[State, Move], budget: Budget, most_moves: int = MOST_POSITIONS) -> None:
        self._game, self._budget, self._most_moves = game, budget, most_moves
        self._scoring = Scoring.of(game)
        self._spans: dict[State, _Span] = {}
        self.positions = 0

    def __getitem__(self, state: State) -> Verdict:
        return self._scoring.verdict(self._score(state))

    def best_moves(self, state: State) -> Iterator[Move]:
        """The moves that keep the score, in order. Each is settled only when it is asked for."""
        score = self._score(state)
        for edge in rules.legal_edges(self._game, state, budget=self._budget):
            for span in self._deepening(edge.after):
                low, high = self._worth(edge, span)
                if low == score:
                    yield edge.move
                if low == score or high < score:
                    break

    def _score(self, state: State) -> Score:
        return next(span.low for span in self._deepening(state) if span.low == span.high)

    def _deepening(self, state: State) -> Iterator[_Span]:
        for depth in range(_DEEPEST + 1):
            trail: list[State] = []
            with rules.explained(self._game, state, trail):
                span = self._span(state, depth, trail)
            yield span
        raise Unsure

    def _span(self, state: State, depth: int, trail: list[State]) -> _Span:
        trail.append(state)
        known = self._spans.get(state) or self._without_moves(state)
        if known.depth < depth and known.low < known.high:
            low, high = known.low, WORST
            for move in rules.listed(self._game.moves, "moves", state, self._budget):
                if self.positions >= self._most_moves:
                    raise Unsure
                self.positions += 1
                edge = rules.edge(self._game, state, move)
                self._budget.tick(self.positions)
                least, most = self._worth(edge, self._span(edge.after, depth - 1, trail))
                low, high = max(low, least), max(high, most)
                if low >= known.high:
                    break
            known = _Span(low, min(high, known.high), depth)
        self._spans[trail.pop()] = known
        return known

    def _without_moves(self, state: State) -> _Span:
        outcome = rules.outcome(self._game, state)
        low, high = claimed(self._game, state, self._scoring) if outcome is None else ((outcome, 0), (outcome, 0))
        return _Span(low, high, 0)

    def _worth(self, edge: Edge, span: _Span) -> list[Score]:
        """The least and the most that a move is worth to its player."""
        return sorted(self._scoring.worth(edge, score) for score in (span.low, span.high))
