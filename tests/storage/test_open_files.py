"""Replacing or deleting a solution file that is open, which Windows treats differently from Linux and macOS."""

from fminimax import load, solve
from fminimax.games import connect_four, nim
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
