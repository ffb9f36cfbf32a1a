"""Drive the compiled fold."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np

from fminimax.algorithms.chance import TOLERANCE
from fminimax.compiler import entry_points
from fminimax.compiler.abi import CYCLE, EXTRA, FINISHED, NO_ROOM, PAUSED, TOO_WIDE
from fminimax.control import machine
from fminimax.control.budget import Budget
from fminimax.core import rules
from fminimax.core.scores import Scoring
from fminimax.errors import EngineError
from fminimax.game import Game
from fminimax.native.chance_solver import ChanceSolver
from fminimax.native.cyclic_solver import CyclicSolver
from fminimax.native.frames import CAPACITY, DEPTH, HAS_PLIES, POSITIONS, QUOTA, STATUS, STEP, TOP
from fminimax.native.growing_table import GrowingTable
from fminimax.native.linking import prepare
from fminimax.native.program import Program, Widened
from fminimax.native.rounds import Rounds, deeper, new_stack, plant, recover
from fminimax.packing.packed_scores import PackedScores
from fminimax.packing.table import Table

_WALKERS = 8  # to a thread
_ROUND_SECONDS = 0.05


class CompiledSolver:
    """Finds the scores of `known` and of all that is reachable from `roots`.

    It keeps its finished work when the program is widened, and when the budget ends its turn.
    """

    def __init__(
        self,
        game: Game[Any, Any],
        roots: Sequence[Any],
        known: Table,
        threads: int | None,
        budget: Budget,
        tolerance: float = TOLERANCE,
    ) -> None:
        if game.chance and known:
            raise EngineError("In a game with `chance`, only the Python engine takes `known`.")
        prepare("solve_table", *ChanceSolver.KERNELS if game.chance else ["negamax"])
        self._make_cycles = partial(ChanceSolver, tolerance=tolerance) if game.chance else CyclicSolver
        self._starts, self._known = {rules.representative(game, root): root for root in roots}, known
        layout, scoring = known.packed.layout if known.packed else None, Scoring.of(game)
        self._program = Program(
            game, entry_points.expand, list(self._starts), scoring, score_bits, budget, layout, remembers=not known
        )
        self._rounds = Rounds(threads or machine.cores(), _ROUND_SECONDS)
        self._table: GrowingTable | None = None
        self._cycles: CyclicSolver | None = None

    def solve(self) -> PackedScores:
        """Start, or carry on."""
        program = self._program
        while True:
            with suppress(Widened):
                program.cover(list(self._starts))
                if self._cycles is None:
                    folds = not (program.repeats or program.game.chance)
                    if folds and _fold(program, self._rounds, self._current_table(), self._starts):
                        return self._current_table().frozen()
                    program.repeats = True
                    program.remember()
                    self._cycles = self._make_cycles(
                        program, self._rounds, self._starts, self._current_table().frozen()
                    )
                    self._table = None
                return self._cycles.solve()

    def _current_table(self) -> GrowingTable:
        if self._table is None or self._table.form != self._program.form:
            table = GrowingTable(self._program, self._rounds)
            if self._table:
                self._program.budget.reserve(self._table.count * table.entries.words * 8)
            table.add_known(Table(packed=self._table.frozen()) if self._table else self._known)
            self._table = table
        return self._table


def score_bits(value_bits: int, plies_bits: int) -> int:
    return value_bits + plies_bits + 2


def _fold(program: Program, rounds: Rounds, table: GrowingTable, starts: dict[Any, Any]) -> bool:
    """Fill the table. False means that a cycle was met; what is in the table by then is right."""
    kernel, control, roots = program.kernel("negamax.fold"), rounds.control, table.entries.keys(starts)
    stacks = [new_stack() for _ in range(rounds.threads * _WALKERS)]
    for walker in range(len(stacks)):
        while len(stacks[walker]) < 2 * (roots.size + EXTRA * len(roots)):
            stacks[walker] = deeper(stacks[walker], program)
        plant(stacks[walker], np.roll(roots, walker * len(roots) // len(stacks), axis=0))
    memories = [program.memory() for _ in range(rounds.threads)]
    control[STEP], control[HAS_PLIES] = table.codec.step, program.scoring.has_plies
    while True:
        table.make_room(table.capacity // 50 + len(stacks))
        room = min(table.room, (program.budget.limit or table.room) + len(stacks))
        control[CAPACITY], control[QUOTA] = table.capacity, max(1, room // len(stacks))
        addresses = np.array([stack.ctypes.data for stack in stacks], np.uint64)
        shared = control, table.words
        rounds.round(
            [kernel.bound(*shared, own, addresses, at * _WALKERS, _WALKERS) for at, own in enumerate(memories)]
        )
        for stack in stacks:
            table.count += int(stack[POSITIONS])
            stack[POSITIONS] = 0
        program.budget.tick(table.count, int(stacks[0][stacks[0][TOP] + DEPTH]))
        for stack in stacks:
            status = int(stack[STATUS])
            if status in (FINISHED, CYCLE):
                return status == FINISHED
            if status == TOO_WIDE:
                program.widen_scores()
            if status not in (PAUSED, NO_ROOM):
                recover(program, status, stack, starts)
        if stacks[0][STATUS] == NO_ROOM:
            stacks[0] = deeper(stacks[0], program)
            stacks[0][STATUS] = PAUSED
