"""Dots and boxes. A state is an int with one bit for each line drawn; finished boxes are rewards."""

import re
from collections.abc import Iterator
from functools import partial

from fminimax import Game, Notation
from fminimax.games._boards import bit_mover, require
from fminimax.games._identity import declared
from fminimax.grid import Grid


def dots_and_boxes(width: int = 2, height: int = 2) -> Game[int, int]:
    """Join two neighbouring dots. Completing a box scores it and obliges you to move again. Sizes are in boxes.

    A move names its two dots, as in a1b1. A position is the lines drawn, as in a1b1,a1a2, or a dash for none.
    """
    require("width", width, 1, 9)
    require("height", height, 1, 8)
    grid = Grid(width + 1, height + 1)
    across, dots = grid.width, len(grid.cells)
    lines = [(dot, dot + 1) for dot in range(dots) if dot % across < width]
    lines += [(dot, dot + across) for dot in range(dots - across)]
    bit = {line: 1 << index for index, line in enumerate(lines)}
    everything = sum(bit.values())
    corners = [dot for dot in range(dots - across) if dot % across < width]
    boxes = tuple(
        bit[dot, dot + 1]
        | bit[dot, dot + across]
        | bit[dot + 1, dot + 1 + across]
        | bit[dot + across, dot + across + 1]
        for dot in corners
    )
    beside = tuple(tuple(box for box in boxes if box >> line & 1) for line in range(len(lines)))
    images = [
        [lines.index((min(image[a], image[b]), max(image[a], image[b]))) for a, b in lines] for image in grid.symmetries
    ]
    moved = bit_mover(images)

    def moves(drawn: int) -> Iterator[int]:
        return (line for line in range(len(lines)) if not drawn >> line & 1)

    def completed(drawn: int, line: int, after: int) -> int:
        return sum(after & box == box for box in beside[line])

    def canonical(drawn: int) -> int:
        return min(moved(index, drawn) for index in range(len(images)))

    def bounds(drawn: int) -> tuple[int, int]:
        left = sum(drawn & box != box for box in boxes)
        return -left, left

    def priority(drawn: int, line: int) -> int:
        """Take boxes first, and give a box its third side last."""
        sides = [(drawn & box).bit_count() for box in beside[line]]
        return 3 * sides.count(3) - sides.count(2)

    names = [grid.name(a) + grid.name(b) for a, b in lines]

    def read(text: str) -> int:
        drawn = 0
        for name in re.findall(r"[^\s,]+", "" if text == "-" else text.lower()):
            if name not in names and name[2:] + name[:2] not in names:
                raise ValueError(f"{name} does not join two neighbouring dots, as {names[0]} and {names[-1]} do.")
            drawn |= 1 << names.index(name if name in names else name[2:] + name[:2])
        return drawn

    def draw(drawn: int) -> str:
        rows = ["  " + "   ".join(grid.name(dot)[0] for dot in range(across))]
        for left in range(0, dots, across):
            row = range(left, left + across)
            tops = ("+---" if drawn & bit.get((dot, dot + 1), 0) else "+   " for dot in row)
            sides = ("|   " if drawn & bit.get((dot, dot + across), 0) else "    " for dot in row)
            rows += [f"{left // across + 1} " + "".join(tops), "  " + "".join(sides)]
        return "\n".join(row.rstrip() for row in rows[:-1])

    game = Game(
        initial=0,
        moves=moves,
        play=lambda drawn, line: drawn | 1 << line,
        outcome=lambda drawn: 0 if drawn == everything else None,
        again=lambda drawn, line, after: completed(drawn, line, after) > 0,
        reward=completed,
        canonical=canonical,
        bounds=bounds,
        stage=lambda drawn: drawn.bit_count(),
        priority=priority,
        notation=Notation(
            read=read,
            write=lambda drawn: ",".join(name for line, name in enumerate(names) if drawn >> line & 1) or "-",
            move=lambda drawn, line: names[line],
            draw=draw,
        ),
    )
    return declared(game, "dots-and-boxes", width, height, recipe=partial(dots_and_boxes, width, height))
