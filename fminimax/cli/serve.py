"""`fminimax serve`."""

import os
import socket
from pathlib import Path
from urllib.parse import quote

import click

import fminimax
from fminimax import InputError
from fminimax.cli import options
from fminimax.cli.arguments import load_game
from fminimax.control import extras
from fminimax.core import rules
from fminimax.games._bundled import BUNDLED
from fminimax.web.catalogue import Entry


@click.command("serve")
@click.argument("specification", metavar="[GAME]", required=False)
@click.option("--from", "stored", type=click.Path(path_type=Path), metavar="FILE", help="Browse this solution of GAME.")
@options.trust
@click.option("--port", type=click.IntRange(0, 65535), default=8000, help="8000 by default; 0 takes any free port.")
@click.option(
    "--host", default="127.0.0.1", help="The address to listen on. By default only this computer can connect."
)
@click.option("--allow-host", "names", multiple=True, metavar="NAME", help="Also answer to this host name.")
@click.option("--open", "opens", is_flag=True, help="Open the page in a browser.")
def command(
    specification: str | None,
    stored: Path | None,
    trust: bool,
    port: int,
    host: str,
    names: tuple[str, ...],
    opens: bool,
) -> None:
    """Run the alpha-beta calculator and the game explorer, for a browser. GAME joins the bundled games."""
    for module in "starlette", "uvicorn":
        extras.require(module, "web")
    from fminimax.web.server import Server

    if stored and specification is None:
        raise InputError(f"--from needs the game that was solved, as in: fminimax serve GAME --from {stored}")
    own = None if specification is None else _entry(specification.strip(), stored, trust)
    server = Server(own, [host, *names])
    with _listening(host, port) as listener:
        shown = "localhost" if host in ("0.0.0.0", "::") else f"[{host}]" if ":" in host else host
        calculator = f"http://{shown}:{listener.getsockname()[1]}/"
        explorer = f"{calculator}explorer" + (f"?game={quote(own.name, safe=':,')}" if own else "")
        click.echo(f"Calculator: {calculator}\nExplorer:   {explorer}\nCtrl-C stops the server.")
        if opens:
            click.launch(explorer if own else calculator)
        server.run([listener])


def _entry(specification: str, stored: Path | None, trust: bool) -> Entry:
    """A file is named without its folder, which is no business of the page's."""
    game = load_game(specification)
    rules.start(game)
    family = specification.partition(":")[0].lower().replace("_", "-")
    name = "tree" if specification.startswith(("[", "(", "{")) else os.path.basename(specification)
    name = specification if family in BUNDLED else name
    solution = fminimax.load(stored, game, trust=trust) if stored else None
    return Entry(name, name, lambda: game, family if family in BUNDLED else None, solution)


def _listening(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, TypeError) as error:
        number = getattr(error, "errno", None) or 0
        cause = os.strerror(number) if number > 0 else "there is no such address"
        raise InputError(f"Cannot listen on {host}, port {port}: {cause}. Choose another --port or --host.") from None
