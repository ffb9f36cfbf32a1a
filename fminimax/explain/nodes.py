"""The whole tree under a position, with the branches that a search may go on to prune."""

from dataclasses import dataclass
from itertools import count, product
from math import inf
from string import ascii_uppercase
from typing import Any, Literal, NamedTuple, TypeAlias

from fminimax.algorithms.alphabeta import estimate
from fminimax.core import naming, rules
from fminimax.core.rules import Edge
from fminimax.errors import LimitError, RuleError
from fminimax.game import Game, Value

Player: TypeAlias = Literal["MAX", "MIN"]

MOST_LEVELS = 500


@dataclass(frozen=True, kw_only=True, slots=True)
class Node:
    """One node of a `Trace`.

    name:                 A, B, C for inner nodes; B1, B2 for the leaves of B.
    state, player, depth: its position, who moves there ("MAX" or "MIN"), and its plies from the root.
    parent, children:     indexes into the trace's `nodes`. The root's parent is None.
    move, label:          the move that leads here, and its name, which is empty in a typed tree.
    leaf:                 a leaf's value for MAX, with the points won on the way to it. None for an inner node.
    estimated:            whether the leaf is an unfinished position at the depth limit.
    """

    name: str
    player: Player
    depth: int
    parent: int | None
    children: range
    state: Any
    move: Any
    label: str
    leaf: Value | None
    estimated: bool


class _Reached(NamedTuple):
    edge: Edge
    parent: int | None
    depth: int
    same_player: bool  # as at the root
    scored: tuple[Value, Any] | None  # the last points won on the way, for the root's player, and those before them


def expand(game: Game[Any, Any], state: Any, depth: int | None, root: Player | None, limit: int) -> tuple[Node, ...]:
    """Every node to `depth`. A game that calls its players MAX and MIN keeps its leaves whoever is at the root."""
    own = (naming.player_text(game, state) or "").upper()
    first: Player = root or ("MIN" if own == "MIN" else "MAX")
    second: Player = "MAX" if first == "MIN" else "MIN"
    textbook = own in ("MAX", "MIN")
    negated = (own if textbook else first) == "MIN"
    letters = ("".join(word) for length in count(1) for word in product(ascii_uppercase, repeat=length))

    reached = [_Reached(Edge(None, state, False, 0), None, 0, True, None)]
    nodes: list[Node] = []
    for index, (edge, parent, level, same_player, scored) in enumerate(reached):
        try:
            leaf = rules.outcome(game, edge.after)
            estimated = leaf is None and level == depth
            leaf = estimate(game, edge.after) if estimated else leaf
            edges = [] if leaf is not None else _edges(game, edge.after, level, limit - len(reached), limit)
        except RuleError as error:
            trail = [nodes[above].state for above in ancestors(nodes, parent)]
            rules.located(error, game, state, [*trail[::-1], edge.after])
            raise
        children = range(len(reached), len(reached) + len(edges))
        for onward in edges:
            points = (onward.reward if same_player else -onward.reward, scored) if onward.reward else scored
            reached.append(_Reached(onward, index, level + 1, same_player == onward.again, points))
        name, label = next(letters) if edges or parent is None else "", ""
        if parent is not None:
            ordinal = index - nodes[parent].children.start
            name = name or f"{nodes[parent].name}{ordinal + 1}"
            label = naming.move_text(game, nodes[parent].state, edge.move)
            label = "" if textbook and label == str(ordinal) else label
        if leaf is not None:
            leaf = _with_points(leaf if same_player else 0 - leaf, scored)
            leaf = 0 - leaf if negated else leaf
        player = first if same_player else second
        nodes.append(
            Node(
                name=name,
                player=player,
                depth=level,
                parent=parent,
                children=children,
                state=edge.after,
                move=edge.move,
                label=label,
                leaf=leaf,
                estimated=estimated,
            )
        )
    return tuple(nodes)


def ancestors(nodes: "list[Node] | tuple[Node, ...]", index: int | None) -> list[int]:
    """A node and those above it, up to the root."""
    line = []
    while index is not None:
        line.append(index)
        index = nodes[index].parent
    return line


def fewest_leaves(nodes: tuple[Node, ...], value: Value) -> int:
    """The leaves that alpha-beta reads in the luckiest order of all, given the root's value.

    It must show that MAX can get at least the value and that MIN can allow at most that. Either takes one child where
    that player moves and every child elsewhere, and the two proofs share exactly one line from the root to a leaf.
    """
    at_least, at_most, exactly = ([inf] * len(nodes) for _ in range(3))
    for index, node in reversed(list(enumerate(nodes))):
        if node.leaf is not None:
            at_least[index] = 1 if node.leaf >= value else inf
            at_most[index] = 1 if node.leaf <= value else inf
            exactly[index] = 1 if node.leaf == value else inf
            continue
        chosen, refuted = (at_least, at_most) if node.player == "MAX" else (at_most, at_least)
        chosen[index] = min(chosen[child] for child in node.children)
        refuted[index] = sum(refuted[child] for child in node.children)
        if refuted[index] < inf:
            exactly[index] = refuted[index] + min(exactly[child] - refuted[child] for child in node.children)
    return int((at_least if value == inf else at_most if value == -inf else exactly)[0])


def _edges(game: Game[Any, Any], state: Any, level: int, room: int, limit: int) -> list[Edge]:
    if level == MOST_LEVELS:
        raise LimitError(f"A line of play runs past {MOST_LEVELS} plies, and may never end. Give a smaller depth.")
    moves = rules.first_moves(game, state, room + 1)
    if len(moves) > room:
        raise LimitError(
            f"The tree has more than {limit:,} nodes, which is too many to explain. "
            f"Use a smaller one, or give a depth of {level} or less."
        )
    return [rules.edge(game, state, move) for move in moves]


def _with_points(value: Value, scored: tuple[Value, Any] | None) -> Value:
    """Points are added from the leaf upwards, as the engines add them, so that floats round the same way."""
    while scored:
        points, scored = scored
        value = points + value
    return value
