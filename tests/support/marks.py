"""Parameters of which only some are quick tests. The others are marked `slow`."""

import pytest


def slow(*values):
    """One slow case in a `parametrize` list."""
    return pytest.param(*values, marks=pytest.mark.slow)


def one_quick_in(step, cases):
    """All the cases, of which the first and every `step`th after it are quick, and the rest slow."""
    return [slow(case) if index % step else case for index, case in enumerate(cases)]
