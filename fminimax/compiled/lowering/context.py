"""How lowering fails, and why its code traps, for the engine that calls it."""

from fminimax.compiled.lowering.core.context import Cause, Place, Refusal, TooNarrow

__all__ = ["Cause", "Place", "Refusal", "TooNarrow"]
