"""Views of a table of positions."""

from collections.abc import Iterator, Mapping
from typing import Any, TypeVar

from fminimax.core import rules
from fminimax.core.frozen import admitted
from fminimax.errors import RuleError, Unsolved
from fminimax.game import Game
from fminimax.notation import State

R = TypeVar("R")


class Positions(Mapping[State, R]):
    """`table` holds one state of each class. Length and iteration count those; any image can be looked up."""

    def __init__(self, game: Game[State, Any], table: Mapping[State, R]) -> None:
        self._game, self._table = game, table

    def __getitem__(self, state: State) -> R:
        try:
            return self._table[rules.representative(self._game, admitted(self._game.initial, state))]
        except (KeyError, TypeError, RuleError) as error:
            raise Unsolved(
                f"{state!r} is not reachable from the positions that were solved. Pass it to `solve` as a root."
            ) from (None if isinstance(error, KeyError) else error)

    def __iter__(self) -> Iterator[State]:
        return iter(self._table)

    def __len__(self) -> int:
        return len(self._table)

    def __repr__(self) -> str:
        return f"<{len(self):,} positions>"
