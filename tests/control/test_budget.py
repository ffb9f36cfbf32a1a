"""Every verb keeps to its budget of memory, positions and time, inside one position too.

No test here reads a clock. Those about memory run in a process of their own, and compare its peak with the budget.
"""

import json
import os
import subprocess
import sys
import textwrap
import time
from dataclasses import replace
from itertools import count

import pytest

from fminimax import LOSS, Game, InputError, LimitError, Prover, check, fold, prove, search, solve
from fminimax.games import connect_four, nim, three_mens_morris, tic_tac_toe

ENDLESS_MOVES = Game(
    initial=0, moves=lambda n: count(1), play=lambda n, m: n + m, outcome=lambda n: None if n < 5 else -1
)
DOUBLING = Game(initial="ab", moves=lambda text: [0], play=lambda text, move: text + text, outcome=lambda text: None)

PRELUDE = """
import itertools, json, threading, time
from dataclasses import replace
import psutil
from fminimax import *
from fminimax.games import *

def attempt(job):
    before = psutil.Process().memory_info().rss
    try:
        job()
        message = None
    except LimitError as error:
        message = str(error)
    memory = psutil.Process().memory_info()
    if hasattr(memory, "peak_wset"):
        peak = memory.peak_wset
    elif psutil.LINUX:  # where `getrusage` would count the parent's peak too
        peak = 1024 * int(open("/proc/self/status").read().split("VmHWM:")[1].split()[0])
    else:
        import resource
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    print(json.dumps([message, (peak - before) / 1e6]))
"""


def in_a_process(tmp_path, code):
    """The message of the LimitError that `attempt` met, or None, and the megabytes by which the process grew."""
    (script := tmp_path / "job.py").write_text(PRELUDE + textwrap.dedent(code))
    return json.loads(subprocess.check_output([sys.executable, script], timeout=200))


GREEDY = {
    "endless moves": "Game(initial=0, moves=lambda s: itertools.count(1), play=lambda s, m: m, outcome=lambda s: None)",
    "doubling": "Game(initial=(0,), moves=lambda s: [0, 1], play=lambda s, m: s + s, outcome=lambda s: None)",
    "fan-out": "nim((100_000,) * 3)",
    "large children": "Game(initial=b'', moves=lambda s: range(200), outcome=lambda s: None,"
    " play=lambda s, m: bytes([m]) * 3_000_000)",
    "large children, extra turns": "Game(initial=b'', moves=lambda s: range(200), outcome=lambda s: None,"
    " play=lambda s, m: bytes([m]) * 3_000_000, again=lambda s, m, a: True)",
}


@pytest.mark.slow
@pytest.mark.parametrize("engine", ["python", "auto", "compiled"])
@pytest.mark.parametrize("name", GREEDY)
def test_memory_is_obeyed_inside_one_position(tmp_path, name, engine):
    loading = "import fminimax.native\n" * (engine == "compiled")
    # On a busy machine "auto" would run out of time in Python and load the compiler, whose memory is not the job's.
    loading += "from fminimax.control import engine_choice; engine_choice._TRIAL_SECONDS = 600\n"
    job = f"{loading}game = {GREEDY[name]}\nattempt(lambda: solve(game, memory=20_000_000, engine={engine!r}))"
    message, megabytes = in_a_process(tmp_path, job)
    assert "does not fit in the 20 MB" in message
    assert megabytes < 50


def test_the_limit_is_obeyed_inside_one_position():
    played = count()
    game = Game(
        initial=0, moves=lambda n: range(1, 5000), play=lambda n, m: next(played) * 0 + n + m, outcome=lambda n: None
    )
    with pytest.raises(LimitError, match="more than 100 positions"):
        solve(game, limit=100, engine="python")
    assert next(played) < 5100


def test_many_moves_to_few_positions_are_within_the_limit():
    game = Game(initial=2, moves=lambda n: range(5000), play=lambda n, m: n - 1, outcome=lambda n: None if n else LOSS)
    assert dict(solve(game, limit=3)) == {0: (-1, 0), 1: (1, 1), 2: (-1, 2)}


def test_the_limit_is_exact_where_positions_repeat():
    game = replace(three_mens_morris(), canonical=None)
    assert len(solve(game, limit=5390, engine="python")) == 5390
    with pytest.raises(LimitError):
        solve(game, limit=5389, engine="python")


VERBS = {
    "solve": solve,
    "prove": prove,
    "search": lambda game: search(game, depth=40),
    "fold": lambda game: fold(game, abs, len),
}


@pytest.mark.slow
@pytest.mark.parametrize("verb", VERBS)
def test_moves_that_never_end_are_refused(verb):
    with pytest.raises(LimitError, match="over 4,000,000 moves"):
        VERBS[verb](ENDLESS_MOVES)


@pytest.mark.parametrize("verb", [*VERBS.values(), check], ids=[*VERBS, "check"])
def test_a_state_that_keeps_doubling_is_refused(verb):
    with pytest.raises(LimitError, match="One state has grown past 100 MB"):
        verb(DOUBLING)


@pytest.mark.slow
def test_check_reports_moves_that_never_end():
    report = check(ENDLESS_MOVES)
    assert "may never stop" in report.problems[0].message
    assert not report.compiles


def test_time_is_obeyed_inside_one_position():
    def slowly(state):
        for move in count(1):
            time.sleep(1e-5)
            yield move

    game = replace(ENDLESS_MOVES, moves=slowly)
    found = search(game, seconds=0.05)
    assert (found.move, found.depth) == (1, 0)
    with pytest.raises(LimitError, match=r"more than 0\.05 s"):
        prove(game, seconds=0.05)


@pytest.mark.slow
def test_the_compiler_is_not_charged_to_the_job(tmp_path):
    job = "attempt(lambda: solve(connect_four(4, 4), memory=30_000_000))"
    message, megabytes = in_a_process(tmp_path, job)
    assert message is None
    assert megabytes > 30


@pytest.mark.slow
@pytest.mark.parametrize(("engine", "small", "most"), [("python", (4, 3), 10), ("compiled", (4, 4), 60)])
@pytest.mark.parametrize("fits", [True, False])
def test_another_threads_memory_is_not_charged_to_the_job(tmp_path, engine, small, most, fits):
    size = small if fits else (7, 6)
    job = f"""
        hoard = []

        def progress(report):
            if report.activity == "solving" and not hoard:
                other = threading.Thread(target=lambda: hoard.append(b"x" * 200_000_000))
                other.start()
                other.join()

        import fminimax.control.budget
        fminimax.control.budget._SECONDS_BETWEEN_REPORTS = 0.001  # so that there is one, however quick the machine
        attempt(lambda: solve(connect_four{size}, memory={most}_000_000, engine={engine!r}, progress=progress))
        assert hoard
    """
    message, megabytes = in_a_process(tmp_path, job)
    assert (message is None) == fits
    assert 200 < megabytes < 200 + 2 * most + 200 * (engine == "compiled")


@pytest.mark.slow
@pytest.mark.parametrize("engine", ["python", "compiled"])
def test_a_proof_stops_at_its_limit_and_the_prover_goes_on(engine):
    game = connect_four()
    prover = Prover(game, engine=engine, limit=5000)
    with pytest.raises(LimitError, match="more than 5,000 positions"):
        prover.prove()
    for _ in range(3):  # the limit is for each question
        assert (
            prover.verdict(game.notation.read("651571711647231434567361"))
            == prove(game, game.notation.read("651571711647231434567361"), engine="python").verdict
        )


@pytest.mark.slow
@pytest.mark.parametrize("engine", ["python", "auto", "compiled"])
def test_a_proof_stops_at_its_seconds(engine):
    with pytest.raises(LimitError, match=r"more than 0\.2 s.*`search`"):
        prove(connect_four(8, 7), engine=engine, seconds=0.2)


def test_the_limit_holds_when_a_proof_falls_back_on_solving():
    with pytest.raises(LimitError, match="more than 700 positions") as caught:
        prove(replace(three_mens_morris(), canonical=None), limit=700, engine="python")
    assert "`prove`" not in str(caught.value)


@pytest.mark.parametrize("options", [{"seconds": -1}, {"seconds": "1"}, {"limit": 0}, {"limit": 1.5}])
def test_a_bad_limit_is_refused(options):
    with pytest.raises(InputError, match=next(iter(options))):
        prove(nim(), **options)


def advice(game, **options):
    with pytest.raises(LimitError) as caught:
        solve(game, **options)
    return remedies(str(caught.value))


def remedies(message):
    return {word for word in ("canonical", "compiled", "prove", "search", "workdir", "counter") if word in message}


@pytest.mark.slow
def test_a_limit_suggests_only_what_can_help(tmp_path):
    morris = replace(three_mens_morris(), canonical=None)
    counting = replace(ENDLESS_MOVES, moves=lambda n: [1], outcome=lambda n: None)
    assert advice(tic_tac_toe(), limit=500) == {"prove", "search"}
    assert advice(morris, limit=5000) == {"canonical", "search"}
    assert advice(counting, limit=5000) == {"canonical", "prove", "search", "counter"}
    # In this process the job would first fill all the memory that earlier tests have freed, which takes minutes.
    message, _ = in_a_process(tmp_path, "attempt(lambda: solve(connect_four(), memory=5_000_000, engine='python'))")
    assert remedies(message) == {"compiled", "prove", "search", "workdir"}
    stageless = replace(connect_four(), stage=None)
    assert advice(stageless, memory=20_000_000, engine="compiled") == {"prove", "search", "workdir"}


@pytest.mark.slow
@pytest.mark.skipif(not hasattr(os, "fork"), reason="this system cannot fork")
def test_a_prover_works_after_a_fork(tmp_path):
    job = """
        import faulthandler, os
        game = connect_four(5, 4)
        prover = Prover(game, engine="compiled", threads=2)
        prover.verdict()
        if not (child := os.fork()):
            faulthandler.dump_traceback_later(100, exit=True)
            print(json.dumps(prover.verdict(game.notation.read("1"))), flush=True)
            os._exit(0)
        os.waitpid(child, 0)
    """
    game = connect_four(5, 4)
    assert tuple(in_a_process(tmp_path, job)) == solve(game)[game.notation.read("1")]
