"""Toads and Frogs on one strip. Toads move right and frogs move left, toads first. An animal either steps onto the
empty square in front of it or hops over one animal of the other kind onto an empty square. Whoever cannot move
loses."""

from fminimax import LOSS, Game

# Whether it is the toads' turn -> the patterns that player may rewrite.
REWRITES = {
    True: [("T_", "_T"), ("TF_", "_FT")],
    False: [("_F", "F_"), ("_TF", "FT_")],
}


def get_moves(state):
    strip, toads_turn = state
    options = []
    for old, new in REWRITES[toads_turn]:
        at = strip.find(old)
        while at != -1:
            options.append((at, new))
            at = strip.find(old, at + 1)
    return options


def do_move(state, move):
    strip, toads_turn = state
    at, new = move
    squares = list(strip)
    squares[at : at + len(new)] = new
    return "".join(squares), not toads_turn


def game_over(state):
    if len(get_moves(state)) == 0:
        return LOSS
    return None


game = Game(initial=("TTTT___FFFF", True), moves=get_moves, play=do_move, outcome=game_over)
