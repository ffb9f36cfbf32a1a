"""Clobber on a 3 by 4 board, which starts full of stones in a chequered pattern. A move takes one of your stones onto
an enemy stone next to it, horizontally or vertically, and removes that stone. A player who cannot move loses."""

from fminimax import LOSS, Game

# The state is two chess-style bitboards in one int: the mover's in bits 0-63 and the opponent's in bits 64-127.
# The board is narrower than eight files, so a sideways shift never wraps onto a stone.
RANKS, FILES = 3, 4
MASK64 = (1 << 64) - 1


def setup():
    s = 0
    for r in range(RANKS):
        for f in range(FILES):
            s |= 1 << (8 * r + f + 64 * ((r ^ f) & 1))
    return s


def movegen(s):
    us, them = s & MASK64, s >> 64
    out = []
    for d in (1, -1, 8, -8):
        hits = (us << d if d > 0 else us >> -d) & them
        while hits:
            to = (hits & -hits).bit_length() - 1
            out.append((to - d) << 6 | to)
            hits &= hits - 1
    return out


def make(s, m):
    src, dst = 1 << (m >> 6), 1 << (m & 0x3F)
    us = (s & MASK64) ^ src ^ dst
    them = (s >> 64) & ~dst
    return us << 64 | them


def terminal(s):
    us, them = s & MASK64, s >> 64
    return None if (us << 1 | us >> 1 | us << 8 | us >> 8) & them else LOSS


game = Game(initial=setup(), moves=movegen, play=make, outcome=terminal)
