"""`summarize` and `puzzles`, against plain recursions."""

from dataclasses import astuple, replace
from fractions import Fraction
from functools import reduce

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from support import answers, oracle
from support.graphs import INTS, REALS, graph_game, graphs
from support.packed import save_packed
from support.small_games import TAKE_AWAY

from fminimax import InputError, RuleError, Unsolved, Verdict, load, puzzles, solve, summarize
from fminimax.games import kalah, tic_tac_toe
from fminimax.questions import graph, odds, summary

ACYCLIC = st.one_of(
    graphs(values=REALS).map(lambda graph: graph_game(*graph)),
    graphs(rewards=INTS | st.just(Fraction(1, 3))).map(lambda graph: graph_game(*graph, True)),
)
CYCLIC = st.one_of(
    graphs(cycles=True, most_nodes=8).map(lambda graph: graph_game(*graph)),
    graphs(cycles=True, rewards=st.sampled_from([0, 0, 0, 1, -2]), most_nodes=7).map(lambda g: graph_game(*g, True)),
)


def assert_figures(game, truth, found, *roots):
    depths = answers.depths(game, *roots)
    signs = [(depth, (truth[state][0] > 0) - (truth[state][0] < 0)) for state, depth in depths.items()]
    rows = [[signs.count((depth, sign)) for sign in (1, 0, -1)] for depth in range(max(depths.values()) + 1)]
    assert found.depths == tuple((*row, True) for row in rows)
    options = {state: worths for state in depths if (worths := list(answers.worths(game, truth, state).values()))}
    narrow = [worths.count(truth[state][0]) == 1 for state, worths in options.items() if len(worths) > 1]
    counts = list(map(len, options.values())) or [0]
    assert (found.branching, found.most_moves) == (sum(counts) / len(counts), max(counts))
    assert (found.only_move, found.sample) == (sum(narrow) / max(1, len(narrow)), None)
    assert (found.positions, found.verdict) == (len(depths), truth[game.initial][:2])
    assert {move: value for move, (value, _) in found.openings.items()} == answers.worths(game, truth, game.initial)
    longest = max((plies or 0 for value, plies, _ in truth.values() if value > 0), default=0)
    assert (found.longest_win.plies if found.longest_win else 0) == longest
    assert found.longest_win is None or found.longest_win.value > 0


def assert_odds(game, truth, found, plies=None):
    for errs, played in enumerate((found.random_play, found.fallible_play)):
        expected = answers.results(game, truth, errs, plies)
        assert astuple(played) == pytest.approx((*expected, 1 - sum(expected), None), abs=1e-9)


def assert_puzzles(game, truth, found, plies=None):
    depths, expected = answers.depths(game), {}
    for state, depth in depths.items():
        worths = answers.worths(game, truth, state)
        if sum(worth > 0 for worth in worths.values()) == 1 and plies in (None, truth[state][1]):
            expected[answers.image(game, state)] = len(worths) == 1, -(truth[state][1] or 0), -len(worths), depth
    assert [expected[answers.image(game, puzzle.state)] for puzzle in found] == sorted(expected.values())
    assert len({answers.image(game, puzzle.state) for puzzle in found}) == len(expected)
    for puzzle in found:
        assert_is_a_puzzle(game, truth, puzzle)
        assert len(puzzle.route) == expected[answers.image(game, puzzle.state)][-1]


def assert_is_a_puzzle(game, truth, puzzle):
    assert reduce(game.play, puzzle.route, game.initial) == puzzle.state
    assert [move for move, worth in answers.worths(game, truth, puzzle.state).items() if worth > 0] == [puzzle.move]
    assert puzzle.verdict == truth[puzzle.state][:2]


def cut_off(monkeypatch, plies):
    monkeypatch.setattr(odds, "_most_plies", lambda _: plies + 1)
    return plies


def test_every_figure_and_puzzle_is_right(case, monkeypatch):
    game, truth, solution = case
    plies = cut_off(monkeypatch, 12) if game.stage is None and game.reward is None and game.canonical else None
    found = summarize(solution)
    assert_figures(game, truth, found)
    assert_odds(game, truth, found, plies)
    assert found.longest_win is None or solution[found.longest_win_at] == found.longest_win
    assert_puzzles(game, truth, every := puzzles(solution, count=10**6))
    assert puzzles(solution, count=3) == every[:3]
    if not game.reward:
        assert_puzzles(game, truth, puzzles(solution, plies=3, count=10**6), 3)


@settings(max_examples=80)
@given(ACYCLIC | CYCLIC)
def test_on_generated_graphs(game):
    assume(not oracle.rewards_a_cycle(game))
    truth, solution = oracle.cyclic(game), solve(game, engine="python")
    with pytest.MonkeyPatch.context() as patch:
        plies, found = cut_off(patch, 14), summarize(solution)
    assert_figures(game, truth, found)
    assert_odds(game, truth, found, plies)
    assert_puzzles(game, truth, puzzles(solution, count=100))


def test_random_tic_tac_toe_has_the_published_odds():
    found = summarize(solve(tic_tac_toe())).random_play
    assert astuple(found) == pytest.approx((737 / 1260, 8 / 63, 121 / 420, 0, None), abs=1e-12)


def test_endless_games_are_unfinished_and_long_ones_are_not(monkeypatch):
    monkeypatch.setattr(odds, "_LEAST_PLIES", 10)
    trap = graph_game((None, None, -1), (((1, False, 0), (2, False, 0)), ((1, False, 0),), ()))
    assert astuple(summarize(solve(trap)).random_play) == (0.5, 0, 0, 0.5, None)
    chain = replace(TAKE_AWAY, initial=100, moves=lambda left: [1])
    assert astuple(summarize(solve(chain)).fallible_play) == (0, 0, 1, 0, None)


def test_depths_count_from_every_root_and_routes_from_the_first():
    game = replace(TAKE_AWAY, initial=4)
    solution, truth = solve(game, 4, 9), oracle.acyclic(game, 4, 9)
    assert_figures(game, truth, summarize(solution), 4, 9)
    assert_puzzles(game, truth, puzzles(solution))


@pytest.mark.parametrize("game", [tic_tac_toe(3, 2, 2), kalah(2, 2)])
def test_odds_that_cost_too_much_come_from_a_seeded_sample(game, monkeypatch):
    solution = solve(game, engine="python")
    exact = summarize(solution)
    monkeypatch.setattr(odds, "_MOST_AT_ONCE", 2)
    found = summarize(solution)
    assert found == summarize(solution)
    assert replace(found, random_play=exact.random_play, fallible_play=exact.fallible_play) == exact
    for name in "random_play", "fallible_play":
        expected = *astuple(getattr(exact, name))[:4], 10_000
        assert astuple(getattr(found, name)) == pytest.approx(expected, abs=0.02)


def test_a_large_solution_is_sampled_and_says_so(monkeypatch, tmp_path):
    game = tic_tac_toe()
    truth, solution = oracle.acyclic(game), solve(game)
    exact = summarize(solution)
    monkeypatch.setattr(graph, "MOST_IN_PYTHON", 100)
    monkeypatch.setattr(graph, "MOST_IN_OPENING", 10)
    monkeypatch.setattr(summary, "_SAMPLE", 400)
    save_packed(solution, tmp_path / "saved")
    for large in solution, load(tmp_path / "saved", game):
        found = summarize(large)
        assert found.depths[:3] == exact.depths[:3]
        for rough, true in zip(found.depths[3:], exact.depths[3:], strict=True):
            assert not rough.exact
            assert all(count / 2 <= met <= count for met, count in zip(rough[:3], true[:3], strict=True))
        assert (found.sample, found.random_play.games, found.longest_win) == (400, 2000, exact.longest_win)
        assert (found.branching, found.only_move) == pytest.approx((exact.branching, exact.only_move), rel=0.15)
        assert found.random_play.first == pytest.approx(737 / 1260, abs=0.04)
        some = puzzles(large, plies=3)
        assert len(some) == 10
        for puzzle in some:
            assert_is_a_puzzle(game, truth, puzzle)


def test_mistakes_are_named():
    partial, changed = solve(TAKE_AWAY, known={3: Verdict(-1, 2), 4: Verdict(1, 3)}), solve(TAKE_AWAY)
    changed._scores[4] = 1, -9
    for error, message, call in (
        (TypeError, "Expected a Solution", lambda: summarize(TAKE_AWAY)),
        (InputError, "`count`", lambda: puzzles(changed, count=0)),
        (InputError, "no plies", lambda: puzzles(solve(kalah(2, 1)), plies=3)),
        (Unsolved, "not reachable", lambda: summarize(partial)),
        (RuleError, "4 is a win in 9 plies, but the rules make it", lambda: summarize(changed)),
    ):
        with pytest.raises(error, match=message):
            call()
