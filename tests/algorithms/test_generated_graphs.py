"""The Python engine against the oracle, at every node of generated graphs."""

from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import oracle
from support.graphs import INTS, REALS, graph_game, graphs

from fminimax import CycleError, Prover, deepen, prove, search, solve
from fminimax.algorithms.lookahead import Lookahead, Unsure
from fminimax.control.budget import Budget

RARE_REWARDS = st.sampled_from([0, 0, 0, 0, 0, 1, -2])
FLOAT_REWARDS = st.sampled_from([0, 1, 0.1, -0.7, 1e16])


def answers(solution):
    return {state: (*verdict, solution.best_moves(state)) for state, verdict in solution.items()}


@settings(max_examples=300)
@given(graphs(values=REALS, rewards=INTS | FLOAT_REWARDS), st.booleans())
def test_solve_and_prove_on_acyclic_graphs(graph, rewarded):
    game, nodes = graph_game(*graph, rewarded), range(len(graph[0]))
    expected = oracle.acyclic(game, *nodes)
    assert answers(solve(game, *nodes, engine="python")) == expected
    prover = Prover(game, engine="python")
    for node, (value, plies, best) in expected.items():
        proof = prover.prove(node)
        assert (proof.verdict, proof.move) == ((value, plies), best[0] if best else None)


@pytest.mark.slow
@settings(max_examples=400)
@given(graphs(cycles=True, values=REALS))
def test_solve_and_prove_on_cyclic_graphs(graph):
    game, nodes = graph_game(*graph), range(len(graph[0]))
    expected = oracle.cyclic(game, *nodes)
    solution = solve(game, *nodes, engine="python")
    assert answers(solution) == expected
    prover = Prover(game, engine="python")
    for node, (value, plies, _) in expected.items():
        assert prover.prove(node).verdict == (value, plies)
        assert not value or len(solution.line(node)) == plies


@pytest.mark.slow
@settings(max_examples=300)
@given(graphs(cycles=True, values=st.sampled_from([-1, 1]) | REALS, most_nodes=9), st.data())
def test_a_lookahead_is_right_or_unsure_under_any_true_bounds(graph, data):
    nodes = range(len(graph[0]))
    expected = oracle.cyclic(graph_game(*graph), *nodes)
    levels = sorted({sign * value for value, _, _ in expected.values() for sign in (1, -1)})
    bounds = [
        (
            data.draw(st.sampled_from([level for level in levels if level <= expected[node][0]])),
            data.draw(st.sampled_from([level for level in levels[::-1] if level >= expected[node][0]])),
        )
        for node in nodes
    ]
    game = graph_game(*graph, bounds=data.draw(st.sampled_from([bounds.__getitem__, None])))
    prover = Prover(game, engine="python")
    for node, (value, plies, best) in expected.items():
        lookahead = Lookahead(game, Budget())
        with suppress(Unsure):
            assert lookahead[node] == (value, plies)
            assert tuple(lookahead.best_moves(node)) == best
        for proof in prove(game, node, engine="python"), prover.prove(node):
            assert (proof.verdict, proof.move) == ((value, plies), best[0] if best else None)


@pytest.mark.slow
@settings(max_examples=400)
@given(graphs(cycles=True, rewards=RARE_REWARDS, most_nodes=8))
def test_rewards_are_right_off_the_cycles_and_refused_on_them(graph):
    game, nodes = graph_game(*graph, rewarded=True), range(len(graph[0]))
    if oracle.rewards_a_cycle(game, *nodes):
        with pytest.raises(CycleError, match="repeated for ever"):
            solve(game, *nodes, engine="python")
        return
    solution = solve(game, *nodes, engine="python")
    for node, (value, _, keeping) in oracle.cyclic(game, *nodes).items():
        assert solution[node] == (value, None)
        assert set(solution.best_moves(node)) <= set(keeping)
        state, seat, collected = node, 1, 0
        for move in solution.line(node):
            _, state, sign, reward = list(oracle.steps(game, state))[move]
            collected, seat = collected + seat * reward, seat * sign
        assert collected + seat * (game.outcome(state) or 0) == value


@pytest.mark.slow
@settings(max_examples=200)
@given(graphs(cycles=True), st.data())
def test_known_verdicts_change_nothing(graph, data):
    game, nodes = graph_game(*graph), range(len(graph[0]))
    known = solve(game, data.draw(st.sampled_from(nodes)), engine="python")
    assert answers(solve(game, *nodes, known=known, engine="python")) == oracle.cyclic(game, *nodes)


@pytest.mark.slow
@settings(max_examples=300)
@given(graphs(cycles=True, values=REALS, rewards=INTS | FLOAT_REWARDS), st.booleans(), st.integers(0, 5), st.data())
def test_search_equals_plain_minimax_at_every_depth(graph, rewarded, depth, data):
    guesses = [data.draw(REALS) for _ in graph[0]]
    game = graph_game(*graph, rewarded, heuristic=guesses.__getitem__, priority=lambda node, move: (node + move) % 3)
    assert search(game, depth=depth, engine="python").value == oracle.minimax(game, 0, depth)
    for found in deepen(game, depth=depth, engine="python"):
        assert found.value == oracle.minimax(game, 0, found.depth)
        assert (found.move is None) == (game.outcome(0) is not None)
        if found.exact:
            assert found.value == oracle.minimax(game, 0, found.depth + 3)
