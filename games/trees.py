"""A game tree given as nested lists, as in a textbook."""

import re
import reprlib
from collections.abc import Sequence
from fractions import Fraction
from functools import partial
from math import inf
from typing import Any, TypeAlias

from fminimax import Game, InputError, Notation
from fminimax.games._boards import whole_numbers
from fminimax.games._identity import declared
from fminimax.games._text import MOST_NODES, as_value, mistake, read_number, within_limit

Leaf: TypeAlias = int | float | Fraction
Tree: TypeAlias = Leaf | tuple["Tree", ...]

MOST_LEVELS = 500

_TOO_DEEP = f"a tree may be at most {MOST_LEVELS} levels deep. Write a deeper game as a graph."
_TOO_LARGE = f"a tree may have at most {MOST_NODES:,} nodes. Write a larger game as rules in Python."
_CLOSERS = {"[": "]", "(": ")"}
_MINUSES = str.maketrans(dict.fromkeys("\u2212\u2010\u2011\u2012\u2013\u2014\ufe63\uff0d", "-"))
_TOKEN = re.compile(r"[\[\](),]|(?:[-+] *)?[^\s\u200b\[\](),]+")
_NUMERAL = re.compile(r"[-+]?(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:e[-+]?[0-9]+)?")
_INFINITY = re.compile(r"[-+]?(?:inf|infinity|∞)")
_MOST_DRAWN = 200  # characters


def tree(nested: Leaf | Sequence[Any] | str, /) -> Game[int, int]:
    """The game on nested lists or tuples, or on their text. MAX is at the root, and the levels alternate.

    Leaves are written from MAX's view; as in every game, results are those of the player to move. A move is a child's
    index, from 0. A position is the moves from the root, as in 1.0, or a dash for the root. States number the nodes
    level by level, from 0 at the root.

    >>> from fminimax import solve
    >>> solution = solve(tree([[3, 5], [2, 9]]))
    >>> solution.verdict, solution.best_moves()
    (Verdict(value=3, plies=2), (0,))
    """
    nodes, parents, levels, firsts = _flattened(read_tree(nested) if isinstance(nested, str) else nested)
    return _game(tuple(as_value(node) for node in nodes), parents, levels, firsts)


def _game(
    leaves: Sequence[Any], parents: Sequence[int], levels: Sequence[int], firsts: Sequence[int]
) -> Game[int, int]:
    """The children of node n are the nodes from firsts[n] up to firsts[n + 1]."""
    outcomes = tuple(
        0 - leaf if level % 2 and leaf is not None else leaf for leaf, level in zip(leaves, levels, strict=True)
    )

    def moves(node: int) -> range:
        return range(firsts[node + 1] - firsts[node])

    def read(text: str) -> int:
        node = 0
        for child in () if text.lower() in ("", "-", "root") else whole_numbers(text.replace(".", " "), "1.0"):
            if child not in moves(node):
                has = f"has children 0 to {len(moves(node)) - 1}" if moves(node) else "is a leaf"
                raise ValueError(f"{write(node) if node else 'the root'} {has}, so it has no child {child}.")
            node = firsts[node] + child
        return node

    def write(node: int) -> str:
        return ".".join(map(str, _path(node, parents, firsts))) or "-"

    def draw(node: int) -> str:
        """The subtree as it would be typed, cut short if it is long."""
        text, pending = "", list[int | str]([node])
        while pending and len(text) < _MOST_DRAWN:
            item = pending.pop()
            if isinstance(item, str) or not moves(item):
                text += item if isinstance(item, str) else str(leaves[item])
                continue
            children = [part for child in moves(item)[:_MOST_DRAWN] for part in (", ", firsts[item] + child)]
            pending += ["]", *children[:0:-1], "["]
        return text + " ..." * bool(pending)

    game = Game(
        initial=0,
        moves=moves,
        play=lambda node, child: firsts[node] + child,
        outcome=lambda node: outcomes[node],
        stage=lambda node: levels[node],
        notation=Notation(
            read=read,
            write=write,
            move=lambda node, child: str(child),
            draw=draw,
            player=lambda node: "MIN" if levels[node] % 2 else "MAX",
        ),
    )
    return declared(game, "tree", firsts, outcomes, recipe=partial(_game, leaves, parents, levels, firsts))


def read_tree(text: str) -> Tree:
    """A typed tree as nested tuples of numbers. A mistake raises InputError, with its line and column.

    Brackets may be round or square, and a comma may trail. A leaf is a whole number, a decimal or an infinity.

    >>> read_tree("[(3, -inf), 2.5,]")
    ((3, -inf), 2.5)
    """
    text = within_limit(text)
    # For each open bracket, its offset and its children so far. The first entry only collects the root.
    opened: list[tuple[int, list[Tree]]] = [(0, [])]
    wants_node, nodes = True, 0
    for found in _TOKEN.finditer(text.translate(_MINUSES)):
        offset, token = found.start(), found[0]
        start, children = opened[-1]
        try:
            if len(opened) == 1 and (children or token in (",", "]", ")")):
                raise ValueError(_stray(token, bool(children)))
            if token == ",":
                if wants_node:
                    raise ValueError("a number or a bracket is missing before this comma.")
                wants_node = True
            elif token in ("]", ")"):
                if token != _CLOSERS[text[start]]:
                    raise ValueError(
                        f"the last bracket opened was {text[start]}, which {_CLOSERS[text[start]]} closes."
                    )
                if not children:
                    raise ValueError("these brackets are empty. A node needs at least one child.")
                opened.pop()
                opened[-1][1].append(tuple(children))
                wants_node = False
            else:
                leaf = None if token in _CLOSERS else _leaf(token, is_root=len(opened) == 1)
                nodes += 1
                if not wants_node:
                    raise ValueError("a comma is missing before this.")
                if nodes > MOST_NODES or (leaf is None and len(opened) > MOST_LEVELS):
                    raise ValueError(_TOO_LARGE if nodes > MOST_NODES else _TOO_DEEP)
                if leaf is None:
                    opened.append((offset, []))
                else:
                    children.append(leaf)
                    wants_node = False
        except ValueError as error:
            raise mistake(text, offset, str(error)) from None
    if len(opened) > 1:
        start = opened[-1][0]
        raise mistake(text, start, f"this {text[start]} is never closed. Add its {_CLOSERS[text[start]]}.")
    if not opened[0][1]:
        raise InputError("The tree is empty. Write one such as [[3,5],[2,9]].")
    return opened[0][1][0]


def _stray(token: str, finished: bool) -> str:
    if token in ("]", ")"):
        return f"this {token} closes nothing. Remove it, or open it earlier."
    if finished:
        return "the tree has ended before this. Put one pair of brackets round the whole tree."
    return "a tree starts with a bracket, as in [[3,5],[2,9]]."


def _leaf(token: str, is_root: bool) -> int | float:
    word = token.replace(" ", "").lower()
    if _INFINITY.fullmatch(word):
        return -inf if word.startswith("-") else inf
    if not _NUMERAL.fullmatch(word):
        fix = "Remove any text before the first bracket" if is_root else "Write leaves such as 3, -2.5 or inf"
        raise ValueError(f"{reprlib.repr(token)} is not a number. {fix}, as in [[3,5],[2,9]].")
    return read_number(word)


def _flattened(root: object) -> tuple[list[object], tuple[int, ...], tuple[int, ...], tuple[int, ...]]:
    """The nodes level by level, and each one's parent, level and first child."""
    nodes, parents, levels, firsts = [root], [0], [0], []
    for index, node in enumerate(nodes):
        firsts.append(len(nodes))
        if isinstance(node, list | tuple) and node:
            if levels[index] == MOST_LEVELS or len(nodes) + len(node) > MOST_NODES:
                raise InputError(f"Past a limit: {_TOO_DEEP if levels[index] == MOST_LEVELS else _TOO_LARGE}")
            nodes += node
            parents += [index] * len(node)
            levels += [levels[index] + 1] * len(node)
        elif as_value(node) is None:
            place = "".join(f"[{child}]" for child in _path(index, parents, firsts))
            raise InputError(f"tree{place} is {reprlib.repr(node)}. A node must be a number or a list of nodes.")
    return nodes, tuple(parents), tuple(levels), (*firsts, len(nodes))


def _path(node: int, parents: Sequence[int], firsts: Sequence[int]) -> list[int]:
    path = []
    while node:
        path.append(node - firsts[parents[node]])
        node = parents[node]
    return path[::-1]
