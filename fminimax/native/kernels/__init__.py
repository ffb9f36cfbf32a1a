"""The traversals, in Numba. They know no game, allocate nothing and never recurse."""
