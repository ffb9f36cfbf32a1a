"""Kayles, from one row of twenty pins. A throw knocks down one pin or two that stand next to each other, which may
split a row in two. The player who knocks down the last pin wins."""

import fminimax


def throws(rows):
    for which, length in enumerate(rows):
        if length in rows[:which]:
            continue  # an equal row has already offered the same throws
        for pins in range(1, min(2, length) + 1):
            yield from ((which, left, pins) for left in range((length - pins) // 2 + 1))


def bowl(rows, throw):
    which, left, pins = throw
    standing = list(rows)
    right = standing.pop(which) - left - pins
    standing.extend(part for part in (left, right) if part > 0)
    return tuple(standing)


game = fminimax.Game(
    initial=(20,),
    moves=throws,
    play=bowl,
    outcome=lambda rows: fminimax.LOSS if rows == () else None,
    canonical=lambda rows: tuple(sorted(rows, reverse=True)),
)
