"""`puzzles`: positions in which exactly one move wins."""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, Generic

import numpy as np

from fminimax.control.budget import Budget
from fminimax.core.scores import Scoring
from fminimax.core.validation import check_options
from fminimax.errors import InputError
from fminimax.game import Game
from fminimax.notation import Move, State
from fminimax.questions.graph import WINS, Graph, ask
from fminimax.questions.odds import PLAYERS, positions_met
from fminimax.results import Progress, Verdict
from fminimax.solution.mapping import Solution, check_solution


@dataclass(frozen=True)
class Puzzle(Generic[State, Move]):
    """A position with exactly one winning move.

    state, move, verdict: the position, that move, and the position's `Verdict`.
    route:                the moves that reach `state` from the solution's first root.
    """

    state: State
    move: Move
    verdict: Verdict
    route: tuple[Move, ...]


def puzzles(
    solution: Solution[State, Move],
    *,
    plies: int | None = None,
    count: int = 10,
    progress: Callable[[Progress], object] | None = None,
) -> tuple[Puzzle[State, Move], ...]:
    """The hardest positions in which exactly one move wins, no two of them symmetric under `canonical`.

    The longer the win, the harder the puzzle. Among equals, the one with more wrong moves comes first, and then the
    one nearer the start. A position with only one legal move comes after all others. In a solution too large to
    [explore whole](questions.md#large-solutions), they are sought in the opening and in a seeded sample of games.
    A game with `chance` is refused, since a move there only changes the odds.

    plies:    take only wins in exactly this many plies.
    count:    the most puzzles to return.
    progress: as for `solve`.

    >>> from fminimax import solve
    >>> from fminimax.games import nim
    >>> puzzles(solve(nim(heaps=(2, 4))), plies=3, count=1)
    (Puzzle(state=(1, 4), move=(1, 3), verdict=Verdict(value=1, plies=3), route=((0, 1),)),)
    """
    return hardest(solution, plies, count, progress)[0]


def hardest(
    solution: Solution[State, Move], plies: int | None, count: int, progress: Callable[[Progress], object] | None
) -> tuple[tuple[Puzzle[State, Move], ...], bool]:
    """`puzzles`, and whether every position was considered."""
    check_solution(solution)
    check_options(progress=progress, plies=plies, count=count)
    check_puzzles(solution.game, plies)
    budget = Budget(progress=progress, activity="exploring")
    return ask(partial(_hardest, plies=plies, count=count), solution, solution.roots[:1], budget)


def check_puzzles(game: Game[Any, Any], plies: int | None) -> None:
    """Refuse a game with chance, and `plies` for a game that has none."""
    if game.chance:
        raise InputError(
            "A puzzle has one move that is sure to win, but with `chance` a move only changes the odds. "
            "To find the positions where a player goes most wrong, use `grade`."
        )
    if plies is not None and not Scoring.of(game).has_plies:
        raise InputError("A game with `reward` has no plies to choose puzzles by. Leave out `plies`.")


def _hardest(graph: Graph, plies: int | None, count: int) -> tuple[tuple[Puzzle[Any, Any], ...], bool]:
    for player in () if graph.is_whole else PLAYERS:
        deque(positions_met(graph, player), 0)
    is_won = graph.values.filled > 0
    candidates = np.flatnonzero(is_won if plies is None else is_won & (graph.hastes.filled == -plies))
    nodes = choices = np.empty(0, np.int64)
    for batch, moves in graph.surveyed(candidates):
        found = moves.marked(WINS) == 1
        nodes, choices = np.append(nodes, batch[found]), np.append(choices, moves.counts[found])
        hastes = graph.hastes[nodes] * graph.solution._scoring.has_plies
        order = np.lexsort((nodes, -choices, hastes, choices == 1))[:count]
        nodes, choices = nodes[order], choices[order]
    return tuple(_puzzle(graph, node) for node in nodes.tolist()), graph.is_whole


def _puzzle(graph: Graph, node: int) -> Puzzle[Any, Any]:
    route, state = graph.route(node)
    return Puzzle(state, graph.solution.best_moves(state)[0], graph.solution[state], tuple(route))
