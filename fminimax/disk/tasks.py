"""The work on one partition of one stage. A task may run anywhere, and twice: it always writes the same files.

    moves_STAGE_PART_BATCH   the children's keys, a section for each stage and bucket of the hash that has any
    links_STAGE_PART_BATCH   each move's parent and reward, in the same order
    nodes_STAGE_PART         the distinct keys, their outcomes, and the number that each arriving key was given
    answers_STAGE_PART       the score of each arriving key, a section for each source
    sorted_STAGE_PART        its blocks, as the stored format has them, and the scores that their codes stand for
    scores_STAGE_PART        in place of that, in a game with tiers: its keys, their codes, and the scores

After a stage's first wave, the nodes are only the new keys, and an answer is the number of a position. That is its
number in the stage if an earlier wave has it, and otherwise its number in the partition, with all bits inverted.

A partition is a range of buckets. So a source's answers, taken partition by partition, are in the order of its moves.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np

from fminimax.compiler.abi import UNBOUNDED
from fminimax.disk.work_files import BYTES, LABEL, WorkFiles, named
from fminimax.native.partitions import PartitionKernels
from fminimax.native.score_codes import check_width
from fminimax.packing.entries import Ints, ScoreCodec, Words
from fminimax.packing.packed_scores import Chunk, numbered
from fminimax.storage.blocks import Blocks, Run
from fminimax.storage.columns import Coder
from fminimax.storage.sorting import run_of

KEYS, OUTCOMES, NUMBERS, PIECES = range(4)  # the sections of nodes
LINKS, REWARDS = range(2)  # of links
BLOCKS, FIRSTS, RECORDS, SIZES, SCORES = range(5)  # of sorted
CODES, DISTINCT = 1, 2  # of scores, after the KEYS
ROOTS = -1  # the partition that the roots seem to come from

_GROUP = 1 << 14  # keys that are numbered together


class _Unsent(dict[str, Any]):
    """A dict that is empty when it arrives in another process."""

    def __reduce__(self) -> tuple[Any, ...]:
        return _Unsent, ()


@dataclass(frozen=True)
class DiskJob:
    """What all the tasks of a run share. Setting stop[0] ends those that run in this process."""

    parts: WorkFiles
    native: PartitionKernels
    bits: int
    stop: Ints = field(default_factory=lambda: np.zeros(1, np.int64))
    at_hand: dict[str, Any] = field(default_factory=_Unsent)  # the contents of some files, which need not be read


class Source(NamedTuple):
    """The moves of one file that lead to one stage: their rows in its index, their number, and that of those before."""

    origin: Sequence[int]  # stage, partition, batch
    stage: int
    buckets: int
    first: int
    end: int
    moves: int
    before: int

    @property
    def name(self) -> str:
        return named("moves", *self.origin)


class Shape(NamedTuple):
    """The partitions of a wave, how finely it sorts its moves, and how many of those it holds at once."""

    first: int
    partitions: int
    buckets: int
    capacity: int


class Listed(NamedTuple):
    """What listing a partition found. `largest` bounds its outcomes and rewards, and `size` is the bytes written."""

    positions: int
    arrivals: int
    largest: int
    size: int
    batches: list[list[Source]]


class Inquiry(NamedTuple):
    """Where the answers to a source are: at this label, in each of some partitions of a stage."""

    stage: int
    parts: range
    label: int


def write_moves(
    job: DiskJob, origin: Sequence[int], targets: list[int], sizes: Ints, children: Words
) -> tuple[list[Source], int]:
    """Write keys that are in order of target and bucket, as `sizes` counts them. Returns their sources and size."""
    name, filled, buckets = named("moves", *origin), np.flatnonzero(sizes), sizes.shape[1]
    size = job.parts.write_cut(name, children, filled % buckets, sizes.reshape(-1)[filled] * job.native.words)
    ends, totals = np.cumsum(np.count_nonzero(sizes, axis=1)).tolist(), sizes.sum(axis=1).tolist()
    spans = zip(targets, [0, *ends], ends, totals, accumulate(totals, initial=0), strict=False)
    return [Source(origin, target, buckets, *span) for target, *span in spans], size


def list_partition(
    job: DiskJob, stage: int, part: int, shape: Shape, sources: Sequence[Source], earlier: Sequence[tuple[int, int]]
) -> Listed:
    """Find the new positions among the keys that arrive here, and write out their moves.

    earlier: the partitions of earlier waves that may have the same keys, each with the number of its first position.
    """
    arrivals, cuts = _arrivals(job, part - shape.first, shape.partitions, sources)
    keys, numbers = job.native.numbered(arrivals, cuts)
    count, largest, size = len(arrivals), 0, 0
    del arrivals
    if earlier:
        old = ((base, job.parts.read(named("nodes", stage, each), KEYS, np.uint64)) for each, base in earlier)
        known = job.native.recognised(keys, shape.partitions, old, job.stop)
        keys, known[known < 0] = keys[known < 0], ~np.arange(np.count_nonzero(known < 0))
        size, numbers = (
            job.parts.write(named("answers", stage, part), np.split(known[numbers], cuts[:-1, -1])),
            known[:0],
        )
    outcomes = np.empty(len(keys), np.int64)
    batches: list[list[Source]] = []
    for batch in job.native.batches(keys, stage, outcomes, shape.buckets, shape.capacity, job.stop):
        place = stage, part, len(batches)
        written, used = write_moves(job, place, batch.targets, batch.sizes, batch.children)
        size += used + job.parts.write(named("links", *place), [batch.links, batch.rewards])
        largest = max(largest, int(np.abs(batch.rewards).max(initial=0)))
        batches.append(written)
        del batch
    size += job.parts.write(named("nodes", stage, part), [keys, outcomes, numbers, cuts[:, -1]])
    largest = max(largest, int(outcomes.max(initial=0)) >> 1, -(int(outcomes.min(initial=0)) >> 1))
    return Listed(len(keys), count, largest, size, batches)


def _arrivals(job: DiskJob, part: int, partitions: int, sources: Sequence[Source]) -> tuple[Words, Ints]:
    """This partition's piece of each source, end to end, and the cuts that `PartitionKernels.numbered` takes."""
    share = sum(source.moves for source in sources) // partitions
    groups = min(1 << (share // _GROUP).bit_length(), min(source.buckets for source in sources) // partitions)
    cuts, steps = np.empty((len(sources), groups + 1), np.int64), np.arange(groups + 1)
    pieces, total, words = [], 0, job.native.words
    for source, cut in zip(sources, cuts, strict=True):
        span, empty = source.buckets // partitions, source.buckets - (source.end - source.first)
        low = part * span
        first, end = source.first + max(0, low - empty), min(source.end, source.first + low + span)
        rows = job.parts.rows(source.name, first, end)
        if (rows[1:, LABEL] <= rows[:-1, LABEL]).any():
            raise job.parts.damaged(source.name)
        places = np.searchsorted(rows[:, LABEL], low + steps * (span // groups))
        offsets = np.concatenate([[0], np.cumsum(rows[:, BYTES] // (8 * words))])[places]
        cut[:] = offsets + (total - offsets[0])
        pieces.append((source.name, rows[places[0] : places[-1]]))
        total = int(cut[-1])
    return job.parts.gather(pieces).reshape(total, words), cuts


def value_partition(
    job: DiskJob, stage: int, part: int, batches: Sequence[Sequence[Inquiry]], codec: ScoreCodec, kind: str, sorts: bool
) -> int:
    """Score a partition from its children's answers, and answer its parents in `kind`. Returns the bytes written."""
    parts, nodes, step = job.parts, named("nodes", stage, part), codec.step
    scores = np.require(parts.read(nodes, OUTCOMES, np.int64), requirements="W")
    unfinished = scores == 0
    scores >>= 1
    scores *= step
    scores -= unfinished * np.int64(UNBOUNDED)
    for batch, inquiries in enumerate(batches):
        name = named("links", stage, part, batch)
        links, rewards = parts.read(name, LINKS, np.int32), parts.read(name, REWARDS, np.int32)
        places = [(named("answers", to, each), label) for to, others, label in inquiries for each in others]
        pieces = parts.read_each(places, kind)
        if sum(map(len, pieces)) != len(links):
            raise parts.damaged(name)
        job.native.back_up(scores, np.concatenate(pieces, dtype=np.int64), links, rewards, step)
    size = answer(job, stage, part, scores, kind)
    if not sorts:
        return size + write_scores(job, stage, part, scores)
    codes, distinct = numbered(scores)
    del scores
    keys = parts.read(nodes, KEYS, np.uint64).reshape(-1, job.native.words)
    _, (blocks,) = run_of(Chunk(keys, codes, list(map(codec.score, distinct.tolist()))), job.bits)
    return size + parts.write(named("sorted", stage, part), [*blocks, distinct])


def answer(job: DiskJob, stage: int, part: int, scores: Ints, kind: str) -> int:
    """Write the score of each key that arrived at a partition. Returns the bytes written."""
    read = partial(job.parts.read, named("nodes", stage, part))
    answers = scores.astype(kind).take(read(NUMBERS, np.int32))
    return job.parts.write(named("answers", stage, part), np.split(answers, read(PIECES, np.int64)[:-1]))


def write_scores(job: DiskJob, stage: int, part: int, scores: Ints) -> int:
    """Keep the scores of a partition in a game with tiers, for `chunk`. Returns the bytes written."""
    (codes, distinct), keys = numbered(scores), job.parts.read(named("nodes", stage, part), KEYS, np.uint64)
    check_width(distinct)
    return job.parts.write(named("scores", stage, part), [keys, codes, distinct])


def chunk(job: DiskJob, stage: int, part: int, codec: ScoreCodec) -> Chunk:
    """A valued partition of a game with tiers."""
    read = partial(job.parts.read, named("scores", stage, part))
    scores = list(map(codec.score, read(DISTINCT, np.int64).tolist()))
    return Chunk(read(KEYS, np.uint64).reshape(-1, job.native.words), read(CODES, np.int64), scores)


def sorted_run(job: DiskJob, stage: int, part: int, codec: ScoreCodec) -> Run:
    """A valued partition, as the stored format takes it."""
    read, coder = partial(job.parts.read, named("sorted", stage, part)), Coder()
    coder.coded(list(map(codec.score, read(SCORES, np.int64).tolist())))
    firsts = read(FIRSTS, np.uint64).reshape(-1, job.native.words)
    return Run(coder.coding, [Blocks(read(BLOCKS, np.uint8), firsts, read(RECORDS, np.int64), read(SIZES, np.int64))])
