"""`fold` with results other than scores, and on a game with a cycle."""

from collections import Counter
from dataclasses import replace

import pytest
from support.small_games import ENDLESS

from fminimax import CycleError, fold, solve
from fminimax.games import tic_tac_toe

TIC_TAC_TOE = tic_tac_toe()


def test_fold_counts_the_games_of_tic_tac_toe():
    def branch(results):
        return sum((Counter({-value: n for value, n in games.items()}) for _, games in results), Counter())

    games = fold(TIC_TAC_TOE, lambda outcome: Counter([outcome]), branch)[TIC_TAC_TOE.initial]
    assert games == {1: 131_184, -1: 77_904, 0: 46_080}
    assert games.total() == 255_168


def test_fold_refuses_a_cycle_that_solve_takes():
    game = replace(ENDLESS, play=lambda n, move: (n + move) % 3)
    with pytest.raises(CycleError, match="can repeat"):
        fold(game, abs, len)
    assert dict(solve(game, engine="python")) == dict.fromkeys(range(3), (0, None))
