"""Grading a policy against a solution."""

from dataclasses import replace
from math import inf

import pytest
from support import oracle

from fminimax import InputError, Unsolved, grade, solve
from fminimax.games import kalah, nim, tic_tac_toe, tree


def solved(game, *roots):
    return solve(game, *roots, engine="python")


@pytest.fixture(scope="module")
def noughts():
    return solved(tic_tac_toe())


@pytest.mark.slow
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
