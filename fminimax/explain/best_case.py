"""The leaves that alpha-beta reads in the luckiest order of all."""

from collections.abc import Sequence
from math import inf
from typing import Any

from fminimax.explain.nodes import Node, true_values


def fewest_leaves(nodes: Sequence[Node]) -> int:
    """The least number of leaves read, over every order of the moves.

    A search must show that MAX can get at least the value and that MIN can allow at most that. Either takes one child
    where that player moves and every child elsewhere, and the two proofs share exactly one line from the root to a
    leaf. Each child of a chance node has a search of its own, and to the search above they are one costly leaf.
    """
    values, goals = _values_and_goals(nodes)
    at_least, at_most, exactly = ([inf] * len(nodes) for _ in range(3))

    def whole(index: int) -> float:
        return (at_least if goals[index] == inf else at_most if goals[index] == -inf else exactly)[index]

    for index, node in reversed(list(enumerate(nodes))):
        if node.chance or not node.children:
            cost = sum(map(whole, node.children)) or 1
            at_least[index] = cost if values[index] >= goals[index] else inf
            at_most[index] = cost if values[index] <= goals[index] else inf
            exactly[index] = cost if values[index] == goals[index] else inf
            continue
        chosen, refuted = (at_least, at_most) if node.player == "MAX" else (at_most, at_least)
        chosen[index] = min(chosen[child] for child in node.children)
        refuted[index] = sum(refuted[child] for child in node.children)
        if refuted[index] < inf:
            exactly[index] = refuted[index] + min(exactly[child] - refuted[child] for child in node.children)
    return int(whole(0))


def fewest_leaves_if_strict(nodes: Sequence[Node]) -> int:
    """The same when a tie does not cut.

    Every child of a node that is worth the goal is searched. Any other node is shown to be above or below the goal,
    by one child if that side favours its player, and otherwise by every child.
    """
    values, goals = _values_and_goals(nodes)
    costs = [1] * len(nodes)
    for index, node in reversed(list(enumerate(nodes))):
        sign = 1 if node.player == "MAX" else -1
        better = [costs[child] for child in node.children if sign * values[child] > sign * goals[index]]
        costs[index] = min(better) if better and not node.chance else sum(costs[child] for child in node.children) or 1
    return costs[0]


def _values_and_goals(nodes: Sequence[Node]) -> tuple[list[Any], list[Any]]:
    """Each node's value, and that of the search which it is part of."""
    values = true_values(nodes)
    goals = values.copy()
    for index, node in enumerate(nodes):
        if node.parent is not None and not nodes[node.parent].chance:
            goals[index] = goals[node.parent]
    return values, goals
