"""What the part of a game that has been seen proves about each position. No claim of the game's is used."""

from array import array
from bisect import bisect_right
from math import inf
from typing import NamedTuple

from fminimax.algorithms import cycles, retrograde
from fminimax.core import rules
from fminimax.core.scores import Score, Scoring, score_of
from fminimax.game import Value
from fminimax.verbs.check.explored import ExploredGraph, Finding, SeenMove, SeenPosition


class Interval(NamedTuple):
    """The true score lies from `low` to `high`."""

    low: Score
    high: Score

    def worth_of(self, step: SeenMove, scoring: Scoring) -> "Interval":
        """What `step` is worth to its player, if it leads to a position with this interval."""
        return Interval(*sorted(scoring.worth(step, score) for score in self))


def proved_intervals(graph: ExploredGraph) -> dict[SeenPosition, Interval]:
    """Solve two copies of the graph: one where every unexplored move loses at once, and one where it wins.

    Points earned on a cycle leave the game without values. That is recorded as a finding, and nothing is proved.
    """
    nodes = list(graph.nodes.values())
    numbers = {node: 2 * number for number, node in enumerate(nodes)}  # the low copy; the high one follows it
    first, target = array("q", [0]), array("q")
    rewards: list[Value] = []
    values: list[Value] = []
    for node in nodes:
        for high, unseen in enumerate((-inf, inf)):
            for index in range(len(node.moves or ())):
                if step := node.steps.get(index):
                    target.append(2 * (numbers[step.node] + (high if step.again else 1 - high)) + step.again)
                    rewards.append(step.reward)
            if node.steps and not node.expanded:  # one more edge stands for the moves not played
                target.append(2 * (2 * len(nodes) + high) + 1)
                rewards.append(0)
            first.append(len(target))
            values.append(0 if node.steps else unseen if node.outcome is None else node.outcome)
    first.extend([len(target)] * 2)
    values += [-inf, inf]

    plies, rewarded = [0] * len(values), graph.scoring.has_points
    culprit = cycles.analyse(retrograde.Graph(len(values), rewarded, first, target, rewards, values, plies))
    if culprit >= 0:
        number = bisect_right(first, culprit) - 1
        node = nodes[number // 2]
        after = rules.representative(graph.game, node.steps[sorted(node.steps)[culprit - first[number]]].node.state)
        graph.findings.append(Finding("cycle", str(cycles.endless_reward(graph.game, node.state, after)), node))
        return {}
    scores = [score_of(value, None if rewarded else length) for value, length in zip(values, plies, strict=True)]
    return {node: Interval(scores[number], scores[number + 1]) for node, number in numbers.items()}
