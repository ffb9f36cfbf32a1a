"""Games written with no thought of the compiler agree with Python at every position, or are refused with a way out."""

import runpy

import pytest
from support.marks import slow
from support.paths import CORPUS

from fminimax import EngineError, solve

QUICK = {"achi", "notakto"}

# The line that each refusal names, its advice, and the edits that follow that advice.
REFUSED = {
    "capture_go": (
        "next(iter(remaining))",
        r"sorted\(\.\.\.\) on the set",
        {
            "next(iter(remaining))": "next(iter(sorted(remaining)))",
            "point = frontier.pop()": "frontier.remove(point := min(frontier))",
        },
    ),
    "tac_tix": (
        "grid.sum()",
        r"Use loops, and int\(\.\.\.\) of a cell",
        {
            "grid.sum()": "sum(int(cell) for row in grid for cell in row)",
            "np.argwhere(grid == 1)": "[(r, c) for r in range(n_rows) for c in range(n_cols) if grid[r, c] == 1]",
            "grid[r, c : c + w].all()": "all(grid[r, c + k] == 1 for k in range(w))",
            "grid[r : r + h, c].all()": "all(grid[r + k, c] == 1 for k in range(h))",
            "grid[r : r + h, c : c + w] = 0": "for k in range(h * w): grid[r + k // w, c + k % w] = 0",
        },
    ),
}
COMPILED = sorted({path.stem for path in CORPUS.glob("[!_]*.py")} - REFUSED.keys())


def game_in(path):
    return runpy.run_path(str(path))["game"]


def assert_compiled_equals_python(game):
    compiled, python = solve(game, engine="compiled", threads=1), solve(game, engine="python")
    assert compiled.stats.engine == "compiled"
    assert dict(compiled.items()) == dict(python.items())


@pytest.mark.parametrize("name", [name if name in QUICK else slow(name) for name in COMPILED])
def test_compiled_equals_python_at_every_position(name):
    assert_compiled_equals_python(game_in(CORPUS / f"{name}.py"))


@pytest.mark.parametrize("name", REFUSED)
def test_a_refusal_names_the_line_and_a_way_out(name):
    line, advice, _ = REFUSED[name]
    with pytest.raises(EngineError, match=advice) as raised:
        solve(game_in(CORPUS / f"{name}.py"), engine="compiled")
    assert line in str(raised.value)


@pytest.mark.slow
@pytest.mark.parametrize("name", REFUSED)
def test_the_way_out_works(name, tmp_path):
    text = (CORPUS / f"{name}.py").read_text()
    for old, new in REFUSED[name][2].items():
        text = text.replace(old, new)
    (tmp_path / "edited.py").write_text(text)
    assert_compiled_equals_python(game_in(tmp_path / "edited.py"))
