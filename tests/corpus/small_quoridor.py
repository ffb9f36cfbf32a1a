"""Quoridor on three rows, with a wall each, in modern typed Python: dataclasses, unions and `match`."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Final, Literal, NamedTuple, Self, TypeAlias, assert_never

from fminimax import LOSS, Game

SIZE: Final = 3


class Axis(StrEnum):
    ACROSS = "h"
    DOWN = "v"


class Square(NamedTuple):
    row: int
    col: int


@dataclass(frozen=True, slots=True)
class Step:
    to: Square


@dataclass(frozen=True, slots=True)
class Wall:
    corner: Square
    axis: Axis

    def blocks(self, a: Square, b: Square) -> bool:
        low, high = sorted((a, b))
        match self.axis:
            case Axis.ACROSS:
                return low.row == self.corner.row != high.row and low.col - self.corner.col in (0, 1)
            case Axis.DOWN:
                return low.col == self.corner.col != high.col and low.row - self.corner.row in (0, 1)


Move: TypeAlias = Step | Wall


@dataclass(frozen=True, slots=True, kw_only=True)
class Pawn:
    at: Square
    goal: int
    walls_left: int = 1


@dataclass(frozen=True, slots=True)
class State:
    pawns: tuple[Pawn, Pawn]
    walls: frozenset[Wall] = field(default_factory=frozenset)
    turn: Literal[0, 1] = 0

    def neighbours(self, square: Square) -> Iterator[Square]:
        for dr, dc in ((-1, 0), (1, 0), (0, -1), (0, 1)):
            to = Square(square.row + dr, square.col + dc)
            if 0 <= to.row < SIZE and 0 <= to.col < SIZE and not any(w.blocks(square, to) for w in self.walls):
                yield to

    def distance(self, pawn: Pawn) -> int | None:
        seen: dict[Square, int] = {pawn.at: 0}
        queue: deque[Square] = deque([pawn.at])
        while queue:
            if (here := queue.popleft()).row == pawn.goal:
                return seen[here]
            for to in self.neighbours(here):
                if to not in seen:
                    seen[to] = seen[here] + 1
                    queue.append(to)
        return None

    def with_mover(self, pawn: Pawn) -> Self:
        pawns = (pawn, self.pawns[1]) if self.turn == 0 else (self.pawns[0], pawn)
        return replace(self, pawns=pawns, turn=1 - self.turn)


def play(state: State, move: Move) -> State:
    mover = state.pawns[state.turn]
    match move:
        case Step(to=square):
            return state.with_mover(replace(mover, at=square))
        case Wall() as wall:
            walled = replace(state, walls=state.walls | {wall})
            return walled.with_mover(replace(mover, walls_left=mover.walls_left - 1))
        case _:
            assert_never(move)


def moves(state: State) -> list[Move]:
    mover, other = state.pawns[state.turn], state.pawns[1 - state.turn]
    found: list[Move] = []
    for to in state.neighbours(mover.at):
        if to != other.at:
            found.append(Step(to))
        else:
            found.extend(Step(beyond) for beyond in state.neighbours(to) if beyond != mover.at)
    if mover.walls_left:
        for wall in (Wall(Square(r, c), axis) for r in range(SIZE - 1) for c in range(SIZE - 1) for axis in Axis):
            clashes = any(
                w.corner == wall.corner
                or (w.axis is wall.axis is Axis.ACROSS and w.corner.row == wall.corner.row)
                or (w.axis is wall.axis is Axis.DOWN and w.corner.col == wall.corner.col)
                for w in state.walls
            )
            if not clashes and all(play(state, wall).distance(pawn) is not None for pawn in state.pawns):
                found.append(wall)
    return found


def outcome(state: State) -> int | None:
    match state.pawns[1 - state.turn]:
        case Pawn(at=Square(row, _), goal=goal) if row == goal:
            return LOSS
        case _:
            return None if moves(state) else LOSS


def heuristic(state: State) -> float:
    mine, theirs = (state.distance(state.pawns[side]) or 0 for side in (state.turn, 1 - state.turn))
    return (theirs - mine) / SIZE**2


game = Game(
    initial=State((Pawn(at=Square(0, 1), goal=SIZE - 1), Pawn(at=Square(SIZE - 1, 1), goal=0))),
    moves=moves,
    play=play,
    outcome=outcome,
    heuristic=heuristic,
)
