"""Which engine runs a job. Every verb follows this one policy.

"auto" gives Python a short trial, since compiling takes seconds. A job that outgrows the trial starts again compiled,
and if the compiler refuses it, again in Python.
"""

import sys
from collections.abc import Callable
from enum import Enum, auto
from importlib import import_module
from types import ModuleType
from typing import Any, TypeVar

from fminimax.control.budget import Budget, TrialOver
from fminimax.control.extras import compiled_engine, why_no_compiler
from fminimax.errors import EngineError
from fminimax.results import Engine, Stats

T = TypeVar("T")

SMALL_JOB = "The job was too small to be worth compiling."
NO_TIME = "Compiling would eat into the time budget. Ask for the compiled engine to compile before the clock starts."

_TRIAL_POSITIONS, _TRIAL_SECONDS = 20_000, 1.0


class Phase(Enum):
    TRIAL = auto()
    COMPILED = auto()
    PYTHON = auto()


class EngineChoice:
    """The engine of one job, or of a series of questions that share a trial.

    is_timed: "auto" then uses code that is compiled already, but compiles none.
    reason:   why "auto" is in Python, for `Stats`.
    """

    def __init__(self, engine: Engine, is_timed: bool = False) -> None:
        self.asked, self.may_compile = engine, not (is_timed and engine == "auto")
        self._trial_seconds = _TRIAL_SECONDS
        if engine != "auto":
            self.enter(Phase.PYTHON if engine == "python" else Phase.COMPILED)
        elif self.may_compile:
            self.enter(Phase.TRIAL, SMALL_JOB)
        elif "fminimax.native" in sys.modules:
            self.enter(Phase.COMPILED)
        else:
            self.enter(Phase.PYTHON, why_no_compiler() or NO_TIME)

    def enter(self, phase: Phase, reason: str | None = None) -> None:
        """Change the engine, and let go of what was kept for the last one."""
        self.phase, self.reason = phase, reason
        self._kept: Any = None

    def kept(self, make: Callable[[], T]) -> T:
        """The result of `make`, such as a searcher with its table. It is made once, and again if the engine changes."""
        self._kept = self._kept or make()
        return self._kept  # type: ignore[no-any-return]

    def run(self, work: Callable[[ModuleType | None], T], budget: Budget, known: int = 0) -> T:
        """Do `work`, which is given the compiled engine, or None for Python. It starts again at each change of engine.

        known: positions that the job begins with, which do not count against the trial.
        """
        try:
            if self.phase is Phase.TRIAL:
                started = budget.seconds
                try:
                    budget.trial = known + _TRIAL_POSITIONS, started + self._trial_seconds
                    return work(None)
                except TrialOver:
                    self.enter(Phase.COMPILED)
                finally:
                    budget.trial, self._trial_seconds = None, self._trial_seconds - (budget.seconds - started)
            if self.phase is Phase.COMPILED:
                try:
                    return work(self._load(budget))
                except EngineError as error:
                    if self.asked == "compiled":
                        raise
                    self.enter(Phase.PYTHON, str(error))
                    budget.remedies.discard("workdir")  # it needs the compiled engine
            return work(None)
        except MemoryError:
            raise budget.out_of_memory() from None

    def stats(self, budget: Budget, positions: int, **counts: int) -> Stats:
        """What a job cost that has just been run."""
        engine = "compiled" if self.phase is Phase.COMPILED else "python"
        return Stats(engine, positions, budget.seconds, budget.compile_seconds, reason=self.reason, **counts)

    def _load(self, budget: Budget) -> ModuleType:
        """Import the compiled engine, without charging the time and memory that this takes to the job."""
        if "fminimax.native" in sys.modules:
            return import_module("fminimax.native")
        with budget.compiling(), budget.memory.paused():
            return compiled_engine()
