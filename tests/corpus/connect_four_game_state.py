"""Connect Four as a course would have it: a GameState with a list of lists, which copies itself for each move."""

from copy import deepcopy

from fminimax.adapters import GameState, from_state


class ConnectFour(GameState):
    def __init__(self, width=4, height=4):
        self.width, self.height = width, height
        self.board = [[" " for _ in range(width)] for _ in range(height)]
        self.player = "X"

    def get_legal_moves(self):
        return [column for column in range(self.width) if self.board[0][column] == " "]

    def make_move(self, column):
        after = deepcopy(self)
        for row in reversed(range(self.height)):
            if after.board[row][column] == " ":
                after.board[row][column] = self.player
                break
        after.player = "O" if self.player == "X" else "X"
        return after

    def winner(self):
        for row in range(self.height):
            for column in range(self.width):
                piece = self.board[row][column]
                if piece == " ":
                    continue
                for down, across in (0, 1), (1, 0), (1, 1), (1, -1):
                    is_inside = 0 <= row + 3 * down < self.height and 0 <= column + 3 * across < self.width
                    if is_inside and all(self.board[row + k * down][column + k * across] == piece for k in range(1, 4)):
                        return piece
        return None

    def is_terminal(self):
        return self.winner() is not None or not self.get_legal_moves()

    def evaluate(self):
        return {"X": 1, "O": -1}.get(self.winner(), 0)


game = from_state(ConnectFour(2, 4))
