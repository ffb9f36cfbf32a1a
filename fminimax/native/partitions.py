"""Native work on one partition of one stage. It needs no Python rules, so it can be sent to another process."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from fminimax.compiler.abi import FINISHED, NO_ROOM, PAUSED
from fminimax.native.arrays import rule_memory, zeros
from fminimax.native.kernels.graph_abi import BEST, HEADER, LENGTH
from fminimax.native.kernels.graph_abi import NODE as RECORD_NODE
from fminimax.native.kernels.partition_abi import MOST_TARGETS, MOVES, NODE, TARGETS
from fminimax.native.linking import link, prepare
from fminimax.native.program import Program
from fminimax.packing.entries import Ints, Words

Ints32: TypeAlias = NDArray[np.int32]

_FIRST_ROOM = 1 << 12


class Trapped(Exception):
    """The rules gave a position back. The arguments are the kernel's status and the key's words."""


class Stopped(Exception):
    """The job was called off."""


class Batch(NamedTuple):
    """Moves, in order of the child's stage as in `targets`, and then of the bucket of its hash."""

    targets: list[int]
    sizes: Ints  # a row of buckets for each target
    children: Words
    links: Ints32  # twice the parent's number, plus 1 if its player moves again
    rewards: Ints32  # empty in a game without them


@dataclass(frozen=True)
class PartitionKernels:
    """A program's rules as text and numbers."""

    text: str
    sizes: str
    constants: bytes
    width: int
    words: int
    has_plies: bool

    @classmethod
    def of(cls, program: Program) -> Self:
        """Compile all that a solve needs. The time counts as the program's compiling time."""
        prepare("partition_loops")
        lowered, sizes = program.lowered, program.sizes
        program.kernel("partition_loops.expand")
        for name in "partition_loops.number", "partition_loops.scatter":
            program.kernel(name, sizes)
        for name in "partition_loops.back_up", "partition_loops.checksums":
            program.kernel(name, program.NO_RULES)
        return cls(
            lowered.text, sizes.text, lowered.constants, program.width, program.entries.words, program.scoring.has_plies
        )

    def numbered(self, arrivals: Words, cuts: Ints) -> tuple[Words, Ints32]:
        """The distinct keys, and each arrival's place among them.

        A row of `cuts` divides one piece of `arrivals` into groups. Equal keys are in the same group of their pieces,
        so the groups are taken in turn, with a table that stays in the cache.
        """
        slots = np.zeros(2 * int(np.diff(cuts).sum(axis=0).max()) + 1, np.int32)
        keys, numbers = np.empty_like(arrivals), np.empty(len(arrivals), np.int32)
        kernel = link("partition_loops.number", self.sizes)
        return keys[: kernel(arrivals, cuts, len(cuts), cuts.shape[1] - 1, slots, len(slots), keys, numbers)], numbers

    def recognised(self, keys: Words, partitions: int, old: Iterable[tuple[int, Words]], stop: Ints) -> Ints32:
        """The number that each of some distinct keys already has, or -1. They are one of so many partitions.

        old: arrays of keys, each with the number of its first.
        """
        slots, known = np.zeros(4 * len(keys) + 1, np.int32), np.full(len(keys), -1, np.int32)
        link("partition_loops.enter", self.sizes)(keys, len(keys), partitions, slots, len(slots))
        recognise = link("partition_loops.recognise", self.sizes)
        for base, others in old if len(keys) else ():
            if stop[0]:
                raise Stopped
            recognise(keys, partitions, slots, len(slots), others, others.size // self.words, base, known)
        return known

    def batches(
        self, keys: Words, stage: int, outcomes: Ints, buckets: int, capacity: int, stop: Ints
    ) -> Iterator[Batch]:
        """The moves of `keys`, at most `capacity` at a time. Raises Trapped or Stopped.

        It fills in `outcomes`: 0 while the game goes on, and then twice the outcome plus 1.
        """
        expand, scatter = link("partition_loops.expand", self.text), link("partition_loops.scatter", self.sizes)
        cursor, out, memory = (
            np.zeros(4, np.int64),
            np.empty(_FIRST_ROOM, np.int64),
            rule_memory(self.width, self.constants),
        )
        moves, labels, rewarded, status = (
            self._moves(capacity),
            np.empty(capacity, np.int32),
            not self.has_plies,
            PAUSED,
        )
        while status != FINISHED:
            cursor[MOVES] = cursor[TARGETS] = 0
            targets, sizes = np.zeros(MOST_TARGETS, np.int64), zeros(MOST_TARGETS * buckets, huge=False)
            work = keys, len(keys), stage, outcomes, targets, buckets, sizes, capacity, *moves, rewarded, labels
            while (status := expand(cursor, stop, memory, out, len(out), *work)) == NO_ROOM:
                out = np.empty(2 * len(out), np.int64)
            if stop[0]:
                raise Stopped
            if status < 0:
                raise Trapped(status, keys[cursor[NODE]].tolist())
            if count := int(cursor[MOVES]):
                sizes, ordered = sizes[: cursor[TARGETS] * buckets], self._moves(count)
                scatter(count, labels, np.cumsum(sizes) - sizes, *moves, rewarded, *ordered, ordered[1])
                yield Batch(targets[: cursor[TARGETS]].tolist(), sizes.reshape(-1, buckets), *ordered)
                del ordered

    def back_up(self, scores: Ints, answers: Ints, links: Ints32, rewards: Ints32, step: int) -> None:
        """Raise `scores` to the worth of some moves, whose children's scores are `answers`."""
        link("partition_loops.back_up", "")(len(links), answers, links, rewards, self.has_plies, step, scores)

    def note_exits(self, best: Ints, answers: Ints, links: Ints32, rewards: Ints32) -> None:
        """The same for moves that leave a tier, in the scores of `graph_abi`."""
        link("partition_loops.note_exits", "")(len(links), answers, links, rewards, not self.has_plies, best)

    def block_of(
        self, base: int, unfinished: Any, best: Ints, moves: Sequence[tuple[Ints32, Ints32, Ints32]]
    ) -> Ints32:
        """The records of the `unfinished` among the nodes from `base` on. `moves` has links, children and rewards."""
        lengths = np.zeros(len(best), np.int64)
        for links, _, _ in moves:
            lengths += np.bincount(links >> 1, minlength=len(best)) * (1 if self.has_plies else 2)
        sizes = lengths + HEADER * unfinished
        block, places = np.empty(sizes.sum(), np.int32), np.cumsum(sizes) - lengths
        records, best = places[unfinished] - HEADER, best[unfinished]
        block[records + RECORD_NODE], block[records + LENGTH] = base + np.flatnonzero(unfinished), lengths[unfinished]
        block[records + BEST], block[records + BEST + 1] = best, best >> 32
        for links, children, rewards in moves:
            link("partition_loops.place_edges", "")(
                len(links), links, children, rewards, not self.has_plies, places, block
            )
        return block

    def _moves(self, count: int) -> tuple[Words, Ints32, Ints32]:
        rewards = np.empty(0 if self.has_plies else count, np.int32)
        return np.empty((count, self.words), np.uint64), np.empty(count, np.int32), rewards


def checksums(data: NDArray[Any], ends: Ints, seeds: Ints) -> Ints:
    """A checksum for each section of some 64-bit words. `ends` rise, and count in words.

    A game with many stages has millions of tiny sections, and calling a library's checksum for each is too slow.
    """
    sums = np.array(seeds, np.int64)
    link("partition_loops.checksums", "")(data, np.ascontiguousarray(ends), len(sums), sums)
    return sums
