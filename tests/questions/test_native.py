"""A large compiled solution is questioned in native code, which must give Python's answers."""

import json
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import strategies as st
from support import oracle
from support.graphs import examples, graph_game, graphs, side_by_side

from fminimax import export, load, puzzles, solve, strategy, summarize, verify
from fminimax.games import connect_four
from fminimax.native.batches import BatchRules
from fminimax.questions import graph, odds
from fminimax.solution import lookup, mapping, rows

pytestmark = pytest.mark.slow


@pytest.fixture(autouse=True)
def natively(monkeypatch):
    monkeypatch.setattr(mapping, "_WORTH_COMPILING", 1)
    monkeypatch.setattr(odds, "_LEAST_PLIES", 10)


def exported(solution, path):
    export(solution, path)
    return sorted(map(json.loads, path.read_text().splitlines()), key=lambda row: row["position"])


def assert_same_answers(game, roots, tmp_path, monkeypatch):
    python, compiled = (solve(game, *roots, engine=engine) for engine in ("python", "compiled"))
    expected = summarize(python), puzzles(python, count=50), exported(python, tmp_path / "out.jsonl")
    compiled.save(tmp_path / "saved")
    solutions = compiled, load(tmp_path / "saved", game)
    with monkeypatch.context() as patch:
        patch.setattr(graph, "PythonSource", None)
        patch.setattr(rows, "_BATCH_ROWS", None)
        for solution in solutions:
            assert (
                summarize(solution),
                puzzles(solution, count=50),
                exported(solution, tmp_path / "out.jsonl"),
            ) == expected
            assert verify(plan := strategy(solution))
            assert plan == strategy(python)
    with monkeypatch.context() as patch:
        for limit in "MOST_NATIVELY", "MOST_IN_PYTHON", "MOST_IN_OPENING":
            patch.setattr(graph, limit, 20)
        patch.setattr(odds, "_GAMES_IF_LARGE", 100)
        ours, theirs = summarize(solutions[1]), summarize(python)
    assert ours.sample
    assert (ours.depths, ours.random_play, ours.longest_win) == (theirs.depths, theirs.random_play, theirs.longest_win)
    return compiled


def test_a_game_with_symmetry_and_a_notation(tmp_path, monkeypatch):
    game = connect_four(4, 3)
    compiled = assert_same_answers(game, (), tmp_path, monkeypatch)
    table = compiled._scores.packed
    native, keys = compiled._batch_rules(mapping.Budget()), next(table.chunks()).keys
    assert native.positions(keys) == list(map(game.notation.write, compiled))
    assert set(native.move_names(keys)) == set("1234")

    truth = oracle.acyclic(game)
    monkeypatch.setattr(lookup, "_image", lambda game, state: fallen_back.append(state) or game.canonical(state))
    fallen_back = []
    values, plies = compiled.lookup(np.array(list(truth)))
    assert list(zip(values, plies, strict=True)) == [(v, -1 if p is None else p) for v, p, _ in truth.values()]
    assert len(fallen_back) < len(truth) / 10


def test_generated_graphs_with_cycles_extra_turns_and_rewards(tmp_path, monkeypatch):
    drawn = examples(
        graphs(cycles=True, values=st.sampled_from([-1, 0, 0.5, 2]), rewards=st.sampled_from([0, 0, 1])), 40
    )
    many = [
        each
        for each in drawn
        if not any(oracle.rewards_a_cycle(graph_game(*each, True), n) for n in range(len(each[0])))
    ]
    outcomes, edges = side_by_side(many)
    everywhere = tuple((node, False, node % 3 - 1) for node in range(len(edges)))
    game = graph_game((*outcomes, None), (*edges, everywhere), True)
    assert_same_answers(replace(game, initial=len(edges)), (), tmp_path, monkeypatch)


def test_native_text_that_differs_from_pythons_is_not_exported(tmp_path, monkeypatch):
    solution = solve(connect_four(4, 3), engine="compiled")
    expected = exported(solution, tmp_path / "out.jsonl")
    monkeypatch.setattr(BatchRules, "positions", lambda self, keys: ["?"] * len(keys))
    assert exported(solution, tmp_path / "out.jsonl") == expected
