"""The states of a game without a notation: laid out as a board, and read back as Python writes them.

Typed text is parsed and never run. It can name only the classes that the game's own states hold.
"""

import ast
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Set
from contextlib import suppress
from dataclasses import fields, is_dataclass, replace
from enum import Enum
from functools import lru_cache, partial
from random import Random
from textwrap import indent
from typing import Any

from pyrsistent import PClass, PRecord, pmap, pset, pvector

from fminimax import Game, Notation, RuleError
from fminimax.core import naming, rules
from fminimax.core.frozen import Wrapper, admitted

_CONTAINERS: dict[str, Callable[..., Any]] = {make.__name__: make for make in (set, frozenset, pmap, pset, pvector)}
_MEMBER = re.compile(r"<(\w+\.\w+): [^<>]*>")  # of an Enum
_PLAYOUTS, _PLIES, _MOST_LEVELS = 4, 60, 12


def board_text(game: Game[Any, Any], state: Any) -> str:
    """The game's own drawing or, if that is only the state's `repr`, a line for each of its fields and rows."""
    text = naming.board_text(game, state)
    with suppress(ValueError):  # an int may be too long to write
        if text == repr(state):
            return _laid_out(_native(state), _MOST_LEVELS)
    return text


def may_wrap(game: Game[Any, Any], state: Any) -> bool:
    """Whether the board is mere text, whose long lines may be broken. A drawing of several lines would be spoilt."""
    return "\n" not in naming.board_text(game, state)


def read_position(game: Game[Any, Any], text: str) -> Any:
    """As `naming.read_position`, but it also reads states that hold records, enums and persistent containers."""
    notation = game.notation or Notation()
    if not (notation.read or notation.write or isinstance(game.initial, str | int)):
        read = partial(_read, game)
        with suppress(ValueError):
            if read(repr(game.initial)) == game.initial:
                game = replace(game, notation=replace(notation, read=read))
    return naming.read_position(game, text)


def _laid_out(value: Any, levels: int) -> str:
    if levels and (named := _fields(value)):
        parts = {name: _laid_out(part, levels - 1) for name, part in named.items()}
        return "\n".join(
            f"{name}:\n{indent(text, '  ')}" if "\n" in text else f"{name}: {text}" for name, text in parts.items()
        )
    if _is_board(board := value.tolist() if hasattr(value, "ndim") else value):
        rows = [[_mark(cell) for cell in row] for row in board]
        width = max(len(mark) for row in rows for mark in row)
        return "\n".join(" ".join(mark.rjust(width) for mark in row) for row in rows)
    if levels and _is_sequence(value):
        texts = [_laid_out(part, levels - 1) for part in value]
        if any("\n" in text for text in texts):
            return "\n\n".join(texts)
    return value.name if isinstance(value, Enum) else repr(value)


def _is_board(value: Any) -> bool:
    """Whether it is two or more rows of one length, which hold no further rows."""
    if not (_is_sequence(value) and all(_is_sequence(row) or isinstance(row, str) for row in value)):
        return False
    is_flat = not any(_is_sequence(cell) for row in value for cell in row)
    return is_flat and len(value) > 1 and len(set(map(len, value))) == 1 and len(value[0]) > 1


def _mark(cell: Any) -> str:
    return "." if cell is None else cell.name if isinstance(cell, Enum) else str(cell).strip() or "."


def _is_sequence(value: Any) -> bool:
    return isinstance(value, Sequence) and not isinstance(value, str | bytes) and not _fields(value)


def _native(state: Any) -> Any:
    return state.native if isinstance(state, Wrapper) else state  # type: ignore[attr-defined]


def _fields(value: Any) -> dict[str, Any]:
    """The parts of a record, such as a NamedTuple, a dataclass or a plain object, by name. Anything else has none."""
    if isinstance(value, tuple):
        return dict(zip(getattr(value, "_fields", ()), value, strict=False))
    if isinstance(value, PRecord | PClass):
        return dict(value) if isinstance(value, PRecord) else {name: getattr(value, name) for name in value.serialize()}
    if is_dataclass(value):
        return {field.name: getattr(value, field.name) for field in fields(value)}
    return dict(getattr(value, "__dict__", {})) if type(value).__base__ is object and not callable(value) else {}


def _read(game: Game[Any, Any], text: str) -> Any:
    with suppress(ValueError, TypeError, LookupError, SyntaxError, MemoryError, RecursionError):
        value = _built(ast.parse(_MEMBER.sub(r"\1", text), mode="eval").body, _examples(game))
        if type(value) is type(_native(game.initial)):
            hash(state := admitted(game.initial, value))
            return state
    raise ValueError(f"write it in the form of the first state, {naming.brief(game.initial)}")


def _built(node: ast.expr | None, examples: Mapping[str, Any]) -> Any:
    built = partial(_built, examples=examples)
    match node:
        case ast.Tuple(elts=items) | ast.List(elts=items) | ast.Set(elts=items):
            return {ast.Tuple: tuple, ast.List: list, ast.Set: set}[type(node)](map(built, items))
        case ast.Dict():
            return dict(zip(map(built, node.keys), map(built, node.values), strict=True))
        case ast.Attribute(value=ast.Name(id=name)) if isinstance(examples[name], Enum):
            return type(examples[name])[node.attr]
        case ast.Call(func=ast.Name(id=name), keywords=[]) if name in _CONTAINERS:
            return _CONTAINERS[name](*map(built, node.args))
        case ast.Call(func=ast.Name(id=name), args=[]):
            return _record(examples[name], {str(keyword.arg): built(keyword.value) for keyword in node.keywords})
    return ast.literal_eval(node or "")


def _record(example: Any, parts: dict[str, Any]) -> Any:
    """A record like `example`, with these parts."""
    names = _fields(example)
    if not names or parts.keys() != names.keys():
        raise ValueError
    if isinstance(example, tuple):
        return tuple.__new__(type(example), map(parts.get, names))
    if isinstance(example, PRecord | PClass):
        return example.set(**parts)
    record = object.__new__(type(example))
    for name in names:
        object.__setattr__(record, name, parts[name])
    return record


@lru_cache(maxsize=1)
def _examples(game: Game[Any, Any]) -> dict[str, Any]:
    """A value of each class that the states of a few random games hold, under the name of the class."""
    dice, states = Random(0), [game.initial]
    for state in [game.initial] * _PLAYOUTS:
        with suppress(RuleError):
            for _ in range(_PLIES):
                if rules.outcome(game, state) is None:
                    state = rules.edge(game, state, dice.choice(rules.first_moves(game, state, 100))).after
                    states.append(state)
    return {type(part).__name__: part for state in states for part in _parts(_native(state), _MOST_LEVELS)}


def _parts(value: Any, levels: int) -> Iterator[Any]:
    yield value
    inner: Iterable[Any] = value.items() if isinstance(value, Mapping) else _fields(value).values()
    if isinstance(value, Set) or _is_sequence(value):
        inner = value
    for part in inner if levels else ():
        yield from _parts(part, levels - 1)
