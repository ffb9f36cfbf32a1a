"""The packed scores of a file, read from it on demand."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, TypeAlias

import numpy as np

from fminimax.core.scores import Score
from fminimax.packing.entries import Ints, Words, key_words, mix, mix_all, partition
from fminimax.packing.layouts import Layout, Misfit
from fminimax.packing.packed_scores import Chunk, PackedScores
from fminimax.storage.blocks import Run
from fminimax.storage.mapped import Mapped

Labelled: TypeAlias = tuple[int | None, int, int, Run]  # stage, partition, partitions, and all their positions

_MOST_PLACES = 2048  # at which a sample reads the file


def partitions_of(keys: Words, partitions: int) -> Words:
    """`entries.partition` of each key."""
    return (mix_all(keys) & np.uint64(0xFFFFFFFF)) * np.uint64(partitions) >> np.uint64(32)


def groups(labels: Any) -> Iterator[tuple[int, Ints]]:
    """Each distinct one of some small numbers, none negative, with the indexes at which it stands."""
    labels = labels.astype(np.min_scalar_type(int(labels.max(initial=0))))  # a stable sort of these is a radix sort
    order, counts = np.argsort(labels, kind="stable"), np.bincount(labels)
    ends = np.cumsum(counts)
    for label in np.flatnonzero(counts).tolist():
        yield label, order[ends[label] - counts[label] : ends[label]]


class StoredScores(PackedScores):
    """`stage` is the game's function where the segments have stages, and None where they have not."""

    def __init__(
        self, layout: Layout, segments: Sequence[Any], mapped: Mapped, stage: Callable[[Any], int] | None
    ) -> None:
        self.layout, self._mapped, self.stage = layout, mapped, stage
        self._segments = {(segment.stage, segment.partition): segment for segment in segments}
        self._partitions = {segment.stage: segment.partitions for segment in segments}
        self._count = sum(segment.records for segment in segments)

    def __getitem__(self, state: Any) -> Score:
        try:
            key = self.layout.pack(state)
        except Misfit:
            raise KeyError(state) from None
        stage = self._stage_of(state)
        partitions = self._partitions.get(stage, 1)
        part = partition(mix(key, key_words(self.layout)), partitions) if partitions > 1 else 0
        segment = self._segments.get((stage, part))
        if segment is None or (score := self._mapped.score(segment, key)) is None:
            raise KeyError(state)
        return score

    def __len__(self) -> int:
        return self._count

    def chunks(self) -> Iterator[Chunk]:
        for segment in self._segments.values():
            yield from self._mapped.chunks(segment)

    def scattered(self, count: int) -> Iterator[Chunk]:
        """Each place that is read costs a whole block, so a large sample is taken in runs of neighbours."""
        run = -(-count // _MOST_PLACES) or 1
        runs = -(-self._count // run)
        starts = run * np.sort(np.random.default_rng(0).choice(runs, min(runs, count // run + 2), replace=False))
        rows = (starts[:, None] + np.arange(run)).reshape(-1)
        for segment in self._segments.values():
            inside = np.searchsorted(rows, segment.records)
            if inside:
                yield self._mapped.chunk_at(segment, rows[:inside])
            rows = rows[inside:] - segment.records

    def find(self, keys: Words, states: Iterable[Any]) -> tuple[Ints, list[Score]]:
        stages = list(self._partitions)
        numbers = np.zeros(len(keys), np.int64)
        if self.stage:
            number = {stage: index for index, stage in enumerate(stages)}
            numbers[:] = [number.get(self._stage_of(state), len(stages)) for state in states]
        places = np.full(len(keys), -1)
        scores: list[Score] = []
        for index, rows in groups(numbers):
            if index == len(stages):
                continue
            rows = rows[np.argsort(keys[rows, -1])]
            for part, among in groups(partitions_of(keys[rows], self._partitions[stages[index]])):
                if segment := self._segments.get((stages[index], part)):
                    found, more = self._mapped.scores(segment, keys[rows[among]])
                    places[rows[among]] = np.where(found < 0, -1, found + len(scores))
                    scores += more
        return places, scores

    def _stage_of(self, state: Any) -> int | None:
        """Every stored state has a stage, so one that `stage` fails on is not stored."""
        try:
            return self.stage(state) if self.stage else None
        except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError):
            return None
