"""A short Oware, with three houses a side and two seeds in each. A player empties one of their houses and sows the
seeds anticlockwise, skipping that house. If the last seed brings an opposing house to two or three, those seeds are
captured, and so are those of the unbroken run of such houses before it, unless that would take all the opponent
has. An opponent with no seeds must be fed. When the mover has no legal move, or the turns run out, both players keep
the seeds on their own side. The value is the difference in seeds won."""

import dataclasses
from dataclasses import dataclass

from fminimax import Game

HOUSES = 3
SEEDS = 2
TURNS = 12


@dataclass(frozen=True)
class Oware:
    board: tuple[int, ...] = (SEEDS,) * (2 * HOUSES)
    turn: int = 0
    turns_left: int = TURNS

    @property
    def opponent(self) -> int:
        return 1 - self.turn

    @staticmethod
    def houses(player: int) -> range:
        return range(player * HOUSES, (player + 1) * HOUSES)

    def seeds(self, player: int) -> int:
        return sum(self.board[house] for house in self.houses(player))


def moves(state: Oware) -> list[int]:
    playable = [house for house in state.houses(state.turn) if state.board[house] > 0]
    if state.seeds(state.opponent) == 0:
        return [house for house in playable if house % HOUSES + state.board[house] >= HOUSES]
    return playable


def sow(state: Oware, start: int) -> Oware:
    board = list(state.board)
    in_hand, board[start] = board[start], 0
    house = start
    while in_hand:
        house = (house + 1) % len(board)
        if house != start:
            board[house] += 1
            in_hand -= 1

    captured: list[int] = []
    theirs = state.houses(state.opponent)
    while house in theirs and board[house] in (2, 3):
        captured.append(house)
        house -= 1
    if any(board[h] for h in theirs if h not in captured):
        for h in captured:
            board[h] = 0

    return dataclasses.replace(state, board=tuple(board), turn=state.opponent, turns_left=state.turns_left - 1)


def outcome(state: Oware) -> int | None:
    if state.turns_left and moves(state):
        return None
    return state.seeds(state.turn) - state.seeds(state.opponent)


def harvest(before: Oware, house: int, after: Oware) -> int:
    return sum(before.board) - sum(after.board)


game = Game(initial=Oware(), moves=moves, play=sow, outcome=outcome, reward=harvest)
