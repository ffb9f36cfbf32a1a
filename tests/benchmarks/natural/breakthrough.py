"""Breakthrough, with two rows of pawns each. White starts at row 0."""

from typing import NamedTuple

from fminimax import LOSS, Game


class State(NamedTuple):
    board: str
    turn: str


def breakthrough(width=4, height=5):
    def moves(s):
        forward = 1 if s.turn == "w" else -1
        for cell, pawn in enumerate(s.board):
            if pawn != s.turn:
                continue
            r, c = divmod(cell, width)
            for dc in (-1, 0, 1):
                if 0 <= c + dc < width:
                    to = (r + forward) * width + c + dc
                    if s.board[to] == "." or (dc and s.board[to] != s.turn):
                        yield cell, to

    def play(s, move):
        source, to = move
        board = list(s.board)
        board[source], board[to] = ".", s.turn
        return State("".join(board), "b" if s.turn == "w" else "w")

    def outcome(s):
        if "b" in s.board[:width] or "w" in s.board[-width:] or s.turn not in s.board:
            return LOSS
        return None

    board = "w" * (2 * width) + "." * (width * (height - 4)) + "b" * (2 * width)
    return Game(initial=State(board, "w"), moves=moves, play=play, outcome=outcome)
