"""`prove` and `Prover` in the Python engine: their tables, interruptions, and games with cycles."""

import random
from dataclasses import replace
from functools import cache
from importlib import import_module

import pytest
from support import oracle
from support.graphs import graph_game
from support.marks import slow

from fminimax import Game, Prover, prove
from fminimax.games import chess_endgame, dots_and_boxes, kalah, nim, three_mens_morris, tic_tac_toe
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


@pytest.mark.parametrize("name", GAMES)
def test_an_interrupted_proof_leaves_the_table_correct(name, slow_clock, frequent_reports):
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


@pytest.mark.parametrize("name", GAMES)
def test_a_tiny_table_takes_more_work_and_gives_the_same_verdicts(name):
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


@pytest.mark.parametrize("engine", ["python", slow("compiled")])
@pytest.mark.parametrize("rewarded", [False, True], ids=["value alone", "points"])
def test_without_plies_the_move_does_not_go_round_in_circles(engine, rewarded):
    """The first move keeps the win by coming straight back. The second wins at once, so a search looks no further."""
    edges = [[(1, False, 0), (2, False, 0)], [(0, False, 0)], []]
    game = graph_game([None, None, -1], edges, rewarded, bounds=lambda node: (-1, 1))
    assert prove(game, plies=False, engine=engine).move == 1


def test_without_plies_the_moves_win_against_every_reply():
    chooser, won = random.Random(0), 0
    for _ in range(1500):
        inner = chooser.randint(2, 11)
        rows = [range(0 if chooser.random() < 0.4 else node + 1, inner + 3) for node in range(inner)]
        edges = [[(after, False, 0) for after in chooser.sample(row, chooser.randint(1, 3))] for row in rows]
        game = graph_game([None] * inner + chooser.choices([-1, -1, 0, 1], k=3), edges + [[]] * 3)
        if oracle.cyclic(game)[0][0] == 1:
            won += 1
            assert always_wins(game, 0, set()), edges
    assert won > 500


def always_wins(game, state, line):
    """Whether the player to move wins, whatever the replies, by making the moves of proofs without plies."""
    if game.outcome(state) is not None or state in line:
        return game.outcome(state) == 1
    after = game.play(state, prove(game, state, plies=False, engine="python").move)
    if game.outcome(after) is not None:
        return game.outcome(after) == -1
    return all(always_wins(game, game.play(after, reply), line | {state}) for reply in game.moves(after))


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


def test_a_prover_solves_the_game_once_its_lookaheads_have_cost_too_much(solves, monkeypatch):
    monkeypatch.setattr(proving, "_MOST_LOOKED_AHEAD", 10)
    edges = [[(0, False, 0), (1, False, 0)], []]
    game = graph_game([None, -1], edges, bounds=lambda node: (-1, 1), priority=lambda node, move: -move)
    prover = Prover(game, engine="python")
    proofs = [prover.prove() for _ in range(20)]
    assert {(proof.verdict, proof.move) for proof in proofs} == {((1, 1), 1)}
    assert (proofs[0].stats.positions, proofs[-1].stats.positions, solves) == (2, 0, [0])


@pytest.mark.parametrize("engine", ["python", slow("compiled")])
def test_progress_says_what_is_known_so_far(engine, frequent_reports, monkeypatch):
    if engine == "compiled":
        monkeypatch.setattr(import_module("fminimax.native.prover"), "_ROUND_SECONDS", 0)
    reports = []
    proof = prove(replace(nim((3, 5, 6)), canonical=None), engine=engine, threads=1, progress=reports.append)
    reports = [report for report in reports if report.activity == "proving"]
    lows, highs = zip(*(report.bounds for report in reports), strict=True)
    assert (list(lows), list(highs)) == (sorted(lows), sorted(highs, reverse=True))
    assert (lows[-1], highs[-1], highs[0] > -1, proof.verdict.value) == (-1, -1, True, -1)
    assert {report.moves for report in reports} == {14}
    settled = [report.settled for report in reports if report.bounds == (-1, 1)]
    assert settled == sorted(settled) and len(set(settled)) > 3 and settled[-1] < 14


def test_a_prover_reuses_its_table_and_counts_each_call_apart():
    prover = Prover(dots_and_boxes(), engine="python")
    first, second = prover.prove(), prover.prove()
    assert first.verdict == second.verdict == (2, None)
    assert min(first.stats.cutoffs, first.stats.table_hits, second.stats.table_hits) > 0
    assert second.stats.positions < first.stats.positions / 10
