"""`fminimax strategy`."""

import json
from pathlib import Path
from typing import Any, Literal

import click

from fminimax import strategy, verify
from fminimax.cli import display, options
from fminimax.cli.arguments import load_game, load_state
from fminimax.cli.outputs import check_output, write_output
from fminimax.cli.solutions import solution_of, solution_options
from fminimax.core.phrases import counted
from fminimax.questions.strategy import check_securable


@click.command("strategy")
@options.game
@options.position
@options.moves
@click.option(
    "--seat",
    type=click.Choice(["first", "second"], case_sensitive=False),
    default="first",
    help="Whose plan it is: the player to move (the default), or the other.",
)
@click.option("--depth", type=click.IntRange(min=1), metavar="N", help="Show this many replies; by default, what fits.")
@click.option("--svg", type=options.OUTPUT, metavar="FILE", help="Draw the plan as boards in FILE.")
@click.option("--out", type=options.OUTPUT, metavar="FILE", help="Write the whole plan to FILE, as JSON.")
@click.option("--verify", "verifying", is_flag=True, help="Play it against every reply, with the plain rules alone.")
@solution_options
@options.as_json
def command(
    specification: str,
    position: str | None,
    moves: str | None,
    seat: Literal["first", "second"],
    depth: int | None,
    svg: Path | None,
    out: Path | None,
    verifying: bool,
    as_json: bool,
    **source: Any,
) -> None:
    """Give a small plan that secures the value, whatever the opponent does."""
    game = load_game(specification)
    check_securable(game)
    state = load_state(game, position, moves)
    check_output(svg, ".svg")
    check_output(out, ".json")
    solution = solution_of(game, state, **source)
    with display.ProgressLine() as progress:
        plan = strategy(solution, state, seat=seat, progress=progress)
        checked = verify(plan, progress=progress) if verifying else None
    record = plan.as_json() if out or as_json else {}
    if svg:
        write_output(svg, plan.svg(depth))
    if out:
        write_output(out, json.dumps(record))
    if as_json:
        display.print_json({"positions": len(solution), "checked": checked, **record})
        return
    symmetry = " up to symmetry" if solution.game.canonical else ""
    click.echo(plan.outline(depth))
    click.echo(f"\nThe strategy has {counted(len(plan), 'position')}{symmetry}, and the solution {len(solution):,}.")
    if checked is not None:
        click.echo(f"It holds against every reply, in all {counted(checked, 'position')} that play can reach.")
    if plan.verdict.value < 0:
        click.echo(f"For the winner's plan, use --seat {'second' if seat == 'first' else 'first'}.")
