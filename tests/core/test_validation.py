"""A mistake in a call is refused with a message that names the argument."""

from dataclasses import replace

import pytest
from support.small_games import TAKE_AWAY

from fminimax import InputError, Notation, Prover, RuleError, export, fold, grade, solve
from fminimax.games import tic_tac_toe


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
