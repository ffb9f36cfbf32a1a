"""Quixo n x n. The mover's tiles are always 'x'."""

from fminimax import LOSS, WIN, Game


def quixo(n=4, symmetry=False):
    border = [(r, c) for r in range(n) for c in range(n) if r in (0, n - 1) or c in (0, n - 1)]
    swap = {"x": "o", "o": "x", ".": "."}

    def moves(board):
        return [
            (r, c, side)
            for r, c in border
            if board[r][c] != "o"
            for side, allowed in (("L", c > 0), ("R", c < n - 1), ("T", r > 0), ("B", r < n - 1))
            if allowed
        ]

    def push(line, index, front):
        rest = line[:index] + line[index + 1 :]
        return ("x",) + rest if front else rest + ("x",)

    def play(board, move):
        r, c, side = move
        if side in "LR":
            rows = list(board)
            rows[r] = push(rows[r], c, side == "L")
        else:
            columns = list(zip(*board))
            columns[c] = push(columns[c], r, side == "T")
            rows = list(zip(*columns))
        return tuple(tuple(swap[tile] for tile in row) for row in rows)

    def has_line(board, who):
        lines = [*board, *zip(*board), [board[i][i] for i in range(n)], [board[i][n - 1 - i] for i in range(n)]]
        return any(all(tile == who for tile in line) for line in lines)

    def outcome(board):
        if has_line(board, "x"):
            return WIN  # the opponent made my line
        return LOSS if has_line(board, "o") else None

    def canonical(board):
        images = []
        for _ in range(4):
            board = tuple(zip(*board[::-1]))
            images += [board, board[::-1]]
        return min(images)

    return Game(
        initial=((".",) * n,) * n, moves=moves, play=play, outcome=outcome, canonical=canonical if symmetry else None
    )
