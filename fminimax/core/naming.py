"""Positions and moves to and from text, for any game, with or without a notation."""

import ast
import re
import reprlib
import sys
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

from fminimax.errors import FminimaxError, InputError, RuleError
from fminimax.game import Game
from fminimax.notation import Move, Notation, State

_NO_NOTATION: Notation[Any, Any] = Notation()
_MOVE_WORD = re.compile(r"(?:\([^()]*\)|[^\s])+")
_LOOSE_READINGS: tuple[Callable[[str], str], ...] = (
    str,
    lambda name: re.sub(r"[\s()+#!?='\"]", "", name),
    lambda name: re.sub(r"[\s()+#!?='\"]", "", name).casefold(),
)


class _Writer(reprlib.Repr):
    """`repr` within limits. An int with more digits than Python will write is given in hexadecimal."""

    def __init__(self, characters: int, items: int, levels: int) -> None:
        super().__init__()
        self.maxother = self.maxstring = self.maxlong = characters
        self.maxtuple = self.maxlist = self.maxfrozenset = items
        self.maxlevel = levels

    def repr_int(self, x: int, level: int) -> str:
        try:
            digits = repr(x)
        except ValueError:
            digits = hex(x)
        half = self.maxlong // 2
        return digits if len(digits) <= self.maxlong else f"{digits[:half]}...{digits[-half:]}"


brief = _Writer(400, 100, 6).repr  # any value, short enough for a message
_in_full = _Writer(sys.maxsize, sys.maxsize, 100).repr


def position_text(game: Game[State, Any], state: State) -> str:
    """A state on one line."""
    return _written("write", (game.notation or _NO_NOTATION).write or _plain, state)


def safe_position_text(game: Game[State, Any], state: State) -> str:
    """The same, or a short `repr` for a state that the notation fails on."""
    try:
        return position_text(game, state)
    except (RuleError, RecursionError):
        return reprlib.repr(state)


def move_text(game: Game[State, Move], state: State, move: Move) -> str:
    """The name of a move, as one word."""
    name = (game.notation or _NO_NOTATION).move
    return one_word(_written("move", name, state, move) if name else move)


def one_word(name: object) -> str:
    """A name that can stand in a list of moves, which spaces divide.

    >>> one_word("take two"), one_word((1, 2))
    ('take-two', '(1,2)')
    """
    return "-".join(str(name).replace(", ", ",").split())


def line_text(game: Game[State, Move], state: State, moves: Iterable[Move]) -> list[str]:
    """The names of moves played one after another from `state`."""
    names = []
    for move in moves:
        names.append(move_text(game, state, move))
        state = game.play(state, move)
    return names


def board_text(game: Game[State, Any], state: State) -> str:
    """A state drawn for a terminal."""
    draw = (game.notation or _NO_NOTATION).draw
    return _written("draw", draw, state) if draw else position_text(game, state)


def player_text(game: Game[State, Any], state: State) -> str | None:
    """The name of the player to move, if the game has names."""
    player = (game.notation or _NO_NOTATION).player
    return _written("player", player, state) if player else None


def position_reader(game: Game[State, Any]) -> Callable[[str], State]:
    """The notation's `read`, or else one for plain values."""
    return (game.notation or _NO_NOTATION).read or partial(_literal, game.initial)


def read_position(game: Game[State, Any], text: str) -> State:
    """The state that `text` describes, or InputError."""
    if "\ufffd" in text:  # a game whose states are strings would take it for a letter
        raise InputError(f"{_quoted(text)} holds a character that could not be decoded. Save the text as UTF-8.")
    try:
        return position_reader(game)(text.strip())
    except ValueError as error:
        raise InputError(f"{_quoted(text)} is not a position of this game: {error}") from error
    except FminimaxError:
        raise
    except Exception as error:
        raise InputError(f"The notation cannot read {_quoted(text)}: {type(error).__name__}: {error}") from error


def read_move(game: Game[State, Move], state: State, text: str, legal: Iterable[Move]) -> Move:
    """The one of the `legal` moves that `text` names. Case and marks such as + count only where they must.

    A name comes before an alias that is typed as exactly.
    """
    named = [(move_text(game, state, move), move) for move in legal]
    for reading in _LOOSE_READINGS:
        typed = reading(text.strip()), reading(one_word(text))
        found = [(name, move) for name, move in named if reading(name) in typed]
        if found and reading is str:
            return found[0][1]
        found = found or [
            (name, move)
            for name, move in named
            if any(reading(alias) in typed for alias in _aliases(game, state, move))
        ]
        if len(found) == 1:
            return found[0][1]
        if found:
            raise InputError(f"{_quoted(text)} could be {' or '.join(name for name, _ in found)}. Write it exactly.")
    choices = f"The legal moves are {shortened([name for name, _ in named])}" if named else "The game is over"
    place = "at the start" if state == game.initial else f"in {position_text(game, state)}"
    raise InputError(f"{_quoted(text)} is not a legal move {place}. {choices}.")


def move_words(text: str) -> list[str]:
    """Split a list of moves at the spaces outside brackets.

    >>> move_words("a1, (2, 3) b2")
    ['a1', '(2, 3)', 'b2']
    """
    return [word.rstrip(",;") for word in _MOVE_WORD.findall(text) if word.rstrip(",;")]


def shortened(words: list[str], most: int = 60) -> str:
    """Words joined by spaces, without the middle of a very long list."""
    if len(words) > most:
        words = [*words[: most // 2], f"... {len(words) - most:,} more ...", *words[-most // 2 :]]
    return " ".join(words)


def _aliases(game: Game[State, Move], state: State, move: Move) -> list[str]:
    aliases = (game.notation or _NO_NOTATION).aliases
    if not aliases:
        return []
    return _written("aliases", lambda *pair: " ".join(map(one_word, aliases(*pair))), state, move).split()


def _quoted(text: str) -> str:
    return repr(text if len(text) <= 120 else text[:117] + "...")


def _plain(state: object) -> str:
    try:
        return repr(state)
    except ValueError:
        return _in_full(state)


def _written(field: str, write: Callable[..., object], *arguments: Any) -> str:
    try:
        return str(write(*arguments))
    except Exception as error:
        problem = f"The notation's `{field}` raised {type(error).__name__}: {error}"
        raise RuleError(f"{problem}\n  state: {brief(arguments[0])}", arguments[0]) from error


def _literal(example: State, text: str) -> State:
    """Read a state that is a plain Python value of the same type as `example`."""
    try:
        state = ast.literal_eval(text)
        hash(state)
    except (ValueError, TypeError, SyntaxError, MemoryError, RecursionError):
        state = text
    if isinstance(example, str) and not isinstance(state, str):
        state = text
    if type(state) is not type(example):
        raise ValueError(
            f"it has no notation, and this is not a plain value like its first state, {brief(example)}. "
            'Reach the position with --moves "a b c", or give the game a Notation.'
        )
    return state
