"""Games written with no thought of the compiler compile untouched, and agree with Python at every position."""

import runpy

import pytest
from support.marks import one_quick_in
from support.paths import CORPUS

from fminimax import solve


@pytest.mark.parametrize("path", one_quick_in(14, sorted(CORPUS.glob("[!_]*.py"))), ids=lambda path: path.stem)
def test_compiled_equals_python_at_every_position(path):
    game = runpy.run_path(str(path))["game"]
    compiled, python = solve(game, engine="compiled", threads=1), solve(game, engine="python")
    assert compiled.stats.engine == "compiled"
    assert dict(compiled.items()) == dict(python.items())
