"""What the lowered rules, the kernels and their drivers agree on.

A kernel calls the rules through one function, `rule(memory, key, out, room, argument)`. It writes to `out`, which has
`room` words, and returns the number of children, NO_ROOM, or a trap code of FIRST_TRAP or less.

    out:    | low | high | child | child | ...       low is the outcome of a finished game
    child:  | key, in `words` words | terms | rank |  terms are twice the reward, plus 1 if the player moves again

For a move of chance, the rank is its probability, as a float.
In a search, the rank is followed by the move's label (see `data.labels`).
"""

ARENA_WORDS = 1 << 20

LOW, HIGH, CHILDREN = 0, 1, 2
TERMS, RANK, EXTRA = 0, 1, 2  # after a child's key
LABEL, PROOF_EXTRA = 2, 3  # a search adds a hash of the move
REWARD, REAL_EXTRA = 3, 4  # a depth-limited search also keeps the reward apart, as a float
LABEL_BITS = 24

# What a proof can ask of a state.
ITS_BOUNDS, ITS_CHILDREN, ITS_MOBILITY = range(3)

# What a kernel returns.
FINISHED, PAUSED = 1, 0
NO_ROOM, CYCLE, TOO_WIDE = -1, -2, -3
FIRST_TRAP = -16

# A proof's score is value * PROOF_STEP + haste.
PROOF_STEP = 1 << 30
UNBOUNDED = 1 << 62

MOST_UNITS = 1 << 30  # of any one outcome or reward
