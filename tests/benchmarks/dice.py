"""Time the solve of a game with chance, as `measurements` would."""

import json
import sys
from contextlib import suppress
from pathlib import Path
from time import perf_counter
from unittest.mock import Mock

from cycles import peak

from fminimax import LimitError, solve
from fminimax.games import pig, ur

# The game, and the first player's chance of winning.
CASES = {
    "Pig to 10": (pig(10), 0.7094243226),
    "Pig to 20": (pig(20), 0.6155585498),
    "Pig to 40": (pig(40), 0.5446943935),
    "Pig to 100": (pig(100), 0.5305927253),
    "Ur with 4 pieces": (ur(4), 0.5161592336),
    "Ur with 5 pieces": (ur(5), 0.5160261156),
}


def compiling(case):
    """Fill the cache, so that the compiler's memory is not in the peak of a later measurement."""
    solve(pig(10), engine="compiled")
    with suppress(LimitError):
        solve(CASES[case][0], engine="compiled", limit=300_000)
    return {}


def solving(case):
    (game, wins), started = CASES[case], perf_counter()
    solution = solve(game, engine="compiled")
    seconds, compiling = perf_counter() - started, solution.stats.compile_seconds
    assert abs((1 + solution.verdict.value) / 2 - wins) < 1e-9, solution
    return {"seconds": seconds - compiling, "compiling": compiling, "positions": len(solution), "working": 0}


def openspiel(goal):
    """Its value iteration, which stops at a small last change and gives no bound."""
    sys.modules["cvxpy"] = Mock()  # it is imported for simultaneous moves, and never used here
    import pyspiel
    from open_spiel.python.algorithms.value_iteration import value_iteration

    game, started = pyspiel.load_game("pig", {"winscore": goal}), perf_counter()
    values = value_iteration(game, depth_limit=-1, threshold=1e-9, cyclic_game=True)
    seconds = perf_counter() - started
    assert abs((1 + values[str(game.new_initial_state())]) / 2 - CASES[f"Pig to {goal}"][1]) < 1e-6
    return {"seconds": seconds, "positions": len(values)}


if __name__ == "__main__":
    name, arguments, options = json.loads(sys.argv[1])
    figures = globals()[name](*arguments, **options)
    Path(sys.argv[2]).write_text(json.dumps(figures | {"peak": peak()}))
