"""A solve in a folder, from whatever the folder holds to the stored solution."""

import re
import warnings
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from numbers import Integral
from pathlib import Path
from typing import Any, NoReturn

import numpy as np

from fminimax import rules
from fminimax.auditing import audit_table, disagreement
from fminimax.compiled.lowering import entries
from fminimax.compiled.program import Program, Stale
from fminimax.compiled.protocol import CYCLE
from fminimax.compiled.staging import Native, Trapped
from fminimax.errors import EngineError, LimitError, RuleError, StorageError
from fminimax.game import Game
from fminimax.layers.crews import Crew
from fminimax.layers.journal import Journal
from fminimax.layers.meter import Meter
from fminimax.layers.parts import RESUME, VERSION
from fminimax.layers.passes import Passes
from fminimax.layers.tasks import Job
from fminimax.naming import brief, move_text
from fminimax.packing.entries import Words
from fminimax.results import Progress, Stats
from fminimax.scores import Scoring
from fminimax.solution import Solution
from fminimax.storage.files import AnyPath, delete
from fminimax.storage.forms import Forms
from fminimax.storage.identity import identity, may_continue
from fminimax.storage.reading import Stored, read
from fminimax.storage.writing import write_segments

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
    budget: int | None,
    progress: Callable[[Progress], object] | None,
) -> Solution[Any, Any]:
    """Start, resume or just open the solution in `workdir`. The game has a `stage`."""
    folder, meter = Path(workdir).resolve(), Meter(limit, progress)
    with Journal(folder) as journal:
        _check_plan(journal, game, roots)
        if is_new := not (folder / SOLUTION).exists():
            try:
                _run(journal, game, roots, meter, lambda job: Crew(job, threads, budget, client))
            except MemoryError:
                raise LimitError(f"Memory ran out. Give a lower `memory`, or fewer threads. {RESUME}") from None
        stored = _opened(folder, game, roots)
        try:
            if is_new:
                audit_table(game, stored.scores, roots[0], {}, meter.seconds)
        except (EngineError, RuleError):
            delete(folder / SOLUTION)
            raise
        finally:
            journal.finish()
    meter.positions = len(stored.scores)
    meter.check_limit()
    return Solution(game, roots, _stats(meter), stored.scores)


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


def _run(
    journal: Journal, game: Game[Any, Any], roots: Sequence[Any], meter: Meter, hire: Callable[[Job], Crew]
) -> None:
    digests = identity(game, staged=True)  # as a new process will find the rules, before they have filled any memo
    starts, forms = [rules.representative(game, root) for root in roots], Forms(game)
    stages = [_stage(game, start) for start in starts]
    program = Program(game, entries.expand_with_stages, starts, Scoring.of(game), lambda *bits: 0, meter)
    if plan := journal.plan:
        program.layout, program.width, program.scale = forms.json_layout(plan["layout"]), plan["width"], plan["scale"]
        _remove_drafts(journal.folder)
    is_new = not plan or _must_restart(plan, journal.folder)
    while True:
        native = Native.of(program)
        if is_new:
            form = {"layout": forms.layout_json(program.layout), "width": program.width, "scale": program.scale}
            journal.start(form | {"identity": digests, "roots": list(map(forms.state_json, roots))})
        job = Job(journal.prepare(), native, program.layout.bits)
        meter.positions, meter.written, meter.freed = 0, job.parts.size(), 0
        try:
            with ThreadPoolExecutor(1) as janitor, hire(job) as crew:
                passes = Passes(job, journal, crew, meter, janitor)
                passes.forward(program.entries.keys(starts), stages)
                segments, stats = passes.backward(program.scale), partial(_stats, meter)
                return write_segments(journal.folder / SOLUTION, game, roots, stats, program.layout, segments)
        except Trapped as trap:
            status, key = trap.args
        try:
            _recover(program, status, passes.trail(np.array(key, np.uint64)), dict(zip(starts, roots, strict=True)))
        except Stale:
            is_new = True
        except (RuleError, EngineError):  # these rules can never finish the run, and mended ones are another game
            journal.finish()
            raise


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
    assert game.stage
    stage = rules.ask("stage", game.stage, state)
    if isinstance(stage, bool) or not isinstance(stage, Integral) or not -1 << 63 <= int(stage) < 1 << 63:
        raise rules.broken(f"`stage` returned {brief(stage)}. It must return an int that fits in 64 bits.", state)
    return int(stage)


def _blame_stage(game: Game[Any, Any], state: Any) -> NoReturn:
    before = _stage(game, state)
    for edge in rules.edges(game, state, canonical=True):
        if (after := _stage(game, edge.after)) <= before:
            alike = ", and be the same for symmetric positions" if game.canonical else ""
            raise rules.broken(
                f"`stage` goes from {before} to {after} with the move {move_text(game, state, edge.move)}. "
                f"It must rise with every move{alike}.",
                state,
            )
    raise disagreement(game, state)


def _stats(meter: Meter) -> Stats:
    return Stats("compiled", meter.positions, meter.seconds, meter.compile_seconds)
