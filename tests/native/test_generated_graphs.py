"""The compiled engine against the oracle, at every node of generated graphs.

Each test puts hundreds of graphs side by side in one game, so that it compiles once.
"""

from functools import cache
from itertools import accumulate

import pytest
from hypothesis import strategies as st
from support import oracle
from support.graphs import INTS, examples, graph_game, graphs, side_by_side

from fminimax import CycleError, Prover, deepen, search, solve

pytestmark = pytest.mark.slow

HALVES = INTS | st.sampled_from([0.5, -1.25, 2.0])
ODD_REWARDS = INTS | st.sampled_from([0.1, -0.7, 1e16])
RARE_REWARDS = st.sampled_from([0, 0, 0, 0, 0, 0, 1, -2])


@cache
def many(**options):
    return examples(graphs(**options), 200)


def merged(batch, solver, rewarded=False, **fields):
    """One game of many graphs, its nodes, and the oracle's answer for each."""
    expected, offset = {}, 0
    for graph in batch:
        answers = solver(graph_game(*graph, rewarded), *range(len(graph[0])))
        expected |= {node + offset: answer for node, answer in answers.items()}
        offset += len(graph[0])
    return graph_game(*side_by_side(batch), rewarded, **fields), range(offset), expected


def answers(solution):
    assert solution.stats.engine == "compiled"
    return {state: (*verdict, solution.best_moves(state)) for state, verdict in solution.items()}


@pytest.mark.parametrize(("values", "rewarded"), [(INTS, False), (INTS, True), (HALVES, False), (HALVES, True)])
def test_solve_and_prove_on_acyclic_graphs(values, rewarded):
    game, nodes, expected = merged(many(values=values, rewards=values), oracle.acyclic, rewarded)
    for threads in 1, 3:
        assert answers(solve(game, *nodes, engine="compiled", threads=threads)) == expected
    for table_bytes in 64, 1 << 20:
        prover = Prover(game, engine="compiled", table_bytes=table_bytes)
        for node, (value, plies, best) in reversed(expected.items()):  # the highest first, so that it widens once
            proof = prover.prove(node)
            assert (proof.verdict, proof.move) == ((value, plies), best[0] if best else None)


def test_solve_prove_and_known_on_cyclic_graphs():
    game, nodes, expected = merged(many(cycles=True), oracle.cyclic)
    assert answers(solve(game, *nodes, engine="compiled")) == expected
    for engine in "python", "compiled":
        known = solve(game, *nodes[::3], engine=engine)
        assert answers(solve(game, *nodes, known=known, engine="compiled")) == expected
    prover = Prover(game, engine="compiled")
    for node in nodes[:: len(nodes) // 8]:  # each of these may compile a solve of its own
        assert prover.verdict(node) == expected[node][:2]


def test_rewards_are_right_off_the_cycles_and_refused_on_them():
    batch = many(cycles=True, rewards=RARE_REWARDS, most_nodes=7)
    endless = [g for g in batch if oracle.rewards_a_cycle(graph_game(*g, True), *range(len(g[0])))]
    game, nodes, expected = merged([graph for graph in batch if graph not in endless], oracle.cyclic, True)
    solution = solve(game, *nodes, engine="compiled")
    assert dict(solution.items()) == {node: answer[:2] for node, answer in expected.items()}
    in_python = solve(game, *nodes, engine="python")
    assert [solution.line(node) for node in nodes] == [in_python.line(node) for node in nodes]
    assert len(endless) > 20
    for graph in endless[:3]:
        with pytest.raises(CycleError, match="repeated for ever"):
            solve(graph_game(*graph, True), *range(len(graph[0])), engine="compiled")


@pytest.mark.parametrize("rewarded", [False, True])
def test_search_equals_plain_minimax_and_the_python_engine(rewarded):
    batch = [graph for graph in many(cycles=True, values=HALVES, rewards=ODD_REWARDS) if len(graph[0]) > 2][:60]
    outcomes, edges = side_by_side(batch)
    advice = {"heuristic": lambda node: (node * 7 % 11 - 5) / 3, "priority": lambda node, move: (node + move) % 3}
    game = graph_game(outcomes, edges, rewarded, **advice)
    for node in sorted(accumulate((len(graph[0]) for graph in batch[:-1]), initial=0), reverse=True):
        found, in_python = (search(game, node, depth=4, engine=engine) for engine in ("compiled", "python"))
        assert (found.value, found.line) == (oracle.minimax(game, node, 4), in_python.line)
        for found in deepen(game, node, depth=4, engine="compiled"):
            assert found.value == oracle.minimax(game, node, found.depth)
            assert not found.exact or found.value == oracle.minimax(game, node, found.depth + 3)
