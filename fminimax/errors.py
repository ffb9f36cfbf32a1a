"""Everything fminimax raises on purpose."""

from collections.abc import Sequence
from typing import Any


class FminimaxError(Exception):
    """The base class of all the errors of fminimax."""


class InputError(FminimaxError, ValueError):
    """A position, move, file or argument cannot be used as it was given."""


class RuleError(FminimaxError):
    """A rule raised an exception or broke its contract, a claim is false, or `verify` found a wrong verdict.

    state, moves: where it happened, and the moves that lead there from the root, or None if they are not known.
    """

    _kind = "error"  # of the Problem that `check` makes of it

    def __init__(self, message: str, state: Any = None, moves: Sequence[Any] | None = None) -> None:
        super().__init__(message)
        self.state = state
        self.moves = None if moves is None else tuple(moves)


class CycleError(FminimaxError):
    """A move that earns a reward can be repeated for ever, or `fold` met a position that can repeat."""


class EngineError(FminimaxError):
    """The compiled engine cannot run these rules exactly as Python would."""


class LimitError(FminimaxError):
    """The job outgrew a limit on positions, time, depth, memory or disk. The message says what to try."""


class StorageError(FminimaxError):
    """A stored solution cannot be written, read or trusted."""


class MissingExtra(FminimaxError, ImportError):
    """An optional library is not installed. The message has the `pip` command."""


class Unsolved(FminimaxError, KeyError):
    """The position is not one that the solution covers."""

    __str__ = Exception.__str__  # KeyError would put the sentence in quotes
