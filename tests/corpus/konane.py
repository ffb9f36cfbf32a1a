"""Konane, on a board that is a dict from squares such as "a1" to stones, with moves such as "a1-c1"."""

from fminimax import LOSS
from fminimax.adapters import from_mutable

FILES = "abcde"
RANKS = "1234"
OTHER = {"black": "white", "white": "black"}


def shift(square, files, ranks):
    return chr(ord(square[0]) + files) + str(int(square[1]) + ranks)


def new_game():
    board = {f + r: "black" if (FILES.index(f) + int(r)) % 2 else "white" for f in FILES for r in RANKS}
    board["c2"] = board["c3"] = ""
    return {"board": board, "to_move": "black"}


def jumps(position):
    board, me = position["board"], position["to_move"]
    found = []
    for square, stone in board.items():
        if stone != me:
            continue
        for df, dr in [(0, 1), (1, 0), (0, -1), (-1, 0)]:
            here = square
            while board.get(shift(here, df, dr)) == OTHER[me] and board.get(shift(here, 2 * df, 2 * dr)) == "":
                here = shift(here, 2 * df, 2 * dr)
                found.append(f"{square}-{here}")
    return sorted(found)


def jump(position, move):
    board = position["board"]
    start, end = move.split("-")
    df = (end[0] > start[0]) - (end[0] < start[0])
    dr = (end[1] > start[1]) - (end[1] < start[1])
    here = start
    while here != end:
        board[here] = ""
        here = shift(here, df, dr)
    board[end] = position["to_move"]
    position["to_move"] = OTHER[position["to_move"]]


game = from_mutable(
    initial=new_game(),
    moves=jumps,
    play=jump,
    outcome=lambda position: None if jumps(position) else LOSS,
)
