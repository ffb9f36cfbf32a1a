"""The jobs: which measurements each takes, and the target that each figure is held to."""

import operator
import shutil
from collections.abc import Callable
from functools import partial
from statistics import median
from typing import NamedTuple

from bench import Failed

from fminimax.control.memory import in_bytes

SHORT, LONG, NAMED = "short", "long", "named"
HOUR = 3600
DISK_FOR_5X6, DISK_FOR_DOBUTSU = 30e9, 20e9
COMPARISONS = {"at least": operator.ge, "at most": operator.le, "under": operator.lt, "over": operator.gt}


class Row(NamedTuple):
    what: str
    figure: str
    target: str = ""
    met: bool | None = None
    detail: str = ""
    compiling: float = 0


class Job(NamedTuple):
    rows: Callable
    length: str


JOBS = {}


def job(name, length=SHORT):
    return lambda rows: JOBS.setdefault(name, Job(rows, length))


def row(what, figure, unit, target=None, detail="", compiling=0):
    """A figure, and perhaps a target such as ("at most", 1.5) in the same unit."""
    shown = f"{figure:,.0f} {unit}" if figure >= 100 else f"{figure:.3g} {unit}"
    if target is None:
        return Row(what, shown, detail=detail, compiling=compiling)
    relation, bound = target
    return Row(what, shown, f"{relation} {bound:g}", COMPARISONS[relation](figure, bound), detail, compiling)


def ratio(what, ours, theirs, target=None):
    """Our time over theirs."""
    return row(what, ours.seconds / theirs.seconds, "times", target, against(ours, theirs), ours.compiling)


def speedup(what, ours, theirs, target=None):
    """Our positions a second over theirs."""
    detail = f"{against(ours, theirs)}; {each(ours):,.0f} ns a position against {each(theirs):,.0f}"
    return row(what, each(theirs) / each(ours), "times", target, detail, ours.compiling)


def bytes_each(what, run, target=None):
    detail = f"{run.positions:,} positions; the whole process peaked at {in_bytes(run.peak)}"
    return row(f"{what}: memory a position", run.grew / run.positions, "bytes", target, detail)


def against(ours, theirs):
    return f"{ours.seconds:.3g} s against {theirs.seconds:.3g} s"


def each(run):
    """Nanoseconds a position."""
    return 1e9 * run.seconds / run.positions


def board(bench, size):
    return f"Connect Four {'4x3' if bench.quick else size}"


@job("connect-four")
def _(bench):
    """Connect Four 5x4, compiled, against functools.cache."""
    case = board(bench, "5x4")
    ours, theirs = bench.measure("solving", case, runs=5), bench.measure("baseline", case)
    yield speedup(f"{case}: speed over the baseline", ours, theirs, ("at least", 40))
    yield speedup("The same on one thread", bench.measure("solving", case, threads=1, runs=3), theirs)
    yield bytes_each(case, ours, ("at most", 24))
    yield bytes_each("The baseline", theirs)


@job("tic-tac-toe")
def _(bench):
    """Tic-tac-toe 4x4 with k=4, over a pvector, against the rate of functools.cache on 4x3 with k=3."""
    large, small = (f"tic-tac-toe {'3x3' if bench.quick else size}" for size in ("4x4", "4x3"))
    ours, theirs = bench.measure("solving", large), bench.measure("baseline", small)
    yield speedup(f"{large}: rate over the baseline's on {small}", ours, theirs, ("at least", 40))


@job("plain-rules", LONG)
def _(bench):
    """Games in plain Python against their twins on bitboards: the time for each position, on one thread."""
    side, n, width = (3, 4, 2) if bench.quick else (4, 6, 4)
    for name, verb, size, twin_size, most in (
        ("domineering", "prove", (n, n), (n,), 2.5),
        ("quixo", "solve", (side, True), (side,), 2.5),
        ("breakthrough", "prove", (width, 5), (width, 5), 2),
    ):
        ours, twin = (
            bench.measure("plain_rules", name, size, verb),
            bench.measure("plain_rules", name, twin_size, verb, twin=True),
        )
        if ours.value != twin.value or (verb == "solve" and ours.positions != twin.positions):
            raise Failed(f"The two forms of {name} disagree.")
        detail = f"{against(ours, twin)}; {each(ours):,.0f} ns a position against {each(twin):,.0f}"
        yield row(
            f"{name} {size[0]}, {verb}: over its twin",
            each(ours) / each(twin),
            "times",
            ("at most", most),
            detail,
            ours.compiling,
        )


@job("scaling")
def _(bench):
    """The time for each position of Connect Four 5x5 against 5x4."""
    large, small = (bench.measure("solving", board(bench, size)) for size in ("5x5", "5x4"))
    detail = f"{against(large, small)}; {each(large):,.0f} ns against {each(small):,.0f}"
    what = f"{board(bench, '5x5')}: time a position over that of {board(bench, '5x4')}"
    yield row(what, each(large) / each(small), "times", ("at most", 1.5), detail, large.compiling)
    yield bytes_each(board(bench, "5x5"), large)


@job("python")
def _(bench):
    """The Python engine on Connect Four 4x4, against functools.cache and OpenSpiel's MinimaxSolver."""
    case = board(bench, "4x4")
    ours, theirs = bench.measure("solving", case, engine="python", runs=5), bench.measure("baseline", case, runs=5)
    yield ratio(f"{case} in Python: time over the baseline's", ours, theirs, ("at most", 2))
    yield ratio("The same over OpenSpiel's", ours, bench.measure("openspiel_solver", case), ("under", 1))


@job("game-state", LONG)
def _(bench):
    """A GameState Connect Four 4x4, written with lists and deepcopy: one compiled thread against the Python engine."""
    case = f"GameState {board(bench, '4x4')}"
    ours, theirs = bench.measure("solving", case, threads=1, runs=3), bench.measure("solving", case, engine="python")
    yield speedup(f"{case}: speed over the Python engine", ours, theirs, ("at least", 50))


@job("command")
def _(bench):
    """The whole of `fminimax solve tic-tac-toe`."""
    runs = 1 if bench.quick else 11
    run = bench.measure("command", runs)
    yield row("`fminimax solve tic-tac-toe`", run.seconds, "s", ("under", 0.5), f"median of {runs}")
    yield Row("It imports Numba", "yes" if run.numba else "no", "no", not run.numba)


@job("compiling")
def _(bench):
    """Compiling a small game with an empty cache, and again in a new process."""
    for case in ["tic-tac-toe 3x3", board(bench, "4x4")][: 1 if bench.quick else 2]:
        first, again = (bench.measure("compiling", case, run, cache=case).compiling for run in (1, 2))
        yield row(f"Compiling {case}", first, "s", ("at most", 5))
        yield row("The same from the cache", again, "s", ("at most", round(5 / 3, 2)), f"{again / first:.0%} of that")


def build_kernels(bench):
    """Those of a solve, with cycles and without."""
    bench.measure("solving", "KRK")


@job("auto")
def _(bench):
    """The default engine against the Python engine, on rules that are slow to compile."""
    cases = [("words", 6000), *((name, size) for name in ("slow_to_lower", "slow_in_llvm") for size in (200, 500))]
    if not bench.quick:
        build_kernels(bench)
    for name, size in [("words", 50)] if bench.quick else cases:
        python, auto = (bench.measure("awkward_solving", name, size, engine) for engine in ("python", "auto"))
        if python.answer != auto.answer:
            raise Failed(f"The engines found {python.answer} and {auto.answer}.")
        detail = f"{against(auto, python)}; processor time {auto.cpu:.3g} s against {python.cpu:.3g}; {auto.engine} won"
        yield row(
            f"{name}({size}): time past twice Python's", auto.seconds - 2 * python.seconds, "s", ("at most", 2), detail
        )


@job("outgrowing", LONG)
def _(bench):
    """Compiling Dobutsu shogi, whose states outgrow a sample, for its first 30 million positions."""
    if not bench.quick:
        build_kernels(bench)
    for run, (what, most) in enumerate([("Compiling Dobutsu shogi", 10), ("The same from the cache", 1.5)]):
        found = bench.measure("outgrowing", 1000 if bench.quick else 30_000_000, run)
        detail = f"processor time {found.cpu:.3g} s; the last of it after {found.positions:,} positions"
        yield row(what, found.compiling, "s", ("under", most), detail)


@job("krk")
def _(bench):
    """King and rook against king, which has cycles: the compiled engine against the Python engine."""
    case = "tic-tac-toe 3x3" if bench.quick else "KRK"
    ours, python = bench.measure("solving", case), bench.measure("solving", case, engine="python")
    if ours.positions != python.positions:
        raise Failed(f"The engines found {ours.positions:,} and {python.positions:,} positions.")
    yield speedup(f"{case}: speed over the Python engine", ours, python, ("at least", 30))
    yield bytes_each(case, ours)


def cyclic(bench, case, released=False, **options):
    measure = partial(bench.measure, script="cycles", released=released, cap=2 * HOUR)
    measure("compiling", case := "KRK" if bench.quick else case)
    return measure("solving", case, **options)


def gigabytes(what, run, most=None):
    detail = (
        f"{run.seconds:.3g} s; {run.working / 1e9:.3g} GB of working files" if run.working else f"{run.seconds:.3g} s"
    )
    return row(f"{what}: peak memory", run.peak / 1e9, "GB", most and ("under", most), detail)


@job("cycles", LONG)
def _(bench):
    """Games with cycles of a few million positions. With --release, against the last release."""
    for case in ["KRK"] if bench.quick else ["KBNK", "KQKR", "Quixo 4x4"]:
        ours = cyclic(bench, case, runs=3)
        yield row(case, ours.seconds, "s", detail=f"{ours.positions:,} positions", compiling=ours.compiling)
        yield gigabytes(case, ours)
        if bench.release:
            theirs = cyclic(bench, case, released=True, runs=3)
            yield ratio("Its time over the release's", ours, theirs, ("at most", 0.5))
            target = None if case == "Quixo 4x4" else ("at most", 0.5)
            yield row("Its peak over the release's", ours.peak / theirs.peak, "times", target, in_bytes(theirs.peak))
    yield gigabytes("Quixo 4x4 with a `memory` of 250 MB", cyclic(bench, "Quixo 4x4", memory=250_000_000))


@job("pawns", LONG)
def _(bench):
    """All of king and pawn against king and pawn."""
    yield gigabytes("KPKP", cyclic(bench, "KPKP"), 2)


def dobutsu_rows(bench, most, **options):
    if not bench.quick and shutil.disk_usage(bench.scratch).free < DISK_FOR_DOBUTSU:
        raise Failed(f"It needs {in_bytes(DISK_FOR_DOBUTSU)} of disk. Give another folder with --scratch.")
    run = cyclic(bench, "Dobutsu shogi", **options)
    yield row("Dobutsu shogi", run.seconds, "s", detail=f"{run.saving:.0f} s more to save", compiling=run.compiling)
    yield gigabytes("Dobutsu shogi", run, most)
    yield row("Its file", run.disk / run.positions, "bytes a position", ("under", 1))


@job("dobutsu", NAMED)
def _(bench):
    """All of Dobutsu shogi from plain rules, with a `memory` of 6 GB, checked against Tanaka's counts."""
    return dobutsu_rows(bench, 6, memory=6_000_000_000, save=True)


@job("dobutsu-disk", NAMED)
def _(bench):
    """The same in a `workdir`, with a `memory` of 1.5 GB."""
    return dobutsu_rows(bench, 1.7, memory=1_500_000_000, workdir="work")


def with_dice(bench, case, runs=1):
    measure = partial(bench.measure, script="dice", cap=HOUR)
    measure("compiling", case := "Pig to 10" if bench.quick else case)
    return measure("solving", case, runs=runs)


@job("pig", LONG)
def _(bench):
    """Pig to 20 and to 40 beside OpenSpiel's value iteration, and Pig to 100."""
    for goal in [10] if bench.quick else [20, 40]:
        ours, theirs = with_dice(bench, f"Pig to {goal}", runs=5), bench.measure("openspiel", goal, script="dice")
        what, speed = f"Pig to {goal}: speed over OpenSpiel's", theirs.seconds / ours.seconds
        yield row(what, speed, "times", ("at least", 100), against(ours, theirs), ours.compiling)
    yield gigabytes("Pig to 100", with_dice(bench, "Pig to 100"))


@job("ur", LONG)
def _(bench):
    """The Royal Game of Ur with 4 pieces."""
    yield gigabytes("Ur with 4 pieces", with_dice(bench, "Ur with 4 pieces"), 2)


@job("ur-5", NAMED)
def _(bench):
    """The same with 5 pieces."""
    yield gigabytes("Ur with 5 pieces", with_dice(bench, "Ur with 5 pieces"))


def pons_cases(bench, name, number):
    path = bench.data / name
    if not path.is_file():
        raise Failed(f"{path} is missing. Give the folder of Pons's test sets with --data.")
    cases = [(columns, int(score)) for columns, score in map(str.split, path.read_text().strip().splitlines())]
    if len(cases) < number:
        raise Failed(f"{path} has only {len(cases)} positions of the {number} needed.")
    return cases[:number]


def beside_bitbully(bench, what, cases, targets):
    """Rows for each number of threads in `targets`. BitBully has one thread, and finds the score but no move."""
    if bench.quick:
        cases = sorted(pons_cases(bench, "Test_L2_R2", 1000), key=lambda case: len(case[0]))[-2:]
    theirs = bench.measure("bitbully_proving", cases, cap=HOUR)
    for threads, most in targets.items():
        named = f"{what}, {threads} thread{'s' * (threads > 1)}: time over BitBully's"
        yield ratio(named, bench.measure("proving", cases, "verdict", threads, cap=HOUR), theirs, ("at most", most))
        yield ratio("The same with the best move", bench.measure("proving", cases, "prove", threads, cap=HOUR), theirs)


@job("midgames")
def _(bench):
    """Proving all of Test_L2_R2 on 7x6, beside BitBully."""
    return beside_bitbully(bench, "Test_L2_R2", pons_cases(bench, "Test_L2_R2", 1000), {1: 0.7})


@job("openings", LONG)
def _(bench):
    """Proving the first 100 of Test_L1_R2 on one thread and on two, beside BitBully."""
    return beside_bitbully(bench, "100 of Test_L1_R2", pons_cases(bench, "Test_L1_R2", 100), {1: 0.7, 2: 0.45})


@job("empty-board", LONG)
def _(bench):
    """Proving that 7x6 is won in 41 plies, beside BitBully with no book."""
    return beside_bitbully(bench, "The empty 7x6 board", [("", 1)], {2: 0.5})


def unadvised(bench, name, size, value, **options):
    module = name.removesuffix("_game")
    run = bench.measure("unadvised", f"natural.{module}", name, size, value, cap=HOUR, **options)
    return f"{module.capitalize()} {size[0]}x{size[-1]}", run


@job("ordering")
def _(bench):
    """Proving games that come with no advice: the learned order against the order in which moves are listed."""
    cases = [("domineering", (6, 6), 1, 2), ("hex_game", (4,), 1, 1.5), ("breakthrough", (4, 5), -1, 25)]
    for *case, most in [("hex_game", (3,), 1, 1)] if bench.quick else cases:
        (what, learned), (_, listed) = unadvised(bench, *case), unadvised(bench, *case, learns=False)
        detail = f"{listed.positions / 1e6:.3g} million in the order listed"
        yield row(f"{what}: visits", learned.positions / 1e6, "million", ("at most", most), detail)
        yield ratio("Its time over that in the order listed", learned, listed)


@job("larger-boards", LONG)
def _(bench):
    """Proving the published winners of Domineering 7x7 and Breakthrough 5x5, with no advice."""
    cases = [("domineering", (7, 7), 1), ("breakthrough", (5, 5), -1)]
    for case in [("domineering", (4, 4), 1)] if bench.quick else cases:
        what, run = unadvised(bench, *case)
        yield row(what, run.seconds, "s", None, f"{run.positions:,} visits", run.compiling)


@job("forced-wins", LONG)
def _(bench):
    """Proving wins in games with cycles that are too large to solve quickly."""
    cases = {
        "Gobblet Gobblers": ("natural.gobblet", "gobblet", ()),
        "A pawn that queens at once": ("fminimax.games", "chess_endgame", ("8/1P5p/8/8/8/8/8/K5k1 w",)),
    }
    for what, case in (
        {"Three men's morris": ("fminimax.games", "three_mens_morris", ())} if bench.quick else cases
    ).items():
        run = bench.measure("unadvised", *case, 1)
        detail = f"{run.seconds:.3g} s, {run.positions:,} visits"
        yield row(f"{what}: peak memory", run.peak / 1e9, "GB", ("at most", 1), detail, run.compiling)


@job("search")
def _(bench):
    """search(seconds=0.1) on the empty 7x6 board, beside the alpha-beta of easyAI and OpenSpiel."""
    calls = 3 if bench.quick else 100
    run = bench.measure("searching", 0.1, calls)
    in_time, slowest = sum(seconds <= 0.11 for seconds in run.times), f"slowest {1000 * run.times[-1]:.0f} ms"
    what = "`search(seconds=0.1)` is back within 110 ms"
    yield row(what, 100 * in_time / calls, "% of calls", ("at least", 99), slowest, run.compiling)
    for peer in "easyAI", "OpenSpiel":
        depth = bench.measure(f"{peer.lower()}_searching", 0.1).depth
        yield row(f"Its least depth, against {peer}'s", run.depths[0], "plies", ("over", depth), depths(run))


def depths(run):
    return f"median {median(run.depths):g}, greatest {run.depths[-1]}"


def stored_size(what, size, run, most):
    return row(
        f"{what}: file size a position", size / run.positions, "bytes", most and ("at most", most), in_bytes(size)
    )


@job("storage")
def _(bench):
    """The size of a saved Connect Four 5x5, and opening it and looking positions up, against the same for 4x4."""
    opened = []
    for size, most in ("5x5", 1), ("4x4", None):
        case, path = board(bench, size), bench.scratch / f"{size}.fmx"
        run = bench.measure("solving", case, save=str(path))
        yield stored_size(case, path.stat().st_size, run, most)
        yield row("Saving it: time a position", 1e9 * run.saving / run.positions, "ns", None, f"{run.saving:.3g} s")
        opened.append(bench.measure("opening", case, str(path), 11, 1000 if bench.quick else 1_000_000))
    large, small = opened
    detail = f"{against(large, small)}; the first time in a process, {large.first:.3g} s against {small.first:.3g} s"
    yield row("`load` and one look-up: 5x5 over 4x4", large.seconds / small.seconds, "times", ("at most", 1.5), detail)
    for what, name in ("A further look-up", "single"), ("One in a batch", "batched"):
        ours, theirs = (1e6 * getattr(run, name) for run in opened)
        yield row(f"{what}, at random in 5x5", ours, "µs", None, f"{theirs:.3g} µs in 4x4")


@job("storage-on-disk", LONG)
def _(bench):
    """The size of the file that a solve of Connect Four 5x5 on disk leaves."""
    case = board(bench, "5x5")
    run = bench.measure("solving", case, on_disk=True, cap=HOUR)
    yield stored_size(f"{case} on disk", run.disk, run, 2)


@job("questions")
def _(bench):
    """`arrays`, `lookup`, `export` to Parquet and `summarize`, on a compiled Connect Four 5x4 that was never saved."""
    case = board(bench, "5x4")
    for name, symmetry in (case, False), (f"{case} with symmetry", True):
        for what, verb, least in ("`arrays`", "arrays", 2), ("`lookup`", "lookup", 2), ("`export`", "export", 0.17):
            run = bench.measure("questioning", case, verb, symmetry)
            yield row(f"{name}: {what}", 1000 / each(run), "million a second", ("at least", least), "", run.compiling)
        solve = bench.measure("solving", case, symmetry=symmetry, runs=5)
        report = bench.measure("questioning", case, "summarize", symmetry, runs=3)
        yield ratio(f"{name}: time of `summarize` over the solve's", report, solve, ("at most", 10))


@job("strategies", LONG)
def _(bench):
    """The size of each player's strategy beside the solution's, for tic-tac-toe and Connect Four 6x4."""
    for case in "tic-tac-toe 3x3", board(bench, "6x4"):
        run = bench.measure("planning", case, cap=HOUR)
        for seat, (size, seconds, checked, verifying) in run.seats.items():
            detail = f"of {run.positions:,}, in {seconds:.3g} s; `verify` met {checked:,} in {verifying:.3g} s"
            yield row(f"{case}: the {seat} player's strategy", size, "positions", None, detail)


def on_disk(what, run, gigabytes):
    detail = f"{run.seconds:,.0f} s, {each(run):,.0f} ns a position; "
    detail += f"{in_bytes(run.working)} of working files at most, {in_bytes(run.disk)} left on disk"
    return row(f"{what}: peak memory", run.peak / 1e9, "GB", gigabytes and ("under", gigabytes), detail, run.compiling)


@job("disk", LONG)
def _(bench):
    """Connect Four 6x4 on disk, against the same in memory."""
    case = board(bench, "6x4")
    run = bench.measure("solving", case, on_disk=True, cap=HOUR)
    yield on_disk(f"{case} on disk", run, 1)
    yield ratio("Its time over that in memory", run, bench.measure("solving", case), ("at most", 3))


@job("cluster", LONG)
def _(bench):
    """Connect Four 6x4 on two Dask workers of one thread, against one such worker."""
    case = board(bench, "6x4")
    one, two = (bench.measure("solving", case, on_disk=True, workers=workers, runs=5, cap=HOUR) for workers in (1, 2))
    yield speedup(f"{case}: speed of two workers over one", two, one, ("at least", 1.6))
    yield on_disk("Two workers and their client", two, None)


@job("5x6", NAMED)
def _(bench):
    """Connect Four 5x6 on disk: a billion positions, and about half that with symmetry."""
    free = shutil.disk_usage(bench.scratch).free
    if free < DISK_FOR_5X6 and not bench.quick:
        raise Failed(f"It needs {in_bytes(DISK_FOR_5X6)} of disk, and {in_bytes(free)} is free. Try another --scratch.")
    case = board(bench, "5x6")
    for name, symmetry in (case, False), (f"{case} with symmetry", True):
        run = bench.measure("solving", case, symmetry=symmetry, on_disk=True, memory=3 * 10**9, cap=4 * HOUR)
        yield on_disk(f"{name}, {run.positions:,} positions", run, 4)


@job("memory-access")
def _(bench):
    """One random memory access, beside the compiled fold's time for each move."""
    case, loads = board(bench, "5x4"), 10**4 if bench.quick else 2 * 10**7
    fold, moves = bench.measure("solving", case, threads=1), bench.measure("baseline", case).moves
    sizes = max(fold.grew, 10**6), 10**6 if bench.quick else 10**9
    accesses = [bench.measure("random_access", size, loads).seconds for size in sizes]
    for size, seconds in zip(sizes, accesses, strict=True):
        yield row(f"One dependent load from {in_bytes(size)}", 1e9 * seconds, "ns")
    for threads, run in ("one thread", fold), ("every core", bench.measure("solving", case)):
        detail = f"{moves:,} moves; {run.seconds / moves / accesses[0]:.2f} loads from {in_bytes(sizes[0])}"
        yield row(f"{case} on {threads}: time a move", 1e9 * run.seconds / moves, "ns", None, detail, run.compiling)
