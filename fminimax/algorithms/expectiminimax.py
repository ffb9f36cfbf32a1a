"""Solve a game with chance in Python: exactly by a fold if it can be, and otherwise in floats with a bound."""

from array import array
from collections.abc import Sequence
from functools import partial
from math import inf, nextafter
from typing import Any

from fminimax.algorithms import retrograde
from fminimax.algorithms.chance import Loops, Valuation
from fminimax.algorithms.cycles import explore
from fminimax.algorithms.fold import fold_into
from fminimax.algorithms.interval_iteration import CHOICE, DIALS, UNRANKED, Graph, Work, perform
from fminimax.control.budget import Budget
from fminimax.core import rules
from fminimax.core.recursion import Circular
from fminimax.core.rules import Edge
from fminimax.core.scores import Score, Scoring, expected, score_of
from fminimax.errors import LimitError
from fminimax.game import Game, Value
from fminimax.packing.table import Table

_EFFORT = 1 << 14
_BYTES_PER_NODE, _BYTES_PER_EDGE = 300, 16


class _Inexact(Exception):
    """A float has come into a value."""


def solve_exactly(game: Game[Any, Any], roots: Sequence[Any], known: Table, budget: Budget) -> Table | None:
    """The scores as ints and Fractions, or None if a position repeats or the rules give a float."""
    scoring, table = Scoring.of(game), known.copy()

    def exact(score: Score) -> Score:
        if isinstance(score[0], float):
            raise _Inexact
        return score

    def branch(results: list[tuple[Edge, Score]]) -> Score:
        return max([exact(scoring.worth(edge, score)) for edge, score in results])

    def average(results: list[tuple[Edge, Value, Score]]) -> Score:
        return exact(expected((odds, scoring.worth(edge, score)) for edge, odds, score in results))

    try:
        for root in roots:
            fold_into(table, game, lambda outcome: exact((outcome, 0)), branch, root, budget, average)
    except (Circular, _Inexact):
        return None
    return table


def solve_in_floats(
    game: Game[Any, Any], roots: Sequence[Any], known: Table, budget: Budget, tolerance: float
) -> Table:
    """The scores as floats, with a bound on their error."""
    states, listed = explore(known, game, roots, budget)
    budget.reserve(_BYTES_PER_NODE * listed.nodes + _BYTES_PER_EDGE * len(listed.target))
    try:
        graph, error = _weighted(game, states, listed, known, budget)
    except OverflowError:
        raise LimitError("An outcome or a reward is too large for a float. Scale the values down.") from None
    sizes = 1, listed.nodes + 2, len(listed.target), *[listed.nodes] * 5
    scratch = retrograde.Work(*(array("q", bytes(8 * size)) for size in sizes))
    retrograde.reverse_edges(listed, scratch)
    count = retrograde.find_components(listed, scratch)
    work = Work(scratch.members, scratch.component, [0.0] * (2 * listed.nodes), [0.0] * DIALS)
    engine = Loops(partial(perform, graph, work), lambda calls: [call() for call in calls], 1, _EFFORT)
    with budget.valuing():
        error = Valuation(game, graph, work, engine, budget, states.__getitem__).run(
            len(states), count, tolerance, error
        )
    table = known.copy()
    table.error = error
    for state, value, rank in zip(states, graph.value, graph.rank, strict=True):
        if state not in known:
            table[state] = score_of(value, rank % UNRANKED)
    return table


def _weighted(
    game: Game[Any, Any], states: list[Any], listed: retrograde.Graph, known: Table, budget: Budget
) -> tuple[Graph, float]:
    """The graph with its probabilities and first ceilings, and the error of the values that it starts with."""
    distributions, probabilities = array("q"), list[float]()
    ceilings, values, ranks, error = list[float](), list(map(float, listed.value)), list[int](), known.error
    for node, state in enumerate(states):
        budget.check_if_due()
        goes_on, value = listed.first[node] < listed.first[node + 1], values[node]
        odds = rules.chances(game, state) if goes_on else None
        distributions.append(len(probabilities) if odds else CHOICE)
        probabilities += [float(probability) for _, probability in odds or ()]
        doubt = known.error if known.error and state in known else 0.0
        if value != listed.value[node]:
            doubt += nextafter(abs(value), inf) - abs(value)
        own, other = (nextafter(side + doubt, inf) if doubt else side for side in (value, -value))
        ceilings += (inf, inf) if goes_on else (own, other)
        ranks.append(UNRANKED if goes_on else listed.plies[node])
        error = max(error, doubt)
    edges = listed.rewarded, listed.first, listed.target, list(map(float, listed.reward))
    return Graph(*edges, distributions, probabilities, ceilings, values, ranks), error
