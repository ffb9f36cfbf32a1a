"""Which engine runs a job. Every verb follows this one policy.

"auto" starts in Python. Once a job has outgrown a short trial, the compiled engine gets turns, and the first to finish
gives the answer. Those turns may take, in all, a moment's grace plus the time that the job is known to need in Python.
So no job takes much over twice Python's time, and a long one gets all the compiling that it needs.

Neither engine loses work between turns. A turn runs inside a call of `Budget.check` that Python's engine has made, so
that engine simply waits. The compiled engine is unwound, and carries on from what it has kept.
"""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from enum import Enum, auto
from importlib import import_module
from math import inf
from time import perf_counter
from types import ModuleType
from typing import Any, Generic, TypeAlias, TypeVar

from fminimax.control.budget import Budget, TimeUp
from fminimax.control.extras import compiled_engine, why_no_compiler
from fminimax.control.tasks import Tasks
from fminimax.errors import EngineError, LimitError
from fminimax.results import Engine, Stats

T = TypeVar("T")

SMALL_JOB = "The job was too small to be worth compiling."
NO_TIME = "Compiling would eat into the time budget. Ask for the compiled engine to compile before the clock starts."
PYTHON_WAS_FIRST = "Python finished before the compiled engine could."

Work: TypeAlias = Callable[[ModuleType | None], T]  # it is given the compiled engine, or None for Python

_TRIAL_POSITIONS, _TRIAL_SECONDS = 20_000, 1.0
_GRACE_SECONDS, _SHARE = 1.4, 0.85  # short of 2 and 1, since a turn can overrun, and slows Python's after it
_FIRST_TURN_SECONDS, _TURN_GROWTH = 0.25, 1.5  # turns grow, so that a step which has to start afresh fits in the end
_CAUTION = 0.5  # the share of Python's measured time for a position that it is trusted to need for any other
_FAR_AHEAD = 4  # Python's work is let go once the compiled engine has done this many times as much


class Phase(Enum):
    RACE = auto()
    COMPILED = auto()
    PYTHON = auto()


@dataclass
class _Account:
    """What the jobs behind one call or one Prover have in common."""

    credit: float = field(default_factory=lambda: _GRACE_SECONDS)  # the seconds that the compiled engine may still take
    logged: set[bool] = field(default_factory=set)


@dataclass
class _Question:
    """How far each engine has got with the work of one budget. A key is True for the compiled engine."""

    budget: Budget
    start: int
    counts: tuple[int, int]  # the compiled engine's `positions` and `earlier`, between its turns
    positions: dict[bool, int] = field(default_factory=lambda: {False: 0, True: 0})
    python_seconds: float = 0  # since Python last started afresh
    python_needs: float = 0  # at least


class _Shares:
    """The time that each engine has had, and whose turn it is."""

    def __init__(self, account: _Account) -> None:
        self.account, self.is_on_trial = account, True
        self.least_turn, self.trial_is_timed = _FIRST_TURN_SECONDS, True
        self.compiled_leads = False  # whether its last turn went well, so that it need not save up for the next
        self.python_kept = 0.0  # the seconds of Python's work that are still in memory
        self._python_seconds = self._python_positions = self._python_needs = 0.0

    @property
    def is_compiled_turn(self) -> bool:
        return self.account.credit > (0 if self.compiled_leads else self.least_turn)

    @property
    def is_python_far_behind(self) -> bool:
        return 0 < _FAR_AHEAD * self.python_kept <= self._python_needs

    def record(self, question: _Question, compiled: bool, seconds: float, positions: int) -> None:
        """One engine has had `seconds` more, and is now at `positions`."""
        gained = max(0, positions - question.start - question.positions[compiled])
        question.positions[compiled] += gained
        if compiled:
            self.account.credit -= seconds
        else:
            question.python_seconds += seconds
            self.python_kept += seconds
            self._python_seconds += seconds
            self._python_positions += gained
        pace = self._python_seconds / self._python_positions if self._python_positions else 0
        more = max(0, max(question.python_seconds, _CAUTION * pace * question.positions[True]) - question.python_needs)
        question.python_needs += more
        self._python_needs += more
        self.account.credit += _SHARE * more
        self.is_on_trial &= self._python_seconds <= _TRIAL_SECONDS or not self.trial_is_timed

    def write_off_python(self, question: _Question) -> None:
        """Python's work so far is lost, which is a cost of having compiled."""
        self.account.credit -= self.python_kept
        self.python_kept = question.python_seconds = question.positions[False] = 0
        self.compiled_leads = True


class EngineChoice:
    """The engine of one job, or of a series of questions that count as one.

    is_timed: "auto" then uses code that is compiled already, but compiles none.
    reason:   why "auto" is in Python, for `Stats`.
    """

    def __init__(self, engine: Engine, is_timed: bool = False) -> None:
        self.asked, self.may_compile = engine, not (is_timed and engine == "auto")
        self.shares, self.tasks = _Shares(_Account()), Tasks()
        self.question: _Question | None = None
        self.is_compiled = False  # which engine is at work, or gave the last answer
        if engine != "auto":
            self.enter(Phase.PYTHON if engine == "python" else Phase.COMPILED)
        elif self.may_compile:
            self.enter(Phase.RACE, SMALL_JOB)
        elif "fminimax.native" in sys.modules:
            self.enter(Phase.COMPILED)
        else:
            self.enter(Phase.PYTHON, why_no_compiler() or NO_TIME)

    def for_another_job(self) -> "EngineChoice":
        """A fresh choice for a different kind of work within the same call. The two have one grace between them."""
        other = EngineChoice(self.asked)
        other.shares.account = self.shares.account
        return other

    def enter(self, phase: Phase, reason: str | None = None) -> None:
        """Change the engine, and let go of all that was kept."""
        self.phase, self.reason = phase, reason
        self._kept: dict[bool, Any] = {}
        self.tasks.abandon()

    def kept(self, make: Callable[[], T]) -> T:
        """The result of `make`, such as a searcher with its table. It is made once for each engine."""
        if self.is_compiled not in self._kept:
            self._kept[self.is_compiled] = make()
        return self._kept[self.is_compiled]  # type: ignore[no-any-return]

    @contextmanager
    def untimed_trial(self) -> Iterator[None]:
        """In this block only its size makes a job outgrow Python's trial, and so the machine's load cannot."""
        self.shares.trial_is_timed = False
        try:
            yield
        finally:
            self.shares.trial_is_timed = True

    def let_go(self, compiled: bool) -> None:
        """Drop what was kept for one engine."""
        self._kept.pop(compiled, None)

    def run(self, work: Work[T], budget: Budget, known: int = 0) -> T:
        """Do `work`. It may be called many times, and should take what it can carry on from out of `kept`.

        known: positions that the job begins with, which are the work of neither engine.
        """
        try:
            if self.phase is Phase.RACE:
                with suppress(_RaceOff):
                    return _Race(self, work, budget, known).run()
            if self.phase is Phase.COMPILED:
                try:
                    return self.call(work, budget, compiled=True)
                except EngineError as error:
                    if self.asked == "compiled":
                        raise
                    self.refuse(error, budget)
            if self.reason:
                self.log(is_fault=False)
            return self.call(work, budget, compiled=False)
        except MemoryError:
            raise budget.out_of_memory() from None

    def call(self, work: Work[T], budget: Budget, compiled: bool) -> T:
        """Do `work` in one engine. The time and memory that the compiled one takes to import are not the job's."""
        self.is_compiled = compiled
        if not compiled or "fminimax.native" in sys.modules:
            return work(import_module("fminimax.native") if compiled else None)
        with budget.compiling(), budget.memory.paused():
            native = compiled_engine()
        return work(native)

    def refuse(self, error: EngineError, budget: Budget) -> None:
        """Leave the job to Python."""
        self.phase, self.reason = Phase.PYTHON, str(error)
        self.let_go(compiled=True)
        self.tasks.abandon()
        budget.remedies.discard("workdir")  # it needs the compiled engine
        self.log(is_fault=self.may_compile)

    def log(self, is_fault: bool) -> None:
        """Say once why the job is in Python: as a warning if the user could mend it, and otherwise as information."""
        if not (logged := self.shares.account.logged) & {True, is_fault}:
            import logging  # it is slow to load, and a small job has nothing to say

            logged.add(is_fault)
            if is_fault:
                logging.getLogger("fminimax").warning("Carrying on in Python, which is slower. %s", self.reason)
            else:
                logging.getLogger("fminimax").info("This job stays in Python. %s", self.reason)

    def stats(self, budget: Budget, positions: int, **counts: int) -> Stats:
        """What a job cost that has just been run."""
        engine, reason = ("compiled", None) if self.is_compiled else ("python", self.reason)
        return Stats(engine, positions, budget.seconds, budget.compile_seconds, reason=reason, **counts)


class _TurnOver(Exception):
    """The compiled engine has used its share of the time."""


class _PythonDropped(Exception):
    """Unwinds both engines, to free the memory of Python's."""


class _RaceOff(Exception):
    """The job has no memory for Python's engine, so the compiled one goes on alone."""


class _Decided(Exception):
    """Carries the compiled engine's answer, or its error, past the handlers of Python's engine."""


class _Race(Generic[T]):
    """One question under "auto"."""

    def __init__(self, choice: EngineChoice, work: Work[T], budget: Budget, known: int) -> None:
        self._choice, self._shares, self._work, self._budget, self._known = choice, choice.shares, work, budget, known
        if choice.question is None or choice.question.budget is not budget:  # the rounds of a search count on
            choice.question = _Question(budget, known - budget.earlier, (known - budget.earlier, budget.earlier))
        self._question = choice.question
        self._since = perf_counter()

    def run(self) -> T:
        choice, budget = self._choice, self._budget
        own_tasks, budget.tasks = budget.tasks, choice.tasks
        choice.tasks.renew()
        try:
            return self._outcome()
        except BaseException as error:
            if not isinstance(error, TimeUp | LimitError | _RaceOff):  # a Prover may be asked again after those
                choice.tasks.abandon()
            raise
        finally:
            budget.tasks, budget.alarm = own_tasks, inf
            choice.tasks.abandon_soon()

    def _outcome(self) -> T:
        choice, budget = self._choice, self._budget
        while True:
            try:
                self._offer_turn()
                return self._in_python()
            except _Decided as decided:
                answer, error = decided.args
                choice.is_compiled = True
            except _PythonDropped:
                choice.let_go(compiled=False)
                self._shares.write_off_python(self._question)
                continue
            except (LimitError, MemoryError) as failure:
                if self._shares.is_on_trial or choice.phase is not Phase.RACE or not self._lacks_memory(failure):
                    raise
                choice.let_go(compiled=False)
                choice.phase, budget.is_full = Phase.COMPILED, False
                raise _RaceOff from None
            if error is not None:
                raise error
            return answer  # type: ignore[no-any-return]

    def _in_python(self) -> T:
        choice, budget = self._choice, self._budget
        budget.alarm = self._known + _TRIAL_POSITIONS if self._shares.is_on_trial else inf
        try:
            with budget.refereed(self._watch_python):
                answer = choice.call(self._work, budget, compiled=False)
        finally:
            self._record(compiled=False)
        if choice.reason != SMALL_JOB:
            choice.log(is_fault=False)
        return answer

    def _watch_python(self) -> None:
        self._record(compiled=False)
        if self._budget.positions + self._budget.earlier > self._budget.alarm:
            self._shares.is_on_trial = False
        self._offer_turn()

    def _offer_turn(self) -> None:
        """Give the compiled engine a turn if it is owed one. Raises _Decided if that ends the job."""
        choice, shares, budget = self._choice, self._shares, self._budget
        if shares.is_on_trial or choice.phase is not Phase.RACE:
            return
        budget.alarm, choice.reason = inf, PYTHON_WAS_FIRST
        if not shares.is_compiled_turn:
            return
        try:
            answer = self._compiled_turn()
        except _TurnOver:
            shares.compiled_leads, shares.least_turn = False, shares.least_turn * _TURN_GROWTH
        except EngineError as error:
            choice.refuse(error, budget)
        except _PythonDropped:
            raise
        except Exception as error:
            if not (shares.python_kept and self._lacks_memory(error)):
                raise _Decided(None, error) from None
            choice.let_go(compiled=True)
            budget.is_full = False
            raise _PythonDropped from None
        else:
            shares.compiled_leads = True
            raise _Decided(answer, None)
        choice.is_compiled = False

    def _compiled_turn(self) -> T:
        budget = self._budget
        with budget.lent(*self._question.counts), budget.refereed(self._watch_compiled):
            try:
                return self._choice.call(self._work, budget, compiled=True)
            finally:
                self._record(compiled=True)
                self._question.counts = budget.positions, budget.earlier

    def _watch_compiled(self) -> None:
        self._record(compiled=True)
        if self._shares.is_python_far_behind:
            raise _PythonDropped
        if self._shares.account.credit <= 0 and not self._choice.tasks.excused:
            raise _TurnOver

    def _lacks_memory(self, error: Exception) -> bool:
        return isinstance(error, MemoryError) or (isinstance(error, LimitError) and self._budget.is_full)

    def _record(self, compiled: bool) -> None:
        """Put down to one engine all that has happened since the last call."""
        now, tasks = perf_counter(), self._choice.tasks
        seconds, self._since = now - self._since, now
        self._shares.record(
            self._question, compiled, 0 if compiled and tasks.excused else seconds, self._budget.positions
        )
        if not compiled and tasks.in_another_process:  # LLVM goes on during Python's turn
            self._shares.account.credit -= seconds
