"""`fminimax search`."""

from typing import Any

import click

from fminimax import InputError, deepen, search
from fminimax.cli import display, options
from fminimax.cli.arguments import load_game, load_state
from fminimax.core import naming
from fminimax.core.phrases import counted


@click.command("search")
@options.game
@options.position
@options.moves
@click.option("--depth", type=click.IntRange(min=0), metavar="N", help="Look this many plies ahead.")
@click.option("--seconds", type=options.seconds, metavar="S", help="Look ever deeper for this long.")
@options.engine
@options.as_json
def command(
    specification: str, position: str | None, moves: str | None, seconds: float | None, as_json: bool, **searching: Any
) -> None:
    """Find a good move by looking ahead, in a game too big to prove."""
    if searching["depth"] is None and seconds is None:
        raise InputError("Say how far to search, with --depth N or --seconds S. For the exact value, use `value`.")
    game = load_game(specification)
    state = load_state(game, position, moves)
    with display.ProgressLine() as progress:
        progress.show("Compiling the rules, then searching" if searching["engine"] == "compiled" else "Searching")
        if seconds is None:
            found = search(game, state, **searching)
        else:
            for found in deepen(game, state, seconds=seconds, **searching):
                progress.show(f"Searching: depth {found.depth} took {found.stats.positions:,} positions")
    line, stats = naming.line_text(game, state, found.line), found.stats
    display.note_engine(stats, is_timed=seconds is not None)
    if as_json:
        answer = {"value": found.value, "move": line[0] if line else None, "line": line}
        pruning = {"cutoffs": stats.cutoffs, "table_hits": stats.table_hits, "deepest": stats.deepest}
        display.print_json(
            {**answer, "depth": found.depth, "exact": found.exact, **display.work_json(stats), **pruning}
        )
        return
    display.print_verdict(game, state, found)
    if line:
        click.echo(f"Best move: {line[0]}\nLine: {naming.shortened(line)}")
    display.print_stats(stats)
    work = f"{counted(stats.cutoffs, 'cut-off')}, {counted(stats.table_hits, 'table hit')}"
    click.echo(f"Depth {found.depth}, {'exact' if found.exact else 'not exact'}; {work}.")
