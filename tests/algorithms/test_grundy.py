"""Grundy values against the theory, and against published sequences."""

from dataclasses import replace

import pytest
from hypothesis import given, settings
from support import oracle
from support.graphs import impartial_games
from support.marks import slow
from support.small_games import TAKE_AWAY

from fminimax import LOSS, CycleError, Game, RuleError, Unsolved, grundy
from fminimax.adapters import from_mutable
from fminimax.combinators import added, misere
from fminimax.games import kalah, nim


def game_of_heaps(size, splits):
    """`splits(n)` gives each pair of heaps that a heap of n can become."""

    def moves(heaps):
        return [(at, pair) for at, heap in enumerate(heaps) for pair in splits(heap)]

    return Game(
        initial=(size,),
        moves=moves,
        play=lambda heaps, move: heaps[: move[0]] + move[1] + heaps[move[0] + 1 :],
        outcome=lambda heaps: None if moves(heaps) else LOSS,
    )


def kayles(pins):
    return game_of_heaps(pins, lambda n: [(left, n - hit - left) for hit in (1, 2) for left in range(n - hit + 1)])


def each_heap(heaps):
    return [(heap,) for heap in heaps]


@settings(max_examples=40)
@given(impartial_games(), impartial_games())
def test_the_value_of_a_sum_is_the_xor_of_its_parts(one, other):
    ones, others, total = grundy(one), grundy(other), added(one, other)
    values, exact = grundy(total), oracle.acyclic(total)
    assert dict(values) == {(a, b): ones[a] ^ others[b] for a, b in exact}
    assert all((values[state] == 0) == (value == LOSS) for state, (value, _, _) in exact.items())


@pytest.mark.parametrize("pins", [120, slow(1000)])
def test_kayles_is_oeis_a002186_and_has_period_12_from_71(pins):
    values = grundy(kayles(pins), parts=each_heap)
    assert sorted(values) == each_heap(range(pins + 1))
    assert [values[n,] for n in range(16)] == [0, 1, 2, 3, 1, 4, 3, 2, 1, 4, 2, 6, 4, 1, 2, 7]
    assert max(n for n in range(pins - 11) if values[n,] != values[n + 12,]) == 70


def grundys_game(size):
    return game_of_heaps(size, lambda n: [(a, n - a) for a in range(1, (n + 1) // 2)])


@pytest.mark.slow
def test_grundys_game_has_the_42_zeros_of_oeis_a036685():
    values = grundy(grundys_game(1300), (1300, 0), parts=each_heap)
    zeros = [n for n in range(1301) if values[n,] == 0]
    assert (len(zeros), zeros[-1]) == (42, 1222)


def test_grundys_game_is_oeis_a002188():
    values = grundy(grundys_game(15), parts=each_heap)
    assert [values[n,] for n in range(1, 16)] == [0, 0, 1, 0, 2, 1, 0, 2, 1, 0, 2, 1, 3, 2, 1]


def test_parts_change_no_value():
    whole, split = grundy(kayles(6), (4, 3)), grundy(kayles(6), (4, 3), parts=each_heap)
    assert len(split) == 5
    assert {state: split[state] for state in whole} == dict(whole)
    assert (9, 1) not in split
    with pytest.raises(Unsolved):
        split["text"]


def test_symmetric_images_and_mutable_states_can_be_looked_up():
    assert grundy(nim((1, 2, 4)))[4, 0, 1] == 5
    heaps = from_mutable(
        **vars(kayles(5)) | {"initial": [5], "play": lambda heaps, move: [*kayles(5).play((*heaps,), move)]}
    )
    assert grundy(heaps, parts=lambda state: [[heap] for heap in state.native])[[5, 3]] == 4 ^ 3


def test_a_deep_game_needs_no_deep_recursion():
    assert grundy(TAKE_AWAY, 5000)[5000] == 5000 % 3


@pytest.mark.parametrize(
    ("game", "parts", "error", "problem"),
    [
        (misere(TAKE_AWAY), None, RuleError, r"(?s)`outcome` is 1, which is not a loss.*reached by: 1 1 1 1 1"),
        (kalah(2, 2), None, RuleError, "earns points or another turn"),
        (replace(TAKE_AWAY, play=lambda left, taken: left), None, CycleError, "5 can repeat"),
        (kayles(3), lambda heaps: [[heap] for heap in heaps], RuleError, "`parts` raised TypeError: unhashable"),
    ],
)
def test_other_games_are_refused(game, parts, error, problem):
    with pytest.raises(error, match=problem):
        grundy(game, parts=parts)
