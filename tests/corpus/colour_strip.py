"""Colour a cell of a strip, or clear a coloured pair for good. A player who cannot move loses.

Style: toolz pipelines over a pmap whose keys come and go, with tagged moves.
"""

from pyrsistent import pmap
from toolz import compose, curry, memoize, sliding_window
from toolz.curried import filter, map, pipe

from fminimax import LOSS, Game

CELLS = 7


@curry
def holds(board, mark, cell):
    return board.get(cell) == mark


@memoize
def pairs(size):
    return tuple(sliding_window(2, range(size)))


def moves(board):
    colourings = pipe(range(CELLS), filter(holds(board, None)), map(lambda cell: ("colour", cell)), list)
    return colourings + [("clear", pair) for pair in pairs(CELLS) if all(map(holds(board, "x"), pair))]


def play(board, move):
    kind, where = move
    return board.set(where, "x") if kind == "colour" else board.update(dict.fromkeys(where, "-"))


game = Game(initial=pmap(), moves=moves, play=play, outcome=compose(lambda legal: None if legal else LOSS, moves))
