"""The computer's side of `fminimax play`."""

from typing import Any

import click

from fminimax import Estimate, Game, Proof
from fminimax.cli import display
from fminimax.results import Engine
from fminimax.verbs.adviser import Adviser

_SMALL_GAME_SECONDS = 0.3  # a game that Python proves this soon is not worth compiling


class Opponent:
    """An adviser with `seconds` for each move, which tells the person at the terminal what it is waiting for."""

    def __init__(self, game: Game[Any, Any], seconds: float, engine: Engine, **proving: Any) -> None:
        self._seconds, self._engine, self._adviser = seconds, engine, Adviser(game, engine=engine, **proving)
        self._line = display.ProgressLine()

    def prepare(self, state: Any) -> None:
        """Compile now what the game will need, unless it is small."""
        adviser = self._adviser
        if self._engine == "python":
            return
        if self._engine == "auto" and adviser.attempt(adviser.prove, state, _SMALL_GAME_SECONDS, None) is not None:
            return
        click.echo("Compiling the rules, which takes longest the first time.", err=True)
        with self._line:
            adviser.prepare(state, self._line)

    def choose(self, state: Any) -> Proof[Any] | Estimate[Any]:
        """The move to make in an unfinished position, and what is known of it."""
        with self._line:
            return self._adviser.choose(state, self._seconds, self._line)
