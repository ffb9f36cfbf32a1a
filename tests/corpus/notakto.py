"""Notakto on two 3 by 3 boards. Both players mark crosses, one a turn, on any live board. A board dies when it has
three crosses in a row, and the player who kills the last board loses."""

from functools import cache

from fminimax import WIN, Game

BLANK = ((False,) * 3,) * 3


def is_dead(board):
    return (
        any(all(row) for row in board)
        or any(map(all, zip(*board, strict=True)))
        or all(board[i][i] for i in range(3))
        or all(row[2 - i] for i, row in enumerate(board))
    )


@cache
def smallest_image(board):
    images = []
    for _ in range(4):
        board = tuple(zip(*board[::-1], strict=True))
        images += [board, board[::-1]]
    return min(images)


def free_squares(boards):
    return ((b, r, c) for b, board in enumerate(boards) for r in range(3) for c in range(3) if not board[r][c])


def cross(boards, square):
    b, r, c = square
    marked = tuple(tuple(cell or (i, j) == (r, c) for j, cell in enumerate(row)) for i, row in enumerate(boards[b]))
    others = boards[:b] + boards[b + 1 :]
    return others if is_dead(marked) else (*others, marked)


game = Game(
    initial=(BLANK, BLANK),
    moves=free_squares,
    play=cross,
    outcome=lambda boards: None if boards else WIN,
    canonical=lambda boards: tuple(sorted(map(smallest_image, boards))),
)
