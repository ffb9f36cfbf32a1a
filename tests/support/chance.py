"""Generated graphs with chance, and an exact oracle that tries every pair of strategies. It uses no library code."""

from collections import Counter
from fractions import Fraction
from itertools import product
from random import Random

from support.graphs import graph_game, side_by_side

MOST_STRATEGIES = 8


class EndlessReward(Exception):
    """Some pair of strategies earns points for ever."""


def chance_game(outcomes, edges, weights, rewarded=False, number=Fraction):
    """As `graph_game`. weights[n] is empty where a player chooses, and otherwise has an int for each edge."""

    def chance(node):
        return [(move, number(each, sum(weights[node]))) for move, each in enumerate(weights[node])] or None

    return graph_game(outcomes, edges, rewarded, chance=chance)


def chance_graph(seed, cycles, rewards=(0,)):
    """(outcomes, edges, weights). Without `cycles`, every edge leads to a higher node."""
    random, strategies, nodes = Random(seed), 1, []
    count = random.randint(3, 8)
    for node in range(count):
        if node == count - 1 or (node and random.random() < 0.2):
            nodes.append((random.randint(-3, 3), (), ()))
            continue
        width, is_chance = random.choice([1, 2, 2, 2, 3]), random.random() < 0.45
        is_chance |= strategies * width > MOST_STRATEGIES
        strategies *= 1 if is_chance else width
        targets = random.choices(range(0 if cycles else node + 1, count), k=width)
        edges = tuple((after, random.random() < 0.4, random.choice(rewards)) for after in targets)
        nodes.append((None, edges, tuple(random.choices([1, 1, 2, 3, 20], k=width)) if is_chance else ()))
    return tuple(zip(*nodes, strict=True))


def together(batch):
    """One graph that holds all of `batch`."""
    return *side_by_side(graph[:2] for graph in batch), tuple(row for graph in batch for row in graph[2])


def strategies(graph):
    """Each way to pick a move at every node where a player chooses."""
    _, edges, weights = graph
    return list(
        product(*(range(len(row)) if row and not odds else [None] for row, odds in zip(edges, weights, strict=True)))
    )


def values(graph):
    """What each node is worth to its player to move, with the best strategy against the best reply."""
    return [max(column) for column in zip(*(guaranteed(graph, own) for own in strategies(graph)), strict=True)]


def guaranteed(graph, own):
    """The least that the strategy `own` earns from each node, against any reply."""
    return [min(column) for column in zip(*(earned(graph, own, other) for other in strategies(graph)), strict=True)]


def earned(graph, own, other):
    """The expected result from each node, by elimination in the Markov chain over (node, whether `own` is to move)."""
    rows = {
        (node, sign): _equation(graph, node, sign, own if sign > 0 else other)
        for node in range(len(own))
        for sign in (1, -1)
    }
    for unknown, row in rows.items():
        staying = row.pop(unknown, 0)
        if staying == 1 and row["points in play"]:
            raise EndlessReward
        for term in row:
            row[term] = row[term] / (1 - staying) if staying < 1 else 0  # endless play is worth 0
        for later in rows.values():
            if weight := later.pop(unknown, 0):
                later.update({term: weight * share for term, share in row.items()})
    return [rows[node, 1]["points"] for node in range(len(own))]


def _equation(graph, node, sign, strategy):
    outcome, edges, weights = (part[node] for part in graph)
    if outcome is not None:
        return Counter({"points": Fraction(sign * outcome)})
    row = Counter()
    for move, (after, again, reward) in enumerate(edges):
        share = Fraction(weights[move], sum(weights)) if weights else Fraction(move == strategy[node])
        if share:
            row.update(
                {
                    (after, sign if again else -sign): share,
                    "points": share * sign * reward,
                    "points in play": share * abs(reward),
                }
            )
    return row
