"""Hex, no swap. Player 1 joins the top row to the bottom."""

from fminimax import LOSS, Game


def hex_game(n=4):
    def neighbours(cell):
        r, c = divmod(cell, n)
        around = [(r - 1, c), (r - 1, c + 1), (r, c - 1), (r, c + 1), (r + 1, c - 1), (r + 1, c)]
        return [y * n + x for y, x in around if 0 <= y < n and 0 <= x < n]

    def connected(board, player):
        starts = range(n) if player == 1 else range(0, n * n, n)
        todo = [cell for cell in starts if board[cell] == player]
        seen = set(todo)
        while todo:
            cell = todo.pop()
            if (cell // n if player == 1 else cell % n) == n - 1:
                return True
            for other in neighbours(cell):
                if board[other] == player and other not in seen:
                    seen.add(other)
                    todo.append(other)
        return False

    def to_move(board):
        return 1 if board.count(1) == board.count(2) else 2

    return Game(
        initial=(0,) * (n * n),
        moves=lambda board: [cell for cell, stone in enumerate(board) if not stone],
        play=lambda board, cell: board[:cell] + (to_move(board),) + board[cell + 1 :],
        outcome=lambda board: LOSS if connected(board, 3 - to_move(board)) else None,
    )
