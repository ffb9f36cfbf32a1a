"""Everything fminimax raises on purpose."""

from collections.abc import Sequence
from typing import Any


class FminimaxError(Exception):
    """The base of every error below."""


class InputError(FminimaxError, ValueError):
    """A position, move, file or argument cannot be used as it was given."""


class RuleError(FminimaxError):
    """A rule raised an exception or broke its contract.

    `state` is where it happened, and `moves` lead there from the root (None where they are not known).
    """

    _kind = "error"  # of the Problem that `check` makes of it

    def __init__(self, message: str, state: Any = None, moves: Sequence[Any] | None = None) -> None:
        super().__init__(message)
        self.state = state
        self.moves = None if moves is None else tuple(moves)


class CycleError(FminimaxError):
    """Positions repeat in a way that leaves the result undefined."""


class EngineError(FminimaxError):
    """The compiled engine cannot run these rules exactly as Python would."""


class LimitError(FminimaxError):
    """The job outgrew its limit of positions, depth, memory or disk."""


class StorageError(FminimaxError):
    """A stored solution cannot be written, read or trusted."""


class MissingExtra(FminimaxError, ImportError):
    """An optional library is not installed."""


class Unsolved(FminimaxError, KeyError):
    """The position is not one that the solution covers."""

    __str__ = Exception.__str__  # KeyError would put the sentence in quotes
