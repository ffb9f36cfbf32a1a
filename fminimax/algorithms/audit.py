"""A second line of defence: spot-check the compiled engine's results against the rules in plain Python."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from math import inf
from time import thread_time
from typing import Any

from fminimax.algorithms import null_window
from fminimax.control.budget import Budget, TimeUp
from fminimax.core import rules
from fminimax.core.equation import holds
from fminimax.core.naming import position_text
from fminimax.core.recursion import Circular
from fminimax.core.scores import Score, Scoring
from fminimax.errors import EngineError, LimitError
from fminimax.game import Game
from fminimax.packing.table import Table

SHARE = 0.03  # of a job's time

# However short the job was, this many positions are checked, unless that would take more than these seconds.
_LEAST_ENDS, _LEAST_OTHERS = (3000, 0.015), (24, 0.003)
_LEAST_SAMPLE, _MOST_SAMPLE = 1 << 14, 1 << 20  # positions among which the ends are sought
_SAMPLE_PER_SECOND = 1_000_000


def audit_table(game: Game[Any, Any], table: Table, root: Any, known: Mapping[Any, Score], job_seconds: float) -> None:
    """Raise EngineError if a packed table fails at some of its ends, on its best line, or at positions drawn from it.

    The three share equally in SHARE of `job_seconds`. The verdicts in `known` were taken on trust, and are left out.
    """
    seconds, scoring = SHARE * job_seconds, Scoring.of(game)
    assert table.packed is not None
    size = min(_MOST_SAMPLE, max(_LEAST_SAMPLE, int(seconds * _SAMPLE_PER_SECOND)))
    for state, score in _for_a_while(table.packed.sample(size, lambda score: not score[1]), _LEAST_ENDS, seconds / 3):
        outcome = rules.outcome(game, state)
        # A draw has no plies, nor has a game of points, so such a score need not be that of an end.
        goes_on = outcome is None and scoring.verdict(score).plies is None
        if not (goes_on or outcome == score[0] or state in known):
            raise disagreement(game, state)
    drawn = (state for state, _ in table.packed.sample(size // 16))
    for states in _best_line(game, table, root, known), drawn:
        for state in _for_a_while(states, _LEAST_OTHERS, seconds / 3):
            if not (known and state in known) and not holds(game, table, state):
                raise disagreement(game, state)


def audit_line(
    searcher: null_window.Searcher, game: Game[Any, Any], state: Any, score: Score, scoring: Scoring, seconds: float
) -> None:
    """Follow best play from a proved position with Python's rules, to an end that has the proved score.

    It raises if at some point no move keeps the score, and stops quietly after `seconds`.
    """
    job, searcher.budget = searcher.budget, Budget(seconds=seconds, wall_clock=True)
    seen = set()
    try:
        with suppress(TimeUp, Circular, LimitError):
            while state not in seen and rules.outcome(game, state) is None:
                seen.add(state)
                searcher.budget.check()
                moves = rules.ordered_moves(game, state, claims=True, budget=searcher.budget)
                if not (step := null_window.first_keeping(searcher, game, state, moves, score, scoring, inf)):
                    raise (
                        null_window.no_best_move(state) if game.bounds or game.candidates else disagreement(game, state)
                    )
                state, score = step[0].after, step[1]
            if (outcome := rules.outcome(game, state)) is not None and (outcome, 0) != score:
                raise disagreement(game, state)
    finally:
        searcher.budget = job


def disagreement(game: Game[Any, Any], state: Any) -> EngineError:
    """The error for a position that Python does not see as the compiled rules did."""
    return EngineError(
        f"The compiled rules and the Python rules disagree at {position_text(game, state)}. "
        "A rule is probably not pure: run `check`."
    )


def _best_line(
    game: Game[Any, Any], table: Mapping[Any, Score], state: Any, known: Mapping[Any, Score]
) -> Iterator[Any]:
    """The positions of best play. The caller checks each before the next is looked for."""
    state, seen, scoring = rules.representative(game, state), set(), Scoring.of(game)
    while state not in seen and state not in known:
        yield state
        seen.add(state)
        if edges := rules.legal_edges(game, state, canonical=True):
            state = max(edges, key=lambda edge: scoring.worth(edge, table[edge.after])).after


def _for_a_while(items: Iterable[Any], least: tuple[int, float], seconds: float) -> Iterator[Any]:
    """`items` for `seconds`, and then on until either the count or the time in `least` is reached."""
    started, (fewest, patience) = thread_time(), least
    for count, item in enumerate(items, 1):
        yield item
        if thread_time() - started > (seconds if count >= fewest else max(seconds, patience)):
            return
