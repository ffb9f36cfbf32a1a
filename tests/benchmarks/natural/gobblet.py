"""Gobblet Gobblers. Each cell is a stack of (size, owner), with the top last."""

from dataclasses import dataclass

from fminimax import LOSS, WIN, Game

LINES = [(0, 1, 2), (3, 4, 5), (6, 7, 8), (0, 3, 6), (1, 4, 7), (2, 5, 8), (0, 4, 8), (2, 4, 6)]
TURN, FLIP = (6, 3, 0, 7, 4, 1, 8, 5, 2), (2, 1, 0, 5, 4, 3, 8, 7, 6)


@dataclass(frozen=True)
class State:
    stacks: tuple
    player: int


def gobblet(sizes=3, copies=2, symmetry=True):
    def moves(s):
        placed = [piece for stack in s.stacks for piece in stack]
        sources = [(None, size) for size in range(sizes) if placed.count((size, s.player)) < copies]
        sources += [(cell, stack[-1][0]) for cell, stack in enumerate(s.stacks) if stack and stack[-1][1] == s.player]
        return [
            (source, size, to)
            for source, size in sources
            for to, stack in enumerate(s.stacks)
            if not stack or stack[-1][0] < size
        ]

    def play(s, move):
        source, size, to = move
        stacks = list(s.stacks)
        if source is not None:
            stacks[source] = stacks[source][:-1]
        stacks[to] += ((size, s.player),)
        return State(tuple(stacks), 1 - s.player)

    def has_line(s, player):
        return any(all(s.stacks[cell] and s.stacks[cell][-1][1] == player for cell in line) for line in LINES)

    def outcome(s):
        if has_line(s, s.player):
            return WIN  # the opponent uncovered my line
        if has_line(s, 1 - s.player) or not moves(s):
            return LOSS
        return None

    def canonical(s):
        stacks = tuple(tuple((size, owner ^ s.player) for size, owner in stack) for stack in s.stacks)
        images = []
        for _ in range(4):
            stacks = tuple(stacks[i] for i in TURN)
            images += [stacks, tuple(stacks[i] for i in FLIP)]
        return State(min(images), 0)

    return Game(
        initial=State(((),) * 9, 0), moves=moves, play=play, outcome=outcome, canonical=canonical if symmetry else None
    )
