"""`search` and `deepen` in the Python engine."""

from dataclasses import replace

import numpy as np
import pytest
from support import oracle
from support.graphs import graph_game

from fminimax import InputError, deepen, prove, search
from fminimax.games import kalah, nim, tic_tac_toe


def test_a_budget_gives_the_last_round_that_finished(slow_clock):
    game, depths = kalah(4, 3), set()
    for milliseconds in 0, 2, 10, 30, 100, 300, 1000:
        found = search(game, seconds=milliseconds / 1000, engine="python")
        assert (found.value, found.exact) == (oracle.minimax(game, game.initial, found.depth), False)
        assert found.move in game.moves(game.initial)
        depths.add(found.depth)
    assert min(depths) == 0
    assert len(depths) >= 4


@pytest.mark.parametrize("limit", [{"seconds": 0}, {"seconds": 1e-9}, {"depth": 0}, {"depth": 1}, {"depth": 9}])
def test_a_lost_position_gets_a_legal_move_on_any_budget(limit):
    found = search(nim((2, 2)), engine="python", **limit)
    assert found.move in nim().moves((2, 2))
    assert found.line[0] == found.move
    assert (found.value, found.exact) == ((-1, True) if limit == {"depth": 9} else (0, False))


def test_a_finished_game_gets_no_move():
    found, proof = search(nim((0,)), seconds=0, engine="python"), prove(nim((0,)), engine="python")
    assert (found.value, found.move, found.line, found.exact) == (-1, None, (), True)
    assert (proof.verdict, proof.move) == ((-1, 0), None)


def test_a_draw_is_not_confused_with_unknown():
    rounds = list(deepen(tic_tac_toe(), engine="python"))
    assert [(found.depth, found.value, found.exact) for found in rounds] == [(d, 0, d == 9) for d in range(1, 10)]


def test_the_line_ends_at_the_value():
    game = kalah(4, 3)
    for found in deepen(game, depth=6, engine="python"):
        state, seat, points = game.initial, 1, 0
        for move in found.line:
            _, state, sign, reward = next(step for step in oracle.steps(game, state) if step[0] == move)
            seat, points = seat * sign, points + seat * reward
        assert points + seat * oracle.minimax(game, state, 0) == found.value


@pytest.mark.parametrize("real", [np.float16, np.float32, np.float64, np.longdouble])
def test_numpys_floats_count_as_the_floats_that_they_equal(real):
    plain = replace(nim((2, 3)), heuristic=lambda heaps: float(np.float16(sum(heaps) / 9)), bounds=None, pace=None)
    game = replace(
        plain,
        heuristic=lambda heaps: real(plain.heuristic(heaps)),
        outcome=lambda heaps: None if any(heaps) else real(-1),
    )
    for depth in range(4):
        value = search(game, depth=np.int64(depth), seconds=real(600), engine="python").value
        assert (type(value), value) == (float, oracle.minimax(plain, plain.initial, depth))
    verdict = prove(game, engine="python").verdict
    assert (type(verdict.value), verdict) == (float, oracle.acyclic(plain)[plain.initial][:2])


def test_stats_of_a_search():
    leaves = [3, 5, 2, 9]
    edges = [[(after, False, 0) for after in row] for row in [(1, 2), (3, 4), (5, 6), (), (), (), ()]]
    stats = search(graph_game([None] * 3 + leaves, edges), depth=2, engine="python").stats
    assert (stats.engine, stats.cutoffs, stats.deepest, stats.compile_seconds) == ("python", 1, 2, 0)
    assert stats.positions >= 6


@pytest.mark.parametrize(
    "limit", [{"depth": -1}, {"depth": 1.5}, {"seconds": -1}, {"seconds": float("nan")}, {"seconds": True}]
)
def test_a_bad_limit_is_refused_at_the_call(limit):
    with pytest.raises(InputError, match=next(iter(limit))):
        deepen(nim(), **limit)
