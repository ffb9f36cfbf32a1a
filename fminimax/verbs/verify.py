"""`verify`: check a solution or a strategy against the rules in plain Python, trusting no engine and no file."""

from collections.abc import Callable
from typing import Any

from fminimax.control.budget import Budget
from fminimax.core.validation import check_options
from fminimax.errors import InputError
from fminimax.questions.certificate import verify_strategy
from fminimax.questions.strategy import Strategy
from fminimax.results import Progress
from fminimax.solution.mapping import Solution, check_solution
from fminimax.solution.verify import verify_solution


def verify(
    solution: Solution[Any, Any] | Strategy[Any, Any],
    *,
    sample: int | None = None,
    progress: Callable[[Progress], object] | None = None,
) -> int:
    """Check a solution or a strategy in plain Python. Returns the number of positions checked.

    In a solution, each verdict must follow from the rules, and only the true verdicts do so at every position. The
    first that fails raises RuleError, which holds its `state`. `canonical` is taken on trust here, as it was by
    `solve`; `check` tests it. A game with `chance` is also solved again in Python, and each value compared.

    A strategy is played against every reply, and nothing is taken on trust. If it falls short of its verdict,
    RuleError holds the `moves` that refute it. Endless play is a draw, so a plan that goes round in circles is no win.

    sample:   check only this many positions, drawn from the whole solution.
    progress: as for `solve`.

    >>> from fminimax import solve
    >>> from fminimax.games import tic_tac_toe
    >>> verify(solve(tic_tac_toe()))
    765
    """
    check_options(progress=progress, sample=sample)
    budget = Budget(progress=progress, activity="verifying")
    if not isinstance(solution, Strategy):
        check_solution(solution)
        return verify_solution(solution, sample, budget)
    if sample is not None:
        raise InputError("A strategy is checked whole, since one reply can refute it. Leave out `sample`.")
    return verify_strategy(solution, budget)
