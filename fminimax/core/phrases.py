"""Verdicts and numbers as people and JSON read them."""

import re
from decimal import Decimal
from fractions import Fraction
from math import inf

from fminimax.game import Value
from fminimax.results import Verdict


def in_words(verdict: Verdict) -> str:
    """A verdict for the player to move.

    >>> in_words(Verdict(1, 5)), in_words(Verdict(-2, None))
    ('a win in 5 plies', 'a loss by 2')
    """
    value, plies = verdict
    if value == 0:
        return "a draw"
    margin = "" if abs(value) == 1 and plies is not None else f" by {abs(value)}"
    length = f" in {counted(plies, 'ply', 'plies')}" if plies else ""
    return f"a {'win' if value > 0 else 'loss'}{margin}{length}"


def expectation_in_words(value: Value, is_won_or_lost: bool) -> str:
    """The value of an unfinished position with chance, for the player to move. Endless play makes 0 no even chance.

    >>> expectation_in_words(0.0611854505, True), expectation_in_words(Fraction(-7, 2), False)
    ('a 53.06% chance of winning', 'an expected value of -7/2')
    """
    if is_won_or_lost and value:
        percent = 50 * (1 + float(value))
        rounded = percent if abs(value) == 1 else min(max(percent, 0.01), 99.99)
        article = "an" if re.match(r"8|1[18]\.", text := f"{rounded:.2f}") else "a"
        return f"{article} {text}% chance of winning"
    is_short = not isinstance(value, float) and value.denominator < 10_000
    return f"an expected value of {value if is_short else format(float(value), '.6g')}"


def whose_verdict(player: str | None, *, over: bool) -> str:
    """The words before a verdict, given the name of the player to move if there is one."""
    if over:
        return f"The game is over. For {player or 'the player whose turn it would be'}"
    return f"{player} to move" if player else "For the player to move"


def counted(count: int, one: str, many: str | None = None) -> str:
    """A number and its noun."""
    return f"{count:,} {one if count == 1 else many or one + 's'}"


def json_number(value: Value) -> int | float | str:
    """A value as JSON holds it exactly: a fraction or an infinity becomes text, as in "1/3" and "-inf"."""
    if isinstance(value, Fraction):  # `str` refuses an int of over 4,300 digits, as thousands of dice can make
        return int(value) if value.denominator == 1 else f"{Decimal(value.numerator)}/{Decimal(value.denominator)}"
    return str(value) if value in (inf, -inf) else value
