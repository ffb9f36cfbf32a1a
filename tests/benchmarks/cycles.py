"""Time the solve of a game with cycles, as `measurements` would. The last release can run this file too."""

import json
import resource
import sys
from collections import Counter
from contextlib import suppress
from pathlib import Path
from time import perf_counter

import bitboards
from natural.dobutsu import dobutsu

from fminimax import LimitError, load, solve
from fminimax.games import chess_endgame

# The game, its verdict, and its positions up to symmetry.
CASES = {
    "KRK": (lambda: chess_endgame("8/8/8/8/8/2k5/1R6/K7 w"), (1, 31), 50_471),
    "KBNK": (lambda: chess_endgame("8/8/8/8/8/8/2k5/KNB5 w"), (1, 65), 3_092_789),
    "KQKR": (lambda: chess_endgame("8/8/8/8/2r5/8/2k5/K6Q w"), (1, 69), None),
    "KPKP": (lambda: chess_endgame("8/p7/8/8/8/8/1P6/K6k w"), (0, None), 36_871_410),
    "Quixo 4x4": (lambda: bitboards.quixo(4), (1, 21), 5_170_021),
    "Dobutsu shogi": (dobutsu, (-1, 77), 246_803_167),
}
TANAKA = {1: 56_474_473, -1: 40_328_395, 0: 2_682_700}  # the values of Dobutsu's unfinished positions


def peak():
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)


def compiling(case):
    """Fill the cache, so that the compiler's memory is not in the peak of a later measurement."""
    with suppress(LimitError):
        solve(CASES[case][0](), engine="compiled", limit=300_000)
    return {}


def solving(case, save=False, **options):
    make, verdict, positions = CASES[case]
    game, reports, started = make(), [0], perf_counter()
    solution = solve(game, engine="compiled", progress=lambda report: reports.append(report.disk_bytes or 0), **options)
    solved, stats, path = perf_counter(), solution.stats, Path(options.get("workdir", "."), "solution.fmx")
    assert solution.verdict == verdict and positions in (None, len(solution)), solution
    if save:
        solution.save(path)
    figures = {"seconds": solved - started - stats.compile_seconds, "saving": perf_counter() - solved, "peak": peak()}
    figures |= {"compiling": stats.compile_seconds, "positions": len(solution), "working": max(reports)}
    if path.exists():
        del solution
        figures["disk"] = path.stat().st_size
        assert case != "Dobutsu shogi" or unfinished(load(path, game)) == (TANAKA, 172)
    return figures


def unfinished(solution):
    """The number with each value, and the most plies. Dobutsu never ends in a draw."""
    import numpy as np

    counts, longest = Counter(), 0
    for _, codes, scores in solution._scores.packed.chunks():
        for (value, haste), count in zip(scores, np.bincount(codes, minlength=len(scores)).tolist(), strict=True):
            counts[value] += count * bool(haste or not value)
            longest = max(longest, abs(haste) * bool(count))
    return dict(counts), longest


if __name__ == "__main__":
    name, arguments, options = json.loads(sys.argv[1])
    Path(sys.argv[2]).write_text(json.dumps({"peak": peak()} | globals()[name](*arguments, **options)))
