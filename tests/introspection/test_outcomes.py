"""Bounds are read from the source of `outcome` only where they are certain."""

from dataclasses import replace
from functools import partial, wraps
from math import inf

import pytest

import fminimax
from fminimax import LOSS, WIN, Game, prove
from fminimax.introspection.outcomes import bounded

GAME = Game(initial=3, moves=lambda left: [1], play=lambda left, taken: left - taken, outcome=lambda left: None)


def branches(state):
    def inner():
        return 100

    for _ in range(inner()):
        if state:
            return -3
    try:
        return fminimax.WIN if state else None
    except ValueError:
        return 2.0


def staked(stake):
    return lambda state: -stake if state else None


def shadowed(state):
    WIN = state
    return WIN  # noqa: RET504


def captured(state):
    LOSS = state
    return LOSS if any(LOSS for _ in "x") else None


def assigned(state):
    value = branches(state)
    if value is None:
        value = -4
    return value


def raised(state):
    value = WIN
    value += state
    return value


def looped(state):
    value = WIN
    for value in range(state):  # noqa: B007
        pass
    return value


def recursive(state):
    return recursive(state - 1) if state else WIN


@wraps(branches)
def doubled(state):
    return 2 * branches(state)


@pytest.mark.parametrize(
    ("outcome", "most"),
    [
        (lambda state: None if state else LOSS, 1),
        (branches, 3),
        (lambda state: -branches(state) if state else 1, 3),
        (staked(7), 7),
        (assigned, 4),
        (lambda state: -inf if state else None, inf),
    ],
)
def test_constants_give_bounds(outcome, most):
    assert bounded(replace(GAME, outcome=outcome)).bounds(0) == (-most, most)


@pytest.mark.parametrize(
    "outcome",
    [
        lambda state: state,
        lambda state: WIN * state,
        lambda state, WIN=5: WIN,
        lambda state: state and WIN,
        lambda state: abs(state),
        lambda state: state.WIN,
        lambda state: True,
        lambda state: 0.1,
        lambda state: 10**30,
        lambda state: undefined,  # noqa: F821
        shadowed,
        captured,
        raised,
        looped,
        recursive,
        doubled,
        partial(branches),
        eval("lambda state: 1"),
    ],
)
def test_anything_else_gives_none(outcome):
    assert bounded(replace(GAME, outcome=outcome)).bounds is None


def test_rewards_and_the_authors_own_bounds_are_left_alone():
    game = replace(GAME, outcome=lambda left: None if left else LOSS)
    for other in replace(game, reward=lambda *move: 5), replace(game, bounds=lambda left: (-9, 9)):
        assert bounded(other) is other
    assert prove(replace(game, pace=lambda left: (9, 9, 0))).verdict == (1, 3)
