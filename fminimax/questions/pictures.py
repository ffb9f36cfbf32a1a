"""A strategy's tree as SVG. A board is the game's own text, set on a grid, so any game can be drawn."""

from collections.abc import Iterator
from itertools import pairwise, zip_longest
from textwrap import wrap
from typing import Any
from xml.etree.ElementTree import Element, tostring

from toolz import partition_all

from fminimax.core import naming
from fminimax.core.markup import add, clipped
from fminimax.game import Game
from fminimax.questions.branches import Branch

_INK, _SOFT, _RULE = "#1b2433", "#566175", "#c3cad6"
_OWN, _THEIRS = ("#0b7a4b", "#c9efda"), ("#9a5200", "#ffe2b3")  # the colours of text, and of the mark behind it
_ACROSS, _DOWN = 9, 17  # a character of a board
_LETTER = 7  # the width allowed for a character of a label
_PAD, _BAND, _GAP, _STRIDE, _MARGIN, _TOP = 10, 22, 10, 30, 20, 94
_MOST_COLUMNS, _MOST_ROWS, _WRAP = 80, 40, 36
_ABREAST = 4  # cards


def tree_of_boards(game: Game[Any, Any], root: Branch, heading: str) -> str:
    """Play runs from left to right. Each card is the board after a reply and its answer, with both marked on it."""
    shown = slice(0 if game.notation and game.notation.draw else -1, None)  # only a drawn board has places to mark
    cards = [(branch, [_lines(game, state) for state in branch.states[shown]]) for branch, _ in root.walk()]
    columns, rows = (
        max(len(line) for *_, each in cards for board in each for line in board),
        max(len(each[-1]) for *_, each in cards),
    )
    labels = max(len(" ".join(_labels(branch))) for branch, *_ in cards)
    size = width, height = max(columns * _ACROSS, labels * _LETTER + 8, 84) + 2 * _PAD, rows * _DOWN + 2 * _BAND + 6
    grid = _grid(root)
    places = {key: (_MARGIN + x * (width + _STRIDE), _TOP + y * (height + _GAP)) for key, (x, y) in grid.items()}
    right = max(max(x for x, _ in places.values()) + width, _MARGIN + 10 * len(heading), 420) + _MARGIN
    bottom = max(y for _, y in places.values()) + height + _MARGIN
    picture = Element("svg", xmlns="http://www.w3.org/2000/svg", viewBox=f"0 0 {right} {bottom}", fill=_INK)
    picture.attrib |= {"width": str(right), "height": str(bottom), "font-family": "Helvetica, Arial, sans-serif"}
    add(picture, "title", heading)
    add(picture, "rect", width="100%", height="100%", fill="#f4f6f9")
    add(picture, "text", heading, x=_MARGIN, y=34, font_size=17, font_weight="bold")
    for x, (_, tint), meaning in (_MARGIN, _THEIRS, "The opponent's move"), (200, _OWN, "The answer"):
        add(picture, "rect", x=x, y=46, width=14, height=14, rx=3, fill=tint, stroke=_RULE)
        add(picture, "text", meaning, x=x + 20, y=58, font_size=13, fill=_SOFT)
    if any(len(branch.replies) > 1 or branch.same_as for branch, _ in cards):
        note = "Symmetric positions are drawn once." if game.canonical else "Each position is drawn once."
        add(picture, "text", note, x=_MARGIN, y=79, font_size=13, fill=_SOFT)
    for branch, boards in cards:
        x, y = places[id(branch)]
        for to_x, to_y in (places[id(each)] for each in branch.branches):
            if to_x > x + width + _STRIDE:
                add(
                    picture,
                    "text",
                    "or",
                    x=to_x - _STRIDE / 2,
                    y=to_y + height / 2 + 4,
                    font_size=13,
                    fill=_SOFT,
                    text_anchor="middle",
                )
            else:
                path = f"M{x + width} {y + height // 2}h{_STRIDE // 2}V{to_y + height // 2}H{to_x}"
                add(picture, "path", d=path, fill="none", stroke="#8b95a7", stroke_width=1.5)
        _card(add(picture, "g", class_="card", transform=f"translate({x} {y})"), branch, boards, size)
    return tostring(picture, encoding="unicode")


def _grid(root: Branch) -> dict[int, tuple[int, int]]:
    """The column and the row of each branch, by its id. Replies that end their lines share a row, after the others."""
    places, row, pending = dict[int, tuple[int, int]](), 0, [(0, (root,))]
    while pending:
        column, abreast = pending.pop()
        places |= {id(branch): (column + offset, row) for offset, branch in enumerate(abreast)}
        below = abreast[0].branches
        rows = [(each,) for each in below if each.branches]
        rows += partition_all(_ABREAST, [each for each in below if not each.branches])
        pending += [(column + 1, each) for each in reversed(rows)]
        row += not below
    return places


def _card(card: Element, branch: Branch, boards: list[list[str]], size: tuple[int, int]) -> None:
    (width, height), (reply, answer), board = size, _labels(branch), boards[-1]
    add(card, "title", f"{' or '.join(branch.replies)} {' '.join(branch.answers)}".strip())
    add(card, "rect", width=width, height=height, rx=8, fill="#fff", stroke=_RULE)
    bold: dict[str, Any] = {"font_size": 12, "font_weight": "bold"}
    add(card, "text", reply, x=_PAD, y=17, fill=_THEIRS[0], **bold)
    add(card, "text", answer, x=width - _PAD, y=17, fill=_OWN[0], text_anchor="end", **bold)
    left = (width - _ACROSS * (max(len(line) for each in boards for line in each) - 1)) / 2
    for (_, tint), (before, after) in zip((_THEIRS, _OWN), pairwise(boards), strict=False):
        for row, column in _changes(before, after):
            x, y = left + _ACROSS * column - 8, _BAND + 3 + _DOWN * row
            add(card, "rect", x=x, y=y, width=16, height=16, rx=4, fill=tint)
    text = add(card, "g", font_family="Menlo, Consolas, monospace", font_size=14, text_anchor="middle")
    for row, line in enumerate(board):
        places = " ".join(f"{left + _ACROSS * column:g}" for column, mark in enumerate(line) if mark != " ")
        add(text, "text", line.replace(" ", ""), x=places or 0, y=_BAND + 16 + _DOWN * row)
    colour = _SOFT if not branch.result else _OWN[0] if branch.result > 0 else "#c62828"
    footer = clipped(branch.ending or f"[{branch.number}]" * bool(branch.number), width // _LETTER)
    add(card, "text", footer, x=width / 2, y=height - 8, fill=colour, text_anchor="middle", **bold)


def _labels(branch: Branch) -> tuple[str, str]:
    reply = f"if {clipped(branch.replies[0], 20)}" if branch.replies else ""
    return reply, f"play {clipped(' '.join(branch.answers), 24)}" if branch.answers else ""


def _lines(game: Game[Any, Any], state: Any) -> list[str]:
    """A game with no `draw` has its positions on one line, which is wrapped."""
    lines = naming.board_text(game, state).expandtabs().splitlines()
    lines = (wrap(lines[0], _WRAP) if len(lines) == 1 else lines) or [""]
    return [clipped(line.rstrip(), _MOST_COLUMNS) for line in lines[:_MOST_ROWS]]


def _changes(before: list[str], after: list[str]) -> Iterator[tuple[int, int]]:
    """The rows and columns at which two boards differ."""
    for row, lines in enumerate(zip(before, after, strict=False)):
        yield from ((row, column) for column, (old, new) in enumerate(zip_longest(*lines, fillvalue=" ")) if old != new)
