# de Bono's L game, by a competitive programmer. state = (my L, your L, coins), all 16-bit masks
from functools import lru_cache

from fminimax import Game

N = 4
FULL = (1 << N * N) - 1
LS = set()
for x in range(N):
    for y in range(N):
        for dx, dy in (0, 1), (1, 0), (0, -1), (-1, 0):
            for s in 1, -1:
                p = [(x + dx * k, y + dy * k) for k in range(3)] + [(x + dy * s, y + dx * s)]
                if all(0 <= a < N > b >= 0 for a, b in p):
                    LS.add(sum(1 << a * N + b for a, b in p))
LS = sorted(LS)
P = [[0] * 16 for _ in range(8)]
for t in range(8):
    for i in range(16):
        x, y = divmod(i, N)
        if t & 1: x = 3 - x
        if t & 2: y = 3 - y
        if t & 4: x, y = y, x
        P[t][i] = x * N + y


def bits(m):
    while m:
        b = m & -m
        yield b
        m ^= b


@lru_cache(None)
def tr(t, m):
    r = 0
    for b in bits(m): r |= 1 << P[t][b.bit_length() - 1]
    return r


def gen(s):
    a, b, c = s
    res = []
    for l in LS:
        if l == a or l & (b | c): continue
        res += (l, c),
        res.extend((l, c ^ u ^ v) for u in bits(c) for v in bits(FULL & ~(l | b | c)))
    return res


def mob(a, o): return sum(l != a and not l & o for l in LS)


game = Game(
    initial=(int("0000001000100110"[::-1], 2), int("0110010001000000"[::-1], 2), 1 | 1 << 15),
    moves=gen,
    play=lambda s, m: (s[1], *m),
    outcome=lambda s: [-1, None][mob(s[0], s[1] | s[2]) > 0],
    canonical=lambda s: min(tuple(map(lambda m: tr(t, m), s)) for t in range(8)),
    heuristic=lambda s: (mob(s[0], s[1] | s[2]) - mob(s[1], s[0] | s[2])) * 1e-2,
)
