"""`search` keeps the code that it compiled, and must notice every change to what that code was made from."""

from functools import partial
from types import ModuleType, SimpleNamespace

import numpy as np
import pytest

from fminimax import Game, search


def weighted(weights, state):
    return weights[0] * state


class Judge:
    def __init__(self, weights):
        self.weights = weights

    def score(self, state):
        return self.weights[0] * state


def through_a_partial():
    weights = [1]
    return partial(weighted, weights), lambda: weights.insert(0, -1)


def through_a_keyword_of_a_partial():
    weights = [1]
    return partial(lambda state, weights: weights[0] * state, weights=weights), lambda: weights.insert(0, -1)


def through_a_default():
    weights = [1]
    return lambda state, weights=weights: weights[0] * state, lambda: weights.insert(0, -1)


def through_a_keyword_default():
    weights = [1]
    return lambda state, *, weights=weights: weights[0] * state, lambda: weights.insert(0, -1)


def through_an_array():
    weights = np.ones(1, int)
    return lambda state: int(weights[0]) * state, lambda: weights.fill(-1)


def through_a_bound_method():
    judge = Judge([1])
    return judge.score, lambda: judge.weights.insert(0, -1)


def through_a_list_in_a_tuple_in_an_object():
    settings = SimpleNamespace(rows=([1],))
    return lambda state: settings.rows[0][0] * state, lambda: settings.rows[0].insert(0, -1)


def through_a_module():
    module = ModuleType("settings")
    module.weight = 1
    return lambda state: module.weight * state, lambda: setattr(module, "weight", -1)


def through_a_class():
    class Settings:
        weight = 1

    return lambda state: Settings.weight * state, lambda: setattr(Settings, "weight", -1)


def through_replaced_code():
    def score(state):
        return state

    def other(state):
        return -state

    return score, lambda: setattr(score, "__code__", other.__code__)


@pytest.mark.parametrize("make", [make for name, make in globals().items() if name.startswith("through_")])
def test_a_change_is_noticed(make):
    heuristic, change = make()
    game = Game(
        initial=0,
        moves=lambda n: [1, 2],
        play=lambda n, move: n + move,
        outcome=lambda n: None if n < 9 else 0,
        heuristic=heuristic,
    )

    def found(**options):
        estimate = search(game, depth=1, **options)
        return estimate.value, estimate.move, estimate.stats.engine

    assert found(engine="compiled") == found(seconds=60) == (-1, 1, "compiled")
    change()
    assert found(seconds=60) == (2, 2, "python")
    assert found(engine="compiled") == found(seconds=60) == (2, 2, "compiled")
