"""`fminimax grade`."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Any

import click

from fminimax import Game, InputError, Prover, Unsolved, Verdict
from fminimax.cli import display, options
from fminimax.cli.arguments import load_game
from fminimax.cli.decisions import Chosen, read_decisions
from fminimax.cli.textfiles import file_name
from fminimax.core import naming
from fminimax.core.phrases import counted, in_words
from fminimax.core.scores import Scoring
from fminimax.results import Engine
from fminimax.solution.grade import Blunder, Decision, Grade, graded

_REMEMBERED = 1 << 16  # positions, whose moves are not valued again when they come back
_FIGURES = (
    "decisions",
    "optimal_share",
    "critical",
    "critical_optimal_share",
    "value_lost",
    "mean_value_lost",
    "counts_plies",
)


@click.command("grade")
@options.game
@click.argument("path", metavar="DECISIONS.csv")
@click.option("--from", "stored", metavar="FILE", help="Read the verdicts from a saved solution.")
@options.trust
@click.option("--plies", is_flag=True, help="An optimal move must also win fastest, or lose slowest.")
@click.option("--worst", type=click.IntRange(min=0), default=10, metavar="N", help="Blunders to show; 10 by default.")
@options.engine
@options.threads
@options.as_json
def command(
    specification: str,
    path: str,
    stored: str | None,
    trust: bool,
    plies: bool,
    worst: int,
    engine: Engine,
    threads: int | None,
    as_json: bool,
) -> None:
    """Grade a player's moves against perfect play.

    DECISIONS.csv has the columns position and move, in the game's notation. A dash reads standard input.
    """
    game = load_game(specification)
    rows = list(read_decisions(game, path))  # so that a mistake in it comes out before any search
    if not rows:
        raise InputError(f"{file_name(path)} has a header but no decisions.")
    with display.ProgressLine() as progress:
        if stored is None:
            options_of = Prover(game, engine=engine, threads=threads, progress=progress).options
        else:
            from fminimax.solution.load import load

            options_of = load(stored, game, trust=trust).options
        report = graded(game, _decisions(rows, lru_cache(_REMEMBERED)(options_of), path, stored), plies, worst)
    blunders = [_in_notation(game, blunder, rows[blunder.index]) for blunder in report.blunders]
    if as_json:
        display.print_json({key: getattr(report, key) for key in _FIGURES} | {"blunders": blunders})
    else:
        _print(report, blunders, Scoring.of(game).has_plies)


def _decisions(
    rows: Sequence[Chosen], options_of: Callable[[Any], Mapping[Any, Verdict]], path: str, stored: str | None
) -> Iterator[Decision]:
    for row in rows:
        try:
            yield Decision(row.state, options_of(row.state), {row.move: 1})
        except Unsolved:
            raise InputError(
                f"{file_name(path)}, line {row.line}: {row.position!r} is not among the positions in {stored}. "
                "Leave out --from to search each position instead."
            ) from None


def _in_notation(game: Game[Any, Any], blunder: Blunder[Any, Any], row: Chosen) -> dict[str, Any]:
    return {
        "line_number": row.line,
        "position": row.position,
        "move": naming.move_text(game, row.state, row.move),
        "played": display.verdict_json(blunder.played),
        "best_verdict": display.verdict_json(blunder.best_verdict),
        "best": [naming.move_text(game, row.state, move) for move in blunder.best_moves],
        "value_lost": blunder.value_lost,
    }


def _print(report: Grade[Any, Any], blunders: list[dict[str, Any]], has_plies: bool) -> None:
    uncounted = "plies do not count (see --plies)" if has_plies else "this game has no plies to count"
    meaning = "the value and the plies" if report.counts_plies else f"the value; {uncounted}"
    click.echo(f"An optimal move keeps {meaning}.\n")
    share = click.style(f"{report.optimal_share:.2%}", bold=True)
    click.echo(f"Optimal: {share} of {counted(report.decisions, 'move')}")
    if report.critical:
        click.echo(f"Where some move was not optimal: {report.critical_optimal_share:.2%} of {report.critical:,}")
    else:
        click.echo("Every legal move was optimal in all these positions.")
    click.echo(f"Value given away: {report.value_lost} in all, {report.mean_value_lost:.4g} a move")
    if blunders:
        click.echo("\nWorst blunders:")
    for blunder in blunders:
        played, best = (in_words(Verdict(**blunder[key])) for key in ("played", "best_verdict"))
        click.echo(
            f"  line {blunder['line_number']}, {blunder['position'] or 'the start'}: {blunder['move']} is {played}; "
            f"{blunder['best'][0]} is {best}"
        )
