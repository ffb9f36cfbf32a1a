"""Whether a game's values mean what its author thinks: who wins, and on what scale."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import pairwise
from math import inf
from textwrap import indent
from typing import Any, NamedTuple

from fminimax.algorithms.alphabeta import estimate
from fminimax.core import naming, rules
from fminimax.errors import RuleError
from fminimax.game import Value
from fminimax.verbs.check.explored import ExploredGraph, Finding, SeenPosition, first_route
from fminimax.verbs.check.playouts import Playout

_ENOUGH_GAMES = 10  # different decisive games, before a pattern in them counts
_MARGIN_SLACK = 3  # random games understate the margins that are possible
_SEATS = {1: "first", -1: "second"}


class Result(NamedTuple):
    """A finished playout. A seat is 1 for the player who starts and -1 for the other."""

    playout: Playout
    outcome: Value
    to_move: int
    moved_last: int
    total: Value  # for the first player, with the rewards

    @property
    def winner(self) -> int:
        """A seat, or 0."""
        return 1 if self.total > 0 else -1 if self.total < 0 else 0


def results_of(playouts: Sequence[Playout]) -> list[Result]:
    """The playouts that ended, shortest first."""
    results = []
    for playout in sorted(playouts, key=lambda playout: len(playout.steps)):
        if (outcome := playout.end.outcome) is not None:
            seat, last = 1, 0
            total: Value = 0
            for step in playout.steps:
                total, last, seat = total + seat * step.reward, seat, seat if step.again else -seat
            results.append(Result(playout, outcome, seat, last, total + seat * outcome))
    return results


def example(graph: ExploredGraph, results: Sequence[Result]) -> str | None:
    """A short game that somebody won, or else a drawn one, in words."""
    shown = [result for result in results if result.winner] or _any_win(graph) or results
    if not shown:
        return None
    result = shown[0]
    steps, end = result.playout
    if not steps:
        return f"The game is over before any move: `outcome` is {result.outcome} for the player to move."
    places = [graph.root, *(step.node for step in steps)]
    line = graph.names([(node, step.move) for node, step in zip(places, steps, strict=False)])
    mover, board = f"the {_SEATS[result.moved_last]} player", ""
    with suppress(RuleError):
        mover = naming.player_text(graph.game, places[-2].state) or mover
        board = indent(naming.board_text(graph.game, end.state), "    ") + "\n"
    points = result.moved_last * (result.total - result.to_move * result.outcome)
    rewards = f", and the last mover's rewards less the opponent's come to {points}" if graph.scoring.has_points else ""
    margin = f" by {abs(result.total)}" if graph.scoring.has_points or abs(result.total) != 1 else ""
    verb = "won" if result.winner == result.moved_last else "lost"
    if places[-2].odds:
        mover = f"chance, and counts as a move by {mover}"
    verdict = f"the player who moved last {verb}{margin}" if result.winner else "the game was drawn"
    return (
        f"One finished game: {naming.shortened(line)}\n{board}"
        f"The last move was by {mover}. `outcome` is {result.outcome} for the player now to move{rewards}.\n"
        f"So {verdict}. If that is wrong, so is the sign or the value of `outcome`."
    )


def one_sidedness(graph: ExploredGraph, results: Sequence[Result]) -> Finding | str | None:
    """If one player wins every random game: a finding when `outcome` looks wrong, or a note when it may be right.

    A common mistake is to score `outcome` for a fixed player, not for the player to move. That flips the result of the
    games that end on one player's turn. So where the last mover should win (or lose), one player wins every game,
    whoever moved last.
    """
    decisive = [result for result in results if result.winner]
    if not decisive or len({result.winner for result in decisive}) > 1 or not _enough(decisive):
        return None
    if graph.game.chance and all(step.again for node in graph.nodes.values() for step in node.steps.values()):
        return None  # a game for one player
    winner = decisive[0].winner
    fact = f"The {_SEATS[winner]} player won all {len(decisive):,} random games that had a winner"
    if len({result.to_move for result in decisive}) == 1:
        return f"{fact}. They all end on the same player's turn, so only the finished game shown can tell the sign."
    if graph.scoring.has_points or not _wins_are_alike(decisive):
        return f"{fact}, by various margins. That is right if the game is so uneven; check it by the game shown."
    if _can_win(graph, -winner) or _declared(graph, winner):
        return None
    message = (
        f"{fact}, whoever moved last. That is what happens when `outcome` is scored for a fixed player: it must be for "
        "the player to move, so a game that the last move won is a LOSS. Play cannot tell this from a game that the "
        f"{_SEATS[-winner]} player really cannot win. If yours is one, say so with `bounds` for the first state."
    )
    return Finding("viewpoint", message, decisive[0].playout.end)


def heuristic_test(graph: ExploredGraph, results: Sequence[Result]) -> Callable[[SeenPosition], str | None]:
    """A test that says what is wrong if a position's `heuristic` is larger than any real win."""
    wins: set[Any] = {abs(node.outcome) for node in graph.nodes.values() if node.outcome}
    slack = _MARGIN_SLACK if len(wins) > 1 or graph.scoring.has_points else 1
    if graph.scoring.has_points:
        wins |= {_at_stake(end) for end in results}
    known = all(node.expanded or node.outcome is not None for node in graph.nodes.values())
    if not known and sum(result.winner != 0 for result in results) < _ENOUGH_GAMES:
        wins = set()
    wins.update(abs(bound) for bound in _first_bounds(graph) if -inf < bound < inf)
    largest = max(wins, default=0) or inf

    def test(node: SeenPosition) -> str | None:
        guess = estimate(graph.game, node.state)
        if abs(guess) <= largest * slack:
            return None
        return (
            f"`heuristic` gave {guess}, but the largest win found is worth {largest}, so a search would rank "
            "this guess above a real win. Divide the heuristic until it stays within the outcomes."
        )

    return test


def _at_stake(end: Result) -> Any:
    """The margin of a game if all its points had gone one way."""
    points: list[Any] = [end.outcome, *(step.reward for step in end.playout.steps)]
    return sum(map(abs, points))


def _any_win(graph: ExploredGraph) -> list[Result]:
    """A game in the graph, random or not, with an outcome other than 0."""
    end = next((node for node in graph.routes() if node.outcome), None)
    if end is None:
        return []
    steps = [next(step for step in node.steps.values() if step.move is move) for node, move in first_route(end)]
    return results_of([Playout(steps, end)])


def _enough(decisive: Sequence[Result]) -> bool:
    """Games that differ only by going round a cycle count once."""
    return len({frozenset(step.node for step in result.playout.steps) for result in decisive}) >= _ENOUGH_GAMES


def _wins_are_alike(decisive: Sequence[Result]) -> bool:
    """Whether a win is worth a fixed amount, or less the longer it takes, as opposed to a count of points."""
    sizes: list[tuple[int, Any]] = sorted({(len(result.playout.steps), abs(result.total)) for result in decisive})
    if len({size for _, size in sizes}) == 1:
        return True
    return len(sizes) > 2 and all(one[0] < other[0] and one[1] > other[1] for one, other in pairwise(sizes))


def _can_win(graph: ExploredGraph, seat: int) -> bool:
    """Whether any line in the graph, random or not, ends in a win for `seat`."""
    queue = [(graph.root, 1)]
    seen = set(queue)
    for node, to_move in queue:
        if node.outcome is not None and node.outcome * to_move * seat > 0:
            return True
        following = {(step.node, to_move if step.again else -to_move) for step in node.steps.values()} - seen
        seen |= following
        queue += following
    return False


def _declared(graph: ExploredGraph, winner: int) -> bool:
    """Whether `bounds` says from the start that `winner` cannot lose."""
    low, high = _first_bounds(graph)
    return low >= 0 if winner == 1 else high <= 0


def _first_bounds(graph: ExploredGraph) -> list[Value]:
    with suppress(RuleError):  # the test of `bounds` reports it
        if graph.game.bounds and graph.root.moves:
            return rules.numbers("bounds", graph.game.bounds, graph.root.state, 2)
    return [-inf, inf]
