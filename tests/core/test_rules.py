"""A rule that breaks its contract is reported with the state and the moves that reach it."""

from dataclasses import replace

import numpy as np
import pytest
from support.small_games import TAKE_AWAY

from fminimax import LOSS, Game, Prover, RuleError, prove, search, solve
from fminimax.adapters import GameState, from_state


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

    with pytest.raises(RuleError, match=r"test_rules\.py, line \d+: return move // 0"):
        solve(from_state(Faulty()), engine="python")


class Heap:
    def __init__(self, left):
        self.left = left


@pytest.mark.parametrize("wrap", [lambda heap: heap, lambda heap: (heap, 0)], ids=["alone", "in a tuple"])
def test_solve_refuses_at_once_states_that_compare_by_identity(wrap):
    def left(state):
        return (state[0] if isinstance(state, tuple) else state).left

    game = Game(
        initial=wrap(Heap(100)),
        moves=lambda state: range(1, min(3, left(state)) + 1),
        play=lambda state, taken: wrap(Heap(left(state) - taken)),
        outcome=lambda state: None if left(state) else LOSS,
    )
    with pytest.raises(RuleError, match="define __eq__ and __hash__"):
        solve(game)


def test_states_that_are_made_once_may_compare_by_identity():
    heaps = [Heap(left) for left in range(17)]
    game = Game(
        initial=heaps[16],
        moves=lambda heap: range(1, min(3, heap.left) + 1),
        play=lambda heap, taken: heaps[heap.left - taken],
        outcome=lambda heap: None if heap.left else LOSS,
    )
    assert solve(game).verdict == (-1, 8)
