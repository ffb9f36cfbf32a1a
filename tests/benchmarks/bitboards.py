"""Hand-tuned twins of three games in `natural`. They are yardsticks for speed, and not examples of style."""

from itertools import product

from fminimax import LOSS, WIN, Game


def _image(n, symmetry, row, column):
    column = n - 1 - column if symmetry & 1 else column
    row = n - 1 - row if symmetry & 2 else row
    return column * n + row if symmetry & 4 else row * n + column


def quixo(n=4):
    """The mover's tiles are the low n * n bits. Each image of a board is looked up a row at a time."""
    size, full, one_row = n * n, (1 << n * n) - 1, (1 << n) - 1
    images = tuple(
        sum(1 << _image(n, symmetry, row, column) for column in range(n) if bits >> column & 1)
        for symmetry, row, bits in product(range(8), range(n), range(1 << n))
    )
    starts_and_steps = [*((r * n, 1) for r in range(n)), *((c, n) for c in range(n)), (0, n + 1), (n - 1, n - 1)]
    lines = tuple(sum(1 << start + step * at for at in range(n)) for start, step in starts_and_steps)
    pushes = []
    for r, c in product(range(n), repeat=2):
        for a, b in (r, 0), (r, n - 1), (0, c), (n - 1, c):
            if (r in (0, n - 1) or c in (0, n - 1)) and (a, b) != (r, c):
                i, j, step = r * n + c, a * n + b, 1 if a == r else n
                between = sum(1 << cell for cell in range(j, i, step if j < i else -step))
                pushes.append((1 << i, 1 << j, between, step if j < i else 0, 0 if j < i else step))
    source, target, sliding, up, down = zip(*pushes, strict=True)

    def slide(tiles, m):
        return tiles & ~(sliding[m] | source[m]) | ((tiles & sliding[m]) << up[m] >> down[m]) & full

    def has_line(tiles):
        return any(tiles & line == line for line in lines)

    def canonical(s):
        best = s
        for symmetry in range(1, 8):
            image = 0
            for r in range(n):
                at = (symmetry * n + r) << n
                image |= images[at + (s >> n * r & one_row)] | images[at + (s >> size + n * r & one_row)] << size
            best = min(best, image)
        return best

    return Game(
        initial=0,
        moves=lambda s: (m for m in range(len(source)) if not s >> size & source[m]),
        play=lambda s, m: slide(s >> size, m) | (slide(s & full, m) | target[m]) << size,
        outcome=lambda s: WIN if has_line(s & full) else LOSS if has_line(s >> size) else None,
        canonical=canonical,
    )


def domineering(n=7):
    top, side = (1 << n * n - n) - 1, sum(1 << r * n + c for r in range(n) for c in range(n - 1))

    def spots(free, vertical):
        return free & free >> n & top if vertical else free & free >> 1 & side

    def moves(s):
        starts = spots(s[0], s[1])
        return (cell for cell in range(n * n) if starts >> cell & 1)

    return Game(
        initial=((1 << n * n) - 1, 1),
        moves=moves,
        play=lambda s, cell: (s[0] ^ (1 << cell | 1 << cell + (n if s[1] else 1)), 1 - s[1]),
        outcome=lambda s: None if spots(s[0], s[1]) else LOSS,
    )


def breakthrough(w=5, h=5):
    size, home, first_row = w * h, (1 << 2 * w) - 1, (1 << w) - 1
    last_row = first_row << size - w

    def moves(s):
        me, you, up = s
        for k in range(size):
            i = size - 1 - k if up else k
            if me >> i & 1:
                for d in (-1, 1, 0):
                    j = i + d + (w if up else -w)
                    if 0 <= i % w + d < w and 0 <= j < size and not me >> j & 1 and (d != 0 or not you >> j & 1):
                        yield i * 64 + j

    return Game(
        initial=(home, home << size - 2 * w, 1),
        moves=moves,
        play=lambda s, m: (s[1] & ~(1 << m % 64), s[0] ^ (1 << m // 64 | 1 << m % 64), 1 - s[2]),
        outcome=lambda s: LOSS if s[0] == 0 or s[1] & (first_row if s[2] else last_row) else None,
    )
