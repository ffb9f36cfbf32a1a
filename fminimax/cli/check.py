"""`fminimax check`."""

import click

from fminimax.cli import options
from fminimax.cli.arguments import load_game
from fminimax.cli.display import print_json
from fminimax.verbs.check import check


@click.command("check")
@options.game
@click.option("--playouts", type=options.count, default=200, metavar="N", help="Random games; 200 by default.")
@click.option("--seed", type=int, default=0, help="Another seed plays other games.")
@options.as_json
def command(specification: str, playouts: int, seed: int, as_json: bool) -> None:
    """Look for mistakes in a game's rules, claims and notation. Ends with status 1 if it finds any."""
    report = check(load_game(specification), playouts=playouts, seed=seed)
    if as_json:
        problems = [
            {"kind": found.kind, "message": found.message, "position": found.position, "line": found.move_names}
            for found in report.problems
        ]
        rest = "notes", "example", "playouts", "positions", "solved", "compiles", "reason", "time_shares"
        print_json({"ok": report.ok, "problems": problems} | {key: getattr(report, key) for key in rest})
    else:
        click.echo(report)
    if not report.ok:
        click.get_current_context().exit(1)
