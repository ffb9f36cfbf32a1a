from itertools import count

import pytest

from fminimax.algorithms import alphabeta
from fminimax.control import budget
from fminimax.core import rules


@pytest.fixture
def slow_clock(monkeypatch):
    """A clock that gains a millisecond each time it is read, so that a budget ends at the same place in every run."""
    ticks = count()
    for module in budget, rules, alphabeta:
        monkeypatch.setattr(module, "perf_counter", lambda: next(ticks) / 1000)
