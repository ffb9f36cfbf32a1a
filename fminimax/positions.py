"""Views of a table of positions."""

from collections.abc import Iterator, Mapping, MutableMapping
from itertools import chain
from typing import Any, TypeVar

from fminimax import rules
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
            return self._table[rules.representative(self._game, state)]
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


class Extended(MutableMapping[State, R]):
    """New positions on top of a `base` that is neither copied nor changed. No state may be put in both."""

    def __init__(self, base: Mapping[State, R]) -> None:
        self.added: dict[State, R] = dict(base.added) if isinstance(base, Extended) else {}
        self.base: Mapping[State, R] = base.base if isinstance(base, Extended) else base

    def __getitem__(self, state: State) -> R:
        return self.added[state] if state in self.added else self.base[state]

    def __setitem__(self, state: State, result: R) -> None:
        self.added[state] = result

    def __delitem__(self, state: State) -> None:
        del self.added[state]

    def __iter__(self) -> Iterator[State]:
        return chain(self.added, self.base)

    def __len__(self) -> int:
        return len(self.added) + len(self.base)
