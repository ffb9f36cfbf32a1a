"""Breakthrough on a narrow board, with two rows of pawns a side. A pawn steps one square forward, straight or
diagonally, onto an empty square, and captures diagonally only. White starts. The first player to reach the far row
wins, and a player who cannot move loses."""

from typing import NamedTuple

from fminimax import LOSS, Game

ROWS, COLS = 5, 2
FORWARD = {"wp": 1, "bp": -1}
ENEMY = {"wp": "bp", "bp": "wp"}

Square = tuple[int, int]


class Position(NamedTuple):
    board: tuple[tuple[str, ...], ...]
    turn: str = "wp"

    @property
    def broken_through(self) -> bool:
        return "bp" in self.board[0] or "wp" in self.board[-1]


def legal_moves(pos: Position) -> list[tuple[Square, Square]]:
    found = []
    for r, row in enumerate(pos.board):
        for c, piece in enumerate(row):
            if piece != pos.turn:
                continue
            ahead = r + FORWARD[piece]
            for side in (c - 1, c, c + 1):
                if side < 0 or side >= COLS:
                    continue
                target = pos.board[ahead][side]
                if target == "--" or (side != c and target == ENEMY[piece]):
                    found.append(((r, c), (ahead, side)))
    return found


def make_move(pos: Position, move: tuple[Square, Square]) -> Position:
    (r0, c0), (r1, c1) = move
    grid = [list(row) for row in pos.board]
    grid[r1][c1] = grid[r0][c0]
    grid[r0][c0] = "--"
    return pos._replace(board=tuple(tuple(row) for row in grid), turn=ENEMY[pos.turn])


def result(pos: Position) -> int | None:
    if pos.broken_through or not legal_moves(pos):
        return LOSS
    return None


START = (("wp",) * COLS,) * 2 + (("--",) * COLS,) * (ROWS - 4) + (("bp",) * COLS,) * 2

game = Game(initial=Position(START), moves=legal_moves, play=make_move, outcome=result)
