"""Sim on five dots. Red and Blue take turns to colour one of the lines that join two dots, Red first. A player who
completes a triangle in their own colour loses. With only five dots the lines can run out first, which is a draw."""

from enum import IntEnum
from itertools import combinations

from fminimax import DRAW, WIN, Game


class Ink(IntEnum):
    NONE = 0
    RED = 1
    BLUE = 2


DOTS = "ABCDE"
EDGES = list(combinations(DOTS, 2))
INDEX = {edge: i for i, edge in enumerate(EDGES)}
TRIANGLES = [[INDEX[edge] for edge in combinations(corners, 2)] for corners in combinations(DOTS, 3)]


def blank_edges(inks):
    return [edge for edge, ink in zip(EDGES, inks, strict=True) if ink == Ink.NONE]


def draw_edge(inks, edge):
    drawn = sum(1 for ink in inks if ink)
    pen = (Ink.RED, Ink.BLUE)[drawn % 2]
    return tuple(pen if i == INDEX[edge] else ink for i, ink in enumerate(inks))


def judge(inks):
    if any(inks[a] and len({inks[a], inks[b], inks[c]}) == 1 for a, b, c in TRIANGLES):
        return WIN
    return None if Ink.NONE in inks else DRAW


game = Game(initial=tuple(Ink.NONE for _ in EDGES), moves=blank_edges, play=draw_edge, outcome=judge)
