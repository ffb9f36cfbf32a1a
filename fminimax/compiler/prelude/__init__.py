"""Python's library in the Python that compiles. These functions are inlined into the rules, and never called.

As with built-in functions, a parameter can be given by name only if it follows a `/` or a `*`. One that was not given
is Absent. `for x in any_order(...)` vouches that a loop may run over a set.
"""

from fminimax.compiler.prelude import (
    arrays,
    counters,
    deques,
    dicts,
    folds,
    generators,
    lists,
    numbers,
    objects,
    pmaps,
    primitives,
    ranges,
    relations,
    sequences,
    sets,
    text,
    toolz,
)

__all__ = [
    "arrays",
    "counters",
    "deques",
    "dicts",
    "folds",
    "generators",
    "lists",
    "numbers",
    "objects",
    "pmaps",
    "primitives",
    "ranges",
    "relations",
    "sequences",
    "sets",
    "text",
    "toolz",
]
