"""The scores of a graph's nodes, in a byte each unless there are many different ones."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from fminimax.compiler.abi import UNBOUNDED
from fminimax.compiler.ir.context import Cause, Place
from fminimax.errors import EngineError
from fminimax.native.arrays import enlarged, zeros
from fminimax.native.kernels.graph_abi import MOST_SCORE, STEP
from fminimax.native.program import refused
from fminimax.packing.entries import Ints
from fminimax.packing.numbered_scores import PADDING


class ScoreCodes:
    """A node's code is 0 while it is undecided, and then an index into `scores`. See `graph_abi` for their form."""

    def __init__(self, count: int = 0) -> None:
        self.count, self.codes = count, zeros(count + PADDING, np.uint8)
        self.scores: Ints = np.array([UNBOUNDED])
        self._order: Ints = np.zeros(1, np.int64)  # the codes, in the order of their scores

    @property
    def size(self) -> int:
        """The bytes that it holds."""
        return self.count * self.codes.itemsize + 2 * self.scores.nbytes

    @property
    def in_use(self) -> NDArray[Any]:
        """The codes of the nodes, and the padding that kernels need."""
        return self.codes[: self.count + PADDING]

    def extend(self, count: int) -> None:
        """Add undecided nodes, until there are so many."""
        if count + PADDING > len(self.codes):
            self.codes = enlarged(self.codes, 2 * count + PADDING)
        self.count = count

    def decide(self, nodes: NDArray[Any] | slice, scores: Ints) -> None:
        """Give some nodes their scores."""
        codes = self._nearest(scores)
        if len(new := np.unique(scores[self.scores[codes] != scores])):
            check_width(new)
            self.scores = np.concatenate([self.scores, new])
            self._order = np.argsort(self.scores, kind="stable")
            codes = self._nearest(scores)
        if len(self.scores) > 1 << 8 * self.codes.itemsize:
            narrow, self.codes = self.codes, zeros(len(self.codes), np.min_scalar_type(len(self.scores)))
            self.codes[: self.count] = narrow[: self.count]
        self.codes[nodes] = codes

    def draw_the_rest(self) -> None:
        """Give every undecided node the score 0."""
        for start in range(0, self.count, piece := 1 << 20):
            nodes = start + np.flatnonzero(self.codes[start : min(start + piece, self.count)] == 0)
            self.decide(nodes, np.zeros(len(nodes), np.int64))

    def _nearest(self, scores: Ints) -> Ints:
        return self._order[np.searchsorted(self.scores, np.minimum(scores, UNBOUNDED), sorter=self._order)]


def check_width(scores: Ints) -> None:
    """Raise EngineError at a score that one more move could make overflow."""
    if (np.abs(scores) >= MOST_SCORE).any() or (scores & STEP - 1 == STEP // 2).any():
        raise too_wide()


def too_wide() -> EngineError:
    """The error for a value or a number of plies that no score can hold."""
    return refused(Place("", "", 0), Cause.SCORE.value)
