"""Games that are hard on the compiler."""

import random
from string import ascii_lowercase

from fminimax import WIN, Game


def words(count=6000):
    """Add a letter to the start of a word. The rules are short, but their constants are large."""
    chooser = random.Random(1)
    whole = {"".join(chooser.choices(ascii_lowercase, k=chooser.randint(5, 9))) for _ in range(count)}
    starts = {word[:length] for word in whole for length in range(len(word) + 1)}
    return Game(
        initial="",
        moves=lambda text: [text + letter for letter in ascii_lowercase if text + letter in starts],
        play=lambda text, longer: longer,
        outcome=lambda text: WIN if text in whole else None,
    )


def _heaps(size, stir, levels):
    """Take from two heaps. The last position is scored by 4**levels calls of `stir`, each of which is written out."""

    def fourfold(step):
        return lambda x: step(step(step(step(x) + 1) + 2) + 3)

    for _ in range(levels):
        stir = fourfold(stir)
    return Game(
        initial=(size, size),
        moves=lambda heaps: [(heap, taken) for heap in (0, 1) for taken in (1, 2) if taken <= heaps[heap]],
        play=lambda heaps, move: (heaps[0] - move[1], heaps[1]) if move[0] == 0 else (heaps[0], heaps[1] - move[1]),
        outcome=lambda heaps: None if heaps[0] or heaps[1] else stir(heaps[0]) % 3 - 1,
    )


def slow_to_lower(size=300):
    return _heaps(size, lambda x: (x * 31 + 1) % 1_000_003 if x % 3 else x // 3 + 7, levels=5)


def slow_in_llvm(size=300):
    """Its few instructions work on ints of 1,024 bits."""
    return _heaps(size, lambda x: (x * x + (1 << 400)) % ((1 << 480) + x % 1000), levels=3)
