"""The audit catches a compiled result that disagrees with the rules as Python runs them."""

from dataclasses import replace

import pytest

from fminimax import LOSS, EngineError, Game, Prover, solve, verify
from fminimax.native import program


@pytest.fixture
def miscompile(monkeypatch):
    """Stand in for a fault in the compiler: it is given rules that differ from those that Python runs."""
    lower = program.lower
    return lambda **rules: monkeypatch.setattr(
        program, "lower", lambda game, *rest: lower(replace(game, **rules), *rest)
    )


def first_die(hand):
    return None if len(hand) < 6 else 1 if hand[0] % 2 else -1


def odd_die(hand):
    """Differs from `first_die` at 90 of the 55,987 positions."""
    if len(hand) == 6 and hand.count(hand[0]) == 5:
        return 1 if min(hand, key=hand.count) % 2 else -1
    return first_die(hand)


DICE = Game(
    initial=(), moves=lambda hand: range(1, 7), play=lambda hand, die: (*hand, die), outcome=first_die, stage=len
)


def test_a_fault_in_a_rare_ending_is_caught(miscompile):
    miscompile(outcome=odd_die)
    solution = solve(DICE)
    assert (solution.stats.engine, "disagree" in solution.stats.reason) == ("python", True)
    assert verify(solution) == 55_987
    with pytest.raises(EngineError, match="disagree"):
        solve(DICE, engine="compiled")


@pytest.mark.slow
def test_a_faulty_solve_on_disk_leaves_no_solution(miscompile, tmp_path, monkeypatch):
    miscompile(outcome=odd_die)
    # Turn off the check made on opening the file, which might find the fault before the audit does.
    monkeypatch.setattr("fminimax.storage.reader.check_stored", lambda *_: None)
    with pytest.raises(EngineError, match="disagree"):
        solve(DICE, workdir=tmp_path)
    assert not list(tmp_path.glob("*.fmx"))


CORRIDOR = Game(initial=20_000, moves=lambda n: [1], play=lambda n, m: n - m, outcome=lambda n: None if n else LOSS)


def test_a_fault_at_the_end_of_a_long_game_is_caught(miscompile):
    miscompile(outcome=lambda n: None if n else 1)
    with pytest.raises(EngineError, match="disagree at 0"):
        solve(CORRIDOR, engine="compiled")


def test_a_fault_on_the_best_line_is_caught(miscompile):
    miscompile(play=lambda n, m: n - (2 if n == 19_990 else 1))
    with pytest.raises(EngineError, match="disagree at 19990"):
        solve(CORRIDOR, engine="compiled")


def test_a_fault_off_the_best_line_is_caught(miscompile):
    miscompile(moves=lambda hand: range(1, 7 if len(hand) < 5 or hand[0] == 2 else 6))
    with pytest.raises(EngineError, match="disagree"):
        solve(DICE, engine="compiled")


@pytest.mark.slow
@pytest.mark.parametrize("plies", [True, False])
def test_a_fault_on_the_line_of_a_proof_is_caught(miscompile, monkeypatch, plies):
    monkeypatch.setattr("fminimax.verbs.prove._LEAST_AUDIT_SECONDS", 60)  # a busy machine would cut the audit short
    game = replace(CORRIDOR, initial=8)
    miscompile(outcome=lambda n: None if n else 1)
    with pytest.raises(EngineError, match="disagree"):
        Prover(game, engine="compiled", plies=plies).verdict()
