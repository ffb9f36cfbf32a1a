"""`fminimax puzzles`."""

from typing import Any

import click

from fminimax.cli import display, options
from fminimax.cli.arguments import load_game
from fminimax.cli.solutions import solution_of, solution_options
from fminimax.core import naming
from fminimax.core.phrases import counted
from fminimax.questions.puzzles import check_puzzles, hardest


@click.command("puzzles")
@options.game
@click.option("--plies", type=click.IntRange(min=1), metavar="N", help="Take only wins in exactly this many plies.")
@click.option("--count", type=options.count, default="10", metavar="N", help="The most puzzles; 10 by default.")
@solution_options
@options.as_json
def command(specification: str, plies: int | None, count: int, as_json: bool, **source: Any) -> None:
    """List positions in which exactly one move wins, the longest wins first."""
    game = load_game(specification)
    check_puzzles(game, plies)
    solution = solution_of(game, **source)
    with display.ProgressLine() as progress:
        found, is_whole = hardest(solution, plies, count, progress)
    for number, puzzle in enumerate(found, 1):
        position, move = naming.position_text(game, puzzle.state), naming.move_text(game, puzzle.state, puzzle.move)
        route = naming.line_text(game, solution.roots[0], puzzle.route)
        if as_json:
            display.print_json({"position": position, "move": move, **puzzle.verdict._asdict(), "route": route})
            continue
        place = f"after {' '.join(route)}" if route else "at the start"
        click.echo("\n" * (number > 1) + f"Puzzle {number}, {place}:\n")
        display.print_verdict(game, puzzle.state, puzzle.verdict)
        click.echo(f"Only {move} wins.")
    if not is_whole:
        click.echo("The solution is large, so only its opening and a seeded sample of games were searched.", err=True)
    if not found:
        length = f" in {counted(plies, 'ply', 'plies')}" if plies else ""
        click.echo(f"No position was found with exactly one move that wins{length}.", err=as_json)
