"""The policy of "auto", between two pretended engines on a pretended clock."""

import logging
from dataclasses import dataclass, field
from math import inf

import pytest

from fminimax import EngineError, LimitError, RuleError
from fminimax.control import budget as budgets
from fminimax.control import engine_choice
from fminimax.control.budget import Budget
from fminimax.control.engine_choice import PYTHON_WAS_FIRST, SMALL_JOB, EngineChoice

STEP = 0.02  # seconds
PACE = 1e-5  # of Python, in seconds a position


@dataclass
class Job:
    """Takes Python `seconds`. `compiling` has the seconds that the other engine needs at some shares of the way."""

    seconds: float
    compiling: dict
    speed: float = 50
    refusal: Exception | None = None  # comes when the first compiling is done
    python_fits: float = inf  # the seconds after which Python is out of memory
    now: float = 0
    python_starts: int = 0
    choice: EngineChoice = field(default_factory=lambda: EngineChoice("auto"))

    def run(self, **limits):
        self.budget, self.done = Budget(**limits), 0
        return self.choice.run(lambda native: self.compiled() if native else self.python(), self.budget)

    def python(self):
        self.python_starts += 1
        for step in range(1, round(self.seconds / STEP) + 1):
            self.now += STEP
            if step * STEP > self.python_fits:
                raise self.budget.out_of_memory()
            try:
                self.budget.tick(int(step * STEP / PACE))
            except RuleError:
                pytest.fail("Python's engine would take this error for its own")
        return self.choice.stats(self.budget, 0)

    def compiled(self):
        while self.done < self.seconds:
            self.now += STEP
            if due := [
                share for share, left in self.compiling.items() if left > 0 and share * self.seconds <= self.done
            ]:
                self.compiling[due[0]] -= STEP
                self.budget.check()
            elif self.refusal:
                raise self.refusal
            else:
                self.done += STEP * self.speed
                self.budget.tick(int(min(self.done, self.seconds) / PACE))
        return self.choice.stats(self.budget, 0)


@pytest.fixture(autouse=True)
def patient():
    """These tests have the real policy."""


@pytest.fixture
def job(monkeypatch):
    def make(*arguments, **options):
        made = Job(*arguments, **options)
        for module in budgets, engine_choice:
            monkeypatch.setattr(module, "perf_counter", lambda: made.now)
        monkeypatch.setattr(Budget, "room", lambda self: 1 << 40)
        return made

    return make


@pytest.mark.parametrize("seconds", [0.1, 0.4, 3, 40])
@pytest.mark.parametrize("speed", [0.01, 1, 3, 50])
@pytest.mark.parametrize(
    "compiling",
    [{0: 0.3}, {0: 5}, {0: inf}, {0: 1, 0.5: inf}, {0: 1, 0.99: inf}, {n / 10: 4 for n in range(9)}],
    ids=str,
)
def test_no_job_takes_over_twice_pythons_time_and_two_seconds(seconds, speed, compiling, job):
    running = job(seconds, dict(compiling), speed)
    running.run()
    assert running.now <= 2 * seconds + 2


def test_a_long_job_gets_all_the_compiling_that_it_needs(job):
    running = job(3600, {0: 20, 0.1: 20})
    assert running.run().engine == "compiled"
    assert running.now < 3 * 20 + 20 + 3600 / 50
    assert running.python_starts == 1


def test_quick_compiling_is_not_interrupted(job):
    running = job(30, {0: 1})
    assert running.run().engine == "compiled"
    assert running.now < 0.3 + 1 + 30 / 50 + 0.1


def test_python_keeps_its_work_and_says_once_why_it_answered(job, caplog):
    caplog.set_level(logging.INFO, "fminimax")
    running = job(5, {0: inf})
    assert [running.run().reason for _ in range(2)] == [PYTHON_WAS_FIRST] * 2
    assert running.python_starts == 2
    assert [(record.levelname, PYTHON_WAS_FIRST in record.message) for record in caplog.records] == [("INFO", True)]


def test_a_refusal_is_one_warning_and_python_carries_on(job, caplog):
    caplog.set_level(logging.INFO, "fminimax")
    running = job(5, {0: 2}, refusal=EngineError("`play` does not compile."))
    assert [running.run().reason for _ in range(2)] == ["`play` does not compile."] * 2
    assert running.python_starts == 2
    assert [(record.levelname, "`play`" in record.message) for record in caplog.records] == [("WARNING", True)]


def test_a_small_job_says_nothing(job, caplog):
    caplog.set_level(logging.INFO, "fminimax")
    assert job(0.1, {0: 1}).run().reason == SMALL_JOB
    assert not caplog.records


@pytest.mark.parametrize(("compiling", "last"), [(6, "compiled"), (inf, "python")])
def test_a_series_of_short_questions_counts_as_one_job(compiling, last, job):
    running = job(0.06, {0: compiling}, speed=5)
    engines = [running.run().engine for _ in range(500)]
    assert set(engines[-100:]) == {last}
    assert running.now <= 2 * 500 * 0.06 + 2


def test_an_error_of_the_compiled_engine_passes_pythons_handlers(job):
    with pytest.raises(RuleError, match="no such cell"):
        job(5, {0: 1}, refusal=RuleError("no such cell")).run()


def test_limits_hold_while_the_rules_compile(job):
    with pytest.raises(LimitError, match="100,000 positions"):
        (running := job(60, {0: inf})).run(limit=100_000)
    assert running.now <= 2 * 100_000 * PACE + 2
    with pytest.raises(budgets.TimeUp):
        (running := job(60, {0: inf})).run(seconds=3, wall_clock=True)
    assert running.now < 3.1


def test_where_python_runs_out_of_memory_the_compiled_engine_goes_on_alone(job):
    assert job(60, {0: 20}, python_fits=2).run().engine == "compiled"


def test_progress_never_goes_backwards(job):
    reports = []
    job(30, {0: 5}).run(progress=lambda progress: reports.append(progress.positions))
    assert len(reports) > 50 and reports == sorted(reports)
