import csv
import json
import tracemalloc
from dataclasses import replace
from fractions import Fraction
from math import inf

import oracle
import pyarrow.parquet as pq
import pytest
from packed import save_packed

from fminimax import InputError, Notation, RuleError, StorageError, Unsolved, Verdict, export, grade, load, solve
from fminimax.cli.decisions import read_decisions
from fminimax.games import connect_four, kalah, nim, tic_tac_toe, tree
from fminimax.solution import export as exporting
from fminimax.storage import segments


def solved(game, *roots):
    return solve(game, *roots, engine="python")


def rows_of(path):
    if path.suffix == ".parquet":
        return pq.read_table(path).to_pylist()
    with open(path, newline="", encoding="utf-8") as file:
        return list(map(json.loads, file) if path.suffix == ".jsonl" else csv.DictReader(file))


@pytest.fixture(scope="module")
def noughts():
    return solved(tic_tac_toe())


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


def test_export_takes_no_more_memory_for_more_positions(tmp_path, monkeypatch):
    monkeypatch.setattr(segments, "_CHUNK", 50)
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


def test_a_random_player_keeps_the_value_as_often_as_published(noughts):
    game = noughts.game
    for solution in noughts, solved(replace(game, canonical=None)):
        report = grade(solution, lambda board: dict.fromkeys(game.moves(board), 0.5))
        assert (report.decisions, round(100 * report.optimal_share, 2), report.counts_plies) == (4520, 57.97, False)


@pytest.mark.parametrize("plies", [False, True])
@pytest.mark.parametrize("game", [nim((2, 3, 4)), kalah(2, 3)])
def test_a_grade_agrees_with_the_oracle(game, plies):
    truth, losses, critical = oracle.acyclic(game), {}, 0
    states = [state for state in truth if game.outcome(state) is None]
    for state in states:
        value, _, best = truth[state]
        lost = {
            move: value - reward - sign * truth[after][0] for move, after, sign, reward in oracle.steps(game, state)
        }
        optimal = best if plies else [move for move in lost if not lost[move]]
        critical += len(optimal) < len(lost)
        if min(lost) not in optimal:
            losses[state] = lost[min(lost)]
    report = grade(solved(game), lambda state: min(game.moves(state)), plies=plies, worst=3)
    assert (report.decisions, report.critical, report.value_lost) == (len(states), critical, sum(losses.values()))
    assert report.optimal_share == pytest.approx(1 - len(losses) / len(states))
    assert report.critical_optimal_share == pytest.approx(1 - len(losses) / critical)
    assert report.mean_value_lost == pytest.approx(sum(losses.values()) / len(states))
    assert report.counts_plies == (plies and game.reward is None)
    assert [blunder.value_lost for blunder in report.blunders] == sorted(losses.values(), reverse=True)[:3]
    for blunder in report.blunders:
        assert (blunder.value_lost, blunder.best_moves) == (losses[blunder.state], truth[blunder.state][2])


def test_chosen_states_infinite_values_and_nothing_to_grade():
    solution = solved(tree([inf, [inf], 3]))
    assert [grade(solution, lambda node, m=move: m, [0]).value_lost for move in range(3)] == [0, 0, inf]
    assert grade(solution, lambda node: {1: 1, 2: 0}, [0], plies=True).blunders[0].value_lost == 0
    empty = grade(solution, lambda node: 0, [1])
    assert (empty.decisions, empty.optimal_share, empty.critical_optimal_share, empty.blunders) == (0, None, None, ())
    with pytest.raises(Unsolved):
        grade(solution, lambda node: 0, [99])


@pytest.mark.parametrize("answer", [9, None, [0], {9: 1}, {0: -1}, {0: float("nan")}, {0: 0}, {0: "1"}])
def test_a_policy_that_names_no_legal_move_is_refused(noughts, answer):
    with pytest.raises(InputError, match=r"In \.{9} the policy .* legal moves are \[0, 1"):
        grade(noughts, lambda board: answer)


@pytest.mark.parametrize(
    "text",
    [
        'position,move\n"1,2",a1\n"3,4",b2\n',
        '"1,2",a1\n"3,4",b2',
        "1,2;a1\n3,4;b2",
        "sep=;\nMy agent, run 7\n\n Move ;note;POSITION\nA1;x;1,2\n;;\nb2 ;;3,4;\n",
        'Positions\tMoves\tnote\n1,2\ta1\t"two\nlines"\nposition\tmove\tnote\n3,4\tb2\n',
    ],
)
def test_decisions_are_read_as_people_save_them(tmp_path, text):
    (tmp_path / "f.csv").write_text(text, encoding="utf-16", newline="\r\n")
    rows = read_decisions(nim(), str(tmp_path / "f.csv"))
    assert [(row.state, row.move) for row in rows] == [((1, 2), (0, 1)), ((3, 4), (1, 2))]


def test_whole_numbers_that_a_data_frame_wrote_with_a_point(tmp_path):
    (tmp_path / "f.csv").write_text("position,move\n44.0,3.0\n44,3\n")
    first, second = read_decisions(connect_four(), str(tmp_path / "f.csv"))
    assert (first.state, first.move) == (second.state, second.move)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is empty"),
        ("board,action\n3,a1", "no header with columns named position and move"),
        ("position,move,move\n3,a1,a2", "line 1: two columns"),
        ("position,move\n\n1,2,a1", "line 3: there are 3 cells.*double quotes"),
        ("position,move\n3,a1\n3,a4", "line 3: 'a4' is not a legal move"),
        ("position,move\n0,a1", "line 2: .*The game is over"),
        ("position,move\nx,a1", "line 2: 'x' is not a position"),
        ("position,move\n3", "line 2: '3' lacks"),
        ('position,move,note\n3,a1,"open\n3,a2,\n', "line 2: .*closing quote"),
    ],
)
def test_a_bad_row_is_named_by_its_line(tmp_path, text, message):
    (tmp_path / "f.csv").write_text(text)
    with pytest.raises(InputError, match=message):
        list(read_decisions(nim(), str(tmp_path / "f.csv")))


def test_the_export_command(cli, tmp_path, noughts):
    assert json.loads(cli("export", "tic-tac-toe", "all.csv", "--no-symmetry", "--json").stdout)["positions"] == 5478
    assert {"position": "xo.......", "value": "1", "plies": "5", "best": "a2 b2 a3"} in rows_of(tmp_path / "all.csv")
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
    solved(nim(2)).save(tmp_path / "saved")
    assert "line 1: '5' is not among" in cli("grade", "nim", "-", "--from", "saved", stdin="5,a1", status=2).stderr
