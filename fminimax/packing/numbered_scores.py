"""The table of a game with cycles or chance, whose positions are numbered in the order in which they were found.

keys:   the key of each number, end to end, in as few bytes as a key needs, low byte first
index:  a hash table with linear probing. A slot is 0, or has a number plus 1 in its low bits. The rest of its 32
        bits are those of the key's hash, so that most wrong slots are passed over without reading their keys.
"""

from abc import abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fminimax.core.scores import Score, score_of
from fminimax.packing.entries import WORD, Ints, ScoreCodec, Words, key_words, mix, mix_all
from fminimax.packing.layouts import Layout, Misfit
from fminimax.packing.packed_scores import Chunk, PackedScores, RealScores, numbered, scaled

PADDING = 8  # bytes after the last key or code, so that any of them can be read in whole words

_CHUNK = 1 << 18


def key_bytes(layout: Layout) -> int:
    """The bytes of each key."""
    return max(1, -(-layout.bits // 8))


def number_bits(slots: int) -> int:
    """The bits of a slot that hold its number."""
    return min(31, slots.bit_length())


def key_rows(keys: NDArray[np.uint8], layout: Layout, numbers: Ints | slice) -> Words:
    """The keys of some numbers, each as a row of words."""
    size, words = key_bytes(layout), key_words(layout)
    every: Words = np.ndarray(((len(keys) - PADDING) // size, words), "<u8", keys, 0, (size, 8))
    rows = np.array(every[numbers], np.uint64)
    rows[:, -1] &= np.uint64(WORD >> 64 * words - 8 * size)
    return rows


@dataclass(frozen=True, eq=False, repr=False)
class Numbered(PackedScores):
    """The positions, without their scores."""

    layout: Layout
    keys: NDArray[np.uint8]
    index: NDArray[np.uint32]

    @abstractmethod
    def _score(self, number: int) -> Score:
        """The score of one position."""

    @abstractmethod
    def _decoded(self, numbers: Ints | slice) -> tuple[Ints, Sequence[Score]]:
        """For each of some positions an index into the scores, and those."""

    def __getitem__(self, state: Any) -> Score:
        try:
            key = self.layout.pack(state)
        except Misfit:
            raise KeyError(state) from None
        size, slots = key_bytes(self.layout), len(self.index)
        wanted, slot = key.to_bytes(size, "little"), mix(key, key_words(self.layout)) * slots >> 64
        while number := self.index.item(slot) & (1 << number_bits(slots)) - 1:
            if self.keys.data[size * (number - 1) : size * number] == wanted:
                return self._score(number - 1)
            slot = (slot + 1) % slots
        raise KeyError(state)

    def __len__(self) -> int:
        return (len(self.keys) - PADDING) // key_bytes(self.layout)

    def find(self, keys: Words, states: Iterable[Any]) -> tuple[Ints, list[Score]]:
        bits, mixed = number_bits(len(self.index)), mix_all(keys)
        rows, slots, tags = np.arange(len(keys)), scaled(mixed, len(self.index)), mixed.astype(np.uint32) >> bits
        numbers = np.full(len(keys), -1)
        while len(rows):
            held = self.index[slots]
            alike = np.flatnonzero((held >> bits == tags[rows]) & (held != 0))
            candidates = (held[alike] & (1 << bits) - 1).astype(np.int64) - 1
            same = (key_rows(self.keys, self.layout, candidates) == keys[rows[alike]]).all(axis=1)
            numbers[rows[alike[same]]], held[alike[same]] = candidates[same], 0
            rows, slots = rows[held != 0], (slots[held != 0] + 1) % len(self.index)
        numbers[numbers >= 0], scores = self._decoded(numbers[numbers >= 0])
        return numbers, list(scores)

    def chunks(self) -> Iterator[Chunk]:
        for start in range(0, len(self), _CHUNK):
            yield self._chunk(slice(start, min(start + _CHUNK, len(self))))

    def scattered(self, count: int) -> Iterator[Chunk]:
        yield self._chunk(slice(0, len(self), max(1, len(self) // max(1, count))))

    def _chunk(self, numbers: slice) -> Chunk:
        return Chunk(key_rows(self.keys, self.layout, numbers), *self._decoded(numbers))


@dataclass(frozen=True, eq=False, repr=False)
class NumberedScores(Numbered):
    """Each position's code is an index into `scores`. Those are ints, as `codec` reads them."""

    codec: ScoreCodec
    codes: NDArray[Any]
    scores: Ints

    def _score(self, number: int) -> Score:
        return self.codec.score(self.scores.item(self.codes.item(number)))

    def _decoded(self, numbers: Ints | slice) -> tuple[Ints, Sequence[Score]]:
        places, codes = numbered(self.codes[numbers].astype(np.int64))
        return places, [self.codec.score(score) for score in self.scores[codes].tolist()]


@dataclass(frozen=True, eq=False, repr=False)
class NumberedReals(Numbered):
    """Each position has a float for its value, and a rank that stands in for its plies."""

    values: NDArray[np.float64]
    ranks: NDArray[np.int32]
    error: float

    def _score(self, number: int) -> Score:
        return score_of(self.values.item(number), self.ranks.item(number))

    def _decoded(self, numbers: Ints | slice) -> tuple[Ints, Sequence[Score]]:
        values = self.values[numbers]
        return np.arange(len(values)), RealScores(values, -np.sign(values).astype(np.int64) * self.ranks[numbers])
