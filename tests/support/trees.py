"""Game trees as nested lists."""

from math import inf

from hypothesis import strategies as st

LEAVES = st.integers(-4, 4) | st.sampled_from([inf, -inf, 0.5, -2.5])
RUSSELL_NORVIG = "[[3,12,8],[2,4,6],[14,5,2]]"


def trees(most_leaves, widest=4):
    return st.recursive(LEAVES, lambda nodes: st.lists(nodes, min_size=1, max_size=widest), max_leaves=most_leaves)
