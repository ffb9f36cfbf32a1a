"""The games that every question is put to: each with the oracle's answers and a solution."""

import runpy
from dataclasses import replace
from functools import cache

import pytest
from support import oracle
from support.packed import save_packed
from support.paths import ROOT

from fminimax import load, solve
from fminimax.games import connect_four, dots_and_boxes, kalah, mu_torere, nim, tic_tac_toe


def from_corpus(name):
    return runpy.run_path(str(ROOT / "tests" / "corpus" / f"{name}.py"))["game"]


GAMES = {
    "tic-tac-toe": lambda: replace(tic_tac_toe(), initial=tic_tac_toe().notation.read("x........")),
    "connect-four": lambda: connect_four(4, 2),
    "nim": lambda: nim((2, 3, 4)),
    "dots-and-boxes": lambda: dots_and_boxes(2, 1),
    "kalah": lambda: replace(kalah(2, 2), notation=None),
    "mu-torere": mu_torere,
    "toads-and-frogs": lambda: replace(from_corpus("toads_and_frogs"), initial=("TTT__FFF", True)),
}


@cache
def _solved(name):
    game = GAMES[name]()
    solution = solve(game, engine="python")
    if name != "mu-torere":
        return game, oracle.acyclic(game), solution
    classes = replace(game, initial=game.canonical(game.initial), play=lambda *step: game.canonical(game.play(*step)))
    verdicts = oracle.cyclic(classes)
    truth = {state: verdicts[game.canonical(state)][:2] for state in oracle.reachable(game)}

    def best(state):
        steps = oracle.steps(game, state) if game.outcome(state) is None else ()
        afters = ((move, *truth[after]) for move, after, _, _ in steps)
        return tuple(move for move, value, plies in afters if (-value, plies + 1 if value else None) == truth[state])

    return game, {state: (*truth[state], best(state)) for state in truth}, solution


@pytest.fixture(params=GAMES)
def case(request, tmp_path):
    """(game, {state: (value, plies, best moves)}, solution). Every other solution is read from a file."""
    game, truth, solution = _solved(request.param)
    if list(GAMES).index(request.param) % 2:
        save_packed(solution, tmp_path / "saved")
        solution = load(tmp_path / "saved", game)
    return game, truth, solution
