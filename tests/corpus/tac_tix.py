"""Tac Tix, by a data scientist: take adjacent counters from one row or column, and whoever takes the last loses."""

import numpy as np

from fminimax import WIN
from fminimax.adapters import from_mutable

SHAPE = (3, 4)


def legal_moves(grid):
    n_rows, n_cols = grid.shape
    out = []
    for r, c in np.argwhere(grid == 1):
        out += [(r, c, 1, w) for w in range(1, n_cols - c + 1) if grid[r, c : c + w].all()]
        out += [(r, c, h, 1) for h in range(2, n_rows - r + 1) if grid[r : r + h, c].all()]
    return out


def take(grid, move):
    r, c, h, w = move
    grid = grid.copy()
    grid[r : r + h, c : c + w] = 0
    return grid


def result(grid):
    return WIN if grid.sum() == 0 else None


game = from_mutable(initial=np.ones(SHAPE, dtype=int), moves=legal_moves, play=take, outcome=result)
