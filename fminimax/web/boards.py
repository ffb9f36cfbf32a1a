"""The boards of the bundled games and of any game on a `Grid`, drawn from their notation, never from their states."""

import re
from collections.abc import Callable
from itertools import pairwise
from math import cos, pi, sin, sqrt
from string import ascii_lowercase
from typing import Any

from fminimax.core import naming
from fminimax.games.dobutsu import DIRECTIONS, LETTERS
from fminimax.web import dice_boards
from fminimax.web.canvas import Canvas, cells, grid
from fminimax.web.catalogue import Entry
from fminimax.web.walks import Walk

# Filled figures for both sides, so that the page can colour them. U+FE0E keeps the pawn from becoming an emoji.
_CHESSMEN = dict(zip("kqrbnp", ["♚", "♛", "♜", "♝", "♞", "♟\ufe0e"], strict=True))
_MOST_SEEDS_DRAWN = 14


def board(entry: Entry, walk: Walk) -> dict[str, Any] | None:
    """The board of a bundled game, or of one that is drawn as `Grid.draw` does it. Any other is shown as its text."""
    if entry.family not in _BOARDS and not _grid_text(walk)[0]:
        return None
    canvas = _BOARDS.get(entry.family, _any_grid)(walk)
    if entry.family == "tic-tac-toe":
        canvas.mark_runs(_grid_text(walk)[0], entry.arguments["k"])
    # Except in chess, a move's name lists the spots to click, as in b2, a1-b2, 22x15x8 and C*b2.
    named = {name: re.split(r"[-*]|(?<=\d)x", name) for name in walk.edges if name not in walk.odds}
    canvas.clicks = canvas.clicks or {name: spots for name, spots in named.items() if canvas.spots.keys() >= {*spots}}
    return canvas.as_json()


def _any_grid(walk: Walk) -> Canvas:
    """X and O are a cross and a nought, unless both their cases are in use. Lines below the board stay as text."""
    canvas, rows = _lettered(walk)
    marks = {mark for row in rows for mark in row}
    for x, y, mark in cells(rows):
        canvas.rect("tile", x - 0.47, y - 0.47, 0.94, 0.94, 0.08)
        figure = None if mark.swapcase() in marks else mark.upper()
        if figure == "X":
            for slope in 0.24, -0.24:
                canvas.line("cross", (x - 0.24, y - slope), (x + 0.24, y + slope))
        elif figure == "O":
            canvas.disc("nought", x, y, 0.27)
        elif mark not in ". ":
            canvas.text("mark lower" if mark.islower() else "mark", x, y, mark)
    for line in _grid_text(walk)[1]:
        canvas.text("label", canvas.width / 2, canvas.height - 0.25, line)
        canvas.height += 0.3
    return canvas


def _othello(walk: Walk) -> Canvas:
    canvas, rows = _lettered(walk)
    for x, y, mark in cells(rows):
        canvas.rect("felt", x - 0.5, y - 0.5, 1, 1)
        _man(canvas, x, y, mark, "black", "white")
    canvas.tally = " and ".join(f"{mark} has {''.join(rows).count(mark)}" for mark in "XO")
    return canvas


def _morris(walk: Walk) -> Canvas:
    canvas, rows = _lettered(walk)
    canvas.rect("wood", 0.5, 0.5, 3, 3, 0.12)
    for at in 1, 2, 3:
        canvas.line("path", (at, 1), (at, 3))
        canvas.line("path", (1, at), (3, at))
    canvas.line("path", (1, 1), (3, 3))
    canvas.line("path", (1, 3), (3, 1))
    for x, y, mark in cells(rows):
        canvas.disc("point", x, y, 0.08)
        _man(canvas, x, y, mark, "black", "white", 0.33)
    canvas.mark_runs(rows, 3)
    return canvas


def _mu_torere(walk: Walk) -> Canvas:
    canvas, centre = Canvas(6, 6), (3.0, 3.0)
    canvas.disc("wood", *centre, 2.95)

    def around(point: int, radius: float) -> tuple[float, float]:
        return 3 + radius * sin(point * pi / 4), 3 - radius * cos(point * pi / 4)

    places = {str(point + 1): around(point, 2) for point in range(8)} | {"c": centre}
    for point in range(8):
        canvas.line("path", around(point, 2), around(point + 1, 2))
        canvas.line("path", around(point, 2), centre)
        canvas.text("label", *around(point, 2.68), point + 1)
    marks = _position(walk).split()[0].replace("/", "").upper()
    for (name, (x, y)), mark in zip(places.items(), marks, strict=True):
        canvas.disc("point", x, y, 0.1)
        _man(canvas, x, y, mark, "black", "white")
        canvas.spot(name, x, y)
    return canvas


def _connect_four(walk: Walk) -> Canvas:
    *rows, columns = _drawn(walk)
    canvas = Canvas(len(columns) + 1, len(rows) + 1.9)
    canvas.rect("frame", 0.42, 0.92, len(columns) + 0.16, len(rows) + 0.16, 0.2)
    for x, y, mark in cells(rows):
        canvas.disc("hole", x, y + 0.5)
        _man(canvas, x, y + 0.5, mark, "red", "yellow")
    canvas.mark_runs(rows, 4, drop=0.5)
    for x, column in enumerate(columns, 1):
        canvas.text("label", x, len(rows) + 1.45, column)
        canvas.spot(column, x, (len(rows) + 1.1) / 2, 1, len(rows) + 1.1, lift=len(rows) / 2 + 0.08)
    return canvas


def _nim(walk: Walk) -> Canvas:
    heaps = [int(size) for size in _position(walk).split(",")]
    across = max(5, min(10, max(int(size) for size in naming.position_text(walk.game, walk.start).split(","))))
    canvas, top = Canvas(across + 1.4, 0, "Click a counter to take it and all those after it."), 0.7
    for letter, size in zip(ascii_lowercase, heaps, strict=False):
        lines = max(1, -(-size // across))
        canvas.rect("wood", 0.7, top - 0.55, across + 0.4, lines + 0.1, 0.25)
        canvas.text("label", 0.35, top, letter)
        for counter in range(size):
            x, y = 1.4 + counter % across, top + counter // across
            canvas.disc("counter", x, y, 0.43)
            canvas.spot(f"{letter}{size - counter}", x, y)
        top += lines + 0.3
    canvas.height = top - 0.6
    return canvas


def _kalah(walk: Walk) -> Canvas:
    """Side 0 sits at the bottom. The notation puts the mover's row first, and leaves the stores out.

    Once the game is over, the seeds that were left in the holes are in the stores.
    """
    rows = [[int(seeds) if walk.edges else 0 for seeds in row.split(",")] for row in _position(walk).split("/")]
    holes, middle = len(rows[0]), 2.7
    canvas = Canvas(1.2 * holes + 2.9, 2 * middle)
    canvas.rect("wood", 0.05, middle - 1.7, canvas.width - 0.1, 3.4, 0.6)
    for side, name in enumerate(walk.players()):
        outwards = -1 if side else 1
        y, store = middle + 0.62 * outwards, canvas.width / 2 + outwards * (0.6 * holes + 0.65)
        canvas.rect("pit", store - 0.5, middle - 1.15, 1, 2.3, 0.5)
        canvas.text("store", store, middle, walk.score[side])
        canvas.text("label", store, middle + 1.92 * outwards, name)
        for hole, seeds in enumerate(rows[side != walk.side]):
            x = canvas.width / 2 + outwards * 1.2 * (hole - (holes - 1) / 2)
            canvas.disc("pit", x, y, 0.53)
            canvas.text("count", x, y + 0.8 * outwards, seeds)
            canvas.text("label", x, y + 1.3 * outwards, f"hole {hole + 1}")
            for seed in range(min(seeds, _MOST_SEEDS_DRAWN)):
                radius, angle = 0.112 * sqrt(seed + 0.5), 2.4 * seed  # a sunflower's spiral
                canvas.disc("seed", x + radius * cos(angle), y + radius * sin(angle), 0.085)
            if side == walk.side:
                canvas.spot(str(hole + 1), x, y + 0.73 * outwards, 1.15, 2.6, lift=-1.02 * outwards)
    return canvas


def _dots_and_boxes(walk: Walk) -> Canvas:
    text = _drawn(walk)
    letters, numbers = text[0], [row[0] for row in text[1:] if row and row[0].isdigit()]
    dots = {f"{a}{n}": (0.9 + 1.8 * x, 0.9 + 1.8 * y) for x, a in enumerate(letters) for y, n in enumerate(numbers)}
    canvas = Canvas(1.8 * len(letters), 1.8 * len(numbers))
    drawn = set(_position(walk).split(","))
    order = {turn.name: (ply, turn.side) for ply, turn in enumerate(walk.turns)}
    for left, right in pairwise(letters):
        for top, bottom in pairwise(numbers):
            a, b, c, d = left + top, right + top, left + bottom, right + bottom
            if (sides := {a + b, a + c, b + d, c + d}) <= drawn:
                _, owner = max(order.get(side, (-1, -1)) for side in sides)  # -1 if it was finished at the start
                x, y = dots[a]
                canvas.rect(f"box side{owner}", x, y, 1.8, 1.8)
                canvas.text("store", x + 0.9, y + 0.9, owner + 1 or "")
    for name in sorted(drawn - {"-"}) + list(walk.edges):
        (x1, y1), (x2, y2) = dots[name[:2]], dots[name[2:]]
        canvas.line("drawn" if name in drawn else "undrawn", (x1, y1), (x2, y2))
        canvas.spot(name, (x1 + x2) / 2, (y1 + y2) / 2, *((1.1, 0.7) if y1 == y2 else (0.9, 1.1)))
    for x, y in dots.values():
        canvas.disc("dot", x, y, 0.11)
    for letter in letters:
        canvas.text("label", dots[letter + numbers[0]][0], 0.3, letter)
    for number in numbers:
        canvas.text("label", 0.25, dots[letters[0] + number][1], number)
    return canvas


def _checkers(walk: Walk) -> Canvas:
    canvas = Canvas(8.2, 8.2)
    places = {}
    for row, column in (divmod(square, 8) for square in range(64)):
        canvas.rect("dark" if (row + column) % 2 else "light", column + 0.1, row + 0.1, 1, 1)
        if (row + column) % 2:
            name = str(4 * row + column // 2 + 1)
            places[name] = column + 0.6, row + 0.6
            canvas.spot(name, *places[name])
            canvas.text("number", column + 0.24, row + 0.22, name)
    for side in _position(walk).split(":")[1:]:
        for king, square in re.findall(r"(K?)([0-9]+)", side):
            look = "white" if side[0] == "W" else "black"
            canvas.disc(f"man {look}", *places[square], 0.36)
            canvas.text(f"crown on-{look}", *places[square], "♛" if king else "")
    return canvas


def _chess(walk: Walk) -> Canvas:
    def men(state: Any) -> dict[str, str]:
        ranks = [line.split() for line in naming.board_text(walk.game, state).splitlines()[:8]]
        return {file + rank[0]: man for rank in ranks for file, man in zip("abcdefgh", rank[1:], strict=True)}

    canvas, now = grid("abcdefgh", range(8, 0, -1)), men(walk.state)
    for x, y, square in cells([[file + rank for file in "abcdefgh"] for rank in "87654321"]):
        canvas.rect("dark" if (x + y) % 2 else "light", x - 0.5, y - 0.5, 1, 1)
        if (man := now[square]) != ".":
            canvas.text(f"chessman {'white' if man.isupper() else 'black'}", x, y, _CHESSMEN[man.lower()])
    for name, edge in walk.edges.items():
        after, target = men(edge.after), re.findall("[a-h][1-8]", name)[-1]
        emptied = (square for square, man in now.items() if man != "." and after[square] == ".")
        # En passant empties two squares. The mover's is the one whose man has the colour of the man who arrived.
        origin = next(square for square in emptied if now[square].isupper() == after[target].isupper())
        canvas.clicks[name] = [origin, target]
    return canvas


def _dobutsu(walk: Walk) -> Canvas:
    """White's hand is to the right of the board's top, and Black's to the right of its bottom, one kind to a column."""
    canvas, rows = _lettered(walk)
    for x, y, mark in cells(rows):
        canvas.rect("felt", x - 0.5, y - 0.5, 1, 1)
        if mark != ".":
            _animal(canvas, x, y, mark)
    mover = naming.player_text(walk.game, walk.state)
    for line, y, caption in zip(_grid_text(walk)[1], (4, 1), (3.3, 1.7), strict=True):
        colour, _, *held = line.split()
        canvas.rect("wood", 3.75, y - 0.5, 3, 1, 0.1)
        canvas.text("label", 5.25, caption, f"{colour}'s hand")
        for column, letter in enumerate("CEG" if colour == "Black" else "ceg"):
            for lower in reversed(range(held.count(letter))):
                shift = 0.1 * lower - 0.05 * (held.count(letter) - 1)
                _animal(canvas, 4.25 + column + shift, y + shift, letter)
            if colour == mover:
                canvas.spot(letter.upper(), 4.25 + column, y)
    canvas.width = 7
    return canvas


def _animal(canvas: Canvas, x: float, y: float, letter: str) -> None:
    """A piece of Dobutsu shogi, with a dot for each way that it steps. A small letter is White's."""
    look, forward = ("black", 1) if letter.isupper() else ("white", -1)
    canvas.rect(f"man {look}", x - 0.4, y - 0.4, 0.8, 0.8, 0.1)
    canvas.text(f"animal on-{look}", x, y, letter.upper())
    for across, down in DIRECTIONS[LETTERS.index(letter.upper())]:
        canvas.disc(f"on-{look}", x + 0.3 * across, y + 0.3 * down * forward, 0.045)


def _position(walk: Walk) -> str:
    return naming.position_text(walk.game, walk.state)


def _drawn(walk: Walk) -> list[list[str]]:
    return [line.split() for line in naming.board_text(walk.game, walk.state).splitlines()]


def _grid_text(walk: Walk) -> tuple[list[str], list[str]]:
    """The marks in each row of a board that `Grid.draw` drew, and the lines below it. Any other text has no rows."""
    header, *lines = naming.board_text(walk.game, walk.state).split("\n")
    width, rows = len(header.split()), []
    if width and header == "   " + " ".join(ascii_lowercase[:width]):
        for number, line in enumerate(lines, 1):
            if not re.fullmatch(f"{number:>2}( .){{{width}}}", line):
                break
            rows.append(line[3::2])
    return rows, lines[len(rows) :]


def _lettered(walk: Walk) -> tuple[Canvas, list[str]]:
    """The grid and the marks of such a board."""
    rows, _ = _grid_text(walk)
    return grid(ascii_lowercase[: len(rows[0])], range(1, len(rows) + 1)), rows


def _man(canvas: Canvas, x: float, y: float, mark: str, first: str, second: str, radius: float = 0.4) -> None:
    """A disc for X or O. It bears the letter, which is how the page names the players."""
    if mark in ("X", "O"):
        look = first if mark == "X" else second
        canvas.disc(f"man {look}", x, y, radius)
        canvas.text(f"letter on-{look}", x, y, mark)


_BOARDS: dict[str | None, Callable[[Walk], Canvas]] = {
    "connect-four": _connect_four,
    "nim": _nim,
    "kalah": _kalah,
    "dots-and-boxes": _dots_and_boxes,
    "three-mens-morris": _morris,
    "mu-torere": _mu_torere,
    "othello": _othello,
    "checkers": _checkers,
    "chess-endgame": _chess,
    "dobutsu": _dobutsu,
    "pig": dice_boards.pig,
    "ur": dice_boards.ur,
}
