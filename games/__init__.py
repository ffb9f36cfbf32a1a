"""The bundled games. Each is a function that returns a Game, written with the public API alone."""

from fminimax.games.checkers import checkers
from fminimax.games.chess_endgame import chess_endgame
from fminimax.games.connect_four import connect_four
from fminimax.games.dobutsu import dobutsu
from fminimax.games.dots_and_boxes import dots_and_boxes
from fminimax.games.graphs import graph
from fminimax.games.kalah import kalah
from fminimax.games.mu_torere import mu_torere
from fminimax.games.nim import nim
from fminimax.games.othello import othello
from fminimax.games.pig import pig
from fminimax.games.three_mens_morris import three_mens_morris
from fminimax.games.tic_tac_toe import tic_tac_toe
from fminimax.games.trees import tree
from fminimax.games.ur import ur

__all__ = [
    "checkers",
    "chess_endgame",
    "connect_four",
    "dobutsu",
    "dots_and_boxes",
    "graph",
    "kalah",
    "mu_torere",
    "nim",
    "othello",
    "pig",
    "three_mens_morris",
    "tic_tac_toe",
    "tree",
    "ur",
]
