"""Chomp on a chocolate bar of 5 by 8 squares. A player picks a square and eats it, with everything below it and to its
right. The top left square is poisoned, and whoever eats it loses."""

from fminimax import WIN, Game

game = Game(
    initial=(8,) * 5,  # the squares left in each row
    moves=lambda bar: [(y, x) for y, width in enumerate(bar) for x in range(width)],
    play=lambda bar, bite: bar[: bite[0]] + tuple(min(width, bite[1]) for width in bar[bite[0] :]),
    outcome=lambda bar: WIN if max(bar) == 0 else None,
)
