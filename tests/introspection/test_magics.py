"""Rules that were defined under `%%time` in IPython."""

import importlib.util
import os
import subprocess
import sys

import pytest

CELLS = [
    "from fminimax import LOSS, EngineError, Game, solve",
    "%%time\n\nclass Rules:\n    __most = 2\n    def moves(self, n): return range(1, min(n, self.__most) + 1)\n%pwd",
    "%%time\ndef outcome(n):\n    return None if n else LOSS\ndef noisy(n, taken):\n    return id(n) and n - taken",
    "%time game = Game(initial=20, moves=Rules().moves, play=lambda n, taken: n - taken, outcome=outcome)",
    "%%time\nprint(solve(game, engine='compiled').verdict)",
    "try: solve(Game(initial=2, moves=game.moves, play=noisy, outcome=outcome), engine='compiled')\n"
    "except EngineError as error: print(error)",
]
SCRIPT = f"""
from IPython.core.interactiveshell import InteractiveShell
for cell in {CELLS!r}:
    InteractiveShell.instance().run_cell(cell, store_history=True).raise_error()
"""


@pytest.mark.slow
def test_timed_cells_compile_and_a_refusal_shows_its_line(missing, tmp_path):
    if not importlib.util.find_spec("IPython"):
        missing("IPython is not installed")
    environment = os.environ | {"IPYTHONDIR": str(tmp_path)}
    done = subprocess.run([sys.executable, "-c", SCRIPT], capture_output=True, text=True, env=environment, check=True)
    assert "Verdict(value=1, plies=13)" in done.stdout
    assert "of cell 3>, line 4: return id(n) and n - taken" in done.stdout
