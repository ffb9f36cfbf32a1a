"""`fminimax play`."""

import sys
from collections import Counter
from contextlib import suppress
from random import Random
from typing import Any, NamedTuple

import click

from fminimax import Game, InputError, Proof
from fminimax.cli import display, options
from fminimax.cli.arguments import load_game, load_state
from fminimax.cli.opponent import Opponent
from fminimax.cli.textfiles import numbered_lines
from fminimax.core import naming, rules
from fminimax.core.phrases import counted
from fminimax.core.scores import Scoring
from fminimax.game import Value
from fminimax.solution.wording import Wording, number_text

_HELP = "Type a move, or one of: hint, undo, moves, help, quit."
_MOST_RETURNS = 1000  # to one position, by chance, before the person has a choice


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
@click.option("--seed", type=int, metavar="N", help="With chance, the same seed gives the same dice.")
@options.table
@options.engine
@options.threads
def command(
    specification: str,
    position: str | None,
    moves: str | None,
    seat: str,
    seconds: float,
    seed: int | None,
    **proving: Any,
) -> None:
    """Play against the computer, with hints and undo."""
    game = load_game(specification)
    state = load_state(game, position, moves)
    opponent = Opponent(game, seconds, **proving)
    if rules.outcome(game, state) is None:
        opponent.prepare(state)
        click.echo(_HELP)
    with suppress(_Left):
        _Match(game, opponent, _Turn(state, seat == "first"), Random(seed)).run()


class _Match:
    """One game between a person and the computer."""

    def __init__(self, game: Game[Any, Any], opponent: Opponent, turn: _Turn, dice: Random) -> None:
        self.game, self.opponent, self.turn, self.dice = game, opponent, turn, dice
        self.wording = Wording.of(game)
        self.decisions: list[_Turn] = []  # where the person has moved
        self.lines = numbered_lines("-") if sys.stdin else iter(())

    def run(self) -> None:
        while True:
            endless = self._let_others_move()
            click.echo("\n" + naming.board_text(self.game, self.turn.state) + "\n")
            outcome = rules.outcome(self.game, self.turn.state)
            if outcome is None and not endless:
                self._let_person_move()
                continue
            if outcome is None and self.game.chance:
                click.echo(f"Play has been here {_MOST_RETURNS:,} times with no choice for you, so it is stopped.")
            elif outcome is None:
                click.echo("The computer can move for ever without ending its turn, so no more points are scored.")
            click.echo(click.style(self._result(outcome or 0), bold=True))
            if not self.decisions or self._typed("Type undo, or press Enter to leave: ").lower() not in ("undo", "u"):
                return
            self.turn = self.decisions.pop()

    def _let_others_move(self) -> bool:
        """Play for the computer and for chance, until the person chooses or the game ends. True if play goes round."""
        visits = Counter[Any]()
        while rules.outcome(self.game, state := self.turn.state) is None:
            odds = rules.chances(self.game, state)
            if self.turn.yours and not odds:
                break
            if visits[state] == (_MOST_RETURNS if self.game.chance else 1):
                return True
            visits[state] += 1
            self._play(self._roll(odds) if odds else self._computers_move())
        return False

    def _roll(self, odds: list[tuple[Any, Value]]) -> Any:
        [move] = self.dice.choices([move for move, _ in odds], [float(probability) for _, probability in odds])
        name = naming.move_text(self.game, self.turn.state, move)
        click.echo(f"Chance gives {'you' if self.turn.yours else 'the computer'} {name}.")
        return move

    def _computers_move(self) -> Any:
        state = self.turn.state
        if self.game.chance and len(legal := rules.first_moves(self.game, state, 2)) == 1:
            move, basis = legal[0], "its only move"
        else:
            found = self.opponent.choose(state)
            move = found.move
            basis = "proved" if isinstance(found, Proof) else f"looking {counted(found.depth, 'ply', 'plies')} ahead"
        click.echo(f"The computer plays {naming.move_text(self.game, state, move)} ({basis}).")
        return move

    def _let_person_move(self) -> None:
        """Ask until the position has changed. A move's exact name comes before a command's."""
        game, state = self.game, self.turn.state
        legal = rules.legal_moves(game, state)
        names = [naming.move_text(game, state, move) for move in legal]
        player = naming.player_text(game, state)
        lead = self.turn.lead
        if Scoring.of(game).has_points and self.wording.has_one_player:
            click.echo(f"Your score is {number_text(lead)}.")
        elif Scoring.of(game).has_points:
            click.echo(f"You {'lead' if lead > 0 else 'trail'} by {abs(lead)}." if lead else "The points are level.")
        if game.chance or not (game.notation and game.notation.move):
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
        found = self.opponent.choose(state := self.turn.state)
        if isinstance(found, Proof):
            worth = self.wording.verdict(found.verdict)
        else:
            worth = display.estimate_in_words(self.game, state, found)
        points = ", counting only the points still to come" if self.turn.lead else ""
        return f"Try {naming.move_text(self.game, state, found.move)}: {worth}{points}."

    def _result(self, outcome: Value) -> str:
        total = self.turn.lead + (outcome if self.turn.yours else -outcome)
        if self.wording.has_one_player:
            return f"The game is over: {self.wording.ending(total if self.turn.yours else -total)}."
        words = self.wording.ending(max(total, -total))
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
