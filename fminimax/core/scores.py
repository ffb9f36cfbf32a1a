"""A score is a verdict that sorts: the better of two is the greater.

It is the pair (value, haste). Haste is minus the plies when the mover is ahead, the plies when behind, and 0 when the
value is 0 or plies are not counted. So a quick win beats a slow one, a slow loss beats a quick one, and no number of
plies outweighs any difference in value.
"""

from collections.abc import Iterable, Sequence
from enum import Enum
from fractions import Fraction
from math import inf
from numbers import Integral, Rational, Real
from typing import Any, TypeAlias

from fminimax.game import Game, Value
from fminimax.results import Verdict
from fminimax.results import score_of as score_of

Score: TypeAlias = tuple[Any, Any]

WORST: Score = (-inf, -inf)
BEST: Score = (inf, inf)


def as_value(number: Any) -> Value | None:
    """Any library's real number as Python's own. None for anything else, a bool, NaN, or one that would be rounded."""
    if type(number) is float:
        return number if number == number else None
    if isinstance(number, bool) or not isinstance(number, Real):
        return None
    if isinstance(number, Integral):
        return int(number)
    if isinstance(number, Rational):
        return number if type(number) is Fraction else Fraction(int(number.numerator), int(number.denominator))
    return float(number) if float(number) == number else None


class Scoring(Enum):
    """How a job scores a game. This is the one place that decides it.

    has_plies:  whether verdicts say how long the game lasts.
    has_points: whether moves earn a `reward`.
    """

    PLIES = True, False
    VALUE_ALONE = False, False
    POINTS = False, True

    def __init__(self, has_plies: bool, has_points: bool) -> None:
        self.has_plies, self.has_points = has_plies, has_points

    @staticmethod
    def of(game: Game[Any, Any], plies: bool = True) -> "Scoring":
        """The scoring of a game. `plies` is False when the caller does not need them."""
        return Scoring.POINTS if game.reward else Scoring.PLIES if plies and not game.chance else Scoring.VALUE_ALONE

    def verdict(self, score: Score) -> Verdict:
        """The verdict of a score."""
        value, haste = score
        return Verdict(value + 0, abs(haste) if self.has_plies and value else None)  # adding 0 turns -0.0 into 0.0

    def worth(self, edge: Any, score: Score) -> Score:
        """What a move is worth to its player, given its `edge` and the score of the state after it."""
        return backed_up(score, edge.again, edge.reward, self.has_plies)

    def option(self, edge: Any, score: Score) -> Verdict:
        """The same as a verdict."""
        return self.verdict(self.worth(edge, score))


def backed_up(score: Score, again: bool, reward: Value, has_plies: bool) -> Score:
    """The score of the state after a move, as the move's worth to its player. The native search compiles this too."""
    value, haste = score
    if not again:
        value, haste = -value, -haste
    if not has_plies:
        return reward + value, 0
    return value, haste - 1 if value > 0 else haste + 1 if value < 0 else 0


def expected(worths: Iterable[tuple[Value, Score]]) -> Score:
    """The score of a position where chance moves, given each move's probability and worth."""
    return sum(probability * value for probability, (value, _) in worths), 0


def handed_down(bound: Score, again: bool, reward: Value, has_plies: bool) -> Score:
    """The inverse of `backed_up`: a bound on a move's worth, as a bound on the state after it."""
    value, haste = bound
    if has_plies:
        haste += (value > 0) - (value < 0)
    else:
        value -= reward
    return (value, haste) if again else (-value, -haste)


def rounded_across(score: Score, window: Sequence[Score], worth: Score, own: tuple[Score, Score], again: bool) -> bool:
    """Whether adding a reward in floating point has put a mere bound on the wrong side of the parent's window."""
    too_low, too_high = score <= window[0], score >= window[1]
    if not again:
        too_low, too_high = too_high, too_low
    return (too_low and worth > own[0]) or (too_high and worth < own[1])
