"""`fminimax export`."""

import os
from dataclasses import replace
from typing import Any

import click

from fminimax import InputError, load, solve
from fminimax.cli import display, options
from fminimax.cli.arguments import load_game
from fminimax.core.phrases import counted
from fminimax.solution.export import check_destination, export
from fminimax.solution.wording import error_in_words


@click.command("export")
@options.game
@click.argument("out", metavar="OUT.csv|.jsonl|.parquet|.npz")
@click.option("--from", "stored", metavar="FILE", help="Export a saved solution instead of solving.")
@options.trust
@click.option("--no-symmetry", is_flag=True, help="Write a row for each symmetric image.")
@options.engine
@options.threads
@options.as_json
def command(
    specification: str, out: str, stored: str | None, trust: bool, no_symmetry: bool, as_json: bool, **solving: Any
) -> None:
    """Write the value, plies and best moves of every position, or NumPy arrays of states and labels."""
    game = load_game(specification)
    if no_symmetry and stored is None:
        game = replace(game, canonical=None)
    check_destination(out)
    if stored is not None and os.path.realpath(stored) == os.path.realpath(out):
        raise InputError(f"{out} is the solution itself, which would be lost. Export to another name.")
    with display.ProgressLine() as progress:
        if stored is None:
            solution = solve(game, progress=progress, **solving)
        else:
            solution = load(stored, game, trust=trust)
            if no_symmetry and solution.game.canonical:
                raise InputError(
                    f"{stored} was solved up to symmetry, so it holds one position of each class. For every image, "
                    "leave out --from, or save a solution with `fminimax solve --no-symmetry`."
                )
        rows = export(solution, out, progress=progress)
    if stored is None:
        display.note_engine(solution.stats)
    symmetry = solution.game.canonical is not None
    if as_json:
        error = display.error_json(game, solution.stats)
        display.print_json({"path": out, "positions": rows, "symmetry": symmetry, **error})
    else:
        note = " up to symmetry" if symmetry else ""
        click.echo(f"Wrote {counted(rows, 'position')}{note} to {out}.")
        if game.chance:
            click.echo(error_in_words(solution.stats.error))
