"""The words that kernels and their drivers both read: control blocks, and the frames of explicit stacks.

A stack starts with its header, and then holds frames. A frame is followed by the `out` of its state (see `abi`),
so a state's key lies in its parent's frame, at AT. The first frame stands above the roots, which are its children.
"""

# A stack's header.
TOP, SIZE, STATUS, POSITIONS, CUTOFFS, HITS, DEEPEST, ANSWER = range(8)
FIRST_FRAME = 16

# A frame. ANCHOR is where the key of an ancestor lies, the one at the last power of two in depth: a line of play that
# goes round a cycle must come back to it (Brent's method).
BACK, AT, END, LEFT, BEST, DEPTH, ANCHOR, GOAL, BEGUN = range(9)
FRAME = 9
AIMED = GOAL  # in the fold: the capacity of the table in which its children's ranks are slots

# A depth-limited search has more in its frames, as floats from ALPHA on. Each score takes two words.
SURE, BEST_AT, RETRY, ALPHA, BETA, FLOOR, SCORE = 9, 10, 11, 12, 14, 16, 18
SEARCH_FRAME = 20
SURE_LOW, SURE_HIGH = 1, 2
SEARCH_EXTRA = 3  # the words of a table entry after its key

# The control block that all threads share.
STOP, CAPACITY, STEP, HAS_PLIES, ROUND_WORK, QUOTA, VALUE_BITS, PLIES_BITS, SHARED = range(9)
CONTROL = 16

BATCH = 64  # entries inserted together; the scratch space for them has one more word each
EFFORT_BITS = 4  # in a proof's table entry
BUSY_SLOTS = 1 << 12

# The counters of an exploration.
HEAD, NODES, EDGES, MOST_NODES, MOST_EDGES, NUMBERED, ID_CAPACITY, ROOM = range(8)
