"""Achi, on nine points joined by rows, columns and the two diagonals. The players take turns to drop their four
pieces, and after that slide a piece along a line to the adjacent empty point. Three in a line wins. A player who is
blocked misses the turn, and endless play is a draw."""

from enum import Enum

from pyrsistent import PClass, field

from fminimax import LOSS, Game

PIECES = 4
LINES = [(0, 1, 2), (3, 4, 5), (6, 7, 8), (0, 3, 6), (1, 4, 7), (2, 5, 8), (0, 4, 8), (2, 4, 6)]
ADJACENT = {
    0: [1, 3, 4],
    1: [0, 2, 4],
    2: [1, 4, 5],
    3: [0, 4, 6],
    4: [0, 1, 2, 3, 5, 6, 7, 8],
    5: [2, 4, 8],
    6: [3, 4, 7],
    7: [4, 6, 8],
    8: [4, 5, 7],
}


class Colour(Enum):
    WHITE = "white"
    BLACK = "black"

    @property
    def other(self):
        return Colour.BLACK if self is Colour.WHITE else Colour.WHITE


class Achi(PClass):
    board = field(type=tuple, initial=(None,) * 9)
    turn = field(type=Colour, initial=Colour.WHITE)

    def has_line(self, colour):
        return any(all(self.board[point] is colour for point in line) for line in LINES)

    def moves(self):
        empty = [point for point, piece in enumerate(self.board) if piece is None]
        if self.board.count(self.turn) < PIECES:
            return [(None, point) for point in empty]
        return [(source, point) for point in empty for source in ADJACENT[point] if self.board[source] is self.turn]

    def play(self, move):
        source, target = move
        board = list(self.board)
        if source is not None:
            board[source] = None
        board[target] = self.turn
        after = self.set(board=tuple(board), turn=self.turn.other)
        if after.has_line(self.turn) or after.moves():
            return after
        return after.set("turn", self.turn)

    def outcome(self):
        return LOSS if self.has_line(self.turn.other) else None


game = Game(
    initial=Achi(),
    moves=Achi.moves,
    play=Achi.play,
    outcome=Achi.outcome,
    again=lambda before, move, after: before.turn is after.turn,
)
