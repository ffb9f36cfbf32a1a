"""What the part of a game that has been seen proves about each position. No claim of the game's is used."""

from array import array
from bisect import bisect_right
from contextlib import suppress
from dataclasses import replace
from math import inf
from typing import Any, NamedTuple

from toolz import groupby

from fminimax.algorithms import cycles, retrograde
from fminimax.control.budget import Budget, TimeUp
from fminimax.control.engine_choice import EngineChoice
from fminimax.core import rules
from fminimax.core.scores import Score, Scoring, score_of
from fminimax.errors import CycleError, LimitError, RuleError
from fminimax.game import Value
from fminimax.verbs.check.explored import ExploredGraph, Finding, SeenMove, SeenPosition
from fminimax.verbs.solve import solve_within

_TOLERANCE = 1e-6  # with chance, as a share of the largest outcome or reward
_MOST_SECONDS = 30  # only values that converge very slowly take so long


class Interval(NamedTuple):
    """The true score lies from `low` to `high`."""

    low: Score
    high: Score
    is_solved: bool = False  # they are the same, or differ only by the error of a game with chance

    def worth_of(self, step: SeenMove, scoring: Scoring) -> "Interval":
        """What `step` is worth to its player, if it leads to a position with this interval."""
        low, high = sorted(scoring.worth(step, score) for score in (self.low, self.high))
        return Interval(low, high)


def proved_intervals(graph: ExploredGraph) -> dict[SeenPosition, Interval]:
    """Solve two copies of the graph: one where every unexplored move loses at once, and one where it wins.

    Points earned on a cycle leave the game without values. That is recorded as a finding, and nothing is proved.
    """
    if graph.game.chance:
        return _with_chance(graph)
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
    pairs = zip(nodes, scores[::2], scores[1::2], strict=False)
    return {node: Interval(low, high, low == high) for node, low, high in pairs}


def _with_chance(graph: ExploredGraph) -> dict[SeenPosition, Interval]:
    """One unseen position leaves an average unknown. So solve just the positions from which all has been seen."""
    intervals = dict.fromkeys(graph.nodes.values(), Interval((-inf, 0), (inf, 0)))
    if not (closed := _closed(graph)):
        return intervals
    sizes: list[Any] = [node.outcome or 0 for node in closed]
    sizes += [step.reward for node in closed for step in node.steps.values()]
    game, roots = replace(graph.game, canonical=None, stage=None), [node.state for node in closed]
    budget = Budget(len(closed), seconds=_MOST_SECONDS)
    try:
        with suppress(TimeUp, LimitError, RuleError, OverflowError):
            tolerance = _TOLERANCE * (float(max(map(abs, sizes))) or 1)
            solution = solve_within(budget, game, roots, None, EngineChoice("python"), None, tolerance)
            for node in closed:
                value, slack = solution[node.state].value, solution.stats.error or 0
                intervals[node] = Interval((value - slack, 0), (value + slack, 0), True)
    except CycleError as error:
        graph.findings.append(Finding("cycle", str(error), graph.root))
    return intervals


def _closed(graph: ExploredGraph) -> list[SeenPosition]:
    """The positions from which no line leads to a move that has not been played."""
    nodes = graph.nodes.values()
    arrivals = groupby(1, ((node, step.node) for node in nodes for step in node.steps.values()))
    queue = [node for node in nodes if node.faulty or not (node.expanded or node.outcome is not None)]
    unknown = set(queue)
    for node in queue:
        parents = {parent for parent, _ in arrivals.get(node, ())} - unknown
        unknown |= parents
        queue += parents
    return [node for node in nodes if node not in unknown]
