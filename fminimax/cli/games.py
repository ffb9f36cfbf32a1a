"""`fminimax games`."""

import inspect
from typing import Any

import click

from fminimax.cli import options
from fminimax.cli.display import print_json
from fminimax.games._bundled import BUNDLED


@click.command("games")
@options.as_json
def command(as_json: bool) -> None:
    """List the bundled games, with their arguments and notation."""
    listed: list[dict[str, Any]] = [
        {
            "name": name,
            "arguments": {key: item.default for key, item in inspect.signature(factory).parameters.items()},
            "about": " ".join((inspect.getdoc(factory) or "").split()),
        }
        for name, factory in BUNDLED.items()
    ]
    if as_json:
        print_json({"games": listed})
        return
    for game in listed:
        defaults = ",".join(f"{key}={_typed(value)}" for key, value in game["arguments"].items())
        click.echo(click.style(game["name"], bold=True) + (f":{defaults}" if defaults else ""))
        click.echo(click.wrap_text(game["about"], 100, "    ", "    ") + "\n")


def _typed(value: object) -> str:
    if isinstance(value, tuple):
        return ",".join(map(str, value))
    return str(value).lower() if isinstance(value, bool) else str(value)
