"""The learned order saves work, and changes no answer."""

from dataclasses import replace
from enum import Enum
from functools import cache
from importlib import import_module

import pytest
from support import oracle
from support.marks import slow

from fminimax import LOSS, Game, Prover, prove, search
from fminimax.algorithms.ordering import Ordering, promote

ENGINES = ["python", slow("compiled")]


def domineering(size):
    """A state is the cells that are taken, and the step from one half of the mover's domino to the other."""
    dominoes = {
        1: tuple(3 << cell for cell in range(size * size) if (cell + 1) % size),
        size: tuple(1 + (1 << size) << cell for cell in range(size * size - size)),
    }

    def moves(state):
        return [domino for domino in dominoes[state[1]] if not domino & state[0]]

    return Game(
        initial=(0, size),
        moves=moves,
        play=lambda state, domino: (state[0] | domino, size + 1 - state[1]),
        outcome=lambda state: None if moves(state) else LOSS,
    )


def as_listed(game):
    return replace(game, priority=lambda state, move: 0)


@cache
def expected():
    return oracle.acyclic(domineering(4))


def test_a_move_that_cuts_off_goes_first_and_one_that_fails_goes_last():
    ordering, moves = Ordering(), list("abcd")
    ordering.learn(["a", "c"], [1, 2], positions=9)
    ordering.sort(moves, [1, 2])
    assert moves == list("cbda")
    promote(moves, 1, "a")
    promote(moves, 1, "c")
    assert moves == list("cabd")


@pytest.mark.parametrize("engine", ENGINES)
def test_learning_takes_a_fraction_of_the_visits(engine):
    game = domineering(5)
    if engine == "python":
        game = replace(game, initial=(33 | 3 << 23, 5))
    learned, listed = (prove(each, plies=False, engine=engine, threads=1) for each in (game, as_listed(game)))
    assert (learned.verdict, learned.move) == (listed.verdict, listed.move)
    assert 1.5 * learned.stats.positions < listed.stats.positions

    game = replace(game, heuristic=lambda state: len(game.moves(state)) / 50)
    learned, listed = (search(each, depth=4, engine=engine) for each in (game, as_listed(game)))
    assert (learned.value, learned.line) == (listed.value, listed.line)
    assert learned.stats.positions < listed.stats.positions


@pytest.mark.parametrize(("engine", "threads"), [("python", 1), slow("compiled", 1), slow("compiled", 2)])
def test_no_verdict_or_move_depends_on_what_was_learned(engine, threads, monkeypatch):
    if engine == "compiled":
        monkeypatch.setattr(import_module("fminimax.native.prover"), "_ALONE", 1)
    prover = Prover(domineering(4), engine=engine, threads=threads, table_bytes=1 << 16)
    for state, (value, plies, best) in list(expected().items())[:: 5 if engine == "python" else 1]:
        proof = prover.prove(state)
        assert (proof.verdict, proof.move) == ((value, plies), best[0] if best else None)


def test_a_win_at_once_is_found_before_any_other_move_is_searched():
    game = Game(
        initial=50,
        moves=lambda left: range(1, left + 1),
        play=lambda left, taken: left - taken,
        outcome=lambda left: None if left else LOSS,
    )
    prover = Prover(game, plies=False, engine="python", limit=2)
    assert prover.verdict() == (1, None)


class Take(Enum):
    ONE, TWO = 1, 2


KINDS_OF_MOVE = {
    "strings": (lambda left: ["x" * taken for taken in (1, 2)], len),
    "lists": (lambda left: [[left] * taken for taken in (1, 2)], len),
    "paths": (lambda left: [tuple(range(left, left + 1 + (left + odd) % 2)) for odd in (0, 1)], len),
    "sets": (lambda left: [frozenset({left}), frozenset({left, 99})], len),
    "floats": (lambda left: [1 + left / 64, 2 + left / 64], int),
    "enums": (lambda left: list(Take), lambda move: move.value),
    "mixed": (lambda left: [None, ("two", left > 3)], lambda move: 1 if move is None else 2),
}


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("kind", KINDS_OF_MOVE)
def test_any_kind_of_move_has_a_label(kind, engine):
    moves, size = KINDS_OF_MOVE[kind]
    game = Game(
        initial=20,
        moves=moves,
        play=lambda left, move: max(0, left - size(move)),
        outcome=lambda left: None if left else LOSS,
    )
    proof = prove(game, engine=engine)
    assert (proof.verdict, size(proof.move)) == ((1, 13), 2)
