"""A solved game, and what can be done with one: look up, load, verify, export and grade."""

from fminimax.solution.mapping import Solution

__all__ = ["Solution"]
