"""The solution that a command puts its question to: read with --from, or else solved now."""

from collections.abc import Callable
from typing import Any, TypeVar

import click

from fminimax import Game, Solution, Unsolved, load, solve
from fminimax.cli import display, options
from fminimax.core.naming import position_text
from fminimax.game import INITIAL

F = TypeVar("F", bound=Callable[..., Any])

_OPTIONS = (
    click.option("--from", "stored", metavar="FILE", help="Read a saved solution instead of solving."),
    options.trust,
    options.limit,
    options.memory,
    options.engine,
    options.threads,
)


def solution_options(command: F) -> F:
    """The options that `solution_of` takes."""
    for option in reversed(_OPTIONS):
        command = option(command)
    return command


def solution_of(
    game: Game[Any, Any], state: Any = INITIAL, *, stored: str | None, trust: bool, **solving: Any
) -> Solution[Any, Any]:
    """A solution that has `state`."""
    if stored is None:
        with display.ProgressLine() as progress:
            solution = solve(game, state, progress=progress, **solving)
        display.note_engine(solution.stats)
        return solution
    solution = load(stored, game, trust=trust)
    if state is not INITIAL and state not in solution:
        raise Unsolved(f"{position_text(game, state)} is not in the saved solution. Leave out --from to solve it.")
    return solution
