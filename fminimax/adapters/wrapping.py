"""What adapters share: an immutable state around another library's object, and a notation of the moves played."""

from collections.abc import Callable, Collection, Hashable
from dataclasses import dataclass, field, replace
from typing import Any

from pyrsistent import plist

from fminimax.core import naming, rules
from fminimax.game import Game
from fminimax.introspection.snapshot import snapshot
from fminimax.notation import Notation

NO_MOVES: Any = plist()
_MOST_PARTS = 10_000


@dataclass(frozen=True, slots=True, repr=False)
class Position:
    """The state of an adapted game. Positions with the same `key` and `seat` behave alike.

    seat:   the player to move: 0 or 1.
    native: the other library's object. Read it, but never change it.
    trail:  the moves that led here, last first.
    """

    key: Hashable
    seat: int
    native: Any = field(compare=False)
    trail: Any = field(compare=False, default=NO_MOVES)

    def __repr__(self) -> str:
        return f"<position after {naming.shortened([str(move) for move in self.trail.reverse()]) or 'no move'}>"


class _WasList(tuple[Any, ...]):
    """A move that its game wrote as a list."""

    __slots__ = ()


def hashable_move(move: Any) -> Any:
    """A move with its lists as tuples, so that it can be a key."""
    return _WasList(map(hashable_move, move)) if type(move) is list else move


def native_move(move: Any) -> Any:
    """The inverse of `hashable_move`."""
    return list(map(native_move, move)) if type(move) is _WasList else move


def by_contents(native: Any, seat: int, trail: Any, ignored: Collection[int] = (), ordered: bool = True) -> Position:
    """A position whose key is the contents of `native` or, if those cannot be read, the moves that led to it."""
    return Position(snapshot(native, _MOST_PARTS, ignored, ordered) or ("after", trail), seat, native, trail)


def with_notation(
    game: Game[Position, Any],
    players: tuple[str, str],
    draw: Callable[[Position], str],
    separator: str = " ",
    words: Callable[[str], list[str]] = naming.move_words,
) -> Game[Position, Any]:
    """`game`, with a position written as the moves from the start, or a dash for none."""

    def read(text: str) -> Position:
        state = game.initial
        for word in [] if text == "-" else words(text):
            state = game.play(state, naming.read_move(written, state, word, rules.legal_moves(game, state)))
        return state

    notation: Notation[Position, Any] = Notation(
        read=read,
        write=lambda state: separator.join(map(naming.one_word, state.trail.reverse())) or "-",
        move=lambda state, move: naming.one_word(move),
        draw=draw,
        player=lambda state: players[state.seat],
    )
    written = replace(game, notation=notation)
    return written
