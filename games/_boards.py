"""What the bundled games share beside `Grid`: reading their arguments, and boards that are bits."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple, TypeVar

from fminimax import InputError, Notation
from fminimax.grid import Grid

State = TypeVar("State")


def require(name: str, size: object, least: int, most: int) -> None:
    """Refuse a game's argument unless it is a whole number in range."""
    if isinstance(size, bool) or not isinstance(size, int) or not least <= size <= most:
        raise InputError(f"`{name}` must be a whole number from {least} to {most:,}, not {size!r}.")


def whole_numbers(text: str, example: str) -> tuple[int, ...]:
    """Numbers set apart by commas, spaces or slashes, in brackets or not."""
    words = re.findall(r"[^\s,;/|()\[\]]+", text)
    if not words or not all(word.isascii() and word.isdigit() for word in words):
        raise ValueError(f"write whole numbers, as in {example}.")
    refuse_thousands(text)
    return tuple(map(int, words))


def refuse_thousands(text: str) -> None:
    """In a list of numbers, 1,000 would be read as 1 and 0."""
    if grouped := re.search(r"\b[1-9][0-9]{0,2},0[0-9]{2}\b", text):
        raise InputError(f"{grouped[0]} could be one number or two. Leave out the comma, or the zeros after it.")


def rows_of(text: str) -> list[str]:
    """The marks of a typed board in lower case, with a dot for a blank, and in as many rows as the text shows."""
    text = re.sub("[-_]", ".", text.lower())
    for between_rows in r"[/;\r\n]", r"\|", r"[\s,]":
        rows = list(filter(None, (re.sub(r"[\s|,/;]", "", row) for row in re.split(between_rows, text))))
        if len(rows) > 1 and len(rows[0]) > 1:
            return rows
    return ["".join(rows)]


def split_turn(text: str, cells: int) -> tuple[str, str]:
    """A typed board, and the x or o that may follow it after a space to name the player to move."""
    turn = re.search(r"\s([xo])\s*$", text, re.IGNORECASE)
    return (text[: turn.start()], turn[1].lower()) if turn and len("".join(rows_of(text))) == cells + 1 else (text, "")


def refuse_turned(text: str, width: int, height: int) -> None:
    """A board with its width and height swapped has the right number of cells, but other lines."""
    lengths = list(map(len, rows_of(text)))
    if width != height and width > 1 and len(lengths) >= width and set(lengths[: width - 1]) == {height}:
        raise ValueError(
            f"its rows have {height} cells, but this board has a width of {width} and a height of {height}."
        )


def read_argument(name: str, text: object, read: Callable[[str], State]) -> State:
    """The state that a game's argument describes, or InputError."""
    try:
        return read(str(text))
    except ValueError as error:
        raise InputError(f"`{name}` is not a position of this game: {error}") from None


class Sides(NamedTuple):
    """The cells of the player to move and those of the other, a bit for each, and whose turn it is: 0 for X's."""

    own: int
    other: int
    turn: int


def cells_of(bits: int) -> Iterator[int]:
    """The cells whose bits are set, lowest first."""
    while bits:
        yield (bits & -bits).bit_length() - 1
        bits &= bits - 1


def bit_mover(images: Sequence[Sequence[int]]) -> Callable[[int, int], int]:
    """The function of (index, bits) that takes each set bit to the cell that images[index] lists for it."""

    def byte_table(cells: Sequence[int]) -> tuple[int, ...]:
        table = [0]
        for cell in cells:
            table += [bits | 1 << cell for bits in table]
        return tuple(table)

    lows = range(0, len(images[0]), 8)
    tables = [[byte_table(image[low : low + 8]) for low in lows] for image in images]
    return lambda index, bits: sum(tables[index][byte][bits >> low & 255] for byte, low in enumerate(lows))


def least_sides(images: Sequence[Sequence[int]]) -> Callable[[Sides], Sides]:
    """`canonical` for a game with these symmetries, whose rules are the same for both players."""
    moved, count = bit_mover(images), len(images)

    def canonical(sides: Sides) -> Sides:
        own, other = min((moved(index, sides.own), moved(index, sides.other)) for index in range(count))
        return Sides(own, other, 0)

    return canonical


def marks_of(sides: Sides, cells: int) -> str:
    """An x, an o or a dot for each cell."""
    own, other = "xo"[sides.turn], "ox"[sides.turn]
    return "".join(own if sides.own >> cell & 1 else other if sides.other >> cell & 1 else "." for cell in range(cells))


def write_sides(sides: Sides, cells: int, width: int) -> str:
    """The marks in rows of `width`, and then the player to move."""
    marks = marks_of(sides, cells)
    return "/".join(marks[top : top + width] for top in range(0, cells, width)) + " " + "xo"[sides.turn]


def sides_notation(cells: int, width: int, **fields: Any) -> Notation[Sides, Any]:
    """The notation of a game between X and O on a board of this size, with some `fields` of its own."""
    usual: Notation[Sides, Any] = Notation(
        write=lambda sides: write_sides(sides, cells, width),
        draw=lambda sides: Grid(width, cells // width).draw(marks_of(sides, cells).upper()),
        player=lambda sides: "XO"[sides.turn],
    )
    return replace(usual, **fields)


def read_sides(text: str, cells: int, example: str) -> Sides:
    """The reverse of `write_sides`, in either case and with any separators."""
    marks = re.sub(r"[\s/|,;]", "", text.lower()).replace("-", ".").replace("_", ".")
    if not re.fullmatch(f"[xo.]{{{cells}}}[xo]", marks):
        raise ValueError(f"write {cells} cells, each x, o or a dot, and then the player to move, as in {example}")
    own = sum(1 << cell for cell in range(cells) if marks[cell] == marks[-1])
    taken = sum(1 << cell for cell in range(cells) if marks[cell] != ".")
    return Sides(own, taken - own, "xo".index(marks[-1]))
