"""The compiled solver for games with cycles: its sweeps, its threads, and its keeping within memory."""

import errno
import logging
import pickle
import tempfile
from dataclasses import replace
from math import comb

import numpy as np
import pytest
from support.cyclic_games import KINDS, assert_best_play_earns_the_value, generated, maze, only_sweeps, solved_maze

from fminimax import Game, LimitError, RuleError, solve
from fminimax.control.forecast import Forecast, likely_positions
from fminimax.native import graph_store, spool

pytestmark = pytest.mark.slow

ROOMS = 50_021


@pytest.fixture
def spooled(monkeypatch, tmp_path):
    """No edge may stay in memory. Gives the files that are opened for them."""
    files, opened, allow = [], tempfile.TemporaryFile, spool.Spool.allow
    monkeypatch.setattr(graph_store, "_MOST_BLOCK_WORDS", graph_store._LEAST_BLOCK_WORDS)
    monkeypatch.setattr(spool.Spool, "allow", lambda self, size: allow(self, 0))
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    monkeypatch.setattr(tempfile, "TemporaryFile", lambda **options: files.append(opened(**options)) or files[-1])
    return files


@pytest.mark.parametrize("kind", KINDS)
def test_sweeps_agree_with_the_oracle_at_every_node(kind, monkeypatch):
    game, expected = generated(kind)
    only_sweeps(monkeypatch)
    assert dict(solve(game, *expected, engine="compiled")) == expected


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("patience", [0, 1, 2])
def test_retrograde_can_take_over_after_any_sweep(kind, patience, monkeypatch):
    game, expected = generated(kind)
    asked, make_room = [], graph_store.GraphStore.make_room

    def late(self, size):
        is_for_retrograde = self._budget.activity == "valuing" and size
        return make_room(self, size) and not (is_for_retrograde and (asked.append(size) or len(asked) <= patience))

    monkeypatch.setattr(graph_store.GraphStore, "make_room", late)
    assert dict(solve(game, *expected, engine="compiled")) == expected
    assert len(asked) == patience + 1


def test_any_number_of_threads_gives_the_same_positions_in_the_same_order(monkeypatch):
    monkeypatch.setattr("fminimax.native.listing._WORTH_SHARING", 4)
    monkeypatch.setattr("fminimax.native.solver._fold", lambda *_: False)  # how far it gets is a matter of chance
    one, three = (solve(maze(ROOMS), engine="compiled", threads=threads) for threads in (1, 3))
    assert list(one.items()) == list(three.items())
    assert dict(one) == solved_maze(ROOMS)


def test_a_table_with_cycles_finds_batches_and_can_be_pickled():
    expected, solution = solved_maze(ROOMS), solve(maze(ROOMS), engine="compiled")
    values, plies = solution.lookup(np.array(list(expected)))
    assert list(zip(values.tolist(), plies.tolist(), strict=True)) == [
        (v, -1 if p is None else p) for v, p in expected.values()
    ]
    table, absent = pickle.loads(pickle.dumps(solution._scores.packed)), set(range(ROOMS)) - set(expected)
    assert dict(table.pairs()) == dict(solution._scores.items())
    keys = np.array([[table.layout.pack(room)] for room in absent], np.uint64)
    assert len(absent) > 100 and (table.find(keys, absent)[0] == -1).all()
    assert not any(room in solution for room in absent)


def test_edges_that_do_not_fit_go_through_a_file_that_leaves_no_trace(spooled, tmp_path, monkeypatch):
    only_sweeps(monkeypatch)
    seen = []
    solution = solve(maze(ROOMS), engine="compiled", threads=2, progress=lambda _: seen.extend(tmp_path.iterdir()))
    assert dict(solution) == solved_maze(ROOMS)
    assert [file.closed for file in spooled] == [True] and not seen


def test_the_file_is_closed_after_ctrl_c(spooled, monkeypatch):
    monkeypatch.setattr(graph_store, "sweep", lambda *_: (_ for _ in ()).throw(KeyboardInterrupt))
    with pytest.raises(KeyboardInterrupt) as caught:
        solve(maze(ROOMS), engine="compiled")
    assert caught.traceback and [file.closed for file in spooled] == [True]


def test_a_full_temporary_folder_is_named(spooled, tmp_path, monkeypatch):
    def full(**_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(tempfile, "TemporaryFile", full)
    with pytest.raises(LimitError, match=r"No space left on device.*TMPDIR") as caught:
        solve(maze(ROOMS), engine="compiled")
    assert str(tmp_path) in str(caught.value)


def test_rewards_off_the_cycles_need_retrograde_or_a_stage(monkeypatch):
    game, make_room = maze(2003, 3, 2), graph_store.GraphStore.make_room
    solution = solve(game, engine="compiled")
    assert dict(solution) == solved_maze(2003, 3, 2)
    for state in list(solution)[::20]:
        assert_best_play_earns_the_value(solution, state)

    def tight(self, size):
        return make_room(self, size) and not (size and self._budget.activity == "valuing")

    monkeypatch.setattr(graph_store.GraphStore, "make_room", tight)
    with pytest.raises(LimitError, match=r"`memory` of about .* `stage` that rises"):
        solve(game, engine="compiled")


def test_a_fault_in_a_spooled_graph_comes_with_the_moves_that_reach_it(spooled):
    plain = maze(ROOMS)
    last = list(solve(plain, engine="compiled"))[-1000]
    with pytest.raises(RuleError, match="ZeroDivisionError") as caught:
        solve(replace(plain, outcome=lambda room: plain.outcome(room + 0 // (room - last))), engine="compiled")
    room = plain.initial
    for move in caught.value.moves:
        room = plain.play(room, move)
    assert room == caught.value.state == last


def test_one_position_with_more_moves_than_a_block_holds(spooled):
    game = Game(
        initial=0,
        moves=lambda room: range(40_000 if room == 0 else 1),
        play=lambda room, move: move,
        outcome=lambda room: -1 if room == 39_999 else None,
    )
    assert dict(solve(game, engine="compiled")) == {0: (1, 1), 39_999: (-1, 0)} | dict.fromkeys(
        range(1, 39_999), (-1, 2)
    )


def test_progress_gives_the_phase_the_round_and_the_share_decided(frequent_reports, monkeypatch):
    only_sweeps(monkeypatch)
    reports = []
    solve(maze(ROOMS), engine="compiled", progress=reports.append)
    listing, valuing = ([each for each in reports if each.activity == name] for name in ("listing", "valuing"))
    assert listing[0].round == 1 < listing[-1].round and listing[-1].decided is None
    shares = [each.decided for each in valuing if each.decided is not None]
    assert valuing[0].round == 1 < valuing[-1].round and shares == sorted(shares) and 0 < shares[0] < shares[-1] <= 1


def test_a_game_that_will_not_fit_says_so_early_with_what_it_needs(caplog):
    """Every subset of 22 switches, by flipping one at a time."""
    game = Game(initial=0, moves=lambda _: range(22), play=lambda on, at: on ^ 1 << at, outcome=lambda _: None)
    with pytest.raises(LimitError, match=r"roughly [\d,]+ positions, which need about [\d.]+ MB of memory.*workdir"):
        solve(game, engine="compiled", memory=14_000_000)
    assert [record.levelno for record in caplog.records if "likely to have" in record.message] == [logging.WARNING]


@pytest.mark.parametrize("switches", [24, 30, 40])
def test_a_forecast_is_within_a_factor_of_three_or_not_made(switches):
    levels = [comb(switches, on) for on in range(switches + 1)]
    shares = [(likely_positions(levels[:count]) or 0) / 2**switches for count in range(switches)]
    first = next(count for count, share in enumerate(shares) if share)
    assert sum(levels[:first]) < 0.2 * 2**switches
    assert all(1 / 3 < share < 3 for share in shares[first:] if share)


def test_a_job_that_fits_or_has_a_limit_gets_no_warning(caplog):
    for limit, available in (None, 2e8), (1000, 1e6):
        forecast = Forecast(limit)
        forecast.levels += [comb(24, on) for on in range(12)]
        forecast.watch("memory", 10, available, "")
    assert not caplog.records
