"""Draughts on a small board with single jumps, by an object-oriented programmer: classes and enums for everything."""

from abc import ABC, abstractmethod
from enum import Enum, auto

from fminimax import LOSS
from fminimax.adapters import from_mutable


class Color(Enum):
    RED = auto()
    BLACK = auto()

    @property
    def opponent(self):
        return Color.BLACK if self is Color.RED else Color.RED


class Piece(ABC):
    def __init__(self, color):
        self._color = color

    @property
    def color(self):
        return self._color

    @abstractmethod
    def directions(self):
        """The diagonals along which the piece moves."""

    def __repr__(self):
        return f"{type(self).__name__}({self.color.name})"


class Man(Piece):
    VALUE = 1

    def directions(self):
        forward = 1 if self.color == Color.RED else -1
        return [(forward, -1), (forward, 1)]


class King(Piece):
    VALUE = 2

    def directions(self):
        return [(1, -1), (1, 1), (-1, -1), (-1, 1)]


class Board:
    ROWS = 4
    COLUMNS = 4

    def __init__(self):
        self._grid = [[None for _ in range(self.COLUMNS)] for _ in range(self.ROWS)]

    def is_inside(self, row, column):
        return 0 <= row < self.ROWS and 0 <= column < self.COLUMNS

    def get_piece(self, row, column):
        return self._grid[row][column]

    def place(self, piece, row, column):
        self._grid[row][column] = piece

    def remove(self, row, column):
        piece = self._grid[row][column]
        self._grid[row][column] = None
        return piece

    def pieces_of(self, color):
        for row in range(self.ROWS):
            for column in range(self.COLUMNS):
                piece = self.get_piece(row, column)
                if piece is not None and piece.color == color:
                    yield row, column, piece


class Player:
    def __init__(self, name, color):
        self.name = name
        self.color = color

    def crowning_row(self):
        return Board.ROWS - 1 if self.color == Color.RED else 0


class Draughts:
    def __init__(self):
        self.board = Board()
        self.players = [Player("Red", Color.RED), Player("Black", Color.BLACK)]
        self.current = 0
        for column in range(Board.COLUMNS):
            if column % 2 == 0:
                self.board.place(Man(Color.RED), 0, column)
            if (Board.ROWS - 1 + column) % 2 == 0:
                self.board.place(Man(Color.BLACK), Board.ROWS - 1, column)

    @property
    def current_player(self):
        return self.players[self.current]

    def legal_moves(self):
        moves = []
        color = self.current_player.color
        for row, column, piece in self.board.pieces_of(color):
            for down, right in piece.directions():
                if not self.board.is_inside(row + down, column + right):
                    continue
                neighbour = self.board.get_piece(row + down, column + right)
                landing = (row + 2 * down, column + 2 * right)
                if neighbour is None:
                    moves.append((row, column, row + down, column + right))
                elif neighbour.color == color.opponent and self.board.is_inside(*landing):
                    if not self.board.get_piece(*landing):
                        moves.append((row, column, *landing))
        return moves

    def apply(self, move):
        from_row, from_column, to_row, to_column = move
        piece = self.board.remove(from_row, from_column)
        if abs(to_row - from_row) == 2:
            self.board.remove((from_row + to_row) // 2, (from_column + to_column) // 2)
        if isinstance(piece, Man) and to_row == self.current_player.crowning_row():
            piece = King(piece.color)
        self.board.place(piece, to_row, to_column)
        self._switch_player()

    def _switch_player(self):
        self.current = (self.current + 1) % len(self.players)

    def result(self):
        return None if self.legal_moves() else LOSS

    def material(self):
        color = self.current_player.color
        mine = sum(piece.VALUE for _, _, piece in self.board.pieces_of(color))
        theirs = sum(piece.VALUE for _, _, piece in self.board.pieces_of(color.opponent))
        return (mine - theirs) / 10


game = from_mutable(
    initial=Draughts(),
    moves=Draughts.legal_moves,
    play=Draughts.apply,
    outcome=Draughts.result,
    heuristic=Draughts.material,
)
