"""`fminimax export` and `fminimax grade`."""

import csv
import json

import pytest

from fminimax import solve
from fminimax.games import nim, tic_tac_toe


@pytest.fixture(scope="module")
def noughts():
    return solve(tic_tac_toe(), engine="python")


@pytest.mark.slow
def test_the_export_command(cli, tmp_path, noughts):
    assert json.loads(cli("export", "tic-tac-toe", "all.csv", "--no-symmetry", "--json").stdout)["positions"] == 5478
    with open(tmp_path / "all.csv", newline="", encoding="utf-8") as file:
        assert {"position": "xo.......", "value": "1", "plies": "5", "best": "a2 b2 a3"} in csv.DictReader(file)
    noughts.save(tmp_path / "saved")
    assert "765 positions up to symmetry" in cli("export", "tic-tac-toe", "out.jsonl", "--from", "saved").stdout
    assert ".parquet" in cli("export", "connect-four", "out.txt", status=2).stderr
    assert "other rules" in cli("export", "nim", "out.csv", "--from", "saved", status=2).stderr


def test_the_grade_command(cli, tmp_path, noughts):
    text = "position,move\n.........,b2\nx........,b1\nxx.oo....,a3\nxo.x.o...,b2\n"
    noughts.save(tmp_path / "saved")
    report = json.loads(cli("grade", "tic-tac-toe", "-", "--json", stdin=text).stdout)
    figures = [
        report[key] for key in ("decisions", "optimal_share", "critical", "critical_optimal_share", "value_lost")
    ]
    assert figures == [4, 0.5, 3, 1 / 3, 3]
    assert [(blunder["line_number"], blunder["value_lost"]) for blunder in report["blunders"]] == [(4, 2), (3, 1)]
    assert list(report) == [
        *("decisions", "optimal_share", "critical", "critical_optimal_share"),
        *("value_lost", "mean_value_lost", "counts_plies", "blunders"),
    ]
    assert report["blunders"][0] == {
        "line_number": 4,
        "position": "xx.oo....",
        "move": "a3",
        "played": {"value": -1, "plies": 2},
        "best_verdict": {"value": 1, "plies": 1},
        "best": ["c1"],
        "value_lost": 2,
    }
    shown = cli("grade", "tic-tac-toe", "-", "--plies", "--from", "saved", stdin=text).stdout
    assert "the value and the plies" in shown
    assert "25.00% of 4 moves" in shown
    assert "line 5, xo.x.o...: b2 is a win in 3 plies; a3 is a win in 1 ply" in shown
    solve(nim(2), engine="python").save(tmp_path / "saved")
    assert "line 1: '5' is not among" in cli("grade", "nim", "-", "--from", "saved", stdin="5,a1", status=2).stderr
