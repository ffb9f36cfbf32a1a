"""What the kernels for games with cycles and their drivers agree on. This module loads no Numba.

Each position has a number, and is then called a node. The moves of undecided nodes lie in blocks of 32-bit words:

    record: | node | words of edges | best, in two halves | edge | edge | ...
    edge:   | twice the child, plus 1 if the same player moves again | the reward, in a game that has them |

`best` is the score of the best move to a decided child. Such a move has no edge any longer. In a game with chance,
an edge ends with the two halves of its probability, which is 0 for a player's move.
"""

NODE, LENGTH, BEST, HEADER = 0, 1, 2, 4
PROBABILITY_WORDS = 2

MOST_NODES = 1 << 30  # so that twice a node's number fits in an edge
STEP = 1 << 25  # a score is value * STEP + haste
MOST_SCORE = 1 << 61

# What all the threads of a listing share. New positions are given numbers only while NODES is below QUOTA.
HEAD, END, NODES, QUOTA, SLOTS, NUMBER_BITS, KEY_BYTES, EDGE_WORDS = range(8)
# What each has to itself: where it stopped, the words in its block, and the strangers in its list. Its block and its
# `out` have ROOM words, and the list holds half as many strangers.
REACHED, USED, STRANGERS, ROOM = range(4)
# A stranger is a child that has no number yet. Its key is followed by its hash, and the place of its edge in the block.
HASH, PLACE, STRANGER_EXTRA = 0, 1, 2

# What a sweep counts: the words, nodes and rewards that it leaves, the nodes that it decides, and see `sweeps.Totals`.
WORDS_LEFT, NODES_LEFT, REWARDS_LEFT, DECIDED, STAKE = range(5)
