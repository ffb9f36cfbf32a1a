"""Sprague-Grundy values, as one more memoized fold."""

from collections.abc import Callable, Generator, Iterable, Mapping
from functools import partial, reduce
from itertools import count
from operator import xor
from typing import Any, TypeAlias

from fminimax.control.budget import Budget
from fminimax.core import rules
from fminimax.core.frozen import Wrapper
from fminimax.core.naming import brief, position_text
from fminimax.core.recursion import Circular, memoized
from fminimax.core.validation import check_functions
from fminimax.core.views import Positions
from fminimax.errors import CycleError, InputError, RuleError, Unsolved
from fminimax.game import INITIAL, Game
from fminimax.notation import State

Parts: TypeAlias = Callable[[State], Iterable[State]]

_IMPARTIAL = "Grundy values need a game in which turns alternate, nobody scores, and whoever cannot move loses."


def grundy(game: Game[State, Any], state: State = INITIAL, *, parts: Parts[State] | None = None) -> Mapping[State, int]:
    """The Grundy value of every position reachable from `state`: the size of the Nim heap that it plays like.

    The mover loses exactly when it is 0. The game must be impartial, with alternating turns, no rewards, no chance and
    no cycles, and every outcome must be a loss. It runs in Python.

    parts: a function that gives the independent states whose sum a state is. Then only parts are searched. The mapping
           holds every part met, finished ones too, and can be asked about any sum of them.

    >>> from fminimax.games import nim
    >>> grundy(nim((1, 2)))[1, 2]
    3
    >>> values = grundy(nim((30, 40, 50)), parts=lambda heaps: [(size,) for size in heaps])
    >>> len(values), values[30, 40, 50]
    (51, 4)
    """
    if parts is not None:
        check_functions(parts=parts)
    root, table, trail = rules.start(game, state), dict[State, int](), list[State]()
    if game.chance:
        raise InputError("A game with `chance` plays like no Nim heap, so it has no Grundy values. Use `solve`.")
    split = _splitter(game, parts)
    budget = Budget(remedies=["board"] if game.canonical else ["board", "canonical"])

    def value(state: State) -> Generator[State, int, int]:
        if (outcome := rules.outcome(game, state)) is not None:
            if outcome >= 0:
                raise rules.broken(f"`outcome` is {outcome}, which is not a loss. {_IMPARTIAL}", state)
            return 0
        options = set()
        for move in rules.listed(game.moves, "moves", state, budget):
            edge, total = rules.edge(game, state, move), 0
            if edge.again or edge.reward:
                raise rules.broken(f"The move {brief(move)} earns points or another turn. {_IMPARTIAL}", state)
            for part in split(edge.after):
                total ^= yield part
            options.add(total)
        return next(number for number in count() if number not in options)

    try:
        for part in split(root):
            with rules.explained(game, root, trail if part == rules.representative(game, root) else []):
                memoized(value, part, table, trail, budget.tick)
    except Circular as repeated:
        position = position_text(game, repeated.args[0])
        raise CycleError(f"{position} can repeat, so it has no Grundy value. `solve` takes such games.") from None
    return Positions(game, table) if parts is None else _Sums(game, table, parts)


def _splitter(game: Game[State, Any], parts: Parts[State] | None) -> Callable[[State], tuple[State, ...]]:
    """The function that gives the representatives of a state's parts."""
    if parts is None:
        return lambda state: (rules.representative(game, state),)
    is_plain = not (game.canonical or isinstance(game.initial, Wrapper))

    def split(state: State) -> tuple[State, ...]:
        found = tuple(parts(state))
        if not is_plain:
            return tuple(rules.representative(game, rules.start(game, part)) for part in found)
        hash(found)  # a part that is a list fails here, where the message names `parts`
        return found

    return partial(rules.ask, "parts", split)


class _Sums(Positions[State, int]):
    """Holds parts, and answers for their sums too."""

    def __init__(self, game: Game[State, Any], table: Mapping[State, int], parts: Parts[State]) -> None:
        super().__init__(game, table)
        self._parts = parts

    def __getitem__(self, state: State) -> int:
        try:
            return super().__getitem__(state)
        except Unsolved as unsolved:
            try:
                found = _splitter(self._game, self._parts)(rules.start(self._game, state))
                return reduce(xor, map(self._table.__getitem__, found), 0)
            except (KeyError, RuleError):
                raise unsolved from None
