"""Three in a row with gravity on 4x3, on a NumPy board of floats that is changed in place."""

import numpy as np

from fminimax import DRAW, LOSS
from fminimax.adapters import from_mutable

HEIGHT, WIDTH = 3, 4


def open_columns(grid):
    return [c for c in range(WIDTH) if grid[HEIGHT - 1][c] == 0]


def put(grid, column, token):
    for row in range(HEIGHT):
        if grid[row][column] == 0:
            grid[row][column] = token
            return


def three(grid, token):
    for r in range(HEIGHT):
        for c in range(WIDTH):
            for dr, dc in ((0, 1), (1, 0), (1, 1), (1, -1)):
                fits = 0 <= r + 2 * dr < HEIGHT and 0 <= c + 2 * dc < WIDTH
                if (
                    fits
                    and grid[r][c] == token
                    and grid[r + dr][c + dc] == token
                    and grid[r + 2 * dr][c + 2 * dc] == token
                ):
                    return True
    return False


def play(state, column):
    grid, token = state
    put(grid, column, token)
    return grid, 3 - token


game = from_mutable(
    initial=(np.zeros((HEIGHT, WIDTH)), 1),
    moves=lambda state: open_columns(state[0]),
    play=play,
    outcome=lambda state: LOSS if three(state[0], 3 - state[1]) else None if open_columns(state[0]) else DRAW,
)
