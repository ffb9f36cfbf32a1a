"""How people write a game's positions and moves."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, fields
from typing import Generic, TypeVar

from fminimax.errors import RuleError

State = TypeVar("State")
Move = TypeVar("Move")


@dataclass(frozen=True, kw_only=True)
class Notation(Generic[State, Move]):
    """How people write a game. Every field is optional: without it, states and moves are written as Python values.

    read(text):           the state that a text describes. For an illegal one it raises ValueError, with the cause.
    write(state):         one line of text that `read` turns back into the state.
    move(state, move):    the name of a move. A space in it becomes a dash. Moves are read by matching these names.
    draw(state):          the board, as lines of text for a terminal.
    player(state):        the name of the player to move.
    aliases(state, move): other names by which a move may be typed. One that two legal moves share is refused.
    """

    read: Callable[[str], State] | None = None
    write: Callable[[State], str] | None = None
    move: Callable[[State, Move], str] | None = None
    draw: Callable[[State], str] | None = None
    player: Callable[[State], str] | None = None
    aliases: Callable[[State, Move], Iterable[str]] | None = None

    def __post_init__(self) -> None:
        for field in fields(self):
            if (function := getattr(self, field.name)) is not None and not callable(function):
                raise RuleError(f"The notation's `{field.name}` must be a function, not {function!r}.")
