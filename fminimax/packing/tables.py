"""Scores kept under packed keys."""

from abc import abstractmethod
from collections.abc import ItemsView, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from fminimax.packing.entries import Entries, Ints, Scoring, Words, mix
from fminimax.packing.layouts import Layout, Misfit
from fminimax.scores import Score

_CHUNK_SLOTS = 1 << 19
_NARROW_RANGE = 1 << 12


class Chunk(NamedTuple):
    """Some positions: a row of words, low first, for each key, and for each an index into `scores`."""

    keys: Words
    codes: Ints
    scores: Sequence[Score]


def numbered(numbers: Ints) -> tuple[Ints, Ints]:
    """Each number's index among the distinct ones, and those. Unlike `np.unique`, it seldom needs to sort."""
    least, most = (int(numbers.min()), int(numbers.max())) if len(numbers) else (0, 0)
    if most - least > max(len(numbers), _NARROW_RANGE):
        distinct = np.unique(numbers)
        return np.searchsorted(distinct, numbers), distinct
    above = numbers - least
    present = np.bincount(above) > 0
    return (np.cumsum(present) - 1).take(above), np.flatnonzero(present) + least


class PackedScores(Mapping[Any, Score]):
    """A table that can hand over its positions in bulk, without making their states."""

    @property
    @abstractmethod
    def layout(self) -> Layout:
        """How its states are packed."""

    @abstractmethod
    def chunks(self) -> Iterator[Chunk]:
        """Every position once, a few megabytes at a time."""

    def items(self) -> ItemsView[Any, Score]:
        return _Items(self)

    def __iter__(self) -> Iterator[Any]:
        return (state for state, _ in self.items())


class _Items(ItemsView[Any, Score]):
    _mapping: PackedScores

    def __iter__(self) -> Iterator[tuple[Any, Score]]:
        unpack = self._mapping.layout.unpack
        for keys, codes, scores in self._mapping.chunks():
            for key, code in zip(keys, codes, strict=True):
                yield unpack(int.from_bytes(key.tobytes(), "little")), scores[code]


@dataclass(frozen=True, eq=False, repr=False)
class HashedScores(PackedScores):
    """The table that the compiled engine fills. A key is in the first slot, from its home on, that is not another's."""

    entries: Entries
    scoring: Scoring
    slots: Words
    count: int

    @property
    def layout(self) -> Layout:
        return self.entries.layout

    def __getitem__(self, state: Any) -> Score:
        try:
            key = self.layout.pack(state)
        except Misfit:
            raise KeyError(state) from None
        shift = 64 * self.entries.words - self.entries.payload_bits
        slot = mix(key, self.entries.key_words) * len(self.slots) >> 64
        while entry := int.from_bytes(self.slots[slot].tobytes(), "little"):
            if entry & (1 << shift) - 1 == key:
                return self._score(entry >> shift)
            slot = (slot + 1) % len(self.slots)
        raise KeyError(state)

    def __len__(self) -> int:
        return self.count

    def chunks(self) -> Iterator[Chunk]:
        for start in range(0, len(self.slots), _CHUNK_SLOTS):
            slots = self.slots[start : start + _CHUNK_SLOTS]
            filled = slots[slots[:, -1] != 0]
            codes, distinct = numbered(self.entries.payloads(filled))
            yield Chunk(self.entries.bare_keys(filled), codes, [self._score(payload) for payload in distinct.tolist()])

    def _score(self, payload: int) -> Score:
        return self.scoring.score(payload - (1 << self.entries.payload_bits - 1))
