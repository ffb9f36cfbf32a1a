"""`fminimax verify`."""

import click

from fminimax import RuleError, load, verify
from fminimax.cli import display, options
from fminimax.cli.arguments import load_game


@click.command("verify")
@options.game
@click.option("--from", "stored", required=True, metavar="FILE", help="The saved solution to check.")
@options.trust
@click.option("--sample", type=options.count, metavar="N", help="Check only this many positions, drawn from them all.")
@options.as_json
def command(specification: str, stored: str, trust: bool, sample: int | None, as_json: bool) -> None:
    """Check each position of a saved solution with the rules in plain Python. Ends with status 1 if one fails."""
    solution = load(stored, load_game(specification), trust=trust)
    checked = problem = None
    try:
        with display.ProgressLine() as progress:
            checked = verify(solution, sample=sample, progress=progress)
    except RuleError as error:
        problem = str(error)
    if as_json:
        display.print_json({"ok": not problem, "checked": checked, "positions": len(solution), "problem": problem})
    else:
        within = ", to within the solution's error" if solution.stats.error else ""
        follows = f"Each verdict follows from the rules{within}."
        click.echo(problem or f"Checked {checked:,} of {len(solution):,} positions. {follows}")
    if problem:
        click.get_current_context().exit(1)
