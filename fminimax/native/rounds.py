"""Run kernels in short rounds, so that Python is back in charge many times a second."""

import os
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from typing import Any

import numpy as np

from fminimax.compiler.abi import CHILDREN, EXTRA
from fminimax.control.budget import Budget
from fminimax.core import rules
from fminimax.errors import RuleError
from fminimax.native.arrays import enlarged, zeros
from fminimax.native.frames import (
    AT,
    BACK,
    CONTROL,
    DEEPEST,
    END,
    FIRST_FRAME,
    FRAME,
    LEFT,
    POSITIONS,
    ROUND_WORK,
    SIZE,
    STOP,
    TOP,
)
from fminimax.native.program import Program
from fminimax.packing.entries import Ints, Words

_FIRST_STACK_WORDS = 1 << 15


class Rounds:
    """Threads that work a round at a time. The budget of a round is tuned so that it lasts about `seconds`."""

    def __init__(self, threads: int, seconds: float) -> None:
        self.threads, self._seconds = threads, seconds
        self.control: Ints = np.zeros(CONTROL, np.int64)
        self._work = 16
        self._pool: ThreadPoolExecutor | None = None
        self._process = 0

    def round(self, calls: Sequence[Callable[[], int]], most: int | None = None) -> list[int]:
        """Make the calls at once, the first on this thread. Each sets STOP when it returns, and heeds it."""
        work, started = min(self._work, most or self._work), time.perf_counter()
        self.control[STOP], self.control[ROUND_WORK] = 0, work
        statuses = self.together(calls)
        spent = time.perf_counter() - started
        if spent > self._seconds or (work == self._work and not any(statuses)):
            self._work = max(1, min(4 * work, 1 << 22, int(work * self._seconds / max(spent, 1e-9))))
        return statuses

    def together(self, calls: Sequence[Callable[[], int]]) -> list[int]:
        if self.threads == 1 or len(calls) == 1:
            return [call() for call in calls]
        if self._pool is None or self._process != os.getpid():  # a pool's threads do not survive a fork
            self._pool, self._process = ThreadPoolExecutor(self.threads - 1), os.getpid()
        futures = [self._pool.submit(call) for call in calls[1:]]
        try:
            return [calls[0](), *(future.result() for future in futures)]
        finally:
            wait(futures)


def new_stack() -> Ints:
    stack = zeros(_FIRST_STACK_WORDS, huge=False)
    stack[SIZE] = len(stack)
    return stack


def deeper(stack: Ints, program: Program) -> Ints:
    """The same stack with twice the room."""
    program.budget.reserve(stack.nbytes)
    stack = enlarged(stack, 2 * len(stack))
    stack[SIZE] = len(stack)
    return stack


def plant(stack: Ints, roots: Words, frame: int = FRAME, extra: int = EXTRA) -> None:
    """Empty a stack, and make `roots` the children of its first frame."""
    first, stride = FIRST_FRAME + frame + CHILDREN, roots.shape[1] + extra
    end = first + len(roots) * stride
    stack[FIRST_FRAME:end] = 0
    stack[first:end].reshape(-1, stride)[:, :-extra] = roots.view(np.int64)
    stack[TOP], stack[FIRST_FRAME + BACK], stack[FIRST_FRAME + LEFT] = FIRST_FRAME, -1, len(roots)
    stack[FIRST_FRAME + AT], stack[FIRST_FRAME + END] = first, end


def recover(program: Program, code: int, stack: Ints, starts: dict[Any, Any]) -> None:
    """`Program.recover` for the position at the top of a stack. `starts` maps each root's state to the caller's."""
    entries = program.entries

    def state_at(top: int) -> Any:
        return entries.state(stack[stack[top + AT] : stack[top + AT] + entries.words].view(np.uint64))

    try:
        program.recover(code, state_at(int(stack[TOP])))
    except RuleError as error:
        trail, top = [], int(stack[TOP])
        while top >= 0:
            trail.append(state_at(top))
            top = int(stack[top + BACK])
        rules.located(error, program.game, starts[trail[-1]], trail[::-1])
        raise


class Counting:
    """The running totals of a `null_window.Searcher`."""

    def __init__(self, budget: Budget) -> None:
        self.budget: Budget | None = budget
        self.positions = self.cutoffs = self.table_hits = self.deepest = self.horizon = 0

    def collect(self, stack: Ints) -> None:
        """Take over what a kernel has counted."""
        positions, cutoffs, hits, deepest = stack[POSITIONS : DEEPEST + 1].tolist()
        stack[POSITIONS : DEEPEST + 1] = 0
        self.positions, self.cutoffs, self.table_hits = (
            self.positions + positions,
            self.cutoffs + cutoffs,
            self.table_hits + hits,
        )
        self.deepest = max(self.deepest, deepest)
