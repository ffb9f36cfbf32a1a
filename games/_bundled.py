"""The games that the command line and the explorer know by name."""

from collections.abc import Callable, Mapping
from typing import Any

from fminimax import Game, games

_NAMES = """
    tic-tac-toe connect-four nim kalah dots-and-boxes three-mens-morris mu-torere othello checkers chess-endgame dobutsu
    pig ur
"""

BUNDLED: Mapping[str, Callable[..., Game[Any, Any]]] = {
    name: getattr(games, name.replace("-", "_")) for name in _NAMES.split()
}
