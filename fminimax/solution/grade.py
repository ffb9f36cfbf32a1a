"""`grade`: how close a player comes to perfect play."""

import heapq
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from math import fsum, inf
from numbers import Real
from typing import Any, Generic, NamedTuple

from fminimax.core import rules
from fminimax.core.naming import position_text
from fminimax.core.scores import Scoring, score_of
from fminimax.core.validation import check_functions
from fminimax.errors import InputError
from fminimax.game import Game, Value
from fminimax.notation import Move, State
from fminimax.results import Verdict
from fminimax.solution.mapping import Solution, check_solution


@dataclass(frozen=True, kw_only=True)
class Blunder(Generic[State, Move]):
    """A move that is not optimal.

    state, move, played:      the position, the move, and its verdict for the player who made it.
    best_moves, best_verdict: the best moves in that position, and their verdict.
    value_lost, index:        the value that the move gave away, and the number of the decision, from 0.
    """

    state: State
    move: Move
    played: Verdict
    best_verdict: Verdict
    best_moves: tuple[Move, ...]
    value_lost: Value
    index: int


@dataclass(frozen=True, kw_only=True)
class Grade(Generic[State, Move]):
    """What `grade` returns. A share or a mean is None if there were no decisions.

    decisions, optimal_share:          how many were graded, and the share of them that were optimal.
    critical, critical_optimal_share:  the same, leaving out positions where every move is optimal.
    value_lost, mean_value_lost:       the value given away, in all and for each decision.
    counts_plies:                      whether an optimal move had to keep the plies as well as the value.
    blunders:                          the worst moves, by value lost and then by plies. Each is a `Blunder`.
    """

    decisions: int
    optimal_share: float | None
    critical: int
    critical_optimal_share: float | None
    value_lost: Value
    mean_value_lost: float | None
    counts_plies: bool
    blunders: tuple[Blunder[State, Move], ...]


class Decision(NamedTuple):
    """A state, the verdict of each of its moves, and the probability of each move that was chosen."""

    state: Any
    options: Mapping[Any, Verdict]
    chances: Mapping[Any, float]


def grade(
    solution: Solution[State, Move],
    policy: Callable[[State], Move | Mapping[Move, float]],
    states: Iterable[State] | None = None,
    *,
    plies: bool = False,
    worst: int = 10,
) -> Grade[State, Move]:
    """Grade `policy(state)`, which returns a move, or a mapping from moves to weights in proportion to their chances.

    states: where to ask it. By default, at every position and all its symmetric images. It is not asked where the
            game is over, or chance moves.
    plies:  an optimal move must also win as fast, or lose as slowly, as possible. A game with `reward` or `chance`
            has no plies. If `stats.error` is above 0, a move is optimal unless it is certain to give away value.
    worst:  how many blunders to keep.

    >>> from fminimax import solve
    >>> from fminimax.games import tic_tac_toe
    >>> game = tic_tac_toe()
    >>> report = grade(solve(game), lambda board: dict.fromkeys(game.moves(board), 1))
    >>> report.decisions, f"{report.optimal_share:.2%}"
    (4520, '57.97%')
    """
    check_solution(solution)
    check_functions(policy=policy)
    game = solution.game
    if states is None:
        states = _reachable(game, solution.roots) if game.canonical else solution
    asked = ((state, options) for state in states if (options := _choices(solution, state)))
    decisions = (Decision(state, options, _chances(game, state, options, policy(state))) for state, options in asked)
    return graded(game, decisions, plies, worst, solution.stats.error)


def graded(
    game: Game[State, Move], decisions: Iterable[Decision], plies: bool, worst: int, error: float
) -> Grade[State, Move]:
    """The grade of some decisions, in constant memory. Of equal blunders, the likelier and then the earlier is kept.

    error: the most by which the value of any option is off.
    """
    if isinstance(worst, bool) or not isinstance(worst, int) or worst < 0:
        raise InputError(f"`worst` must be a whole number, 0 or more, not {worst!r}.")
    plies = Scoring.of(game, plies).has_plies
    count, critical, mistakes = 0, 0, 0.0
    value_lost: Value = 0
    kept: list[tuple[Any, Blunder[State, Move]]] = []
    for count, (state, options, chances) in enumerate(decisions, 1):
        best = max(options.values(), key=lambda verdict: score_of(*verdict))
        least = best.value - 2 * error if error else best.value
        keeping = [move for move, verdict in options.items() if verdict.value >= least]
        best_moves = tuple(move for move in keeping if options[move].plies == best.plies)
        optimal = set(best_moves if plies else keeping)
        critical += len(optimal) < len(options)
        mistakes += fsum(chance for move, chance in chances.items() if move not in optimal)
        for order, (move, chance) in enumerate(chances.items()):
            if move not in optimal:
                played = options[move]
                lost = 0 if played.value == best.value else best.value - played.value
                value_lost += chance * lost
                delay = 0 if lost else score_of(*best)[1] - score_of(*played)[1]
                blunder = Blunder(
                    state=state,
                    move=move,
                    played=played,
                    best_verdict=best,
                    best_moves=best_moves,
                    value_lost=lost,
                    index=count - 1,
                )
                push = heapq.heappush if len(kept) < worst else heapq.heappushpop
                push(kept, ((lost, delay, chance, -count, -order), blunder))
    return Grade(
        decisions=count,
        optimal_share=max(0.0, count - mistakes) / count if count else None,
        critical=critical,
        critical_optimal_share=max(0.0, critical - mistakes) / critical if critical else None,
        value_lost=value_lost,
        mean_value_lost=float(value_lost / count) if count else None,
        counts_plies=plies,
        blunders=tuple(blunder for _, blunder in sorted(kept, reverse=True)),
    )


def _choices(solution: Solution[State, Move], state: State) -> Mapping[Move, Verdict]:
    options = solution.options(state)
    return {} if rules.is_chance(solution.game, solution._or_root(state)) else options


def _chances(game: Game[State, Move], state: State, legal: Mapping[Move, Any], answer: Any) -> Mapping[Move, float]:
    """What a policy answered, as probabilities above 0."""

    def refusal(problem: str) -> InputError:
        return InputError(f"In {position_text(game, state)} the policy {problem}. The legal moves are {list(legal)}.")

    try:
        if answer in legal:
            return {answer: 1}
    except TypeError:
        pass
    if not isinstance(answer, Mapping):
        raise refusal(f"returned {answer!r:.200}, which is neither a legal move nor a mapping from moves to weights")
    for move, weight in answer.items():
        if not isinstance(weight, Real) or not 0 <= float(weight) < inf:
            raise refusal(f"gave {move!r} the weight {weight!r}, which is not a finite number, 0 or more")
        if weight and move not in legal:
            raise refusal(f"gave weight to {move!r}, which is not legal")
    total = fsum(answer.values())
    if not total:
        raise refusal("gave no weight to any move")
    return {move: float(weight) / total for move, weight in answer.items() if weight}


def _reachable(game: Game[State, Any], roots: Iterable[State]) -> Iterator[State]:
    """Breadth first, with symmetric images apart, since a policy may treat them differently."""
    states = list(dict.fromkeys(roots))
    seen = set(states)
    for state in states:
        yield state
        for edge in rules.legal_edges(game, state):
            if edge.after not in seen:
                seen.add(edge.after)
                states.append(edge.after)
