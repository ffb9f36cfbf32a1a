"""The definition: a memoized recursive fold over a game, and negamax as one such fold."""

from collections.abc import Callable, Generator, Mapping, MutableMapping
from operator import itemgetter
from typing import Any, TypeAlias, TypeVar

from fminimax.control.budget import Budget
from fminimax.core import rules
from fminimax.core.naming import position_text
from fminimax.core.recursion import Circular, memoized
from fminimax.core.rules import Edge
from fminimax.core.scores import Score, Scoring, backed_up
from fminimax.core.validation import check_functions
from fminimax.core.views import Positions
from fminimax.errors import CycleError
from fminimax.game import INITIAL, Game, Value
from fminimax.notation import State

R = TypeVar("R")
Leaf: TypeAlias = Callable[[Value], R]
Branch: TypeAlias = Callable[[list[tuple[Edge, R]]], R]
Average: TypeAlias = Callable[[list[tuple[Edge, Value, R]]], R]

_result = itemgetter(1)


def fold(
    game: Game[State, Any],
    leaf: Leaf[R],
    branch: Branch[R],
    state: State = INITIAL,
    *,
    chance: Average[R] | None = None,
) -> Mapping[State, R]:
    """One result for every position reachable from `state`, each computed once.

    A finished game gives `leaf(outcome)`. Any other gives `branch([(edge, result), ...])`, with a pair for each move;
    an edge has `move`, `after`, `again` and `reward`. A position that can repeat raises CycleError.

    chance: where chance moves, the result is `chance([(edge, probability, result), ...])`. Without it, `branch` is
            used there too, which suits a count but not a value.

    >>> from fminimax.games import tic_tac_toe
    >>> game = tic_tac_toe()
    >>> games = fold(game, lambda outcome: 1, lambda results: sum(count for _, count in results))
    >>> games[game.initial]
    255168
    """
    check_functions(leaf=leaf, branch=branch, chance=branch if chance is None else chance)
    table: dict[State, R] = {}
    budget = Budget(remedies=["board"] if game.canonical else ["board", "canonical"])
    try:
        fold_into(table, game, leaf, branch, rules.start(game, state), budget, chance)
    except Circular as repeated:
        position = position_text(game, repeated.args[0])
        raise CycleError(f"{position} can repeat, so a fold over it has no end. `solve` takes such games.") from None
    return Positions(game, table)


def fold_into(
    table: MutableMapping[State, R],
    game: Game[State, Any],
    leaf: Leaf[R],
    branch: Branch[R],
    root: State,
    budget: Budget,
    chance: Average[R] | None = None,
) -> None:
    """Add to `table`, the transposition table, all that is reachable from `root` and not yet in it."""

    def result(state: State) -> Generator[State, R, R]:
        outcome = rules.outcome(game, state)
        if outcome is not None:
            return leaf(outcome)
        results = []
        for edge in edges(state):
            results.append((edge, (yield edge.after)))  # `yield` is the recursive call
        if chance and (odds := rules.chances(game, state)):
            return chance([(edge, p, each) for (edge, each), (_, p) in zip(results, odds, strict=True)])
        return branch(results)

    edges, trail = rules.expander(game, budget), list[State]()
    with rules.explained(game, root, trail):
        memoized(result, rules.representative(game, root), table, trail, budget.tick)


def negamax(game: Game[Any, Any]) -> tuple[Leaf[Score], Branch[Score]]:
    """The fold that solves a game: a position is worth what its best move is worth."""
    scoring = Scoring.of(game)

    def leaf(outcome: Value) -> Score:
        return outcome, 0

    def branch(results: list[tuple[Edge, Score]]) -> Score:
        return max([scoring.worth(edge, score) for edge, score in results])

    def branch_in_turns(results: list[tuple[Edge, Score]]) -> Score:
        """The same where every move hands over the turn and earns nothing: leave the opponent the least."""
        return backed_up(min(map(_result, results)), False, 0, True)

    return leaf, branch if game.again or scoring.has_points else branch_in_turns
