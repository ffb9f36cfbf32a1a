"""The games that the command line and the explorer know by name."""

from collections.abc import Callable, Mapping
from types import MappingProxyType
from typing import Any

from fminimax import Game
from fminimax.games.checkers import checkers
from fminimax.games.chess_endgame import chess_endgame
from fminimax.games.connect_four import connect_four
from fminimax.games.dots_and_boxes import dots_and_boxes
from fminimax.games.kalah import kalah
from fminimax.games.mu_torere import mu_torere
from fminimax.games.nim import nim
from fminimax.games.othello import othello
from fminimax.games.three_mens_morris import three_mens_morris
from fminimax.games.tic_tac_toe import tic_tac_toe

BUNDLED: Mapping[str, Callable[..., Game[Any, Any]]] = MappingProxyType(
    {
        "tic-tac-toe": tic_tac_toe,
        "connect-four": connect_four,
        "nim": nim,
        "kalah": kalah,
        "dots-and-boxes": dots_and_boxes,
        "three-mens-morris": three_mens_morris,
        "mu-torere": mu_torere,
        "othello": othello,
        "checkers": checkers,
        "chess-endgame": chess_endgame,
    }
)
