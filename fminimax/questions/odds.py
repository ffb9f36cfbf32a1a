"""How games end between two imperfect players: exactly where that is cheap, and otherwise by playing a sample."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from fminimax.packing.entries import Ints
from fminimax.packing.packed_scores import numbered
from fminimax.questions.graph import AGAIN, BEST, CHANCE, KEEPS, Graph, Moves

Floats: TypeAlias = NDArray[np.float64]
Player: TypeAlias = Callable[[Moves], Floats]  # the probability of each move

ERROR_RATE = 0.1

_GAMES, _GAMES_IF_LARGE = 10_000, 2_000
_LEAST_PLIES = 1000  # before games are cut off
_NEGLIGIBLE = 1e-10  # a probability
_SPARE_MOVES, _MOST_AT_ONCE = 10_000_000, 10_000_000  # moves followed in all beyond twice the graph's, and in one ply


@dataclass(frozen=True)
class Odds:
    """How games from the start end. The four shares add up to 1.

    first, draw, second: the shares that the first player wins, that are drawn, and that the second player wins.
    unfinished:          the share that was still going on when the games were cut off, after 1,000 plies or more.
    games:               None if the shares are exact to nine places, or else the number of seeded games that gave them.
    """

    first: float
    draw: float
    second: float
    unfinished: float
    games: int | None


class _TooCostly(Exception):
    """Following every game would take several times as long as making the graph did."""


class _Games(NamedTuple):
    """Games that are going on, at one ply.

    nodes, seats: where each is, and 1 if the second player is to move.
    points:       the first player's lead, in a game with rewards.
    weights:      for each kind of player, what each game counts for.
    """

    nodes: Ints
    seats: NDArray[Any]
    points: NDArray[Any] | None
    weights: list[Floats]


def at_random(moves: Moves) -> Floats:
    """Every move is as likely as any other."""
    return (1 / np.maximum(moves.counts, 1)).take(moves.owners)


def fallible(moves: Moves) -> Floats:
    """One time in ten it gives up value, if any move does. Otherwise it plays one of the best moves."""
    errors = moves.counts - moves.marked(KEEPS)
    if_best = np.where(errors, 1 - ERROR_RATE, 1) / np.maximum(moves.marked(BEST), 1)
    choices = np.stack([ERROR_RATE / np.maximum(errors, 1), np.zeros(len(errors)), if_best], axis=1)
    grades = (moves.marks & KEEPS != 0).view(np.uint8) + (moves.marks & BEST != 0)
    return np.asarray(choices.take(3 * moves.owners + grades))


PLAYERS = at_random, fallible


def odds(graph: Graph) -> list[Odds]:
    """For each of the PLAYERS, its results against itself from the first root."""
    with suppress(_TooCostly):
        if graph.is_whole:
            results = _results(graph, _every_game(graph), len(PLAYERS))
            return [Odds(first, draw, second, _rest(first + draw + second), None) for first, draw, second in results]
    return [_sampled(graph, player) for player in PLAYERS]


def positions_met(graph: Graph, player: Player) -> Iterator[Ints]:
    """For each ply, the distinct positions at which the sample of games stands."""
    return (np.unique(games.nodes) for games, _ in _some_games(graph, player))


def _sampled(graph: Graph, player: Player) -> Odds:
    [(first, draw, second)], count = _results(graph, _some_games(graph, player), 1), _sample_size(graph)
    return Odds(first / count, draw / count, second / count, (count - first - draw - second) / count, count)


def _rest(share: float) -> float:
    return 1 - share if 1 - share > 2 * _NEGLIGIBLE else 0.0


def _results(graph: Graph, plies: Iterable[tuple[_Games, Moves]], players: int) -> Any:
    """For each kind of player, the weights of the games that the first player wins, draws and loses."""
    results = np.zeros((players, 3))
    for games, moves in plies:
        over = np.flatnonzero(moves.counts == 0)
        values = graph.values[games.nodes.take(over)]
        totals = np.where(games.seats.take(over), -values, values) + (0 if games.points is None else games.points[over])
        results += [np.bincount((totals <= 0).astype(int) + (totals < 0), each.take(over), 3) for each in games.weights]
    return results.tolist()


def _every_game(graph: Graph) -> Iterator[tuple[_Games, Moves]]:
    """Ply by ply, with the probability of each position as its weight."""
    games, work = _start(graph, 1, len(PLAYERS)), 2 * len(graph.targets) + _SPARE_MOVES
    for _ in range(_most_plies(graph)):
        if max(map(np.sum, games.weights)) <= _NEGLIGIBLE:
            return
        if graph.count_moves(games.nodes) > min(work, _MOST_AT_ONCE):
            raise _TooCostly
        yield games, (moves := graph.moves(games.nodes))
        chances = (_probabilities(graph, moves, player) for player in PLAYERS)
        weights = [each.take(moves.owners) * chance for each, chance in zip(games.weights, chances, strict=True)]
        games, work = _merged(_after(graph, games, moves, weights), len(graph.values)), work - len(moves.owners)


def _some_games(graph: Graph, player: Player) -> Iterator[tuple[_Games, Moves]]:
    """Ply by ply, a seeded sample of games that weigh 1 each."""
    games, random = _start(graph, _sample_size(graph), 1), np.random.default_rng(0)
    for _ in range(_most_plies(graph)):
        yield games, (moves := graph.moves(games.nodes))
        if not len(counts := moves.counts[moves.counts > 0]):
            return
        draws, ends = np.arange(len(counts)) + random.random(len(counts)), np.cumsum(counts)
        chosen = np.searchsorted(np.cumsum(_probabilities(graph, moves, player)), draws, "right").clip(
            ends - counts, ends - 1
        )
        played = Moves(moves.counts, moves.owners[chosen], moves.numbers[chosen], moves.marks[chosen])
        games = _after(graph, games, played, [np.ones(len(chosen))])


def _probabilities(graph: Graph, moves: Moves, player: Player) -> Floats:
    """Of each move, whether the player makes it or chance does."""
    if not graph.solution.game.chance:
        return player(moves)
    return np.where(moves.marks & CHANCE, graph.probabilities[moves.numbers], player(moves))


def _start(graph: Graph, count: int, players: int) -> _Games:
    points = np.zeros(count, graph.values.filled.dtype) if graph.solution._scoring.has_points else None
    return _Games(np.zeros(count, np.int64), np.zeros(count, np.uint8), points, [np.ones(count)] * players)


def _after(graph: Graph, games: _Games, moves: Moves, weights: list[Floats]) -> _Games:
    """A game for each of the moves."""
    graph.budget.check_if_due()
    seats, points = games.seats.take(moves.owners), games.points
    if points is not None:
        rewards = graph.rewards[moves.numbers]
        points = points.take(moves.owners) + np.where(seats, -rewards, rewards)
    return _Games(graph.targets[moves.numbers], seats ^ ~moves.marks & AGAIN, points, weights)


def _merged(games: _Games, size: int) -> _Games:
    """One game for all those that have come to the same position, with the same player to move and the same lead."""
    labels, leads = 2 * games.nodes.astype(np.int64) + games.seats, None
    if games.points is not None:
        leads, codes = np.unique(games.points, return_inverse=True)
        labels += 2 * size * codes
    places, labels = numbered(labels)
    nodes, points = labels >> 1, None
    if leads is not None:
        nodes, points = nodes % size, leads[nodes // size]
    weights: list[Any] = [np.bincount(places, each) for each in games.weights]
    return _Games(nodes, (labels & 1).astype(np.uint8), points, weights)


def _sample_size(graph: Graph) -> int:
    return _GAMES if graph.is_whole else _GAMES_IF_LARGE


def _most_plies(graph: Graph) -> int:
    return _LEAST_PLIES + 4 * max(len(graph.levels), int(abs(graph.hastes.filled).max()))
