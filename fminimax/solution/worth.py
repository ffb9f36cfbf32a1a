"""What many moves are worth at once: `backed_up` and `best_edges`, over NumPy arrays."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from fminimax.core.scores import Score, Scoring
from fminimax.packing.entries import Ints


class Scores(NamedTuple):
    """Values are float64, which holds exactly all that the compiled engine does, or else Python's own objects."""

    values: NDArray[Any]
    hastes: NDArray[np.int32]

    @classmethod
    def of(cls, scores: Sequence[Score], dtype: type) -> Self:
        return cls(np.array([value for value, _ in scores], dtype), np.array([haste for _, haste in scores], np.int32))

    def take(self, places: Ints) -> "Scores":
        return Scores(self.values.take(places), self.hastes.take(places))


class Judgement(NamedTuple):
    """For each move: whether it is worth more than 0, whether it keeps the value, and whether it is a best move."""

    wins: NDArray[np.bool_]
    keeps: NDArray[np.bool_]
    is_best: NDArray[np.bool_]


def judged(
    scoring: Scoring, before: Scores, after: Scores, again: NDArray[np.bool_], rewards: Any, error: float = 0
) -> Judgement:
    """Judge moves by the scores of the positions before and after each, whose values may be off by `error`."""
    worth = np.where(again, after.values, -after.values)
    if scoring.has_plies:
        is_timely = (before.values == 0) | (abs(after.hastes) + 1 == abs(before.hastes))
    else:
        worth, is_timely = rewards + worth, (before.hastes >= 0) | (abs(after.hastes) < -before.hastes)
    keeps = worth >= before.values - 2 * error if error else worth == before.values
    return Judgement(worth > 0, keeps, keeps & is_timely)
