"""Kalah with three pits a side, by a functional programmer who reaches for toolz and pyrsistent."""

from functools import partial, reduce
from itertools import cycle
from operator import add

from pyrsistent import PRecord, field, pvector
from toolz import compose, curry, drop, frequencies, last, pipe, take
from toolz.curried import filter, map

from fminimax import Game

PITS = 3
STORE = "store"
TRACK = (*(("mine", i) for i in range(PITS)), (STORE, 0), *(("theirs", i) for i in range(PITS)))


class Board(PRecord):
    mine = field()
    theirs = field()


def path(board, pit):
    return pipe(TRACK, cycle, partial(drop, pit + 1), partial(take, board.mine[pit]), tuple)


def drop_seed(board, place):
    side, _ = place
    return board if side == STORE else board.transform(place, partial(add, 1))


def sow(board, pit):
    return reduce(drop_seed, path(board, pit), board.transform(["mine", pit], 0))


@curry
def capture(place, board):
    side, i = place
    if side == "mine" and board.mine[i] == 1 and board.theirs[PITS - 1 - i]:
        return board.set(mine=board.mine.set(i, 0), theirs=board.theirs.set(PITS - 1 - i, 0))
    return board


def flip(board):
    return Board(mine=board.theirs, theirs=board.mine)


def again(board, pit, after=None):
    return last(path(board, pit))[0] == STORE


def play(board, pit):
    sown = pipe(sow(board, pit), capture(last(path(board, pit))))
    return sown if again(board, pit) else flip(sown)


seeds = compose(sum, map(sum), lambda board: board.values())


def outcome(board):
    if frequencies(board.mine).get(0, 0) == PITS or not any(board.theirs):
        return sum(board.mine) - sum(board.theirs)
    return None


game = Game(
    initial=Board(mine=pvector([3] * PITS), theirs=pvector([3] * PITS)),
    moves=lambda board: pipe(range(PITS), filter(lambda pit: board.mine[pit] > 0), list),
    play=play,
    outcome=outcome,
    again=again,
    reward=lambda board, pit, after: seeds(board) - seeds(after),
)
