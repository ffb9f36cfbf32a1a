"""`fminimax value`."""

from typing import Any, TypeAlias

import click

from fminimax import CycleError, Game, InputError, LimitError, Proof, Prover, RuleError, Solution, Unsolved
from fminimax.cli import display, options
from fminimax.cli.arguments import load_game, load_state
from fminimax.cli.position_lines import read_line
from fminimax.cli.textfiles import file_name, numbered_lines
from fminimax.core import naming, rules
from fminimax.core.phrases import counted, in_words
from fminimax.core.scores import score_of
from fminimax.results import Engine

_Source: TypeAlias = Prover[Any, Any] | Solution[Any, Any]


@click.command("value")
@options.game
@options.position
@options.moves
@click.option("--file", "path", metavar="POSITIONS", help="Answer one position a line. A dash reads standard input.")
@click.option("--from", "stored", metavar="FILE", help="Read the verdicts from a saved solution.")
@options.trust
@click.option("--seconds", type=options.Seconds(), metavar="S", help="Give up on a proof that takes longer.")
@click.option("--limit", type=options.Count(), metavar="N", help="Give up on a proof that visits more positions.")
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
    seconds: float | None,
    limit: int | None,
    table: int | None,
    engine: Engine,
    threads: int | None,
    as_json: bool,
) -> None:
    """Give the exact value of a position and of each of its moves."""
    if path is not None and (position is not None or moves is not None):
        raise InputError("--file gives the positions, so leave out POSITION and --moves.")
    game, progress = load_game(specification), display.ProgressLine()
    source: _Source
    if stored is None:
        source = Prover(
            game, engine=engine, threads=threads, progress=progress, table_bytes=table, seconds=seconds, limit=limit
        )
    else:
        from fminimax.solution.load import load

        source = load(stored, game, trust=trust)
    if path is None:
        _answer_one(game, source, load_state(game, position, moves), None if moves else position, progress, as_json)
    else:
        _answer_file(game, source, path, progress, as_json)


def _answer_one(
    game: Game[Any, Any], source: _Source, state: Any, text: str | None, progress: display.ProgressLine, as_json: bool
) -> None:
    with progress:
        proof = _proof(source, state)
        verdicts = {naming.move_text(game, state, move): verdict for move, verdict in source.options(state).items()}
    if isinstance(source, Prover):
        display.note_engine(proof.stats)
    if as_json:
        position = naming.position_text(game, state) if text is None else text
        moves = {name: display.verdict_json(verdict) for name, verdict in verdicts.items()}
        move = _move_name(game, state, proof)
        display.print_json({"position": position, **display.verdict_json(proof.verdict), "move": move, "moves": moves})
        return
    display.print_verdict(game, state, proof.verdict)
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
    answered, refused, last = 0, 0, None
    for number, line in numbered_lines(path):
        try:
            if (written := read_line(game, line)) is None:
                continue
            with progress:
                last = _proof(source, written.state)
            move = _move_name(game, written.state, last)
        except (InputError, Unsolved, RuleError, CycleError, LimitError) as error:
            click.echo(f"Line {number}: {error}", err=True)
            refused += 1
            continue
        answered += 1
        if as_json:
            display.print_json({"position": written.text, **display.verdict_json(last.verdict), "move": move})
        else:
            click.echo(f"{written.text}\t{in_words(last.verdict).removeprefix('a ')}\t{move or 'game over'}")
    if last and isinstance(source, Prover):
        display.note_engine(last.stats)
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
