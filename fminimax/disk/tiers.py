"""Value one tier: a stage whose positions lead to each other. It is swept in rounds, as `native.sweeps` describes."""

from collections.abc import Iterable, Iterator
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np

from fminimax.control.memory import in_bytes
from fminimax.disk import tier_tasks
from fminimax.disk.stages import Stage, Stages
from fminimax.disk.steps import Steps, Task
from fminimax.disk.tasks import KEYS
from fminimax.disk.tier_tasks import NODES, SCORES
from fminimax.disk.work_files import RESUME, named
from fminimax.errors import LimitError
from fminimax.game import Game
from fminimax.native.kernels.graph_abi import MOST_NODES
from fminimax.native.score_codes import ScoreCodes
from fminimax.native.sweeps import Block, Goal, RewardOnCycle, TooLarge, Totals, Valuation

CODE_BYTES = 2  # of memory for each position: one for its code, and as much again for the tasks

_LEAST_WORDS, _MOST_WORDS = 1 << 16, 1 << 23  # that a task takes, unless its memory allows fewer
_TASKS_PER_THREAD = 2
_BYTES_PER_WORD = 32  # a task holds its blocks twice and what it decides, in half of its memory


def check_fits(steps: Steps, stage: Stage) -> None:
    """Refuse a tier whose positions are too many to value, as soon as so many have been listed."""
    if stage.positions > MOST_NODES:
        raise LimitError(
            f"Over {MOST_NODES:,} positions have the same stage, which is the most that a solve takes. Give the game "
            "a `stage` that divides them, such as the number of pieces captured."
        )
    if CODE_BYTES * stage.positions > steps.runner.memory:
        raise LimitError(
            f"{stage.positions:,} positions have the same stage, and valuing them needs a `memory` of at least "
            f"{in_bytes(CODE_BYTES * stage.positions * steps.runner.copies)}. Raise it. {RESUME}"
        )


class Tier:
    """It is the `sweeps.Edges` of one stage. The caller holds the codes, which a resumed run reads together again."""

    def __init__(self, steps: Steps, stages: Stages, number: int, game: Game[Any, Any]) -> None:
        self._steps, self._stages, self._number, self._game = steps, stages, number, game
        self._job, self._stage, self._round = steps.job, stages[number], 0
        self._codes, self.threads = ScoreCodes(self._stage.positions), steps.runner.width
        self._blocks: dict[str, int] = {}  # the words in each file
        self._decided: list[str] = []

    def settle(self, kind: str) -> str:
        """Write the codes of all its positions, given later stages' answers in `kind`. Returns their type.

        Raises RewardOnCycle, with keys for its arguments.
        """
        code_type = self._steps.once(named("settled", self._number), partial(self._settle, kind))
        self._steps.discard([*self._blocks, *self._decided])
        return str(code_type)

    def sweep(self, goal: Goal) -> Totals:
        steps, codes, self._round = self._steps, self._codes, self._round + 1
        place, name = (self._number, self._round), named("codes", self._number, self._round)
        groups = _grouped(self._blocks, steps.once(named("round", *place), self._words_for_a_task))
        task = partial(tier_tasks.sweep_blocks, goal=goal, code_type=codes.codes.dtype.name)
        work = {at: partial(task, place=(*place, at), names=names) for at, names in enumerate(groups)}
        self._job.at_hand[name] = codes.in_use, codes.scores
        if steps.runner.is_cluster and len(work) > 1 and not self._was_begun(self._round + 1):
            steps.budget.written += self._job.parts.write(name, [codes.scores, codes.in_use])
        totals = {}
        for at, (counts, size), is_new in steps.results(named("swept", *place), work):
            totals[at] = Totals(*counts)
            steps.budget.written += size * is_new
            if goal.enough is not None:
                steps.discard(groups[at])
        del self._job.at_hand[name]
        steps.discard([name])
        if goal.enough is not None:
            self._blocks = {named("edges", *place, at): totals[at].words for at in work}
        self._note_decided(work)
        return Totals.of(totals.values())

    def blocks(self) -> Iterator[Block]:
        return (tier_tasks.read_block(self._job, name) for name in self._blocks)

    def make_room(self, size: int) -> bool:
        """A run that went on sweeping from here has deleted these blocks, so a resumed one must do the same."""
        return size + self._codes.size <= self._steps.runner.memory and not self._was_begun(self._round + 1)

    def _settle(self, kind: str) -> str:
        self._link(kind)
        codes = self._codes
        try:
            Valuation(self, codes, self._game, self._steps.budget).run()
        except RewardOnCycle as found:
            raise RewardOnCycle(*map(self._key, found.args)) from None
        except TooLarge as error:
            raise error.as_limit(self._steps.runner.copies, codes.size, RESUME) from None
        sections = [codes.scores, *(codes.codes[first:end] for first, end in pairwise(self._stage.bases))]
        self._steps.budget.written += self._job.parts.write(named("codes", self._number), sections)
        return str(codes.codes.dtype.name)

    def _link(self, kind: str) -> None:
        steps, stage, number, work = self._steps, self._stage, self._number, dict[int, Task]()
        for wave, following in zip(stage.waves, [*stage.waves[1:], stage.waves[-1]], strict=True):
            bases = {part: stage.bases[part] for part in (*wave.parts, *following.parts)}
            task = partial(tier_tasks.link_partition, stage=number, bases=bases, kind=kind)
            work |= {
                part: partial(task, part=part, batches=self._stages.inquiries(number, part)) for part in wave.parts
            }
        words = {}
        for part, (words[part], size), is_new in steps.results(named("linked", number), work):
            steps.budget.written += size * is_new
            steps.discard([named("links", number, part, batch) for batch in range(len(stage.inquiries[part]))])
        steps.discard([named("answers", number, part) for wave in stage.waves[1:] for part in wave.parts])
        self._blocks = {named("edges", number, 0, part): words[part] for part in work}
        self._note_decided(work)

    def _note_decided(self, tasks: Iterable[int]) -> None:
        for at in tasks:
            self._decided.append(name := named("decided", self._number, self._round, at))
            self._codes.decide(
                self._job.parts.read(name, NODES, np.int32), self._job.parts.read(name, SCORES, np.int64)
            )
            self._steps.budget.poll()

    def _words_for_a_task(self) -> int:
        runner = self._steps.runner
        even = max(_LEAST_WORDS, sum(self._blocks.values()) // (_TASKS_PER_THREAD * runner.width))
        return min(even, _MOST_WORDS, runner.allowance // _BYTES_PER_WORD)

    def _was_begun(self, round_: int) -> bool:
        return named("round", self._number, round_) in self._steps.journal.results

    def _key(self, node: int) -> Any:
        part, place = self._stage.place_of(node)
        keys = self._job.parts.read(named("nodes", self._number, part), KEYS, np.uint64)
        return keys.reshape(-1, self._job.native.words)[place].copy()


def _grouped(blocks: dict[str, int], most: int) -> list[list[str]]:
    """The names of some blocks, in groups of at most so many words where that can be done."""
    groups: list[list[str]] = []
    room = -1
    for name, words in blocks.items():
        if words > room:
            groups.append([])
            room = max(most, words)
        groups[-1].append(name)
        room -= words
    return groups
