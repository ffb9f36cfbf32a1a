"""Drive the compiled depth-limited search."""

from collections import OrderedDict
from copy import copy
from threading import Lock
from typing import Any

import numpy as np

from fminimax.algorithms.alphabeta import Found
from fminimax.algorithms.ordering import learns_order
from fminimax.compiler import entry_points
from fminimax.compiler.abi import FINISHED, NO_ROOM, PAUSED, REAL_EXTRA
from fminimax.control.budget import MOST_PLIES, Budget
from fminimax.control.engine_choice import NO_TIME
from fminimax.control.tasks import checked_by
from fminimax.core.scores import Score, Scoring
from fminimax.errors import EngineError
from fminimax.game import Game
from fminimax.introspection.fingerprints import Surroundings
from fminimax.native import frames
from fminimax.native.arrays import zeros
from fminimax.native.frames import ALPHA, ANSWER, CAPACITY, DEPTH, FIRST_FRAME, GOAL, SCORE, SEARCH_FRAME, TOP
from fminimax.native.linking import prepare
from fminimax.native.program import Program, Widened
from fminimax.native.rounds import Counting, Rounds, deeper, new_stack, plant, recover

_ROUND_SECONDS = 0.001  # so the clock is read a thousand times a second
_FIRST_CAPACITY, _MOST_CAPACITY = 1 << 17, 1 << 23
_MOST_KEPT = 8
_READ = "moves", "play", "outcome", "again", "reward", "priority", "heuristic"

# The code of the last few games searched, so that a timed search need not compile. Code has its constants built in, so
# it is used again only while all that the rules can reach is as it was.
_kept: OrderedDict[int, tuple[Program, Surroundings]] = OrderedDict()
_lock = Lock()


def searcher(game: Game[Any, Any], state: Any, budget: Budget, may_compile: bool) -> "CompiledSearcher":
    """A compiled searcher. Raises EngineError if that would mean compiling and `may_compile` forbids it."""
    with _lock:
        program, before = _kept.get(id(game), (None, None))
    with checked_by(budget.check_if_due):
        now = Surroundings(game, _READ, [game.initial, state]) if program or may_compile else None
    if program is not None and before == now:
        program = copy(program)
    elif may_compile:
        prepare("depth_limited", "solve_table")
        program = Program(game, entry_points.evaluate, [state], Scoring.of(game), lambda *bits: 0, budget)
    else:
        raise EngineError(NO_TIME)
    assert now
    program.budget, program.may_compile = budget, may_compile
    return CompiledSearcher(program, now)


class CompiledSearcher(Counting):
    """A `null_window.Searcher` with a depth limit, on one thread."""

    def __init__(self, program: Program, surroundings: Surroundings) -> None:
        super().__init__(program.budget)
        self._program, self._rounds = program, Rounds(1, _ROUND_SECONDS)
        self._surroundings, self._rates = surroundings, zeros(1 << frames.RATE_BITS)
        self._rounds.control[frames.LEARNS] = learns_order(program.game)
        self._is_ready, self._is_new = False, not program.is_lowered

    def search(self, state: Any, depth: float, alpha: Score, beta: Score) -> Found:
        while True:
            try:
                self._program.cover([state])
                if not self._is_ready:
                    self._prepare()
                return self._search(state, int(min(depth, 2 * MOST_PLIES)), alpha, beta)
            except Widened:
                self._is_ready, self._is_new = False, True

    def _prepare(self) -> None:
        """Compile if need be, and try new code on the sample, so that it is not widened during a timed search."""
        program = self._program
        self._kernel, self._entries = program.kernel("depth_limited.search"), program.entries
        self._memory, self._stack = program.memory(), new_stack()
        self._rounds.control[frames.HAS_PLIES] = program.scoring.has_plies
        self._new_table(_FIRST_CAPACITY)
        if self._is_new:
            program.rehearse()
            _keep(program, self._surroundings)
        self._is_ready, self._is_new = True, False

    def _new_table(self, capacity: int) -> None:
        self._rounds.control[CAPACITY] = capacity
        self._table = zeros(capacity * (self._entries.words + frames.SEARCH_EXTRA))
        self._call = self._kernel.bound(self._rounds.control, self._table, self._memory, self._stack, self._rates)

    def _search(self, state: Any, depth: int, alpha: Score, beta: Score) -> Found:
        program, control = self._program, self._rounds.control
        plant(self._stack, self._entries.keys([state]), SEARCH_FRAME, REAL_EXTRA)
        self._stack[FIRST_FRAME + GOAL] = depth + 1
        self._stack.view(np.float64)[FIRST_FRAME + ALPHA : FIRST_FRAME + ALPHA + 4] = (*alpha, *beta)
        while True:
            (status,), stack = self._rounds.round([self._call]), self._stack
            self.collect(stack)
            program.budget.tick(self.positions, int(stack[stack[TOP] + DEPTH]))
            if status == FINISHED:
                value, haste = stack.view(np.float64)[FIRST_FRAME + SCORE : FIRST_FRAME + SCORE + 2].tolist()
                sure = int(stack[ANSWER])
                score = int(value) if value.is_integer() and abs(value) < 1 << 52 else value, int(haste)
                return Found(score, None, bool(sure & frames.SURE_LOW), bool(sure & frames.SURE_HIGH))
            if status == NO_ROOM:
                self._stack = deeper(stack, program)
                self._call = self._kernel.bound(control, self._table, self._memory, self._stack, self._rates)
            elif status != PAUSED:
                recover(program, status, stack, {state: state})
            elif control[CAPACITY] < min(_MOST_CAPACITY, self.positions // 16):
                self._new_table(8 * int(control[CAPACITY]))


def _keep(program: Program, surroundings: Surroundings) -> None:
    kept = copy(program)
    kept.budget = Budget()
    with _lock:
        _kept[id(program.game)] = kept, surroundings
        _kept.move_to_end(id(program.game))
        while len(_kept) > _MOST_KEPT:
            _kept.popitem(last=False)
