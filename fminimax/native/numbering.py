"""The keys of a graph's nodes, and the index that finds a key's number. See `packing.numbered_scores`."""

from typing import Any

import numpy as np

from fminimax.game import Game
from fminimax.native.arrays import enlarged, give_back, zeros
from fminimax.native.frames import BATCH
from fminimax.native.kernels.graph_abi import (
    EDGE_WORDS,
    KEY_BYTES,
    NODES,
    NUMBER_BITS,
    PROBABILITY_WORDS,
    QUOTA,
    SLOTS,
    STRANGER_EXTRA,
)
from fminimax.native.program import Program
from fminimax.native.recoding import recoded
from fminimax.native.sweeps import Block
from fminimax.packing.entries import Ints, Words, key_words
from fminimax.packing.numbered_scores import PADDING, key_bytes, key_rows, number_bits

_MOST_LOAD = 0.75
_PIECE = 1 << 19

SLOT_BYTES = 4 / _MOST_LOAD  # for each node that the index has room for


def edge_words(game: Game[Any, Any]) -> int:
    """The words of each edge in a record."""
    return 1 + (game.reward is not None) + PROBABILITY_WORDS * (game.chance is not None)


class Numbering:
    """`graph` is what the kernels share. Each method can be called again after it has been interrupted."""

    def __init__(self, program: Program) -> None:
        self._program, self.layout = program, program.layout
        self.graph: Ints = np.zeros(EDGE_WORDS + 1, np.int64)
        self.graph[KEY_BYTES], self.graph[EDGE_WORDS] = key_bytes(self.layout), edge_words(program.game)
        self.keys, self.index = zeros(PADDING, np.uint8), zeros(0, np.uint32)
        self.drop_index()

    @property
    def count(self) -> int:
        return int(self.graph[NODES])

    @property
    def size(self) -> int:
        """The bytes that it holds."""
        return self.count * key_bytes(self.layout) + self.index.nbytes

    def state(self, node: int) -> object:
        return self.layout.unpack(int.from_bytes(key_rows(self.keys, self.layout, np.array([node])).data, "little"))

    def drop_index(self) -> None:
        """`capacity` is the number of nodes that the index has room for."""
        give_back(self.index, 0, len(self.index))  # a bound kernel may still refer to it
        self.index, self.capacity, self._unindexed = zeros(0, np.uint32), 0, range(0)

    def enlarge(self, capacity: int) -> None:
        """Begin a new index, which `complete_index` fills."""
        self.drop_index()
        if len(self.keys) < (size := capacity * key_bytes(self.layout) + PADDING):
            self.keys = enlarged(self.keys[: self.size + PADDING], size)
        self.index, self.capacity = zeros(int(capacity / _MOST_LOAD) + 1, np.uint32), capacity
        self.graph[SLOTS], self.graph[NUMBER_BITS] = len(self.index), number_bits(len(self.index))
        self._unindexed = range(self.count)

    def complete_index(self) -> None:
        while piece := self._unindexed[:_PIECE]:
            reindex = self._program.kernel("breadth_first.reindex", self._program.sizes)
            reindex(self.graph, self.index, self.keys, piece.start, piece.stop, self._strangers(BATCH))
            self._unindexed = self._unindexed[_PIECE:]
            self._program.budget.check_if_due()

    def number(self, block: Block, strangers: Ints, count: int) -> None:
        """Complete the edges of a block to some strangers. There must be room for all of them to be new."""
        self.graph[QUOTA] = self.capacity
        number = self._program.kernel("breadth_first.number", self._program.sizes)
        number(self.graph, self.index, self.keys, block, strangers, count)

    def add(self, keys: Words) -> None:
        """Give the next numbers to those of some keys that have none. There must be room for them."""
        strangers = self._strangers(len(keys))
        strangers[:, :-STRANGER_EXTRA] = keys[:, : key_words(self.layout)].view(np.int64)
        self.number(np.zeros(1, np.int32), strangers, len(keys))

    def recode(self) -> None:
        """Bring the keys to the program's layout. Nothing but the index changes until nothing more can fail."""
        self.drop_index()
        program, size = self._program, key_bytes(self._program.layout)
        keys = zeros(self.count * size + PADDING, np.uint8)
        for start in range(0, self.count, _PIECE):
            end = min(start + _PIECE, self.count)
            rows = recoded(program, self.layout, key_rows(self.keys, self.layout, slice(start, end)))
            keys[start * size : end * size].reshape(-1, size)[:] = rows.view(np.uint8)[:, :size]
            program.budget.check()
        self.keys, self.layout, self.graph[KEY_BYTES] = keys, program.layout, size

    def _strangers(self, count: int) -> Ints:
        return np.zeros((count, key_words(self.layout) + STRANGER_EXTRA), np.int64)
