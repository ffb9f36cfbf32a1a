"""Hex on a 3 by 3 rhombus. X and O take turns to place a stone on an empty cell, X first. X wins by joining the
top edge to the bottom edge with a chain of stones, and O by joining the left edge to the right. There is no swap."""

from fminimax import LOSS, Game

N = 3
DIRECTIONS = [(-1, 0), (-1, 1), (0, -1), (0, 1), (1, -1), (1, 0)]


def to_move(board):
    return "X" if board.count("X") == board.count("O") else "O"


def neighbours(cell):
    row, col = divmod(cell, N)
    for dr, dc in DIRECTIONS:
        if 0 <= row + dr < N and 0 <= col + dc < N:
            yield (row + dr) * N + col + dc


def connected(board, stone):
    if stone == "X":
        start, goal = range(N), range(N * N - N, N * N)
    else:
        start, goal = range(0, N * N, N), range(N - 1, N * N, N)
    stack = [cell for cell in start if board[cell] == stone]
    seen = set(stack)
    while stack:
        cell = stack.pop()
        if cell in goal:
            return True
        for other in neighbours(cell):
            if board[other] == stone and other not in seen:
                seen.add(other)
                stack.append(other)
    return False


def moves(board):
    return [i for i, cell in enumerate(board) if cell == "."]


def play(board, i):
    return board[:i] + to_move(board) + board[i + 1 :]


def outcome(board):
    if connected(board, "X") or connected(board, "O"):
        return LOSS
    return None


game = Game(initial="." * (N * N), moves=moves, play=play, outcome=outcome)
