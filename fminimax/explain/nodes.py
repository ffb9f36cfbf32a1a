"""The whole tree under a position, with the branches that a search may go on to prune."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from itertools import count, product
from math import inf
from string import ascii_uppercase
from typing import Any, Literal, NamedTuple, TypeAlias

from fminimax.algorithms.alphabeta import estimate
from fminimax.core import naming, rules
from fminimax.core.rules import Edge
from fminimax.errors import LimitError, RuleError
from fminimax.game import Game, Value
from fminimax.games.trees import NamedNotation

Player: TypeAlias = Literal["MAX", "MIN"]

MOST_LEVELS, MOST_DIGITS = 500, 1000

_LARGEST_DENOMINATOR = 10**MOST_DIGITS


@dataclass(frozen=True, kw_only=True, slots=True)
class Node:
    """One node of a `Trace`.

    name:                 A, B, C for inner nodes; B1, B2 for the leaves of B. A tree may give its own.
    state, player, depth: its position, who moves there ("MAX" or "MIN"), and its plies from the root.
    parent, children:     indexes into the trace's `nodes`. The root's parent is None.
    move, label:          the move that leads here, and its name. In a tree, that is empty unless several nodes have it.
    leaf:                 a leaf's value for MAX, with the points won on the way to it. None for an inner node.
    estimated:            whether the leaf is an unfinished position at the depth limit.
    chance:               whether chance moves here, in place of the player.
    probability:          that of the move that leads here, if chance makes it. Otherwise None.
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
    chance: bool = False
    probability: Value | None = None

    def __setstate__(self, values: list[Any]) -> None:
        """A pickle from an earlier release lacks the last fields."""
        for index, field in enumerate(fields(self)):
            object.__setattr__(self, field.name, values[index] if index < len(values) else field.default)


class _Reached(NamedTuple):
    edge: Edge
    parent: int | None
    depth: int
    same_player: bool  # as at the root
    scored: tuple[Value, Any] | None  # the last points won on the way, for the root's player, and those before them
    probability: Value | None = None


def expand(game: Game[Any, Any], state: Any, depth: int | None, root: Player | None, limit: int) -> tuple[Node, ...]:
    """Every node to `depth`. A game that calls its players MAX and MIN keeps its leaves whoever is at the root."""
    own = (naming.player_text(game, state) or "").upper()
    first: Player = root or ("MIN" if own == "MIN" else "MAX")
    second: Player = "MAX" if first == "MIN" else "MIN"
    textbook = own in ("MAX", "MIN")
    negated = (own if textbook else first) == "MIN"
    taken = game.notation.nodes() if isinstance(game.notation, NamedNotation) else {}
    given = {node: name for name, node in taken.items()}
    words = ("".join(word) for length in count(1) for word in product(ascii_uppercase, repeat=length))
    letters = (word for word in words if word not in taken)

    reached = [_Reached(Edge(None, state, False, 0), None, 0, True, None)]
    nodes: list[Node] = []
    for index, (edge, parent, level, same_player, scored, probability) in enumerate(reached):
        try:
            leaf = rules.outcome(game, edge.after)
            estimated = leaf is None and level == depth
            leaf = estimate(game, edge.after) if estimated else leaf
            if game.chance and leaf in (inf, -inf):
                raise rules.broken(
                    f"`heuristic` returned {leaf}, which cannot be averaged. Keep it finite.", edge.after
                )
            edges = [] if leaf is not None else _edges(game, edge.after, level, limit - len(reached), limit)
        except RuleError as error:
            trail = [nodes[above].state for above in ancestors(nodes, parent)]
            rules.located(error, game, state, [*trail[::-1], edge.after])
            raise
        children = range(len(reached), len(reached) + len(edges))
        for onward, share in edges:
            points = (onward.reward if same_player else -onward.reward, scored) if onward.reward else scored
            reached.append(_Reached(onward, index, level + 1, same_player == onward.again, points, share))
        own_name = given.get(edge.after)
        name, label = own_name or (next(letters) if edges or parent is None else ""), ""
        if parent is not None:
            ordinal = index - nodes[parent].children.start
            name = name or f"{nodes[parent].name}{'.' * (nodes[parent].name in taken)}{ordinal + 1}"
            label = naming.move_text(game, nodes[parent].state, edge.move)
            label = "" if own_name or (textbook and label == str(ordinal)) else label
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
                chance=bool(edges) and edges[0][1] is not None,
                probability=probability,
            )
        )
    return tuple(nodes)


def ancestors(nodes: Sequence[Node], index: int | None) -> list[int]:
    """A node and those above it, up to the root."""
    line = []
    while index is not None:
        line.append(index)
        index = nodes[index].parent
    return line


def true_values(nodes: Sequence[Node]) -> list[Any]:
    """Every node's value for MAX."""
    values: list[Any] = [node.leaf for node in nodes]
    for index, node in reversed(list(enumerate(nodes))):
        if node.chance:
            values[index] = sum(nodes[child].probability * values[child] for child in node.children)
            if getattr(values[index], "denominator", 1) > _LARGEST_DENOMINATOR:
                raise LimitError(f"A weighted sum has more than {MOST_DIGITS:,} digits. Use fewer levels of chance.")
        elif node.children:
            values[index] = (max if node.player == "MAX" else min)(values[child] for child in node.children)
    return values


def _edges(game: Game[Any, Any], state: Any, level: int, room: int, limit: int) -> list[tuple[Edge, Value | None]]:
    """Each move, played, with its probability if chance makes it."""
    if level == MOST_LEVELS:
        raise LimitError(f"A line of play runs past {MOST_LEVELS} plies, and may never end. Give a smaller depth.")
    odds: Any = rules.chances(game, state)
    moves = odds or [(move, None) for move in rules.first_moves(game, state, room + 1)]
    if len(moves) > room:
        raise LimitError(
            f"The tree has more than {limit:,} nodes, which is too many to explain. "
            f"Use a smaller one, or give a depth of {level} or less."
        )
    return [(rules.edge(game, state, move), probability) for move, probability in moves]


def _with_points(value: Value, scored: tuple[Value, Any] | None) -> Value:
    """Points are added from the leaf upwards, as the engines add them, so that floats round the same way."""
    while scored:
        points, scored = scored
        value = points + value
    return value
