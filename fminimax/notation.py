"""How people write a game's positions and moves."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, TypeVar

State = TypeVar("State")
Move = TypeVar("Move")


@dataclass(frozen=True, kw_only=True)
class Notation(Generic[State, Move]):
    """Text for a game. Every field is optional; Python's own way of writing values stands in for a missing one.

    read:   the state that a text describes. Raises ValueError, with the cause, for an illegal position.
    write:  one line of text that `read` turns back into the state.
    move:   the name of a move in a state, without spaces. Moves are read by matching these names.
    draw:   the board, as lines of text for a terminal.
    player: the name of the player to move.
    """

    read: Callable[[str], State] | None = None
    write: Callable[[State], str] | None = None
    move: Callable[[State, Move], str] | None = None
    draw: Callable[[State], str] | None = None
    player: Callable[[State], str] | None = None
