"""Mū tōrere, the Māori game on an eight-pointed star."""

from collections.abc import Iterator

from fminimax import LOSS, WIN, Game
from fminimax.games._boards import Sides, cells_of, least_sides, marks_of, read_sides, sides_notation
from fminimax.games._identity import declared

RING, CENTRE, PIECES = 8, 8, 4  # points 0 to 7 go clockwise round the centre

_STAR = r"""
   8   1   2
   {7} - {0} - {1}
   | \ | / |
7  {6} - {8} - {2}  3
   | / | \ |
   {5} - {4} - {3}
   6   5   4
""".strip("\n")


def mu_torere() -> Game[Sides, int]:
    """Slide one of your four pieces to the empty point, round the ring or to or from the centre.

    Only a piece beside an enemy on the ring may enter the centre, and a player who cannot move loses. A position is
    the ring, the centre and the player to move, as in xxxxoooo/. x. A move names two points, 1 to 8 or c, as in 1-c.
    """
    board = (1 << RING + 1) - 1
    beside = tuple(1 << (point + 1) % RING | 1 << (point - 1) % RING for point in range(RING))
    turns = [[(first + way * point) % RING for point in range(RING)] for way in (1, -1) for first in range(RING)]

    def gap(sides: Sides) -> int:
        return board ^ sides.own ^ sides.other

    def moves(sides: Sides) -> Iterator[int]:
        """A move is the point that a piece leaves."""
        to_centre = gap(sides) == 1 << CENTRE
        for point in cells_of(sides.own):
            if point == CENTRE or beside[point] & (sides.other if to_centre else gap(sides)):
                yield point

    def play(sides: Sides, point: int) -> Sides:
        return Sides(sides.other, sides.own ^ 1 << point | gap(sides), 1 - sides.turn)

    def read(text: str) -> Sides:
        sides = read_sides(text, RING + 1, "xxxxoooo/. x")
        if not sides.own.bit_count() == sides.other.bit_count() == PIECES:
            raise ValueError(f"each player must have {PIECES} pieces.")
        return sides

    def name(sides: Sides, point: int) -> str:
        return "-".join("12345678c"[end] for end in (point, gap(sides).bit_length() - 1))

    def draw(sides: Sides) -> str:
        return _STAR.format(*marks_of(sides, RING + 1).upper())

    game = Game(
        initial=Sides(0b00001111, 0b11110000, 0),
        moves=moves,
        play=play,
        outcome=lambda sides: None if any(True for _ in moves(sides)) else LOSS,
        canonical=least_sides([[*turn, CENTRE] for turn in turns]),
        bounds=lambda sides: (LOSS, WIN),
        notation=sides_notation(RING + 1, RING, read=read, move=name, draw=draw),
    )
    return declared(game, "mu-torere", recipe=mu_torere)
