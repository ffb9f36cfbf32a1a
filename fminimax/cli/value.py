"""`fminimax value`."""

from typing import Any, TypeAlias

import click

import fminimax
from fminimax import CycleError, Game, InputError, LimitError, Proof, Prover, RuleError, Solution, Unsolved
from fminimax.cli import display, options
from fminimax.cli.arguments import load_game, load_state
from fminimax.cli.position_lines import read_line
from fminimax.cli.textfiles import file_name, numbered_lines
from fminimax.core import naming, rules
from fminimax.core.phrases import counted, in_words
from fminimax.core.scores import score_of

_Source: TypeAlias = Prover[Any, Any] | Solution[Any, Any]


@click.command("value")
@options.game
@options.position
@options.moves
@click.option("--file", "path", metavar="POSITIONS", help="Answer one position a line. A dash reads standard input.")
@click.option("--from", "stored", metavar="FILE", help="Read the verdicts from a saved solution.")
@options.trust
@click.option("--seconds", type=options.seconds, metavar="S", help="Give up on a proof that takes longer.")
@click.option("--limit", type=options.count, metavar="N", help="Give up on a proof that visits more positions.")
@options.table
@options.engine
@options.threads
@options.as_json
def command(
    specification: str,
    position: str | None,
    moves: str | None,
    path: str | None,
    stored: str | None,
    trust: bool,
    as_json: bool,
    **proving: Any,
) -> None:
    """Give the exact value of a position and of each of its moves."""
    if path is not None and (position is not None or moves is not None):
        raise InputError("--file gives the positions, so leave out POSITION and --moves.")
    game, progress = load_game(specification), display.ProgressLine()
    source: _Source = (
        Prover(game, progress=progress, **proving) if stored is None else fminimax.load(stored, game, trust=trust)
    )
    if path is None:
        _answer_one(game, source, load_state(game, position, moves), None if moves else position, progress, as_json)
    else:
        _answer_file(game, source, path, progress, as_json)


def _answer_one(
    game: Game[Any, Any], source: _Source, state: Any, text: str | None, progress: display.ProgressLine, as_json: bool
) -> None:
    with progress:
        proof = _proof(source, state)
    if not as_json:
        display.print_verdict(game, state, proof.verdict)
    try:
        with progress:
            verdicts = {naming.move_text(game, state, move): each for move, each in source.options(state).items()}
    except (LimitError, KeyboardInterrupt):  # the other moves may be far harder to prove than the best
        if not as_json:
            click.echo(f"The best move is {_move_name(game, state, proof)}. Not all the others are proved.")
        raise
    if as_json:
        position = naming.position_text(game, state) if text is None else text
        moves = {name: verdict._asdict() for name, verdict in verdicts.items()}
        move = _move_name(game, state, proof)
        display.print_json({"position": position, **proof.verdict._asdict(), "move": move, "moves": moves})
        return
    if verdicts:
        click.echo()
    width = max(map(len, verdicts), default=0)
    for name, verdict in sorted(verdicts.items(), key=lambda item: score_of(*item[1]), reverse=True):
        mark = "  (best)" if verdict == proof.verdict else ""
        click.echo(f"  {name:<{width}}  {in_words(verdict).removeprefix('a ')}{mark}")


def _answer_file(
    game: Game[Any, Any], source: _Source, path: str, progress: display.ProgressLine, as_json: bool
) -> None:
    """Print each answer as soon as it is known. A bad line costs only itself and the exit status."""
    answered = refused = 0
    for number, line in numbered_lines(path):
        try:
            if (written := read_line(game, line)) is None:
                continue
            with progress:
                proof = _proof(source, written.state)
            move = _move_name(game, written.state, proof)
        except (InputError, Unsolved, RuleError, CycleError, LimitError) as error:
            click.echo(f"Line {number}: {error}", err=True)
            refused += 1
            continue
        answered += 1
        if as_json:
            display.print_json({"position": written.text, **proof.verdict._asdict(), "move": move})
        else:
            click.echo(f"{written.text}\t{in_words(proof.verdict).removeprefix('a ')}\t{move or 'game over'}")
    if refused:
        raise InputError(f"{file_name(path)}: {counted(refused, 'line')} refused, and {answered:,} answered.")
    if not answered:
        raise InputError(f"There is no position in {file_name(path)}. Write one on each line.")


def _proof(source: _Source, state: Any) -> Proof[Any]:
    if isinstance(source, Prover):
        return source.prove(state)
    if state not in source:
        position = naming.position_text(source.game, state)
        raise Unsolved(f"{position} is not in the saved solution. Leave out --from to prove it.")
    return Proof(source[state], next(iter(source.best_moves(state)), None), source.stats)


def _move_name(game: Game[Any, Any], state: Any, proof: Proof[Any]) -> str | None:
    return None if rules.outcome(game, state) is not None else naming.move_text(game, state, proof.move)
