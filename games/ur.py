"""The Royal Game of Ur, by Irving Finkel's rules."""

import re
from fractions import Fraction
from functools import partial
from math import comb
from typing import NamedTuple

from fminimax import LOSS, Game, Notation
from fminimax.games._boards import cells_of, require
from fminimax.games._identity import declared

# Each player's path has the squares 1 to 14. A piece waits at START before them, and is borne off at HOME.
START, HOME, PASS = 0, 15, -1
SHARED, ROSETTES, SAFE = range(5, 13), (4, 8, 14), 8

_DICE = tuple((marked, Fraction(comb(4, marked), 16)) for marked in range(5))
_EXAMPLE = "5:1,8/6:4 rolled 2"


class Side(NamedTuple):
    """One player's pieces: how many wait to start, and a bit for each square that one stands on."""

    waiting: int
    squares: int


class Race(NamedTuple):
    """The side to move, the other, and the roll that is to be played, or 0 before the dice are thrown."""

    own: Side
    other: Side
    roll: int


def ur(pieces: int = 7) -> Game[Race, int]:
    """Race your pieces along 14 squares, by the throw of four dice that each count 0 or 1. Bear them all off to win.

    Squares 5 to 12 are shared, and landing on an opponent there sends that piece back to the start. The rosettes 4, 8
    and 14 give another throw, and a piece on 8 is safe. Bearing off needs the exact number. A throw of 0, or one that
    allows no move, passes. A position gives for the mover, and then for the other, the pieces that wait and the squares
    that are held, as in 5:1,8/6:4. After a throw it goes on, as in 5:1,8/6:4 rolled 2. A move is written as 8-10.
    """
    require("pieces", pieces, 1, 7)

    def holds(side: Side, square: int) -> bool:
        return side.squares >> square & 1 == 1

    def can_land(race: Race, square: int) -> bool:
        return square <= HOME and not holds(race.own, square) and not (square == SAFE and holds(race.other, SAFE))

    def moves(race: Race) -> list[int]:
        """The square of each piece that can move."""
        starts = race.own.squares | (race.own.waiting > 0) << START
        return [square for square in cells_of(starts) if can_land(race, square + race.roll)] or [PASS]

    def again(race: Race, move: int, after: Race | None = None) -> bool:
        return move != 0 if race.roll == 0 else move != PASS and move + race.roll in ROSETTES

    def play(race: Race, move: int) -> Race:
        own, other, roll = race
        if roll == 0 and move != 0:
            return Race(own, other, move)
        if roll != 0 and move != PASS:
            landing = move + roll
            own = Side(own.waiting - (move == START), (own.squares & ~(1 << move) | 1 << landing) & ~(1 << HOME))
            if landing in SHARED and holds(other, landing):
                other = Side(other.waiting + 1, other.squares & ~(1 << landing))
        return Race(own, other, 0) if again(race, move) else Race(other, own, 0)

    def left(side: Side) -> int:
        return side.waiting + side.squares.bit_count()

    def to_go(side: Side) -> int:
        return HOME * side.waiting + sum(HOME - square for square in cells_of(side.squares))

    def read(text: str) -> Race:
        found = re.fullmatch(r"(\d):([\d,]*)/(\d):([\d,]*)(?:rolled([1-4]))?", "".join(text.lower().split()), re.ASCII)
        if not found:
            raise ValueError(f"write for each player the pieces that wait and the squares held, as in {_EXAMPLE}.")
        own, other = read_side(found[1], found[2]), read_side(found[3], found[4])
        if any(holds(own, square) and holds(other, square) for square in SHARED):
            raise ValueError("both players have a piece on the same shared square.")
        if not left(own):
            raise ValueError("the player to move has no piece left, so the game ended before this.")
        return Race(own, other, int(found[5] or 0))

    def read_side(waiting: str, listed: str) -> Side:
        squares = [int(square) for square in listed.split(",") if square]
        if len(set(squares)) < len(squares) or not all(START < square < HOME for square in squares):
            raise ValueError("a player's squares must be different numbers from 1 to 14.")
        if int(waiting) + len(squares) > pieces:
            raise ValueError(f"a player has only {pieces} pieces.")
        return Side(int(waiting), sum(1 << square for square in squares))

    def write(race: Race) -> str:
        sides = "/".join(f"{side.waiting}:{','.join(map(str, cells_of(side.squares)))}" for side in race[:2])
        return sides + f" rolled {race.roll}" * (race.roll > 0)

    def name(race: Race, move: int) -> str:
        if race.roll == 0 or move == PASS:
            return "pass" if race.roll else str(move)
        return f"{move or 'start'}-{'off' if move + race.roll == HOME else move + race.roll}"

    def draw(race: Race) -> str:
        """The mover's pieces are X and run along the bottom. A rosette is a star."""

        def row(squares: range | tuple[int, ...], *sides: tuple[Side, str]) -> str:
            return " ".join(
                next((mark for side, mark in sides if holds(side, at)), "*" if at in ROSETTES else "." if at else " ")
                for at in squares
            )

        def lane(side: Side, mark: str, who: str) -> str:
            tally = f"{who}: {side.waiting} waiting, {pieces - left(side)} off"
            return f"{row((4, 3, 2, 1, 0, 0, 14, 13), (side, mark))}   {mark} {tally}"

        middle = row(SHARED, (race.own, "X"), (race.other, "O")) + f"   rolled {race.roll}" * (race.roll > 0)
        return "\n".join([lane(race.other, "O", "opponent"), middle, lane(race.own, "X", "mover")])

    game = Game(
        initial=Race(Side(pieces, 0), Side(pieces, 0), 0),
        chance=lambda race: _DICE if race.roll == 0 else None,
        moves=moves,
        play=play,
        again=again,
        outcome=lambda race: None if left(race.other) else LOSS,
        stage=lambda race: -left(race.own) - left(race.other),
        heuristic=lambda race: (to_go(race.other) - to_go(race.own)) / (to_go(race.other) + to_go(race.own)),
        notation=Notation(read=read, write=write, move=name, draw=draw),
    )
    return declared(game, "ur", recipe=partial(ur, pieces))
