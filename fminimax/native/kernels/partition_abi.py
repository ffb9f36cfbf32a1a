"""What the kernels of a solve on disk and their driver agree on. This module loads no Numba."""

NODE, CHILD, MOVES, TARGETS = range(4)  # the cursor
MOST_TARGETS = 128  # the stages that one batch of moves may lead to
