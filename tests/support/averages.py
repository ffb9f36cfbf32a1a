"""Small games with chance, and plain recursions for their figures. They share no code with the library."""

from collections import Counter
from fractions import Fraction
from functools import cache

from hypothesis import strategies as st

from support.graphs import INTS, graph_game, graphs


@st.composite
def dice_games(draw, rewarded=False):
    """Acyclic graphs in which chance moves at about half the nodes. Some of its moves have the probability 0."""
    outcomes, edges = draw(graphs(rewards=INTS if rewarded else None, most_nodes=9))
    odds = []
    for row in edges:
        weights = [draw(st.integers(0, 3)) for _ in row] if draw(st.booleans()) else []
        odds.append(
            [(at, Fraction(weight, sum(weights))) for at, weight in enumerate(weights)] if any(weights) else None
        )
    return graph_game(outcomes, edges, rewarded, chance=odds.__getitem__)


def graph_of(game):
    """{state: {move: (after, sign, reward, probability)}}. The probability is None where a player chooses."""
    graph, pending = {}, [game.initial]
    while pending:
        if (state := pending.pop()) not in graph:
            graph[state] = {}
            if game.outcome(state) is None:
                for move, probability in game.chance(state) or ((move, None) for move in game.moves(state)):
                    if probability != 0:
                        pending.append(after := game.play(state, move))
                        reward = game.reward(state, move, after) if game.reward else 0
                        graph[state][move] = after, 1 if game.again(state, move, after) else -1, reward, probability
    return graph


class Truth:
    """The values of a game cut off after `plies`, which are exact if no game lasts longer."""

    def __init__(self, game, plies, number=Fraction):
        self.game, self.plies, self.graph = game, plies, graph_of(game)
        self.dice = {
            state: {move: number(step[3]) for move, step in steps.items()}
            for state, steps in self.graph.items()
            if any(step[3] for step in steps.values())
        }
        self.choices = [state for state, steps in self.graph.items() if steps and state not in self.dice]
        self.values = {state: game.outcome(state) or 0 for state in self.graph}
        for _ in range(plies):
            self.values |= {state: self._backed_up(state) for state, steps in self.graph.items() if steps}

    def worths(self, state):
        return {move: reward + sign * self.values[to] for move, (to, sign, reward, _) in self.graph[state].items()}

    def best(self, state):
        worths = {} if state in self.dice else self.worths(state)
        return [move for move, worth in worths.items() if worth >= self.values[state] - Fraction(1, 10**10)]

    def depths(self):
        """For each depth, how many positions have a value above, at and below 0."""
        rows, level, seen = [], {self.game.initial}, set()
        while level:
            signs = Counter((self.values[state] > 0) - (self.values[state] < 0) for state in level)
            rows.append((signs[1], signs[0], signs[-1]))
            seen |= level
            level = {step[0] for state in level for step in self.graph[state].values()} - seen
        return rows

    def results(self, errs):
        """The first player's chances of a win, a draw and a loss, if both play at random or `errs` one time in ten."""

        @cache
        def chances(state):
            moves, best = self.graph[state], self.best(state)
            if state in self.dice or not errs or len(best) == len(moves):
                return self.dice.get(state) or dict.fromkeys(moves, 1 / len(moves))
            return {move: 0.9 / len(best) if move in best else 0.1 / (len(moves) - len(best)) for move in moves}

        going, ends = {(self.game.initial, 1, 0): 1.0}, Counter()
        for _ in range(2 * self.plies):
            going, last = Counter(), going
            for (state, seat, lead), weight in last.items():
                if not self.graph[state]:
                    total = lead + seat * self.values[state]
                    ends[(total > 0) - (total < 0)] += weight
                for move, (after, sign, reward, _) in self.graph[state].items():
                    going[after, seat * sign, lead + seat * reward] += weight * chances(state)[move]
        return ends[1], ends[0], ends[-1]

    def _backed_up(self, state):
        worths = self.worths(state)
        return (
            sum(p * worths[move] for move, p in self.dice[state].items())
            if state in self.dice
            else max(worths.values())
        )
