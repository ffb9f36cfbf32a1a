"""Where `check` looks: the opening, random games, and the endgames at which they arrive.

Effort is counted in moves, never in seconds, so that a seed gives the same report on any machine.
"""

import sys
from random import Random
from typing import Any, NamedTuple

from fminimax.verbs.check.explored import ExploredGraph, SeenMove, SeenPosition, first_route

# Moves to spend for each playout that was asked for.
_OPENING, _PLAYOUT, _MIDDLE, _ENDGAME, _TWINS = 10, 60, 15, 110, 10
_LONG_GAME = 5_000  # spare plies, shared by the playouts that run long
_MOVES_PER_PLY = 50  # listing this many moves costs as much as one ply
_GROWTH_BYTES = 10_000  # a playout is dropped once its state has grown by this much


class Playout(NamedTuple):
    """A random game from the start. `steps` go to its end, or as far as it was followed."""

    steps: list[SeenMove]
    end: SeenPosition


class Sampler:
    """Chooses which positions to add to a graph. `playouts` holds the games so far, even after Unsound is raised."""

    def __init__(self, graph: ExploredGraph, random: Random) -> None:
        self.playouts: list[Playout] = []
        self._graph, self._random = graph, random
        self._closed: set[SeenPosition] = set()  # all that can follow these is in the graph
        self._spare = _LONG_GAME

    def explore(self, count: int) -> None:
        """Spend the effort that goes with `count` playouts."""
        graph = self._graph
        graph.begin()
        self._spread(graph.root, _OPENING * count)
        self._match_twins(_TWINS * count)
        lines = []
        for _ in range(count):
            self._spare += _PLAYOUT
            if self._spare > 0:
                lines.append(self._play())
        self._sample([node for line in lines for node in line], _MIDDLE * count)
        ended = [line for line, playout in zip(lines, self.playouts, strict=True) if playout.end.outcome is not None]
        effort = _ENDGAME * (count - len(ended))
        for line in ended:
            effort += _ENDGAME
            for node in reversed(line):
                effort = self._spread(node, effort)
                if node not in self._closed:
                    break
        self._spread(graph.root, effort)
        self._match_twins(_TWINS * count)

    def _play(self) -> list[SeenPosition]:
        """Play at random to the end. Then take the last move back and dodge the end, to reach late positions too.

        Returns the positions moved from, up to the last at which a move ended the game, if any did. It plays on its own
        state objects: reusing the equal ones in the graph would hide any difference between the two.
        """
        graph, node = self._graph, self._graph.root
        state, largest = node.state, _size(node.state) + _GROWTH_BYTES
        route: list[tuple[SeenPosition, Any]] = []
        steps: list[SeenMove] = []
        ending, reach, tried = None, 0, set[int]()
        while self._spare > 0 and len(tried) < len(moves := graph.moves(node)) and _size(state) <= largest:
            if ending and len(route) + len(tried) >= _PLAYOUT:
                break
            self._spare -= 1 + len(moves) // _MOVES_PER_PLY
            while (index := self._random.randrange(len(moves))) in tried:
                pass
            if not (step := graph.step(node, index)):
                break
            made_here = state is node.state and step.node.parent is node and step.node.move is step.move
            after = step.node.state if made_here else graph.match(state, node, index, route)
            if step.node.outcome is None:
                route.append((node, step.move))
                steps.append(step)
                state, node, tried = after, step.node, set()
                continue
            if not made_here:
                graph.match(after, step.node, None, [*route, (node, step.move)])
            ending, reach = ending or Playout([*steps, step], step.node), len(route) + 1
            tried.add(index)
        self.playouts.append(ending or Playout(steps, node))
        return [*(place for place, _ in route), node][: reach or -1]

    def _spread(self, start: SeenPosition, effort: int) -> int:
        """Play every move from `start` on, nearest first, until `effort` is spent. Returns what is left of it."""
        queue, seen = [start], {start}
        for node in queue:
            if node in self._closed:
                continue
            effort -= self._expand(node, effort)
            if effort <= 0:
                return 0
            for step in node.steps.values():
                if step.node not in seen:
                    seen.add(step.node)
                    queue.append(step.node)
        self._closed |= seen
        return effort

    def _sample(self, nodes: list[SeenPosition], effort: int) -> None:
        """Play every move in some of `nodes`."""
        self._random.shuffle(nodes)
        for node in nodes:
            if effort > 0:
                effort -= self._expand(node, effort)

    def _expand(self, node: SeenPosition, effort: int) -> int:
        """Play up to `effort` new moves. Returns the cost, which exceeds `effort` if some are left."""
        count = len(self._graph.moves(node))
        cost = max(count - len(node.steps), 1 if count else 0)
        for index in range(min(count, effort + len(node.steps))):
            if not self._graph.step(node, index):
                break
        return cost

    def _match_twins(self, most: int) -> None:
        """Compare equal states that different moves have made: the earliest, and a sample of the others."""
        graph, twins = self._graph, self._graph.twins
        later = twins[most // 2 :]
        for twin, parent, step in twins[: most // 2] + self._random.sample(later, min(len(later), most // 2)):
            if not step.node.faulty:
                graph.moves(step.node)
                index = self._random.choice(list(step.node.steps)) if step.node.steps else None
                graph.match(twin, step.node, index, [*first_route(parent), (parent, step.move)])
        twins.clear()


def _size(state: Any) -> int:
    return sys.getsizeof(state) + (sum(map(sys.getsizeof, state)) if isinstance(state, tuple) else 0)
