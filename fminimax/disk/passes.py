"""The two passes over the stages. A resumed run takes the same steps, with the journal's results for those it has."""

import heapq
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, field
from functools import partial
from itertools import chain, starmap
from typing import Any

import numpy as np
from toolz import groupby

from fminimax.disk import backtrace, tasks
from fminimax.disk.disk_budget import DiskBudget
from fminimax.disk.journal import Journal
from fminimax.disk.runner import Runner
from fminimax.disk.tasks import ROOTS, DiskJob, Inquiry, Listed, Shape, Source
from fminimax.disk.work_files import RESUME, named
from fminimax.errors import LimitError
from fminimax.packing.entries import ScoreCodec, Words
from fminimax.storage.stored_scores import Labelled, partitions_of

MOST_STAGES = 100_000

_LEAST_BUCKETS = 1024
_BUCKETS_PER_PARTITION = 16  # lets a stage have this many times the partitions of one that leads to it
_LEAST_SHARE, _MOST_SHARE = 16, 1 << 24  # the keys that a budget allows in one partition
_MOST_SHARE_BYTES = 1 << 29  # in those keys: a partition may hold twice its share, and Blosc takes under 2 GiB
_WORTH_SHARING = 1 << 16  # keys
_TASKS_PER_THREAD = 2
_FAST_SHARE, _CHEAP_PARTITIONS = 1 << 20, 32  # small partitions suit the cache, but reads grow as their number squared


@dataclass
class Stage:
    """`inquiries` has a list for each batch of each partition: the stages it leads to, and its label in each."""

    sources: list[Source] = field(default_factory=list)
    earliest: int | None = None  # the first stage that leads here
    inquiries: list[list[list[tuple[int, int]]]] = field(default_factory=list)

    @property
    def partitions(self) -> int:
        return len(self.inquiries)


class Passes:
    """One run. Files that no resume can need are handed to `deleter`, since deleting waits for the disk."""

    def __init__(self, job: DiskJob, journal: Journal, runner: Runner, budget: DiskBudget, deleter: Executor) -> None:
        self._job, self._journal, self._runner, self._budget, self._deleter = job, journal, runner, budget, deleter
        self._stages: dict[int, Stage] = {}
        self._waiting: list[int] = []  # a heap of the stages that are not yet listed
        self._spent: dict[int, list[str]] = defaultdict(list)  # the files that each stage is the last to read
        self._largest = self._listing = 0

    @property
    def step(self) -> int:
        """The `step` of the scores' codec. A line of play has no more plies than there are stages."""
        return 2 << len(self._stages).bit_length() if self._job.native.has_plies else 1

    def forward(self, roots: Words, stages: list[int]) -> None:
        """List every position that can be reached from some keys, which are in these stages."""
        self._budget.activity = "listing"
        for stage, rows in groupby(stages.__getitem__, range(len(stages))).items():
            self._arrive(self._write_roots(stage, roots[rows]), None)
        while self._waiting:
            if len(self._stages) > MOST_STAGES:
                raise LimitError(
                    f"The game has more than {MOST_STAGES:,} stages, the most that a solve on disk takes. "
                    "If it is finite, give it a `stage` with fewer values."
                )
            self._listing = heapq.heappop(self._waiting)
            self._list(self._listing)

    def backward(self, scale: int, infinity: int) -> Iterator[Labelled]:
        """Value every position. Each stage's partitions are yielded while the runner works on the next stage."""
        self._budget.activity, codec = "valuing", ScoreCodec(self.step, scale, infinity)
        most = (self._largest + 1) * (self.step if self._job.native.has_plies else len(self._stages))
        task = partial(tasks.value_partition, codec=codec, kind=np.min_scalar_type(-most - 1).name)
        ready: Iterable[Labelled] = ()
        for number, stage in sorted(self._stages.items(), reverse=True):
            self._budget.stage, work = number, []
            for part, batches in enumerate(stage.inquiries):
                asked = [[Inquiry(to, self._stages[to].partitions, label) for to, label in each] for each in batches]
                work.append(partial(task, stage=number, part=part, batches=asked))
            results = self._results("valued", number, work)
            yield from ready
            for part, size, is_new in results:
                self._budget.written += size * is_new
                links = [named("links", number, part, batch) for batch in range(len(stage.inquiries[part]))]
                self._discard([named("nodes", number, part), *links])
            reader = number if stage.earliest is None else stage.earliest
            self._spent[reader] += [named("answers", number, part) for part in range(stage.partitions)]
            self._discard(self._spent.pop(number, []))
            ready = self._segments(number, codec)
        yield from ready

    def trail(self, key: Words) -> list[Words]:
        """The keys from a root to one at which the forward pass has stopped."""
        sources = {number: stage.sources for number, stage in self._stages.items()}
        return backtrace.trail(self._job, sources, self._listing, key)

    def _segments(self, stage: int, codec: ScoreCodec) -> Iterator[Labelled]:
        partitions = self._stages[stage].partitions
        for part in range(partitions):
            self._budget.poll()
            yield stage, part, partitions, tasks.sorted_run(self._job, stage, part, codec)

    def _write_roots(self, stage: int, keys: Words) -> list[Source]:
        buckets = partitions_of(keys, _LEAST_BUCKETS).astype(np.int64)
        sizes, keys = np.bincount(buckets, minlength=_LEAST_BUCKETS)[None], keys[np.argsort(buckets, kind="stable")]
        sources, size = tasks.write_moves(self._job, (stage, ROOTS, 0), [stage], sizes, keys)
        self._budget.written += size
        return sources

    def _arrive(self, sources: list[Source], origin: int | None) -> list[tuple[int, int]]:
        """Tell later stages of one file of moves. Returns each of them, and the label that it gives the file."""
        labels = []
        for source in sources:
            if source.stage not in self._stages:
                self._stages[source.stage] = Stage()
                heapq.heappush(self._waiting, source.stage)
            stage = self._stages[source.stage]
            labels.append((source.stage, len(stage.sources)))
            stage.sources.append(source)
            stage.earliest = origin if stage.earliest is None else stage.earliest
        self._spent[max(source.stage for source in sources)].append(sources[0].name)
        return labels

    def _list(self, number: int) -> None:
        stage, key, self._budget.stage = self._stages[number], named("shape", number), number
        if key not in self._journal.results:
            self._journal.record(key, self._shape(number, stage.sources))
        shape, found = Shape(*self._journal.results[key]), {}
        task = partial(tasks.list_partition, stage=number, shape=shape, sources=stage.sources)
        work = [partial(task, part=part) for part in range(shape.partitions)]
        for part, result, is_new in self._results("listed", number, work):
            listed = found[part] = Listed(*result)
            self._largest = max(self._largest, listed.largest)
            self._budget.written += listed.size * is_new
            self._budget.positions += listed.positions
        self._budget.poll()
        if sum(listed.arrivals for listed in found.values()) != sum(source.moves for source in stage.sources):
            raise self._job.parts.damaged("")
        for part in range(shape.partitions):
            batches = [[Source(*source) for source in batch] for batch in found[part].batches]
            stage.inquiries.append([self._arrive(sources, number) for sources in batches])
        self._discard(self._spent.pop(number, []))

    def _shape(self, number: int, sources: list[Source]) -> Shape:
        """Enough partitions to keep to the budget, and more if that is faster.

        For each arriving key a task holds the key, its number, and room for a position and for two moves, twice over.
        """
        native, arrivals = self._job.native, sum(source.moves for source in sources)
        move_bytes = 16 * native.words + (12 if native.has_plies else 20)
        share = self._runner.allowance // (16 * native.words + 8 + 2 * move_bytes)
        share = max(_LEAST_SHARE, min(share, _MOST_SHARE, _MOST_SHARE_BYTES // (8 * native.words)))
        shared = min(_TASKS_PER_THREAD * self._runner.width, arrivals // _WORTH_SHARING)
        wanted = max(-(-arrivals // share), shared, min(_CHEAP_PARTITIONS, arrivals // _FAST_SHARE))
        partitions = min(1 << (wanted - 1).bit_length(), *(source.buckets for source in sources))
        if arrivals > 2 * share * partitions:
            raise LimitError(
                f"The {arrivals:,} moves into stage {number} do not fit the budget, even in {partitions:,} partitions. "
                f"Raise `memory`, or use fewer threads. {RESUME}"
            )
        return Shape(partitions, max(_LEAST_BUCKETS, _BUCKETS_PER_PARTITION * partitions), 2 * share)

    def _results(
        self, kind: str, stage: int, work: Sequence[Callable[[DiskJob], Any]]
    ) -> Iterator[tuple[int, Any, bool]]:
        """Start the tasks that are left. Gives each partition, its result, and whether its task had to be run."""
        parts, results = {named(kind, stage, part): part for part in range(len(work))}, self._journal.results
        left = {key: work[part] for key, part in parts.items() if key not in results}

        def recorded(key: str, result: Any) -> tuple[int, Any, bool]:
            self._journal.record(key, result)
            return parts[key], results.pop(key), True

        earlier = [(part, results.pop(key), False) for key, part in parts.items() if key not in left]
        return chain(earlier, starmap(recorded, self._runner.results(left, self._budget.poll, len(work) == 1)))

    def _discard(self, names: Iterable[str]) -> None:
        def discard() -> None:
            self._budget.freed += self._job.parts.remove(names)

        self._deleter.submit(discard)
