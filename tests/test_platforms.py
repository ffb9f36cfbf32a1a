"""What differs between Linux, macOS and Windows must not show."""

import csv
import math

import numpy as np
import pytest

from fminimax import Game, Notation, export, load, solve
from fminimax.control import machine
from fminimax.games import connect_four, nim
from fminimax.native import arrays
from fminimax.storage import files


def test_saving_over_an_open_solution_leaves_it_whole_and_no_other_file(tmp_path):
    path, game = tmp_path / "game.fmx", connect_four(width=4, height=3)
    solved = solve(game, engine="compiled")
    solved.save(path)
    opened = load(path, game)
    opened.save(path)
    again = load(path, game)
    solve(nim()).save(path)
    assert dict(opened.items()) == dict(again.items()) == dict(solved.items())
    assert load(path, nim()).verdict == solve(nim()).verdict
    del opened, again
    assert list(tmp_path.iterdir()) == [path]


def test_a_solution_can_be_deleted_while_it_is_open(tmp_path):
    solve(nim(), engine="compiled").save(tmp_path / "game.fmx")
    opened = load(tmp_path / "game.fmx", nim())
    files.delete(tmp_path / "game.fmx")
    assert not (tmp_path / "game.fmx").exists() and dict(opened) == dict(solve(nim()))
    del opened
    assert not list(tmp_path.iterdir())


def test_compiled_rules_use_the_c_library_that_python_uses():
    def digit(x):
        return int(math.fabs(x) * 2.0**62) % 1021

    def outcome(n):
        x = n / 4099
        sums = digit(math.sin(x * 1e6)) + digit(math.cos(x * 1e6)) + digit(math.exp(-x)) + digit(x**0.37)
        return sums + digit(math.tanh(x)) + digit(math.atan(x)) + digit(math.log(1 + x)) + digit(math.log10(1 + x))

    game = Game(
        initial=0, moves=lambda _: range(1, 4000), play=lambda _, n: n, outcome=lambda n: outcome(n) if n else None
    )
    assert dict(solve(game, engine="compiled").items()) == dict(solve(game, engine="python").items())


def test_memory_that_is_given_back_leaves_the_process_and_the_rest_stays():
    array = arrays.zeros(8_000_000)
    array[:] = 7
    before = machine.memory_used()
    arrays.give_back(array, 1001, 7_000_003)
    assert before - machine.memory_used() > 50_000_000
    assert (array[:1001] == 7).all() and (array[7_000_003:] == 7).all()


def test_an_array_s_memory_lasts_as_long_as_a_view_of_it_and_no_longer():
    view = arrays.zeros(8_000_000)[1:].view(np.uint64)
    view[:] = 7
    before = machine.memory_used()
    del view
    assert before - machine.memory_used() > 50_000_000


@pytest.mark.parametrize("encoding", ["cp1252", "ascii"])
def test_redirected_output_is_utf_8_whatever_the_code_page(encoding, cli, tmp_path):
    (tmp_path / "rules.py").write_text(
        "from fminimax import Game, Notation\n"
        "game = Game(initial=0, moves=lambda n: [1], play=lambda n, m: 1, outcome=lambda n: -1 if n else None,\n"
        "            notation=Notation(write=lambda n: f'\\u250c\\u265e\\udc80{n}'))\n"
    )
    env = {"PYTHONIOENCODING": encoding}
    assert "┌♞\\udc800" in cli("value", "rules.py", env=env).stdout
    assert "♞" in cli("value", "♞", env=env, status=2).stderr


@pytest.mark.parametrize("text", ["x\r=1+1", "x\n=1+1", "x\r\n", "x\r"])
def test_a_line_break_in_a_position_stays_in_its_csv_cell(text, tmp_path):
    notation = Notation(write=lambda _: text)
    export(solve(Game(initial=0, moves=list, play=max, outcome=lambda _: 0, notation=notation)), tmp_path / "x.csv")
    with open(tmp_path / "x.csv", newline="") as file:
        assert [row[0] for row in csv.reader(file)] == ["position", text]
    assert (tmp_path / "x.csv").read_bytes().startswith(b"position,value,plies,best\n")
