"""Slow, plain solvers whose answers the library must match. They share no code with it."""

from functools import cache


def steps(game, state):
    """(move, after, sign, reward) for each move."""
    for move in game.moves(state):
        after = game.play(state, move)
        sign = 1 if game.again and game.again(state, move, after) else -1
        yield move, after, sign, game.reward(state, move, after) if game.reward else 0


def reachable(game, *roots):
    """Every state, with its steps. Symmetry is ignored."""
    graph, pending = {}, list(roots or [game.initial])
    while pending:
        state = pending.pop()
        if state not in graph:
            graph[state] = list(steps(game, state)) if game.outcome(state) is None else []
            pending += [after for _, after, _, _ in graph[state]]
    return graph


def acyclic(game, *roots):
    """{state: (value, plies, best moves)} by the defining recursion."""

    @cache
    def solved(state):
        if game.outcome(state) is not None:
            return game.outcome(state), 0, ()
        options = [(m, r + sign * solved(after)[0], solved(after)[1] + 1) for m, after, sign, r in steps(game, state)]
        return _choose(game, options)

    return {state: _reported(game, *solved(state)) for state in reachable(game, *roots)}


def cyclic(game, *roots):
    """The same for a small graph with cycles.

    Values come from the game cut off, at 0, after so many plies that more would change nothing. Rewards are settled
    one strongly connected component at a time, since a cut-off just after one would distort it.
    """
    graph = reachable(game, *roots)
    reach = {state: set(reachable(game, state)) for state in graph}
    values = {state: game.outcome(state) for state in graph if not graph[state]}
    for state in sorted(graph, key=lambda state: len(reach[state])):
        if state not in values:
            component = [other for other in reach[state] if state in reach[other]]
            values |= dict.fromkeys(component, 0)
            for _ in range(len(component) + 1):
                values |= {s: max(r + sign * values[after] for _, after, sign, r in graph[s]) for s in component}

    def options(state):
        return [(m, r + sign * values[after], plies[after] + 1) for m, after, sign, r in graph[state]]

    plies = {state: float("inf") if graph[state] else 0 for state in graph}
    for _ in graph:
        plies |= {state: _choose(game, options(state))[1] for state in graph if graph[state]}
    return {
        state: _reported(game, *_choose(game, options(state)) if graph[state] else (values[state], 0, ()))
        for state in graph
    }


def rewards_a_cycle(game, *roots):
    """Whether some move that earns points can be played again and again."""
    graph = reachable(game, *roots)
    return any(r and state in reachable(game, after) for state in graph for _, after, _, r in graph[state])


def minimax(game, state, depth):
    """The plain minimax value at a depth, for the player to move."""
    if game.outcome(state) is not None:
        return game.outcome(state)
    if depth == 0:
        return game.heuristic(state) if game.heuristic else 0
    return max(r + sign * minimax(game, after, depth - 1) for _, after, sign, r in steps(game, state))


def _choose(game, options):
    value = max(worth for _, worth, _ in options)
    kept = [(move, plies) for move, worth, plies in options if worth == value]
    if value == 0 or game.reward:
        return value, 0, tuple(move for move, _ in kept)
    length = (min if value > 0 else max)(plies for _, plies in kept)
    return value, length, tuple(move for move, plies in kept if plies == length)


def _reported(game, value, plies, best):
    return value, None if value == 0 or game.reward else plies, best
