"""Dobutsu shogi, in Tanaka's (2009) convention: the mover always sits at the bottom."""

from typing import NamedTuple

from fminimax import LOSS, WIN, Game

LION, GIRAFFE, ELEPHANT, CHICK, HEN = 1, 2, 3, 4, 5
STEPS = {
    LION: [(-1, -1), (-1, 0), (-1, 1), (0, -1), (0, 1), (1, -1), (1, 0), (1, 1)],
    GIRAFFE: [(-1, 0), (0, -1), (0, 1), (1, 0)],
    ELEPHANT: [(-1, -1), (-1, 1), (1, -1), (1, 1)],
    CHICK: [(-1, 0)],
    HEN: [(-1, -1), (-1, 0), (-1, 1), (0, -1), (0, 1), (1, 0)],
}


class State(NamedTuple):
    board: tuple[int, ...]  # by rows; the mover's pieces are positive and head for row 0
    mine: tuple[int, ...]  # pieces in hand, sorted
    theirs: tuple[int, ...]


def dobutsu(rows=4):
    cols = 3

    def targets(cell, piece):
        r, c = divmod(cell, cols)
        for dr, dc in STEPS[piece]:
            if 0 <= r + dr < rows and 0 <= c + dc < cols:
                yield (r + dr) * cols + c + dc

    def moves(s):
        result = []
        for cell, piece in enumerate(s.board):
            if piece > 0:
                result += [("move", cell, to) for to in targets(cell, piece) if s.board[to] <= 0]
            elif piece == 0:
                result += [("drop", held, cell) for held in sorted(set(s.mine))]
        return result

    def play(s, move):
        kind, source, to = move
        board, hand = list(s.board), list(s.mine)
        if kind == "drop":
            hand.remove(source)
            board[to] = source
        else:
            piece, taken = board[source], -board[to]
            if taken:
                hand.append(CHICK if taken == HEN else taken)
            board[source] = 0
            board[to] = HEN if piece == CHICK and to < cols else piece
        return State(tuple(-p for p in reversed(board)), s.theirs, tuple(sorted(hand)))

    def outcome(s):
        enemy = s.board.index(-LION)
        if any(enemy in targets(cell, p) for cell, p in enumerate(s.board) if p > 0):
            return WIN  # the lion can be taken
        if enemy // cols == rows - 1:
            return LOSS  # their lion got home safely
        return None

    def canonical(s):
        mirror = tuple(p for r in range(rows) for p in reversed(s.board[r * cols : (r + 1) * cols]))
        return s._replace(board=min(s.board, mirror))

    top, bottom = (-GIRAFFE, -LION, -ELEPHANT), (ELEPHANT, LION, GIRAFFE)
    middle = (0, -CHICK, 0) + (0, 0, 0) * (rows - 4) + (0, CHICK, 0) if rows >= 4 else (0, 0, 0)
    return Game(
        initial=State(top + middle + bottom, (), ()), moves=moves, play=play, outcome=outcome, canonical=canonical
    )
