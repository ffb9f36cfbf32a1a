"""Games with chance on the command line, in a notebook and under the adviser."""

import json
import re
from dataclasses import replace
from fractions import Fraction

import pytest
from click.testing import CliRunner

from fminimax import Estimate, Proof, solve
from fminimax.cli import commands, play
from fminimax.games import pig
from fminimax.introspection.outcomes import has_one_player
from fminimax.verbs.adviser import Adviser

PIG_TO_10 = 2 * 0.7094243226 - 1  # Neller and Presser's chance of winning, as a value
PYTHON = "--engine", "python"

# Keep the first throw of a die, or throw once more. Keeping 4, 5 and 6 earns (4 + 5 + 6 + 3 * 7/2) / 6 = 17/4.
ALONE = """
from fractions import Fraction
from fminimax import Game
game = Game(
    initial=(2, 0),
    chance=lambda state: None if state[1] else [(face, Fraction(1, 6)) for face in range(1, 7)],
    moves=lambda state: ("keep", "throw"),
    play=lambda state, move: {"keep": (0, state[1]), "throw": (state[0], 0)}.get(move) or (state[0] - 1, move),
    outcome=lambda state: None if state[0] else state[1],
    again=lambda state, move, after: True,
)
endless = Game(
    initial=0,
    chance=lambda state: [("heads", 0.5), ("tails", 0.25), ("tails", 0.25)],
    moves=lambda state: (),
    play=lambda state, move: 0,
    outcome=lambda state: None,
    again=lambda state, move, after: False,
)
"""


@pytest.fixture
def alone(tmp_path):
    (tmp_path / "alone.py").write_text(ALONE)
    return str(tmp_path / "alone.py")


def run(*arguments, typed=None):
    done = CliRunner().invoke(commands, [*arguments], input=typed, catch_exceptions=False)
    assert done.exit_code == 0, done.output
    return done.stdout


def test_solve_gives_the_share_of_games_won_and_a_true_bound():
    assert "the first player wins 70.94% of games." in run("solve", "pig:goal=10", *PYTHON)
    found = json.loads(run("solve", "pig:goal=10", "--tolerance", "0.01", "--json", *PYTHON))
    assert abs(found["value"] - PIG_TO_10) <= found["error"] and 1e-9 < found["error"] <= 0.01
    shown = re.search(r"off by more than (\S+)\.", run("solve", "pig:goal=10", "--tolerance", "0.01", *PYTHON))
    assert found["error"] <= float(shown[1]) <= 1.1 * found["error"]


def test_a_saved_solution_is_verified_and_answers_for_every_kind_of_position(tmp_path):
    saved = "pig:goal=10", "--from", str(tmp_path / "pig.fmx")
    run("solve", saved[0], "--out", saved[2], *PYTHON)
    assert "follows from the rules, to within" in run("verify", *saved)
    lines = run("value", *saved, "--file", "-", typed="0,0,0\n0,0,0 rolling\n0,0,10\n").splitlines()
    assert [line.split("\t")[1:] for line in lines] == [
        ["70.94% chance of winning", "roll"],
        ["70.94% chance of winning", "chance"],
        ["win", "game over"],
    ]
    assert re.findall(r"(\w+) .*\(best\)", run("value", *saved, "0,0,4")) == ["roll"]


def test_one_player_has_an_exact_expected_value_and_no_opponent(alone):
    told = run("solve", alone)
    assert "With best play: an expected value of 17/4.\nThe values are exact." in told and "Best" not in told
    found = json.loads(run("value", alone, "--json"))
    assert (found["value"], found["move"], found["error"]) == ("17/4", None, 0)
    assert found["moves"]["2"] == {"value": "7/2", "plies": None, "probability": "1/6"}
    assert "  throw  expected value of 7/2  (best)\n  keep   expected value of 3\n" in run("value", alone, "(1, 3)")
    assert "The game is over: a result of 3." in run("value", alone, "(0, 3)")
    assert "an expected value of 17/4" in run("search", alone, "--depth", "3")
    for seat in "first", "second":
        game = run("play", alone, "--seed", "5", "--seat", seat, typed="keep\n")
        assert f"The game is over: a result of {re.findall(r'Chance gives .* (.)[.]', game)[-1]}." in game


def test_only_a_constant_again_means_one_player():
    def always(state, move, after):
        """Nobody else plays."""
        return True

    def sometimes(state, move, after):
        return True if move else None

    assert [has_one_player(replace(pig(), again=again)) for again in (always, sometimes, max)] == [True, False, False]


def test_search_gives_an_estimate_and_no_move_for_chance():
    found = json.loads(run("search", "pig", "0,0,10 rolling", "--depth", "1", "--json"))
    assert found["value"] == pytest.approx((12 + 13 + 14 + 15 + 16) / 600)
    assert (found["move"], found["exact"]) == (None, False)


def test_a_seed_repeats_a_game_whose_dice_add_up():
    first, same, other = (
        run("play", "pig:goal=8", "--seed", seed, *PYTHON, typed="hint\n" + "roll\n" * 99) for seed in "112"
    )
    assert first == same != other and "% chance of winning." in first and "(proved)" in first + other
    for told in first, other:
        game, state = pig(8), pig(8).initial
        for name in re.findall(r"(?:Chance gives .*|computer plays|Your move:) (roll|hold|\d)", told):
            state = game.play(state, int(name) if name.isdigit() else name)
        winner = re.findall(r"Chance gives (.*) \d", told)[-1]
        assert game.outcome(state) == 1 and f"The game is over: a win for {winner}." in told


def test_endless_chance_is_stopped_and_follows_its_odds(alone):
    told = run("play", f"{alone}:endless", "--seed", "1")
    assert "so it is stopped" in told and 450 < told.count("heads") < 550 and told.count("Chance") == play._MOST_RETURNS
    assert "tails  expected value of 0  (probability 0.5)" in run("value", f"{alone}:endless")


def test_the_adviser_solves_if_it_can_and_otherwise_searches():
    game = pig(10)
    assert isinstance(Adviser(game, engine="python").choose(game.initial, 600, None), Proof)
    found = Adviser(pig(), engine="compiled").guess(pig().notation.read("0,0,60"), 0.2)
    assert isinstance(found, Estimate) and found.stats.engine == "python"


def test_a_notebook_shows_chances_of_winning():
    game = pig(2)  # the first to throw anything but a 1 wins: (5/6) / (1 - 1/36) = 6/7
    page = solve(game, engine="python")._repr_html_()
    assert f"wins {float(100 * Fraction(6, 7)):.2f}% of games" in page and ">best<" in page and "off by" in page
    page = solve(game, game.notation.read("0,0,0 rolling"), engine="python")._repr_html_()
    assert page.count("probability 1/6") == 6 and "14.29% chance of winning" in page and ">best<" not in page
