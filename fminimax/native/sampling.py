"""Seeded playouts in Python, from which to guess how large states and scores get. A wrong guess is only slower."""

import random
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from fminimax.control.budget import Budget
from fminimax.core import rules
from fminimax.errors import RuleError
from fminimax.game import Game

_MOST_STATES, _MOST_PLAYOUTS, _MOST_PLIES, _MOST_SECONDS = 2500, 150, 300, 1.0


@dataclass
class Sample:
    """Some states, the values and running totals met on the way, and the most plies that a playout took."""

    states: dict[Any, None] = field(default_factory=dict)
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
        edge = rules.edge(game, state, chooser.choice(rules.listed(game.moves, "moves", state, budget)), symmetric)
        if time.perf_counter() >= budget.due:
            budget.check_move(state, edge.after)
        state, total = edge.after, total + abs(edge.reward)
    found.values.append(total)
