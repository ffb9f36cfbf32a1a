"""`fminimax games`, and the one game on its list that another library plays."""

import inspect
from typing import Any

import click

from fminimax import Game, InputError
from fminimax.cli import options
from fminimax.cli.display import print_json
from fminimax.games._bundled import BUNDLED


def chess(
    fen: str = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1", *, history: bool = True
) -> Game[Any, Any]:
    """Full chess, for `search` and `play`. It needs python-chess: pip install chess.

    A position is a FEN or a line of EPD. A move is in standard algebraic notation or UCI's, as in Nf3 or g1f3.
    With history=false there are no rules of 75 moves and fivefold repetition.
    """
    from fminimax.adapters import from_chess

    if not isinstance(history, bool):
        raise InputError(f"`history` must be true or false, not {history!r}.")
    return from_chess(fen, history=history)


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
        for name, factory in {**BUNDLED, "chess": chess}.items()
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
