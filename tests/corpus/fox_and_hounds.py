"""Fox and Hounds on the dark squares of a 6 by 6 board. Three hounds start on one edge and the fox, who moves first,
on the opposite edge. A move is one diagonal step to an empty square: forward only for a hound, any way for the fox.
Nothing is captured. The fox wins once no hound is left in front of it, and a side that cannot move loses."""

from dataclasses import dataclass, replace
from enum import Enum, auto
from typing import NamedTuple

from fminimax import LOSS, WIN, Game

SIZE = 6


class Side(Enum):
    FOX = auto()
    HOUNDS = auto()


class Square(NamedTuple):
    row: int
    col: int

    def shifted(self, rows: int, cols: int) -> "Square":
        return Square(self.row + rows, self.col + cols)

    @property
    def on_board(self) -> bool:
        return 0 <= self.row < SIZE and 0 <= self.col < SIZE


STEPS = {
    Side.FOX: [(-1, -1), (-1, 1), (1, -1), (1, 1)],
    Side.HOUNDS: [(1, -1), (1, 1)],
}


@dataclass(frozen=True, slots=True)
class Hunt:
    fox: Square
    hounds: frozenset[Square]
    side: Side = Side.FOX

    def moves(self) -> list[tuple[Square, Square]]:
        movers = [self.fox] if self.side is Side.FOX else sorted(self.hounds)
        occupied = {self.fox, *self.hounds}
        steps = [(piece, piece.shifted(*step)) for piece in movers for step in STEPS[self.side]]
        return [(piece, to) for piece, to in steps if to.on_board and to not in occupied]

    def after(self, move: tuple[Square, Square]) -> "Hunt":
        piece, to = move
        match self.side:
            case Side.FOX:
                return replace(self, fox=to, side=Side.HOUNDS)
            case Side.HOUNDS:
                return replace(self, hounds=self.hounds - {piece} | {to}, side=Side.FOX)

    def outcome(self) -> int | None:
        if self.fox.row <= min(hound.row for hound in self.hounds):
            return WIN if self.side is Side.FOX else LOSS
        return None if self.moves() else LOSS


game = Game(
    initial=Hunt(fox=Square(SIZE - 1, 2), hounds=frozenset(Square(0, col) for col in range(1, SIZE, 2))),
    moves=Hunt.moves,
    play=Hunt.after,
    outcome=Hunt.outcome,
)
