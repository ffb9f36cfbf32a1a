"""A solution's positions and moves as NumPy arrays. Positions are numbered as they are met, and expanded on demand."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from fminimax.control.budget import Budget
from fminimax.core import rules
from fminimax.errors import EngineError
from fminimax.packing.entries import Ints
from fminimax.questions.sources import Column, NativeSource, PythonSource
from fminimax.solution.mapping import Solution
from fminimax.solution.verify import no_best_move
from fminimax.solution.worth import Scores, judged

T = TypeVar("T")

AGAIN, WINS, KEEPS, BEST, CHANCE = 1, 2, 4, 8, 16  # the marks of a move

# A solution of up to so many positions is explored whole. Of a larger one, only the opening is.
MOST_NATIVELY, MOST_IN_PYTHON, MOST_IN_OPENING = 10_000_000, 1_000_000, 100_000
_MOST_MOVES = 200_000_000


class Moves(NamedTuple):
    """The moves of some positions, in turn. `owners` has for each move the index of its position among those."""

    counts: Ints
    owners: Ints
    numbers: Ints
    marks: NDArray[np.uint8]

    def marked(self, mark: int) -> Ints:
        """How many moves of each position have a mark."""
        so_far = np.zeros(len(self.marks) + 1, np.int32)
        np.cumsum(self.marks & mark != 0, out=so_far[1:])
        return np.diff(so_far.take(np.cumsum(self.counts)), prepend=0)


class Graph:
    """It starts as the positions that a breadth-first search from `roots` reaches within the limits above.

    levels:   the numbers of the positions at each depth, as far as all are known. `is_whole` if no depth is missing.
    values, hastes, parents: for each position, its score and the position from which it was first reached, or -1.
    targets, rewards:        for each move, the position after it and, if the game has any, its reward.
    probabilities:           in a game with chance, for each move its probability, or 0 if a player chooses it.
    """

    def __init__(self, solution: Solution[Any, Any], roots: Sequence[Any], native: Any, budget: Budget) -> None:
        self.solution, self.roots, self.budget = solution, roots, budget
        most = MOST_NATIVELY if native else MOST_IN_PYTHON
        most = len(solution) if len(solution) <= most else MOST_IN_OPENING
        self._source = NativeSource(solution, native, most) if native else PythonSource(solution, budget)
        self.values, self.rewards = Column(self._source.dtype, most), Column(self._source.dtype)
        self.hastes, self.parents, self._first, self._counts = (Column(np.int32, most) for _ in range(4))
        self.targets, self._marks = Column(np.int32, 2 * most), Column(np.uint8, 2 * most)
        self.probabilities = Column(np.float64)
        self.levels, self.is_whole = [range(int(self.numbers(roots).max()) + 1)], False
        for level in self.levels:
            for nodes in self._batches(level):
                if len(self.values) > most or len(self.targets) > _MOST_MOVES:
                    return
                self._expand(nodes)
            if len(self.values) > level.stop:
                self.levels.append(range(level.stop, len(self.values)))
        self.is_whole = True

    def numbers(self, states: Sequence[Any]) -> Ints:
        """The number of each state. One that has not been met yet gets no parent."""
        numbers = self._source.numbers([rules.representative(self.solution.game, state) for state in states])
        self._admit(numbers, np.full(len(numbers), -1))
        return numbers

    def moves(self, nodes: Ints) -> Moves:
        """The moves of these positions."""
        if not self.is_whole:
            for batch in self._batches(np.unique(nodes[self._first[nodes] < 0])):
                self._expand(batch)
        counts = self._counts[nodes].astype(np.int64)
        owners = np.repeat(np.arange(len(nodes)), counts)
        numbers = (self._first[nodes] - np.cumsum(counts) + counts).take(owners) + np.arange(len(owners))
        return Moves(counts, owners, numbers, self._marks[numbers])

    def count_moves(self, nodes: Ints) -> int:
        """How many moves these positions have, if they have been expanded."""
        return int(self._counts[nodes].sum())

    def surveyed(self, nodes: range | Ints) -> Iterator[tuple[Ints, Moves]]:
        """The same for any number of positions, a batch at a time."""
        for batch in self._batches(nodes):
            self.budget.check_if_due()
            yield batch, self.moves(batch)

    def state(self, node: int) -> Any:
        """The state that has this number."""
        return self.solution._restorer()(self._source.state(node))

    def route(self, node: int) -> tuple[list[Any], Any]:
        """Moves from the only root to a position, and the image of that position at which they end."""
        trail = []
        while node >= 0:
            trail.append(self._source.state(node))
            node = int(self.parents.filled[node])
        return rules.route(self.solution.game, self.roots[0], trail[::-1])

    def _batches(self, nodes: range | Ints) -> Iterator[Ints]:
        for start in range(0, len(nodes), self._source.batch):
            part = nodes[start : start + self._source.batch]
            yield np.arange(part.start, part.stop) if isinstance(part, range) else part

    def _expand(self, nodes: Ints) -> None:
        counts, targets, again, rewards = self._source.children(nodes)
        owners, scoring = np.repeat(nodes, counts), self.solution._scoring
        self._admit(targets, owners)
        scores = Scores(self.values.filled, self.hastes.filled)
        before, after, error = scores.take(owners), scores.take(targets), self.solution.stats.error
        wins, keeps, is_best = judged(scoring, before, after, again, rewards, error)
        is_best = is_best if scoring.has_plies else keeps
        marks: NDArray[Any] = np.uint8(WINS) * wins | np.uint8(KEEPS) * keeps | np.uint8(BEST) * is_best | again
        if self.solution.game.chance:
            assert isinstance(self._source, PythonSource)
            probabilities = np.array(self._source.probabilities(nodes, counts), object)
            self.probabilities.extend(probabilities)
            marks, is_best = marks | np.uint8(CHANCE) * (probabilities > 0), is_best | (probabilities > 0)
        self._first.filled[nodes], self._counts.filled[nodes] = len(self.targets) + np.cumsum(counts) - counts, counts
        self.targets.extend(targets)
        self._marks.extend(marks)
        if scoring.has_points:
            self.rewards.extend(rewards)
        has_best = np.logical_or.reduceat(is_best, (np.cumsum(counts) - counts)[counts > 0])
        if not has_best.all():
            raise no_best_move(self.solution, self.state(int(nodes[counts > 0][has_best.argmin()])))
        self.budget.tick(len(self.values))

    def _admit(self, numbers: Ints, parents: Ints) -> None:
        """Add the positions that are new. Each number is at most 1 above all those before it."""
        firsts = np.flatnonzero(np.diff(np.maximum.accumulate(np.append(len(self.values) - 1, numbers))))
        values, hastes = self._source.admit(firsts)
        self.values.extend(values)
        self.hastes.extend(hastes)
        self.parents.extend(parents.take(firsts))
        self._first.extend(np.full(len(firsts), -1))
        self._counts.extend(np.zeros(len(firsts), np.int32))


def ask(question: Callable[[Graph], T], solution: Solution[Any, Any], roots: Sequence[Any], budget: Budget) -> T:
    """Put a question to the graph from `roots`, which native code makes if it can."""
    if native := solution._batch_rules(budget):
        with suppress(EngineError):
            return question(Graph(solution, roots, native, budget))
    return question(Graph(solution, roots, None, budget))
