"""`fminimax value`."""

from typing import Any

import click

from fminimax import Game, Prover, naming
from fminimax.cli import display, options
from fminimax.cli.loading import load_game, load_state
from fminimax.results import Engine
from fminimax.scores import score_of
from fminimax.wording import in_words


@click.command("value")
@options.game
@options.position
@options.moves
@options.engine
@options.threads
@options.as_json
def command(
    specification: str, position: str | None, moves: str | None, engine: Engine, threads: int | None, as_json: bool
) -> None:
    """Give the exact value of a position and of each of its moves."""
    game = load_game(specification)
    state = load_state(game, position, moves)
    _answer_one(game, state, engine, threads, as_json)


def _answer_one(game: Game[Any, Any], state: Any, engine: Engine, threads: int | None, as_json: bool) -> None:
    with display.progress_display() as progress:
        prover = Prover(game, engine=engine, threads=threads, progress=progress)
        proof = prover.prove(state)
        verdicts = {naming.move_text(game, state, move): verdict for move, verdict in prover.options(state).items()}
    display.note_engine(proof.stats)
    if as_json:
        move = naming.move_text(game, state, proof.move) if verdicts else None
        moves = {name: verdict._asdict() for name, verdict in verdicts.items()}
        position = naming.position_text(game, state)
        display.print_json({"position": position, **proof.verdict._asdict(), "move": move, "moves": moves})
        return
    display.print_verdict(game, state, proof.verdict)
    if verdicts:
        click.echo()
    width = max(map(len, verdicts), default=0)
    for name, verdict in sorted(verdicts.items(), key=lambda item: score_of(*item[1]), reverse=True):
        mark = "  (best)" if verdict == proof.verdict else ""
        click.echo(f"  {name:<{width}}  {in_words(verdict).removeprefix('a ')}{mark}")
