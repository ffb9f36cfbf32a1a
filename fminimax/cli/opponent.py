"""The computer's side of `fminimax play`: perfect where it can prove in time, and a timed search elsewhere."""

from contextlib import suppress
from typing import Any

import click

from fminimax import CycleError, EngineError, Estimate, Game, LimitError, Progress, Proof, Prover, search
from fminimax.cli import display
from fminimax.results import Engine

_SECONDS_FOR_A_SMALL_GAME = 0.3  # one that Python proves this soon is not worth compiling


class _OutOfTime(Exception):
    """Cancels a proof."""


class Opponent:
    """Gives half of `seconds` to a proof and, if that fails, half to a search. Compiling is not on the clock."""

    def __init__(
        self, game: Game[Any, Any], seconds: float, engine: Engine, threads: int | None, table_bytes: int | None
    ) -> None:
        self._game, self._seconds, self._asked = game, seconds, engine
        self._threads, self._table_bytes = threads, table_bytes
        self._line = display.ProgressLine()
        self._left = self._reported = 0.0
        self._use("python" if engine == "auto" else engine)

    def prepare(self, state: Any) -> None:
        """Compile now what the game will need, so that no move waits for it."""
        if self._asked == "python" or (self._asked == "auto" and self._proof(state, _SECONDS_FOR_A_SMALL_GAME)):
            return
        click.echo("Compiling the rules, which takes longest the first time.", err=True)
        self._use("compiled")
        try:
            search(self._game, state, depth=1, engine="compiled")
            self._proof(state, 0)
        except EngineError as error:
            self._give_up_compiling(error)

    def choose(self, state: Any) -> Proof[Any] | Estimate[Any]:
        """The move to make in an unfinished position, and what is known of it."""
        try:
            proof = self._proof(state, self._seconds / 2)
            return proof or search(self._game, state, seconds=self._seconds / 2, engine=self._engine)
        except EngineError as error:
            self._give_up_compiling(error)
            return self.choose(state)

    def _proof(self, state: Any, seconds: float) -> Proof[Any] | None:
        self._left, self._reported = seconds, 0.0
        with self._line, suppress(_OutOfTime, LimitError, CycleError):
            return self._prover.prove(state)
        return None

    def _keep_time(self, progress: Progress) -> None:
        self._line(progress)
        if progress.activity == "compiling":
            return
        restarted = progress.seconds < self._reported  # a proof that meets a cycle hands over to a new job
        self._left -= progress.seconds - (0 if restarted else self._reported)
        self._reported = progress.seconds
        if self._left <= 0:
            raise _OutOfTime

    def _use(self, engine: Engine) -> None:
        self._engine = engine
        self._prover = Prover(
            self._game, engine=engine, threads=self._threads, progress=self._keep_time, table_bytes=self._table_bytes
        )

    def _give_up_compiling(self, error: EngineError) -> None:
        if self._asked == "compiled" or self._engine == "python":
            raise error
        click.echo(f"Carrying on in Python, which looks less far ahead. {error}", err=True)
        self._use("python")
