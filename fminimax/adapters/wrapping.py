"""What adapters share: an immutable state around another library's object, and a notation of the moves played."""

from collections.abc import Callable, Collection, Hashable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, ClassVar

from pyrsistent import plist

from fminimax.adapters.trails import Finder, LateTrail, NoTrail
from fminimax.core import naming, rules
from fminimax.core.frozen import Opaque, Wrapper, compiled_as, wrapped
from fminimax.game import Game
from fminimax.introspection.snapshot import compares_all, overrides, snapshot
from fminimax.notation import Notation
from fminimax.packing.freezing import freeze, thaw
from fminimax.packing.kinds import kind_of

NO_MOVES: Any = plist()
_MOST_PARTS = 10_000


@dataclass(frozen=True, slots=True, repr=False)
class Position(Wrapper):
    """The state of an adapted game. Positions with the same `key` and `seat` behave alike.

    seat:   the player to move: 0 or 1.
    native: the other library's object. Read it, but never change it.
    trail:  the moves that led here, last first.
    """

    key: Hashable
    seat: int
    native: Any = field(compare=False)
    trail: Any = field(compare=False, default=NO_MOVES)
    _NAMES: ClassVar = "contents", "seat"
    _KEEPS_NATIVE: ClassVar = True

    def __repr__(self) -> str:
        if self._is_only_parts():
            return f"<position {self._parts()[0]!r}>"
        return f"<position after {naming.shortened([str(move) for move in self.trail.reverse()]) or 'no move'}>"

    def _parts(self) -> Sequence[Any]:
        return _contents(self), self.seat

    @classmethod
    def _of(cls, names: Any, parts: Sequence[Any]) -> Any:
        return of_game_state(thaw(parts[0]), parts[1], NoTrail())

    def _is_only_parts(self) -> bool:
        return isinstance(self.trail, NoTrail)

    def _restorer(self, game: Any, roots: Sequence[Any]) -> Callable[[Any], Any]:
        find = Finder(game, roots).trail
        return lambda state: replace(state, trail=LateTrail(partial(find, state))) if state._is_only_parts() else state


class _WasList(tuple[Any, ...]):
    """A move that its game wrote as a list."""

    __slots__ = ()


def hashable_move(move: Any) -> Any:
    """A move with its lists as tuples, so that it can be a key."""
    return _WasList(map(hashable_move, move)) if isinstance(move, list) and type(move) is list else move


def native_move(move: Any) -> Any:
    """The inverse of `hashable_move`."""
    return list(map(native_move, move)) if isinstance(move, _WasList) else move


def by_contents(native: Any, seat: int, trail: Any, ignored: Collection[int] = (), ordered: bool = True) -> Position:
    """A position whose key is the contents of `native` or, if those cannot be read, the moves that led to it."""
    return Position(snapshot(native, _MOST_PARTS, ignored, ordered) or ("after", trail), seat, native, trail)


@compiled_as(lambda native, seat, trail: wrapped(Position, freeze(native), seat))
def of_game_state(native: Any, seat: int, trail: Any) -> Position:
    """The position of a GameState, which is known by its own `__eq__` and `__hash__` if it has both."""
    if overrides(native, "__eq__"):
        try:
            hash(native)
            return Position(native, seat, native, trail)
        except TypeError:
            pass
    return by_contents(native, seat, trail, ordered=False)


def _contents(position: Position) -> Any:
    """The frozen form of a GameState, if that tells positions apart just as their keys do."""
    native, name = position.native, type(position.native).__name__
    if not hasattr(native, "get_legal_moves"):
        return Opaque(f"a {name} belongs to another library, so the game runs in Python")
    if position.key is not native and len(position.key) > 1:  # type: ignore[arg-type]
        return Opaque(f"a {name} is too large to be known by what it holds, or hides it")
    if position.key is native and kind_of(native):
        return native
    if position.key is native and not compares_all(native):
        return Opaque(
            f"the `__eq__` of a {name} does not simply compare all its attributes. Make it so, or leave it out"
        )
    try:
        return freeze(native)
    except TypeError as error:
        return Opaque(str(error))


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

    def write(state: Position) -> str:
        if state._is_only_parts():  # met only in a message about the compiled engine
            return repr(state)
        return separator.join(map(naming.one_word, state.trail.reverse())) or "-"

    notation: Notation[Position, Any] = Notation(
        read=read,
        write=write,
        move=lambda state, move: naming.one_word(move),
        draw=draw,
        player=lambda state: players[state.seat],
    )
    written = replace(game, notation=notation)
    return written
