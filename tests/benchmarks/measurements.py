"""What is timed. Each function runs alone in a new process and a scratch folder, and asserts its answers.

`seconds` leaves out `compiling`, which is only the time to load from the cache where an earlier measurement of the run
has compiled the same rules.
"""

import json
import os
import resource
import runpy
import subprocess
import sys
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from functools import cache
from importlib import import_module
from itertools import count
from pathlib import Path
from statistics import median
from time import perf_counter

import awkward
import numpy as np
from natural.dobutsu import dobutsu

from fminimax import LimitError, Prover, export, load, prove, search, solve, strategy, summarize, verify
from fminimax.adapters import from_state
from fminimax.control import machine
from fminimax.control.budget import Budget
from fminimax.games import chess_endgame, connect_four, tic_tac_toe

# The game, its published verdict, and its positions. Those with a count are solved without symmetry.
CASES = {
    "Connect Four 4x3": (lambda: connect_four(4, 3), (0, None), 12_031),
    "Connect Four 4x4": (lambda: connect_four(4, 4), (0, None), 161_029),
    "Connect Four 5x4": (lambda: connect_four(5, 4), (0, None), 3_945_711),
    "Connect Four 5x5": (lambda: connect_four(5, 5), (0, None), 69_763_700),
    "Connect Four 6x4": (lambda: connect_four(6, 4), (-1, 24), 94_910_577),
    "Connect Four 5x6": (lambda: connect_four(5, 6), (0, None), 1_044_334_437),
    "GameState Connect Four 4x3": (lambda: game_state(4, 3), (0, None), 12_031),
    "GameState Connect Four 4x4": (lambda: game_state(4, 4), (0, None), 161_029),
    "tic-tac-toe 3x3": (tic_tac_toe, (0, None), 5_478),
    "tic-tac-toe 4x3": (lambda: tic_tac_toe(4, 3, 3), (1, 7), 111_973),
    "tic-tac-toe 4x4": (lambda: tic_tac_toe(4, 4, 4), (0, None), 9_722_011),
    "KRK": (lambda: chess_endgame("8/8/8/8/8/2k5/1R6/K7 w"), (1, 31), None),
}
ONE_THREAD = {"engine": "compiled", "threads": 1}
WARM_UP = "651571711647231434567361"  # a 7x6 ending that the claims alone do not settle, so proving it compiles


def game_state(width, height):
    written = runpy.run_path(str(Path(__file__).parents[1] / "corpus" / "connect_four_game_state.py"))
    return from_state(written["ConnectFour"](width, height))


def case_of(name):
    make, verdict, positions = CASES[name]
    return replace(make(), canonical=None) if positions else make(), verdict, positions


def timed(function, *arguments, **options):
    started = perf_counter()
    return function(*arguments, **options), perf_counter() - started


def peak():
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)


def baseline(case):
    """Negamax under functools.cache, over the same rule functions. It finds values, but not plies."""
    game, (expected, _), positions = case_of(case)
    moves, play, outcome = game.moves, game.play, game.outcome

    @cache
    def negamax(state):
        value = outcome(state)
        return max([-negamax(play(state, move)) for move in moves(state)]) if value is None else value

    before = machine.memory_used()
    value, seconds = timed(negamax, game.initial)
    calls = negamax.cache_info()
    assert (value, calls.currsize) == (expected, positions), (value, calls)
    return {"seconds": seconds, "positions": positions, "moves": calls.hits + calls.misses - 1, "grew": peak() - before}


def solving(case, engine="compiled", on_disk=False, workers=0, save=None, symmetry=False, **options):
    """`grew` is the peak less what the process held once the compiler and the compiled rules were loaded."""
    game, verdict, positions = case_of(case)
    game, reports = CASES[case][0]() if symmetry else game, []
    if on_disk:
        options["progress"] = reports.append
    with ExitStack() as stack:
        if workers:
            from fminimax.cli.clusters import client_of

            options["client"] = stack.enter_context(client_of("local", workers))

        def solved(folder, **more):
            return solve(game, engine=engine, **options, **more, **{"workdir": Path.cwd() / folder} if on_disk else {})

        warming = 0
        if engine == "compiled":  # A solve that stops at a limit has no stats, so all of its time counts as compiling.
            started = perf_counter()
            with suppress(LimitError):
                solved("warm-up", limit=1000)
            warming = perf_counter() - started
        before = machine.memory_used()
        solution, seconds = timed(solved, "work")
        grew, stats = peak() - before, solution.stats
    assert (solution.verdict, stats.engine) == (verdict, engine), (solution, stats)
    assert positions < 2 * len(solution) < 1.1 * positions if symmetry else positions in (None, len(solution)), solution
    return {
        "saving": save and timed(solution.save, save)[1],
        "seconds": seconds - stats.compile_seconds,
        "compiling": warming + stats.compile_seconds,
        "positions": len(solution),
        "grew": grew,
        "working": max((report.disk_bytes or 0 for report in reports), default=0),
        "disk": sum(path.stat().st_size for path in Path("work").rglob("*") if path.is_file()),
    }


def questioning(case, verb, symmetry):
    """The second time that a question is put. `lookup` is given every position, shuffled, in a random orientation."""
    game = CASES[case][0]() if symmetry else case_of(case)[0]
    solution = solve(game, engine="compiled")
    arrays, random = solution.arrays(), np.random.default_rng(0)
    order = random.permutation(len(solution))
    states, (width, height) = arrays["states"][order], map(int, case.split()[-1].split("x"))
    columns = [states >> column * (height + 1) & (2 << height) - 1 for column in range(width)]
    mirrored = sum(column << place * (height + 1) for place, column in enumerate(reversed(columns)))
    states = np.where(random.random(len(states)) < 0.5, states, mirrored)
    ask = {
        "arrays": lambda: len(solution.arrays()["value"]) == len(solution),
        "lookup": lambda: np.array_equal(solution.lookup(states)[1], arrays["plies"][order]),
        "export": lambda: export(solution, "rows.parquet") == len(solution),
        "summarize": lambda: sum(sum(depth[:3]) for depth in summarize(solution).depths) == len(solution),
    }[verb]
    (_, first), (is_right, seconds) = timed(ask), timed(ask)
    assert is_right
    return {"seconds": seconds, "compiling": max(0, first - seconds), "positions": len(solution)}


def planning(case):
    """Each player's strategy, from a solution on disk with symmetry."""
    solution, seats = solve(CASES[case][0](), workdir=Path.cwd() / "work"), {}
    assert solution.verdict == CASES[case][1]
    for seat in "first", "second":
        plan, seconds = timed(strategy, solution, seat=seat)
        seats[seat] = len(plan), seconds, *timed(verify, plan)
    return {"positions": len(solution), "seats": seats}


def plain_rules(name, size, verb, twin=False):
    """A game of `natural`, or its twin in `bitboards`, on one thread. `positions` are those that the verb counts."""
    rules = getattr(import_module("bitboards" if twin else f"natural.{name}"), name)
    game = rules(*size)
    answer = solve(game, **ONE_THREAD) if verb == "solve" else prove(game, plies=False, **ONE_THREAD)
    stats = answer.stats
    return {
        "seconds": stats.seconds,
        "compiling": stats.compile_seconds,
        "positions": stats.positions,
        "value": answer.verdict.value,
    }


def unadvised(module, name, size, value, learns=True):
    """A proof of the value on one thread, in a game of `natural` or a bundled one. It must find `value`."""
    game = getattr(import_module(module), name)(*size)
    proof = prove(game if learns else replace(game, priority=lambda state, move: 0), plies=False, **ONE_THREAD)
    assert proof.verdict.value == value, proof
    return {
        "seconds": proof.stats.seconds,
        "compiling": proof.stats.compile_seconds,
        "positions": proof.stats.positions,
    }


def compiling(case, run):
    """`run` tells apart processes that share one cache."""
    game, verdict, positions = case_of(case)
    solution = solve(game, engine="compiled")
    assert (solution.verdict, len(solution)) == (verdict, positions), solution
    assert solution.stats.compile_seconds > 0, solution.stats
    return {"compiling": solution.stats.compile_seconds}


def processor_seconds():
    """Those of this process, and of its children that have ended."""
    return sum(os.times()[:4])


def awkward_solving(name, size, engine):
    """The whole call, compiling included."""
    game, before = getattr(awkward, name)(size), processor_seconds()
    solution, seconds = timed(solve, game, engine=engine)
    answer = [*solution.verdict, len(solution)]
    return {"seconds": seconds, "cpu": processor_seconds() - before, "engine": solution.stats.engine, "answer": answer}


def outgrowing(limit, run):
    """The compiling for Dobutsu shogi, up to `limit` positions. `run` tells apart processes that share one cache."""
    compiling, figures = Budget.compiling, {"compiling": 0, "cpu": 0}

    @contextmanager
    def counted(budget):
        before, is_outermost = processor_seconds(), budget.activity != "compiling"
        with compiling(budget):
            yield
        figures.update(compiling=budget.compile_seconds, positions=budget.positions)
        figures["cpu"] += (processor_seconds() - before) * is_outermost

    Budget.compiling = counted
    with suppress(LimitError):
        solve(dobutsu(), engine="compiled", limit=limit)
        raise AssertionError(f"The game has more than {limit:,} positions.")
    return figures


def command(runs):
    def run(*flags):
        arguments = [sys.executable, *flags, "-m", "fminimax", "solve", "tic-tac-toe"]
        done = subprocess.run(arguments, capture_output=True, text=True, check=True)
        assert "draw" in done.stdout and "765" in done.stdout, done.stdout
        return done

    imported = {line.rpartition("|")[2].strip() for line in run("-X", "importtime").stderr.splitlines()}
    assert "fminimax" in imported
    return {"seconds": median(timed(run)[1] for _ in range(runs)), "numba": "numba" in imported}


def opening(case, path, runs, batch):
    """`load` and one look-up: the first time in the process, which imports the reader, and the median after it.

    Then the time for each further look-up of a position from all over the file: singly, and in an array of `batch`.
    """
    game, verdict, _ = case_of(case)
    answers, times = zip(*(timed(lambda: load(path, game)[game.initial]) for _ in range(runs + 1)), strict=True)
    assert set(answers) == {verdict}, answers
    import numpy as np

    solution = load(path, game)
    states = solution._scores.drawn(2000)
    verdicts, single = timed(list, map(solution.__getitem__, states))
    many = np.array(solution._scores.drawn(batch))
    (values, _), batched = timed(solution.lookup, many)
    assert solution.lookup(states)[0].tolist() == [value for value, _ in verdicts] and len(values) == len(many)
    return {
        "first": times[0],
        "seconds": median(times[1:]),
        "single": single / len(states),
        "batched": batched / len(many),
    }


def openspiel_solver(case):
    import pyspiel
    from open_spiel.python.algorithms.minimax_solver import MinimaxSolver

    _, (expected, _), _ = case_of(case)
    columns, rows = case.split()[-1].split("x")
    name = f"connect_four(columns={columns},rows={rows})"
    solver = MinimaxSolver(name)
    _, seconds = timed(solver.solve)
    assert solver.values_from_string(str(pyspiel.load_game(name).new_initial_state())) == expected
    return {"seconds": seconds}


def proving(cases, method, threads):
    """Each case is columns from 1 and Pons's score: the sign of the value, times 22 less the winner's discs."""
    game = connect_four()
    prover = Prover(game, engine="compiled", threads=threads)
    stats = prover.prove(game.notation.read(WARM_UP)).stats
    assert stats.engine == "compiled" and stats.compile_seconds > 0, stats
    states = [game.notation.read(columns) for columns, _ in cases]
    answers, seconds = timed(list, map(getattr(prover, method), states))
    for (columns, score), state, answer in zip(cases, states, answers, strict=True):
        value, plies = answer.verdict if method == "prove" else answer
        assert score == (value and value * ((44 - len(columns) - plies) // 2)), (columns, answer)
        assert method != "prove" or answer.move in game.moves(state), (columns, answer)
    return {"seconds": seconds, "compiling": stats.compile_seconds}


def bitbully_proving(cases):
    import bitbully

    solver = bitbully.BitBully(opening_book=None)
    boards = [bitbully.Board([int(column) - 1 for column in columns]) for columns, _ in cases]
    scores, seconds = timed(list, map(solver.mtdf, boards))
    assert scores == [score for _, score in cases]
    return {"seconds": seconds}


def searching(budget, calls):
    game = connect_four()
    stats = search(game, seconds=budget, engine="compiled").stats
    found, times = zip(*(timed(search, game, seconds=budget, engine="compiled") for _ in range(calls)), strict=True)
    assert all(each.move in game.moves(game.initial) and each.stats.engine == "compiled" for each in found)
    return {"times": sorted(times), "depths": sorted(each.depth for each in found), "compiling": stats.compile_seconds}


def deepest(move_at, budget):
    """The greatest depth at which one search alone, at its best of three, ends in time."""
    for depth in count(1):
        moves, times = zip(*(timed(move_at, depth) for _ in range(3)), strict=True)
        assert set(moves) <= set(range(7)), moves
        if min(times) > budget:
            break
    return {"depth": depth - 1}


def easyai_searching(budget):
    from easyAI import Human_Player, Negamax
    from easyAI.games import ConnectFour

    return deepest(lambda depth: Negamax(depth)(ConnectFour([Human_Player(), Human_Player()])), budget)


def openspiel_searching(budget):
    """Its estimate is always 0, which costs nothing and lets alpha-beta prune the most."""
    import pyspiel
    from open_spiel.python.algorithms.minimax import alpha_beta_search

    game = pyspiel.load_game("connect_four")
    return deepest(lambda depth: alpha_beta_search(game, None, lambda state: 0, depth)[1], budget)


def random_access(size, loads):
    """Follow one random cycle through an array of `size` bytes, so that each load waits for the one before."""
    import numba
    import numpy as np

    @numba.njit("int64(int64[::1], int64, int64)")
    def follow(links, at, steps):
        for _ in range(steps):
            at = links[at]
        return at

    order = np.random.default_rng(0).permutation(size // 8)
    links = np.empty_like(order)
    links[order] = np.roll(order, -1)
    end, seconds = timed(follow, links, order[0], loads)
    assert end == order[loads % len(order)]
    return {"seconds": seconds / loads}


if __name__ == "__main__":
    name, arguments, options = json.loads(sys.argv[1])
    Path(sys.argv[2]).write_text(json.dumps(globals()[name](*arguments, **options) | {"peak": peak()}))
