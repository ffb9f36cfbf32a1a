"""`solve`, `value`, `search` and `play`, as a user runs them."""

import json
import signal
import subprocess
import sys
from contextlib import contextmanager, nullcontext

import click
import pytest
from support import oracle

from fminimax import InputError, Proof
from fminimax.cli import opponent, options
from fminimax.cli.position_lines import read_line
from fminimax.control import budget
from fminimax.games import checkers, chess_endgame, connect_four, kalah, nim, tic_tac_toe
from fminimax.verbs.adviser import Adviser

PYTHON = "--engine", "python"
TAKE_AWAY = """
from fminimax import LOSS, Game
game = Game(
    initial=5,
    moves=lambda left: range(1, min(2, left) + 1),
    play=lambda left, taken: left - taken,
    outcome=lambda left: None if left else LOSS,
)
"""


def records(done):
    return [json.loads(line) for line in done.stdout.splitlines()]


@contextmanager
def running(*arguments):
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen([sys.executable, "-m", "fminimax", *map(str, arguments)], text=True, **pipes) as process:
        try:
            yield process
        finally:
            process.kill()


@pytest.mark.parametrize(("options", "positions"), [((), 765), (("--no-symmetry",), 5478)])
def test_solve(cli, options, positions):
    [found] = records(cli("solve", "tic-tac-toe", "--json", *options, *PYTHON))
    assert (found["value"], found["plies"], found["positions"], found["engine"]) == (0, None, positions, "python")
    assert len(found["best"]) == 9


def test_a_small_job_loads_no_heavy_library(cli):
    imports = cli("solve", "tic-tac-toe", env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr
    loaded = {line.rpartition("|")[2].strip() for line in imports.splitlines()}
    assert "click" in loaded
    assert not loaded & {"numba", "numpy", "rich", "dask"}


def test_value_gives_every_move_and_echoes_the_position(cli):
    [found] = records(cli("value", "tic-tac-toe", "XO./.../...", "--json"))
    assert (found["position"], found["value"], found["plies"], found["move"]) == ("XO./.../...", 1, 5, "a2")
    assert (len(found["moves"]), found["moves"]["c1"]) == (7, {"value": 0, "plies": None})
    [found] = records(cli("value", "tic-tac-toe", "X........", "--moves", "b1", "--json", "--table", "1kB"))
    assert (found["position"], found["plies"]) == ("xo.......", 5)


def test_a_saved_solution_answers_as_a_proof_does(cli, tmp_path):
    (tmp_path / "rules.py").write_text(TAKE_AWAY)
    assert "Saved to five.fmx" in cli("solve", "rules.py", "--out", "five.fmx").stdout
    assert cli("value", "rules.py", 4, "--from", "five.fmx").stdout == cli("value", "rules.py", 4).stdout
    done = cli("value", "rules.py", "--from", "five.fmx", "--file", "-", stdin="3\n6\n0\n", status=2)
    assert done.stdout == "3\tloss in 2 plies\t1\n0\tloss\tgame over\n"
    assert "Line 2: 6 is not in the saved solution" in done.stderr


def test_a_file_that_cannot_be_written_is_refused_before_the_work(cli, tmp_path):
    (tmp_path / "rules.py").write_text(TAKE_AWAY.replace("left - taken", "1 // 0"))
    assert "there is no folder" in cli("solve", "rules.py", "--out", "absent/five.fmx", status=2).stderr


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_bad_line_is_reported_and_the_others_are_answered(cli, tmp_path, encoding):
    (tmp_path / "boards").write_bytes("XO....... 3\r\n\r\nxx.......\r\n# a note\r\nxxxoo....\t-1".encode(encoding))
    done = cli("value", "tic-tac-toe", "--file", "boards", "--json", status=2)
    assert records(done) == [
        {"position": "XO.......", "value": 1, "plies": 5, "move": "a2"},
        {"position": "xxxoo....", "value": -1, "plies": 0, "move": None},
    ]
    assert "Line 3: 'xx.......' is not a position" in done.stderr
    assert "1 line refused, and 2 answered" in done.stderr


def test_ponss_files_work_as_they_are(cli, data):
    lines = (data / "connect4/7x6/Test_L3_R1").read_text().splitlines()[:40]
    done = cli("value", "connect-four", "--file", "-", "--json", *PYTHON, stdin="\n".join(lines))
    for line, found in zip(lines, records(done), strict=True):
        columns, value, plies = found["position"], found["value"], found["plies"]
        assert line == f"{columns} {value and value * (1 + (42 - len(columns) - plies) // 2)}"


def test_each_answer_comes_before_the_next_line_is_read():
    with running("value", "nim", "--file", "-") as process:
        for heaps, answer in ("1,2,3", "loss in 6 plies"), ("0,0,2", "win in 1 ply"):
            print(heaps, file=process.stdin, flush=True)
            assert answer in process.stdout.readline()


FEN = "8/8/8/8/8/2k5/1R6/K7 w"


@pytest.mark.parametrize(
    ("game", "line", "text"),
    [
        (connect_four, "4453 -2", "4453"),
        (connect_four, "4 2", "4"),
        (connect_four, "4453,2", "4453"),
        (connect_four, "4,4,5,3", "4,4,5,3"),
        (connect_four, '"4,4,5",3', "4,4,5"),
        (connect_four, "4 4 5\t3", "4 4 5"),
        (nim, "3,4,5 1", "3,4,5"),
        (nim, ";3,4,5;;1", "3,4,5"),
        (nim, "3, 4, 5", "3, 4, 5"),
        (nim, "3,4,5;1;;", "3,4,5"),
        (lambda: kalah(2), "1 2 3 4", "1 2 3 4"),
        (lambda: kalah(2), "1 2 3 4 +0.5", "1 2 3 4"),
        (checkers, "W:WK10,K14:B1,K32 1", "W:WK10,K14:B1,K32"),
        (chess_endgame, f"{FEN} 31", FEN),
        (chess_endgame, f"{FEN} - - 0 1", f"{FEN} - - 0 1"),
        (chess_endgame, f"{FEN} - - 0 1 31", f"{FEN} - - 0 1"),
    ],
)
def test_a_trailing_score_is_told_from_the_position(game, line, text):
    assert read_line(game(), line) == (text, game().notation.read(text))


@pytest.mark.parametrize(("line", "message"), [("4 4 5 3", "Write it as .* put a tab"), ("4,4,9", "column 9")])
def test_a_doubtful_line_is_not_guessed_at(line, message):
    with pytest.raises(InputError, match=message):
        read_line(connect_four(), line)


def test_search(cli):
    game = connect_four()
    [found] = records(cli("search", "connect-four", "44", "--depth", 3, "--json", *PYTHON))
    assert found["value"] == oracle.minimax(game, game.notation.read("44"), 3)
    assert (found["depth"], found["exact"], len(found["line"]), found["line"][0]) == (3, False, 3, found["move"])
    assert found["positions"] > found["cutoffs"] > 0
    assert "X to move: a win.\nBest move: a2" in cli("search", "tic-tac-toe", "xo.......", "--seconds", 60).stdout
    assert "an estimate of 0, looking 0 plies ahead" in cli("search", "tic-tac-toe", "--seconds", 0).stdout


def test_openspiel_games_are_named_on_the_command_line(cli):
    [found] = records(cli("value", "openspiel:tic_tac_toe", "--moves", "0 1", "--json", *PYTHON))
    assert (found["value"], found["plies"], found["move"]) == (1, 5, "3")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("solve tictactoe", "Did you mean tic-tac-toe?"),
        ("solve tic-tac-toe --limit 10", "more than 10 positions"),
        ("solve nim --cluster local", "needs --workdir"),
        ("solve openspiel:kuhn_poker", "it has imperfect information"),
        ("value connect-four --moves 8", "'8' is not a legal move at the start"),
        ("value nim 1,2 --file -", "leave out POSITION"),
        ("value nim --file absent", "Cannot read absent"),
        ("value nim --file -", "no position in standard input"),
        ("value nim --table lots", "not a positive number"),
        ("solve nim --limit 2B", "not a positive whole number"),
        ("value tic-tac-toe ----x----", "after --"),
        ("search nim", "--depth N or --seconds S"),
        ("play nim --seconds nan", "not a time in seconds"),
    ],
)
def test_a_mistake_gets_one_message(cli, arguments, message):
    done = cli(*arguments.split(), stdin="", status=2)
    assert message in done.stderr
    assert not done.stdout


def test_counts_and_sizes_are_read_exactly_or_refused():
    count, size = options.count, options.size
    assert [count(text) for text in ("2,000", "2e3", "1.001k", "9007199254740993")] == [2000, 2000, 1001, 2**53 + 1]
    assert [size(text) for text in ("2B", "2 kB", "1.5KiB", "2M")] == [2, 2000, 1536, 2_000_000]
    for kind, text in (count, "2MB"), (count, "2Ki"), (count, "2.5"), (count, "0"), (size, "2iB"), (size, "0.1"):
        with pytest.raises(click.BadParameter):
            kind(text)


@pytest.mark.parametrize("name", ["rules.py", "graph.json"])
def test_a_move_with_a_space_in_its_name_is_one_word(cli, tmp_path, name):
    rules = TAKE_AWAY.replace("range(1, min(2, left) + 1)", '["go on", "go on on"][:left]')
    nodes = {
        "2": {"player": "max", "moves": {"go on": "1", "go on on": "0"}},
        "1": {"player": "min", "moves": {"go on": "0"}},
        "0": {"value": 1},
    }
    (tmp_path / "rules.py").write_text(rules.replace("- taken", '- taken.count("on")').replace("=5", "=2"))
    (tmp_path / "graph.json").write_text(json.dumps({"root": "2", "nodes": nodes}))
    assert records(cli("value", name, "--moves", "go-on", "--json"))[0]["position"] == "1"
    cli("export", name, "out.csv")
    assert "2,1,1,go-on-on" in (tmp_path / "out.csv").read_text().splitlines()
    assert records(cli("grade", name, "-", "--json", stdin="2,go on on"))[0]["blunders"] == []


@pytest.mark.slow
def test_a_saved_solution_in_the_wrong_place_is_explained(cli):
    cli("solve", "nim", "--out", "n.fmx")
    assert "GAME --from n.fmx" in cli("value", "n.fmx", status=2).stderr
    assert "in Python: fminimax.load(" in cli("value", "nim:misere", "--from", "n.fmx", status=2).stderr
    every_image = "export", "nim", "out.csv", "--from", "n.fmx", "--no-symmetry"
    assert "one position of each class" in cli(*every_image, status=2).stderr
    cli("solve", "nim", "--out", "n.fmx", "--no-symmetry")
    assert "Wrote 120 positions to" in cli(*every_image).stdout


def test_play_with_a_hint_a_bad_move_and_undo(cli):
    typed = "undo", "z9", "c1", "undo", "hint", "A2", "b2", "c3", "c2"
    shown = cli("play", "tic-tac-toe", "xo.......", "--seconds", 60, *PYTHON, stdin="\n".join(typed)).stdout
    for text in "no move to take back", "'z9' is not a legal move", "Try a2: a win in 5 plies", "plays a3 (proved)":
        assert text in shown
    assert "The game is over: a win for you." in shown


def test_play_second_in_a_game_without_notation_and_take_back_the_loss(cli, tmp_path):
    (tmp_path / "rules.py").write_text(TAKE_AWAY)
    shown = cli("play", "rules.py", "--seat", "second", stdin="1\nundo\n2\n\n").stdout
    assert [line.split()[3] for line in shown.splitlines() if line.startswith("The computer")] == ["2", "2", "1"]
    assert shown.count("a win for the computer") == shown.count("Moves: 1 2") == 2


def test_play_counts_points_and_extra_turns(cli):
    shown = cli("play", "kalah:holes=2", "2,1/0,1", *PYTHON, stdin="2\n1\n2\n").stdout
    assert "You lead by 1." in shown
    assert "The game is over: a win by 2 for you." in shown


def test_play_searches_where_it_cannot_prove_and_ends_with_its_input(cli):
    shown = cli("play", "connect-four", "--seat", "second", "--seconds", 0.1, *PYTHON, stdin="").stdout
    assert "ahead).\n" in shown
    assert shown.endswith("Your move (O): \n")


@pytest.mark.slow
def test_play_carries_on_in_python_when_the_rules_do_not_compile(cli):
    done = cli("play", "openspiel:connect_four", "--seat", "second", "--seconds", 0.1, stdin="quit\n")
    assert "Compiling the rules" in done.stderr
    assert "Carrying on in Python" in done.stderr
    assert "The computer plays" in done.stdout


@pytest.mark.slow
@pytest.mark.parametrize(("activity", "proves"), [("compiling", True), ("proving", False)])
def test_compiling_is_not_on_the_opponents_clock(monkeypatch, activity, proves):
    now, prove = [0], Adviser._search
    monkeypatch.setattr(budget, "perf_counter", lambda: now[0])

    def delayed(self, state, searched, budget, *rest):
        with budget.compiling() if activity == "compiling" else nullcontext():
            now[0] += 900
        return prove(self, state, searched, budget, *rest)

    monkeypatch.setattr(Adviser, "_search", delayed)
    game = tic_tac_toe()
    assert isinstance(opponent.Opponent(game, 100, "python").choose(game.initial), Proof) == proves


@pytest.mark.slow
@pytest.mark.parametrize(
    "stall",
    ["__import__('time').sleep(600)", "__import__('hashlib').pbkdf2_hmac('sha256', b'', b'', 2**31 - 1)"],
    ids=["in Python", "in native code"],
)
def test_ctrl_c_ends_a_command(tmp_path, stall):
    (tmp_path / "rules.py").write_text(TAKE_AWAY.replace("left - taken", f"print(flush=True) or {stall}"))
    with running("solve", tmp_path / "rules.py", *PYTHON) as process:
        process.stdout.readline()
        process.send_signal(signal.SIGINT)
        assert process.wait(timeout=30) == 130
        assert process.stderr.read().strip() == "Stopped."
