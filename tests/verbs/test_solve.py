"""`solve` in the Python engine: its answers, known positions and limits."""

import sys
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from support import oracle
from support.small_games import ENDLESS, TAKE_AWAY

from fminimax import InputError, LimitError, Unsolved, Verdict, fold, prove, search, solve
from fminimax.games import nim, tic_tac_toe

TIC_TAC_TOE = tic_tac_toe()


@cache
def expected():
    return oracle.acyclic(TIC_TAC_TOE)


@cache
def solved(symmetry):
    return solve(TIC_TAC_TOE if symmetry else replace(TIC_TAC_TOE, canonical=None), engine="python")


def test_rank_puts_quick_wins_and_slow_losses_first():
    worst_first = [(-2, 9), (-1, 0), (-1, 2), (-1, 8), (0, None), (0.5, 1), (1, 7), (1, 1), (1, 0), (2, 9)]
    ranks = [Verdict(*pair).rank for pair in worst_first]
    assert ranks == sorted(set(ranks))
    assert Verdict(-1, None).rank < Verdict(0, None).rank < Verdict(3, None).rank


@pytest.mark.parametrize(("symmetry", "positions"), [(True, 765), (False, 5478)])
def test_tic_tac_toe_is_a_draw_and_right_at_every_position(symmetry, positions):
    solution = solved(symmetry)
    assert (solution.verdict, len(solution), solution.stats.positions) == ((0, None), positions, positions)
    assert len(expected()) == 5478
    assert {state: (*solution[state], solution.best_moves(state)) for state in expected()} == expected()


def test_the_final_boards_are_those_of_the_uci_set(data):
    rows = [line.split() for line in (data / "tic-tac-toe/uci-final-boards.data").read_text().splitlines()]
    published = {"".join(row[:9]).replace("b", "."): row[9] == "positive" for row in rows}
    notation, solution = TIC_TAC_TOE.notation, solved(False)
    finished = [state for state in solution if not solution.best_moves(state)]
    x_won = {notation.write(state): solution[state] == (-1, 0) and notation.player(state) == "O" for state in finished}
    assert len(published) == 958
    assert x_won == published


def test_a_line_lasts_as_long_as_its_verdict_says():
    solution = solved(True)
    for state, verdict in solution.items():
        line = solution.line(state)
        assert not verdict.value or len(line) == verdict.plies
        for move in line:
            state = TIC_TAC_TOE.play(state, move)
        assert TIC_TAC_TOE.outcome(state) is not None


def test_several_roots_cover_what_each_reaches():
    game, roots = replace(nim(), canonical=None), [(1, 2, 0), (0, 2, 3)]
    solution = solve(game, *roots, engine="python")
    answers = oracle.acyclic(game, *roots)
    assert dict(solution) == {state: answer[:2] for state, answer in answers.items()}
    assert solution.verdict == answers[1, 2, 0][:2]
    assert (1, 2, 3) not in solution
    with pytest.raises(Unsolved, match="not reachable"):
        solution[1, 2, 3]


def test_known_positions_are_not_searched_again(monkeypatch):
    monkeypatch.setattr("fminimax.storage.identity.spot_checks", lambda *_: ())  # they would call `moves` too
    asked = set()
    game = replace(TAKE_AWAY, moves=lambda left: asked.add(left) or TAKE_AWAY.moves(left))
    earlier = solve(game, 20, engine="python")
    asked.clear()
    later = solve(game, 25, known=earlier, engine="python")
    assert asked == {21, 22, 23, 24, 25}
    assert dict(later) == {state: answer[:2] for state, answer in oracle.acyclic(TAKE_AWAY, 25).items()}
    assert len(earlier) == 21


def test_known_verdicts_are_trusted_but_not_those_of_another_game():
    assert solve(TAKE_AWAY, 3, known={2: Verdict(-1, 8)}, engine="python").verdict == (1, 9)
    with pytest.raises(InputError, match="other rules"):
        solve(TAKE_AWAY, known=solved(True), engine="python")
    with pytest.raises(InputError, match="needs its plies"):
        solve(TAKE_AWAY, known={2: Verdict(1, None)}, engine="python")


@pytest.mark.slow
def test_a_game_a_million_plies_deep():
    limit = sys.getrecursionlimit()
    solution = solve(replace(TAKE_AWAY, initial=1_000_000, moves=lambda left: (1,)), engine="python")
    assert (solution.verdict, solution[999_999], len(solution)) == ((-1, 1_000_000), (1, 999_999), 1_000_001)
    assert sys.getrecursionlimit() == limit


def test_the_limit_is_exact():
    assert len(solve(TIC_TAC_TOE, limit=765, engine="python")) == 765
    with pytest.raises(LimitError, match="more than 764 positions"):
        solve(TIC_TAC_TOE, limit=764, engine="python")


def test_an_infinite_game_ends_at_the_limit():
    with pytest.raises(LimitError, match="more than 1,000 positions"):
        solve(ENDLESS, limit=1000, engine="python")


def test_an_infinite_game_ends_when_its_memory_is_used():
    game = replace(ENDLESS, initial=(0, b""), play=lambda state, move: (state[0] + move, b"x" * 1000))
    with pytest.raises(LimitError, match=r"does not fit in the 20.* of memory.*smaller board"):
        solve(game, memory=20_000_000, engine="python")


def test_known_verdicts_may_hold_numpys_numbers():
    verdict = solve(TAKE_AWAY, 3, known={2: (np.float32(-0.5), np.int8(127))}).verdict
    assert (verdict, type(verdict.value)) == ((0.5, 128), float)


def test_results_are_frozen():
    solution, proof, found = solved(True), prove(TAKE_AWAY), search(TAKE_AWAY, depth=1)
    records = (TAKE_AWAY, "initial"), (solution, "game"), (solution.stats, "engine"), (proof, "move"), (found, "line")
    for record, field in records:
        with pytest.raises(AttributeError):
            setattr(record, field, None)
    for mapping in solution, fold(TAKE_AWAY, abs, len):
        with pytest.raises(TypeError):
            mapping[0] = None
    with pytest.raises(TypeError, match="dataclass"):
        replace(solution, game=TAKE_AWAY)
    solution.options().clear()
    assert len(solution.options()) == 9
