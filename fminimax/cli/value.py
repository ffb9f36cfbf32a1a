"""`fminimax value`."""

from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

import click

import fminimax
from fminimax import CycleError, Game, InputError, LimitError, Proof, Prover, RuleError, Solution, Unsolved, Verdict
from fminimax.cli import display, options
from fminimax.cli.arguments import load_game, load_state
from fminimax.cli.position_lines import read_line
from fminimax.cli.textfiles import file_name, numbered_lines
from fminimax.core import naming, rules
from fminimax.core.phrases import counted
from fminimax.solution.wording import Wording, error_in_words, move_notes, odds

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
            verdicts = source.options(state)
    except (LimitError, KeyboardInterrupt):  # the other moves may be far harder to prove than the best
        if not as_json:
            click.echo(f"The best move is {_move_name(game, state, proof)}. Not all the others are proved.")
        raise
    names = {move: naming.move_text(game, state, move) for move in verdicts}
    if as_json:
        moves = {names[move]: verdict._asdict() for move, verdict in verdicts.items()}
        for move, probability in odds(game, state).items():
            moves[names[move]]["probability"] = probability
        position = naming.position_text(game, state) if text is None else text
        display.print_json({**_record(game, state, position, proof), "moves": moves})
        return
    if game.chance and verdicts:
        click.echo(error_in_words(proof.stats.error))
    if verdicts:
        click.echo()
    wording, width = Wording.of(game), max(map(len, names.values()), default=0)
    notes = move_notes(game, state, _best_moves(source, state, proof, verdicts))
    for move, verdict in sorted(verdicts.items(), key=lambda item: item[1].rank, reverse=True):
        note = f"  ({notes[move]})" if move in notes else ""
        click.echo(f"  {names[move]:<{width}}  {wording.brief(verdict)}{note}")


def _answer_file(
    game: Game[Any, Any], source: _Source, path: str, progress: display.ProgressLine, as_json: bool
) -> None:
    """Print each answer as soon as it is known. A bad line costs only itself and the exit status."""
    answered = refused = 0
    wording = Wording.of(game)
    for number, line in numbered_lines(path):
        try:
            if (written := read_line(game, line)) is None:
                continue
            with progress:
                proof = _proof(source, written.state)
            record = _record(game, written.state, written.text, proof)
        except (InputError, Unsolved, RuleError, CycleError, LimitError) as error:
            click.echo(f"Line {number}: {error}", err=True)
            refused += 1
            continue
        answered += 1
        if as_json:
            display.print_json(record)
        else:
            words = wording.position(written.state, proof.verdict).partition(" ")[2]
            move = record["move"] or ("chance" if rules.is_chance(game, written.state) else "game over")
            click.echo(f"{written.text}\t{words}\t{move}")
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


def _best_moves(source: _Source, state: Any, proof: Proof[Any], verdicts: Mapping[Any, Verdict]) -> Sequence[Any]:
    """With chance, equal moves may differ by rounding, and only the solution behind the proof can tell."""
    solution = source._solution if isinstance(source, Prover) else source
    if solution is not None and solution.game.chance:
        return solution.best_moves(state)
    return [move for move, verdict in verdicts.items() if verdict == proof.verdict]


def _record(game: Game[Any, Any], state: Any, position: str, proof: Proof[Any]) -> dict[str, Any]:
    move = _move_name(game, state, proof)
    return {"position": position, **proof.verdict._asdict(), "move": move, **display.error_json(game, proof.stats)}


def _move_name(game: Game[Any, Any], state: Any, proof: Proof[Any]) -> str | None:
    has_choice = rules.outcome(game, state) is None and not rules.is_chance(game, state)
    return naming.move_text(game, state, proof.move) if has_choice else None
