"""Solve two-player, zero-sum games of perfect information exactly, from pure Python rules."""

from importlib import import_module
from typing import TYPE_CHECKING

from fminimax.errors import (
    CycleError,
    EngineError,
    FminimaxError,
    InputError,
    LimitError,
    MissingExtra,
    RuleError,
    StorageError,
    Unsolved,
)
from fminimax.folding import fold
from fminimax.game import DRAW, LOSS, WIN, Game
from fminimax.notation import Notation
from fminimax.proving import Prover, prove
from fminimax.results import Estimate, Progress, Proof, Stats, Verdict
from fminimax.rules import Edge
from fminimax.searching import deepen, search
from fminimax.solution import Solution
from fminimax.solving import solve

if TYPE_CHECKING:
    from fminimax.checking import Problem, Report, check
    from fminimax.exporting import export
    from fminimax.grading import Blunder, Grade, grade
    from fminimax.loading import load
    from fminimax.verifying import verify
    from fminimax.zobrist import ZobristBoard
else:
    _ON_DEMAND = {
        "Blunder": "grading",
        "Grade": "grading",
        "Problem": "checking",
        "Report": "checking",
        "ZobristBoard": "zobrist",
        "check": "checking",
        "export": "exporting",
        "grade": "grading",
        "load": "loading",
        "verify": "verifying",
    }

    def __getattr__(name: str) -> object:
        if name not in _ON_DEMAND:
            raise AttributeError(f"module 'fminimax' has no attribute {name!r}")
        return getattr(import_module(f"fminimax.{_ON_DEMAND[name]}"), name)

    def __dir__() -> list[str]:
        return sorted({*globals(), *_ON_DEMAND})


__version__ = "0.1.0"

__all__ = [
    "DRAW",
    "LOSS",
    "WIN",
    "Blunder",
    "CycleError",
    "Edge",
    "EngineError",
    "Estimate",
    "FminimaxError",
    "Game",
    "Grade",
    "InputError",
    "LimitError",
    "MissingExtra",
    "Notation",
    "Problem",
    "Progress",
    "Proof",
    "Prover",
    "Report",
    "RuleError",
    "Solution",
    "Stats",
    "StorageError",
    "Unsolved",
    "Verdict",
    "ZobristBoard",
    "check",
    "deepen",
    "export",
    "fold",
    "grade",
    "load",
    "prove",
    "search",
    "solve",
    "verify",
]
