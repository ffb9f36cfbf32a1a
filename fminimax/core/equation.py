"""Check a table of scores against the equation that defines every value, using only the rules in plain Python."""

from collections.abc import Iterable, Iterator, Mapping
from math import isclose
from typing import Any

from fminimax.core import rules
from fminimax.core.scores import Score, Scoring, expected
from fminimax.errors import RuleError
from fminimax.game import Game
from fminimax.notation import State

FEW, MANY = 48, 4096  # positions in a small and in a large sample

_ROUNDING = 1e-12


def implied(game: Game[State, Any], scores: Mapping[State, Score], state: State) -> Score:
    """The score that `state` must have, given those of its successors. Raises KeyError if the table lacks one."""
    outcome, scoring = rules.outcome(game, state), Scoring.of(game)
    if outcome is not None:
        return outcome, 0
    worths = [scoring.worth(edge, scores[edge.after]) for edge in rules.edges(game, state, canonical=True)]
    if odds := rules.chances(game, state):
        return expected((probability, worth) for (_, probability), worth in zip(odds, worths, strict=True))
    return max(worths)


def holds(game: Game[State, Any], scores: Mapping[State, Score], state: State) -> bool:
    """Whether the table has `state` and its successors, with scores that satisfy the equation.

    If the table has an `error`, both sides of the equation may be off by that much, and one by its own rounding.
    """
    try:
        score, right = scores[state], implied(game, scores, state)
    except KeyError:
        return False
    if game.chance and isinstance(score[0], float):
        return isclose(score[0], right[0], rel_tol=_ROUNDING, abs_tol=3 * getattr(scores, "error", 0))
    return score == right if Scoring.of(game).has_plies else bool(score[0] == right[0])


def violations(game: Game[State, Any], scores: Mapping[State, Score], states: Iterable[State]) -> Iterator[State]:
    """Those of `states` at which the equation does not hold, or at which a rule fails."""
    for state in states:
        try:
            if holds(game, scores, state):
                continue
        except RuleError:
            pass
        yield state
