"""`fminimax report`."""

from dataclasses import asdict
from itertools import product
from math import prod
from pathlib import Path
from typing import Any

import click

from fminimax import Game, InputError, summarize
from fminimax.cli import display, options
from fminimax.cli.arguments import load_game
from fminimax.cli.outputs import check_output, write_output
from fminimax.cli.solutions import solution_of, solution_options
from fminimax.core import naming
from fminimax.questions import page, report
from fminimax.questions.report import Variant

_MOST_VARIANTS = 36


@click.command("report")
@options.game
@click.option(
    "--vary",
    multiple=True,
    metavar="NAME=A,B,C",
    help="Compare these values of one of the game's arguments. Repeat it for every combination of several.",
)
@click.option("--html", type=options.OUTPUT, metavar="FILE", help="Write one page with charts to FILE.")
@solution_options
@options.as_json
def command(specification: str, vary: tuple[str, ...], html: Path | None, as_json: bool, **source: Any) -> None:
    """Describe a game: its openings, its depth and branching, and how imperfect players fare."""
    if vary and source["stored"] is not None:
        raise InputError("--from reads the solution of one game, but --vary needs several. Leave one of them out.")
    games = {label: load_game(specification, label) for label in _combinations(vary)}
    check_output(html, ".html")
    variants = [_variant(label, game, source) for label, game in games.items()]
    if html:
        write_output(html, page.html(specification, variants))
    if not as_json:
        click.echo(report.text(variants))
    for variant in variants if as_json else ():
        display.print_json(_record(variant))


def _combinations(vary: tuple[str, ...]) -> list[str]:
    """The arguments of each variant, as in "width=3,height=4"."""
    choices = {}
    for option in vary:
        name, _, listed = (part.strip() for part in option.partition("="))
        values = [value.strip() for value in listed.split(",") if value.strip()]
        if not (name and values) or "=" in listed:
            raise InputError(f"--vary takes one argument and its values, as in width=3,4,5, not {option!r}.")
        if name in choices:
            raise InputError(f"--vary has `{name}` twice. List all its values in one.")
        choices[name] = [f"{name}={value}" for value in values]
    if (count := prod(map(len, choices.values()))) > _MOST_VARIANTS:
        raise InputError(f"--vary makes {count:,} variants, and a report can hold {_MOST_VARIANTS}.")
    return list(map(",".join, product(*choices.values())))


def _variant(label: str, game: Game[Any, Any], source: dict[str, Any]) -> Variant:
    solution = solution_of(game, **source)
    with display.ProgressLine() as progress:
        summary = summarize(solution, progress=progress)
    return Variant(label, solution.game, solution.roots[0], summary, solution.stats.error)


def _record(variant: Variant) -> dict[str, Any]:
    label, game, state, summary, error = variant
    longest = summary.longest_win and summary.longest_win._asdict()
    return {
        "variant": label or None,
        **summary.verdict._asdict(),
        **({"error": error} if game.chance else {}),
        "positions": summary.positions,
        "symmetry": game.canonical is not None,
        "openings": {naming.move_text(game, state, move): each._asdict() for move, each in summary.openings.items()},
        "depths": [depth._asdict() for depth in summary.depths],
        "longest_win": longest and {**longest, "position": naming.position_text(game, summary.longest_win_at)},
        **{name: getattr(summary, name) for name in ("branching", "most_moves", "only_move", "sample")},
        "random_play": asdict(summary.random_play),
        "fallible_play": asdict(summary.fallible_play),
    }
