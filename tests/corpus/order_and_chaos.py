"""Order and Chaos, shrunk to 3 by 3. Order moves first, and either player may put an X or an O on any empty square.
Order wins as soon as a row, column or diagonal holds three of the same symbol, whoever placed the last of them.
Chaos wins if the board fills without such a line."""

import itertools

from pyrsistent import PRecord, field, pvector

from fminimax import LOSS, WIN, Game

SYMBOLS = ["X", "O"]
LINES = [[0, 1, 2], [3, 4, 5], [6, 7, 8], [0, 3, 6], [1, 4, 7], [2, 5, 8], [0, 4, 8], [2, 4, 6]]
FLIPS = [
    [0, 1, 2, 3, 4, 5, 6, 7, 8],
    [2, 1, 0, 5, 4, 3, 8, 7, 6],
    [6, 7, 8, 3, 4, 5, 0, 1, 2],
    [8, 7, 6, 5, 4, 3, 2, 1, 0],
]
SWAPPED = {"X": "O", "O": "X", "": ""}


class State(PRecord):
    board = field(mandatory=True)
    turn = field(type=str, mandatory=True)


def moves(state):
    empty = filter(lambda i: not state.board[i], range(len(state.board)))
    return itertools.product(empty, SYMBOLS)


def play(state, move):
    square, symbol = move
    return state.set(board=state.board.set(square, symbol), turn="chaos" if state.turn == "order" else "order")


def winner(board):
    for a, b, c in LINES:
        if board[a] == board[b] == board[c] != "":
            return "order"
    return None if "" in board else "chaos"


def outcome(state):
    if (who := winner(state["board"])) is None:
        return None
    return WIN if who == state["turn"] else LOSS


def canonical(state):
    # Neither flipping the board nor exchanging the symbols changes the game.
    cells = list(state.board)
    swapped = [SWAPPED[cell] for cell in cells]
    best = max([image[i] for i in flip] for image in (cells, swapped) for flip in FLIPS)
    return state.set("board", pvector(best))


game = Game(
    initial=State(board=pvector([""] * 9), turn="order"),
    moves=moves,
    play=play,
    outcome=outcome,
    canonical=canonical,
)
