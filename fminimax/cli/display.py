"""How results and progress look in a terminal, and in JSON."""

import json
import sys
from collections.abc import Mapping
from fractions import Fraction
from math import floor, inf
from typing import TYPE_CHECKING, Any, Self

import click

from fminimax import Estimate, Game, Progress, Stats, Verdict
from fminimax.control.engine_choice import PYTHON_WAS_FIRST
from fminimax.control.memory import in_bytes
from fminimax.core import naming
from fminimax.core.phrases import counted, json_number
from fminimax.core.scores import Scoring
from fminimax.solution.wording import Wording

if TYPE_CHECKING:
    from rich.status import Status

_QUIET_SECONDS = 0.5


def print_json(record: Mapping[str, Any]) -> None:
    """One line of standard JSON."""
    click.echo(json.dumps(_plain(record)))


def work_json(stats: Stats) -> dict[str, Any]:
    """The keys for what a job cost."""
    return {key: getattr(stats, key) for key in ("positions", "engine", "seconds", "compile_seconds", "reason")}


def error_json(game: Game[Any, Any], stats: Stats) -> dict[str, float]:
    """The key for the bound on the error, which only a game with `chance` has."""
    return {"error": stats.error} if game.chance else {}


def _plain(item: Any) -> Any:
    if isinstance(item, Mapping):
        return {key: _plain(part) for key, part in item.items()}
    if isinstance(item, list | tuple):
        return [_plain(part) for part in item]
    return json_number(item) if isinstance(item, Fraction | float) else item


def estimate_in_words(game: Game[Any, Any], state: Any, found: Estimate[Any]) -> str:
    """What a search found. Only an exact value is called a win, a loss or a draw."""
    if not found.exact:
        value = f"{float(found.value):+.4g}" if isinstance(found.value, float) or game.chance else str(found.value)
        return f"an estimate of {value if found.value else 0}, looking {counted(found.depth, 'ply', 'plies')} ahead"
    return Wording.of(game).position(state, Scoring.of(game).verdict((found.value, 0)))


def print_verdict(game: Game[Any, Any], state: Any, verdict: Verdict | Estimate[Any]) -> None:
    """The board, and its verdict in a sentence."""
    if isinstance(verdict, Estimate):
        opening, words = f"{Wording.of(game).subject(state, verdict.exact)}: ", estimate_in_words(game, state, verdict)
    else:
        opening, words = Wording.of(game).sentence(state, verdict)
    click.echo(naming.board_text(game, state) + "\n")
    points = ", counting only the points still to come" if Scoring.of(game).has_points and state != game.initial else ""
    click.echo(f"{opening}{click.style(words, bold=True)}{points}.")


def print_stats(stats: Stats, noun: str = "positions") -> None:
    """The work done, and by which engine."""
    engine = "compiled" if stats.engine == "compiled" else "in Python"
    compiling = f", after {stats.compile_seconds:.1f} s of compiling" if stats.compile_seconds >= 0.05 else ""
    click.echo(f"{stats.positions:,} {noun} in {stats.seconds:.2f} s, {engine}{compiling}.")


def note_engine(stats: Stats, is_timed: bool = False) -> None:
    """Say on stderr why a large job ran in Python. The library has already warned of a refusal, unless it was timed."""
    if stats.reason == PYTHON_WAS_FIRST or (is_timed and stats.reason):
        click.echo(f"This ran in Python. {stats.reason}", err=True)


class ProgressLine:
    """A `progress` callback that keeps a line on stderr up to date once a job has proved long, on a terminal only.

    Leaving its `with` block clears the line, which must happen before anything is printed. It can be entered again.
    """

    def __init__(self) -> None:
        self._on_terminal = sys.stderr.isatty()
        self._status: Status | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._status:
            self._status.stop()
            self._status = None

    def __call__(self, progress: Progress) -> None:
        if self._status or progress.seconds >= _QUIET_SECONDS or progress.activity == "compiling":
            self.show(_progress_line(progress))

    def show(self, text: str) -> None:
        """Put `text` on the line now."""
        if self._status:
            self._status.update(text)
        elif self._on_terminal:
            from rich.console import Console

            self._status = Console(stderr=True).status(text)
            self._status.start()


def _progress_line(progress: Progress) -> str:
    if progress.activity == "compiling":
        return "Compiling the rules"
    stage = "" if progress.stage is None else f" stage {progress.stage}"
    disk = "" if progress.disk_bytes is None else f", {in_bytes(progress.disk_bytes)} on disk"
    work = f"{progress.positions:,} positions, {progress.seconds:.0f} s"
    stage += "" if progress.round is None else f", round {progress.round}"
    work += "" if progress.decided is None else f", {floor(1000 * progress.decided) / 10}% decided"
    return f"{progress.activity.capitalize()}{stage}: {work}{disk}{_findings(progress)}"


def _findings(progress: Progress) -> str:
    if progress.bounds is None:
        return ""
    low, high = progress.bounds
    limits = [f"{words} {bound}" for words, bound in (("at least", low), ("at most", high)) if -inf < bound < inf]
    value = f"; the value is {low if low == high else ' and '.join(limits)}" if limits or low == high else ""
    return f"{value}; {progress.settled} of {progress.moves} moves settled"
