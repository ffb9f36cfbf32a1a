"""Solve a game whose positions repeat, in Python: list its graph, then analyse it backwards."""

from array import array
from bisect import bisect_right
from collections.abc import MutableMapping, Sequence
from typing import Any

from fminimax.algorithms import retrograde
from fminimax.control.budget import Budget
from fminimax.core import rules
from fminimax.core.naming import move_text, position_text
from fminimax.core.scores import Score, Scoring, score_of
from fminimax.errors import CycleError, RuleError
from fminimax.game import Game
from fminimax.notation import State


def solve_into(
    table: MutableMapping[State, Score], game: Game[State, Any], roots: Sequence[State], budget: Budget
) -> None:
    """Add to `table` all that is reachable from `roots` and not yet in it."""
    budget.remedies.discard("prove")  # it does not help where positions repeat
    states, graph = explore(table, game, roots, budget)
    budget.reserve(8 * len(graph.target) + 150 * graph.nodes)
    culprit = analyse(graph)
    if culprit >= 0:
        node = bisect_right(graph.first, culprit) - 1
        raise endless_reward(game, states[node], states[graph.target[culprit] >> 1])
    for state, value, plies in zip(states, graph.value, graph.plies, strict=True):
        if state not in table:
            table[state] = score_of(value, plies)


def analyse(graph: retrograde.Graph) -> int:
    """`retrograde.analyse` in Python, with scratch space of its own."""
    sizes = 1, graph.nodes + 2, len(graph.target), *[graph.nodes] * 5
    return retrograde.analyse(graph, retrograde.Work(*(array("q", bytes(8 * size)) for size in sizes)))


def endless_reward(game: Game[State, Any], state: State, after: State) -> CycleError:
    """The error for a cycle on which the move from `state` to `after` earns points."""
    edge = next(edge for edge in rules.edges(game, state, canonical=True) if edge.reward and edge.after == after)
    return CycleError(
        f"The move {move_text(game, state, edge.move)} in {position_text(game, state)} earns {edge.reward} and can be "
        "repeated for ever, so the game has no value. Put what limits it in the state, or give that move no reward."
    )


def explore(
    table: MutableMapping[State, Score], game: Game[State, Any], roots: Sequence[State], budget: Budget
) -> tuple[list[State], retrograde.Graph]:
    """Number the positions breadth first. Finished and already solved ones get no edges."""
    starts = {rules.representative(game, root): root for root in roots}
    states, parents = list(starts), array("q", [-1] * len(starts))
    numbers = {state: node for node, state in enumerate(states)}
    first, target = array("q", [0]), array("q")
    rewards, values, plies, has_points = [], [], [], Scoring.of(game).has_points
    positions, expand = len(table) + sum(state not in table for state in states), rules.expander(game, budget)
    for node, state in enumerate(states):
        budget.tick(positions)
        try:
            value, haste = table[state] if state in table else (rules.outcome(game, state), 0)
            edges = expand(state) if value is None else []
        except RuleError as error:
            trail = [state]
            while (node := parents[node]) >= 0:
                trail.append(states[node])
            rules.located(error, game, starts[trail[-1]], trail[::-1])
            raise
        for edge in edges:
            after = numbers.setdefault(edge.after, len(states))
            if after == len(states):
                states.append(edge.after)
                parents.append(node)
                positions += edge.after not in table
            target.append(2 * after + edge.again)
            if has_points:
                rewards.append(edge.reward)
        first.append(len(target))
        values.append(0 if value is None else value)
        plies.append(abs(haste))
    return states, retrograde.Graph(len(states), has_points, first, target, rewards, values, plies)
