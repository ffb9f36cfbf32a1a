"""Players take turns to add a letter, always towards a word. Whoever finishes a word loses.

Style: strings as states, with large constant sets of made-up words.
"""

import random
from string import ascii_lowercase

from fminimax import WIN, Game

_chooser = random.Random(1)
WORDS = {"".join(_chooser.choices(ascii_lowercase, k=_chooser.randint(5, 9))) for _ in range(1000)}
STARTS = {word[:size] for word in WORDS for size in range(len(word) + 1)}

game = Game(
    initial="",
    moves=lambda text: [text + letter for letter in ascii_lowercase if text + letter in STARTS],
    play=lambda text, longer: longer,
    outcome=lambda text: WIN if text in WORDS else None,
)
