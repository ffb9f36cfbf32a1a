"""The boards of the bundled games with dice. Each side keeps its place, though the notations put the mover first."""

import re

from fminimax.core import naming
from fminimax.games.ur import ROSETTES, SHARED
from fminimax.web.canvas import Canvas
from fminimax.web.walks import Walk

# The pips of each face, among the nine places of a square read by rows.
_PIPS = {"1": "4", "2": "26", "3": "246", "4": "0268", "5": "02468", "6": "023568"}
_TRACK = 7  # the length of a score that has reached the goal


def pig(walk: Walk) -> Canvas:
    """A bar for each score, with the turn's total dashed beyond it, and the die as it last fell."""
    goal, other, own, turn_total = map(int, re.findall(r"\d+", naming.board_text(walk.game, walk.state)))
    canvas = Canvas(_TRACK + 1, 4.9)
    for side, name in enumerate(walk.players()):
        banked, unbanked, top = *((own, turn_total) if side == walk.side else (other, 0)), 0.6 + 1.25 * side
        end, reach = (_TRACK * min(points / goal, 1) for points in (banked, banked + unbanked))
        canvas.text("caption", 4, top - 0.25, f"{name}: {banked}{f' + {unbanked}' * (unbanked > 0)} of {goal}")
        canvas.rect("tile", 0.5, top, _TRACK, 0.55)
        canvas.rect(f"box side{side}", 0.5, top, end, 0.55)
        canvas.rect(f"box side{side} unbanked", 0.5 + end, top, reach - end, 0.55)
    face = walk.turns[-1].name if walk.turns else ""
    canvas.rect("die thrown" if walk.odds else "die", 3.35, 3.1, 1.3, 1.3, 0.2)
    canvas.text("store", 4, 3.75, "?" if walk.odds else "")
    for row, column in (divmod(int(place), 3) for place in _PIPS.get(face, "")):
        canvas.disc("dot", 3.65 + 0.35 * column, 3.4 + 0.35 * row, 0.11)
    for name, x in ("roll", 1.7), ("hold", 6.3):
        if name in walk.edges:
            canvas.rect("wood", x - 1.1, 3.1, 2.2, 1.3, 0.2)
            canvas.text("count", x, 3.5, name.capitalize())
            canvas.spot(name, x, 3.75, 2.2, 1.3, lift=-0.28)
    return canvas


def ur(walk: Walk) -> Canvas:
    """Side 0 runs along the bottom. Pieces wait, and are borne off, in the gap of their own row."""
    position, _, roll = naming.position_text(walk.game, walk.state).partition(" rolled ")
    sides = position.split("/")[:: -1 if walk.side else 1]
    canvas = Canvas(8.4, 5.1, "A rosette gives another throw, and the middle one is safe. Click the piece to move.")
    for x, y, square in {(*_ur_place(side, square), square) for side in (0, 1) for square in range(1, 15)}:
        canvas.rect("wood", x - 0.47, y - 0.47, 0.94, 0.94, 0.08)
        canvas.text("rosette", x, y, "✿" * (square in ROSETTES))
        canvas.text("number", x - 0.34, y - 0.35, square)
    for side, (name, look) in enumerate(zip(walk.players(), ("white", "black"), strict=True)):
        waiting, *squares = map(int, re.findall(r"\d+", sides[side]))
        for square in squares + [0] * (waiting > 0):
            canvas.disc(f"man {look}", *_ur_place(side, square), 0.33)
        x, y = _ur_place(side, 0)
        canvas.text(f"count on-{look}", x, y - 0.05, waiting or "")
        canvas.text("label", x + 1, y, "off")
        canvas.text(
            "label", 4.2, y + (-0.75 if side else 0.75), f"{name} ({look}): {waiting + len(squares)} to bear off"
        )
    for die in range(4):
        canvas.rect("die" if roll else "die thrown", 3 + 0.65 * die, 4.45, 0.45, 0.45, 0.08)
        if die < int(roll or 0):
            canvas.disc("dot", 3.225 + 0.65 * die, 4.675, 0.1)
    for name in (name for name in walk.edges if "-" in name):
        origin = name.partition("-")[0]
        square = 0 if origin == "start" else int(origin)
        canvas.disc("landing", *_ur_place(walk.side, square + int(roll)), 0.4)
        canvas.spot(origin, *_ur_place(walk.side, square), lift=-0.36)
        canvas.clicks[name] = [origin]
    return canvas


def _ur_place(side: int, square: int) -> tuple[float, float]:
    """The centre of a square of a side's path, from 0 where its pieces wait to 15 where they are borne off."""
    if square in SHARED:
        return square - 4.3, 2.1
    return (4.7 if square < SHARED.start else 20.7) - square, 1.1 if side else 3.1
