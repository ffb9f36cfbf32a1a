"""Where a `Graph` gets its moves: from the rules in Python, or from the same rules compiled.

A source gives each position a number when it first sees it. After `numbers` or `children`, it must be told through
`admit` at which indexes of its answer the new positions first stand, and it returns their scores.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fminimax.control.budget import Budget
from fminimax.core import rules
from fminimax.errors import EngineError
from fminimax.game import Value
from fminimax.packing.columns import packed, unpacked
from fminimax.packing.entries import Ints, Words, key_words
from fminimax.solution.lookup import scores_of
from fminimax.solution.mapping import Solution
from fminimax.solution.worth import Scores

Children = tuple[Ints, Ints, NDArray[np.bool_], NDArray[Any]]  # counts, and each move's target, `again` and `reward`


class Column:
    """An array that grows at its end."""

    def __init__(self, dtype: Any, room: int = 0) -> None:
        self._array = np.empty(room, dtype)
        self.filled = self._array[:0]

    def __len__(self) -> int:
        return len(self.filled)

    def __getitem__(self, places: NDArray[Any]) -> NDArray[Any]:
        return self.filled.take(places, axis=0)

    def extend(self, items: NDArray[Any]) -> None:
        start, end = len(self), len(self) + len(items)
        if end > len(self._array):
            self._array = np.empty((2 * end, *self._array.shape[1:]), self._array.dtype)
            self._array[:start] = self.filled
        self._array[start:end] = items
        self.filled = self._array[:end]


class PythonSource:
    dtype: type = object
    batch = 1 << 11  # positions

    def __init__(self, solution: Solution[Any, Any], budget: Budget) -> None:
        self._solution, self._budget = solution, budget
        self._states: list[Any] = []
        self._numbers: dict[Any, int] = {}

    def state(self, node: int) -> Any:
        return self._states[node]

    def numbers(self, states: Sequence[Any]) -> Ints:
        self._last, numbers = states, self._numbers
        return np.array([numbers.setdefault(state, len(numbers)) for state in states], np.int64)

    def children(self, nodes: Ints) -> Children:
        game = self._solution.game
        rows = [rules.legal_edges(game, self._states[node], True, self._budget) for node in nodes.tolist()]
        edges = [edge for row in rows for edge in row]
        again, rewards = np.array([edge.again for edge in edges], bool), np.array([e.reward for e in edges], object)
        return np.array(list(map(len, rows))), self.numbers([edge.after for edge in edges]), again, rewards

    def probabilities(self, nodes: Ints, counts: Ints) -> list[Value]:
        """For each move of these positions, which have `counts` moves: its probability, or 0 if a player chooses it."""
        found: list[Value] = []
        for node, count in zip(nodes.tolist(), counts.tolist(), strict=True):
            odds = count and rules.chances(self._solution.game, self._states[node])
            found += [probability for _, probability in odds] if odds else [0.0] * count
        return found

    def admit(self, firsts: Ints) -> Scores:
        self._states += (states := [self._last[index] for index in firsts.tolist()])
        places, scores = scores_of(self._solution.game, self._solution._scores, None, states)
        return Scores.of(scores, self.dtype).take(places)


class NativeSource:
    dtype: type = np.float64
    batch = 1 << 16

    def __init__(self, solution: Solution[Any, Any], native: Any, expected: int) -> None:
        assert solution._scores.packed
        self._table, self._native, self._numbering = solution._scores.packed, native, native.numbering(expected)
        self._keys = Column((np.uint64, (key_words(self._table.layout),)), expected)

    def state(self, node: int) -> Any:
        return next(unpacked(self._table.layout, self._keys.filled[node : node + 1]))

    def numbers(self, states: Sequence[Any]) -> Ints:
        return self._numbered(packed(self._table.layout, states))

    def children(self, nodes: Ints) -> Children:
        counts, keys, again, rewards = self._native.children(self._keys[nodes])
        return counts, self._numbered(keys), again, rewards

    def admit(self, firsts: Ints) -> Scores:
        self._keys.extend(keys := self._last.take(firsts, axis=0))
        places, scores = self._table.find(keys, unpacked(self._table.layout, keys))
        if (places < 0).any():
            raise EngineError("A move leads to a position with no verdict.")
        return Scores.of(scores, self.dtype).take(places)

    def _numbered(self, keys: Words) -> Ints:
        self._last = keys
        return self._numbering(keys)  # type: ignore[no-any-return]
