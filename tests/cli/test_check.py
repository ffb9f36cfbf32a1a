"""`fminimax check`."""

import json

import pytest

from fminimax.cli import main


def test_the_command(monkeypatch, capsys, tmp_path):
    monkeypatch.setattr("fminimax.native.refusal", lambda game: None)

    def run(*arguments):
        monkeypatch.setattr("sys.argv", ["fminimax", "check", *arguments])
        with pytest.raises(SystemExit) as ended:
            main()
        return ended.value.code or 0, capsys.readouterr().out

    rules = tmp_path / "stuck_rules.py"
    rules.write_text(
        "from fminimax import Game\n"
        "game = Game(initial=5, moves=lambda n: range(1, min(2, n) + 1), play=int.__sub__, outcome=lambda n: None)"
    )
    status, out = run(str(rules), "--json", "--seed", "3", "--playouts", "7")
    report = json.loads(out)
    assert (status, report["ok"], report["playouts"], report["compiles"]) == (1, False, 7, True)
    assert [(found["kind"], found["position"], found["line"]) for found in report["problems"]] == [
        ("stuck", "0", ["1", "2", "2"])
    ]
    status, out = run("nim")
    assert (status, out.splitlines()[-1]) == (0, "No problems found.")
    assert "Time in Python: `" in out
    assert {"moves", "play", "outcome"} <= json.loads(run("nim", "--json")[1])["time_shares"].keys()
    assert run("nim", "--playouts", "0") == (2, "")
