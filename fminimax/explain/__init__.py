"""Minimax and alpha-beta step by step, as a textbook shows them."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal

from fminimax.core import rules
from fminimax.core.validation import check_options, depth_limit
from fminimax.errors import InputError
from fminimax.explain.narration import Order, Step, narrate
from fminimax.explain.nodes import Node, expand
from fminimax.explain.trace import Trace
from fminimax.game import INITIAL, Game, Value
from fminimax.games import graph, tree
from fminimax.games.graphs import is_graph

__all__ = ["Node", "Step", "Trace", "explain"]


def explain(
    source: Game[Any, Any] | str | Sequence[Any] | Mapping[Any, Any] | Value,
    /,
    state: Any = INITIAL,
    *,
    depth: int | None = None,
    pruning: bool = True,
    strict: bool = False,
    root: Literal["MAX", "MIN", "max", "min"] | None = None,
    order: Order = "left",
    limit: int = 200_000,
) -> Trace:
    """Search a typed tree or graph, nested lists or a game's position, and record every step. Values are MAX's.

    A chance node is worth the weighted sum of its children, each of which is searched with a fresh window.

    depth:   the plies to look ahead; by default, to the end. An unfinished position is worth its `heuristic`, or 0.
    pruning: False gives plain minimax.
    strict:  cut only when alpha is greater than beta. By default a tie cuts too.
    root:    who moves first, "MAX" or "MIN". By default MAX, unless the game's notation says that MIN is to move.
    order:   "left" searches the moves from left to right, "right" from right to left, and "best" the best first.
    limit:   raise LimitError if the whole tree, pruned branches included, has more nodes than this.

    >>> trace = explain("[[3,5],[2,9]]")
    >>> trace.value, trace.move, trace.pruned
    (3, 0, ((1, 1),))
    """
    check_options(limit=limit)
    depth = depth_limit(depth)
    first: Any = None if root is None else str(root).upper()
    if first not in (None, "MAX", "MIN"):
        raise InputError(f'`root` must be "MAX" or "MIN", not {root!r}.')
    if order not in ("left", "right", "best"):
        raise InputError(f'`order` must be "left", "right" or "best", not {order!r}.')
    game: Any = graph(source) if isinstance(source, str | Mapping) and is_graph(source) else source
    game = game if isinstance(game, Game) or callable(game) else tree(game)
    nodes = expand(game, rules.start(game, state), depth, first, limit)
    steps, best_nodes = narrate(nodes, pruning, strict, order)
    return Trace(
        nodes=nodes, steps=steps, best_nodes=best_nodes, pruning=bool(pruning), order=order, strict=bool(strict)
    )
