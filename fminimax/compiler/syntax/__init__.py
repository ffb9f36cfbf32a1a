"""The walk over a function's source. Importing these modules registers their kinds of expression."""

from fminimax.compiler.syntax import calls, comprehensions, displays

__all__ = ["calls", "comprehensions", "displays"]
