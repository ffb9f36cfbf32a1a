"""Players take turns to mark a cell of a 3x3 grid, and a full row of one mark wins.

Style: `moves` returns a set, `play` edits a list of lists, and a loss is worth minus infinity.
"""

from fminimax import Game


def moves(grid):
    return {(r, c) for r in range(3) for c in range(3) if grid[r][c] == 0}


def play(grid, cell):
    rows = [list(row) for row in grid]
    rows[cell[0]][cell[1]] = 1 + len(moves(grid)) % 2
    return tuple(map(tuple, rows))


def outcome(grid):
    if any(row[0] and row.count(row[0]) == 3 for row in grid):
        return float("-inf")
    return None if moves(grid) else 0


game = Game(initial=((0, 0, 0),) * 3, moves=moves, play=play, outcome=outcome)
