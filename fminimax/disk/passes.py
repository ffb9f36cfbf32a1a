"""The two passes over the stages. A resumed run takes the same steps, with the journal's results for those it has."""

import heapq
import shutil
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import partial
from typing import Any

import numpy as np
from toolz import groupby

from fminimax.control.forecast import Forecast
from fminimax.disk import tasks, tier_tasks
from fminimax.disk.stages import Stage, Stages, Wave
from fminimax.disk.steps import Steps
from fminimax.disk.tasks import ROOTS, Listed, Shape, Source
from fminimax.disk.tiers import CODE_BYTES, Tier, check_fits
from fminimax.disk.work_files import RESUME, named
from fminimax.errors import LimitError
from fminimax.game import Game
from fminimax.native.kernels.graph_abi import STEP
from fminimax.packing.entries import ScoreCodec, Words
from fminimax.storage.stored_scores import partitions_of

MOST_STAGES = 100_000
MOST_WAVES = 400  # in one stage: each reads the keys of all those before it

_LEAST_BUCKETS = 1024
_BUCKETS_PER_PARTITION = 16  # lets a wave have this many times the partitions of one that leads to it
_LEAST_SHARE, _MOST_SHARE = 16, 1 << 24  # the keys that a budget allows in one partition
_MOST_SHARE_BYTES = 1 << 29  # in those keys: a partition may hold twice its share, and Blosc takes under 2 GiB
_WORTH_SHARING = 1 << 16  # keys
_TASKS_PER_THREAD = 2
_FAST_SHARE, _CHEAP_PARTITIONS = 1 << 20, 32  # small partitions suit the cache, but reads grow as their number squared


class TooDeep(Exception):
    """A stage has more than MOST_WAVES."""


class Passes:
    """One run. `listing` is the stage that the forward pass has reached."""

    def __init__(self, steps: Steps, game: Game[Any, Any]) -> None:
        self._steps, self._job, self._budget, self._game = steps, steps.job, steps.budget, game
        self.stages, self._forecast = Stages(), Forecast(self._budget.limit)
        self._waiting: list[int] = []  # a heap of the stages that are not yet listed
        self._spent: dict[int, list[str]] = defaultdict(list)  # the files that each stage is the last to read
        self._largest = self.listing = 0

    @property
    def has_tiers(self) -> bool:
        """If so, the positions cannot be stored by stage and partition, since each wave has its own partitions."""
        return self._game.stage is None or any(stage.is_tier for stage in self.stages.values())

    @property
    def step(self) -> int:
        """The `step` of the scores' codec. Without tiers, a line of play has no more plies than there are stages."""
        return STEP if self.has_tiers else 2 << len(self.stages).bit_length() if self._job.native.has_plies else 1

    def forward(self, roots: Words, stages: list[int]) -> None:
        """List every position that can be reached from some keys, which are in these stages."""
        self._budget.activity = "listing"
        for stage, rows in groupby(stages.__getitem__, range(len(stages))).items():
            self._arrive(self._write_roots(stage, roots[rows]), None)
        while self._waiting:
            if len(self.stages) > MOST_STAGES:
                raise LimitError(
                    f"The game has more than {MOST_STAGES:,} stages, the most that a solve on disk takes. "
                    "If it is finite, give it a `stage` with fewer values."
                )
            self.listing = self._budget.stage = heapq.heappop(self._waiting)
            stage = self.stages[self.listing]
            for count, wave in enumerate(stage.waves, 1):  # listing a wave may add another
                if count > MOST_WAVES:
                    raise TooDeep
                self._budget.round = count if stage.is_tier else None
                self._list(self.listing, stage, wave)
                self._look_ahead(stage, stage.positions - stage.bases[wave.parts.start])

    def backward(self, codec: ScoreCodec) -> Iterator[tuple[int, int]]:
        """Value every position. Each stage and partition is yielded while the runner works on the next stage."""
        self._budget.activity, has_tiers, steps = "valuing", self.has_tiers, self._steps
        most = (self._largest + 1) * (self.step if self._job.native.has_plies else len(self.stages))
        kind = "int64" if has_tiers and not self._job.native.has_plies else np.min_scalar_type(-most - 1).name
        ready: Iterable[tuple[int, int]] = ()
        for number, stage in sorted(self.stages.items(), reverse=True):
            self._budget.stage, self._budget.round, self._budget.decided = number, None, None
            first_wave = stage.waves[0].parts
            if stage.is_tier:
                code_type = Tier(steps, self.stages, number, self._game).settle(kind)
                task = partial(tier_tasks.publish_partition, stage=number, code_type=code_type, kind=kind)
                work = {part: partial(task, part=part, is_asked=part in first_wave) for part in stage.parts}
            else:
                task = partial(tasks.value_partition, stage=number, codec=codec, kind=kind, sorts=not has_tiers)
                work = {
                    part: partial(task, part=part, batches=self.stages.inquiries(number, part)) for part in stage.parts
                }
            results = steps.results(named("valued", number), work)
            yield from ready
            for part, size, is_new in results:
                self._budget.written += size * is_new
                links = [named("links", number, part, batch) for batch in range(len(stage.inquiries[part]))]
                steps.discard([named("nodes", number, part), *links])
            reader = number if stage.earliest is None else stage.earliest
            self._spent[reader] += [named("answers", number, part) for part in first_wave]
            steps.discard([*self._spent.pop(number, []), *[named("codes", number)] * stage.is_tier])
            ready = [(number, part) for part in stage.parts]
        yield from ready

    def _look_ahead(self, stage: Stage, found: int) -> None:
        """After a wave with so many positions, say if the run is not going to fit."""
        steps, forecast = self._steps, self._forecast
        forecast.levels.append(found)
        if self._budget.positions >= _WORTH_SHARING:
            used, free = self._budget.written - self._budget.freed, shutil.disk_usage(steps.journal.folder).free
            forecast.watch("disk", used / self._budget.positions, used + free, "Free some space while it runs.")
        if stage.is_tier:
            check_fits(steps, stage)
            if len(self.stages) == 1:
                advice = "Stop, and resume with more `memory`."
                forecast.watch(
                    "memory", CODE_BYTES * steps.runner.copies, steps.runner.memory * steps.runner.copies, advice
                )

    def _write_roots(self, stage: int, keys: Words) -> list[Source]:
        buckets = partitions_of(keys, _LEAST_BUCKETS).astype(np.int64)
        sizes, keys = np.bincount(buckets, minlength=_LEAST_BUCKETS)[None], keys[np.argsort(buckets, kind="stable")]
        sources, size = tasks.write_moves(self._job, (stage, ROOTS, 0), [stage], sizes, keys)
        self._budget.written += size
        return sources

    def _arrive(self, sources: list[Source], origin: int | None) -> list[tuple[int, int, int]]:
        """Tell later waves of one file of moves. Returns the stage and number of each, and its label for the file."""
        labels = []
        for source in sources:
            if source.stage not in self.stages:
                self.stages[source.stage] = Stage()
                heapq.heappush(self._waiting, source.stage)
            stage = self.stages[source.stage]
            if stage.waves[-1].parts:  # it is the stage that is being listed
                stage.waves.append(Wave())
            labels.append((source.stage, len(stage.waves) - 1, len(stage.waves[-1].sources)))
            stage.waves[-1].sources.append(source)
            stage.earliest = origin if stage.earliest is None else stage.earliest
        self._spent[max(source.stage for source in sources)].append(sources[0].name)
        return labels

    def _list(self, number: int, stage: Stage, wave: Wave) -> None:
        first, found = len(stage.parts), {}
        shape = Shape(*self._steps.once(named("shape", number, first), partial(self._shape, number, stage, wave)))
        earlier, wave.parts = [each.parts for each in stage.waves[:-1]], range(first, first + shape.partitions)
        task = partial(tasks.list_partition, stage=number, shape=shape, sources=wave.sources)
        work = {
            part: partial(
                task,
                part=part,
                earlier=[(old, stage.bases[old]) for parts in earlier for old in _alike(part, wave.parts, parts)],
            )
            for part in wave.parts
        }
        for part, result, is_new in self._steps.results(named("listed", number), work):
            listed = found[part] = Listed(*result)
            self._largest = max(self._largest, listed.largest)
            self._budget.written += listed.size * is_new
            self._budget.positions += listed.positions
        self._budget.poll()
        if sum(listed.arrivals for listed in found.values()) != sum(source.moves for source in wave.sources):
            raise self._job.parts.damaged("")
        self._steps.discard(self._spent.pop(number, []))
        for part in wave.parts:
            batches = [[Source(*source) for source in batch] for batch in found[part].batches]
            stage.inquiries.append([self._arrive(sources, number) for sources in batches])
            stage.bases.append(stage.positions + found[part].positions)

    def _shape(self, number: int, stage: Stage, wave: Wave) -> Shape:
        """Enough partitions to keep to the budget, and more if that is faster.

        For each arriving key a task holds the key, its number, and room for a position and for two moves, twice over.
        """
        native, runner, arrivals = self._job.native, self._steps.runner, sum(source.moves for source in wave.sources)
        move_bytes = 16 * native.words + (12 if native.has_plies else 20)
        share = runner.allowance // (16 * native.words + 8 + 2 * move_bytes)
        share = max(_LEAST_SHARE, min(share, _MOST_SHARE, _MOST_SHARE_BYTES // (8 * native.words)))
        shared = min(_TASKS_PER_THREAD * runner.width, (arrivals + stage.positions // 16) // _WORTH_SHARING)
        wanted = max(-(-arrivals // share), shared, min(_CHEAP_PARTITIONS, arrivals // _FAST_SHARE))
        partitions = min(1 << (wanted - 1).bit_length(), *(source.buckets for source in wave.sources))
        if arrivals > 2 * share * partitions:
            raise LimitError(
                f"The {arrivals:,} moves into stage {number} do not fit the budget, even in {partitions:,} partitions. "
                f"Raise `memory`, or use fewer threads. {RESUME}"
            )
        buckets = max(_LEAST_BUCKETS, _BUCKETS_PER_PARTITION * partitions)
        return Shape(len(stage.parts), partitions, buckets, 2 * share)


def _alike(part: int, parts: range, others: range) -> range:
    """Those of the partitions of another wave that have any of the same hashes as this one."""
    place = part - parts.start
    return others[place * len(others) // len(parts) : -(-(place + 1) * len(others) // len(parts))]
