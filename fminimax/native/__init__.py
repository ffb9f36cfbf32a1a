"""The compiled engine: the user's own rules, lowered to LLVM IR and linked with traversals written in Numba.

It gives Python's answer or raises EngineError. See docs/architecture.md.
"""

from contextlib import suppress
from typing import Any

from fminimax.compiler import entry_points
from fminimax.control.budget import Budget
from fminimax.core import rules
from fminimax.core.scores import Scoring
from fminimax.errors import EngineError, LimitError, RuleError
from fminimax.game import Game
from fminimax.native.batches import BatchRules
from fminimax.native.program import Program, Widened
from fminimax.native.prover import CompiledProver as prover
from fminimax.native.searcher import searcher
from fminimax.native.solver import CompiledSolver

__all__ = ["BatchRules", "CompiledSolver", "prover", "refusal", "searcher"]


def refusal(game: Game[Any, Any]) -> str | None:
    """Why the rules do not compile, or do not run compiled on a sample of positions; None if they do."""
    try:
        program = Program(
            game, entry_points.expand, [rules.representative(game, game.initial)], Scoring.PLIES, lambda *_: 0, Budget()
        )
        while True:
            with suppress(Widened):
                program.rehearse()
                return None
    except (EngineError, LimitError, RuleError) as error:
        return str(error)
