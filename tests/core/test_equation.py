"""Finding the positions of a table that break the minimax equation."""

from dataclasses import replace

from fminimax import solve
from fminimax.core.equation import violations
from fminimax.games import connect_four

GAME = replace(connect_four(4, 3), canonical=None)


def test_a_wrong_or_missing_score_is_a_violation():
    scores = dict(solve(GAME, engine="python")._scores)
    won = next(state for state, (value, haste) in scores.items() if haste == -3)
    assert list(violations(GAME, scores | {won: (1, -5)}, [won, GAME.initial])) == [won]
    del scores[GAME.notation.read("1")]
    assert list(violations(GAME, scores, [won, GAME.initial])) == [GAME.initial]
