"""Wins, draws and losses by their distance from a position."""

from collections import Counter
from collections.abc import Callable
from math import inf
from typing import Any

from fminimax import Game
from fminimax.core import rules
from fminimax.game import Value
from fminimax.web.walks import Walk, result

MOST_DEPTH = 60

_KINDS = ("win", "draw", "loss", "unknown")


def census(
    walk: Walk, value_of: Callable[[Any], Value | None], most_positions: int, may_go_on: Callable[[int], bool]
) -> dict[str, Any]:
    """Count each position once, at the fewest plies that reach it, by its result for the player to move now.

    A position reached with another player to move or another score is another position. Only whole depths are
    counted: it stops at the last one that fits `most_positions`, or that `may_go_on` lets it finish.
    """
    game = walk.game
    level = [(rules.representative(game, walk.state), 1, walk.lead)]  # the sign is 1 where that player moves
    seen, rows = set(level), list[dict[str, int]]()
    record = {"rows": rows, "complete": False, "symmetry": game.canonical is not None}
    while level and len(rows) <= MOST_DEPTH:
        counts, following = Counter[str](), list[tuple[Any, int, Value]]()
        for state, sign, lead in level:
            if rows and not may_go_on(len(seen)):
                return record
            outcome = rules.outcome(game, state)
            counts[_kind(game, state, value_of(state) if outcome is None else outcome, sign, lead)] += 1
            if outcome is None and len(seen) <= most_positions:
                for edge in rules.edges(game, state, canonical=True):
                    after = edge.after, sign if edge.again else -sign, lead + sign * edge.reward
                    if after not in seen:
                        seen.add(after)
                        following.append(after)
        rows.append({kind: counts[kind] for kind in _KINDS})
        if len(seen) > most_positions:
            return record
        level = following
    return record | {"complete": not level}


def _kind(game: Game[Any, Any], state: Any, value: Value | None, sign: int, lead: Value) -> str:
    """Without a value, the game's `bounds` may still settle who wins."""
    if value is not None:
        return result(lead + sign * value)
    ends = rules.numbers("bounds", game.bounds, state, 2) if game.bounds else [-inf, inf]
    low, high = (result(lead + sign * end) for end in ends)
    return low if low == high else "unknown"
