"""Capture Go, with sets of coordinates and a flood fill. The first capture wins, and a player with no move loses."""

from collections import namedtuple
from itertools import product

from fminimax import LOSS, Game

WIDTH, HEIGHT = 5, 2
POINTS = set(product(range(WIDTH), range(HEIGHT)))

Position = namedtuple("Position", "mine yours")


def adjacent(point):
    x, y = point
    return {(x + 1, y), (x - 1, y), (x, y + 1), (x, y - 1)} & POINTS


def group(start, stones):
    found, frontier = set(), {start}
    while frontier:
        point = frontier.pop()
        found.add(point)
        frontier |= (adjacent(point) & stones) - found
    return found


def groups(stones):
    remaining = set(stones)
    while remaining:
        chain = group(next(iter(remaining)), stones)
        remaining -= chain
        yield chain


def liberties(chain, occupied):
    return set().union(*(adjacent(point) for point in chain)) - occupied


def captured(stones, others):
    return any(not liberties(chain, stones | others) for chain in groups(stones))


def legal(position):
    mine, yours = position
    return sorted(
        point
        for point in POINTS - mine - yours
        if captured(yours, mine | {point}) or not captured(mine | {point}, yours)
    )


def outcome(position):
    if captured(*position) or not legal(position):
        return LOSS


def canonical(position):
    images = [
        Position(*(frozenset((abs(fx - x), abs(fy - y)) for x, y in stones) for stones in position))
        for fx, fy in product((0, WIDTH - 1), (0, HEIGHT - 1))
    ]
    return min(images, key=lambda image: (sorted(image.mine), sorted(image.yours)))


game = Game(
    initial=Position(frozenset(), frozenset()),
    moves=legal,
    play=lambda position, point: Position(position.yours, position.mine | {point}),
    outcome=outcome,
    canonical=canonical,
)
