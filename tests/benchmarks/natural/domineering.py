"""Domineering. Vertical starts, and a player with no move loses."""

from fminimax import LOSS, Game


def domineering(rows=6, cols=6):
    def moves(state):
        free, vertical = state
        dr, dc = (1, 0) if vertical else (0, 1)
        return [((r, c), (r + dr, c + dc)) for r, c in sorted(free) if (r + dr, c + dc) in free]

    def play(state, domino):
        free, vertical = state
        return free - set(domino), not vertical

    cells = frozenset((r, c) for r in range(rows) for c in range(cols))
    return Game(initial=(cells, True), moves=moves, play=play, outcome=lambda state: None if moves(state) else LOSS)
