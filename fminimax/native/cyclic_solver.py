"""Drive the compiled exploration and retrograde analysis of a game whose positions repeat."""

from typing import Any

import numpy as np

from fminimax.algorithms.cycles import endless_reward
from fminimax.compiler.abi import FINISHED, NO_ROOM, PAUSED
from fminimax.control.tasks import in_background, wait_for
from fminimax.core import rules
from fminimax.errors import RuleError
from fminimax.native.arrays import enlarged, zeros
from fminimax.native.frames import (
    CAPACITY,
    EDGES,
    HEAD,
    ID_CAPACITY,
    MOST_EDGES,
    MOST_NODES,
    NODES,
    NUMBERED,
    ROOM,
    STEP,
)
from fminimax.native.growing_table import GrowingTable
from fminimax.native.linking import Kernel
from fminimax.native.program import Program
from fminimax.native.recoding import recoded
from fminimax.native.rounds import Rounds
from fminimax.packing.entries import Entries, Ints, ScoreCodec, Words

_MOST_NODES = 1 << 30  # twice a node's number fits in 32 bits
_FIRST_SIZE = 1 << 12
_PIECE = 1 << 20


class CyclicSolver:
    """Adds to a table all that is reachable from `starts` and not yet in it.

    The graph is as in `retrograde.Graph`, with the key of each node, and scores in place of values and plies. What has
    been listed of it, or found from it, is kept when the program is widened.
    """

    def __init__(self, program: Program, rounds: Rounds, starts: dict[Any, Any]) -> None:
        self._program, self._rounds, self._starts = program, rounds, starts
        self._counts = np.zeros(ROOM + 1, np.int64)
        self._form: tuple[Entries, ScoreCodec] | None = None  # of the keys, and of the scores and rewards
        self._results: tuple[Ints, Any] | None = None  # the value and the plies of each node

    def solve_into(self, table: GrowingTable) -> None:
        """Start, or carry on."""
        budget = self._program.budget
        budget.remedies -= {"prove", "workdir"}  # neither helps where positions repeat
        if self._form is None:
            self._begin(table)
        elif self._form != (table.entries, table.codec):
            self._carry_over(table, *self._form)
        self._form = table.entries, table.codec
        if self._results is None:
            self._explore(table)
            analyse = self._program.kernel("breadth_first.analyse", self._program.NO_RULES)
            with budget.in_one_turn():
                self._results = self._analysed(analyse, table)
            del self._first, self._scores, self._target, self._reward
        keys, (value, plies), step = self._listed_keys(table.entries), self._results, table.codec.step
        if not _fit(value, plies, step):
            self._program.widen_scores()
        with budget.in_one_turn():
            table.make_room(len(keys))
            for piece in _pieces(len(keys)):
                table.add(keys[piece], value[piece] * step - np.sign(value[piece]) * plies[piece])
                budget.tick(max(len(keys), table.count))

    def _begin(self, table: GrowingTable) -> None:
        size, roots = _FIRST_SIZE + len(self._starts), table.entries.keys(self._starts)
        self._keys, self._first, self._scores = zeros(size * roots.shape[1], np.uint64), zeros(size + 1), zeros(size)
        self._target, self._reward = zeros(size, np.int32), zeros(size * self._program.scoring.has_points)
        self._keys[: roots.size], self._counts[NODES] = roots.reshape(-1), len(roots)

    def _carry_over(self, table: GrowingTable, entries: Entries, codec: ScoreCodec) -> None:
        """Bring the graph from that form to the table's. Nothing changes until nothing more can fail."""
        program, old, words = self._program, self._listed_keys(entries), table.entries.words
        program.budget.reserve(8 * words * len(old))
        keys = zeros(len(self._keys) // entries.words * words, np.uint64)
        for piece in _pieces(len(old)):
            keys.reshape(-1, words)[: len(old)][piece] = recoded(program, entries.layout, old[piece])
            program.budget.check()
        if self._results is None:
            scores = self._scores[: self._counts[HEAD]]
            value, plies = _split(scores, codec.step)
            if not _fit(value := table.units(value, codec), plies, table.codec.step):
                program.widen_scores()
            scores[:] = value * table.codec.step - np.sign(value) * plies
            self._reward[: self._counts[EDGES]] *= table.codec.scale // codec.scale
        else:
            self._results = table.units(self._results[0], codec), self._results[1]
        self._keys = keys

    def _listed_keys(self, entries: Entries) -> Words:
        return self._keys.reshape(-1, entries.words)[: self._counts[NODES]]

    def _explore(self, table: GrowingTable) -> None:
        program, rounds, counts, words = self._program, self._rounds, self._counts, table.entries.words
        kernel, memory, budget = program.kernel("breadth_first.explore"), program.memory(), program.budget
        out, rounds.control[CAPACITY], rounds.control[STEP] = zeros(_FIRST_SIZE), table.capacity, table.codec.step
        numbers, counts[NUMBERED] = zeros(3 * len(self._scores) // 2 * words), 0
        while True:
            most_nodes, most_edges = len(self._scores), len(self._target)
            if most_nodes >> table.entries.payload_bits:  # a payload holds a node's number
                program.widen_scores()
            sizes = most_nodes, most_edges, len(numbers) // words, len(out)
            counts[[MOST_NODES, MOST_EDGES, ID_CAPACITY, ROOM]] = sizes
            graph = self._keys, self._first, self._scores, self._target, self._reward, program.scoring.has_points
            (status,) = rounds.round([kernel.bound(rounds.control, counts, table.words, numbers, memory, out, *graph)])
            budget.tick(max(int(counts[NODES]), table.count))
            if status == FINISHED:
                return
            if status not in (PAUSED, NO_ROOM):
                self._recover(status)
            elif status == NO_ROOM and most_nodes - counts[NODES] < len(out):
                if 2 * most_nodes > _MOST_NODES:
                    raise budget.out_of_memory()
                budget.reserve(numbers.nbytes)
                budget.hold(self._keys.nbytes + self._first.nbytes + self._scores.nbytes)
                self._keys, self._scores = _doubled(self._keys), _doubled(self._scores)
                self._first = enlarged(self._first, 2 * most_nodes + 1)
                numbers, counts[NUMBERED] = zeros(3 * most_nodes * words), 0
            elif status == NO_ROOM and most_edges - counts[EDGES] < len(out):
                budget.hold(self._target.nbytes + self._reward.nbytes)
                self._target, self._reward = _doubled(self._target), _doubled(self._reward)
            elif status == NO_ROOM:
                budget.reserve(out.nbytes)
                out = zeros(2 * len(out))

    def _analysed(self, analyse: Kernel, table: GrowingTable) -> tuple[Ints, Any]:
        program, nodes, edges = self._program, int(self._counts[NODES]), int(self._counts[EDGES])
        program.budget.reserve(4 * edges + 56 * nodes)
        (value, plies), stop = _split(self._scores[:nodes], table.codec.step), np.zeros(1, np.int64)
        call = analyse.bound(
            *(nodes, program.scoring.has_points, self._first, self._target, self._reward, value, plies),
            *(stop, zeros(nodes + 2), zeros(edges, np.int32), *(zeros(nodes, np.int32) for _ in range(5))),
        )
        try:
            wait_for(analysis := in_background(call), program.budget.check)
        finally:
            stop[0] = 1
        if (culprit := analysis.result()) >= 0:
            node = int(np.searchsorted(self._first[: nodes + 1], culprit, "right")) - 1
            raise endless_reward(program.game, self._state(node), self._state(self._target[culprit] >> 1))
        return value, plies

    def _recover(self, code: int) -> None:
        """`Program.recover` for the node at the head. A node's parent is the node whose edge first reached it."""
        program, node = self._program, int(self._counts[HEAD])
        try:
            program.recover(code, self._state(node))
        except RuleError as error:
            newest, trail = np.maximum.accumulate(self._target[: self._counts[EDGES]] >> 1), [node]
            while trail[-1] >= len(self._starts):
                edge = np.searchsorted(newest, np.int32(trail[-1]))
                trail.append(int(np.searchsorted(self._first[: node + 1], edge, "right")) - 1)
            states = [self._state(each) for each in reversed(trail)]
            rules.located(error, program.game, self._starts[states[0]], states)
            raise

    def _state(self, node: int) -> Any:
        entries = self._program.entries
        return entries.state(self._listed_keys(entries)[node])


def _split(scores: Ints, step: int) -> tuple[Ints, Any]:
    """The value and the plies of each score."""
    value = (scores + step // 2) // step
    return value, np.abs(scores - value * step).astype(np.int32)


def _fit(value: Ints, plies: Any, step: int) -> bool:
    """Whether these values and plies can be put together as scores."""
    return 2 * int(plies.max(initial=0)) < step and int(np.abs(value).max(initial=0)) * step < 1 << 62


def _pieces(count: int) -> list[slice]:
    return [slice(start, start + _PIECE) for start in range(0, count, _PIECE)]


def _doubled(array: Any) -> Any:
    return enlarged(array, 2 * len(array))
