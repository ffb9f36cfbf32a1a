"""Seeded playouts in Python, from which to guess how large states and scores get. A wrong guess is only slower."""

import random
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from toolz import groupby

from fminimax.control.budget import Budget
from fminimax.core import rules
from fminimax.errors import RuleError
from fminimax.game import Game
from fminimax.packing.kinds import kind_of
from fminimax.packing.layouts import Cases, Fields, Layout, Run

_MOST_STATES, _MOST_PLAYOUTS, _MOST_PLIES, _MOST_SECONDS = 2500, 150, 300, 1.0
_MOST_CLIMBING_MOVES, _PATIENCE, _MOVES_IN_A_CLIMB, _MOST_SEQUENCES = 2500, 700, 12, 16


@dataclass
class Sample:
    """Some states, the values and running totals met on the way, and the most plies that a playout took."""

    states: dict[Any, None] = field(default_factory=dict)
    unfinished: dict[Any, int] = field(default_factory=dict)  # those of them, with the plies that led to each
    values: list[Any] = field(default_factory=list)
    plies: int = 0


def sample(game: Game[Any, Any], roots: Sequence[Any], symmetric: bool, budget: Budget) -> Sample:
    """Play at random from `roots`. With `symmetric`, the states are representatives."""
    found, chooser, deadline = Sample(), random.Random(0), time.perf_counter() + _MOST_SECONDS
    for _ in range(_MOST_PLAYOUTS):
        if len(found.states) > _MOST_STATES or time.perf_counter() > deadline:
            break
        with suppress(RuleError):  # the job itself will meet it, if it matters, and know the moves that reach it
            _play_out(game, chooser.choice(roots), symmetric, chooser, found, budget)
    return found


def has_runs(layout: Layout) -> bool:
    """Whether a layout has a sequence whose length varies."""
    return next(_paths_to_runs(layout), None) is not None


def stretch(game: Game[Any, Any], found: Sample, layout: Layout, symmetric: bool, budget: Budget) -> list[Any]:
    """States in which the sequences of `layout` are longer than in any that were `found`.

    Random games end early, and rarely fill a hand or a stack. So this climbs: it plays on from states in which a
    sequence is among the longest so far, and takes back any move that ends the game.
    """
    chooser, deadline = random.Random(0), time.perf_counter() + _MOST_SECONDS
    paths, longer, last_gain = list(_paths_to_runs(layout))[:_MOST_SEQUENCES], [], 0
    records = [max(_length(path, state) for state in found.states) for path in paths]
    starts = [groupby(partial(_length, path), found.unfinished) for path in paths]  # for each path, by length
    plies = dict(found.unfinished)
    for move in range(_MOST_CLIMBING_MOVES if plies else 0):
        if move > last_gain + _PATIENCE or time.perf_counter() > deadline:
            break
        if move % _MOVES_IN_A_CLIMB == 0:
            by_length = chooser.choice(starts)
            state = chooser.choice(by_length[chooser.choice(sorted(by_length)[-2:])])
        with suppress(RuleError):
            after = _random_edge(game, state, symmetric, chooser, budget).after
            goes_on = plies[state] < _MOST_PLIES and rules.outcome(game, after) is None
            for goal, path in enumerate(paths if after not in plies else ()):
                if (length := _length(path, after)) > records[goal]:
                    records[goal], last_gain = length, move
                    longer.append(after)
                if goes_on:
                    starts[goal].setdefault(length, []).append(after)
            if goes_on:
                plies.setdefault(after, plies[state] + 1)
                state = after
    return longer


def _paths_to_runs(layout: Layout, path: tuple[int, ...] = ()) -> Iterator[tuple[int, ...]]:
    """The indexes that lead from a state to each sequence whose length varies."""
    if isinstance(layout, Run):
        yield path
    for variant in layout.variants if isinstance(layout, Cases) else ():
        yield from _paths_to_runs(variant, path)
    for index, part in enumerate(layout.parts if isinstance(layout, Fields) else ()):
        yield from _paths_to_runs(part, (*path, index))


def _length(path: tuple[int, ...], value: Any) -> int:
    """The length of the sequence at the end of `path`, or 0 if this state has none there."""
    parts = kind.parts(value) if (kind := kind_of(value)) else ()
    if not path:
        return len(parts)
    return _length(path[1:], parts[path[0]]) if path[0] < len(parts) else 0


def _random_edge(
    game: Game[Any, Any], state: Any, symmetric: bool, chooser: random.Random, budget: Budget
) -> rules.Edge:
    edge = rules.edge(game, state, chooser.choice(rules.moves(game, state, budget)), symmetric)
    if time.perf_counter() >= budget.due:
        budget.check_move(state, edge.after)
    return edge


def _play_out(
    game: Game[Any, Any], state: Any, symmetric: bool, chooser: random.Random, found: Sample, budget: Budget
) -> None:
    total: Any = 0
    for ply in range(_MOST_PLIES):
        found.states[state] = None
        found.plies = max(found.plies, ply)
        outcome = rules.outcome(game, state)
        if outcome is not None:
            found.values.append(abs(outcome) + total)
            return
        found.unfinished[state] = ply
        edge = _random_edge(game, state, symmetric, chooser, budget)
        state, total = edge.after, total + abs(edge.reward)
    found.values.append(total)
