"""Value a graph with cycles from its forward edges alone, so that they can be streamed and shared among threads.

A sweep reads the record of every undecided node. It decides a node when all its children are decided, or when it has a
win that no undecided child can better. The absolute value of a score is called its stake: it is greater for a greater
value and, among equal values, for fewer plies. Each move takes one from the stake. So no undecided node can turn out
to have a greater stake than those that the last sweep saw, and each sweep lowers that bound. What is undecided when it
reaches 0 is a draw.

Where no player moves twice in a row, only a lost child gives a win. Every second sweep then looks for losses alone,
which takes a glance at each record.

A reward can raise a stake. So in a game that has them, sweeps at first decide only nodes whose children all are.

Each sweep costs as much as the edges that are left. When they are few, or stop shrinking, `retrograde` finishes the job
in linear time, provided that they fit in memory.
"""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from fminimax.compiler.abi import UNBOUNDED
from fminimax.control.budget import Budget
from fminimax.control.memory import in_bytes
from fminimax.control.tasks import in_background, wait_for
from fminimax.errors import LimitError
from fminimax.game import Game
from fminimax.native.arrays import zeros
from fminimax.native.kernels.graph_abi import HEADER, MOST_SCORE, STAKE, STEP
from fminimax.native.linking import link, prepare
from fminimax.native.program import Program
from fminimax.native.score_codes import ScoreCodes, too_wide
from fminimax.packing.entries import Ints

Block = NDArray[np.int32]

_FEW_WORDS = 1 << 16
_PATIENCE = 64  # sweeps for each thread in which the edges should halve: `retrograde` takes about as long
_CACHE_BYTES = 16 << 20
_PIECE = 1 << 18


class Totals(NamedTuple):
    """What a sweep has left, the nodes that it has decided, and the greatest stake that an undecided one may have."""

    words: int = 0
    nodes: int = 0
    rewards: int = 0  # the edges that earn one
    decided: int = 0
    stake: int = 0

    @classmethod
    def of(cls, parts: Iterable["Totals"]) -> "Totals":
        words, nodes, rewards, decided, stakes = zip(cls(), *parts, strict=True)
        return cls(sum(words), sum(nodes), sum(rewards), sum(decided), max(stakes))


class Goal(NamedTuple):
    """A sweep decides each node whose children all are, and each whose best move is `enough`, unless that is None.

    The scores keep their haste if it `counts_plies`.
    """

    enough: int | None
    counts_plies: bool


class Swept(NamedTuple):
    """The nodes of one block that a sweep has decided, and their scores."""

    totals: Totals
    nodes: NDArray[np.int32]
    scores: Ints


class Edges(Protocol):
    """The blocks of a graph, wherever they are kept, and the number of `threads` that sweep them."""

    threads: int

    def sweep(self, goal: Goal) -> Totals:
        """Sweep them all, and note in the graph's codes what has been decided."""

    def blocks(self) -> Iterator[Block]:
        """Each of them, in the same order every time."""

    def make_room(self, size: int) -> bool:
        """Whether so many bytes of memory may be taken."""


class RewardOnCycle(Exception):
    """The arguments are the nodes at the two ends of an edge that earns a reward and lies on a cycle."""


class TooLarge(Exception):
    """Rewards are left that only `retrograde` can value. The argument is the bytes that it would need."""

    def as_limit(self, copies: int, held: int, advice: str) -> LimitError:
        """The error for the user, whose `memory` is for so many `copies`, and of which the job has `held` some."""
        return LimitError(
            f"Some moves earn a reward and lead to positions that can repeat, and valuing those needs a `memory` of "
            f"about {in_bytes(copies * (self.args[0] + held))}. Raise it, or solve in a `workdir` with a `stage` that "
            f"rises with every move that earns a reward. {advice}".strip()
        )


def compile_sweeps(program: Program) -> None:
    """Link the kernels now, so that the time counts as the program's compiling time."""
    prepare("sweeps")
    for name in "sweep", "find_losses", "renumber", "unpack", "analyse":
        program.kernel(f"sweeps.{name}", program.NO_RULES)


def sweep(block: Block, rewarded: bool, codes: NDArray[Any], scores: Ints, goal: Goal) -> Swept:
    """Sweep one block. What is left of it moves to its beginning."""
    most = len(block) // HEADER
    nodes, verdicts, counts = np.empty(most, np.int32), np.empty(most, np.int64), np.empty(STAKE + 1, np.int64)
    graph = block, len(block), rewarded, codes, codes.itemsize, scores
    if goal.enough is None:
        count = link("sweeps.find_losses", "")(*graph, nodes, verdicts)
        totals = Totals(len(block), decided=count, stake=int(np.abs(verdicts[:count]).max(initial=1)) - 1)
    else:
        link("sweeps.sweep", "")(*graph, *goal, len(codes) * (codes.nbytes > _CACHE_BYTES), nodes, verdicts, counts)
        totals = Totals(*counts.tolist())
    return Swept(totals, nodes[: totals.decided].copy(), verdicts[: totals.decided].copy())


class Valuation:
    """Decides every node of one graph. If it is interrupted, `run` carries on.

    stake: the greatest that an undecided node may have, if that is known.
    """

    def __init__(
        self, edges: Edges, codes: ScoreCodes, game: Game[Any, Any], budget: Budget, stake: int = UNBOUNDED
    ) -> None:
        self._edges, self._codes, self._budget = edges, codes, budget
        self._rewarded, self._alternates = game.reward is not None, game.again is None
        self._counts_plies = not self._rewarded
        self._loss_stake = UNBOUNDED if self._rewarded else stake  # the most that can be gained, plus 1, from a child
        self._round = 0

    def run(self) -> None:
        """Raises RewardOnCycle or TooLarge."""
        halved_at, halved_to = self._round, UNBOUNDED
        while True:
            left = self._sweep(max(1, self._loss_stake - 1))
            self._budget.decided = 1 - left.nodes / max(1, self._codes.count)
            if not left.nodes or (self._counts_plies and left.stake <= 0):
                return self._codes.draw_the_rest()
            if 2 * left.words <= halved_to:
                halved_at, halved_to = self._round, left.words
            is_stuck = not (self._counts_plies or left.decided)
            if is_stuck or left.words < _FEW_WORDS or self._round - halved_at > _PATIENCE * self._edges.threads:
                size = 8 * left.words + (20 + 8 * self._rewarded) * left.nodes + 4 * self._codes.count
                if self._edges.make_room(size):
                    return self._analyse(left)
                if is_stuck and left.rewards:
                    raise TooLarge(size)
            if self._counts_plies and self._alternates:
                self._loss_stake = min(self._loss_stake - 2, max(left.stake, self._sweep(None).stake))
            elif self._counts_plies or is_stuck:
                self._loss_stake, self._counts_plies = left.stake, True

    def _sweep(self, enough: int | None) -> Totals:
        self._budget.round = self._round + 1
        totals = self._edges.sweep(Goal(enough, self._counts_plies))
        self._round += 1
        return totals

    def _analyse(self, left: Totals) -> None:
        """Give the undecided nodes to `retrograde`."""
        codes, count, needs_components = self._codes, left.nodes, not self._counts_plies
        places, nodes, done = zeros(codes.count, np.int32, huge=False), zeros(count, np.int32), 0
        for block in self._edges.blocks():
            done = link("sweeps.renumber", "")(block, len(block), places, nodes, done)
        edges = (left.words - HEADER * count) // (1 + self._rewarded)
        first, target, value, plies = zeros(count + 1), zeros(edges, np.int32), zeros(count), zeros(count, np.int32)
        graph = first, target, zeros(edges * needs_components), value, plies
        decided = codes.codes, codes.codes.itemsize, codes.scores
        for block in self._edges.blocks():
            link("sweeps.unpack", "")(block, len(block), self._rewarded, *decided, not needs_components, places, *graph)
        del places
        stop = np.zeros(1, np.int64)
        work = stop, zeros(count + 2), zeros(edges, np.int32), *(zeros(count, np.int32) for _ in range(5))
        try:
            analysis = in_background(link("sweeps.analyse", "").bound(count, needs_components, *graph, *work))
            wait_for(analysis, self._budget.check)
        finally:
            stop[0] = 1
        if (culprit := analysis.result()) >= 0:
            place = np.searchsorted(first, culprit, "right") - 1
            raise RewardOnCycle(int(nodes[place]), int(nodes[target[culprit] >> 1]))
        if 2 * plies.max() >= STEP or max(value.max(), -value.min()) >= MOST_SCORE // STEP:
            raise too_wide()
        for start in range(0, count, _PIECE):
            piece = slice(start, start + _PIECE)
            codes.decide(nodes[piece], value[piece] * STEP - np.sign(value[piece]) * plies[piece])
