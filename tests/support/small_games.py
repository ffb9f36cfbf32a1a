"""Two tiny games for tests to vary with `replace`."""

from fminimax import LOSS, Game

TAKE_AWAY = Game(
    initial=5,
    moves=lambda left: range(1, min(2, left) + 1),
    play=lambda left, taken: left - taken,
    outcome=lambda left: None if left else LOSS,
)
ENDLESS = Game(initial=0, moves=lambda n: [1, 2], play=lambda n, move: n + move, outcome=lambda n: None)
