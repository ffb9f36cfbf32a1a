"""What the readers of trees and graphs share."""

import re
import reprlib
from collections.abc import Sequence
from fractions import Fraction
from math import inf
from numbers import Integral, Real
from typing import Any

from fminimax import InputError

MOST_CHARACTERS, MOST_DIGITS, MOST_NODES = 64_000_000, 1000, 1_000_000

NO_AVERAGE = "with chance, every value must be finite, so that it can be averaged."

_PROBABILITY = re.compile(r"(?:[0-9]{1,20}/[1-9][0-9]{0,19}|[0-9]{1,3}|[0-9]{0,3}\.[0-9]{1,20})%?")
_ROUNDING = 1e-12  # how far the sum of probabilities that were floats may miss 1
_SHOWN = 35  # characters on each side of a mistake


def mistake(text: str, offset: int, problem: str) -> InputError:
    """The error for a problem at `offset`: its line and column, and that part of the line with a caret below."""
    lines = (text[:offset] + "^").splitlines()
    before, after = lines[-1][:-1], "".join(text[offset : offset + _SHOWN + 1].splitlines()[:1])
    left = before if len(before) <= _SHOWN else "..." + before[-_SHOWN:]
    right = after if len(after) <= _SHOWN else after[:_SHOWN] + "..."
    shown = "".join(character if character.isprintable() else " " for character in left + right)
    return InputError(f"Line {len(lines)}, column {len(before) + 1}: {problem}\n  {shown}\n  {' ' * len(left)}^")


def within_limit(text: str) -> str:
    """The text without a byte order mark, unless it is too long."""
    if len(text) > MOST_CHARACTERS:
        raise InputError(f"The text is longer than the limit of {MOST_CHARACTERS:,} characters.")
    return text.removeprefix("\ufeff")


def read_number(digits: str) -> int | float:
    """A decimal numeral as an exact int, or else the nearest float. Raises ValueError if no float is near."""
    if len(digits) > MOST_DIGITS:
        raise ValueError(f"a number may have at most {MOST_DIGITS:,} digits.")
    if digits.lstrip("+-").isdigit():
        return int(digits)
    number = float(digits)
    if abs(number) == inf or (number == 0 and digits.lower().partition("e")[0].strip("+-0.")):
        raise ValueError(f"{digits} is too {'large' if number else 'small'} for a float. Scale the values.")
    return number


def as_value(item: Any) -> Any:
    """The item as the value of a finished game, or None if it cannot be one."""
    if type(item) is int:
        return item
    if isinstance(item, bool) or not isinstance(item, Real) or item != item:
        return None
    return int(item) if isinstance(item, Integral) else item


def exact(value: Any) -> Any:
    """A finite float as the fraction that its decimal digits spell. Anything else stays as it is."""
    return Fraction(str(value)) if isinstance(value, float) else value


def read_probability(item: object) -> Fraction:
    """A number, or the text of a fraction, a decimal or a percentage. Raises ValueError if it is no probability."""
    probability = as_value(item)
    if isinstance(item, str) and _PROBABILITY.fullmatch(word := item.replace(" ", "")):
        probability = Fraction(word.removesuffix("%")) / (100 if word.endswith("%") else 1)
    if probability is None or not 0 < probability <= 1:
        fix = "Leave out what cannot happen" if probability == 0 else "Write one such as 1/4, 0.25 or 25%"
        raise ValueError(f"{reprlib.repr(item)} is not a probability above 0 and at most 1. {fix}.")
    return Fraction(exact(probability))


def shares(probabilities: Sequence[Fraction]) -> tuple[Fraction, ...]:
    """The probabilities of one chance node, adding up to exactly 1. Raises ValueError if they are not near it."""
    total = sum(probabilities, Fraction(0))
    if abs(total - 1) > _ROUNDING:
        hint = " Write a third as 1/3, not as 0.33." * (abs(total - 1) < 0.03)
        raise ValueError(f"these probabilities add up to {float(total):.13g}, and not to 1.{hint}")
    return tuple(probability / total for probability in probabilities)
