"""Games with cycles, and their right answers, for the solvers in memory and on disk."""

from dataclasses import replace
from functools import cache

from hypothesis import strategies as st

from fminimax import Game, solve
from support import oracle
from support.graphs import examples, graph_game, graphs, side_by_side

RARE_REWARDS = st.sampled_from([0, 0, 0, 0, 0, 0, 1, -2])
KINDS = "extra turns", "strict turns", "rewards"


@cache
def generated(kind):
    """One game of many small graphs, and the oracle's value and plies at each of its nodes."""
    rewarded = kind == "rewards"
    batch = examples(graphs(cycles=True, **{"rewards": RARE_REWARDS, "most_nodes": 7} if rewarded else {}), 200)

    def game_of(outcomes, edges):
        return replace(graph_game(outcomes, edges, rewarded), **{"again": None} if kind == "strict turns" else {})

    batch = [each for each in batch if not oracle.rewards_a_cycle(game_of(*each), *range(len(each[0])))]
    expected = {}
    for graph in batch:
        answers, offset = oracle.cyclic(game_of(*graph), *range(len(graph[0]))), len(expected)
        expected |= {node + offset: answer[:2] for node, answer in answers.items()}
    return game_of(*side_by_side(batch)), expected


def maze(size, floors=1, prize=0):
    """Scrambled moves among `size` rooms on each floor. Some lead a floor up, and earn the `prize`."""

    def play(room, move):
        floor = room // size + (move == 1 and room % 7 == 0 and room // size + 1 < floors)
        return floor * size + (room * room // 3 + room * (2 * move + 3) + move + 1) % size

    return Game(
        initial=1,
        moves=lambda room: range(2 + room % 3),
        play=play,
        outcome=lambda room: room % 5 - 2 if room % 23 == 22 else None,
        reward=(lambda room, move, after: prize * (after // size - room // size)) if prize else None,
        stage=(lambda room: room // size) if floors > 1 else None,
    )


@cache
def solved_maze(*arguments):
    """Python's answer, which the oracle checks on smaller graphs."""
    expected = dict(solve(maze(*arguments), engine="python"))
    assert len({value for value, _ in expected.values()}) >= 5
    return expected


def only_sweeps(monkeypatch):
    """Leave nothing to `retrograde` that sweeps can do."""
    monkeypatch.setattr("fminimax.native.sweeps._FEW_WORDS", 0)
    monkeypatch.setattr("fminimax.native.sweeps._PATIENCE", 1 << 30)


def assert_best_play_earns_the_value(solution, state):
    """The side ahead plays its last best move and the other its last too, which would loop if any could."""
    game, value, earned, sign = solution.game, solution[state].value, 0, 1
    for _ in range(len(solution)):
        if solution[state].value == 0 or game.outcome(state) is not None:
            assert earned + sign * solution[state].value == value
            return
        move = solution.best_moves(state)[-1]
        after = game.play(state, move)
        earned += sign * game.reward(state, move, after)
        sign, state = sign if game.again and game.again(state, move, after) else -sign, after
    raise AssertionError("best play goes round in a circle")
