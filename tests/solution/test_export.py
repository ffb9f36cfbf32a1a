"""Exporting a solution as CSV, JSON Lines and Parquet."""

import csv
import json
import tracemalloc
from dataclasses import replace
from fractions import Fraction
from math import inf

import pyarrow.parquet as pq
import pytest
from support import oracle
from support.packed import save_packed

from fminimax import Game, Notation, RuleError, StorageError, Verdict, export, load, solve
from fminimax.cli.decisions import read_decisions
from fminimax.games import kalah, nim, tic_tac_toe, tree
from fminimax.solution import rows as exporting
from fminimax.storage import segments, sorting


def solved(game, *roots):
    return solve(game, *roots, engine="python")


def rows_of(path):
    if path.suffix == ".parquet":
        return pq.read_table(path).to_pylist()
    with open(path, newline="", encoding="utf-8") as file:
        return list(map(json.loads, file) if path.suffix == ".jsonl" else csv.DictReader(file))


@pytest.mark.parametrize("suffix", [".csv", ".jsonl", ".parquet"])
@pytest.mark.parametrize("game", [replace(tic_tac_toe(3, 2, 2), canonical=None), kalah(2, 2)])
def test_every_exported_row_is_right(tmp_path, game, suffix):
    save_packed(solved(game), tmp_path / "saved")
    expected = {}
    for state, (value, plies, best) in oracle.acyclic(game).items():
        names = [game.notation.move(state, move) for move in best]
        as_text = str(value), "" if plies is None else str(plies), " ".join(names)
        expected[game.notation.write(state)] = as_text if suffix == ".csv" else (value, plies, names)
    for solution in solved(game), load(tmp_path / "saved", game):
        assert export(solution, tmp_path / f"out{suffix}") == len(expected)
        rows = rows_of(tmp_path / f"out{suffix}")
        assert len(rows) == len(expected)
        assert {row["position"]: (row["value"], row["plies"], row["best"]) for row in rows} == expected


@pytest.mark.parametrize("suffix", [".csv", ".jsonl", ".parquet"])
@pytest.mark.parametrize("leaves", [[1, 0.1], [2**53 + 1, 0.5], [2**70, 1], [Fraction(1, 3), 2], [inf, 1]])
def test_values_are_exported_exactly(tmp_path, leaves, suffix):
    solution = solved(tree(leaves))
    export(solution, tmp_path / f"out{suffix}")
    for row, (value, _) in zip(rows_of(tmp_path / f"out{suffix}"), solution.values(), strict=True):
        assert row["value"] in (value, str(value))


@pytest.mark.slow
def test_export_takes_no_more_memory_for_more_positions(tmp_path, monkeypatch):
    monkeypatch.setattr(sorting, "BLOCK_RECORDS", 50)
    monkeypatch.setattr(segments, "_CHUNK_BLOCKS", 1)
    monkeypatch.setattr(exporting, "_BATCH_ROWS", 50)
    game, peaks = replace(nim(1), moves=lambda heaps: [(0, 1)]), []
    for size in 3000, 200, 1500:  # the first pays for imports, and fills Python's free lists
        save_packed(solved(game, (size,)), tmp_path / "saved")
        solution = load(tmp_path / "saved", game)
        tracemalloc.start()
        export(solution, tmp_path / "out.jsonl")
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[2] < 2 * peaks[1]


def test_a_verdict_taken_on_trust_is_exported_without_moves(tmp_path):
    chain = replace(nim(3), moves=lambda heaps: [(0, 1)])
    export(solve(chain, known={(2,): Verdict(-1, 2)}, engine="python"), tmp_path / "out.jsonl")
    assert {row["position"]: row["best"] for row in rows_of(tmp_path / "out.jsonl")} == {"3": ["a1"], "2": []}


def test_text_that_looks_like_a_formula_stays_text_and_reads_back(tmp_path):
    notation = Notation(write=lambda heaps: f"={heaps[0]}", read=lambda text: (int(text[1:]),), move=lambda *_: "@x")
    game = replace(nim(1), notation=notation)
    export(solved(game), tmp_path / "out.csv")
    _, row, header = sorted((tmp_path / "out.csv").read_text().split())
    assert row == "'=1,1,1,'@x"
    (tmp_path / "in.csv").write_text(f"{header.replace('best', 'move')}\n{row}")
    assert [(row.state, row.move) for row in read_decisions(game, str(tmp_path / "in.csv"))] == [((1,), (0, 1))]


@pytest.mark.parametrize("name", ["out.csv", "out.jsonl", "out.parquet"])
def test_a_failed_export_leaves_the_old_file(tmp_path, name):
    (tmp_path / name).write_text("old")
    game = replace(nim(3), notation=Notation(write=lambda heaps: str(1 / (heaps[0] - 2))))
    with pytest.raises(RuleError, match="ZeroDivisionError"):
        export(solved(game), tmp_path / name)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]
    with pytest.raises(StorageError, match="no folder"):
        export(solved(game), tmp_path / "absent" / name)


@pytest.mark.parametrize("text", ["x\r=1+1", "x\n=1+1", "x\r\n", "x\r"])
def test_a_line_break_in_a_position_stays_in_its_csv_cell(text, tmp_path):
    notation = Notation(write=lambda _: text)
    export(solve(Game(initial=0, moves=list, play=max, outcome=lambda _: 0, notation=notation)), tmp_path / "x.csv")
    with open(tmp_path / "x.csv", newline="") as file:
        assert [row[0] for row in csv.reader(file)] == ["position", text]
    assert (tmp_path / "x.csv").read_bytes().startswith(b"position,value,plies,best\n")
