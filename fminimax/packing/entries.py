"""The entries of a native table: a key and a small payload in a few 64-bit words.

    word 0 ...                      last word
    | key, low bits first ... | 0 | payload |      the payload takes the top `payload_bits` bits, and is never 0

A score is held as one int, value * step + haste (see `scores`), where the value counts in 1/`scale`. Its payload is
that int plus half of the payload's range.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from math import inf
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from fminimax.core.scores import Score
from fminimax.packing.layouts import Layout, Misfit

Words: TypeAlias = NDArray[np.uint64]
Ints: TypeAlias = NDArray[np.int64]

GOLDEN = 0x9E3779B97F4A7C15
WORD = (1 << 64) - 1
MOST_PAYLOAD_BITS = 62


@dataclass(frozen=True)
class Entries:
    """The form of an entry with at least `least_payload_bits` of payload."""

    layout: Layout
    least_payload_bits: int

    @cached_property
    def key_words(self) -> int:
        return key_words(self.layout)

    @cached_property
    def words(self) -> int:
        return max(1, -(-(self.layout.bits + self.least_payload_bits) // 64))

    @cached_property
    def payload_bits(self) -> int:
        return min(MOST_PAYLOAD_BITS, 64 * self.words - self.layout.bits)

    def keys(self, states: Iterable[object]) -> Words:
        """The keys of some states, as entries without payloads."""
        packed = b"".join(self.layout.pack(state).to_bytes(8 * self.words, "little") for state in states)
        return np.frombuffer(bytearray(packed), "<u8").reshape(-1, self.words)

    def state(self, entry: Words) -> object:
        """The state in one entry."""
        return self.layout.unpack(int.from_bytes(entry.tobytes(), "little") & (1 << self.layout.bits) - 1)

    def payloads(self, entries: Words) -> Ints:
        """The payload of each entry, or 0 for an empty one."""
        return (entries[:, -1] >> np.uint64(64 - self.payload_bits)).astype(np.int64)

    def bare_keys(self, entries: Words) -> Words:
        """The key of each entry, in `key_words` words."""
        keys = entries.copy()
        keys[:, -1] &= np.uint64(WORD >> self.payload_bits)
        return keys[:, : self.key_words]

    def with_payloads(self, keys: Words, payloads: Ints) -> Words:
        """Entries made of keys and payloads."""
        entries = np.zeros((len(keys), self.words), np.uint64)
        entries[:, : keys.shape[1]] = keys
        entries[:, -1] |= payloads.astype(np.uint64) << np.uint64(64 - self.payload_bits)
        return entries


@dataclass(frozen=True)
class ScoreCodec:
    """Scores as ints. `step` is a power of two, more than twice any plies. Values are floats if `scale` is above 1.

    An `infinity` other than 0 is the number of units that stands for an infinite value. All finite ones are smaller.
    """

    step: int
    scale: int = 1
    infinity: int = 0

    def number(self, score: Score) -> int:
        """The int for a score, or Misfit."""
        value, haste = score
        units = value * self.scale
        if self.infinity and abs(units) == inf:
            units = self.infinity if units > 0 else -self.infinity
        elif abs(units) >= (self.infinity or inf) or units % 1 != 0:
            raise Misfit
        if 2 * abs(haste) >= self.step:
            raise Misfit
        return int(units) * self.step + int(haste)

    def score(self, number: int) -> Score:
        """The score that an int stands for."""
        units = (number + self.step // 2) // self.step
        value = units * inf if 0 < self.infinity <= abs(units) else units if self.scale == 1 else units / self.scale
        return value, number - units * self.step


Scoring = ScoreCodec  # its name in pickles of 0.1.0


def key_words(layout: Layout) -> int:
    """The 64-bit words of a key."""
    return max(1, -(-layout.bits // 64))


def mix(key: int, words: int) -> int:
    """A key's 64-bit hash. Tables use its high half, and partitions its low half."""
    mixed = 0
    for word in range(words):
        mixed = (mixed ^ key >> 64 * word & WORD) * GOLDEN & WORD
        mixed = (mixed ^ mixed >> 32) * GOLDEN & WORD
        mixed ^= mixed >> 32
    return mixed


def mix_all(keys: Words) -> Words:
    """`mix` of each row of `key_words` words."""
    mixed = np.zeros(len(keys), np.uint64)
    for word in keys.T:
        mixed = (mixed ^ word) * np.uint64(GOLDEN)
        mixed = (mixed ^ mixed >> np.uint64(32)) * np.uint64(GOLDEN)
        mixed ^= mixed >> np.uint64(32)
    return mixed


def partition(mixed: int, partitions: int) -> int:
    """Which of several equal partitions a hash falls in."""
    return (mixed & 0xFFFFFFFF) * partitions >> 32
