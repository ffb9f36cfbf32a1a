"""Small graphs that each catch one way in which solvers go wrong, named in its "about". Every node is compared."""

import json
from contextlib import nullcontext, suppress
from functools import cache

import pytest
from support import paths
from support.marks import slow

from fminimax import EngineError, Prover, deepen, prove, search, solve
from fminimax.games import graph

FILES = {path.stem: path.read_text() for path in sorted(paths.TRAPS.glob("*.json"))}
TRAPS = {name: json.loads(text) for name, text in FILES.items()}


def must_compile(name):
    values = [node["value"] for node in TRAPS[name]["nodes"].values() if "value" in node]
    return all(isinstance(value, int) and abs(value) <= 2**31 for value in values)


@cache
def side_by_side():
    """Every graph that must compile, in one game, so that a single compilation serves them all."""
    nodes = {
        f"{name}/{key}": node | {"moves": {move: f"{name}/{to}" for move, to in node.get("moves", {}).items()}}
        for name in filter(must_compile, TRAPS)
        for key, node in TRAPS[name]["nodes"].items()
    }
    return graph({"root": next(iter(nodes)), "nodes": nodes})


def load(name, engine):
    """The game, and each state's (value for its mover, plies, names of the best moves)."""
    shared = engine == "compiled" and must_compile(name)
    game, expected = side_by_side() if shared else graph(FILES[name]), {}
    for key, node in TRAPS[name]["nodes"].items():
        answer, sign = TRAPS[name]["expect"][key], -1 if node.get("player") == "min" else 1
        state = game.notation.read(f"{name}/{key}" if shared else key)
        expected[state] = sign * answer["value"], answer["plies"], answer["best"]
    return game, expected


def refusal_allowed(name, engine):
    return suppress(EngineError) if engine == "compiled" and not must_compile(name) else nullcontext()


def every_trap(test):
    return pytest.mark.parametrize("engine", ["python", slow("compiled")])(pytest.mark.parametrize("name", TRAPS)(test))


def test_all_the_traps_are_here():
    assert len(TRAPS) == 35


@every_trap
def test_solve(name, engine):
    game, expected = load(name, engine)
    with refusal_allowed(name, engine):
        for root in expected:
            solution = solve(game, root, engine=engine)
            assert solution.stats.engine == engine
            for state, verdict in solution.items():
                best = [game.notation.move(state, move) for move in solution.best_moves(state)]
                assert (*verdict, best) == expected[state]
            if solution.verdict.value:
                end = root
                for move in solution.line():
                    end = game.play(end, move)
                assert game.outcome(end) is not None
                assert len(solution.line()) == solution.verdict.plies


@every_trap
def test_prove_with_a_fresh_table_and_with_a_used_one(name, engine):
    game, expected = load(name, engine)
    options = {"engine": engine, "table_bytes": 1 << 20}
    with refusal_allowed(name, engine):
        prover = Prover(game, **options)
        for state in [*expected, *reversed(expected)]:
            value, plies, best = expected[state]
            for proof in prove(game, state, **options), prover.prove(state):
                assert proof.verdict == (value, plies)
                assert ([] if proof.move is None else [game.notation.move(state, proof.move)]) == best[:1]
            keeping = [move for move, verdict in prover.options(state).items() if verdict == (value, plies)]
            assert [game.notation.move(state, move) for move in keeping] == best


@every_trap
def test_search_never_calls_a_wrong_value_exact(name, engine):
    game, expected = load(name, engine)
    depth = len(expected) + 1
    with refusal_allowed(name, engine):
        for state, (value, plies, _) in expected.items():
            rounds = [*deepen(game, state, depth=depth, engine=engine), search(game, state, depth=depth, engine=engine)]
            assert all(found.value == value for found in rounds if found.exact)
            assert all((found.move is None) == (game.outcome(state) is not None) for found in rounds)
            assert plies is None or rounds[-1].value == value
