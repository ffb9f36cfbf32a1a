"""A quick test of a game's claims on a few of its endings, made before a search relies on them."""

from contextlib import suppress
from dataclasses import replace
from random import Random
from time import perf_counter, thread_time
from typing import Any

from fminimax.control.budget import Budget, TimeUp
from fminimax.core import rules
from fminimax.errors import LimitError, RuleError
from fminimax.game import Game
from fminimax.verbs.check.claims import Claims
from fminimax.verbs.check.explored import ExploredGraph, SeenMove, SeenPosition, first_route
from fminimax.verbs.check.intervals import proved_intervals

SECONDS = 0.5  # by the clock, which a busy machine or a rule that waits can use up

_PROCESSOR_SECONDS = 0.05  # the usual limit, so that a busy machine tests as many endings as an idle one
_PLAYOUTS, _MOST_PLIES = 6, 200
_MOVES_PER_ENDING = 32
_MOST_MOVES = 1000  # a position with more is left out
_PLAYING_SHARE = 0.4  # of the time; the rest is for solving the endings and asking the claims


def check_claims(game: Game[Any, Any], state: Any, seconds: float = SECONDS) -> None:
    """Solve the last few plies of some random games from `state`, and raise RuleError if a claim fails there.

    A rule that raises is passed over. The search reports it, if it comes that way.
    """
    deadline, graph, random = perf_counter() + seconds, ExploredGraph(game), Random(0)
    began = thread_time()
    endings = _Endings(graph, Budget(seconds=_PLAYING_SHARE * seconds), began + _PLAYING_SHARE * _PROCESSOR_SECONDS)
    with suppress(TimeUp, LimitError):
        for playout in range(_PLAYOUTS):
            with suppress(RuleError):
                endings.add(state, random, prolong=playout % 2 == 1)
    claims = Claims(game, proved_intervals(graph))
    for node in graph.nodes.values():
        for name in "canonical", "bounds", "pace", "candidates":
            if perf_counter() > deadline or thread_time() > began + _PROCESSOR_SECONDS:
                return
            fault = None
            if getattr(game, name) and (node.moves or (name == "canonical" and node.outcome is not None)):
                with suppress(RuleError):
                    fault = getattr(claims, name)(node)
            if fault:
                error = rules.broken(f"A claim is false. {fault} Mend `{name}`, or set it to None.", node.state, name)
                trail = [*(each.state for each, _ in first_route(node)), node.state]
                raise rules.located(error, replace(game, canonical=None), state, trail)


class _Endings:
    """Adds endings to a graph, and raises TimeUp once its budget is used or `thread_time()` passes `until`.

    It skips the tests of purity that `check` makes, which take several times as long.
    """

    def __init__(self, graph: ExploredGraph, budget: Budget, until: float) -> None:
        self._graph, self._game, self._budget, self._until = graph, graph.game, budget, until

    def add(self, state: Any, random: Random, prolong: bool) -> None:
        """Play one random game, and then every move of its last positions.

        With `prolong`, a move that ends the game is played only if all do, so that few moves are left at the end.
        """
        line = [self._node(state, None, None)]
        while len(line) < _MOST_PLIES and (moves := self._moves(line[-1])):
            for index in random.sample(range(len(moves)), len(moves)):
                after = self._step(line[-1], index).node
                if after.outcome is None or not prolong:
                    break
            line.append(after)
        effort = _MOVES_PER_ENDING
        for start in reversed(line):
            queue = [start]
            for node in queue:
                for index in range(0 if node.expanded else len(self._moves(node))):
                    queue.append(self._step(node, index).node)
                    effort -= 1
                if effort <= 0:
                    return

    def _node(self, state: Any, parent: SeenPosition | None, move: Any) -> SeenPosition:
        if state not in self._graph.nodes:
            self._graph.nodes[state] = SeenPosition(state, 0, parent, move, rules.outcome(self._game, state))
        return self._graph.nodes[state]

    def _moves(self, node: SeenPosition) -> list[Any]:
        if node.moves is None and node.outcome is None:
            moves = rules.first_moves(self._game, node.state, _MOST_MOVES + 1)
            node.moves = moves if len(moves) <= _MOST_MOVES else None
        return node.moves or []

    def _step(self, node: SeenPosition, index: int) -> SeenMove:
        if index not in node.steps:
            move, after, again, reward = rules.edge(self._game, node.state, self._moves(node)[index])
            if perf_counter() >= self._budget.due:
                self._budget.check_move(node.state, after)
            if thread_time() > self._until:
                raise TimeUp
            node.steps[index] = SeenMove(move, self._node(after, node, move), again, reward)
        return node.steps[index]
