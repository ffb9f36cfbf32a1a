"""`fminimax solve`."""

from contextlib import nullcontext
from dataclasses import replace
from typing import Any

import click

from fminimax import InputError, solve
from fminimax.algorithms.chance import TOLERANCE
from fminimax.cli import display, options
from fminimax.cli.arguments import load_game, load_state
from fminimax.cli.clusters import client_of
from fminimax.core import naming
from fminimax.solution.wording import error_in_words
from fminimax.storage.files import check_writable


@click.command("solve")
@options.game
@options.position
@options.moves
@click.option("--out", metavar="FILE", help="Save the solution, for --from.")
@click.option("--no-symmetry", is_flag=True, help="Count symmetric positions apart.")
@click.option(
    "--tolerance",
    type=click.FloatRange(min=0, min_open=True),
    default=TOLERANCE,
    metavar="X",
    help="With chance, the most by which a value may be off; 1e-9 by default.",
)
@options.limit
@options.memory
@click.option("--workdir", metavar="DIR", help="Solve on disk in this folder, and resume what is there.")
@click.option("--cluster", metavar="ADDRESS|local", help="Share the work in --workdir among Dask workers.")
@options.engine
@click.option(
    "--threads",
    type=click.IntRange(min=1),
    help="Threads to use or, with --cluster local, workers to start; one for each core by default.",
)
@options.as_json
def command(
    specification: str,
    position: str | None,
    moves: str | None,
    out: str | None,
    no_symmetry: bool,
    cluster: str | None,
    as_json: bool,
    **solving: Any,
) -> None:
    """Solve every position that can be reached from the start, or from POSITION."""
    if cluster is not None and solving["workdir"] is None:
        raise InputError("--cluster needs --workdir, a folder that all the workers can reach.")
    game = load_game(specification)
    if no_symmetry:
        game = replace(game, canonical=None)
    state = load_state(game, position, moves)
    if out is not None:
        check_writable(out)
    with display.ProgressLine() as progress:
        with nullcontext() if cluster is None else client_of(cluster, solving["threads"]) as client:
            solution = solve(game, state, progress=progress, client=client, **solving)
        if out is not None:
            progress.show("Saving")
            solution.save(out)
    verdict, stats = solution.verdict, solution.stats
    best = [naming.move_text(game, state, move) for move in solution.best_moves()]
    display.note_engine(stats)
    if as_json:
        display.print_json(
            {**verdict._asdict(), "best": best, **display.error_json(game, stats), **display.work_json(stats)}
        )
        return
    display.print_verdict(game, state, verdict)
    if best:
        click.echo(f"Best {'move' if len(best) == 1 else 'moves'}: {naming.shortened(best)}")
    if game.chance:
        click.echo(error_in_words(stats.error))
    display.print_stats(stats, "positions up to symmetry" if game.canonical else "positions")
    if out is not None:
        click.echo(f"Saved to {out}.")
