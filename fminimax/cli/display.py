"""How results and progress look in a terminal, and in JSON."""

import json
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from fractions import Fraction
from typing import Any

import click

from fminimax import Game, Progress, Stats, Verdict, memory, naming, rules
from fminimax.watch import SMALL_JOB
from fminimax.wording import in_words, json_number

_QUIET_SECONDS = 0.5


def print_json(record: Mapping[str, Any]) -> None:
    """One line of standard JSON."""
    click.echo(json.dumps(_plain(record)))


def _plain(item: Any) -> Any:
    if isinstance(item, Mapping):
        return {key: _plain(part) for key, part in item.items()}
    if isinstance(item, list | tuple):
        return [_plain(part) for part in item]
    return json_number(item) if isinstance(item, Fraction | float) else item


def print_verdict(game: Game[Any, Any], state: Any, verdict: Verdict) -> None:
    """The board, and its verdict in a sentence."""
    click.echo(naming.board_text(game, state) + "\n")
    player = naming.player_text(game, state)
    if rules.outcome(game, state) is not None:
        subject = f"The game is over. For {player or 'the player whose turn it would be'}"
    else:
        subject = f"{player} to move" if player else "For the player to move"
    points = ", counting only the points still to come" if game.reward and state != game.initial else ""
    click.echo(f"{subject}: {click.style(in_words(verdict), bold=True)}{points}.")


def print_stats(stats: Stats, noun: str = "positions") -> None:
    """The work done, and by which engine."""
    engine = "compiled" if stats.engine == "compiled" else "in Python"
    compiling = f", after {stats.compile_seconds:.1f} s of compiling" if stats.compile_seconds >= 0.05 else ""
    click.echo(f"{stats.positions:,} {noun} in {stats.seconds:.2f} s, {engine}{compiling}.")


def note_engine(stats: Stats) -> None:
    """Say on stderr why a job worth compiling ran in Python."""
    if stats.reason and stats.reason != SMALL_JOB:
        click.echo(f"This ran in Python, which is slower. {stats.reason}", err=True)


@contextmanager
def progress_display() -> Iterator[Callable[[Progress], None] | None]:
    """A `progress` callback that keeps a line on stderr up to date once a job has proved long; None off a terminal."""
    if not sys.stderr.isatty():
        yield None
        return
    with ExitStack() as shown:
        status = None

        def report(progress: Progress) -> None:
            nonlocal status
            if status is None and (progress.seconds >= _QUIET_SECONDS or progress.activity == "compiling"):
                from rich.console import Console

                status = shown.enter_context(Console(stderr=True).status(""))
            if status:
                status.update(_progress_line(progress))

        yield report


def _progress_line(progress: Progress) -> str:
    if progress.activity == "compiling":
        return "Compiling the rules"
    stage = "" if progress.stage is None else f" stage {progress.stage}"
    disk = "" if progress.disk_bytes is None else f", {memory.in_words(progress.disk_bytes)} on disk"
    return f"{progress.activity.capitalize()}{stage}: {progress.positions:,} positions, {progress.seconds:.0f} s{disk}"
