"""Checkers, by the rules of English draughts.

The dark squares count from 0 here and from 1 in the notation. Black starts at the top and moves first.

     .  0  .  1  .  2  .  3
     4  .  5  .  6  .  7  .
     .  8  .  9  . 10  . 11
           and so on
    28  . 29  . 30  . 31  .
"""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple, TypeAlias

from fminimax import LOSS, WIN, Game, Notation
from fminimax.games._boards import bit_mover, cells_of, read_argument
from fminimax.games._identity import declared
from fminimax.grid import DIAGONAL, Grid

Route: TypeAlias = tuple[int, ...]  # a move: the square that a piece leaves, and each that it lands on

BLACK, WHITE, KING = 0, 1, 2  # the kinds of piece: a man of either colour, or a king
COLOURS = "Black", "White"
SQUARES, MOST_PIECES = 32, 12
DIRECTIONS = (2, 3), (0, 1), (0, 1, 2, 3)  # for each kind, as indexes into DIAGONAL
AS_BLACK = (0,), (1,), (0, 1, 2, 3)  # for each kind, the symmetries after which it moves as Black's does
CROWNING = 0xF0000000, 0x0000000F  # for each colour, the far row
FAR_HALF = 0xFFFF0000, 0x0000FFFF
MIDDLE = 0x00666600

_FEN = re.compile(r"([BW]):([BW])([^:]*):([BW])([^:]*?)(?::[HF][0-9]+)*\.?")
_PIECES = re.compile(r"(K?)([0-9]{1,9})(?:-K?([0-9]{1,9}))?")


class Position(NamedTuple):
    """The squares of the mover's pieces, of the other's and of all kings, a bit for each, and the mover's colour."""

    own: int
    other: int
    kings: int
    turn: int


def checkers(fen: str = "B:W21-32:B1-12") -> Game[Position, Route]:
    """English draughts. Men step and jump diagonally forward, and kings also back. A player with no move loses.

    Captures are forced, and a multiple jump is one move. A position is PDN's FEN: the player to move and each side's
    squares, as in W:WK10,K14:B1,K32. A move is 11-15, and a capture 22x15x8 or just its ends, 22x8.
    """
    grid = Grid(8, 8)
    cells = [cell for cell in grid.cells if (cell + cell // 8) % 2]  # a square's cell is twice its number, or one more
    rays = [[[far // 2 for far in ray] for ray in grid.rays(DIAGONAL)[cell]] for cell in cells]
    # For each kind and square: the squares a step away, and for each jump the square passed over and the one reached.
    steps = [[[lines[way][0] for way in ways if lines[way]] for lines in rays] for ways in DIRECTIONS]
    jumps = [[[tuple(lines[way][:2]) for way in ways if lines[way][1:]] for lines in rays] for ways in DIRECTIONS]
    # From each square to each other: the bit of the square that a jump passes over, or 0.
    jumped = [[sum(1 << over for over, to in leaps if to == end) for end in range(SQUARES)] for leaps in jumps[KING]]
    # The symmetries that keep the dark squares dark: none, half a turn, and a reflection in each long diagonal.
    moved = bit_mover([[image[cell] // 2 for cell in cells] for image in grid.symmetries if image[1] in cells])

    def kind_at(position: Position, square: int) -> int:
        return KING if position.kings >> square & 1 else position.turn

    def is_empty(position: Position, square: int) -> bool:
        return not (position.own | position.other) >> square & 1

    def slides(position: Position) -> Iterator[Route]:
        for start in cells_of(position.own):
            for end in steps[kind_at(position, start)][start]:
                if is_empty(position, end):
                    yield start, end

    def first_jumps(position: Position) -> Iterator[tuple[Route, int]]:
        """Each single jump, with the pieces that it leaves to be taken."""
        for start in cells_of(position.own):
            for over, landing in jumps[kind_at(position, start)][start]:
                if position.other >> over & 1 and is_empty(position, landing):
                    yield (start, landing), position.other ^ 1 << over

    def captures(position: Position) -> Iterator[Route]:
        """Every series of jumps that cannot go on. A man on the far row has no jump, so crowning ends a move."""
        pending = list(first_jumps(position))
        while pending:
            route, prey = pending.pop()
            start, ended = route[0], True
            for over, landing in jumps[kind_at(position, start)][route[-1]]:
                if prey >> over & 1 and (is_empty(position, landing) or landing == start):
                    pending.append(((*route, landing), prey ^ 1 << over))
                    ended = False
            if ended:
                yield route

    def moves(position: Position) -> list[Route]:
        return list(captures(position)) or list(slides(position))

    def play(position: Position, route: Route) -> Position:
        start, end = route[0], route[-1]
        taken = sum(jumped[square][landing] for square, landing in pairwise(route))
        crown = 1 << end if position.kings >> start & 1 else 1 << end & CROWNING[position.turn]
        kings = position.kings & ~(taken | 1 << start) | crown
        return Position(position.other ^ taken, position.own ^ 1 << start | 1 << end, kings, 1 - position.turn)

    def outcome(position: Position) -> int | None:
        return None if any(slides(position)) or any(first_jumps(position)) else LOSS

    def image(position: Position, index: int) -> Position:
        return Position(moved(index, position.own), moved(index, position.other), moved(index, position.kings), BLACK)

    def canonical(position: Position) -> Position:
        """Half a turn swaps the colours. With only kings left, no direction is forward."""
        only_kings = position.kings == position.own | position.other
        return min(image(position, index) for index in AS_BLACK[KING if only_kings else position.turn])

    # What a strong player knows, as advice.

    def strength(pieces: int, kings: int, colour: int) -> int:
        """Material counts most, then men that guard the home row or have crossed the board, and the middle."""
        men = pieces & ~kings
        placed = (men & (CROWNING[1 - colour] | FAR_HALF[colour])).bit_count() + (pieces & MIDDLE).bit_count()
        return 20 * men.bit_count() + 28 * (pieces & kings).bit_count() + placed

    def heuristic(position: Position) -> float:
        """The same lead is worth more among fewer pieces, so the side ahead trades."""
        own = strength(position.own, position.kings, position.turn)
        other = strength(position.other, position.kings, 1 - position.turn)
        return 4 * (own - other) / (4 * abs(own - other) + own + other + 1)

    def priority(position: Position, route: Route) -> int:
        after = play(position, route)
        return strength(after.other, after.kings, position.turn) - strength(after.own, after.kings, after.turn)

    def name(position: Position, route: Route) -> str:
        return ("x" if jumped[route[0]][route[1]] else "-").join(str(square + 1) for square in route)

    def aliases(position: Position, route: Route) -> list[str]:
        """A capture may leave out the squares on its way, and older books write it with dashes."""
        squares = [str(square + 1) for square in route]
        signs = "x-" if jumped[route[0]][route[1]] else ""
        return [sign.join(shown) for sign in signs for shown in (squares, (squares[0], squares[-1]))]

    game = Game(
        initial=read_argument("fen", fen, _read),
        moves=moves,
        play=play,
        outcome=outcome,
        canonical=canonical,
        bounds=lambda position: (LOSS, WIN),
        priority=priority,
        heuristic=heuristic,
        notation=Notation(
            read=_read, write=_write, move=name, draw=_draw, player=lambda state: COLOURS[state.turn], aliases=aliases
        ),
    )
    return declared(game, "checkers", recipe=checkers)


def _read(text: str) -> Position:
    fields = _FEN.fullmatch(re.sub(r'^\[FEN"(.*)"\]$', r"\1", re.sub(r"\s", "", text.upper())))
    if not fields or fields[2] == fields[4]:
        raise ValueError("write the player to move and each side's squares, as in W:WK10,K14:B1,K32 or B:W21-32:B1-12.")
    if apart := re.search(r"\b([BWK]*[0-9]+)\s+([0-9]+)", text.upper()):
        raise ValueError(
            f"{apart[0][:20]} could be one square or two. Put a comma between squares, and no space in one."
        )
    turn, pieces, kings = "BW".index(fields[1]), [0, 0], 0
    for letter, listed in fields.group(2, 3), fields.group(4, 5):
        colour = "BW".index(letter)
        for square, crowned in (piece for word in listed.split(",") if word for piece in _pieces(word)):
            if (pieces[BLACK] | pieces[WHITE]) >> square & 1:
                raise ValueError(f"square {square + 1} is given twice.")
            if not crowned and CROWNING[colour] >> square & 1:
                raise ValueError(f"{COLOURS[colour]}'s man on {square + 1} would be a king. Write K{square + 1}.")
            pieces[colour] |= 1 << square
            kings |= crowned << square
        if pieces[colour].bit_count() > MOST_PIECES:
            raise ValueError(f"{COLOURS[colour]} has more than {MOST_PIECES} pieces.")
    if not pieces[1 - turn]:
        raise ValueError(f"{COLOURS[1 - turn]} has no pieces, and so cannot have made the last move.")
    return Position(pieces[turn], pieces[1 - turn], kings, turn)


def _pieces(word: str) -> list[tuple[int, bool]]:
    """The squares of a word such as 7, K7 or 1-12, and whether each holds a king."""
    parts = _PIECES.fullmatch(word)
    if not parts or not 1 <= int(parts[2]) <= int(parts[3] or parts[2]) <= SQUARES:
        raise ValueError(f"{word[:20]} is not a square from 1 to {SQUARES}, a king such as K7 or a range such as 1-12.")
    return [(square, bool(parts[1])) for square in range(int(parts[2]) - 1, int(parts[3] or parts[2]))]


def _pieces_of(position: Position, colour: int) -> int:
    return position.own if colour == position.turn else position.other


def _write(position: Position) -> str:
    def listed(colour: int) -> str:
        squares = cells_of(_pieces_of(position, colour))
        return ",".join("K" * (position.kings >> square & 1) + str(square + 1) for square in squares)

    return f"{'BW'[position.turn]}:W{listed(WHITE)}:B{listed(BLACK)}"


def _draw(position: Position) -> str:
    """The board, with kings in capitals, beside a key to the numbers of its squares."""
    marks = ["."] * SQUARES
    for colour, letters in (BLACK, "bB"), (WHITE, "wW"):
        for square in cells_of(_pieces_of(position, colour)):
            marks[square] = letters[position.kings >> square & 1]
    rows = []
    for row in range(8):
        indent, squares = "" if row % 2 else "  ", range(4 * row, 4 * row + 4)
        pieces = indent + "   ".join(marks[square] for square in squares)
        rows.append(f"{pieces:<20}{indent}" + "  ".join(f"{square + 1:>2}" for square in squares))
    return "\n".join(rows)
