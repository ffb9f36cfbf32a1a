"""Forced wins by deepening, in games whose positions repeat: against the oracle, in both engines."""

from functools import cache
from importlib import import_module
from unittest.mock import patch

import pytest
from hypothesis import strategies as st
from support import oracle
from support.graphs import INTS, examples, graph_game, graphs, race, side_by_side
from support.marks import slow

from fminimax import LOSS, Game, LimitError, Prover, prove, solve
from fminimax.algorithms import deepening
from fminimax.algorithms.alphabeta import AlphaBeta
from fminimax.algorithms.deepening import Deepening, SolveIsDue, Turns
from fminimax.algorithms.lookahead import Unsure
from fminimax.algorithms.ordering import Ordering
from fminimax.control.budget import Budget, TimeUp
from fminimax.core.scores import Scoring
from fminimax.games import three_mens_morris
from fminimax.verbs.adviser import Adviser

RING = Game(
    initial=0,
    moves=lambda cell: (0, 1, 7),
    play=lambda cell, step: (cell + step) % 500,
    outcome=lambda cell: LOSS if cell < 0 else None,
)
ENGINES = [("python", 1), slow("compiled", 1), slow("compiled", 2)]


def searcher_of(game, root, engine, threads, table_bytes, monkeypatch):
    if engine == "python":
        return AlphaBeta(game, Scoring.PLIES, proving=True, capacity=table_bytes // 16, ordering=Ordering())
    prover = import_module("fminimax.native.prover")
    monkeypatch.setattr(prover, "_ALONE", 1)
    return prover.CompiledProver(game, root, Scoring.PLIES, table_bytes, threads, Budget())


@cache
def cyclic_graphs(levels):
    """One game of many graphs, and the oracle's answer at each node. With `levels`, wins differ in size."""
    batch = examples(graphs(cycles=True, values=INTS if levels else st.sampled_from([-1, -1, 0, 1])), 60)
    batch.append(
        ((*[None] * 4, -3 if levels else -1), (*(((after, False, 0),) for after in range(1, 5)), ()))
    )  # 4 plies
    expected = {}
    for graph in batch:
        answers, offset = oracle.cyclic(graph_game(*graph), *range(len(graph[0]))), len(expected)
        expected |= {node + offset: answer for node, answer in answers.items()}
    # True bounds, of which some are tight and some loose.
    sizes = tuple(max(1, abs(expected[node][0]), node % 4 * levels) for node in range(len(expected)))
    return graph_game(*side_by_side(batch), bounds=lambda node: (-sizes[node], sizes[node])), expected


@pytest.mark.parametrize(("engine", "threads"), ENGINES)
@pytest.mark.parametrize("levels", [False, True])
def test_one_table_serves_every_node_and_no_answer_is_wrong(levels, engine, threads, monkeypatch):
    game, expected = cyclic_graphs(levels)
    for table_bytes in 64, 1 << 20:
        searcher, answered = searcher_of(game, len(expected) - 1, engine, threads, table_bytes, monkeypatch), set()
        for node in sorted(expected, reverse=True):
            value, plies, best = expected[node]
            answers = Deepening(game, searcher, Turns(solve_at=100_000 if value and not levels else 60))
            try:
                assert (answers[node], tuple(answers.best_moves(node))) == ((value, plies), best[:1])
            except (SolveIsDue, Unsure):
                assert levels or value == 0
            else:
                answered.add(plies)
        assert {1, 2, 3, 4} <= answered


@pytest.mark.parametrize(("engine", "threads"), ENGINES)
def test_deepening_finds_the_wins_and_losses_of_three_mens_morris(engine, threads, monkeypatch):
    game = three_mens_morris()
    solution, step = solve(game, engine="python"), 7 if engine == "python" else 1
    searcher = searcher_of(game, game.initial, engine, threads, 1 << 24, monkeypatch)
    for state in [game.initial, *(state for state, verdict in solution.items() if verdict.plies)][::step]:
        answers = Deepening(game, searcher, Turns(solve_at=10**7))
        assert (answers[state], *answers.best_moves(state)) == (solution[state], *solution.best_moves(state)[:1])


@pytest.mark.parametrize("levels", [False, True])
def test_a_prover_is_right_whichever_of_deepening_and_solving_ends_first(levels, monkeypatch):
    monkeypatch.setattr("fminimax.verbs.prove._MOST_LOOKED_AHEAD", 0)
    monkeypatch.setattr(deepening, "_SMALL_GAME", 10)
    game, expected = cyclic_graphs(levels)
    for node, (value, plies, best) in expected.items():
        proof = prove(game, node, engine="python")
        assert (proof.verdict, proof.move) == ((value, plies), best[0] if best else None)


@pytest.mark.parametrize("engine", ["python", slow("compiled"), slow("auto")])
@pytest.mark.parametrize("plies", [True, False])
def test_a_win_past_the_lookahead_is_proved_in_a_game_too_large_to_solve(engine, plies, monkeypatch):
    monkeypatch.setattr(deepening, "_SMALL_GAME", 10_000)
    proof = prove(race(10**9), engine=engine, plies=plies, limit=10**6)
    assert (proof.verdict, proof.move) == ((1, 15 if plies else None), 2)


def test_a_draw_is_solved_within_a_limit_that_deepening_passes(monkeypatch):
    monkeypatch.setattr(deepening, "_SMALL_GAME", 1000)
    for limit in None, 5500:
        assert Prover(RING, engine="python", limit=limit).verdict() == (0, None)
    monkeypatch.setattr("fminimax.verbs.prove._MOST_LOOKED_AHEAD", 0)
    with pytest.raises(LimitError, match="more than 400 positions"):
        prove(RING, engine="python", limit=400)


def test_a_solve_that_ran_out_of_time_is_soon_tried_again():
    """Otherwise a short first question would leave the next ones to deepen for millions of visits."""
    adviser = Adviser(RING, engine="python")

    def out_of_time(budget, *_):
        budget.positions = 3
        raise TimeUp

    with patch("fminimax.verbs.prove.solve_within", out_of_time):
        assert adviser.attempt(adviser.verdict, 0, 60, None) is None
    with patch.object(Deepening, "_at_least", autospec=True, side_effect=Deepening._at_least) as searches:
        assert adviser.attempt(adviser.verdict, 0, 60, None) == (0, None)
    assert 0 < searches.call_count < 100
