"""On generated graphs, `check` accepts the tightest true claims and rejects those that are off by the least step."""

from dataclasses import replace

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from support import oracle
from support.graphs import INTS, graph_game, graphs

from fminimax import check, native
from fminimax.core.scores import score_of
from fminimax.verbs.check.explored import ExploredGraph
from fminimax.verbs.check.intervals import proved_intervals

GAMES = graphs(cycles=True).map(lambda graph: graph_game(*graph)) | graphs(rewards=INTS).map(
    lambda graph: graph_game(*graph, rewarded=True)
)


@pytest.fixture(autouse=True)
def without_compiling(monkeypatch):
    monkeypatch.setattr(native, "refusal", lambda game: None)


def with_true_claims(game, truth):
    return replace(
        game,
        bounds=lambda node: (truth[node][0],) * 2,
        pace=lambda node: (truth[node][1] or 1,) * 3,
        candidates=lambda node: truth[node][2][-1:],
    )


def kinds(game):
    return [problem.kind for problem in check(game, playouts=3).problems]


@pytest.mark.slow
@settings(max_examples=60)
@given(GAMES, st.data())
def test_true_claims_pass_and_a_claim_that_is_wrong_at_one_node_is_found(game, data):
    truth = oracle.cyclic(game)
    honest = with_true_claims(game, truth)
    assume(game.outcome(0) is None)
    assert kinds(honest) == []

    node = data.draw(st.sampled_from([node for node in truth if game.outcome(node) is None]))
    value, plies, best = truth[node]
    off = data.draw(st.sampled_from([-1, 1]))
    assert kinds(with_true_claims(game, truth | {node: (value + off, plies, best)})) == ["bounds"]
    if plies:
        assert kinds(with_true_claims(game, truth | {node: (value, plies + off or 2, best)})) == ["pace"]
    if worse := [move for move in game.moves(node) if move not in best]:
        assert kinds(replace(honest, candidates=lambda at: worse if at == node else truth[at][2])) == ["candidates"]


@settings(max_examples=100)
@given(GAMES, st.randoms(use_true_random=False), st.integers(0, 40))
def test_any_part_of_a_game_proves_only_what_is_true(game, random, steps):
    graph = ExploredGraph(game)
    graph.begin()
    for _ in range(steps):
        node = random.choice(list(graph.nodes.values()))
        if moves := graph.moves(node):
            graph.step(node, random.randrange(len(moves)))
    truth = oracle.cyclic(game)
    for node, (low, high, _) in proved_intervals(graph).items():
        assert low <= score_of(*truth[node.state][:2]) <= high
