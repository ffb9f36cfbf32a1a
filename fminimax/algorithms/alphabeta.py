"""Negamax alpha-beta in Python: the one copy behind `prove`, `search`, `explain` and the textbook `minimax`."""

from dataclasses import dataclass, field
from math import inf
from time import perf_counter
from typing import Any, Generic, NamedTuple, TypeAlias

from fminimax.algorithms.ordering import Ordering, label, promote
from fminimax.control.budget import MOST_PLIES, Budget
from fminimax.core import rules
from fminimax.core.recursion import Call, Circular, run
from fminimax.core.rules import Edge
from fminimax.core.scores import BEST, WORST, Score, Scoring, backed_up, expected, handed_down, rounded_across, score_of
from fminimax.errors import RuleError
from fminimax.game import Game, Value
from fminimax.notation import Move, State

Line: TypeAlias = "tuple[Any, Line] | None"  # a move, and the line that follows it


class Found(NamedTuple):
    """A fail-soft result: at most alpha it is an upper bound, at least beta a lower bound, and between them exact."""

    score: Score
    line: Line = None
    sure_low: bool = True  # the true value is at least this one, whatever lies past the depth limit
    sure_high: bool = True  # the true value is at most this one


class TableEntry(NamedTuple):
    """The lower and the upper bound found for a state that was searched to `depth`."""

    depth: float
    low: Found
    high: Found


_UNKNOWN = TableEntry(0, Found(WORST), Found(BEST))


class Observer:
    """Told of each step, in order. Scores and windows are for the player to move at the state concerned."""

    def entered(self, state: Any, edge: Edge | None, alpha: Score, beta: Score) -> None:
        """The search came to `state` along `edge`, which is None at the root."""

    def returned(self, worth: Score, best: Score, alpha: Score) -> None:
        """Back at the parent: the move just searched is `worth` this, and here are its best and alpha now."""

    def weighed(self, worth: Score, probability: Value, total: Score) -> None:
        """The same at a parent where chance moves: `total` is the weighted sum so far."""

    def cut(self, skipped: list[Any]) -> None:
        """Alpha has reached beta, so these moves are not searched."""

    def left(self, found: Found) -> None:
        """The search of the state last entered is over."""


@dataclass
class AlphaBeta(Generic[State, Move]):
    """A search and its table, for one thread.

    proving:  search to the end, use the game's claims, and raise Circular at a repetition. Otherwise the result is
              that of plain minimax to the given depth.
    capacity: the most entries in the table. At 0 there is no table, and states are never compared.
    pruning:  False gives plain minimax.
    strict:   cut only when alpha is greater than beta, so that a score equal to either is exact. Only without a table.
    ordering: learns the order in which to try moves. Without it they are tried by `priority`, and then as listed.
    horizon:  the plies within which a position may repeat in a proof. See `deepening`.
    budget:   ticked at each position. An exception from it leaves only finished results in the table.
    """

    game: Game[State, Move]
    scoring: Scoring
    proving: bool = False
    capacity: int = 0
    pruning: bool = True
    strict: bool = False
    observer: Observer | None = None
    ordering: Ordering | None = None
    horizon: int = 0
    budget: Budget | None = None
    positions: int = 0
    cutoffs: int = 0
    table_hits: int = 0
    deepest: int = 0
    _newer: dict[State, TableEntry] = field(default_factory=dict)
    _older: dict[State, TableEntry] = field(default_factory=dict)
    _trail: list[State] = field(default_factory=list)
    _labels: list[int] = field(default_factory=list)
    _running: set[State] = field(default_factory=set)

    def search(self, state: State, depth: float = inf, alpha: Score = WORST, beta: Score = BEST) -> Found:
        """The score of `state` for its player to move, as far as it matters between alpha and beta."""
        self._trail, self._labels, self._running = [], [], set()
        try:
            return run(self._visit(state, None, depth, alpha, beta))
        except RuleError as error:
            rules.located(error, self.game, state, self._trail)
            raise

    def _visit(self, state: State, edge: Edge | None, depth: float, alpha: Score, beta: Score) -> Call[Found]:
        self.positions += 1
        self.deepest = max(self.deepest, len(self._trail))
        if self.budget:
            self.budget.tick(self.positions, len(self._trail))
        if self.observer:
            self.observer.entered(state, edge, alpha, beta)
        self._trail.append(state)
        outcome = rules.outcome(self.game, state)
        if outcome is not None:
            found = Found((outcome, 0))
        elif depth <= 0:
            found = Found((estimate(self.game, state), 0), None, False, False)
        else:
            self._labels.append(label(edge.move) if edge and self.ordering else 0)
            found = yield from self._recall_or_expand(state, depth, alpha, beta)
            self._labels.pop()
        self._trail.pop()
        if self.observer:
            self.observer.left(found)
        return found

    def _recall_or_expand(self, state: State, depth: float, alpha: Score, beta: Score) -> Call[Found]:
        key = state
        if self.proving:
            least, most = claimed(self.game, state, self.scoring)
            if least >= beta or most <= alpha or least == most:
                return Found(least if least >= beta else most)
            key = rules.representative(self.game, state)
        entry = (self._newer.get(key) or self._older.get(key, _UNKNOWN)) if self.capacity else _UNKNOWN
        low = entry.low if entry.depth == depth or (entry.depth < depth and entry.low.sure_low) else _UNKNOWN.low
        high = entry.high if entry.depth == depth or (entry.depth < depth and entry.high.sure_high) else _UNKNOWN.high
        if entry is not _UNKNOWN and (low.score >= beta or high.score <= alpha or low.score == high.score):
            self.table_hits += 1
            if low.score == high.score:
                return Found(low.score, low.line, low.sure_low, high.sure_high)
            return low._replace(sure_high=False) if low.score >= beta else high._replace(sure_low=False)

        is_watched = self.proving and len(self._trail) > self.horizon
        if is_watched:
            if key in self._running:
                raise Circular(key)
            self._running.add(key)
        if self.game.chance and (odds := rules.chances(self.game, state, self.budget)):
            found, alpha, beta = (yield from self._average_of(state, odds, depth)), WORST, BEST
        else:
            found = yield from self._best_of(state, self._ordered(state, entry.low.line), depth, alpha, beta)
        if is_watched:
            self._running.remove(key)

        if self.capacity:
            if 2 * len(self._newer) >= self.capacity:
                self._older, self._newer = self._newer, {}
            kept = found._replace(line=None) if self.proving else found  # a line would not suit a symmetric image
            self._newer[key] = TableEntry(
                depth, kept if found.score > alpha else low, kept if found.score < beta else high
            )
        return found

    def _best_of(self, state: State, moves: list[Move], depth: float, alpha: Score, beta: Score) -> Call[Found]:
        best, line, sure_low, sure_high = WORST, None, False, True
        begun, played = (
            self.positions,
            self._put_win_first(state, moves, beta) if self.proving and self.ordering else {},
        )
        for tried, move in enumerate(moves, 1):
            if self.budget and len(self._trail) == 1:
                self.budget.tell_open_moves(state, len(moves) - tried + 1)
            edge = played.get(id(move)) or rules.edge(self.game, state, move)
            if self.budget and perf_counter() >= self.budget.due:
                self.budget.check_move(state, edge.after)
            terms = edge.again, edge.reward, self.scoring.has_plies
            window = sorted([handed_down(alpha, *terms), handed_down(beta, *terms)]) if self.pruning else [WORST, BEST]
            child = yield self._visit(edge.after, edge, depth - 1, *window)
            worth = backed_up(child.score, *terms)
            if edge.reward and rounded_across(child.score, window, worth, (alpha, beta), edge.again):
                child = yield self._visit(edge.after, edge, depth - 1, WORST, BEST)
                worth = backed_up(child.score, *terms)
            at_least, at_most = child[2:] if edge.again else child[:1:-1]
            sure_high = sure_high and at_most
            if worth > best:
                best, line, sure_low = worth, (move, child.line), at_least
            if self.pruning:
                alpha = max(alpha, best)
            if self.observer:
                self.observer.returned(worth, best, alpha)
            if self.ordering and alpha >= beta:
                self.ordering.learn(moves[:tried], self._labels, self.positions - begun)
            elif self.ordering and self.proving and child.line:
                promote(moves, tried, child.line[0])
            if self.pruning and alpha >= beta and tried < len(moves) and not (self.strict and alpha == beta):
                self.cutoffs += 1
                if self.observer:
                    self.observer.cut(moves[tried:])
                return Found(best, line, sure_low, False)
        return Found(best, line, sure_low, sure_high)

    def _average_of(self, state: State, odds: list[tuple[Move, Value]], depth: float) -> Call[Found]:
        """Every move of chance counts in full, so each is searched with the widest window."""
        total, sure_low, sure_high = (0, 0), True, True
        for move, probability in odds:
            edge = rules.edge(self.game, state, move)
            if self.budget and perf_counter() >= self.budget.due:
                self.budget.check_move(state, edge.after)
            child = yield self._visit(edge.after, edge, depth - 1, WORST, BEST)
            worth = self.scoring.worth(edge, child.score)
            total = expected([(1, total), (probability, worth)])
            if total[0] != total[0]:
                raise rules.broken("`heuristic` gave both infinities, which have no average. Keep it finite.", state)
            at_least, at_most = child[2:] if edge.again else child[:1:-1]
            sure_low, sure_high = sure_low and at_least, sure_high and at_most
            if self.observer:
                self.observer.weighed(worth, probability, total)
        return Found(total, None, sure_low, sure_high)

    def _ordered(self, state: State, line: Line) -> list[Move]:
        """The moves to try: the one that was best last time, and then by priority or by what has been learned."""
        moves = rules.ordered_moves(self.game, state, self.proving, self.budget)
        if self.ordering:
            self.ordering.sort(moves, self._labels)
        if line:
            moves.sort(key=lambda move: move != line[0])
        return moves

    def _put_win_first(self, state: State, moves: list[Move], beta: Score) -> dict[int, Edge]:
        """Look for a move that ends the game with a cut-off. The edges are returned, under the ids of their moves."""
        played = {}
        for index, move in enumerate(moves):
            edge = played[id(move)] = rules.edge(self.game, state, move)
            if self.budget and perf_counter() >= self.budget.due:
                self.budget.check_move(state, edge.after, len(played))
            self._trail.append(edge.after)
            outcome = rules.outcome(self.game, edge.after)
            self._trail.pop()
            if outcome is not None and self.scoring.worth(edge, (outcome, 0)) >= beta:
                moves.insert(0, moves.pop(index))
                break
        return played


def estimate(game: Game[State, Any], state: State) -> Any:
    """The heuristic's value of an unfinished state, or 0."""
    return rules.number("heuristic", rules.ask("heuristic", game.heuristic, state), state) if game.heuristic else 0


def claimed(game: Game[State, Any], state: State, scoring: Scoring) -> tuple[Score, Score]:
    """The least and the greatest score that `bounds` and `pace` allow an unfinished state."""
    if not game.bounds:
        return WORST, BEST
    low, high = rules.numbers("bounds", game.bounds, state, 2)
    if not scoring.has_plies:
        return (low, 0), (high, 0)
    win, loss, last = rules.numbers("pace", game.pace, state, 3) if game.pace else (1, 1, MOST_PLIES)
    high = min(high, 0) if win > last else high
    low = max(low, 0) if loss > last else low
    return score_of(low, last if low > 0 else loss), score_of(high, win if high > 0 else last)  # type: ignore[arg-type]


def moves_of(line: Line) -> tuple[Any, ...]:
    """A line as a tuple of moves."""
    moves = []
    while line:
        move, line = line
        moves.append(move)
    return tuple(moves)
