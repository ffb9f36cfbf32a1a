"""`fminimax play`."""

import sys
from contextlib import suppress
from typing import Any, NamedTuple

import click

from fminimax import Game, InputError, Proof
from fminimax.cli import display, options
from fminimax.cli.arguments import load_game, load_state
from fminimax.cli.opponent import Opponent
from fminimax.cli.textfiles import numbered_lines
from fminimax.core import naming, rules
from fminimax.core.phrases import counted, in_words
from fminimax.core.scores import Scoring
from fminimax.game import Value

_HELP = "Type a move, or one of: hint, undo, moves, help, quit."


class _Turn(NamedTuple):
    """A position, whether the person is to move in it, and their lead in points so far."""

    state: Any
    yours: bool
    lead: Value = 0


class _Left(Exception):
    """The person has quit, or their input has ended."""


@click.command("play")
@options.game
@options.position
@options.moves
@click.option(
    "--seat",
    type=click.Choice(["first", "second"], case_sensitive=False),
    default="first",
    help="Whether you move first (the default) or second.",
)
@click.option("--seconds", type=options.seconds, default=2.0, metavar="S", help="The time for a move; 2 by default.")
@options.table
@options.engine
@options.threads
def command(
    specification: str, position: str | None, moves: str | None, seat: str, seconds: float, **proving: Any
) -> None:
    """Play against the computer, with hints and undo."""
    game = load_game(specification)
    state = load_state(game, position, moves)
    opponent = Opponent(game, seconds, **proving)
    if rules.outcome(game, state) is None:
        opponent.prepare(state)
        click.echo(_HELP)
    with suppress(_Left):
        _Match(game, opponent, _Turn(state, seat == "first")).run()


class _Match:
    """One game between a person and the computer."""

    def __init__(self, game: Game[Any, Any], opponent: Opponent, turn: _Turn) -> None:
        self.game, self.opponent, self.turn = game, opponent, turn
        self.decisions: list[_Turn] = []  # where the person has moved
        self.lines = numbered_lines("-") if sys.stdin else iter(())

    def run(self) -> None:
        while True:
            endless = self._let_computer_move()
            click.echo("\n" + naming.board_text(self.game, self.turn.state) + "\n")
            outcome = rules.outcome(self.game, self.turn.state)
            if outcome is None and not endless:
                self._let_person_move()
                continue
            if outcome is None:
                click.echo("The computer can move for ever without ending its turn, so no more points are scored.")
            click.echo(click.style(self._result(outcome or 0), bold=True))
            if not self.decisions or self._typed("Type undo, or press Enter to leave: ").lower() not in ("undo", "u"):
                return
            self.turn = self.decisions.pop()

    def _let_computer_move(self) -> bool:
        """Play until its turn or the game ends. True if it only goes round in a circle."""
        seen = set()
        while not self.turn.yours and rules.outcome(self.game, state := self.turn.state) is None:
            if state in seen:
                return True
            seen.add(state)
            found = self.opponent.choose(state)
            basis = "proved" if isinstance(found, Proof) else f"looking {counted(found.depth, 'ply', 'plies')} ahead"
            click.echo(f"The computer plays {naming.move_text(self.game, state, found.move)} ({basis}).")
            self._play(found.move)
        return False

    def _let_person_move(self) -> None:
        """Ask until the position has changed. A move's exact name comes before a command's."""
        game, state = self.game, self.turn.state
        legal = rules.legal_moves(game, state)
        names = [naming.move_text(game, state, move) for move in legal]
        player = naming.player_text(game, state)
        if Scoring.of(game).has_points:
            lead = self.turn.lead
            click.echo(f"You {'lead' if lead > 0 else 'trail'} by {abs(lead)}." if lead else "The points are level.")
        if not (game.notation and game.notation.move):
            click.echo(f"Moves: {naming.shortened(names)}")
        while True:
            text = self._typed(f"Your move ({player}): " if player else "Your move: ")
            match None if text in names else text.lower():
                case "quit" | "exit" | "q":
                    raise _Left
                case "" | "help" | "?":
                    click.echo(_HELP)
                case "moves":
                    click.echo(naming.shortened(names, most=1000))
                case "hint":
                    click.echo(self._hint())
                case "undo" | "u" if not self.decisions:
                    click.echo("You have no move to take back.")
                case "undo" | "u":
                    self.turn = self.decisions.pop()
                    return
                case _:
                    try:
                        move = naming.read_move(game, state, text, legal)
                    except InputError as error:
                        click.echo(error)
                        continue
                    self.decisions.append(self.turn)
                    self._play(move)
                    return

    def _play(self, move: Any) -> None:
        state, yours, lead = self.turn
        edge = rules.edge(self.game, state, move)
        self.turn = _Turn(edge.after, yours == edge.again, lead + (edge.reward if yours else -edge.reward))

    def _hint(self) -> str:
        found = self.opponent.choose(self.turn.state)
        worth = in_words(found.verdict) if isinstance(found, Proof) else display.estimate_in_words(self.game, found)
        points = ", counting only the points still to come" if self.turn.lead else ""
        return f"Try {naming.move_text(self.game, self.turn.state, found.move)}: {worth}{points}."

    def _result(self, outcome: Value) -> str:
        total = self.turn.lead + (outcome if self.turn.yours else -outcome)
        words = in_words(Scoring.of(self.game).verdict((max(total, -total), 0)))
        return f"The game is over: {words}{'' if not total else ' for you' if total > 0 else ' for the computer'}."

    def _typed(self, prompt: str) -> str:
        """One line of input. Off a terminal it is echoed, so that the output reads as the game did."""
        click.echo(prompt, nl=False)
        _, line = next(self.lines, (0, None))
        if line is None:
            click.echo()
            raise _Left
        if not sys.stdin.isatty():
            click.echo(line.strip())
        return line.strip()
