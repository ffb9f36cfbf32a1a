"""`fminimax solve`."""

from dataclasses import replace

import click

from fminimax import naming, solve
from fminimax.cli import display, options
from fminimax.cli.loading import load_game, load_state
from fminimax.results import Engine


@click.command("solve")
@options.game
@options.position
@options.moves
@click.option("--no-symmetry", is_flag=True, help="Count symmetric positions apart.")
@click.option("--limit", type=options.Quantity(), metavar="N", help="Give up past this many positions.")
@click.option("--memory", type=options.Quantity(), metavar="BYTES", help="The memory to use at most, as in 2GB.")
@options.engine
@options.threads
@options.as_json
def command(
    specification: str,
    position: str | None,
    moves: str | None,
    no_symmetry: bool,
    limit: int | None,
    memory: int | None,
    engine: Engine,
    threads: int | None,
    as_json: bool,
) -> None:
    """Solve every position that can be reached from the start, or from POSITION."""
    game = load_game(specification)
    if no_symmetry:
        game = replace(game, canonical=None)
    state = load_state(game, position, moves)
    with display.progress_display() as progress:
        solution = solve(game, state, limit=limit, engine=engine, threads=threads, progress=progress, memory=memory)
    verdict, stats = solution.verdict, solution.stats
    best = [naming.move_text(game, state, move) for move in solution.best_moves()]
    display.note_engine(stats)
    if as_json:
        work = {key: getattr(stats, key) for key in ("positions", "engine", "seconds", "compile_seconds", "reason")}
        display.print_json({**verdict._asdict(), "best": best, **work})
        return
    display.print_verdict(game, state, verdict)
    if best:
        click.echo(f"Best {'move' if len(best) == 1 else 'moves'}: {naming.shortened(best)}")
    display.print_stats(stats, "positions up to symmetry" if game.canonical else "positions")
