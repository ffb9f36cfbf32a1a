"""Col on a map of 3 by 4 square regions. Each player has a colour, and on their turn paints one blank region with it.
Two regions that share a border may not have the same colour. A player with nothing left to paint loses."""

from itertools import product

from fminimax import LOSS, Game

REGIONS = frozenset(product(range(3), range(4)))
BORDERS = {(x, y): REGIONS & {(x - 1, y), (x + 1, y), (x, y - 1), (x, y + 1)} for x, y in REGIONS}


def paintable(state):
    mine, theirs = state
    return sorted(region for region in REGIONS - mine - theirs if mine.isdisjoint(BORDERS[region]))


def paint(state, region):
    mine, theirs = state
    return theirs, mine | {region}


game = Game(
    initial=(frozenset(), frozenset()),
    moves=paintable,
    play=paint,
    outcome=lambda state: None if paintable(state) else LOSS,
)
