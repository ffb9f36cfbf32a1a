"""Stopping a command, with Ctrl-C or a limit."""

import os
import signal
import subprocess
import sys
import time

import psutil
import pytest

STALLING = """
import itertools, pathlib, time
from fminimax import Game

def moves(state):
    for move in itertools.count(1):
        if move == 1000:
            pathlib.Path("begun").touch()
        time.sleep(1e-4)
        yield move

game = Game(initial=0, moves=moves, play=lambda s, m: s + m, outcome=lambda s: None if s < 5 else -1)
"""


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="Windows cannot send Ctrl-C to one process")
@pytest.mark.parametrize("command", ["check", "play"])
@pytest.mark.parametrize("game", ["rules.py", "connect-four"], ids=["endless moves", "compiling"])
def test_ctrl_c_ends_a_command_and_its_children(tmp_path, command, game):
    (tmp_path / "rules.py").write_text(STALLING)
    with psutil.Popen(
        [sys.executable, "-m", "fminimax", command, game],
        cwd=tmp_path,
        env=os.environ | {"FMINIMAX_CACHE": str(tmp_path / "empty")},
        stdin=subprocess.PIPE,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        while not ((children := process.children()) or (tmp_path / "begun").exists()):
            assert process.poll() is None
            time.sleep(0.01)
        process.send_signal(signal.SIGINT)
        assert process.wait(20) == 130
        assert b"Stopped." in process.stderr.read()
    psutil.wait_procs(children, 2)
    assert not [child for child in children if child.is_running() and child.status() != psutil.STATUS_ZOMBIE]


def test_the_value_command_takes_limits(cli):
    assert "more than 500 positions" in cli("value", "connect-four", "--limit", 500, status=2).stderr
    assert "more than 0.1 s" in cli("value", "connect-four", "--seconds", 0.1, "--engine", "python", status=2).stderr


def test_value_gives_the_verdict_even_if_a_worse_move_is_too_hard_to_prove(cli):
    done = cli("value", "connect-four", "112233", "--limit", 500, "--engine", "python", status=2)
    assert "a win in 1 ply" in done.stdout and "The best move is 4." in done.stdout
    assert "more than 500 positions" in done.stderr
