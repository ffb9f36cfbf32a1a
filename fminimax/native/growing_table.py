"""The growing table of a compiled solve."""

from functools import partial
from math import inf
from typing import Any

import numpy as np
from toolz import partition_all

from fminimax.native.arrays import give_back, zeros
from fminimax.native.frames import BATCH
from fminimax.native.program import Program
from fminimax.native.recoding import recoded
from fminimax.native.rounds import Rounds
from fminimax.packing.entries import Ints, ScoreCodec, Words
from fminimax.packing.layouts import Misfit
from fminimax.packing.packed_scores import HashedScores, PackedScores
from fminimax.packing.table import Table

_FIRST_CAPACITY = 1 << 13
_MOST_LOAD = 0.7
_KNOWN_AT_ONCE = 1 << 13  # `partition_all` takes time in proportion to this, even for nothing
_PIECE = 1 << 19  # slots that one thread moves at a time


class GrowingTable:
    """Open addressing. Slots are in the order of the hashes, so a table can be freed as it is copied."""

    def __init__(self, program: Program, rounds: Rounds) -> None:
        self._program, self._rounds, self.entries = program, rounds, program.entries
        self.form = program.form
        self._insert = program.kernel("solve_table.insert", program.sizes)
        self.capacity, self.count = _FIRST_CAPACITY, 0
        self.words: Ints = zeros(self.capacity * self.entries.words)
        spare = self.entries.payload_bits - program.value_bits - program.plies_bits - 2
        self.codec = ScoreCodec(2 << min(24, program.plies_bits + max(0, spare) // 2), program.scale, program.infinity)

    @property
    def room(self) -> int:
        """The entries that may be added before it has to grow."""
        return int(self.capacity * _MOST_LOAD) - self.count

    def make_room(self, entries: int) -> None:
        capacity, words, budget = self.capacity, self.entries.words, self._program.budget
        while capacity * _MOST_LOAD < self.count + entries:
            capacity *= 2 if capacity > _PIECE else 4
        if capacity == self.capacity:
            return
        if capacity > _PIECE:  # near the limit, take what memory is left
            capacity = min(capacity, self.capacity + budget.room() // (8 * words))
            if capacity * _MOST_LOAD < 1.1 * (self.count + entries):
                raise budget.out_of_memory()
        budget.hold(8 * words * (capacity - self.capacity))
        old, size = self.words, _PIECE * words
        self.words, self.capacity = zeros(capacity * words), capacity
        with budget.in_one_turn():
            for starts in partition_all(self._rounds.threads, range(0, len(old), size)):
                self._rounds.together([partial(self._put, old[start : start + size]) for start in starts])
                give_back(old, starts[0], min(len(old), starts[-1] + size))
                budget.check()

    def add(self, keys: Words, scores: Ints) -> None:
        """Put in keys with their scores, as numbers. Widens the program if one does not fit."""
        middle = 1 << self.entries.payload_bits - 1
        if len(scores) and np.abs(scores).max() >= middle:
            self._program.widen_scores()
        self.make_room(len(keys))
        self.count += self._put(self.entries.with_payloads(keys, scores + middle).reshape(-1))

    def add_known(self, known: Table) -> None:
        """Put in what was solved before, whatever holds it."""
        self.make_room(len(known))
        for pairs in partition_all(_KNOWN_AT_ONCE, known.listed.items()):
            states, scores = zip(*pairs, strict=True)
            self._program.cover(states)
            self.add(self.entries.keys(states), self._numbers(scores))
            self._program.budget.check()
        if known.packed:
            self._add_packed(known.packed)

    def frozen(self) -> HashedScores:
        slots = self.words.view(np.uint64).reshape(-1, self.entries.words)
        slots.flags.writeable = False
        return HashedScores(self.entries, self.codec, slots, self.count)

    def _put(self, entries: Any) -> int:
        scratch = np.empty((self.entries.words + 1) * BATCH, np.int64)
        return self._insert(self.words, self.capacity, entries, len(entries) // self.entries.words, scratch)

    def _add_packed(self, known: PackedScores) -> None:
        for keys, codes, scores in known.chunks():
            self.add(recoded(self._program, known.layout, keys), self._numbers(scores)[codes])
            self._program.budget.check()

    def _numbers(self, scores: Any) -> Ints:
        try:
            return np.array([self.codec.number(score) for score in scores], np.int64)
        except (Misfit, OverflowError):
            finite = [value for value, _ in scores if abs(value) < inf]
            self._program.widen_scores(any(value % 1 != 0 for value in finite), len(finite) < len(scores))
