"""Checks a fminimax that was installed from its wheel, with no extras. Run it with that environment's Python."""

import json
import subprocess
import sys
from importlib.metadata import files
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
RULES = """
from fminimax import LOSS, Game

game = Game(
    initial=1001,
    moves=lambda left: range(1, min(3, left) + 1),
    play=lambda left, taken: left - taken,
    outcome=lambda left: None if left else LOSS,
)
"""


def sources(folder, installed_as):
    paths = (path.relative_to(ROOT / folder) for path in (ROOT / folder).rglob("*") if path.is_file())
    return {Path(installed_as, path) for path in paths if "__pycache__" not in path.parts}


def expect(arguments, **expected):
    command = [Path(sys.executable).with_name("fminimax"), *arguments.split(), "--json"]
    answer = json.loads(subprocess.check_output(command, timeout=300))
    assert {key: answer[key] for key in expected} == expected, answer
    print(f"fminimax {arguments}: {expected}")


installed = {Path(file) for file in files("fminimax") if file.suffix != ".pyc"}
installed = {path for path in installed if path.parts[0] != ".." and not path.parts[0].endswith(".dist-info")}
wanted = sources("fminimax", "fminimax") | sources("games", "fminimax/games")
assert installed == wanted, f"The wheel lacks {wanted - installed} and should not hold {installed - wanted}"

Path("rules.py").write_text(RULES)
expect("solve tic-tac-toe", value=0, positions=765, engine="python")
expect("value tic-tac-toe xo.......", value=1, plies=5)
expect("solve connect-four:width=4,height=4 --no-symmetry --engine compiled", value=0, positions=161_029)
expect("solve rules.py --engine compiled", value=1, plies=501, engine="compiled")
expect("value rules.py --engine compiled", value=1, plies=501, move="1")
