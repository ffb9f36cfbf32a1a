"""Move ordering that a search learns as it goes, with no knowledge of the game.

Alpha-beta is quickest when the first move that it tries causes a cut-off, and a move that did so in one position often
does in others. So each move has a rate, from -1 if it always failed to 1 if it always cut off, and moves are tried in
order of their rates. A move has one rate in each of four contexts, which are added up: the side to move, the ply, the
last move, and the move before that. A cut-off that took more work counts for more, and old evidence slowly fades.

`native.kernels.ordering` does the same in native code.
"""

from collections import defaultdict
from collections.abc import Sequence
from math import sqrt
from typing import Any, TypeAlias

from fminimax.game import Game
from fminimax.notation import Move

_MOST_WEIGHT = 1 << 19
_MOST_RATES = 1 << 18  # past this, moves hardly recur, and learning starts afresh

_Context: TypeAlias = tuple[object, ...]


def learns_order(game: Game[Any, Any]) -> bool:
    """Whether to learn. With a `priority` the author has chosen the order, and so the order of its ties as well."""
    return game.priority is None


def label(move: Any) -> int:
    """The number by which a move is recognised. Two moves may share one, since only their order depends on it."""
    try:
        return hash(move)
    except TypeError:
        return 0


class Ordering:
    """The rates of one search. A `line` is the labels of the moves that lead from the root to the position."""

    def __init__(self) -> None:
        self._rates = defaultdict[_Context, dict[int, float]](dict)
        self._weights: dict[tuple[_Context, int], float] = {}

    def sort(self, moves: list[Move], line: Sequence[int]) -> None:
        """Put the most promising moves first."""
        side, ply, last, earlier = [self._rates[context].get for context in _contexts(line)]
        moves.sort(key=lambda move: -(side(name := label(move), 0) + ply(name, 0) + last(name, 0) + earlier(name, 0)))

    def learn(self, tried: Sequence[Move], line: Sequence[int], positions: int) -> None:
        """The last of the moves `tried` has caused a cut-off, and the others did not. That took `positions`."""
        weight = min(sqrt(positions), _MOST_WEIGHT)
        for context in _contexts(line):
            rates = self._rates[context]
            for count, name in enumerate(map(label, tried), 1):
                rate, target = rates.get(name, 0), 1 if count == len(tried) else -1
                total = self._weights[context, name] = min(self._weights.get((context, name), 0) + weight, _MOST_WEIGHT)
                rates[name] = rate + (target - rate) * weight / (total + 1)
        if len(self._rates) + len(self._weights) > _MOST_RATES:
            self._rates.clear()
            self._weights.clear()


def promote(moves: list[Move], tried: int, refutation: Move) -> None:
    """Try next the move with which the opponent refuted the last one, if it is among ours. It often blocks a threat."""
    labels, wanted = list(map(label, moves[tried:])), label(refutation)
    if wanted in labels:
        moves.insert(tried, moves.pop(tried + labels.index(wanted)))


def _contexts(line: Sequence[int]) -> tuple[_Context, ...]:
    side = len(line) % 2
    return ("side", side), ("ply", len(line)), ("last", side, *line[-1:]), ("earlier", side, *line[-2:-1])
