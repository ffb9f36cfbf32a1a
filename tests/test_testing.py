"""The Hypothesis strategy of a game's positions."""

import sys

import pytest
from hypothesis import find
from support import oracle
from support.graphs import examples
from support.small_games import ENDLESS, TAKE_AWAY

from fminimax import MissingExtra
from fminimax.games import tic_tac_toe
from fminimax.testing import positions


def test_positions_are_reachable_and_come_from_every_depth():
    game = tic_tac_toe()
    boards = examples(positions(game), 60, tries=200)
    assert set(boards) <= set(oracle.reachable(game))
    assert len({board.count(0) for board in boards}) >= 8


def test_an_example_shrinks_towards_the_start():
    assert find(positions(TAKE_AWAY, 20), lambda left: left < 19) == 18


def test_an_endless_game_is_played_no_further_than_asked():
    assert set(examples(positions(ENDLESS, plies=3), 6, tries=50)) <= set(range(7))


def test_without_hypothesis_it_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "hypothesis.strategies", None)
    with pytest.raises(MissingExtra, match='pip install "hypothesis'):
        positions(TAKE_AWAY)
