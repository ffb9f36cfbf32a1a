"""Value a graph with chance to within a tolerance, one strongly connected component at a time, in either engine."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import pairwise
from math import floor, inf, log2
from typing import Any, NamedTuple

from fminimax.algorithms import interval_iteration as loops
from fminimax.algorithms.interval_iteration import ERROR, GRID, INNER_REWARD, SCALE, Graph, Work
from fminimax.control.budget import Budget
from fminimax.core.naming import move_text, position_text
from fminimax.core.rules import edges
from fminimax.errors import CycleError, LimitError
from fminimax.game import Game

TOLERANCE = 1e-9

_STEPS_IN_TOLERANCE = 1024
_WINDOW = 1 << 16  # sweeps
_SLOWEST = 0.98  # ceilings that fall by more than this share of their fall in the window before would take too long
_SWEEPS_AFTER_DEFLATING = 16
_GUESSES, _GROWTH = 7, 4
_WORTH_SHARING = 8192  # nodes for each thread


class Loops(NamedTuple):
    """How an engine runs `interval_iteration.perform`.

    together: makes some calls at once, up to `threads` of them.
    effort:   the node visits that take a few hundredths of a second.
    """

    perform: Callable[[int, int, int, int], float]
    together: Callable[[Sequence[Callable[[], Any]]], list[Any]]
    threads: int
    effort: int


class Valuation:
    """Fills in the values and ranks of a graph. `state_of` gives the state of a node, for messages."""

    def __init__(
        self,
        game: Game[Any, Any],
        graph: Graph,
        work: Work,
        engine: Loops,
        budget: Budget,
        state_of: Callable[[int], Any],
    ) -> None:
        self._game, self._graph, self._work, self._dials = game, graph, work, work.dials
        self._engine, self._budget, self._state_of = engine, budget, state_of

    def run(self, nodes: int, count: int, tolerance: float, error: float = 0.0) -> float:
        """A bound on the error of every value. `count` nodes have edges, and the others are within `error`.

        Sums on a cycle are first rounded to a coarse grid, on which the sweeps come to rest sooner.
        """
        self._engine.perform(loops.ARRANGE, 0, count, nodes)
        for grid in 2.0 ** floor(log2(tolerance / _STEPS_IN_TOLERANCE)), 0.0:
            self._dials[GRID] = grid
            self._settle_all(count)
            self._dials[ERROR] = worst = max([error, *self._pass(loops.CHOOSE_VALUES, 0, count)])
            if worst <= tolerance:
                for task in loops.FIND_FREE, loops.RANK:
                    while sum(self._pass(task, 0, count)):
                        pass
                return float(worst)
        raise self._no_bound(tolerance, worst)

    def _settle_all(self, count: int) -> None:
        place = 0
        while place < count:
            self._budget.decided, self._budget.round = place / count, None
            reached = int(self._engine.perform(loops.SETTLE_EASY, place, count, self._engine.effort))
            place = reached if reached > place else self._settle(place, count)
            self._budget.check_if_due()

    def _settle(self, start: int, count: int) -> int:
        """Settle the component at `start`, and return its end.

        With rewards on its cycles, no ceiling is known beforehand. One is guessed, and holds if all come to rest below.
        """
        end = int(self._engine.perform(loops.SURVEY, start, count, 0))
        exits, reward = self._dials[SCALE], self._dials[INNER_REWARD]
        if reward <= 0:
            self._pass(loops.CAP, start, end)
            self._converge(start, end)
            return end
        for guess in range(1, _GUESSES + 1):
            self._dials[SCALE] = 2 * exits + _GROWTH**guess * reward
            self._pass(loops.RESET, start, end)
            self._converge(start, end)
            if max(self._pass(loops.HIGHEST, start, end)) < self._dials[SCALE]:
                return end
        raise self._endless_reward(start, end)

    def _converge(self, start: int, end: int) -> None:
        burst = min(_WINDOW, 1 << (self._engine.effort // (end - start) or 1).bit_length() - 1)
        self._until_still(partial(self._sweep, start, end, burst), burst)
        if loops.is_loose(self._dials, max(self._pass(loops.WIDEST_GAP, start, end))):
            self._until_still(partial(self._deflate, start, end), _SWEEPS_AFTER_DEFLATING)

    def _until_still(self, lower: Callable[[], float], sweeps: int) -> None:
        """Call `lower`, which makes so many sweeps, until no ceiling falls or they fall too slowly ever to rest."""
        before, fallen, done = inf, 0.0, 0
        while fell := lower():
            fallen, done = fallen + fell, done + sweeps
            self._budget.round = done
            if done % _WINDOW == 0:
                if fallen > _SLOWEST * before:
                    return
                before, fallen = fallen, 0.0

    def _sweep(self, start: int, end: int, passes: int) -> float:
        if passes * (end - start) <= self._engine.effort and end - start < 2 * _WORTH_SHARING:
            self._budget.check_if_due()
            return self._engine.perform(loops.SWEEP, start, end, passes)
        fallen = 0.0
        while (passes := passes - 1) >= 0 and (fell := sum(self._pass(loops.SWEEP, start, end))):
            fallen += fell
        return fallen

    def _deflate(self, start: int, end: int) -> float:
        self._pass(loops.BEGIN_TRIAL, start, end)
        while sum(self._pass(loops.RAISE_TRIAL, start, end)):
            pass
        return sum(self._pass(loops.DEFLATE, start, end)) + self._sweep(start, end, _SWEEPS_AFTER_DEFLATING)

    def _pass(self, task: int, start: int, end: int) -> list[float]:
        """One pass over some places, on as many threads as pay. Gives the result of each piece."""
        perform, together, threads, effort = self._engine
        threads, results = max(1, min(threads, (end - start) // _WORTH_SHARING)), []
        for first in range(start, end, threads * effort):
            size = min(threads * effort, end - first)
            cuts = [first + size * share // threads for share in range(threads + 1)]
            results += together([partial(perform, task, *piece, 1) for piece in pairwise(cuts)])
            self._budget.check_if_due()
        return results

    def _no_bound(self, tolerance: float, error: float) -> LimitError:
        return LimitError(
            f"No value is given, since the values could be bounded only to within {error:.2g}, and `tolerance` is "
            f"{tolerance:g}. Play may go round so many times, or the values be so large, that floats cannot do better. "
            "Raise `tolerance`."
        )

    def _endless_reward(self, start: int, end: int) -> CycleError:
        graph, work, game = self._graph, self._work, self._game
        stuck_first = sorted(map(int, work.members[start:end]), key=lambda n: -max(graph.ceiling[2 * n : 2 * n + 2]))
        node, after = next(
            (node, int(graph.target[edge]) >> 1)
            for node in stuck_first
            for edge in range(graph.first[node], graph.first[node + 1])
            if graph.reward[edge] and work.component[graph.target[edge] >> 1] == work.component[node]
        )
        state, after = self._state_of(node), self._state_of(after)
        edge = next(edge for edge in edges(game, state, canonical=True) if edge.reward and edge.after == after)
        return CycleError(
            f"The move {move_text(game, state, edge.move)} in {position_text(game, state)} earns {edge.reward}, and "
            f"can be repeated for ever or thousands of times. No bound on the value was found, so none is given. "
            "Put what limits the move in the state, or give it no reward."
        )
