"""`fminimax verify`, and `--trust` on every command that reads a solution."""

import json
from dataclasses import replace

import pytest

from fminimax import solve
from fminimax.games import nim

RULES = """
from fminimax import Game
game = Game(initial=-1, moves=lambda s: range(50_000), play=lambda s, m: m,
            outcome=lambda s: None if s < 0 else 1 if s != {odd} else 2)
"""


@pytest.mark.slow
def test_the_command_verifies_a_file_and_finds_a_rule_changed_at_one_position(cli, tmp_path):
    (tmp_path / "rules.py").write_text(RULES.format(odd=-5))
    cli("solve", "rules.py", "--out", "saved.fmx", "--engine", "python")
    assert "Checked 50,001 of 50,001 positions" in cli("verify", "rules.py", "--from", "saved.fmx").stdout
    answer = json.loads(cli("verify", "rules.py", "--from", "saved.fmx", "--sample", "1k", "--json").stdout)
    assert answer == {"ok": True, "checked": 1000, "positions": 50_001, "problem": None}

    (tmp_path / "rules.py").write_text(RULES.format(odd=31_337))
    assert "other rules" in cli("verify", "rules.py", "--from", "saved.fmx", status=2).stderr
    found = cli("verify", "rules.py", "--from", "saved.fmx", "--trust", status=1).stdout
    assert "31337 is a win, but the rules make it a win by 2" in found


def test_trust_on_the_command_line(cli, tmp_path):
    reworded = replace(nim((1, 2)), outcome=lambda heaps: None if sum(heaps) else -1)
    solve(reworded, engine="python").save(tmp_path / "nim.fmx")
    (tmp_path / "moves.csv").write_text('position,move\n"1,2",b1\n')
    assert "--trust" in cli("value", "nim", "1,2", "--from", "nim.fmx", status=2).stderr
    for command, argument, expected in (
        ("value", "1,2", "in 3"),
        ("export", "n.csv", "5 pos"),
        ("grade", "moves.csv", "100"),
    ):
        assert expected in cli(command, "nim", argument, "--from", "nim.fmx", "--trust").stdout
    assert "does not follow" in cli("serve", "nim:misere", "--from", "nim.fmx", "--trust", status=2).stderr
