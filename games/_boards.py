"""What games on a rectangular board share. Cells are numbered by rows, from 0 at the top left."""

import re
from collections.abc import Sequence
from string import ascii_lowercase

from fminimax import InputError


def require(name: str, size: object, least: int, most: int) -> None:
    """Refuse a game's argument unless it is a whole number in range."""
    if isinstance(size, bool) or not isinstance(size, int) or not least <= size <= most:
        raise InputError(f"`{name}` must be a whole number from {least} to {most:,}, not {size!r}.")


def symmetries(width: int, height: int) -> tuple[tuple[int, ...], ...]:
    """The turns and reflections of the board, identity first. Each lists, cell by cell, the cell that lands there."""
    across, down = range(width), range(height)
    flips = [(xs, ys) for ys in (down, down[::-1]) for xs in (across, across[::-1])]
    images = [tuple(y * width + x for y in ys for x in xs) for xs, ys in flips]
    if width == height:
        images += [tuple(y * width + x for x in xs for y in ys) for xs, ys in flips]
    return tuple(dict.fromkeys(images))


def cell_name(cell: int, width: int) -> str:
    """A column letter and a row number: a1 is the top left."""
    return f"{ascii_lowercase[cell % width]}{cell // width + 1}"


def drawn(marks: Sequence[str], width: int) -> str:
    """One character a cell, under column letters and beside row numbers."""
    rows = [f"{top // width + 1:>2} " + " ".join(marks[top : top + width]) for top in range(0, len(marks), width)]
    return "\n".join(["   " + " ".join(ascii_lowercase[:width]), *rows])


def whole_numbers(text: str, example: str) -> tuple[int, ...]:
    """Numbers set apart by commas, spaces or slashes, in brackets or not."""
    words = re.findall(r"[^\s,;/|()\[\]]+", text)
    if not words or not all(word.isascii() and word.isdigit() for word in words):
        raise ValueError(f"write whole numbers, as in {example}.")
    return tuple(map(int, words))
