"""The computer's side of `fminimax play`."""

from typing import Any

import click

from fminimax import Estimate, Game, Proof
from fminimax.cli import display
from fminimax.results import Engine
from fminimax.verbs.adviser import Adviser

_SMALL_GAME_SECONDS = 0.3  # a game that Python proves this soon is not worth compiling
_SOLVING_TURNS = 10  # the moves' worth of time for solving a game with chance, of which only a solve proves anything


class Opponent:
    """An adviser with `seconds` for each move, which tells the person at the terminal what it is waiting for."""

    def __init__(self, game: Game[Any, Any], seconds: float, engine: Engine, **proving: Any) -> None:
        self._seconds, self._engine, self._adviser = seconds, engine, Adviser(game, engine=engine, **proving)
        self._has_chance, self._line = game.chance is not None, display.ProgressLine()

    def prepare(self, state: Any) -> None:
        """Compile now what the game will need, unless it is small. Try to solve a game with chance."""
        if self._has_chance:
            self._solve(state)
        elif self._engine != "python" and not self._is_small(state):
            click.echo("Compiling the rules, which takes longest the first time.", err=True)
            with self._line:
                self._adviser.prepare(state, self._line)

    def choose(self, state: Any) -> Proof[Any] | Estimate[Any]:
        """The move to make in an unfinished position, and what is known of it."""
        with self._line:
            return self._adviser.choose(state, self._seconds, self._line)

    def _is_small(self, state: Any) -> bool:
        adviser = self._adviser
        return self._engine == "auto" and adviser.attempt(adviser.prove, state, _SMALL_GAME_SECONDS, None) is not None

    def _solve(self, state: Any) -> None:
        seconds = _SOLVING_TURNS * self._seconds
        click.echo(f"Solving the game first, for up to {seconds:g} s besides compiling.", err=True)
        with self._line:
            self._adviser.attempt(self._adviser.verdict, state, seconds, self._line)
