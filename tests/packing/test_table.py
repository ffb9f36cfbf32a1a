"""Sampling and batch lookup, in every kind of table that a solution can have."""

from collections import Counter
from dataclasses import replace

import pytest

from fminimax import Solution, Unsolved, load, solve
from fminimax.core.equation import violations
from fminimax.games import connect_four

GAME = replace(connect_four(4, 3), canonical=None)


@pytest.fixture(scope="module", params=["python", "compiled", "file", "disk", "extended"])
def scores(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("solved")
    if request.param == "disk":
        return solve(GAME, workdir=folder)._scores
    if request.param == "extended":
        part = solve(GAME, GAME.notation.read("1"), engine="compiled")
        return solve(GAME, known=part, engine="python")._scores
    solution = solve(GAME, engine="python" if request.param == "python" else "compiled")
    if request.param == "file":
        solution.save(folder / "c4.fmx")
        solution = load(folder / "c4.fmx", GAME)
    return solution._scores


@pytest.mark.parametrize("count", [1, 100, 3000])
def test_a_sample_has_distinct_positions_of_the_table(scores, count):
    states = scores.drawn(count)
    assert len(set(states)) == count
    assert not list(violations(GAME, scores, states))


def test_a_large_sample_is_the_whole_table(scores):
    assert Counter(scores.drawn(10**6)) == Counter(iter(scores))


def test_a_sample_has_each_stage_in_its_true_share(scores):
    whole, sample = Counter(map(GAME.stage, scores)), Counter(map(GAME.stage, scores.drawn(1500)))
    assert all(abs(sample[stage] / 1500 - count / len(scores)) < 0.04 for stage, count in whole.items())


def test_a_batch_is_looked_up_as_its_positions_are_one_by_one(scores):
    solution = Solution(GAME, [GAME.initial], None, scores)
    values, plies = solution.lookup(solution)
    assert list(zip(values, plies, strict=True)) == [(value, -1 if n is None else n) for value, n in solution.values()]
    with pytest.raises(Unsolved):
        solution.lookup([GAME.initial, GAME.initial + 1])
