"""Outcomes of plus and minus infinity, in each compiled verb."""

from dataclasses import replace
from math import inf

import pytest
from hypothesis import strategies as st
from support.graphs import examples, graph_game, graphs, side_by_side

from fminimax import EngineError, Game, Prover, load, prove, search, solve

WHOLE = st.sampled_from([inf, -inf, inf, -inf, 0, 1, -1, 3, -40])
FRACTIONAL = WHOLE | st.just(0.5)


def many(rewarded=False, **options):
    """One game of many graphs, and its nodes."""
    outcomes, edges = side_by_side(examples(graphs(**options), 100))
    return graph_game(outcomes, edges, rewarded, stage=lambda node: node), range(len(outcomes))


def answers(solution):
    return {state: (verdict, solution.best_moves(state)) for state, verdict in solution.items()}


@pytest.mark.slow
@pytest.mark.parametrize(("values", "cycles"), [(WHOLE, False), (FRACTIONAL, False), (WHOLE, True)])
def test_solve_and_its_file_equal_the_python_engine(values, cycles, tmp_path):
    game, nodes = many(values=values, cycles=cycles)
    expected, found = (solve(game, *nodes, engine=engine) for engine in ("python", "compiled"))
    assert {inf, -inf} <= {verdict.value for verdict in expected.values()}
    assert answers(found) == answers(expected)
    assert values is FRACTIONAL or [repr(found[node]) for node in nodes] == [repr(expected[node]) for node in nodes]
    found.save(tmp_path / "infinite.fmx")
    assert answers(load(tmp_path / "infinite.fmx", game)) == answers(expected)
    for engine in "python", "compiled":
        known = solve(game, *nodes[::3], engine=engine)
        assert answers(solve(game, *nodes, known=known, engine="compiled")) == answers(expected)


@pytest.mark.slow
def test_solve_on_disk(tmp_path):
    outcomes = (None, None, None, None, inf, -inf, 2, 0)
    edges = [[(after, after == 3, 0) for after in row] for row in ((1, 2, 7), (3, 6), (4,), (5, 6), *[()] * 4)]
    game = graph_game(outcomes, edges, stage=lambda node: node)
    assert answers(solve(game, workdir=tmp_path)) == answers(solve(game, engine="python"))


@pytest.mark.slow
@pytest.mark.parametrize("claims", ["none", "loose", "exact"])
@pytest.mark.parametrize("plies", [True, False])
def test_prove_equals_the_python_engine(claims, plies):
    game, nodes = many(values=WHOLE)
    solution = solve(game, *nodes, engine="python")
    values = [solution[node].value for node in nodes]
    bounds = {"none": None, "loose": lambda node: (-inf, inf), "exact": lambda node: (values[node], values[node])}
    game = replace(game, bounds=bounds[claims])
    compiled, python = (Prover(game, engine=engine, plies=plies) for engine in ("compiled", "python"))
    for node in reversed(nodes):
        found, expected = compiled.prove(node), python.prove(node)
        assert (found.verdict, found.move) == (expected.verdict, expected.move)


@pytest.mark.slow
@pytest.mark.parametrize("rewarded", [False, True])
def test_search_equals_the_python_engine(rewarded):
    game, nodes = many(rewarded, values=WHOLE, rewards=st.integers(-2, 2), cycles=True)
    for node in nodes[::-7]:
        found, expected = (search(game, node, depth=4, engine=engine) for engine in ("compiled", "python"))
        assert (found.value, found.line, found.exact) == (expected.value, expected.line, expected.exact)


def corridor(usual, rare, **fields):
    """Playouts soon leave by a side door, which is worth `usual`. Only the far end is worth `rare`."""
    return Game(
        initial=0,
        moves=lambda n: (0, 1),
        play=lambda n, on: n + 1 if on else -1,
        outcome=lambda n: rare if n == 500 else usual if n < 0 else None,
        again=lambda n, on, after: True,
        **fields,
    )


@pytest.mark.slow
@pytest.mark.parametrize(("usual", "rare"), [(0, inf), (-inf, 3), (-inf, 10**9), (-inf, 0.25)])
def test_a_value_that_the_sample_never_saw(usual, rare):
    for verb in solve, prove:
        assert verb(corridor(usual, rare), engine="compiled").verdict == (rare, 500)


def test_infinity_beside_rewards_or_the_largest_int_is_left_to_python():
    for game in corridor(0, inf, reward=lambda n, on, after: 1), corridor(-inf, 2**30):
        for verb in solve, prove:
            with pytest.raises(EngineError, match="an outcome is infinite"):
                verb(game, engine="compiled")
