"""The `fminimax` command."""

import io
import os
import signal
import socket
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib import import_module

import click

from fminimax.errors import FminimaxError

# Each command is the function `command` of the module of its name, loaded when it is asked for.
_COMMANDS = (
    *("games", "solve", "value", "search", "play", "check", "verify"),
    *("strategy", "puzzles", "report", "export", "grade", "explain", "serve"),
)
_SECONDS_TO_TIDY = 0.6  # after Ctrl-C


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return import_module(f"fminimax.cli.{cmd_name}").command if cmd_name in _COMMANDS else None


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(package_name="fminimax")
def commands() -> None:
    """Solve two-player games exactly, from pure Python rules.

    GAME is a bundled name with optional arguments (connect-four:width=5,height=4), a Python file or module
    (rules.py for its `game`, or rules.py:NAME), a tree or graph file (tree.json), or openspiel:NAME.
    """


def main() -> None:
    """Run a command. A user's mistake ends in one message and status 2, and Ctrl-C in status 130."""
    for stream in sys.stdout, sys.stderr:
        if isinstance(stream, io.TextIOWrapper):  # Windows would give a file or pipe a code page that lacks most signs
            stream.reconfigure(encoding=stream.encoding if stream.isatty() else "utf-8", errors="backslashreplace")
    try:
        with _interrupts_enforced():
            sys.exit(commands.main(prog_name="fminimax", standalone_mode=False))
    except click.ClickException as error:
        error.show()
        parameters = error.ctx.command.params if isinstance(error, click.NoSuchOption) and error.ctx else ()
        if any(parameter.name == "position" for parameter in parameters):
            click.echo("A position that starts with a dash goes last, after --, as in: GAME -- POSITION", err=True)
        sys.exit(2)
    except FminimaxError as error:
        click.echo(f"{type(error).__name__}: {error}", err=True)
        sys.exit(2)
    except (click.Abort, KeyboardInterrupt) as interrupt:
        click.echo("Stopped.", err=True)
        with suppress(OSError):
            sys.stdout.flush()
        if isinstance(interrupt.__cause__, EOFError):
            sys.exit(130)
        os._exit(130)  # freeing a large table, object by object, can take many seconds


@contextmanager
def _interrupts_enforced() -> Iterator[None]:
    """End the process soon after Ctrl-C even if the main thread is in native code, where Python cannot raise."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    receiver, sender = socket.socketpair()
    sender.setblocking(False)
    threading.Thread(target=_end_after_interrupt, args=[receiver], daemon=True).start()
    before = signal.set_wakeup_fd(sender.fileno(), warn_on_full_buffer=False)
    try:
        yield
    finally:
        signal.set_wakeup_fd(before)
        sender.close()


def _end_after_interrupt(receiver: socket.socket) -> None:
    with receiver:
        while signals := receiver.recv(64):
            if signal.SIGINT in signals:
                time.sleep(_SECONDS_TO_TIDY)
                show_cursor = b"\x1b[?25h" if os.isatty(2) else b""
                with suppress(OSError):
                    os.write(2, show_cursor + b"\nStopped.\n")
                os._exit(130)
