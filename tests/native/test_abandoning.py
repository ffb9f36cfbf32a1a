"""Compiling that "auto" no longer needs stops, and leaves nothing behind."""

import threading
from dataclasses import replace
from itertools import count
from uuid import uuid4

import psutil
import pytest

from fminimax import Game, Prover, prove, search, solve
from fminimax.compiler import module
from fminimax.control import engine_choice, tasks
from fminimax.control.engine_choice import PYTHON_WAS_FIRST
from fminimax.native import child_processes, linking

VERBS = {
    "solve": lambda game, **options: solve(game, **options),
    "prove": lambda game, **options: prove(game, **options),
    "search": lambda game, **options: search(game, depth=40, **options),
}


def new_game():
    """Rules that no cache has met."""
    salt = uuid4().int >> 70
    return Game(
        initial=30,
        moves=lambda n: range(1, min(n, 3) + 1),
        play=lambda n, k: n - k,
        outcome=lambda n: -1 if n in (0, salt) else None,
    )


@pytest.fixture
def stuck(monkeypatch):
    """An event for a step that never ends. The compiled engine has the first turn, and keeps it until that is set."""
    event, record = threading.Event(), engine_choice._Shares.record

    def one_turn(self, *arguments):
        record(self, *arguments)
        self.account.credit = -1 if event.is_set() else 1

    monkeypatch.setattr(engine_choice, "_TRIAL_POSITIONS", 0)
    monkeypatch.setattr(engine_choice._Shares, "record", one_turn)
    return event


def endless_lowering(monkeypatch, stuck):
    threads, write = [], module._write

    def passes(*arguments):
        threads.append(threading.current_thread())
        for _ in count():
            stuck.set()
            write(module.Context(64, module.Hints()), *arguments[1:])

    monkeypatch.setattr(module, "_write", passes)
    return threads


@pytest.mark.parametrize("verb", VERBS)
def test_lowering_stops_when_python_has_finished(verb, stuck, monkeypatch):
    threads = endless_lowering(monkeypatch, stuck)
    assert VERBS[verb](new_game()).stats.reason == PYTHON_WAS_FIRST
    (thread,) = threads
    thread.join(60)
    assert not thread.is_alive()


def test_lowering_stops_when_a_prover_is_left_idle(stuck, monkeypatch):
    threads, prover = endless_lowering(monkeypatch, stuck), Prover(new_game())
    assert prover.verdict().value == 1
    threads[0].join(60)
    assert not threads[0].is_alive()


@pytest.mark.parametrize("engine", ["auto", "compiled"])
def test_lowering_stops_at_ctrl_c(engine, stuck, monkeypatch):
    threads = endless_lowering(monkeypatch, begun := threading.Event())

    def progress(_):
        if begun.is_set():
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        solve(new_game(), engine=engine, progress=progress)
    threads[0].join(60)
    assert not threads[0].is_alive()


def test_llvm_is_killed_and_the_next_job_compiles_afresh(stuck, monkeypatch, tmp_path):
    for file in "solve_table", "negamax":
        linking._kernel_texts(file).result()
    game, children, start = new_game(), [], child_processes.Popen

    def noted(*arguments, **options):
        child = start(*arguments, **options)
        children.append(psutil.Process(child.pid))
        stuck.set()
        return child

    (tmp_path / "llvmlite.py").write_text("import time; time.sleep(600)")
    with monkeypatch.context() as patch:
        patch.syspath_prepend(tmp_path)
        patch.setattr(child_processes, "Popen", noted)
        solution = solve(game)
    assert (solution.stats.reason, len(children)) == (PYTHON_WAS_FIRST, 1)
    assert not psutil.wait_procs(children, 60)[1]
    stuck.clear()
    again = solve(game)
    assert again.stats.engine == "compiled" and dict(again) == dict(solution)


def test_a_step_that_failed_is_done_afresh(stuck):
    """The first lowering finds that the ints are too narrow for this constant."""
    game = replace(new_game(), outcome=lambda n: None if n else (n + (1 << 70)) % 3 - 2)
    assert solve(game).stats.engine == "compiled"


def test_a_task_goes_on_only_while_it_is_waited_for():
    steps, at_work, may_end = [], threading.Event(), threading.Event()

    def work():
        tasks.checkpoint()
        steps.append("first")
        at_work.set()
        may_end.wait()
        tasks.checkpoint()
        steps.append("second")
        return len(steps)

    def pause():
        at_work.wait()
        raise TimeoutError

    pending = tasks.Tasks()
    with pytest.raises(TimeoutError):
        pending.finish("key", work, pause)
    may_end.set()
    threading.Event().wait(0.05)
    assert steps == ["first"]
    assert pending.finish("key", work, lambda: None) == 2
