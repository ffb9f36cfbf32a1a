"""The compiled engine: the user's own rules, lowered to LLVM IR and linked with traversals written in Numba.

It gives Python's answer or raises EngineError. See docs/architecture.md.
"""

from contextlib import suppress
from typing import Any

from fminimax import rules
from fminimax.compiled.lowering import entries
from fminimax.compiled.program import Program, Stale
from fminimax.compiled.proving import CompiledProver as prover
from fminimax.compiled.searching import searcher
from fminimax.compiled.solving import solve
from fminimax.errors import EngineError, LimitError, RuleError
from fminimax.game import Game
from fminimax.scores import Scoring
from fminimax.watch import Watch

__all__ = ["prover", "refusal", "searcher", "solve"]


def refusal(game: Game[Any, Any]) -> str | None:
    """Why the rules do not compile, or do not run compiled on a sample of positions; None if they do."""
    try:
        program = Program(
            game, entries.expand, [rules.representative(game, game.initial)], Scoring.PLIES, lambda *_: 0, Watch()
        )
        while True:
            with suppress(Stale):
                program.rehearse()
                return None
    except (EngineError, LimitError, RuleError) as error:
        return str(error)
