"""The words that kernels and their drivers both read: control blocks, and the frames of explicit stacks.

A stack starts with its header, and then holds frames. A frame is followed by the `out` of its state (see `abi`),
so a state's key lies in its parent's frame, at AT. The first frame stands above the roots, which are its children.
"""

# A stack's header.
TOP, SIZE, STATUS, POSITIONS, CUTOFFS, HITS, DEEPEST, ANSWER, CREDIT = range(9)
FIRST_FRAME = 16

# A frame. ANCHOR is where the key of an ancestor lies, the one at the last power of two in depth: a line of play that
# goes round a cycle must come back to it (Brent's method).
# PREVIOUS is the label of the move that led here, and SWAYED says whether counting replies changed the first move.
BACK, AT, END, LEFT, BEST, DEPTH, ANCHOR, GOAL, BEGUN, PREVIOUS, SWAYED = range(11)
FRAME = 11
REFUTATION = LEFT  # in a proof's frame that was settled as it was made: the label of the move that settled it
AIMED = GOAL  # in the fold: the capacity of the table in which its children's ranks are slots

# A depth-limited search has more in its frames, as floats from ALPHA on. Each score takes two words.
SURE, BEST_MOVE, RETRY, ALPHA, BETA, FLOOR, SCORE = 11, 12, 13, 14, 16, 18, 20
SEARCH_FRAME = 22
SURE_LOW, SURE_HIGH = 1, 2
SEARCH_EXTRA = 3  # the words of a table entry after its key

# The control block that all threads share.
STOP, CAPACITY, STEP, HAS_PLIES, ROUND_WORK, QUOTA, VALUE_BITS, PLIES_BITS, SHARED, HORIZON, LEARNS = range(11)
CONTROL = 16

BATCH = 64  # entries inserted together; the scratch space for them has one more word each
EFFORT_BITS = 4  # in a proof's table entry
RATE_BITS = 16  # of an index into the rates that order moves
BUSY_SLOTS = 1 << 12
