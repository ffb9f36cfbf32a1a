"""Isolation as a textbook `GameState`: queens leave blocked squares behind, and whoever cannot move loses."""

from copy import deepcopy

from fminimax.adapters import GameState, from_state

WIDTH, HEIGHT = 3, 3
RAYS = [(1, 0), (1, -1), (0, -1), (-1, -1), (-1, 0), (-1, 1), (0, 1), (1, 1)]


class IsolationState(GameState):
    def __init__(self):
        self._board = [[0] * HEIGHT for _ in range(WIDTH)]
        self._parity = 0
        self._player_locations = [None, None]

    def get_legal_moves(self):
        return self.liberties(self._player_locations[self._parity])

    def make_move(self, move):
        assert move in self.get_legal_moves(), "Attempted forecast of illegal move"
        child = deepcopy(self)
        child._board[move[0]][move[1]] = 1
        child._player_locations[self._parity] = move
        child._parity ^= 1
        return child

    def is_terminal(self):
        return len(self.get_legal_moves()) == 0

    def evaluate(self):
        if self.is_terminal():
            return float("-inf") if self._parity == 0 else float("inf")
        own, opp = (len(self.liberties(loc)) for loc in self._player_locations)
        return float(own - opp)

    def liberties(self, loc):
        if loc is None:
            return self._get_blank_spaces()
        moves = []
        for dx, dy in RAYS:
            _x, _y = loc
            while 0 <= _x + dx < WIDTH and 0 <= _y + dy < HEIGHT:
                _x, _y = _x + dx, _y + dy
                if self._board[_x][_y]:
                    break
                moves.append((_x, _y))
        return moves

    def _get_blank_spaces(self):
        return [(x, y) for y in range(HEIGHT) for x in range(WIDTH) if self._board[x][y] == 0]


game = from_state(IsolationState())
