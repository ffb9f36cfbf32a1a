"""All that reads a solution, on games with chance: right at every position, or refused."""

import csv
import json
from dataclasses import astuple, replace
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import find, given, settings
from hypothesis import strategies as st
from support.averages import Truth, dice_games
from support.graphs import graph_game

from fminimax import InputError, Strategy, export, grade, grundy, load, puzzles, solve, strategy, summarize
from fminimax.core.naming import position_text
from fminimax.games import pig
from fminimax.questions import graph, odds
from fminimax.testing import positions


def assert_summary(truth, found):
    counts = [len(truth.graph[state]) for state in truth.choices] or [0]
    narrow = [len(truth.best(state)) == 1 for state in truth.choices if len(truth.graph[state]) > 1]
    assert found.depths == tuple((*row, True) for row in truth.depths())
    assert (found.branching, found.most_moves) == (sum(counts) / len(counts), max(counts))
    assert (found.only_move, found.longest_win) == (sum(narrow) / max(1, len(narrow)), None)
    openings = {move: value for move, (value, _) in found.openings.items()}
    assert openings == pytest.approx(truth.worths(truth.game.initial), abs=1e-9)
    for errs, played in enumerate((found.random_play, found.fallible_play)):
        assert astuple(played) == pytest.approx((*truth.results(errs), 0, None), abs=1e-9)


def assert_grade(truth, solution):
    asked = []
    found = grade(solution, lambda state: asked.append(state) or max(truth.graph[state]), worst=10**6)
    lost = {state: truth.values[state] - truth.worths(state)[max(truth.graph[state])] for state in truth.choices}
    wrong = {state: tuple(truth.best(state)) for state in lost if max(truth.graph[state]) not in truth.best(state)}
    assert sorted(asked) == sorted(truth.choices)
    assert {blunder.state: blunder.best_moves for blunder in found.blunders} == wrong
    assert found.critical == sum(len(truth.best(state)) < len(truth.graph[state]) for state in truth.choices)
    assert found.value_lost == pytest.approx(sum(lost.values()), abs=1e-6 * bool(solution.stats.error))


def assert_tables(truth, solution, folder):
    error = solution.stats.error and solution.stats.error + 1e-13
    arrays, values = solution.arrays(), pytest.approx([truth.values[state] for state in solution], rel=0, abs=error)
    assert len(solution) == len(truth.graph)
    assert (arrays["value"].tolist(), set(arrays["plies"])) == (values, {-1})
    assert solution.lookup(arrays["states"])[0].tolist() == solution.lookup(solution)[0].tolist() == values
    for name in "all.csv", "all.npz":
        export(solution, folder / name)
    with (folder / "all.csv").open() as file:
        rows = {row["position"]: row for row in csv.DictReader(file)}
    rows = [rows[position_text(truth.game, state)] for state in solution]
    number = float if error else Fraction
    assert [number(row["value"]) for row in rows] == list(map(number, np.load(folder / "all.npz")["value"].tolist()))
    assert [number(row["value"]) for row in rows] == values
    assert [(row["plies"], row["best"].split()) for row in rows] == [
        ("", list(map(str, truth.best(state)))) for state in solution
    ]


@settings(max_examples=60)
@given(st.booleans().flatmap(dice_games))
def test_exact_figures_of_generated_games(tmp_path_factory, game):
    truth, solution = Truth(game, 9), solve(game, engine="python")
    assert solution.stats.error == 0
    assert_summary(truth, summarize(solution))
    assert_grade(truth, solution)
    assert_tables(truth, solution, tmp_path_factory.mktemp("tables"))


@pytest.fixture(scope="module")
def small_pig():
    return Truth(pig(5), 120, float)


@pytest.mark.parametrize("engine", ["python", "compiled"])
def test_pig_in_memory_and_from_a_file(small_pig, engine, tmp_path):
    solution = solve(small_pig.game, engine=engine)
    solution.save(tmp_path / "pig.fmx")
    for each in solution, load(tmp_path / "pig.fmx", small_pig.game):
        assert_grade(small_pig, each)
        assert_tables(small_pig, each, tmp_path)
    assert_summary(small_pig, summarize(each))


def test_moves_that_differ_by_less_than_the_error_are_equally_good():
    """Either coin wins half the time, but the second may have to be thrown again."""
    ends = ((3, True, 0), (4, True, 0))
    edges = ((1, True, 0), (2, True, 0)), ends, (*ends, (2, True, 0)), (), ()
    dice = {1: [(0, 0.5), (1, 0.5)], 2: [(0, 0.05), (1, 0.05), (2, 0.9)]}
    solution = solve(graph_game((None, None, None, 0.3, 1), edges, chance=dice.get), engine="python", tolerance=1e-3)
    assert solution[1] != solution[2]
    assert [grade(solution, {0: move}.get).optimal_share for move in (0, 1)] == [1, 1]
    assert summarize(solution).only_move == 0


@pytest.mark.parametrize("name", ["all.csv", "all.jsonl", "all.npz"])
def test_a_fraction_of_any_length_is_exported(name, tmp_path):
    rare = Fraction(1, 10**5000)
    edges = ((1, True, 0), (2, True, 0)), (), ()
    export(solve(graph_game((None, 1, 0), edges, chance={0: [(0, rare), (1, 1 - rare)]}.get)), path := tmp_path / name)
    assert "1/1" + "0" * 5000 in (np.load(path)["value"].tolist() if name == "all.npz" else path.read_text())


def test_samples_follow_the_probabilities(monkeypatch):
    edges = ((1, True, 0),), ((2, True, 0), (3, True, 0)), (), ()
    game = graph_game((None, None, 1, -1), edges, chance={1: [(0, Fraction(9, 10)), (1, Fraction(1, 10))]}.get)
    monkeypatch.setattr(odds, "_MOST_AT_ONCE", 0)
    monkeypatch.setattr(graph, "MOST_IN_OPENING", 1)
    for most, games in (4, 10_000), (1, 2000):
        monkeypatch.setattr(graph, "MOST_IN_PYTHON", most)
        found = summarize(solve(game))
        assert (found.branching, found.most_moves) == (1, 1)
        for played in found.random_play, found.fallible_play:
            assert astuple(played) == pytest.approx((0.9, 0, 0.1, 0, games), abs=0.02)


def test_positions_take_only_what_chance_can_bring():
    game = replace(pig(9), chance=lambda scores: [(2, 0), (3, 1)] if scores.rolling else None)
    assert find(positions(game, plies=9), lambda scores: scores.turn_total).turn_total == 3


def test_what_has_no_meaning_with_chance_is_refused():
    solution = solve(game := pig(2), engine="python")
    for call in (
        lambda: strategy(solution),
        lambda: Strategy(game, game.initial, solution.verdict, {}),
        lambda: puzzles(solution),
        lambda: grundy(game),
    ):
        with pytest.raises(InputError, match="with `chance`"):
            call()


def test_the_commands(cli, tmp_path):
    for command in "strategy", "puzzles":
        assert "with `chance`" in cli(command, "pig", "--limit", 1, status=2).stderr

    text = cli("report", "pig:goal=10", "--html", "pig.html").stdout
    assert "70.94% chance of winning" in text
    assert "the first player wins 70.94% of games" in (tmp_path / "pig.html").read_text()
    assert not any(words in text for words in ("Longest win", "Every figure is exact", "Wins"))

    (tmp_path / "log.csv").write_text("position;move\n0,0,0;roll\n0,0,0 rolling;2\n0,0,2;hold\n")
    found = json.loads(cli("grade", "pig:goal=5", "log.csv", "--json").stdout)
    worths = Truth(pig(5), 60, float).worths(pig().notation.read("0,0,2"))
    assert (found["decisions"], [blunder["line_number"] for blunder in found["blunders"]]) == (2, [4])
    assert found["value_lost"] == pytest.approx(worths["roll"] - worths["hold"], abs=1e-8)
