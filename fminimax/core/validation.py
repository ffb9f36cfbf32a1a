"""Checks of the arguments that several verbs take."""

import sys
from math import inf
from numbers import Integral

from fminimax.core.scores import as_value
from fminimax.errors import InputError


def check_options(engine: str = "auto", progress: object = None, **counts: int | None) -> None:
    """Refuse an unknown engine, a `progress` that cannot be called, or a count that is not None or a positive int."""
    if engine not in ("auto", "python", "compiled"):
        raise InputError(f'`engine` must be "auto", "python" or "compiled", not {engine!r}.')
    if progress is not None and not callable(progress):
        raise InputError(f"`progress` must be a function that takes a Progress, such as print, not {progress!r}.")
    for name, count in counts.items():
        if count is not None and (isinstance(count, bool) or not isinstance(count, int) or count < 1):
            raise InputError(f"`{name}` must be a whole number of at least 1, not {count!r}.")


def time_limit(seconds: object) -> float | None:
    """A caller's `seconds`. None means no limit."""
    value = as_value(seconds)
    if seconds is not None and (value is None or value < 0):
        raise InputError(f"`seconds` must be a number, 0 or more, not {seconds!r}.")
    return None if value is None else float(min(value, sys.float_info.max))


def check_functions(**functions: object) -> None:
    """Refuse an argument that cannot be called."""
    for name, function in functions.items():
        if not callable(function):
            raise InputError(f"`{name}` must be a function, not {function!r:.200}.")


def depth_limit(depth: object) -> int | None:
    """A caller's `depth` in plies. None and infinity both mean no limit, and give None."""
    if depth is None or (isinstance(depth, float) and depth == inf):
        return None
    if isinstance(depth, bool) or not isinstance(depth, Integral) or depth < 0:
        raise InputError(f"`depth` must be a whole number of plies, 0 or more, or math.inf, not {depth!r}.")
    return int(depth)
