"""`check` on games with chance."""

from dataclasses import replace
from fractions import Fraction
from itertools import count

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.averages import Truth, dice_games
from support.graphs import graph_game

from fminimax import check, native
from fminimax.games import pig, ur

HALF, THIRD = Fraction(1, 2), Fraction(1, 3)
CALLS = count(2)


@pytest.fixture(autouse=True)
def without_compiling(monkeypatch):
    monkeypatch.setattr(native, "refusal", lambda game: None)


def kinds(game):
    return [problem.kind for problem in check(game, playouts=10).problems]


def with_die(die):
    """Pig, with another die once 3 points are at stake."""
    own = pig(5).chance
    return replace(pig(5), chance=lambda scores: die() if scores.rolling and scores.turn_total == 3 else own(scores))


@pytest.mark.parametrize("game", [pig(), pig(5), ur(), ur(1)])
def test_the_bundled_games_pass(game):
    report = check(game, playouts=8)
    assert (report.problems, report.notes) == ((), ())
    assert report.solved > 0
    assert "chance" in report.time_shares


@pytest.mark.parametrize(
    ("die", "kind", "words"),
    [
        (lambda: [(1, HALF), (2, THIRD)], "chance", "add up to 5/6"),
        (lambda: [(1, 0.33), (2, 0.33), (3, 0.33)], "chance", "add up to 0.99"),
        (lambda: [(1, 1.5), (2, -0.5)], "chance", "the probability -0.5"),
        (lambda: [(1, float("nan"))], "chance", "the probability nan"),
        (lambda: {1: HALF, 2: HALF}, "chance", "not a pair"),
        (list, "chance", "gave no move"),
        (lambda: True, "error", "`chance` returned True"),
        (lambda: 1 / 0, "error", "`chance` raised ZeroDivisionError"),
        (lambda: {(1, HALF), (2, HALF)}, "order", "`chance` returned a set"),
        (lambda: [(1, p := Fraction(1, next(CALLS))), (2, 1 - p)], "impure", "`chance` gave two"),
    ],
)
def test_a_bad_die_is_found_with_its_position(die, kind, words):
    [problem] = check(with_die(die), playouts=10).problems
    assert (problem.kind, problem.position, problem.moves) == (kind, "0,0,3 rolling", ("roll", 3, "roll"))
    assert words in problem.message


def test_what_serves_a_player_is_not_asked_where_chance_moves():
    game = pig(4)

    def moves(scores):
        assert not scores.rolling
        return game.moves(scores)

    report = check(replace(game, moves=moves, candidates=moves, priority=lambda s, _: len(moves(s))), playouts=10)
    assert report.ok
    assert {"moves", "candidates", "priority"} <= set(report.time_shares)


@settings(max_examples=40)
@given(st.booleans().flatmap(dice_games))
def test_claims_are_held_to_the_expected_values(game):
    truth = Truth(game, 9)
    exact = replace(game, bounds=lambda node: (truth.values[node],) * 2, candidates=truth.best)
    assert kinds(exact) == []
    for at in [*truth.dice, *truth.choices]:
        assert kinds(replace(game, bounds=lambda node, at=at: (truth.values[node] + (node == at) * THIRD**9, 99))) == [
            "bounds"
        ]


def test_claims_are_tested_on_cycles_too():
    truth = Truth(game := pig(3), 80, float)
    assert kinds(replace(game, bounds=lambda s: (truth.values[s] - 1e-12, truth.values[s] + 1e-12))) == []
    assert kinds(replace(game, bounds=lambda s: (truth.values[s] + 1e-4, 2))) == ["bounds"]
    assert kinds(replace(game, candidates=lambda scores: game.moves(scores)[-1:])) == ["candidates"]


@pytest.mark.parametrize(
    ("other", "found"),
    [
        ([(2, THIRD), (1, THIRD), (0, THIRD)], []),
        ([(0, THIRD), (1, 2 * THIRD)], []),
        ([(0, HALF), (1, HALF)], ["canonical"]),
        (None, ["canonical"]),
    ],
)
def test_symmetric_positions_must_have_the_same_odds(other, found):
    ends = (3, True, 0), (4, True, 0), (4, True, 0)
    edges = ((1, True, 0), (2, True, 0)), ends, ends, (), ()
    dice = {1: [(move, THIRD) for move in range(3)], 2: other}
    game = graph_game((None, None, None, 1, -1), edges, chance=dice.get, canonical=lambda node: node - (node == 2))
    assert kinds(game) == found


def test_points_may_be_earned_on_a_cycle_that_chance_ends():
    edges = ((0, True, 1), (1, True, 0)), ()
    assert kinds(graph_game((None, 0), edges, True, chance={0: [(0, HALF), (1, HALF)]}.get)) == []
    assert kinds(graph_game((None, 0), edges, True, chance={}.get)) == ["cycle"]
