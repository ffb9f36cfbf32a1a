"""Plain recursions for the questions to a solution. Like the oracle, they share no code with the library."""

from collections import Counter
from fractions import Fraction
from functools import cache

from support import oracle


def image(game, state):
    return game.canonical(state) if game.canonical else state


def worths(game, truth, state):
    """{move: its value for the player who makes it}"""
    if game.outcome(state) is not None:
        return {}
    return {move: reward + sign * truth[after][0] for move, after, sign, reward in oracle.steps(game, state)}


def depths(game, *roots):
    """{state: the fewest plies that reach it or an image of it}, with one state of each class."""
    found, level = {}, roots or [game.initial]
    graph, plies = oracle.reachable(game, *roots), 0
    while level := {image(game, state): state for state in level if image(game, state) not in found}:
        found |= {key: (state, plies) for key, state in level.items()}
        level, plies = [after for state in level.values() for _, after, _, _ in graph[state]], plies + 1
    return dict(found.values())


def chances(game, truth, state, errs):
    """{move: its probability} for a random player, or for one who `errs` one time in ten."""
    options, (value, _, best) = worths(game, truth, state), truth[state]
    if not errs:
        return {move: Fraction(1, len(options)) for move in options}
    wrong = [move for move in options if options[move] != value]
    right = Fraction(9, 10) if wrong else Fraction(1)
    return {move: right / len(best) for move in best} | {move: (1 - right) / len(wrong) for move in wrong}


def results(game, truth, errs, plies=None):
    """The first player's chances of a win, a draw and a loss, within so many plies."""

    @cache
    def totals(state, left):
        if game.outcome(state) is not None:
            return {game.outcome(state): 1}
        found, odds = Counter(), chances(game, truth, state, errs)
        for move, after, sign, reward in oracle.steps(game, state) if left != 0 else ():
            for total, chance in totals(after, left and left - 1).items():
                found[reward + sign * total] += (float if plies else Fraction)(odds.get(move, 0)) * chance
        return found

    ends = totals(game.initial, plies).items()
    return [sum(chance for total, chance in ends if (total > 0) - (total < 0) == sign) for sign in (1, 0, -1)]


def turns(game, plan, state, is_own):
    """Every (state, whether the plan's player is to move) that play can reach."""
    found, pending = set(), [(state, is_own)]
    while pending:
        if (turn := pending.pop()) not in found:
            found.add(turn)
            if game.outcome(turn[0]) is None:
                steps = [step for step in oracle.steps(game, turn[0]) if not turn[1] or step[0] == plan[turn[0]]]
                pending += [(after, turn[1] == (sign > 0)) for _, after, sign, _ in steps]
    return found


def held_to(game, plan, state, is_own):
    """The (value, plies) that the best opponent leaves the plan's player: the oracle's, on the game of the plan."""
    fixed = type(game)(
        initial=(state, is_own),
        moves=lambda turn: [plan[turn[0]]] if turn[1] else game.moves(turn[0]),
        play=lambda turn, move: next(
            (after, turn[1] == (sign > 0)) for own, after, sign, _ in oracle.steps(game, turn[0]) if own == move
        ),
        outcome=lambda turn: game.outcome(turn[0]),
        again=lambda turn, move, after: turn[1] == after[1],
        reward=game.reward and (lambda turn, move, after: game.reward(turn[0], move, after[0])),
    )
    value, plies, _ = oracle.cyclic(fixed)[fixed.initial]
    return value if is_own else -value, plies
