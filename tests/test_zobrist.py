"""ZobristBoard against a plain list, and as the state of a game."""

import os
import pickle
import subprocess
import sys
from dataclasses import FrozenInstanceError, replace
from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import oracle

from fminimax import InputError, ZobristBoard, load, solve, zobrist
from fminimax.games import tic_tac_toe

PIECES = st.sampled_from([0, 1, -1, -2, 2**61, "x", "", "1"])


def on_a_zobrist_board():
    game = tic_tac_toe()
    return replace(game, initial=ZobristBoard(game.initial), canonical=None)


@given(st.lists(PIECES, min_size=5, max_size=5), st.lists(st.tuples(st.integers(-5, 4), PIECES)), st.integers())
def test_an_updated_board_is_the_board_built_afresh(cells, changes, seed):
    first = board = ZobristBoard(cells, seed=seed)
    expected = list(cells)
    for index, piece in changes:
        board, expected[index] = board.set(index, piece), piece
        fresh = ZobristBoard(expected, seed=seed)
        assert (list(board), board[index], board, hash(board)) == (expected, piece, fresh, hash(fresh))
        assert (board == first) == (expected == cells)
    assert list(first) == cells
    assert pickle.loads(pickle.dumps(board)) == eval(repr(board)) == board


def test_boards_that_python_confuses_get_hashes_of_their_own():
    assert len({hash(ZobristBoard(cells)) for cells in product([-2, -1, 0, 1], repeat=6)}) == 4**6


def test_equal_pieces_give_equal_hashes_and_the_seed_another():
    assert {ZobristBoard([True, 0]), ZobristBoard([1, False])} == {ZobristBoard([1, 0])}
    assert hash(ZobristBoard("xo", seed=1)) != hash(ZobristBoard("xo"))
    assert ZobristBoard("", seed=1) != ZobristBoard("")


def test_the_hash_is_the_same_in_every_process():
    code = "from fminimax import ZobristBoard; print(hash(ZobristBoard('xo.', seed=7)))"
    other = subprocess.check_output([sys.executable, "-c", code], env=os.environ | {"PYTHONHASHSEED": "123"})
    assert int(other) == hash(ZobristBoard("xo.", seed=7))


def test_a_move_looks_up_two_keys_however_large_the_board(monkeypatch):
    board, asked = ZobristBoard([0] * 10_000), []
    monkeypatch.setattr(zobrist, "_key", lambda *placed: asked.append(placed) or 0)
    hash(board.set(9_000, 1))
    assert asked == [(0, 9_000, 0), (0, 9_000, 1)]


@pytest.mark.slow
def test_collisions_change_no_verdict(monkeypatch):
    monkeypatch.setattr(zobrist, "_key", lambda seed, index, piece: index * piece)
    solution = solve(on_a_zobrist_board(), engine="python")
    assert len({hash(board) for board in solution}) <= 32
    expected = {tuple(board): answer[:2] for board, answer in oracle.acyclic(tic_tac_toe()).items()}
    assert {tuple(board): verdict for board, verdict in solution.items()} == expected


def test_a_solution_over_zobrist_boards_can_be_saved(tmp_path):
    game = on_a_zobrist_board()
    solution = solve(game, game.initial.set(0, 1).set(1, 2), engine="python")
    solution.save(tmp_path / "game.fmx")
    assert dict(load(tmp_path / "game.fmx", game)) == dict(solution)


def test_mistakes_are_refused():
    board = ZobristBoard([0, 0])
    for index in 2, -3:
        with pytest.raises(IndexError):
            board.set(index, 1)
    with pytest.raises(InputError, match="an int or a string"):
        board.set(0, 1.0)
    with pytest.raises(InputError, match="seed"):
        ZobristBoard([0], seed="a")
    with pytest.raises(FrozenInstanceError):
        board.seed = 1
