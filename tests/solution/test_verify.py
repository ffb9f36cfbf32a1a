"""`verify` accepts a true solution, and finds any wrong or missing verdict."""

from dataclasses import replace

import pytest
from support.marks import slow

from fminimax import Game, InputError, RuleError, Solution, load, solve, verify
from fminimax.games import dots_and_boxes, kalah, mu_torere, nim, three_mens_morris, tic_tac_toe
from fminimax.packing.table import Table

GAMES = {
    "symmetry": tic_tac_toe,
    "cycles": three_mens_morris,
    "rewards": lambda: dots_and_boxes(2, 1),
    "extra turns": lambda: kalah(3, 1),
}


def altered(solution, changes):
    scores = {state: score for state, score in (dict(solution._scores) | changes).items() if score}
    return Solution(solution.game, solution.roots, solution.stats, Table(scores))


@pytest.mark.parametrize("engine", ["python", slow("compiled")])
@pytest.mark.parametrize("name", GAMES)
def test_a_true_solution_is_verified_at_every_position(name, engine, tmp_path):
    solution = solve(GAMES[name](), engine=engine)
    solution.save(tmp_path / "saved.fmx")
    assert verify(solution) == verify(load(tmp_path / "saved.fmx", solution.game)) == len(solution)
    assert verify(solution, sample=10) == 10
    assert verify(solution, sample=10**9) == len(solution)


@pytest.mark.parametrize("game", [nim((2, 3)), mu_torere(), dots_and_boxes(2, 1)], ids=["nim", "cycles", "rewards"])
def test_any_one_wrong_or_missing_verdict_is_found(game):
    solution = solve(game, engine="python")
    for state, (value, haste) in solution._scores.items():
        slower = [(value, haste - 2 * value)] if value and not game.reward else []
        for wrong in [(value + 1, haste), None, *slower]:
            with pytest.raises(RuleError, match="does not fit the rules"):
                verify(altered(solution, {state: wrong}))


def test_values_that_only_support_each_other_are_found():
    loop = Game(initial=0, moves=lambda n: [1], play=lambda n, m: 1 - n, outcome=lambda n: None)
    for game in loop, replace(loop, reward=lambda *move: 0):
        assert verify(solve(game)) == 2
        with pytest.raises(RuleError, match="does not fit the rules"):
            verify(altered(solve(game), {0: (5, 0), 1: (-5, 0)}))


def test_best_play_may_start_on_a_cycle_and_leave_it_for_points():
    game = Game(
        initial=0,
        moves=lambda n: [(n + 1) % 4, *[9] * (n == 2)],
        play=lambda n, after: after,
        outcome=lambda n: 0 if n == 9 else None,
        reward=lambda n, move, after: 3 * (after == 9),
    )
    assert (solve(game).verdict.value, verify(solve(game))) == (3, 5)


def test_verdicts_taken_on_trust_cannot_be_verified():
    with pytest.raises(RuleError, match="taken on trust"):
        verify(solve(nim((5,)), known={(3,): (-1, 2)}))


def test_verify_refuses_bad_arguments():
    with pytest.raises(TypeError, match="Expected a Solution"):
        verify(nim())
    with pytest.raises(InputError, match="sample"):
        verify(solve(nim()), sample=0)
