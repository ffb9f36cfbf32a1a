"""The moves that lead to a position of the compiled engine, which keeps none. They are found again when asked for."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from threading import Lock
from typing import Any

from pyrsistent import plist

from fminimax.core import rules
from fminimax.game import Game


class NoTrail:
    """The trail of a position that has just been unpacked, and of any played from it."""

    def cons(self, move: Any) -> "NoTrail":
        return self


class LateTrail:
    """Stands for the plist `find()`, followed by the moves `since`."""

    def __init__(self, find: Callable[[], Any], since: tuple[Any, ...] = ()) -> None:
        self._find, self._since = find, since

    def cons(self, move: Any) -> "LateTrail":
        return LateTrail(self._find, (*self._since, move))

    @cached_property
    def _moves(self) -> Any:
        return self._find().mcons(self._since)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._moves, name) if not name.startswith("_") else object.__getattribute__(self, name)

    def __getitem__(self, at: Any) -> Any:
        return self._moves[at]

    def __iter__(self) -> Iterator[Any]:
        yield from self._moves

    def __len__(self) -> int:
        return len(self._moves)

    def __eq__(self, other: object) -> bool:
        return bool(self._moves == (other._moves if isinstance(other, LateTrail) else other))

    def __hash__(self) -> int:
        return hash(self._moves)

    def __repr__(self) -> str:
        return repr(self._moves)

    def __reduce__(self) -> Any:
        return plist, (list(self._moves),)


class Finder:
    """Plays a game breadth first from some roots, and then from its start, only as far as it has been asked to."""

    def __init__(self, game: Game[Any, Any], roots: Iterable[Any]) -> None:
        self._game, self._starts, self._lock = game, [[game.initial], list(roots)], Lock()
        self._trails: dict[Any, Any] = {}
        self._pending: deque[Any] = deque()

    def trail(self, position: Any) -> Any:
        """The moves to a position, last first."""
        key = tuple(position._parts())
        with self._lock:
            while key not in self._trails:
                for found in self._next():
                    if (own := tuple(found._parts())) not in self._trails:
                        self._trails[own] = found.trail
                        self._pending.append(found)
            return self._trails[key]

    def _next(self) -> list[Any]:
        if self._pending:
            return [edge.after for edge in rules.legal_edges(self._game, self._pending.popleft(), canonical=True)]
        if not self._starts:
            raise LookupError("no moves lead to this position from the start")
        return [rules.representative(self._game, start) for start in self._starts.pop()]
