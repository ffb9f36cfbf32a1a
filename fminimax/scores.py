"""A score is a verdict that sorts: the better of two is the greater.

It is the pair (value, haste). Haste is minus the plies when the mover is ahead, the plies when behind, and 0 when the
value is 0 or plies are not counted. So a quick win beats a slow one, a slow loss beats a quick one, and no number of
plies outweighs any difference in value.
"""

from collections.abc import Sequence
from fractions import Fraction
from math import inf
from numbers import Integral, Rational, Real
from typing import Any, TypeAlias

from fminimax.game import Value
from fminimax.results import Verdict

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


def score_of(value: Value, plies: int | None) -> Score:
    """The score of a verdict."""
    return value, 0 if not (value and plies) else -plies if value > 0 else plies


def verdict_of(score: Score, timed: bool) -> Verdict:
    """The verdict of a score. `timed` says whether plies are counted."""
    value, haste = score
    return Verdict(value + 0, abs(haste) if timed and value else None)  # adding 0 turns -0.0 into 0.0


def backed_up(score: Score, again: bool, reward: Value, timed: bool) -> Score:
    """What a move is worth to its player, given the score of the state after it."""
    value, haste = score
    if not again:
        value, haste = -value, -haste
    if not timed:
        return reward + value, 0
    return value, haste - 1 if value > 0 else haste + 1 if value < 0 else 0


def handed_down(bound: Score, again: bool, reward: Value, timed: bool) -> Score:
    """The inverse of `backed_up`: a bound on a move's worth, as a bound on the state after it."""
    value, haste = bound
    if timed:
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
