"""`solve` and `fold` in the Python engine: answers, limits and errors."""

import sys
from collections import Counter
from dataclasses import replace
from functools import cache

import numpy as np
import oracle
import pytest

from fminimax import (
    LOSS,
    CycleError,
    Game,
    InputError,
    LimitError,
    Notation,
    Prover,
    RuleError,
    Unsolved,
    Verdict,
    export,
    fold,
    grade,
    prove,
    search,
    solve,
)
from fminimax.adapters import GameState, from_state
from fminimax.core import naming
from fminimax.games import nim, tic_tac_toe

TIC_TAC_TOE = tic_tac_toe()
TAKE_AWAY = Game(
    initial=5,
    moves=lambda left: range(1, min(2, left) + 1),
    play=lambda left, taken: left - taken,
    outcome=lambda left: None if left else LOSS,
)
ENDLESS = Game(initial=0, moves=lambda n: [1, 2], play=lambda n, move: n + move, outcome=lambda n: None)


@cache
def expected():
    return oracle.acyclic(TIC_TAC_TOE)


@cache
def solved(symmetry):
    return solve(TIC_TAC_TOE if symmetry else replace(TIC_TAC_TOE, canonical=None), engine="python")


@pytest.mark.parametrize(("symmetry", "positions"), [(True, 765), (False, 5478)])
def test_tic_tac_toe_is_a_draw_and_right_at_every_position(symmetry, positions):
    solution = solved(symmetry)
    assert (solution.verdict, len(solution), solution.stats.positions) == ((0, None), positions, positions)
    assert len(expected()) == 5478
    assert {state: (*solution[state], solution.best_moves(state)) for state in expected()} == expected()


def test_fold_counts_the_games_of_tic_tac_toe():
    def branch(results):
        return sum((Counter({-value: n for value, n in games.items()}) for _, games in results), Counter())

    games = fold(TIC_TAC_TOE, lambda outcome: Counter([outcome]), branch)[TIC_TAC_TOE.initial]
    assert games == {1: 131_184, -1: 77_904, 0: 46_080}
    assert games.total() == 255_168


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
    monkeypatch.setattr("fminimax.storage.identity.MANY", 0)  # checking a sample of them would call `moves` too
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


def test_fold_refuses_a_cycle_that_solve_takes():
    game = replace(ENDLESS, play=lambda n, move: (n + move) % 3)
    with pytest.raises(CycleError, match="can repeat"):
        fold(game, abs, len)
    assert dict(solve(game, engine="python")) == dict.fromkeys(range(3), (0, None))


def at_three(wrong, otherwise):
    return lambda left, *rest: wrong() if left == 3 else otherwise(left, *rest)


FAULTS = {
    "`moves` gave no move": {"moves": at_three(list, TAKE_AWAY.moves)},
    "`moves` raised ZeroDivisionError": {"moves": at_three(lambda: (1 // 0 for _ in "a"), TAKE_AWAY.moves)},
    "`moves` raised TypeError": {"moves": at_three(lambda: None, TAKE_AWAY.moves)},
    "`play` raised KeyError for the move 1": {"play": at_three(lambda: {}[0], TAKE_AWAY.play)},
    "`play` returned [], which is unhashable": {"play": at_three(list, TAKE_AWAY.play)},
    "`outcome` raised IndexError": {"outcome": at_three(lambda: ()[0], TAKE_AWAY.outcome)},
    "`outcome` returned False": {"outcome": at_three(bool, TAKE_AWAY.outcome)},
    "`outcome` returned nan": {"outcome": at_three(lambda: float("nan"), TAKE_AWAY.outcome)},
    "`outcome` returned 'win'": {"outcome": at_three(lambda: "win", TAKE_AWAY.outcome)},
    "`again` raised ZeroDivisionError": {"again": at_three(lambda: 1 // 0, lambda *_: False)},
    "`reward` returned None": {"reward": at_three(lambda: None, lambda *_: 0)},
    "`reward` returned inf": {"reward": at_three(lambda: float("inf"), lambda *_: 0)},
}


@pytest.mark.parametrize("message", FAULTS)
@pytest.mark.parametrize("verb", [solve, prove, search])
def test_a_broken_rule_is_named_with_its_state_and_the_moves_to_it(verb, message):
    with pytest.raises(RuleError) as raised:
        verb(replace(TAKE_AWAY, **FAULTS[message]), engine="python")
    error = raised.value
    assert message in str(error)
    assert (error.state, sum(error.moves)) == (3, 2)
    assert f"state: 3\n  reached by: {' '.join(map(str, error.moves))}" in str(error)


def test_a_broken_symmetry_is_reported_where_the_move_was_made():
    with pytest.raises(RuleError, match=r"`canonical` returned \[\], which is unhashable") as raised:
        solve(replace(TAKE_AWAY, canonical=at_three(list, int)), engine="python")
    assert (raised.value.state, raised.value.moves) == (5, ())


def test_mistakes_in_the_call_are_refused():
    with pytest.raises(RuleError, match="unhashable"):
        solve(TAKE_AWAY, [5])
    with pytest.raises(RuleError, match="without calling it"):
        replace(TAKE_AWAY, moves=[1, 2])
    with pytest.raises(TypeError, match="Call it"):
        solve(tic_tac_toe)
    for options in {"engine": "fast"}, {"limit": 0}, {"threads": 1.5}:
        with pytest.raises(InputError, match=next(iter(options))):
            solve(TAKE_AWAY, **options)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: solve(TAKE_AWAY, progress=True), "`progress` must be a function"),
        (lambda: Prover(TAKE_AWAY, progress=True), "`progress` must be a function"),
        (lambda: export(solve(TAKE_AWAY), "out.csv", progress=True), "`progress` must be a function"),
        (lambda: grade(solve(TAKE_AWAY), {5: 2}), "`policy` must be a function"),
        (lambda: fold(TAKE_AWAY, 1, sum), "`leaf` must be a function"),
        (lambda: solve(TAKE_AWAY, known=[2]), "a mapping from states to verdicts"),
        (lambda: solve(TAKE_AWAY, known={2: 1}), "must be a pair"),
        (lambda: solve(TAKE_AWAY, known={2: (True, 1)}), "neither a bool nor NaN"),
        (lambda: solve(TAKE_AWAY, known={2: (float("nan"), 1)}), "neither a bool nor NaN"),
        (lambda: solve(TAKE_AWAY, known={2: (1, -1)}), "needs its plies"),
        (lambda: solve(TAKE_AWAY, known={2: (1, 1.5)}), "needs its plies"),
    ],
)
def test_a_bad_argument_is_named(call, message):
    with pytest.raises(InputError, match=message):
        call()


def test_a_notation_takes_only_functions():
    with pytest.raises(RuleError, match="`read` must be a function"):
        Notation(read="x")


def test_known_verdicts_may_hold_numpys_numbers():
    verdict = solve(TAKE_AWAY, 3, known={2: (np.float32(-0.5), np.int8(127))}).verdict
    assert (verdict, type(verdict.value)) == ((0.5, 128), float)


@pytest.mark.skipif(np.finfo(np.longdouble).nmant <= 52, reason="a long double is a double here")
def test_a_number_that_a_float_would_round_is_refused():
    with pytest.raises(RuleError, match="a Fraction to keep every digit"):
        solve(replace(TAKE_AWAY, outcome=lambda left: None if left else np.longdouble(1) / 3))


@pytest.mark.parametrize("source", [solve, Prover])
def test_options_name_an_unhashable_move(source):
    game = replace(TAKE_AWAY, moves=lambda left: [[1]], play=lambda left, taken: left - taken[0])
    with pytest.raises(RuleError, match=r"`moves` gave \[1\], which is unhashable") as raised:
        source(game).options()
    assert raised.value.state == 5


def test_an_exception_behind_an_adapter_points_at_the_users_line():
    class Faulty(GameState):
        def get_legal_moves(self):
            return [1]

        def make_move(self, move):
            return move // 0

        def is_terminal(self):
            return False

        def evaluate(self):
            return 0.0

    with pytest.raises(RuleError, match=r"test_core\.py, line \d+: return move // 0"):
        solve(from_state(Faulty()), engine="python")


@pytest.mark.parametrize("state", [10**5000, (1, -(10**5000))], ids=["int", "tuple"])
def test_a_state_with_thousands_of_digits_can_be_written_and_reported(state):
    game = replace(ENDLESS, initial=state, moves=lambda state: [])
    assert naming.read_position(game, naming.position_text(game, state)) == state
    with pytest.raises(RuleError, match="gave no move"):
        solve(game, engine="python")
    with pytest.raises(RuleError, match="`write` raised ValueError"):
        naming.position_text(replace(game, notation=Notation(write=str)), state)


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
