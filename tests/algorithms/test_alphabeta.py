"""Alpha-beta in the Python engine: the leaves that it reads, and its table after an interruption."""

from dataclasses import replace

import pytest
from support import oracle

from fminimax import Game, search
from fminimax.algorithms.alphabeta import AlphaBeta
from fminimax.core.scores import Scoring
from fminimax.games import connect_four


def uniform_tree(branching, depth, read):
    """A state is its path. Each step to the right costs its player, so the first move is always the best."""

    def heuristic(path):
        read.add(path)
        return sum(step * (-1) ** (depth - ply + 1) * branching ** (depth - ply) for ply, step in enumerate(path))

    return Game(
        initial=(),
        moves=lambda path: range(branching),
        play=lambda path, step: (*path, step),
        outcome=lambda path: None,
        heuristic=heuristic,
    )


@pytest.mark.parametrize(("branching", "depth", "leaves"), [(3, 3, 11), (5, 5, 149), (2, 8, 31), (4, 4, 31)])
def test_perfect_ordering_reads_knuth_and_moores_leaves(branching, depth, leaves):
    read = set()
    found = search(uniform_tree(branching, depth, read), depth=depth, engine="python")
    assert (len(read), found.value, found.line) == (leaves, 0, (0,) * depth)


def test_priority_restores_perfect_ordering():
    read = set()
    backwards = replace(uniform_tree(3, 3, read), moves=lambda path: [2, 1, 0])
    search(backwards, depth=3, engine="python")
    assert len(read) > 11
    read.clear()
    search(replace(backwards, priority=lambda path, step: -step), depth=3, engine="python")
    assert len(read) == 11


def test_the_root_passes_its_window_from_move_to_move():
    read = set()
    search(uniform_tree(4, 2, read), depth=2, engine="python")
    assert {path for path in read if path[0]} == {(1, 0), (2, 0), (3, 0)}


def test_an_interrupted_search_leaves_the_table_correct():
    plain, calls_left = connect_four(5, 4), 0

    def heuristic(state):
        nonlocal calls_left
        calls_left -= 1
        if calls_left == 0:
            raise KeyboardInterrupt
        return plain.heuristic(state)

    searcher = AlphaBeta(replace(plain, heuristic=heuristic), Scoring.PLIES, capacity=10_000)
    for calls_left in range(3, 12):  # noqa: B007
        with pytest.raises(KeyboardInterrupt):
            searcher.search(plain.initial, 5)
    for move, depth in (None, 5), (0, 4), (2, 4):
        state = plain.initial if move is None else plain.play(plain.initial, move)
        assert searcher.search(state, depth).score[0] == oracle.minimax(plain, state, depth)
