"""Check a solution against the rules in plain Python, trusting no engine and no file."""

from collections.abc import Generator
from typing import Any

from fminimax.algorithms.chance import TOLERANCE
from fminimax.algorithms.expectiminimax import solve_exactly, solve_in_floats
from fminimax.control.budget import Budget
from fminimax.core import rules
from fminimax.core.equation import holds, implied
from fminimax.core.naming import position_text
from fminimax.core.phrases import in_words
from fminimax.core.recursion import Circular, memoized
from fminimax.core.scores import Scoring
from fminimax.errors import RuleError
from fminimax.packing.table import Table
from fminimax.solution.mapping import Solution


def verify_solution(solution: Solution[Any, Any], sample: int | None, budget: Budget) -> int:
    """Raise RuleError at the first verdict that does not follow from the rules. Returns the positions checked."""
    game, scores = solution.game, solution._scores
    for root in solution.roots:
        if root not in solution:
            raise _mismatch(solution, root, "is a position that it was solved from, yet has no verdict")
    count = 0
    for count, state in enumerate(scores if sample is None else scores.drawn(sample), 1):
        if not holds(game, scores, state):
            raise _mismatch(solution, state, _fault(solution, state))
        budget.tick(count)
    if game.chance and sample is None:
        _check_by_solving_again(solution, budget)
    elif Scoring.of(game).has_points and sample is None:
        _check_that_points_are_earned(solution, budget)
    return count


def no_best_move(solution: Solution[Any, Any], state: Any) -> RuleError:
    """The error for a position at which no move keeps the verdict."""
    return _mismatch(solution, state, _fault(solution, state))


def _check_by_solving_again(solution: Solution[Any, Any], budget: Budget) -> None:
    """Where play goes round, values far from the truth can nearly satisfy the equation. So they are bounded afresh."""
    game, error = solution.game, solution._scores.error
    job = game, list(solution), Table(), budget
    truth = solve_exactly(*job) or solve_in_floats(*job, max(TOLERANCE, 2 * error))
    for state, (value, _) in truth.items():
        if abs(solution[state].value - value) > error + truth.error:
            raise _mismatch(solution, state, f"is worth {solution[state].value}, but the rules make it {value}")


def _check_that_points_are_earned(solution: Solution[Any, Any], budget: Budget) -> None:
    """Without plies, false values can support each other round a cycle. Best play from a true gain never goes round."""

    def follow(state: Any) -> Generator[Any, None, None]:
        for edge in solution._best(state) if solution[state].value else ():
            yield rules.representative(solution.game, edge.after)

    followed: dict[Any, None] = {}
    try:
        for state in solution:
            memoized(follow, state, followed, [], budget.tick)
    except Circular as repeated:
        state = repeated.args[0]
        raise _mismatch(solution, state, f"is {in_words(solution[state])}, but best play from it never ends") from None


def _fault(solution: Solution[Any, Any], state: Any) -> str:
    game, scores = solution.game, solution._scores
    if state not in scores:
        return "is listed, but cannot be looked up"
    try:
        expected = solution._scoring.verdict(implied(game, scores, state))
    except KeyError:
        return "has a move to a position with no verdict"
    return f"is {in_words(solution._scoring.verdict(scores[state]))}, but the rules make it {in_words(expected)}"


def _mismatch(solution: Solution[Any, Any], state: Any, fault: str) -> RuleError:
    causes = "The rules have changed since it was solved, or one of them is not pure: run `check`, and solve again."
    if solution._assumed:
        causes = (
            "Some of its verdicts were taken on trust from `known`, and cannot be verified without their successors."
        )
    problem = f"The solution does not fit the rules. In it, {position_text(solution.game, state)} {fault}. {causes}"
    return rules.broken(problem, state, "mismatch")
