"""Three men's morris."""

from collections.abc import Iterator
from itertools import pairwise

from fminimax import LOSS, WIN, Game
from fminimax.games._boards import Sides, cells_of, least_sides, read_sides, sides_notation
from fminimax.games._identity import declared
from fminimax.grid import Grid

GRID, POINTS, MEN = Grid(3, 3), 9, 3
HAND = POINTS  # where a man that is placed comes from
LINES = GRID.lines(MEN)


def three_mens_morris() -> Game[Sides, tuple[int, int]]:
    """X and O place three men each, then slide one a step along a row, column or long diagonal. Three in a line wins.

    A position is the points by rows and the player to move, as in o../.x./... x. A move is b2 or a1-b2.
    """
    board = (1 << POINTS) - 1
    mills = tuple(sum(1 << point for point in line) for line in LINES)
    steps = {step for line in LINES for step in (*pairwise(line), *pairwise(line[::-1]))}
    beside = tuple(sum(1 << end for start, end in steps if start == point) for point in range(POINTS))
    least = least_sides(GRID.symmetries)

    def moves(sides: Sides) -> Iterator[tuple[int, int]]:
        """Three men can be shut in only by a line, so an unfinished game always has a move."""
        empty = board ^ sides.own ^ sides.other
        if sides.own.bit_count() < MEN:
            for end in cells_of(empty):
                yield HAND, end
        else:
            for start in cells_of(sides.own):
                for end in cells_of(beside[start] & empty):
                    yield start, end

    def play(sides: Sides, move: tuple[int, int]) -> Sides:
        start, end = move
        return Sides(sides.other, sides.own & ~(1 << start) | 1 << end, 1 - sides.turn)

    def canonical(sides: Sides) -> Sides:
        """Once all the men are placed, it no longer matters which player is X."""
        image = least(sides)
        return Sides(image.own, image.other, sides.other.bit_count() - sides.own.bit_count())

    def read(text: str) -> Sides:
        sides = read_sides(text, POINTS, "o../.x./... x")
        own, other = sides.own.bit_count(), sides.other.bit_count()
        if max(own, other) > MEN:
            raise ValueError(f"each player has only {MEN} men.")
        if own + other < 2 * MEN and other - own != sides.turn:
            raise ValueError("while men are placed, x moves when both have as many, and o when x has one more.")
        if sides.own in mills:
            raise ValueError("a move was made after the game had been won.")
        return sides

    def name(sides: Sides, move: tuple[int, int]) -> str:
        return "-".join(GRID.name(point) for point in move if point != HAND)

    game = Game(
        initial=Sides(0, 0, 0),
        moves=moves,
        play=play,
        outcome=lambda sides: LOSS if sides.other in mills else None,
        canonical=canonical,
        bounds=lambda sides: (LOSS, WIN),
        notation=sides_notation(POINTS, 3, read=read, move=name),
    )
    return declared(game, "three-mens-morris", recipe=three_mens_morris)
