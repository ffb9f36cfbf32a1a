"""What the readers of trees and graphs share."""

from math import inf
from numbers import Integral, Real
from typing import Any

from fminimax import InputError

MOST_CHARACTERS, MOST_DIGITS, MOST_NODES = 64_000_000, 1000, 1_000_000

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
