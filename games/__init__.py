"""The bundled games. Each is a function that returns a Game, written with the public API alone."""

from collections.abc import Callable, Mapping
from types import MappingProxyType
from typing import Any

from fminimax import Game
from fminimax.games.connect_four import connect_four
from fminimax.games.dots_and_boxes import dots_and_boxes
from fminimax.games.kalah import kalah
from fminimax.games.nim import nim
from fminimax.games.tic_tac_toe import tic_tac_toe
from fminimax.games.trees import read_tree, tree

BUNDLED: Mapping[str, Callable[..., Game[Any, Any]]] = MappingProxyType(
    {
        "tic-tac-toe": tic_tac_toe,
        "connect-four": connect_four,
        "nim": nim,
        "kalah": kalah,
        "dots-and-boxes": dots_and_boxes,
    }
)

__all__ = ["BUNDLED", "connect_four", "dots_and_boxes", "kalah", "nim", "read_tree", "tic_tac_toe", "tree"]
