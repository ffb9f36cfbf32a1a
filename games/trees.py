"""A game tree given as nested lists, as in a textbook."""

import logging
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from typing import Any, TypeAlias

from fminimax import Game, Notation
from fminimax.games._boards import whole_numbers
from fminimax.games._identity import declared
from fminimax.games._tree_layout import Layout, laid_out, path

Leaf: TypeAlias = int | float | Fraction

_MOST_DRAWN = 200  # characters


@dataclass(frozen=True, kw_only=True)
class NamedNotation(Notation[int, int]):
    """That of a tree with names. `nodes()` gives the state of each name that only one node has."""

    nodes: Callable[[], Mapping[str, int]]


def tree(nested: Leaf | Sequence[Any] | Mapping[Any, Any] | str, /) -> Game[int, int]:
    """The game on nested lists or tuples, or on their text. MAX is at the root, and the levels alternate.

    Leaves are written from MAX's view; as in every game, results are those of the player to move. A move is a child's
    index, from 0. A position is the moves from the root, as in 1.0, or a dash for the root. States number the nodes
    level by level, from 0 at the root.

    In text, [1/2: 3, 1/2: 5] is a chance node. Chance takes no turn: below it moves whoever would have moved there.
    Nodes may have names, as in {"left": [4, 7], "right": [1, 8]}. The manual's page on games lists all the forms.

    >>> from fminimax import solve
    >>> solution = solve(tree([[3, 5], [2, 9]]))
    >>> solution.verdict, solution.best_moves()
    (Verdict(value=3, plies=2), (0,))
    """
    layout = laid_out(nested)
    for doubt in layout.doubts:
        logging.getLogger("fminimax").warning(doubt)
    return game_of(layout)


def game_of(layout: Layout) -> Game[int, int]:
    """The game on a tree that has been read."""
    leaves, parents, levels, firsts = map(tuple, (layout.leaves, layout.parents, layout.levels, layout.firsts))
    return _game(leaves, parents, levels, firsts, tuple(layout.minimizes), layout.odds, layout.names)


def _game(
    leaves: Sequence[Any],
    parents: Sequence[int],
    levels: Sequence[int],
    firsts: Sequence[int],
    players: Sequence[bool] | None = None,
    odds: Mapping[int, Sequence[Fraction]] | None = None,
    names: Mapping[int, str] | None = None,
) -> Game[int, int]:
    """The arguments are those of a `Layout`. By default the players alternate, and no node has chance or a name."""
    named, uses = names or {}, Counter((names or {}).values())
    unique = {name: node for node, name in named.items() if uses[name] == 1}
    alternating = tuple(level % 2 == 1 for level in levels)
    minimizes = players or alternating
    chances = (
        tuple(tuple(enumerate(odds[node])) if node in odds else None for node in range(len(leaves))) if odds else ()
    )
    is_plain = minimizes == alternating and not chances
    outcomes = tuple(
        0 - leaf if low and leaf is not None else leaf for leaf, low in zip(leaves, minimizes, strict=True)
    )

    def moves(node: int) -> range:
        return range(firsts[node + 1] - firsts[node])

    def read(text: str) -> int:
        if text in unique:
            return unique[text]
        node = 0
        for child in () if text.lower() in ("", "-", "root") else whole_numbers(text.replace(".", " "), "1.0"):
            if child not in moves(node):
                has = f"has children 0 to {len(moves(node)) - 1}" if moves(node) else "is a leaf"
                raise ValueError(f"{write(node) if node else 'the root'} {has}, so it has no child {child}.")
            node = firsts[node] + child
        return node

    def write(node: int) -> str:
        return ".".join(map(str, path(node, parents, firsts))) or "-"

    def draw(node: int) -> str:
        """The subtree as it would be typed, cut short if it is long."""
        text, pending = "", list[int | str]([node])
        while pending and len(text) < _MOST_DRAWN:
            item = pending.pop()
            text += f"{named[item]}: " if isinstance(item, int) and item in named else ""
            if isinstance(item, str) or not moves(item):
                text += item if isinstance(item, str) else str(leaves[item])
                continue
            children = list[int | str]()
            for child in moves(item)[:_MOST_DRAWN]:
                children += [", ", f"{odds[item][child]}: " if odds and item in odds else "", firsts[item] + child]
            pending += ["]", *children[:0:-1], "["]
        return text + " ..." * bool(pending)

    notation: Notation[int, int] = Notation(
        read=read,
        write=write,
        move=lambda node, child: named.get(firsts[node] + child) or str(child),
        draw=draw,
        player=lambda node: "MIN" if minimizes[node] else "MAX",
    )
    game = Game(
        initial=0,
        moves=moves,
        play=lambda node, child: firsts[node] + child,
        outcome=lambda node: outcomes[node],
        again=None if is_plain else lambda node, child, after: minimizes[node] == minimizes[after],
        chance=(lambda node: chances[node]) if chances else None,
        stage=lambda node: levels[node],
        notation=NamedNotation(**vars(notation), nodes=lambda: unique) if unique else notation,
    )
    recipe = partial(_game, leaves, parents, levels, firsts, players, odds, names)
    return declared(game, "tree", firsts, outcomes, *(() if is_plain else (minimizes, chances)), recipe=recipe)
