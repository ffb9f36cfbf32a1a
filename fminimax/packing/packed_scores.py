"""Scores kept under packed keys."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fminimax.core.scores import Score
from fminimax.packing.columns import unpacked
from fminimax.packing.entries import Entries, Ints, ScoreCodec, Words, key_words, mix, mix_all
from fminimax.packing.layouts import Layout, Misfit

_CHUNK_SLOTS = 1 << 19
_NARROW_RANGE = 1 << 12
_PROBES = 1 << 15  # keys that are looked for together, so few that their arrays stay in the cache


class Chunk(NamedTuple):
    """Some positions: a row of words, low first, for each key, and for each an index into `scores`."""

    keys: Words
    codes: Ints
    scores: Sequence[Score]


@dataclass(frozen=True)
class RealScores(Sequence[Score]):
    """Scores whose values are floats and nearly all distinct, as two arrays."""

    values: NDArray[np.float64]
    hastes: Ints

    def __len__(self) -> int:
        return len(self.values)

    def __getitem__(self, index: Any) -> Any:
        return self.values.item(index), self.hastes.item(index)

    def __iter__(self) -> Iterator[Score]:
        return zip(self.values.tolist(), self.hastes.tolist(), strict=True)


def numbered(numbers: Ints) -> tuple[Ints, Ints]:
    """Each number's index among the distinct ones, and those. `np.unique` always sorts, and is slow to load."""
    least, most = (int(numbers.min()), int(numbers.max())) if len(numbers) else (0, 0)
    if most - least > max(4 * len(numbers), _NARROW_RANGE):
        ordered = np.sort(numbers)
        distinct = ordered[np.diff(ordered, prepend=least - 1) != 0]
        return np.searchsorted(distinct, numbers), distinct
    above = numbers - least
    present = np.bincount(above) > 0
    return (np.cumsum(present) - 1).take(above), np.flatnonzero(present) + least


class PackedScores(ABC):
    """The packed part of a table. It can find and hand over its positions in bulk, without making their states."""

    layout: Layout
    error = 0.0  # as in a `Table`

    @abstractmethod
    def __getitem__(self, state: Any) -> Score:
        """The score of one state, or KeyError."""

    @abstractmethod
    def __len__(self) -> int:
        """The number of positions."""

    @abstractmethod
    def find(self, keys: Words, states: Iterable[Any]) -> tuple[Ints, list[Score]]:
        """For each key an index into the list of scores, or -1. `states` has their states, and may go unread."""

    @abstractmethod
    def chunks(self) -> Iterator[Chunk]:
        """Every position once, a few megabytes at a time."""

    @abstractmethod
    def scattered(self, count: int) -> Iterator[Chunk]:
        """At least `count` distinct positions from all over the table, or all that it has."""

    def sample(self, count: int, wanted: Callable[[Score], bool] = bool) -> Iterator[tuple[Any, Score]]:
        """Of `count` positions from all over the table, those whose score is `wanted`, in a fixed shuffled order."""
        keys, codes, scores = [np.empty((0, key_words(self.layout)), np.uint64)], [np.empty(0, int)], list[Score]()
        for chunk in self.scattered(count):
            keys.append(chunk.keys)
            codes.append(chunk.codes + len(scores))
            scores += chunk.scores
        every_key, every_code = np.concatenate(keys), np.concatenate(codes)
        rows = np.flatnonzero(np.array([wanted(score) for score in scores], bool)[every_code])
        rows = rows[np.argsort(mix_all(rows.astype(np.uint64)[:, None]))][:count]
        return _pairs(self.layout, Chunk(every_key[rows], every_code[rows], scores))

    def pairs(self) -> Iterator[tuple[Any, Score]]:
        """Every state with its score."""
        return (pair for chunk in self.chunks() for pair in _pairs(self.layout, chunk))


def _pairs(layout: Layout, chunk: Chunk) -> Iterator[tuple[Any, Score]]:
    """The state and the score of each position."""
    return zip(unpacked(layout, chunk.keys), map(chunk.scores.__getitem__, chunk.codes.tolist()), strict=True)


@dataclass(frozen=True, eq=False, repr=False)
class HashedScores(PackedScores):
    """The table that the compiled engine fills. It is a hash table with linear probing."""

    entries: Entries
    codec: ScoreCodec
    slots: Words
    count: int

    @property
    def layout(self) -> Layout:  # type: ignore[override]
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

    def __setstate__(self, fields: dict[str, Any]) -> None:
        vars(self).update(fields, codec=fields.get("codec") or fields["scoring"])  # its name in pickles of 0.1.0

    def find(self, keys: Words, states: Iterable[Any]) -> tuple[Ints, list[Score]]:
        payloads = np.zeros(len(keys), np.int64)
        for start in range(0, len(keys), _PROBES):
            payloads[start : start + _PROBES] = self._payloads(keys[start : start + _PROBES])
        places, held = np.full(len(keys), -1), payloads != 0
        places[held], distinct = numbered(payloads[held])
        return places, [self._score(payload) for payload in distinct.tolist()]

    def chunks(self) -> Iterator[Chunk]:
        for start in range(0, len(self.slots), _CHUNK_SLOTS):
            yield self._chunk(start, start + _CHUNK_SLOTS)

    def scattered(self, count: int) -> Iterator[Chunk]:
        """Slots are in the order of the keys' hashes, so the first ones are a fair sample."""
        start, size = 0, min(count + 1, _CHUNK_SLOTS)
        while count > 0 and start < len(self.slots):
            yield (chunk := self._chunk(start, start + size))
            start, count = start + size, count - len(chunk.keys)

    def _payloads(self, keys: Words) -> Ints:
        """The payload under each key, or 0. Each round moves on those that have met another key."""
        rows, slots = np.arange(len(keys)), scaled(mix_all(keys), len(self.slots))
        payloads = np.empty(len(keys), np.int64)
        while len(rows):
            entries = self.slots.take(slots, axis=0, mode="wrap")
            payloads[rows] = held = self.entries.payloads(entries)
            taken = np.flatnonzero((self.entries.bare_keys(entries) != keys).any(axis=1) & (held != 0))
            rows, slots, keys = rows.take(taken), slots.take(taken) + 1, keys.take(taken, axis=0)
        return payloads

    def _chunk(self, start: int, end: int) -> Chunk:
        slots = self.slots[start:end]
        filled = slots.take(np.flatnonzero(slots[:, -1] != 0), axis=0)
        codes, distinct = numbered(self.entries.payloads(filled))
        return Chunk(self.entries.bare_keys(filled), codes, [self._score(payload) for payload in distinct.tolist()])

    def _score(self, payload: int) -> Score:
        return self.codec.score(payload - (1 << self.entries.payload_bits - 1))


def scaled(hashes: Words, size: int) -> Ints:
    """`hash * size >> 64` for each hash, in halves of 32 bits so that no product overflows."""
    high, low, (many, few) = hashes >> 32, hashes & 0xFFFFFFFF, divmod(size, 1 << 32)
    middle = high * few + (low * few >> 32)
    return np.asarray(high * many + (middle >> 32) + (low * many + (middle & 0xFFFFFFFF) >> 32), np.int64)
