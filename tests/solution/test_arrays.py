"""`Solution.arrays`, and exporting them to .npz."""

from dataclasses import replace
from fractions import Fraction
from typing import NamedTuple

import numpy as np
import pytest
from support import oracle
from support.packed import save_packed
from support.small_games import TAKE_AWAY

from fminimax import InputError, export, load, solve
from fminimax.adapters import from_mutable
from fminimax.games import dots_and_boxes, kalah, tic_tac_toe, tree


class Record(NamedTuple):
    pair: tuple
    is_odd: bool


def disguised(write):
    """Take-away, with each number of counters written as another state."""
    left = {write(count): count for count in range(6)}
    return replace(
        TAKE_AWAY,
        initial=write(5),
        moves=lambda state: TAKE_AWAY.moves(left[state]),
        play=lambda state, move: write(left[state] - move),
        outcome=lambda state: TAKE_AWAY.outcome(left[state]),
    )


def solutions(game, tmp_path):
    solution = solve(game, engine="python")
    save_packed(solution, tmp_path / "saved")
    return solution, load(tmp_path / "saved", game)


def assert_labels(arrays, game, solution):
    truth = oracle.acyclic(game)
    assert arrays["value"].tolist() == [truth[state][0] for state in solution]
    assert arrays["plies"].tolist() == [-1 if truth[state][1] is None else truth[state][1] for state in solution]


@pytest.mark.parametrize(
    ("game", "row"),
    [
        (replace(tic_tac_toe(3, 2, 2), canonical=None), list),
        (kalah(2, 2), list),
        (replace(dots_and_boxes(1, 1), canonical=None), int),
        (disguised(lambda n: ((n, -n), (2**40 * n, 2**62 - 2**50 * n))), lambda state: list(map(list, state))),
        (disguised(lambda n: Record((n, 7), n % 2 == 1)), lambda state: [*state.pair, state.is_odd]),
        (disguised(lambda n: ((n,), -n)), lambda state: [*state[0], state[1]]),
    ],
)
def test_states_of_ints_are_rows_that_lookup_takes(game, row, tmp_path):
    for solution in solutions(game, tmp_path):
        arrays = solution.arrays()
        assert_labels(arrays, game, solution)
        assert (arrays["states"].dtype, arrays["states"].tolist()) == (np.int64, list(map(row, solution)))
        assert np.array_equal(solution.lookup(arrays["states"]), (arrays["value"], arrays["plies"]))
        assert export(solution, tmp_path / "out.NPZ") == len(solution)
        with np.load(tmp_path / "out.NPZ") as saved:
            assert {name: saved[name].tolist() for name in saved} == {name: arrays[name].tolist() for name in arrays}


@pytest.mark.parametrize(
    "write",
    [lambda n: "x" * n, lambda n: (1,) * n, lambda n: frozenset(range(n)), lambda n: 2**62 * n, lambda n: (n, None)],
)
def test_other_states_are_objects_and_are_exported_as_text(write, tmp_path):
    game = disguised(write)
    for solution in solutions(game, tmp_path):
        arrays = solution.arrays()
        assert_labels(arrays, game, solution)
        assert (arrays["states"].dtype, list(arrays["states"])) == (object, list(solution))
        export(solution, tmp_path / "out.npz")
        with np.load(tmp_path / "out.npz") as saved:
            assert saved["states"].tolist() == list(map(repr, solution))


def test_features_take_the_place_of_states(tmp_path):
    game = from_mutable(
        initial=[5],
        moves=lambda s: TAKE_AWAY.moves(s[0]),
        play=lambda s, m: [s[0] - m],
        outcome=lambda s: TAKE_AWAY.outcome(s[0]),
    )
    solution = solve(game, engine="python")
    assert solution.lookup(solution.arrays()["states"])[0].tolist() == [value for value, _ in solution.values()]
    export(solution, tmp_path / "out.npz", features=lambda state: np.float32([state.native[0] % 3, 1]))
    with np.load(tmp_path / "out.npz") as saved:
        assert (sorted(saved), saved["features"].dtype) == (["features", "plies", "value"], np.float32)
        assert ((saved["features"][:, 0] > 0) == (saved["value"] > 0)).all()


def test_values_that_no_dtype_holds_stay_exact(tmp_path):
    solution = solve(tree([Fraction(1, 3), 2**70]))
    assert solution.arrays()["value"].tolist() == [value for value, _ in solution.values()]
    export(solution, tmp_path / "out.npz")
    with np.load(tmp_path / "out.npz") as saved:
        assert saved["value"].tolist() == [str(value) for value, _ in solution.values()]


def test_mistakes_are_named(tmp_path):
    solution = solve(TAKE_AWAY)
    for features, message in (3, "a function"), (lambda n: [0] * n, "same shape"), (lambda n: None, "a number"):
        with pytest.raises(InputError, match=message):
            solution.arrays(features)
    with pytest.raises(InputError, match=r"\.npz"):
        export(solution, tmp_path / "out.csv", features=int)
    assert not list(tmp_path.iterdir())
