"""A tree in any of the ways to write one, checked and laid out level by level."""

import reprlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from math import inf, isclose
from typing import Any

from fminimax import InputError
from fminimax.games._text import (
    MOST_NODES,
    NO_AVERAGE,
    as_value,
    exact,
    mistake,
    read_probability,
    shares,
    within_limit,
)
from fminimax.games._tree_text import MOST_LEVELS, TOO_DEEP, TOO_LARGE, Part, parsed

_PAIRS = (
    "This tree seems to hold pairs of a probability and a value, but each pair is read as a node with two children. "
    "For a chance node, write [1/2: 3, 1/2: 5]."
)


@dataclass
class Layout:
    """The nodes, numbered level by level. The children of node n are the nodes from firsts[n] up to firsts[n + 1].

    leaves:    each node's value for MAX, or None for an inner node.
    minimizes: whether MIN moves at each node. Chance takes no turn, so its node has the player who moves next.
    odds:      the probabilities of the children of each chance node.
    parts:     each node as it was written.
    doubts:    a sentence for each sign that the tree was meant otherwise.
    """

    parts: list[Part]
    leaves: list[Any] = field(default_factory=list)
    parents: list[int] = field(default_factory=lambda: [0])
    levels: list[int] = field(default_factory=lambda: [0])
    firsts: list[int] = field(default_factory=list)
    minimizes: list[bool] = field(default_factory=lambda: [False])
    odds: dict[int, tuple[Fraction, ...]] = field(default_factory=dict)
    doubts: list[str] = field(default_factory=list)


class _Fault(Exception):
    def __init__(self, part: Part, problem: str) -> None:
        self.part, self.problem = part, problem


def laid_out(source: object) -> Layout:
    """The layout of a text, or of Python's lists. A mistake raises InputError, with its place."""
    text = within_limit(source) if isinstance(source, str) else None
    layout = Layout([Part(source) if text is None else parsed(text)])
    try:
        _probability(layout.parts[0], is_root=True)
        for index, part in enumerate(layout.parts):
            _add(layout, index, part)
        layout.firsts.append(len(layout.parts))
        if layout.odds:
            _make_exact(layout)
    except _Fault as fault:
        if text is not None:
            raise mistake(text, fault.part.start, fault.problem) from None
        place = "".join(f"[{child}]" for child in path(len(layout.firsts) - 1, layout.parents, layout.firsts))
        raise InputError(f"tree{place} is {reprlib.repr(fault.part.content)}: {fault.problem}") from None
    layout.doubts += [_PAIRS] * _has_pairs(layout)
    return layout


def path(node: int, parents: Sequence[int], firsts: Sequence[int]) -> list[int]:
    """The child to take at each level to reach a node."""
    children = []
    while node:
        children.append(node - firsts[parents[node]])
        node = parents[node]
    return children[::-1]


def _add(layout: Layout, index: int, part: Part) -> None:
    layout.firsts.append(len(layout.parts))
    layout.leaves.append(as_value(part.content))
    if layout.leaves[-1] is not None:
        return
    if not isinstance(part.content, list | tuple) or not part.content:
        raise _Fault(part, "a node must be a number or a list of nodes.")
    if layout.levels[index] == MOST_LEVELS or len(layout.parts) + len(part.content) > MOST_NODES:
        raise InputError(f"Past a limit: {TOO_DEEP if layout.levels[index] == MOST_LEVELS else TOO_LARGE}")
    children = [child if isinstance(child, Part) else Part(child) for child in part.content]
    if odds := _odds(part, children):
        layout.odds[index] = odds
    layout.parts += children
    layout.parents += [index] * len(children)
    layout.levels += [layout.levels[index] + 1] * len(children)
    layout.minimizes += [layout.minimizes[index] == bool(odds)] * len(children)


def _odds(part: Part, children: list[Part]) -> tuple[Fraction, ...]:
    """The probabilities of a node's children, or none if a player chooses among them."""
    given = [_probability(child) for child in children]
    if not any(given):
        return ()
    if None in given:
        raise _Fault(children[given.index(None)], "this needs a probability too, as in [1/2: 3, 1/2: 5].")
    try:
        return shares(list(filter(None, given)))
    except ValueError as error:
        raise _Fault(part, str(error)) from None


def _probability(part: Part, is_root: bool = False) -> Fraction | None:
    if not part.keys:
        return None
    if is_root or len(part.keys) > 1:
        raise _Fault(part.keys[-1], "each child of a chance node has one probability, as in [1/2: 3, 1/2: 5].")
    try:
        return read_probability(part.keys[0].content)
    except ValueError as error:
        raise _Fault(part.keys[0], str(error)) from None


def _make_exact(layout: Layout) -> None:
    """Rounding would break the ties between weighted sums."""
    for part, leaf in zip(layout.parts, layout.leaves, strict=True):
        if leaf in (inf, -inf):
            raise _Fault(part, NO_AVERAGE)
    layout.leaves = list(map(exact, layout.leaves))


def _has_pairs(layout: Layout) -> bool:
    """Whether all the children of a node are pairs, whose first members, or whose second, could be probabilities."""
    firsts = layout.firsts
    for node in range(len(layout.leaves)):
        children = range(firsts[node], firsts[node + 1])
        if len(children) > 1 and all(firsts[child + 1] - firsts[child] == 2 for child in children):
            for side in 0, 1:
                column = [layout.leaves[firsts[child] + side] for child in children]
                if all(leaf and 0 < leaf < 1 for leaf in column) and isclose(sum(column), 1, abs_tol=0.021):
                    return True
    return False
