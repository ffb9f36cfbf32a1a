"""Exact scores and best moves from yes-or-no searches. Both engines are driven from here."""

from math import inf
from typing import Any, Protocol

from fminimax.algorithms.alphabeta import Found
from fminimax.control.budget import Budget
from fminimax.core import rules
from fminimax.core.rules import Edge
from fminimax.core.scores import BEST, WORST, Score, Scoring, backed_up, handed_down
from fminimax.errors import RuleError
from fminimax.game import Game
from fminimax.notation import State

FAR = 1 << 28  # more plies than any game has
_NARROW = 32  # plies: a range no wider than this is stepped through, not bisected


class Searcher(Protocol):
    """An alpha-beta search with its table and its running totals."""

    budget: Budget | None
    horizon: int  # the plies within which a position may repeat. See `deepening`.
    positions: int
    cutoffs: int
    table_hits: int
    deepest: int

    def search(self, state: Any, depth: float, alpha: Score, beta: Score) -> Found: ...


class Tally:
    """Puts a searcher under `budget`, and counts its work from now on, beginning with the visits `carried` over."""

    def __init__(self, searcher: Searcher, budget: Budget, carried: int = 0) -> None:
        searcher.budget, searcher.deepest, budget.earlier = budget, 0, searcher.positions - carried
        self.searcher = searcher
        self._before = {name: getattr(searcher, name) for name in ("cutoffs", "table_hits", "deepest")}
        self._before["positions"] = budget.earlier

    def counts(self) -> dict[str, int]:
        """The work so far, under the names that `Stats` gives it."""
        return {name: getattr(self.searcher, name) - before for name, before in self._before.items()}


def at_least(searcher: Searcher, state: Any, goal: Score, depth: float = inf) -> Score:
    """Search a null window: a lower bound that reaches `goal`, or else an upper bound below it."""
    return searcher.search(state, depth, (goal[0], goal[1] - 1), goal).score


def exact_score(searcher: Searcher, state: Any, low: Score, high: Score, scoring: Scoring) -> Score:
    """The score of `state`, which lies between `low` and `high`."""
    stride = 0
    while low < high:
        tell_bounds(searcher, state, low, high)
        goal = _goal_in_plies(low, high) if low[0] == high[0] else _goal_in_value(low[0], high[0], stride)
        bound = at_least(searcher, state, goal)
        low, high = (bound, high) if bound >= goal else (low, bound)
        stride = 2 * stride + 1
        if low[0] == high[0] and not (scoring.has_plies and low[0]):
            return low[0], 0
        if low[0] == high[0]:  # the value is settled, so replace infinite bounds on the plies with finite ones
            low, high = max(low, (low[0], -FAR if low[0] > 0 else 0)), min(high, (low[0], 0 if low[0] > 0 else FAR))
    return low


def tell_bounds(searcher: Searcher, state: Any, low: Score, high: Score) -> None:
    """Let progress reports say what is known of the value of `state`."""
    if findings := searcher.budget and searcher.budget.findings_about(state):
        findings.bounds, findings.open_moves = (low[0], high[0]), None


def first_best(
    searcher: Searcher, game: Game[State, Any], state: State, score: Score, scoring: Scoring, depth: float = inf
) -> tuple[Edge, Score]:
    """The first move of `state` that is worth its `score`, and the score after it."""
    moves = rules.listed(game.moves, "moves", state, searcher.budget)
    if found := first_keeping(searcher, game, state, moves, score, scoring, depth):
        return found
    raise no_best_move(state)


def no_best_move(state: Any) -> RuleError:
    """The error for a position whose score none of its moves is worth."""
    return rules.broken(
        "No move keeps this position's value: a claim is false or a rule is impure. Run `check`.", state
    )


def first_keeping(
    searcher: Searcher,
    game: Game[State, Any],
    state: State,
    moves: list[Any],
    score: Score,
    scoring: Scoring,
    depth: float,
) -> tuple[Edge, Score] | None:
    """The first of `moves` that is worth `score`, and the score after it."""
    tell_bounds(searcher, state, score, score)
    for tried, move in enumerate(moves):
        if searcher.budget:
            searcher.budget.tell_open_moves(state, len(moves) - tried)
        edge = rules.edge(game, state, move)
        terms = edge.again, edge.reward, scoring.has_plies
        after = handed_down(score, *terms)
        if edge.reward and (depth < inf or isinstance(after[0], float)):  # a sum may have rounded, so search around it
            slack = 1e-9 * (abs(score[0]) + abs(edge.reward)) if abs(score[0]) < inf else 0
            after = searcher.search(edge.after, depth - 1, (after[0] - slack, -1), (after[0] + slack, 1)).score
            keeps = backed_up(after, *terms) == score
        elif edge.again:
            keeps = at_least(searcher, edge.after, after, depth - 1) >= after
        else:
            keeps = at_least(searcher, edge.after, (after[0], after[1] + 1), depth - 1) <= after
        if keeps:
            return edge, after
    return None


def _goal_in_value(low: Any, high: Any, stride: int) -> Score:
    """The next value to test: the middle of two finite bounds, or ever longer steps away from a single one."""
    if (low, high) == (WORST[0], BEST[0]):
        value = 0
    elif high == inf:
        value = low + stride // 2
    elif low == -inf:
        value = high - stride // 2
    else:
        value = (low + high + 1) // 2 if isinstance(low + high, int) else low / 2 + high / 2
    return (min(value, high), -FAR) if value > low else (low, FAR)


def _goal_in_plies(low: Score, high: Score) -> Score:
    """The next test of whether the side ahead can win sooner. A yes is found much faster than a no is proved."""
    value = low[0]
    fewest, most = sorted((abs(low[1]), abs(high[1])))
    within = most - 1 if most - fewest <= _NARROW else min((fewest + most) // 2, 2 * fewest + _NARROW)
    return (value, -within) if value > 0 else (value, within + 1)
