"""`prove` and `search` test a game's claims before they rely on them."""

import time
from dataclasses import replace

import pytest

from fminimax import LOSS, Game, Prover, RuleError, prove, search, solve
from fminimax.games import connect_four, nim, tic_tac_toe


def misere(game):
    return replace(game, outcome=lambda state: None if game.outcome(state) is None else -game.outcome(state))


FALSE_CLAIMS = {
    "misère, small": (misere(connect_four(4, 3)), "bounds|pace|candidates"),
    "misère, full size": (misere(connect_four()), "bounds|pace|candidates"),
    "bounds": (replace(nim(), bounds=lambda heaps: (0, 1)), "bounds"),
    "pace": (replace(nim(), bounds=lambda heaps: (-1, 1), pace=lambda heaps: (3, 3, 99)), "pace"),
    "candidates": (replace(nim(), candidates=lambda heaps: list(nim().moves(heaps))[:1]), "candidates"),
    "canonical": (
        replace(tic_tac_toe(), bounds=None, candidates=None, moves=lambda board: list(tic_tac_toe().moves(board))[:4]),
        "canonical",
    ),
}


@pytest.mark.parametrize("name", FALSE_CLAIMS)
def test_prove_refuses_a_false_claim(name, monkeypatch):
    monkeypatch.setattr("fminimax.verbs.check.endings.SECONDS", 5)  # so that a busy machine sees the same endings
    monkeypatch.setattr("fminimax.verbs.check.endings._PROCESSOR_SECONDS", 5)  # and a slow one
    game, claim = FALSE_CLAIMS[name]
    prover = Prover(game, engine="python", limit=1000)
    for _ in range(2):
        with pytest.raises(RuleError, match=f"A claim is false. `({claim})`") as caught:
            prover.verdict()
    state = game.initial
    for move in caught.value.moves:
        state = game.play(state, move)
    assert state == caught.value.state


def test_time_spent_waiting_for_the_processor_does_not_cut_the_test_of_claims_short(monkeypatch):
    monkeypatch.setattr("fminimax.verbs.check.endings.SECONDS", 5)
    waits = [0.04] * 3

    def play(left, taken):
        time.sleep(waits.pop() if waits else 0)
        return left - taken

    game = Game(
        initial=5, moves=lambda n: [1], play=play, outcome=lambda n: None if n else LOSS, bounds=lambda n: (0, 0)
    )
    with pytest.raises(RuleError, match="A claim is false"):
        prove(game, engine="python")


def test_search_does_not_call_a_value_exact_on_false_bounds():
    game = Game(
        initial=6,
        moves=lambda n: [n, 1],
        play=lambda n, taken: n - taken,
        outcome=lambda n: None if n else 0,
        bounds=lambda n: (0, 0),
    )
    assert search(game, depth=1).exact
    with pytest.raises(RuleError, match="A claim is false"):
        search(replace(game, outcome=lambda n: None if n else LOSS, bounds=lambda n: (-1, 1 if n == 6 else 0)), depth=1)


@pytest.mark.slow
def test_a_variant_without_the_false_claims_is_proved():
    game = replace(misere(connect_four(4, 3)), bounds=None, pace=None, candidates=None)
    assert prove(game).verdict == solve(game).verdict == (-1, 11)
