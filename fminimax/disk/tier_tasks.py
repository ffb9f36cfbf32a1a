"""The tasks that value a tier. As those in `tasks`, each may run anywhere, and twice.

edges_STAGE_ROUND_TASK     a block of records, as `graph_abi` describes them. A node is a position's number in its
                           stage. Round 0 makes a block of each partition, and each sweep makes smaller ones.
decided_STAGE_ROUND_TASK   the nodes that the task has decided, and their scores
codes_STAGE_ROUND          the code of every node as the round begins, and their scores; only for a cluster
codes_STAGE                the same at the end, with a section for each partition
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fminimax.compiler.abi import UNBOUNDED
from fminimax.disk.tasks import LINKS, OUTCOMES, REWARDS, DiskJob, Inquiry, answer, write_scores
from fminimax.disk.work_files import named
from fminimax.native import sweeps
from fminimax.native.kernels.graph_abi import STEP
from fminimax.native.sweeps import Block, Goal, Totals
from fminimax.packing.entries import Ints

NODES, SCORES = range(2)  # the sections of decided
CODED, FIRST_CODES = range(2)  # of codes


def link_partition(
    job: DiskJob, stage: int, part: int, batches: Sequence[Sequence[Inquiry]], bases: dict[int, int], kind: str
) -> tuple[int, int]:
    """Make a block of a partition's moves. Returns its words, and the bytes written.

    bases: the number of the first position in this partition, and in each of the next wave.
    """
    parts, outcomes = job.parts, job.parts.read(named("nodes", stage, part), OUTCOMES, np.int64)
    best, level = np.full(len(outcomes), -UNBOUNDED), []
    for batch, inquiries in enumerate(batches):
        name, done = named("links", stage, part, batch), 0
        links, rewards = parts.read(name, LINKS, np.int32), parts.read(name, REWARDS, np.int32)
        for to, others, label in inquiries:
            places = [(named("answers", to, other), label) for other in others]
            pieces = parts.read_each(places, np.int32 if to == stage else kind)
            own = slice(done, done := done + sum(map(len, pieces)))
            if done > len(links):
                raise parts.damaged(name)
            if to == stage:
                children = [
                    np.where(each < 0, bases[at] + ~each, each) for at, each in zip(others, pieces, strict=True)
                ]
                level.append((links[own], np.concatenate(children), rewards[own]))
            else:
                job.native.note_exits(best, np.concatenate(pieces, dtype=np.int64), links[own], rewards[own])
        if done != len(links):
            raise parts.damaged(name)
    block, finished = job.native.block_of(bases[part], outcomes == 0, best, level), np.flatnonzero(outcomes)
    size = _write_block(job, (stage, 0, part), block)
    decided = (finished + bases[part]).astype(np.int32), (outcomes[finished] >> 1) * STEP
    return len(block), size + parts.write(named("decided", stage, 0, part), decided)


def sweep_blocks(
    job: DiskJob, place: tuple[int, int, int], names: Sequence[str], goal: Goal, code_type: str
) -> tuple[Totals, int]:
    """Sweep some blocks as one. Returns the totals, and the bytes written."""
    block = np.concatenate([read_block(job, name) for name in names])
    swept = sweeps.sweep(block, not job.native.has_plies, *_codes(job, named("codes", *place[:2]), code_type), goal)
    size = 0 if goal.enough is None else _write_block(job, place, block[: swept.totals.words])
    return swept.totals, size + job.parts.write(named("decided", *place), [swept.nodes, swept.scores])


def publish_partition(job: DiskJob, stage: int, part: int, code_type: str, kind: str, is_asked: bool) -> int:
    """As `tasks.value_partition`, once the tier is settled. Only its first wave `is_asked` by earlier stages."""
    name = named("codes", stage)
    scores = job.parts.read(name, CODED, np.int64)[job.parts.read(name, FIRST_CODES + part, code_type)]
    return (answer(job, stage, part, scores, kind) if is_asked else 0) + write_scores(job, stage, part, scores)


def read_block(job: DiskJob, name: str) -> Block:
    return job.parts.read(name, 0, np.uint8).view(np.int32)


def _write_block(job: DiskJob, place: tuple[int, int, int], block: Block) -> int:
    """As bytes, which are not compressed: that would save little, and take longer than the sweep."""
    return job.parts.write(named("edges", *place), [block.view(np.uint8)])


def _codes(job: DiskJob, name: str, code_type: str) -> tuple[NDArray[Any], Ints]:
    """Tasks that have the same job share one copy. In the caller's process it is there already."""
    if name not in job.at_hand:
        job.at_hand[name] = job.parts.read(name, FIRST_CODES, code_type), job.parts.read(name, CODED, np.int64)
    return job.at_hand[name]  # type: ignore[no-any-return]
