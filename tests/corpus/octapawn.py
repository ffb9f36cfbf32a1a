"""
Octapawn, in the manner of a CS50 problem set: a module of functions that validates its moves.
"""

import copy

from fminimax.adapters import from_mutable

W = "W"
B = "B"
EMPTY = None
SIZE = 4


def initial_state():
    """
    Returns starting state of the game.
    """
    return {"board": [[B] * SIZE, [EMPTY] * SIZE, [EMPTY] * SIZE, [W] * SIZE], "turn": W}


def player(state):
    """
    Returns player who has the next turn.
    """
    return state["turn"]


def actions(state):
    """
    Returns set of all possible actions ((i, j), (k, l)) available on the board.
    """
    board = state["board"]
    possible_actions = set()
    direction = -1 if player(state) == W else 1
    for i, row in enumerate(board):
        for j, cell in enumerate(row):
            if cell != player(state) or i + direction not in range(SIZE):
                continue
            if board[i + direction][j] is EMPTY:
                possible_actions.add(((i, j), (i + direction, j)))
            for side in [j - 1, j + 1]:
                if 0 <= side < SIZE and board[i + direction][side] not in [EMPTY, cell]:
                    possible_actions.add(((i, j), (i + direction, side)))
    return possible_actions


def result(state, action):
    """
    Returns the state that results from making the move.
    """
    if not isinstance(action, tuple) or len(action) != 2:
        raise TypeError("An action must be a pair of squares")
    if terminal(state):
        raise ValueError("Game over.")
    if action not in actions(state):
        raise Exception(f"Invalid action {action} for {player(state)}")

    (i, j), (k, m) = action
    new_state = copy.deepcopy(state)
    new_state["board"][k][m] = new_state["board"][i][j]
    new_state["board"][i][j] = EMPTY
    new_state["turn"] = B if player(state) == W else W
    return new_state


def winner(state):
    """
    Returns the winner of the game, if there is one.
    """
    if W in state["board"][0]:
        return W
    elif B in state["board"][-1]:
        return B
    elif not actions(state):
        return B if player(state) == W else W
    else:
        return None


def terminal(state):
    """
    Returns True if game is over, False otherwise.
    """
    return winner(state) is not None


def utility(state):
    """
    Returns 1 if W has won the game, -1 if B has won, 0 otherwise.
    """
    return {W: 1, B: -1}.get(winner(state), 0)


def outcome(state):
    if terminal(state):
        return utility(state) if player(state) == W else -utility(state)
    return None


game = from_mutable(initial=initial_state(), moves=actions, play=result, outcome=outcome)
