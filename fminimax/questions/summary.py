"""`summarize`: the figures that tell a designer what kind of game this is."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from itertools import islice
from typing import Any, Generic, NamedTuple

import numpy as np

from fminimax.control.budget import Budget
from fminimax.core.validation import check_options
from fminimax.notation import Move, State
from fminimax.packing.columns import unpacked
from fminimax.packing.entries import Ints
from fminimax.packing.table import Table
from fminimax.questions.graph import CHANCE, KEEPS, Graph, ask
from fminimax.questions.odds import Odds, at_random, odds, positions_met
from fminimax.results import Progress, Verdict
from fminimax.solution.mapping import Solution, check_solution

_SAMPLE = 10_000  # positions


class Depth(NamedTuple):
    """The positions that can be reached in a number of plies, and in no fewer.

    wins, draws, losses: how many are won, drawn and lost for the player to move. Finished games count. With
                         `chance`, these are the positions whose expected value is above, at and below 0.
    exact:               False if it counts only the positions at which a sample of random games stood at that ply.
    """

    wins: int
    draws: int
    losses: int
    exact: bool


@dataclass(frozen=True)
class Summary(Generic[State, Move]):
    """What `summarize` returns. Under `canonical`, symmetric positions count once.

    verdict, openings:            the verdict of the first root, and of each of its moves.
    positions:                    how many the solution has.
    depths:                       a `Depth` for each number of plies from the roots.
    longest_win, longest_win_at:  the verdict of the win that takes the most plies, and a state that has it. Both are
                                  None if no win takes a move, or if the game has `reward` or `chance`.
    branching, most_moves:        the mean and the greatest number of moves of a position where a player chooses.
    only_move:                    of the positions with several moves, the share in which just one keeps the value.
    sample:                       None if those three are exact, or else the size of the seeded sample that gave them.
    random_play:                  the `Odds` when both players choose every move at random.
    fallible_play:                the `Odds` when both play best moves, but one time in ten give up value if they can.
    """

    verdict: Verdict
    openings: Mapping[Move, Verdict]
    positions: int
    depths: tuple[Depth, ...]
    longest_win: Verdict | None
    longest_win_at: State | None
    branching: float
    most_moves: int
    only_move: float
    sample: int | None
    random_play: Odds
    fallible_play: Odds


def summarize(
    solution: Solution[State, Move], *, progress: Callable[[Progress], object] | None = None
) -> Summary[State, Move]:
    """The openings, the results by depth, the branching, and how imperfect players fare.

    A figure that would cost far more than the solve comes from a seeded sample, and the `Summary` says so.

    progress: as for `solve`.

    >>> from fractions import Fraction
    >>> from fminimax import solve
    >>> from fminimax.games import tic_tac_toe
    >>> summary = summarize(solve(tic_tac_toe()))
    >>> summary.depths[2], summary.longest_win
    (Depth(wins=7, draws=5, losses=0, exact=True), Verdict(value=1, plies=5))
    >>> Fraction(summary.random_play.first).limit_denominator(10_000)
    Fraction(737, 1260)
    """
    check_solution(solution)
    check_options(progress=progress)
    return ask(_summary, solution, solution.roots, Budget(progress=progress, activity="summarizing"))


def _summary(graph: Graph) -> Summary[Any, Any]:
    solution = graph.solution
    depths = [_depth(graph.values.filled[level.start : level.stop], True) for level in graph.levels]
    nodes: range | Ints = range(len(graph.values))
    if not graph.is_whole:
        met = islice(positions_met(graph, at_random), len(depths), None)
        depths += [_depth(graph.values[sample], False) for sample in met]
        nodes = graph.numbers(solution._scores.drawn(_SAMPLE))
        graph.numbers(list(_slowest_wins(solution._scores)) if solution._scoring.has_plies else [])
    longest = int(graph.hastes.filled.argmin())
    is_won = solution._scoring.has_plies and graph.hastes.filled[longest] < 0
    return Summary(
        solution.verdict,
        solution.options(),
        len(solution),
        tuple(depths),
        solution[graph.state(longest)] if is_won else None,
        graph.state(longest) if is_won else None,
        *_choices(graph, nodes),
        None if graph.is_whole else len(nodes),
        *odds(graph),
    )


def _depth(values: Any, exact: bool) -> Depth:
    wins, losses = int(np.count_nonzero(values > 0)), int(np.count_nonzero(values < 0))
    return Depth(wins, len(values) - wins - losses, losses, exact)


def _choices(graph: Graph, nodes: range | Ints) -> tuple[float, int, float]:
    """The mean and the greatest number of moves, and the share of choices in which one move alone keeps the value."""
    unfinished = total = most = choices = narrow = 0
    for _, moves in graph.surveyed(nodes):
        counts = moves.counts - moves.marked(CHANCE) if graph.solution.game.chance else moves.counts
        unfinished += int(np.count_nonzero(counts))
        total, most = total + int(counts.sum()), max(most, int(counts.max()))
        choices += int(np.count_nonzero(counts > 1))
        narrow += int(np.count_nonzero((counts > 1) & (moves.marked(KEEPS) == 1)))
    return total / max(unfinished, 1), most, narrow / max(choices, 1)


def _slowest_wins(table: Table) -> Iterator[Any]:
    """A few states, among which is the one with the least haste of all."""
    if table.listed:
        yield min(table.listed, key=lambda state: table.listed[state][1])
    least = 0
    for chunk in table.packed.chunks() if table.packed else ():
        hastes = np.array([haste for _, haste in chunk.scores], np.int64)[chunk.codes]
        if table.packed and hastes.min(initial=0) < least:
            least = hastes.min()
            yield from unpacked(table.packed.layout, chunk.keys[[hastes.argmin()]])
