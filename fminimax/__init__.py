"""Solve two-player, zero-sum games of perfect information exactly, from pure Python rules.

`WIN`, `DRAW` and `LOSS` are 1, 0 and -1: the usual outcomes of a game, for the player to move.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from fminimax import old_modules
from fminimax.algorithms.fold import fold
from fminimax.core.rules import Edge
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
from fminimax.game import DRAW, LOSS, WIN, Game
from fminimax.notation import Notation
from fminimax.results import Estimate, Progress, Proof, Stats, Verdict
from fminimax.solution.mapping import Solution
from fminimax.verbs.prove import Prover, prove
from fminimax.verbs.search import deepen, search
from fminimax.verbs.solve import solve

if TYPE_CHECKING:
    from fminimax.algorithms.grundy import grundy
    from fminimax.questions.odds import Odds
    from fminimax.questions.puzzles import Puzzle, puzzles
    from fminimax.questions.strategy import Strategy, strategy
    from fminimax.questions.summary import Depth, Summary, summarize
    from fminimax.solution.export import export
    from fminimax.solution.grade import Blunder, Grade, grade
    from fminimax.solution.load import load
    from fminimax.verbs.check import Problem, Report, check
    from fminimax.verbs.verify import verify
    from fminimax.zobrist import ZobristBoard
else:
    _ON_DEMAND = {
        "Blunder": "solution.grade",
        "Depth": "questions.summary",
        "Grade": "solution.grade",
        "Odds": "questions.odds",
        "Problem": "verbs.check",
        "Puzzle": "questions.puzzles",
        "Report": "verbs.check",
        "Strategy": "questions.strategy",
        "Summary": "questions.summary",
        "ZobristBoard": "zobrist",
        "check": "verbs.check",
        "export": "solution.export",
        "grade": "solution.grade",
        "grundy": "algorithms.grundy",
        "load": "solution.load",
        "puzzles": "questions.puzzles",
        "strategy": "questions.strategy",
        "summarize": "questions.summary",
        "verify": "verbs.verify",
    }

    def __getattr__(name: str) -> object:
        if name not in _ON_DEMAND:
            raise AttributeError(f"module 'fminimax' has no attribute {name!r}")
        return getattr(import_module(f"fminimax.{_ON_DEMAND[name]}"), name)

    def __dir__() -> list[str]:
        return sorted({*globals(), *_ON_DEMAND})


old_modules.register()

__version__ = "0.2.0"

__all__ = [
    "DRAW",
    "LOSS",
    "WIN",
    "Blunder",
    "CycleError",
    "Depth",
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
    "Odds",
    "Problem",
    "Progress",
    "Proof",
    "Prover",
    "Puzzle",
    "Report",
    "RuleError",
    "Solution",
    "Stats",
    "StorageError",
    "Strategy",
    "Summary",
    "Unsolved",
    "Verdict",
    "ZobristBoard",
    "check",
    "deepen",
    "export",
    "fold",
    "grade",
    "grundy",
    "load",
    "prove",
    "puzzles",
    "search",
    "solve",
    "strategy",
    "summarize",
    "verify",
]
