"""Rules over lists, dicts, sets, arrays and plain objects, taken as they are."""

import ast
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from types import FunctionType, ModuleType
from typing import Any, ClassVar, Self

from fminimax.adapters.wrapping import hashable_move, native_move
from fminimax.core.frozen import Wrapper, compiled_as, wrapped
from fminimax.errors import InputError
from fminimax.game import Game
from fminimax.introspection.fingerprints.reach import Reach, parts_of
from fminimax.introspection.snapshot import overrides
from fminimax.notation import Notation
from fminimax.packing.freezing import freeze, is_object_class, thaw

Rule = Callable[..., Any]


@dataclass(frozen=True, slots=True, repr=False)
class FrozenState(Wrapper):
    """A state of a game from `from_mutable`. It is shown as the value that it stands for."""

    contents: Any
    _NAMES: ClassVar = ("contents",)
    _KEEPS_NATIVE: ClassVar = False

    @property
    def native(self) -> Any:
        """The state as the rules see it: a new copy each time."""
        return thaw(self.contents)

    def __repr__(self) -> str:
        return repr(self.contents)

    def _parts(self) -> Sequence[Any]:
        return (self.contents,)

    @classmethod
    def _of(cls, names: Any, parts: Sequence[Any]) -> Self:
        return cls(*parts)

    def _admit(self, state: Any) -> Any:
        return _given(state)


def from_mutable(
    *, initial: Any, moves: Rule, play: Rule, outcome: Rule, **other_fields: Any
) -> Game[FrozenState, Any]:
    """A game whose states may hold lists, dicts, sets, NumPy arrays and plain objects.

    `initial`, `moves`, `play`, `outcome` and the `other_fields` are those of `Game`. States are compared by what they
    hold. Each rule gets a private copy: `play` returns the next state, or changes its copy and returns None. A state
    may be given as the rules see it, and a state's `native` gives it back in that form.

    >>> from fminimax import LOSS, solve
    >>> def take(heaps, move):
    ...     heaps[move[0]] -= move[1]
    >>> nim = from_mutable(
    ...     initial=[1, 2],
    ...     moves=lambda heaps: [(at, n) for at, heap in enumerate(heaps) for n in range(1, heap + 1)],
    ...     play=take,
    ...     outcome=lambda heaps: None if any(heaps) else LOSS,
    ... )
    >>> solution = solve(nim)
    >>> solution.best_moves(), solution[[1, 1]], nim.play(nim.initial, (1, 2))
    (((1, 1),), Verdict(value=-1, plies=2), [1, 0])
    """
    written: Game[Any, Any] = Game(initial=initial, moves=moves, play=play, outcome=outcome, **other_fields)
    rules = {name: rule for name, rule in vars(written).items() if name not in ("initial", "notation") and rule}
    outside = _named_objects(rules.values(), initial)
    try:
        start = FrozenState(freeze(initial, outside))
    except TypeError as error:
        raise InputError(f"`initial` cannot be used: {error}.") from None
    adapted = {name: _ADAPTERS.get(name, _of_state)(rule, outside) for name, rule in rules.items()}
    return Game(initial=start, notation=_notation(written.notation or Notation(), start), **adapted)


def _named_objects(rules: Iterable[Rule], initial: Any) -> tuple[Any, ...]:
    """The objects that the rules name as globals or class attributes, and that equal only themselves."""
    found = Reach(tuple(rules), list(set(map(type, parts_of(initial)))), from_source=False, with_data=True).found
    owners = [each for each in found if isinstance(each, FunctionType | ModuleType | type)]
    scopes = [each.__globals__ if isinstance(each, FunctionType) else vars(each) for each in owners]
    named = {id(value) for scope in scopes for value in scope.values()} - {id(initial)}
    return tuple(each for each in found if id(each) in named and _is_unique(each))


def _is_unique(value: Any) -> bool:
    return _is_object(value) and not overrides(value, "__eq__")


def _is_object(value: object) -> bool:
    cls: type = type(value)
    return is_object_class(cls)


@compiled_as(lambda state: state)
def _given(state: Any) -> FrozenState:
    return state if type(state) is FrozenState else FrozenState(freeze(state))


def _of_state(rule: Rule, outside: Any) -> Rule:
    def of_state(state: Any) -> Any:
        return rule(_given(state).native)

    return of_state


def _of_move(rule: Rule, outside: Any) -> Rule:
    def of_move(state: Any, move: Any) -> Any:
        return rule(_given(state).native, native_move(move))

    return of_move


def _of_step(rule: Rule, outside: Any) -> Rule:
    def of_step(state: Any, move: Any, after: Any) -> Any:
        return rule(_given(state).native, native_move(move), _given(after).native)

    return of_step


def _listing(rule: Rule, outside: Any) -> Rule:
    def listing(state: Any) -> Any:
        return (hashable_move(move) for move in _moves(rule, _given(state)))

    return listing


def _weighing(rule: Rule, outside: Any) -> Rule:
    def weighing(state: Any) -> Any:
        if rule(_given(state).native) is None:
            return None
        return (_hashable_pair(pair) for pair in _moves(rule, _given(state)))

    return weighing


def _hashable_pair(pair: Any) -> Any:
    """What is not a pair is left for the engine to refuse."""
    return (hashable_move(pair[0]), pair[1]) if isinstance(pair, (tuple, list)) and len(pair) == 2 else pair


def _playing(rule: Rule, outside: Any) -> Rule:
    def playing(state: Any, move: Any) -> FrozenState:
        copy = _given(state).native
        after = rule(copy, native_move(move))
        return wrapped(FrozenState, freeze(copy, outside) if after is None else freeze(after, outside))

    return playing


def _choosing(rule: Rule, outside: Any) -> Rule:
    def choosing(state: Any) -> FrozenState:
        copy = _given(state).native
        image = rule(copy)
        return wrapped(FrozenState, freeze(copy, outside) if image is None else freeze(image, outside))

    return choosing


def frozen_map(function: Rule) -> Rule:
    """A function from a state to a state, written as the rules see them, as one between frozen states."""
    return _choosing(function, ())


_ADAPTERS = {
    **dict.fromkeys(("moves", "candidates"), _listing),
    **dict.fromkeys(("again", "reward"), _of_step),
    "chance": _weighing,
    "play": _playing,
    "canonical": _choosing,
    "priority": _of_move,
}


@compiled_as(lambda rule, state: rule(state.native))
def _moves(rule: Rule, state: FrozenState) -> Iterable[Any]:
    """`play` gets another copy of the state, so a move may not point into this one."""
    made: list[Any] = []
    moves = rule(thaw(state.contents, made))
    pieces = {id(each) for each in made if type(each) is not list and _is_unique(each)}
    for move in moves:
        if pieces and type(move) is not int and (held := [part for part in parts_of(move) if id(part) in pieces]):
            raise TypeError(
                f"a move holds a {type(held[0]).__name__} of the state, but `play` gets a copy of the state, with "
                "another in its place. Name it by its place or its number"
            )
        yield move


def _notation(own: Notation[Any, Any], start: FrozenState) -> Notation[FrozenState, Any]:
    """The user's notation over frozen states. Without one, a state of plain values is read as Python writes it."""

    def literal(text: str) -> Any:
        with suppress(ValueError, TypeError, SyntaxError, MemoryError, RecursionError):
            if type(state := ast.literal_eval(text)) is type(start.native):
                return state
        raise ValueError(f"it is not a value like the first state, {start!r}")

    def shown(native: Any) -> str:
        return str(native) if _is_object(native) and overrides(native, "__str__") else repr(freeze(native))

    with suppress(ValueError):
        if not (own.read or own.write) and _given(literal(repr(start))) == start:
            own = replace(own, read=literal, write=lambda native: repr(freeze(native)))
    read = own.read
    return Notation(
        read=read and (lambda text: _given(read(text))),
        write=own.write and _of_state(own.write, ()),
        move=own.move and _of_move(own.move, ()),
        draw=_of_state(own.draw or own.write or shown, ()),
        player=own.player and _of_state(own.player, ()),
        aliases=own.aliases and _of_move(own.aliases, ()),
    )
