"""An install without llvmlite and Numba, as on an Intel Mac, does all that the Python engine can."""

import os
import subprocess
import sys

import pytest
from support.paths import FIXTURES

RELEASED = FIXTURES / "release-0.1.0"
REASON = "needs llvmlite and numba"
WORTH_COMPILING = """
from fminimax import Game

game = Game(
    initial=0,
    moves=lambda n: range(1, 30_000 if n == 1 else 2),
    play=lambda n, step: n + step if n < 2 else -n,
    outcome=lambda n: 0 if n < 0 else None,
)
"""


@pytest.fixture(autouse=True)
def hidden(tmp_path, monkeypatch):
    """Hide both libraries from the processes that a test starts."""
    (tmp_path / "hooks").mkdir()
    (tmp_path / "hooks" / "sitecustomize.py").write_text("import sys; sys.modules.update(llvmlite=None, numba=None)")
    monkeypatch.setenv("PYTHONPATH", os.pathsep.join(filter(None, [str(tmp_path / "hooks"), os.getenv("PYTHONPATH")])))


@pytest.mark.slow
@pytest.mark.parametrize("command", ["solve", "value", "search --depth 4"])
def test_auto_stays_in_python_and_says_why(command, cli, tmp_path):
    (tmp_path / "rules.py").write_text(WORTH_COMPILING)
    done = cli(*command.split(), "rules.py")
    assert done.stderr.count("in Python") == done.stderr.count(REASON) == 1
    assert "a draw" in done.stdout


@pytest.mark.parametrize("command", ["solve", "value", "search --depth 2"])
def test_the_compiled_engine_is_refused(command, cli):
    error = cli(*command.split(), "tic-tac-toe", "--engine", "compiled", status=2).stderr
    assert error.startswith("EngineError") and REASON in error


def test_a_solve_on_disk_is_refused_and_makes_no_folder(cli, tmp_path):
    error = cli("solve", "tic-tac-toe", "--workdir", "work", status=2).stderr
    assert error.startswith("EngineError") and REASON in error
    assert not (tmp_path / "work").exists()


@pytest.mark.slow
def test_check_says_why_nothing_compiles(cli):
    assert REASON in " ".join(cli("check", "tic-tac-toe").stdout.split())


def test_files_of_every_engine_open_and_can_be_saved_and_exported(tmp_path):
    script = """
import sys
from fminimax import export, load, solve
from fminimax.games import nim

for path in sys.argv[1:]:
    loaded = load(path, nim())
    loaded.save("again.fmx")
    fresh = solve(nim(), *loaded.roots)
    assert dict(loaded) == dict(load("again.fmx", nim())) == dict(fresh)
    assert list(loaded.lookup(fresh)[0]) == [verdict.value for verdict in fresh.values()]
    assert export(loaded, "rows.csv") == len(fresh)
"""
    paths = [RELEASED / f"nim.{way}.fmx" for way in ("python", "compiled", "disk")]
    subprocess.run([sys.executable, "-c", script, *paths], cwd=tmp_path, check=True, timeout=120)


def test_a_timed_search_says_what_is_missing(cli):
    error = cli("search", "connect-four", "--seconds", "0.2").stderr
    assert REASON in error and "Ask for the compiled engine" not in error


def test_value_says_why_when_only_a_move_of_the_root_outgrows_python(cli, tmp_path):
    (tmp_path / "rules.py").write_text(
        "from fminimax import Game\n"
        "game = Game(initial=0, moves=lambda n: range(1, 30_000) if n else [-1, 1],\n"
        "            play=lambda n, step: -1 - step if n else step, bounds=lambda n: (-1, 1),\n"
        "            outcome=lambda n: None if n >= 0 else -1 if n == -1 else 0)\n"
    )
    assert REASON in cli("value", "rules.py").stderr
