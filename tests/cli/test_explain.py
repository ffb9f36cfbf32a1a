"""`fminimax explain`."""

import json

from fminimax.explain import explain


def test_the_command(cli, tmp_path):
    (tmp_path / "tree.txt").write_text("[[3, 5],\r\n [2, 9]]\r\n", encoding="utf-16")
    record = json.loads(cli("explain", "tree.txt", "--json", "--svg", "tree.svg").stdout)
    assert [record[key] for key in ("value", "move", "read", "pruned")] == [3, "0", [[0, 0], [0, 1], [1, 0]], [[1, 1]]]
    assert (tmp_path / "tree.svg").read_text(encoding="utf-8").strip() == explain("[[3,5],[2,9]]").svg()
    record = json.loads(cli("explain", "tree.txt", "--root", "MIN", "--order", "right", "--minimax", "--json").stdout)
    assert (record["value"], record["read"][0], record["pruned"]) == (5, [1, 1], [])
    assert "left alone" in cli("explain", "tree.txt", "--svg", "tree.txt", status=2).stderr
    assert "column 8" in cli("explain", "[[3,5],x]", status=2).stderr
    text = cli(
        "explain", "tic-tac-toe", "xx.oo....", "--depth", 2, "--steps", env={"PYTHONIOENCODING": "cp1252"}
    ).stdout
    assert "The value for MAX is 1. Best line: c1." in text and "Start at the root A" in text
