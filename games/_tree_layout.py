"""A tree in any of the ways to write one, checked and laid out level by level."""

import re
import reprlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import pairwise
from math import inf, isclose
from numbers import Real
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
from fminimax.games._tree_forms import MOVERS, Fault, Reader, is_name, joined
from fminimax.games._tree_text import MOST_LEVELS, TOO_DEEP, TOO_LARGE, Part, parsed

_PAIRS = (
    "This tree seems to hold pairs of a probability and a value, but each pair is read as a node with two children. "
    "For a chance node, write [1/2: 3, 1/2: 5]."
)
_COMMAS = "This tree seems to have commas within numbers, but each comma starts a new leaf. Write 2.5 or 2500 for one."
_NAMES = "A name starts with a letter."
_MOST_IN_A_NAME = 100  # characters


@dataclass
class Layout:
    """The nodes, numbered level by level. The children of node n are the nodes from firsts[n] up to firsts[n + 1].

    leaves:    each node's value for MAX, or None for an inner node.
    minimizes: whether MIN moves at each node. Chance takes no turn, so its node has the player who moves next.
    odds:      the probabilities of the children of each chance node.
    names:     those of the nodes that have one.
    parts:     each node as it was written.
    doubts:    a sentence for each sign that the tree was meant otherwise.
    """

    parts: list[Part] = field(default_factory=list)
    leaves: list[Any] = field(default_factory=list)
    parents: list[int] = field(default_factory=lambda: [0])
    levels: list[int] = field(default_factory=lambda: [0])
    firsts: list[int] = field(default_factory=list)
    minimizes: list[bool] = field(default_factory=lambda: [False])
    odds: dict[int, tuple[Fraction, ...]] = field(default_factory=dict)
    names: dict[int, str] = field(default_factory=dict)
    doubts: list[str] = field(default_factory=list)


def laid_out(source: object) -> Layout:
    """The layout of a text, or of Python's lists and dicts. A mistake raises InputError, with its place."""
    text, layout = within_limit(source) if isinstance(source, str) else None, Layout()
    try:
        reader = Reader(Part(source) if text is None else joined(parsed(text), text, layout.doubts))
        layout.parts.append(reader.root)
        _probability(reader.root, most=0)
        for index, part in enumerate(layout.parts):
            layout.firsts.append(len(layout.parts))
            if type(part.content) is int and not part.keys:  # as most nodes are
                layout.leaves.append(part.content)
                continue
            layout.parts[index] = reader.node(part)
            _add(layout, index, layout.parts[index])
        layout.firsts.append(len(layout.parts))
        for entry in reader.unused.values():
            raise Fault(entry.keys[0], f"no node below the root {layout.names.get(0)} has this one as a child.")
        _check_siblings(layout)
        if layout.odds:
            _make_exact(layout)
    except Fault as fault:
        if text is not None:
            raise mistake(text, fault.part.start, fault.problem) from None
        node = len(layout.firsts) - 1
        place = path(node, layout.parents, layout.firsts) if 0 <= node < len(layout.parts) else []
        found = fault.part.content
        is_the_node = not found or not isinstance(found, list | str)
        shown = f" is {reprlib.repr(found)}" if is_the_node else f", at {reprlib.repr(found)}" * isinstance(found, str)
        raise InputError(f"tree{''.join(f'[{child}]' for child in place)}{shown}: {fault.problem}") from None
    layout.doubts += [_PAIRS] * _has_pairs(layout)
    layout.doubts += [_COMMAS] * bool(re.search(r"[0-9],[0-9]+, +-?[0-9]+,[0-9]", text or ""))
    return layout


def path(node: int, parents: Sequence[int], firsts: Sequence[int]) -> list[int]:
    """The child to take at each level to reach a node."""
    children = []
    while node:
        children.append(node - firsts[parents[node]])
        node = parents[node]
    return children[::-1]


def _add(layout: Layout, index: int, part: Part) -> None:
    mover = _name(layout, index, part) if part.keys else None
    layout.leaves.append(as_value(part.content))
    if layout.leaves[-1] is not None:
        return
    if not isinstance(children := part.content, list) or not children:
        raise Fault(part, "a node must be a number or a list of nodes.")
    if layout.levels[index] == MOST_LEVELS or len(layout.parts) + len(children) > MOST_NODES:
        raise InputError(f"Past a limit: {TOO_DEEP if layout.levels[index] == MOST_LEVELS else TOO_LARGE}")
    if odds := _odds(part, children):
        layout.odds[index] = odds
    elif mover == "chance":
        raise Fault(children[0], "each child of a chance node needs a probability, as in [1/2: 3, 1/2: 5].")
    for before, child in pairwise(children):
        if before.keys and not child.keys and isinstance(before.content, Real) and isinstance(child.content, Real):
            raise Fault(child, "this may belong to the name before it. Write A: [3, 5], or name each leaf.")
    layout.parts += children
    layout.parents += [index] * len(children)
    layout.levels += [layout.levels[index] + 1] * len(children)
    layout.minimizes += [layout.minimizes[index] == bool(odds)] * len(children)


def _name(layout: Layout, index: int, part: Part) -> str | None:
    """Note a node's name and its player. Gives the word that says who moves there, if it has one."""
    mover = None
    for key in filter(is_name, part.keys):
        name = key.content.strip()
        if name.lower() in MOVERS and not mover:
            mover = name.lower()
            layout.minimizes[index] = layout.minimizes[index] if mover == "chance" else mover == "min"
        elif name == "children":
            raise Fault(key, 'records with "children" are not read. Write each node as {"NAME": [CHILD, CHILD]}.')
        elif not 0 < len(name) <= _MOST_IN_A_NAME or not name.isprintable():
            raise Fault(key, f"a name must be printable text of 1 to {_MOST_IN_A_NAME} characters.")
        elif index in layout.names or name.lower() in MOVERS:
            raise Fault(key, "this node has a name already. Put each of its children in brackets of its own.")
        else:
            layout.names[index] = name
    return mover


def _odds(part: Part, children: list[Part]) -> tuple[Fraction, ...]:
    """The probabilities of a node's children, or none if a player chooses among them."""
    given = [_probability(child) for child in children]
    if not any(given):
        return ()
    if None in given:
        raise Fault(children[given.index(None)], "this needs a probability too, as in [1/2: 3, 1/2: 5].")
    try:
        return shares(list(filter(None, given)))
    except ValueError as error:
        raise Fault(part, str(error)) from None


def _probability(part: Part, most: int = 1) -> Fraction | None:
    if not part.keys or not (keys := [key for key in part.keys if not is_name(key)]):
        return None
    if len(keys) > most:
        raise Fault(keys[most], "each child of a chance node has one probability, as in [1/2: 3, 1/2: 5]. " + _NAMES)
    try:
        return read_probability(keys[0].content)
    except ValueError as error:
        raise Fault(keys[0], f"{error} {_NAMES}") from None


def _check_siblings(layout: Layout) -> None:
    """A name is also that of the move to its node."""
    moves = set()
    for node, name in layout.names.items():
        if (move := (layout.parents[node] if node else None, name)) in moves:
            raise Fault(layout.parts[node], f"two children of one node are named {reprlib.repr(name)}. Rename one.")
        moves.add(move)


def _make_exact(layout: Layout) -> None:
    """Rounding would break the ties between weighted sums."""
    for part, leaf in zip(layout.parts, layout.leaves, strict=True):
        if leaf in (inf, -inf):
            raise Fault(part, NO_AVERAGE)
    layout.leaves = list(map(exact, layout.leaves))


def _has_pairs(layout: Layout) -> bool:
    """Whether all the children of a node are pairs, whose first members, or whose second, could be probabilities."""
    firsts = layout.firsts
    for node in (node for node, leaf in enumerate(layout.leaves) if leaf is None):
        children = range(firsts[node], firsts[node + 1])
        if len(children) > 1 and all(firsts[child + 1] - firsts[child] == 2 for child in children):
            for side in 0, 1:
                column = [layout.leaves[firsts[child] + side] for child in children]
                if all(leaf and 0 < leaf < 1 for leaf in column) and isclose(sum(column), 1, abs_tol=0.021):
                    return True
    return False
