"""`fminimax grade`."""

from functools import lru_cache
from itertools import chain, islice
from typing import Any

import click

import fminimax
from fminimax import Game, InputError, Prover, Unsolved, Verdict
from fminimax.cli import display, options
from fminimax.cli.arguments import load_game
from fminimax.cli.decisions import Chosen, read_decisions
from fminimax.cli.textfiles import file_name
from fminimax.core import naming, rules
from fminimax.core.phrases import counted
from fminimax.core.scores import Scoring
from fminimax.solution.grade import Blunder, Decision, Grade, graded
from fminimax.solution.wording import Wording

_REMEMBERED = 1 << 16  # positions, so that the moves of one that is repeated are valued only once
_READ_AHEAD = 500_000  # rows that are read before any search, so that a mistake in them is reported at once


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
    as_json: bool,
    **proving: Any,
) -> None:
    """Grade a player's moves against perfect play.

    DECISIONS.csv has the columns position and move, in the game's notation. A dash reads standard input.
    Moves of chance are left out.
    """
    game = load_game(specification)
    rows = (row for row in read_decisions(game, path) if not rules.is_chance(game, row.state))
    if not (first_rows := list(islice(rows, None if game.chance and stored is None else _READ_AHEAD))):
        problem = "has no decisions. A move of chance is not one" if game.chance else "has a header but no decisions"
        raise InputError(f"{file_name(path)} {problem}.")

    def decision(row: Chosen) -> Decision:
        try:
            return Decision(row, options_of(row.state), {row.move: 1})  # so a blunder's `state` is its whole row
        except Unsolved:
            raise InputError(
                f"{file_name(path)}, line {row.line}: {row.position!r} is not among the positions in {stored}. "
                "Leave out --from to search each position instead."
            ) from None

    with display.ProgressLine() as progress:
        solution = None if stored is None else fminimax.load(stored, game, trust=trust)
        if game.chance and solution is None:  # a `Prover` would solve it anew for one position after another
            states = dict.fromkeys(row.state for row in first_rows)
            solution = fminimax.solve(game, *states, progress=progress, **proving)
        options_of = lru_cache(_REMEMBERED)((solution or Prover(game, progress=progress, **proving)).options)
        error = solution.stats.error if solution else 0
        report = graded(game, map(decision, chain(first_rows, rows)), plies, worst, error)
    blunders = [_in_notation(game, blunder) for blunder in report.blunders]
    if as_json:
        display.print_json(vars(report) | {"blunders": blunders})
    else:
        _print(game, report, blunders)


def _in_notation(game: Game[Any, Any], blunder: Blunder[Chosen, Any]) -> dict[str, Any]:
    row = blunder.state
    return {
        "line_number": row.line,
        "position": row.position,
        "move": naming.move_text(game, row.state, row.move),
        "played": blunder.played._asdict(),
        "best_verdict": blunder.best_verdict._asdict(),
        "best": [naming.move_text(game, row.state, move) for move in blunder.best_moves],
        "value_lost": blunder.value_lost,
    }


def _print(game: Game[Any, Any], report: Grade[Any, Any], blunders: list[dict[str, Any]]) -> None:
    words, has_plies = Wording.of(game).verdict, Scoring.of(game).has_plies
    uncounted = "plies do not count (see --plies)" if has_plies else "this game has no plies to count"
    meaning = "the value and the plies" if report.counts_plies else f"the value; {uncounted}"
    click.echo(f"An optimal move keeps {meaning}.\n")
    share = click.style(f"{report.optimal_share:.2%}", bold=True)
    click.echo(f"Optimal: {share} of {counted(report.decisions, 'move')}")
    if report.critical:
        click.echo(f"Where some move was not optimal: {report.critical_optimal_share:.2%} of {report.critical:,}")
    else:
        click.echo("Every legal move was optimal in all these positions.")
    lost = f"{float(report.value_lost):.6g}" if game.chance else report.value_lost
    click.echo(f"Value given away: {lost} in all, {report.mean_value_lost:.4g} a move")
    if blunders:
        click.echo("\nWorst blunders:")
    for blunder in blunders:
        played, best = (words(Verdict(**blunder[key])) for key in ("played", "best_verdict"))
        click.echo(
            f"  line {blunder['line_number']}, {blunder['position'] or 'the start'}: {blunder['move']} is {played}; "
            f"{blunder['best'][0]} is {best}"
        )
