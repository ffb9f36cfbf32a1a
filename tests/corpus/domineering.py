"""Domineering on a 4 by 4 board. The players take turns to lay a domino on two free squares. The first player lays
them vertically and the second horizontally. A player with no room for a domino loses."""

from collections import namedtuple

from fminimax import LOSS, Game

WIDTH = HEIGHT = 4

Table = namedtuple("Table", "free vertical")


class Domineering:
    def __init__(self, width, height):
        self.width = width
        self.height = height

    def start(self):
        return Table(free=frozenset(range(self.width * self.height)), vertical=True)

    def placements(self, table):
        if table.vertical:
            pairs = [(square, square + self.width) for square in table.free]
        else:
            pairs = [(square, square + 1) for square in table.free if (square + 1) % self.width]
        return sorted((pair for pair in pairs if pair[1] in table.free), key=lambda pair: pair[0])

    def lay(self, table, domino):
        return Table(table.free.difference(domino), not table.vertical)

    def verdict(self, table):
        if self.placements(table):
            return None
        return LOSS


rules = Domineering(WIDTH, HEIGHT)
game = Game(initial=rules.start(), moves=rules.placements, play=rules.lay, outcome=rules.verdict)
