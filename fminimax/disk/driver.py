"""A solve in a folder, from whatever the folder holds to the stored solution."""

import re
import warnings
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from functools import partial
from pathlib import Path
from typing import Any, NoReturn

import numpy as np

from fminimax.algorithms.audit import audit_table, disagreement
from fminimax.algorithms.cycles import endless_reward
from fminimax.compiler import entry_points
from fminimax.compiler.abi import CYCLE
from fminimax.control.budget import Budget
from fminimax.core import rules
from fminimax.core.naming import brief, move_text
from fminimax.core.scores import Scoring
from fminimax.disk import backtrace, tasks
from fminimax.disk.disk_budget import DiskBudget
from fminimax.disk.journal import Journal
from fminimax.disk.passes import MOST_WAVES, Passes, TooDeep
from fminimax.disk.runner import DEFAULT_MEMORY, Runner
from fminimax.disk.steps import Steps
from fminimax.disk.tasks import DiskJob
from fminimax.disk.work_files import RESUME, VERSION
from fminimax.errors import EngineError, LimitError, RuleError, StorageError
from fminimax.game import Game
from fminimax.native.partitions import PartitionKernels, Trapped
from fminimax.native.program import Program, Widened
from fminimax.native.solver import CompiledSolver
from fminimax.native.sweeps import RewardOnCycle, compile_sweeps
from fminimax.packing.entries import ScoreCodec, Words
from fminimax.packing.table import Table
from fminimax.results import Progress, Stats
from fminimax.solution.mapping import Solution
from fminimax.storage.files import AnyPath, delete, start_flushing
from fminimax.storage.forms import Forms
from fminimax.storage.identity import identity, may_continue
from fminimax.storage.reader import read
from fminimax.storage.stored_scores import Labelled
from fminimax.storage.writer import Stored, write_chunks, write_segments

SOLUTION = "solution.fmx"

_DRAFT = re.compile(re.escape(SOLUTION) + r"\.[0-9a-f]{8}\.part")
_ELSEWHERE = "Nothing in it was changed. Use another folder."


def solve(
    game: Game[Any, Any],
    roots: Sequence[Any],
    workdir: AnyPath,
    client: Any,
    limit: int | None,
    threads: int | None,
    memory: int | None,
    progress: Callable[[Progress], object] | None,
) -> Solution[Any, Any]:
    """Start, resume or just open the solution in `workdir`."""
    folder, budget = Path(workdir).resolve(), DiskBudget(limit, progress, game.stage is not None)
    with Journal(folder) as journal:
        _check_plan(journal, game, roots)
        if is_new := not (folder / SOLUTION).exists():
            try:
                _run(journal, game, roots, budget, threads=threads, memory=memory, client=client)
            except TooDeep:
                _run_in_memory(folder, game, roots, budget, threads, memory)
            except MemoryError:
                raise LimitError(f"Memory ran out. Give a lower `memory`, or fewer threads. {RESUME}") from None
        stored = _opened(folder, game, roots)
        try:
            if is_new:
                audit_table(game, stored.scores, roots[0], {}, budget.seconds)
        except (EngineError, RuleError):
            delete(folder / SOLUTION)
            raise
        finally:
            journal.finish()
    budget.positions = len(stored.scores)
    budget.check_limit()
    return Solution(game, roots, _stats(budget), stored.scores)


def _check_plan(journal: Journal, game: Game[Any, Any], roots: Sequence[Any]) -> None:
    if journal.plan is None:
        return
    if not may_continue(journal.plan["identity"], game):
        raise StorageError(
            f"{journal.folder} holds the unfinished solve of another game: other rules, arguments, `canonical` or "
            f"`stage`. {_ELSEWHERE}"
        )
    if list(map(Forms(game).json_state, journal.plan["roots"])) != list(roots):
        raise StorageError(f"{journal.folder} holds an unfinished solve from other positions. {_ELSEWHERE}")


def _opened(folder: Path, game: Game[Any, Any], roots: Sequence[Any]) -> Stored:
    try:
        stored = read(folder / SOLUTION, game)
    except StorageError as error:
        raise StorageError(
            f"The {SOLUTION} in {folder} does not open with this game. {_ELSEWHERE}\n  {error}"
        ) from error
    if stored.game is not game or stored.assumed or list(stored.roots) != list(roots):
        raise StorageError(
            f"{folder} holds a solution from other positions, without `canonical`, or with `known`. {_ELSEWHERE}"
        )
    return stored


def _run(journal: Journal, game: Game[Any, Any], roots: Sequence[Any], budget: DiskBudget, **running: Any) -> None:
    digests = identity(
        game, staged=game.stage is not None
    )  # as a new process will find the rules, before they have filled any memo
    starts, forms = [rules.representative(game, root) for root in roots], Forms(game)
    stages = [_stage(game, start) if game.stage else 0 for start in starts]
    entry = entry_points.expand_with_stages if game.stage else entry_points.expand
    program = Program(game, entry, starts, Scoring.of(game), lambda *bits: 0, budget)
    if plan := journal.plan:
        program.layout, program.width, program.scale = forms.json_layout(plan["layout"]), plan["width"], plan["scale"]
        program.infinity = plan.get("infinity", 0)
        _remove_drafts(journal.folder)
    is_new = not plan or _must_restart(plan, journal.folder)
    while True:
        native = PartitionKernels.of(program)
        if is_new:
            form = {"layout": forms.layout_json(program.layout), "width": program.width, "scale": program.scale}
            form["infinity"] = program.infinity
            journal.start(form | {"identity": digests, "roots": list(map(forms.state_json, roots))})
        job = DiskJob(journal.prepare(), native, program.layout.bits)
        budget.positions, budget.written, budget.freed = 0, job.parts.size(), 0
        try:
            with ThreadPoolExecutor(1) as deleter, closing(Runner(job, **running)) as runner:
                steps = Steps(job, journal, runner, budget, deleter)
                (passes := Passes(steps, game)).forward(program.entries.keys(starts), stages)
                return _value_and_store(steps, passes, program, roots)
        except RewardOnCycle as found:
            journal.finish()
            raise endless_reward(game, *map(program.entries.state, found.args)) from None
        except Trapped as trap:
            status, key = trap.args
        try:
            trail = backtrace.trail(job, passes.stages, passes.listing, np.array(key, np.uint64))
            _recover(program, status, trail, dict(zip(starts, roots, strict=True)))
        except Widened:
            is_new = True
        except (RuleError, EngineError):  # these rules can never finish the run, and mended ones are another game
            journal.finish()
            raise


def _value_and_store(steps: Steps, passes: Passes, program: Program, roots: Sequence[Any]) -> None:
    """Without tiers, the file grows while the work goes on. It is flushed, which leaves the system's cache to that."""
    job, budget, codec = steps.job, steps.budget, ScoreCodec(passes.step, program.scale, program.infinity)
    heading = steps.journal.folder / SOLUTION, program.game, roots, partial(_stats, budget), program.layout

    def segments() -> Iterator[Labelled]:
        for stage, part in passes.backward(codec):
            budget.poll()
            yield stage, part, len(passes.stages[stage].parts), tasks.sorted_run(job, stage, part, codec)

    if not passes.has_tiers:
        write_segments(*heading, segments(), flush=start_flushing)
        return
    compile_sweeps(program)
    chunks = (tasks.chunk(job, stage, part, codec) for stage, part in list(passes.backward(codec)))
    budget.activity, budget.stage, budget.round, budget.decided = "saving", None, None, None
    write_chunks(*heading, chunks, budget.positions, memory=steps.runner.memory // 2, poll=budget.poll)


def _run_in_memory(
    folder: Path,
    game: Game[Any, Any],
    roots: Sequence[Any],
    budget: DiskBudget,
    threads: int | None,
    memory: int | None,
) -> None:
    """Solve a game that is too deep to list on disk. Such a game is narrow, and likely to be small."""
    own = Budget(budget.limit, memory or DEFAULT_MEMORY, budget.progress)
    try:
        scores = CompiledSolver(game, roots, Table(), threads, own).solve()
    except LimitError as error:
        raise LimitError(
            f"Some positions of one stage are over {MOST_WAVES} moves from the first, which is too deep for a solve on "
            f"disk, so it was tried in memory. {error}"
        ) from None
    budget.positions, budget.compile_seconds = len(scores), budget.compile_seconds + own.compile_seconds
    write_chunks(folder / SOLUTION, game, roots, _stats(budget), scores.layout, scores.chunks(), len(scores))


def _must_restart(plan: dict[str, Any], folder: Path) -> bool:
    """Whether a run's working files are in a layout that this version does not read. If so, warn the caller."""
    if outdated := plan.get("version") != VERSION:
        message = f"The unfinished solve in {folder} was begun by another version of fminimax, so it starts again."
        warnings.warn(message, stacklevel=5)
    return bool(outdated)


def _recover(program: Program, status: int, keys: list[Words], roots: dict[Any, Any]) -> None:
    """`Program.recover` for the last of a trail of keys. `roots` maps a root's state to the caller's."""
    trail = list(map(program.entries.state, keys))
    try:
        if status == CYCLE:
            _blame_stage(program.game, trail[-1])
        program.recover(status, trail[-1])
    except RuleError as error:
        rules.located(error, program.game, roots[trail[0]], trail)
        raise


def _remove_drafts(folder: Path) -> None:
    """Delete the half-written solution of a run that was killed."""
    for path in folder.iterdir():
        if _DRAFT.fullmatch(path.name):
            with suppress(OSError):
                path.unlink()


def _stage(game: Game[Any, Any], state: Any) -> int:
    if not -1 << 63 <= (stage := rules.stage(game, state)) < 1 << 63:
        raise rules.broken(f"`stage` returned {brief(stage)}. It must return an int that fits in 64 bits.", state)
    return stage


def _blame_stage(game: Game[Any, Any], state: Any) -> NoReturn:
    before = _stage(game, state)
    for edge in rules.edges(game, state, canonical=True):
        if (after := _stage(game, edge.after)) < before:
            alike = ", and be the same for symmetric positions" if game.canonical else ""
            raise rules.broken(
                f"`stage` goes from {before} to {after} with the move {move_text(game, state, edge.move)}. "
                f"It must never fall{alike}.",
                state,
            )
    raise disagreement(game, state)


def _stats(budget: DiskBudget) -> Stats:
    return Stats("compiled", budget.positions, budget.seconds, budget.compile_seconds)
