"""`prove`, `search` and `deepen` in the Python engine: the work they do, and what an interruption leaves."""

from dataclasses import replace
from functools import cache
from itertools import count

import numpy as np
import oracle
import pytest
from graphs import graph_game

from fminimax import Game, InputError, Prover, deepen, prove, search
from fminimax.algorithms import alphabeta
from fminimax.algorithms.alphabeta import AlphaBeta
from fminimax.control import budget
from fminimax.core import rules
from fminimax.core.scores import Scoring
from fminimax.games import chess_endgame, connect_four, dots_and_boxes, kalah, nim, three_mens_morris, tic_tac_toe
from fminimax.verbs import prove as proving

GAMES = {"tic-tac-toe": tic_tac_toe(), "kalah": kalah(3, 2), "nim": nim((2, 3, 4), misere=True)}


class Stop(Exception):
    pass


@cache
def expected(name):
    return oracle.acyclic(GAMES[name])


def sample(name, size=120):
    answers = list(expected(name).items())
    return answers[:: max(1, len(answers) // size)]


def uniform_tree(branching, depth, read):
    """A state is its path. Each step to the right costs its player, so the first move is always the best."""

    def heuristic(path):
        read.add(path)
        return sum(step * (-1) ** (depth - ply + 1) * branching ** (depth - ply) for ply, step in enumerate(path))

    return Game(
        initial=(),
        moves=lambda path: range(branching),
        play=lambda path, step: (*path, step),
        outcome=lambda path: None,
        heuristic=heuristic,
    )


@pytest.fixture
def slow_clock(monkeypatch):
    """A clock that gains a millisecond each time it is read, so that a budget ends at the same place in every run."""
    ticks = count()
    for module in budget, rules, alphabeta:
        monkeypatch.setattr(module, "perf_counter", lambda: next(ticks) / 1000)


@pytest.mark.parametrize(("branching", "depth", "leaves"), [(3, 3, 11), (5, 5, 149), (2, 8, 31), (4, 4, 31)])
def test_perfect_ordering_reads_knuth_and_moores_leaves(branching, depth, leaves):
    read = set()
    found = search(uniform_tree(branching, depth, read), depth=depth, engine="python")
    assert (len(read), found.value, found.line) == (leaves, 0, (0,) * depth)


def test_priority_restores_perfect_ordering():
    read = set()
    backwards = replace(uniform_tree(3, 3, read), moves=lambda path: [2, 1, 0])
    search(backwards, depth=3, engine="python")
    assert len(read) > 11
    read.clear()
    search(replace(backwards, priority=lambda path, step: -step), depth=3, engine="python")
    assert len(read) == 11


def test_the_root_passes_its_window_from_move_to_move():
    read = set()
    search(uniform_tree(4, 2, read), depth=2, engine="python")
    assert {path for path in read if path[0]} == {(1, 0), (2, 0), (3, 0)}


@pytest.mark.parametrize("name", GAMES)
def test_an_interrupted_proof_leaves_nothing_false(name, slow_clock, monkeypatch):
    monkeypatch.setattr(budget, "_SECONDS_BETWEEN_REPORTS", 0)
    reports_left = 0

    def progress(report):
        nonlocal reports_left
        reports_left -= 1
        if reports_left == 0:
            raise Stop

    prover = Prover(GAMES[name], engine="python", progress=progress)
    for reports_left in range(2, 12):  # noqa: B007
        with pytest.raises(Stop):
            prover.prove()
    for state, (value, plies, best) in sample(name):
        proof = prover.prove(state)
        assert (proof.verdict, proof.move) == ((value, plies), best[0] if best else None)


def test_an_interrupted_search_leaves_nothing_false():
    plain, calls_left = connect_four(5, 4), 0

    def heuristic(state):
        nonlocal calls_left
        calls_left -= 1
        if calls_left == 0:
            raise KeyboardInterrupt
        return plain.heuristic(state)

    searcher = AlphaBeta(replace(plain, heuristic=heuristic), Scoring.PLIES, capacity=10_000)
    for calls_left in range(3, 12):  # noqa: B007
        with pytest.raises(KeyboardInterrupt):
            searcher.search(plain.initial, 5)
    for move, depth in (None, 5), (0, 4), (2, 4):
        state = plain.initial if move is None else plain.play(plain.initial, move)
        assert searcher.search(state, depth).score[0] == oracle.minimax(plain, state, depth)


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


@pytest.mark.parametrize("name", GAMES)
def test_a_tiny_table_costs_time_but_not_truth(name):
    tiny, roomy = Prover(GAMES[name], engine="python", table_bytes=1), Prover(GAMES[name], engine="python")
    assert tiny.prove().stats.positions > roomy.prove().stats.positions
    for state, (value, plies, _) in sample(name, 40):
        assert tiny.verdict(state) == (value, plies)


@pytest.mark.parametrize("name", GAMES)
def test_without_plies_the_move_still_keeps_the_value(name):
    game = GAMES[name]
    prover = Prover(game, plies=False, engine="python")
    for state, (value, _, best) in sample(name):
        proof = prover.prove(state)
        assert proof.verdict == (value, None)
        if best:
            worth = {move: r + sign * expected(name)[after][0] for move, after, sign, r in oracle.steps(game, state)}
            assert worth[proof.move] == value


def test_a_repetition_is_not_taken_for_a_draw():
    assert prove(three_mens_morris(), engine="python").verdict == (1, 9)


@pytest.fixture
def solves(monkeypatch):
    """The positions that provers have handed to `solve`."""
    roots, solve = [], proving.solve_within

    def recorded(budget, game, starts, *rest):
        roots.extend(starts)
        return solve(budget, game, starts, *rest)

    monkeypatch.setattr(proving, "solve_within", recorded)
    return roots


def test_a_prover_searches_again_after_a_cycle(solves):
    game = Game(
        initial=-1,
        moves=lambda left: range(1, min(2, abs(left)) + 1),
        play=lambda left, taken: left if left < 0 else left - taken,
        outcome=lambda left: None if left else -1,
    )
    prover = Prover(game, engine="python")
    assert [prover.verdict(left) for left in (-1, 30, -1, -2)] == [(0, None), (-1, 20), (0, None), (0, None)]
    assert solves == [-1, -2]


@pytest.mark.parametrize(
    ("fen", "verdict", "move"),
    [
        ("k7/8/1K6/8/8/8/8/6QR w", (1, 1), "Qg8#"),
        ("k7/8/1K6/8/8/8/8/7R b", (-1, 2), "Kb8"),
        ("k7/8/2K5/8/8/8/8/7R w", (1, 3), "Kb6"),
    ],
)
def test_a_quick_mate_needs_no_solution(solves, fen, verdict, move):
    game = chess_endgame()
    state = game.notation.read(fen)
    proof = prove(game, state, engine="python")
    assert (proof.verdict, game.notation.move(state, proof.move), solves) == (verdict, move, [])


def test_many_glances_give_way_to_one_solution(solves, monkeypatch):
    monkeypatch.setattr(proving, "_MOST_GLANCED", 10)
    edges = [[(0, False, 0), (1, False, 0)], []]
    prover = Prover(graph_game([None, -1], edges, bounds=lambda node: (-1, 1)), engine="python")
    proofs = [prover.prove() for _ in range(20)]
    assert {(proof.verdict, proof.move) for proof in proofs} == {((1, 1), 1)}
    assert (proofs[0].stats.positions, proofs[-1].stats.positions, solves) == (2, 0, [0])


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


def test_a_prover_reuses_its_table_and_counts_each_call_apart():
    prover = Prover(dots_and_boxes(), engine="python")
    first, second = prover.prove(), prover.prove()
    assert first.verdict == second.verdict == (2, None)
    assert min(first.stats.cutoffs, first.stats.table_hits, second.stats.table_hits) > 0
    assert second.stats.positions < first.stats.positions / 10


@pytest.mark.parametrize(
    "limit", [{"depth": -1}, {"depth": 1.5}, {"seconds": -1}, {"seconds": float("nan")}, {"seconds": True}]
)
def test_a_bad_limit_is_refused_at_the_call(limit):
    with pytest.raises(InputError, match=next(iter(limit))):
        deepen(nim(), **limit)
