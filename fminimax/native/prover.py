"""Drive the compiled proof search."""

import math
from contextlib import suppress
from typing import Any, NamedTuple

from fminimax.algorithms import null_window
from fminimax.algorithms.alphabeta import Found, claimed
from fminimax.algorithms.ordering import learns_order
from fminimax.compiler import entry_points
from fminimax.compiler.abi import CYCLE, FINISHED, MOST_UNITS, NO_ROOM, PAUSED, PROOF_EXTRA, PROOF_STEP, TOO_WIDE
from fminimax.control import machine
from fminimax.control.budget import Budget
from fminimax.core import rules
from fminimax.core.recursion import Circular
from fminimax.core.scores import BEST, WORST, Score, Scoring
from fminimax.game import Game
from fminimax.native import frames
from fminimax.native.arrays import zeros
from fminimax.native.frames import ANSWER, AT, CAPACITY, DEPTH, EFFORT_BITS, END, FIRST_FRAME, GOAL, SHARED, TOP
from fminimax.native.linking import prepare
from fminimax.native.program import Program, Widened
from fminimax.native.rounds import Counting, Rounds, deeper, new_stack, plant, recover
from fminimax.packing.entries import ScoreCodec

_ROUND_SECONDS = 0.02
_ALONE = 2048  # the positions that one thread searches before it wakes the others
_FIRST_CAPACITY = 1 << 16
# The visits at which the table doubles, for each slot. A small table is a quick one, and with `candidates` most
# positions are settled without being stored.
_VISITS_PER_SLOT, _WITH_CANDIDATES = 8, 32


class _Root(NamedTuple):
    """The position being proved, its representative, and what the claims say of its score."""

    state: Any
    image: Any
    low: Score
    high: Score


class CompiledProver(Counting):
    """A `null_window.Searcher` that searches to the end. Its table starts small, and grows with the work done."""

    def __init__(
        self, game: Game[Any, Any], state: Any, scoring: Scoring, table_bytes: int, threads: int | None, budget: Budget
    ) -> None:
        super().__init__(budget)
        self._table_bytes, self._rounds = table_bytes, Rounds(threads or machine.cores(), _ROUND_SECONDS)
        prepare("proof_search")
        roots = [rules.representative(game, state)]
        self._program = Program(game, entry_points.examine, roots, scoring, _payload, budget)
        self._root: _Root | None = None
        self._rates = zeros(1 << frames.RATE_BITS)
        self._rounds.control[frames.LEARNS] = learns_order(game)
        self._lowered: object = None  # what the kernel was made for
        self._form: object = None  # and the table

    def search(self, state: Any, depth: float, alpha: Score, beta: Score) -> Found:
        program = self._program
        if alpha != (beta[0], beta[1] - 1):
            return Found(null_window.exact_score(self, state, WORST, BEST, program.scoring))
        program.budget = self.budget or Budget()
        if self._root is None or self._root.state is not state:
            outcome = rules.outcome(program.game, state)
            limits = claimed(program.game, state, program.scoring) if outcome is None else ((outcome, 0), (outcome, 0))
            self._root = _Root(state, rules.representative(program.game, state), *limits)
        root = self._root
        if not root.low < beta <= root.high:
            return Found(root.low if root.low >= beta else root.high)
        while True:
            with suppress(Widened):
                program.cover([root.image])
                if self._lowered is not program.lowered:
                    self._set_up()
                bound = self._test({root.image: state}, self._goal(beta))
                return Found(ScoreCodec(PROOF_STEP, program.scale, program.infinity).score(bound))

    def _set_up(self) -> None:
        program = self._program
        self._kernel, self._entries = program.kernel("proof_search.prove"), program.entries
        if self._form != program.form:
            self._new_table()
        self._stacks = [new_stack() for _ in range(self._rounds.threads)]
        self._memories = [program.memory() for _ in self._stacks]
        self._lowered, self._form = program.lowered, program.form
        self._bind()

    def _new_table(self) -> None:
        program, control = self._program, self._rounds.control
        spare = min(self._entries.payload_bits, 61) - _payload(program.value_bits, program.plies_bits)
        control[frames.PLIES_BITS] = plies_bits = (
            min(24, program.plies_bits + 1 + spare // 2) if program.scoring.has_plies else 1
        )
        control[frames.VALUE_BITS] = min(32, self._entries.payload_bits - EFFORT_BITS - 1 - plies_bits)
        control[frames.HAS_PLIES] = program.scoring.has_plies
        self._most_capacity = max(2, self._table_bytes // (16 * self._entries.words) * 2)
        control[CAPACITY] = min(_FIRST_CAPACITY, self._most_capacity)
        self._table, self._busy = zeros(int(control[CAPACITY]) * self._entries.words), zeros(frames.BUSY_SLOTS)
        self._work_before = self.positions

    def _bind(self) -> None:
        shared = self._rounds.control, self._table
        own = zip(self._memories, self._stacks, strict=True)
        self._calls = [self._kernel.bound(*shared, *arrays, self._busy, self._rates, 0, 0) for arrays in own]

    def _goal(self, goal: Score) -> int:
        """The least score, as a number, that reaches `goal`."""
        units, infinity = goal[0] * self._program.scale, self._program.infinity
        if 0 < infinity <= abs(units):  # native code has no finite value so large, and traps if it meets one
            sign = 1 if units > 0 else -1
            return sign * infinity * PROOF_STEP + (int(goal[1]) if abs(units) == math.inf else -sign * null_window.FAR)
        if abs(units) > 2 * MOST_UNITS:
            self._program.widen_scores(infinite=abs(units) == math.inf)
        whole: int = math.ceil(units)
        return whole * PROOF_STEP + (int(goal[1]) if whole == units else -null_window.FAR)

    def _test(self, starts: dict[Any, Any], goal: int) -> int:
        program, rounds, control = self._program, self._rounds, self._rounds.control
        root, begun, working = self._entries.keys(starts), self.positions, 0
        while True:
            wanted = rounds.threads if self.positions - begun >= _ALONE else 1
            for stack in self._stacks[working:wanted]:
                plant(stack, root, extra=PROOF_EXTRA)
                stack[FIRST_FRAME + GOAL] = goal
            if wanted > max(working, 1):
                self._busy[:] = 0
            working, control[SHARED], control[frames.HORIZON] = wanted, wanted > 1, self.horizon
            statuses = rounds.round(self._calls[:working], _ALONE if working < rounds.threads else None)
            self._tell_open_moves(working)
            for thread, status in enumerate(statuses):
                stack = self._stacks[thread]
                self.collect(stack)
                program.budget.tick(self.positions, int(stack[stack[TOP] + DEPTH]))
                if status == FINISHED:
                    return int(stack[ANSWER])
                if status == CYCLE:
                    raise Circular(next(iter(starts)))
                if status == NO_ROOM:
                    self._stacks[thread] = deeper(stack, program)
                    self._bind()
                elif status == TOO_WIDE:
                    program.widen_scores()
                elif status != PAUSED:
                    recover(program, status, stack, starts)
            self._grow()

    def _tell_open_moves(self, working: int) -> None:
        """The root's frame follows the first one. The thread that is furthest through it speaks for all."""
        if self._program.budget.findings and self._root:
            inside = [stack[stack[FIRST_FRAME + END] :] for stack in self._stacks[:working] if stack[TOP] > FIRST_FRAME]
            if left := [int(frame[END] - frame[AT]) // (self._entries.words + PROOF_EXTRA) for frame in inside]:
                self._program.budget.tell_open_moves(self._root.state, min(left))

    def _grow(self) -> None:
        control, words = self._rounds.control, self._entries.words
        capacity = int(control[CAPACITY])
        visits = _WITH_CANDIDATES if self._program.game.candidates else _VISITS_PER_SLOT
        if capacity == self._most_capacity or self.positions - self._work_before < visits * capacity:
            return
        wanted = min(2 * capacity, self._most_capacity)
        if 8 * words * wanted > self._program.budget.room():
            self._most_capacity = capacity
            return
        self._program.budget.hold(8 * words * (wanted - capacity))
        old, self._table, control[CAPACITY] = self._table, zeros(wanted * words), wanted
        self._bind()
        self._kernel(control, self._table, 0, 0, 0, 0, old, capacity)


def _payload(value_bits: int, plies_bits: int) -> int:
    return value_bits + plies_bits + 2 + EFFORT_BITS
