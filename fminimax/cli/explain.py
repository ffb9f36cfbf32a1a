"""`fminimax explain`."""

from pathlib import Path
from typing import Any

import click

from fminimax.cli import display, options
from fminimax.cli.arguments import load_game, load_state
from fminimax.cli.outputs import check_output, write_output
from fminimax.explain import explain, outline


@click.command("explain")
@click.argument("specification", metavar="TREE|GAME")
@options.position
@options.moves
@click.option("--depth", type=click.IntRange(min=0), metavar="N", help="Look this many plies ahead, not to the end.")
@click.option("--minimax", is_flag=True, help="Plain minimax, without pruning.")
@click.option("--strict", is_flag=True, help="Cut only when alpha is greater than beta, and not at a tie.")
@click.option(
    "--root", type=click.Choice(["max", "min"], case_sensitive=False), help="Who moves first; MAX by default."
)
@click.option(
    "--order",
    type=click.Choice(["left", "right", "best"], case_sensitive=False),
    default="left",
    help="Search from left to right (the default), from right to left, or best first.",
)
@click.option("--steps", is_flag=True, help="Tell every step in a sentence.")
@click.option("--svg", type=options.OUTPUT, metavar="FILE", help="Draw the tree in FILE.")
@click.option("--limit", type=options.count, default="200k", metavar="N", help="The most nodes; 200k by default.")
@options.as_json
def command(
    specification: str,
    position: str | None,
    moves: str | None,
    minimax: bool,
    steps: bool,
    svg: Path | None,
    as_json: bool,
    **explaining: Any,
) -> None:
    """Show alpha-beta or minimax at work, step by step.

    TREE is typed or is a file. Values are MAX's, as in textbooks.

    \b
    "[[3,5],[2,9]]"            nested brackets, with or without commas
    "2x2: 3 5 2 9"             the branching of each level, and a row of leaves
    "{A: [B, 7], B: [3, 5]}"   adjacency lists
    "[4, [1/2: 3, 1/2: 6]]"    with a chance node
    """
    game = load_game(specification)
    state = load_state(game, position, moves)
    check_output(svg, ".svg")
    trace = explain(game, state, pruning=not minimax, **explaining)
    if svg:
        write_output(svg, trace.svg())
    if as_json:
        display.print_json(trace.as_json())
        return
    if steps:
        width = len(str(len(trace.steps)))
        click.echo("".join(f"{number:>{width}}. {step.text}\n" for number, step in enumerate(trace.steps, 1)))
    for text, look in outline.lines(trace.nodes, trace.steps, trace.best_nodes):
        click.echo(click.style(text, fg="green" if look == "best" else None, dim=look == "pruned"))
    cuts = [step.text for step in trace.steps if step.kind == "cut"]
    if not steps and 0 < len(cuts) <= 20:
        click.echo("\n" + "\n".join(cuts))
    click.echo("\n" + "\n".join(trace._summary()))
