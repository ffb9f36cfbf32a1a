"""The games that a request may name. Nothing in a request is ever imported, opened or passed to a factory."""

import inspect
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache, partial
from typing import Any

from fminimax import Game, Solution
from fminimax.games._bundled import BUNDLED

# Sizes small enough to solve while one waits, beside each game's own default.
_TITLES: dict[str, list[tuple[str, dict[str, Any]]]] = {
    "tic-tac-toe": [("Tic-tac-toe", {}), ("Three in a row, 4 by 3", {"width": 4})],
    "connect-four": [("Connect Four, 5 by 4", {"width": 5, "height": 4}), ("Connect Four, 7 by 6", {})],
    "nim": [("Nim", {}), ("Nim, misère", {"misere": True})],
    "kalah": [("Kalah, 4 holes of 2 seeds", {"holes": 4, "seeds": 2}), ("Kalah, 6 holes of 4 seeds", {})],
    "dots-and-boxes": [("Dots and boxes, 2 by 2", {}), ("Dots and boxes, 3 by 2", {"width": 3})],
    "three-mens-morris": [("Three men's morris", {})],
    "mu-torere": [("Mu Torere", {})],
    "othello": [("Othello, 4 by 4", {"width": 4, "height": 4}), ("Othello, 8 by 8", {})],
    "checkers": [("Checkers, two kings against one", {"fen": "W:WK10,K14:BK32"}), ("Checkers", {})],
    "chess-endgame": [("Chess, king and rook against king", {})],
    "dobutsu": [("Dobutsu shogi", {})],
    "pig": [("Pig to 20", {"goal": 20}), ("Pig to 100", {})],
    "ur": [("Royal Game of Ur, 2 pieces", {"pieces": 2}), ("Royal Game of Ur, 7 pieces", {})],
}


@dataclass(frozen=True)
class Entry:
    """A game on the menu. `name` is how a request and the command line write it.

    family: the bundled game whose board it is drawn on, if any.
    stored: a solution to browse. Its first root is then the start.
    """

    name: str
    title: str
    make: Callable[[], Game[Any, Any]]
    family: str | None = None
    stored: Solution[Any, Any] | None = field(default=None, compare=False)

    @property
    def about(self) -> str:
        """The rules of a bundled game, in brief, with the value of any argument that they name."""
        paragraphs = (inspect.getdoc(BUNDLED[self.family]) or "").split("\n\n") if self.family else [""]
        text = " ".join(paragraphs[0].split())
        return re.sub(r"`\w+`|\b[b-z]\b", lambda name: str(self.arguments.get(name[0].strip("`"), name[0])), text)

    @property
    def arguments(self) -> dict[str, Any]:
        """What a bundled game was made with, as far as its recipe says."""
        _, recipe, _ = getattr(self.make().outcome, "__recipe__", (None, None, None))
        if not (self.family and isinstance(recipe, partial)):
            return {}
        return inspect.signature(recipe.func).bind_partial(*recipe.args, **recipe.keywords).arguments


def menu(own: Entry | None = None) -> dict[str, Entry]:
    """The user's own game first, and then the bundled ones, by name."""
    entries = {own.name: own} if own else {}
    for family, factory in BUNDLED.items():
        for title, arguments in _TITLES.get(family, [(family, {})]):
            typed = (f"{key}={str(value).lower() if value is True else value}" for key, value in arguments.items())
            name = f"{family}:{','.join(typed)}".rstrip(":")
            entries.setdefault(name, Entry(name, title, cache(partial(factory, **arguments)), family))
    return entries
