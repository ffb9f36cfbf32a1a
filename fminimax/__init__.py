"""Solve two-player, zero-sum games of perfect information exactly, from pure Python rules."""

from fminimax.errors import (
    CycleError,
    EngineError,
    FminimaxError,
    InputError,
    LimitError,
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

__all__ = [
    "DRAW",
    "LOSS",
    "WIN",
    "CycleError",
    "Edge",
    "EngineError",
    "Estimate",
    "FminimaxError",
    "Game",
    "InputError",
    "LimitError",
    "Notation",
    "Progress",
    "Proof",
    "Prover",
    "RuleError",
    "Solution",
    "Stats",
    "StorageError",
    "Unsolved",
    "Verdict",
    "deepen",
    "fold",
    "prove",
    "search",
    "solve",
]
