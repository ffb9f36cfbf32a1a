"""Solving on disk: every position against the oracle, and what may go wrong in a folder."""

import errno
import os
import random
import shutil
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from support import oracle
from support.graphs import graph_game
from support.paths import FIXTURES

from fminimax import Game, InputError, LimitError, RuleError, StorageError, load, solve
from fminimax.disk import passes, tasks, work_files
from fminimax.games import dots_and_boxes, kalah, nim, tic_tac_toe

TINY = {"memory": 50_000, "threads": 2}  # about 300 keys to a partition


class Halt(Exception):
    pass


def assert_right(solution, game, *roots):
    expected = oracle.acyclic(game, *roots)
    assert {state: tuple(solution[state]) for state in expected} == {state: row[:2] for state, row in expected.items()}
    assert len(solution) == len(set(map(game.canonical or (lambda state: state), expected)))


def names(folder):
    return sorted(path.name for path in folder.rglob("*"))


def calls(monkeypatch, name, fail_at=None):
    """The (stage, partition) of each task of one kind that finishes. The one numbered `fail_at` raises Halt."""
    made, task = [], getattr(tasks, name)

    def counted(job, **arguments):
        if len(made) == fail_at:
            raise Halt
        result = task(job, **arguments)
        made.append((arguments["stage"], arguments["part"]))
        return result

    monkeypatch.setattr(tasks, name, counted)
    return made


def unfinished(folder, game=None, limit=200):
    with pytest.raises(LimitError, match=f"more than {limit} positions"):
        solve(game or tic_tac_toe(), workdir=folder, limit=limit, **TINY)
    return next(folder.glob("parts-*"))


def countdown(**fields):
    rules = {
        "initial": 12,
        "moves": lambda left: range(1, min(left, 2) + 1),
        "play": lambda left, taken: left - taken,
        "outcome": lambda left: None if left else -1,
        "stage": lambda left: -left,
    }
    return Game(**rules | fields)


@pytest.mark.slow
@pytest.mark.parametrize(
    "game",
    [tic_tac_toe(), kalah(3, 2), dots_and_boxes(1, 3)],
    ids=["symmetry", "skipped stages", "rewards and extra turns"],
)
def test_every_position_in_tiny_partitions(game, tmp_path):
    solution = solve(game, workdir=tmp_path, **TINY)
    assert_right(solution, game)
    assert names(tmp_path) == ["solution.fmx"]
    assert dict(load(tmp_path / "solution.fmx", game).items()) == dict(solution.items())
    assert (solution.stats.engine, solution.stats.positions) == ("compiled", len(solution))


@pytest.mark.slow
@pytest.mark.parametrize("rewarded", [False, True])
def test_random_graph_with_several_roots_and_wide_values(rewarded, tmp_path):
    chooser, nodes = random.Random(1), 300
    outcomes = tuple(
        chooser.randint(-(10**6), 10**6) if node >= 280 or node % 9 == 8 else None for node in range(nodes)
    )

    def edge(node):
        return chooser.randrange(node // 20 * 20 + 20, nodes), chooser.random() < 0.3, chooser.randint(-999, 999)

    edges = tuple(tuple(edge(node) for _ in range(3)) if outcomes[node] is None else () for node in range(nodes))
    game, roots = graph_game(outcomes, edges, rewarded, stage=lambda node: node // 20), (45, *range(20), 45, 299)
    solution = solve(game, *roots, workdir=tmp_path, memory=1)
    assert_right(solution, game, *roots)
    assert solution.verdict == solution[45]


@pytest.mark.slow
def test_one_position_with_more_moves_and_stages_than_a_batch_holds(tmp_path):
    game = countdown(
        initial=1500,
        moves=lambda left: range(1, left + 1) if left == 1500 else range(left, left + 1),
        stage=lambda left: -left if left > 1300 else left % 2 - 1 if left else 1,
    )
    assert_right(solve(game, workdir=tmp_path, **TINY), game)


@pytest.mark.slow
def test_keys_of_several_words_and_float_values(tmp_path):
    def play(state, move):
        return state[0] + 1, (state[1] * 1_000_003 + move) % 2**40, (state[2] * 999_983 + state[1]) % 2**40

    game = Game(
        initial=(0, 1, 1),
        moves=lambda state: range(3),
        play=play,
        outcome=lambda state: (state[1] % 9 - 4) / 4 if state[0] == 6 else None,
        stage=lambda state: state[0],
    )
    solution = solve(game, workdir=tmp_path, **TINY)
    assert solution._scores.packed.layout.bits > 64
    assert_right(solution, game)


@pytest.mark.slow
def test_a_layout_that_grows_is_kept_for_the_resume(tmp_path, monkeypatch):
    """Random playouts all but never take the one line that sets the second field."""

    def play(state, move):
        depth, streak, rare = state
        return depth + 1, streak and move == 7, 10**9 if streak and depth == 7 else rare

    game = Game(
        initial=(0, True, 0),
        moves=lambda state: range(8),
        play=play,
        outcome=lambda state: (1 if state[2] else -1) if state[0] == 10 else None,
        stage=lambda state: state[0],
    )
    with monkeypatch.context() as patch, pytest.raises(Halt):
        listed = calls(patch, "list_partition")
        calls(patch, "value_partition", fail_at=2)
        solve(game, workdir=tmp_path)
    assert listed.count((0, 0)) == 2
    assert len(list(tmp_path.glob("parts-*"))) == 1
    listed = calls(monkeypatch, "list_partition")
    assert_right(solve(game, workdir=tmp_path), game)
    assert not listed


@pytest.mark.parametrize("task", ["list_partition", "value_partition"])
def test_a_resume_under_another_budget_repeats_no_finished_partition(task, tmp_path, monkeypatch):
    game = tic_tac_toe()
    with monkeypatch.context() as patch, pytest.raises(Halt):
        before = calls(patch, task, fail_at=9)
        solve(game, workdir=tmp_path, memory=15_000, threads=1)
    assert not (tmp_path / "solution.fmx").exists()
    with open(tmp_path / "fminimax.journal", "ab") as journal:
        journal.write(b'0123abcd ["listed_')
    after = calls(monkeypatch, task)
    assert_right(solve(game, workdir=tmp_path), game)
    assert len(before) == 9 and after and not set(before) & set(after)


@pytest.mark.slow
def test_a_run_that_is_killed_in_each_pass_resumes(tmp_path):
    script = """
import os, sys
from fminimax import solve
from fminimax.games import tic_tac_toe

rename = os.replace
def dying(draft, target):
    if os.path.basename(target) == sys.argv[2]:
        os._exit(9)
    rename(draft, target)
os.replace = dying
solve(tic_tac_toe(), workdir=sys.argv[1], memory=50_000, threads=2)
"""
    for last in "nodes_5_1", "sorted_5_1":
        done = subprocess.run([sys.executable, "-c", script, tmp_path, last], timeout=120)
        assert done.returncode == 9
        assert list(tmp_path.rglob(f"{last}.*.part")) and not (tmp_path / "solution.fmx").exists()
    assert list(tmp_path.glob("solution.fmx.*.part"))
    assert_right(solve(tic_tac_toe(), workdir=tmp_path), tic_tac_toe())
    assert names(tmp_path) == ["solution.fmx"]


def test_a_folder_that_the_last_release_left_unfinished_starts_again(tmp_path):
    shutil.unpack_archive(FIXTURES / "release-0.1.0" / "nim.unfinished.zip", tmp_path)
    before, game = names(tmp_path), nim((2, 3, 4))
    with pytest.raises(StorageError, match="Nothing in it was changed"):
        solve(tic_tac_toe(), workdir=tmp_path)
    assert names(tmp_path) == before
    with pytest.warns(UserWarning, match="another version of fminimax, so it starts again") as caught:
        assert_right(solve(game, workdir=tmp_path), game)
    assert caught[0].filename == __file__ and names(tmp_path) == ["solution.fmx"]


def test_a_finished_folder_is_opened_without_work(tmp_path, monkeypatch):
    first = solve(tic_tac_toe(), workdir=tmp_path / "new" / "folder")
    listed = calls(monkeypatch, "list_partition")
    assert dict(solve(tic_tac_toe(), workdir=tmp_path / "new" / "folder")) == dict(first)
    assert not listed


@pytest.mark.slow
@pytest.mark.parametrize("name", ["moves_5_1_0", "answers_5_1", "solution.fmx"])
def test_a_full_disk_is_an_error_and_the_run_resumes(name, tmp_path, monkeypatch):
    rename = os.replace

    def full(draft, target):
        if os.path.basename(target) == name:
            raise OSError(errno.ENOSPC, "No space left on device")
        rename(draft, target)

    with monkeypatch.context() as patch, pytest.raises(StorageError, match=f"{name}: No space left"):
        patch.setattr(os, "replace", full)
        solve(tic_tac_toe(), workdir=tmp_path, **TINY)
    assert not list(tmp_path.rglob("*.part")) and not (tmp_path / "solution.fmx").exists()
    assert_right(solve(tic_tac_toe(), workdir=tmp_path), tic_tac_toe())


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "damage"),
    [
        *[("moves_4_0_0", damage) for damage in ("last word", "index", "zeros")],
        *[("links_3_0_0", damage) for damage in ("last word", "cut")],
        *[("nodes_3_0", damage) for damage in ("index", "zeros", "gone")],
    ],
)
def test_a_damaged_working_file_is_an_error(name, damage, tmp_path):
    path = unfinished(tmp_path, limit=161) / name  # stage 4 ends at 162, so none of its moves has been read yet
    data = bytearray(path.read_bytes())
    data[-8 if damage == "last word" else 1] ^= 4
    path.write_bytes({"cut": path.read_bytes()[:-8], "zeros": bytes(len(data))}.get(damage, data))
    if damage == "gone":
        path.unlink()
    with pytest.raises(StorageError, match="To start again"):
        solve(tic_tac_toe(), workdir=tmp_path)
    assert not (tmp_path / "solution.fmx").exists()


def test_a_working_file_under_another_name_fails_its_check(tmp_path):
    folder = work_files.WorkFiles(tmp_path)
    folder.write("nodes_1_0", [np.arange(5, dtype=np.int8)])
    assert folder.read("nodes_1_0", 0, np.int8).tolist() == [0, 1, 2, 3, 4]
    (tmp_path / "nodes_1_0").rename(tmp_path / "nodes_1_1")
    with pytest.raises(StorageError, match="damaged"):
        folder.read("nodes_1_1", 0, np.int8)


@pytest.mark.parametrize("finished", [False, True])
def test_the_folder_of_another_solve_is_refused_and_left_alone(finished, tmp_path):
    game = tic_tac_toe()
    plain = replace(game, canonical=None)
    solve(plain, workdir=tmp_path) if finished else unfinished(tmp_path, plain)
    before = {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}
    other_stage = replace(plain, stage=lambda board: 2 * plain.stage(board))
    for other, *roots in [kalah(3, 2)], [game], [other_stage], [plain, game.play(game.initial, 0)]:
        with pytest.raises(StorageError, match="Nothing in it was changed"):
            solve(other, *roots, workdir=tmp_path)
    assert {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()} == before


def test_unrelated_files_in_the_folder_are_kept(tmp_path):
    theirs = [tmp_path / "nodes_1_0", tmp_path / "notes.part", unfinished(tmp_path) / "notes.txt"]
    for path in theirs:
        path.write_text("mine")
    solve(tic_tac_toe(), workdir=tmp_path)
    assert [path.read_text() for path in theirs] == ["mine"] * 3


@pytest.mark.parametrize("name", ["fminimax.journal", "solution.fmx"])
def test_an_unrelated_file_with_the_name_of_a_working_file_is_refused(name, tmp_path):
    (tmp_path / name).write_text("Dear diary")
    with pytest.raises(StorageError, match=name):
        solve(tic_tac_toe(), workdir=tmp_path)
    assert names(tmp_path) == [name] and (tmp_path / name).read_text() == "Dear diary"
    with pytest.raises(StorageError, match="not a folder"):
        solve(tic_tac_toe(), workdir=tmp_path / name)


def test_a_folder_in_use_is_locked(tmp_path):
    refused = []

    def intrude(progress):
        with pytest.raises(StorageError, match="Another solve is working"):
            solve(tic_tac_toe(), workdir=tmp_path)
        refused.append(progress.activity)

    assert_right(solve(tic_tac_toe(), workdir=tmp_path, progress=intrude), tic_tac_toe())
    assert "valuing" in refused


def test_progress_gives_the_stage_the_positions_and_the_disk(tmp_path):
    reports = []
    solve(tic_tac_toe(), workdir=tmp_path, progress=reports.append)
    listing, valuing = ([each for each in reports if each.activity == name] for name in ("listing", "valuing"))
    assert listing[0].stage == 0 and valuing[0].stage == 9
    assert valuing[0].positions == 765 and valuing[0].disk_bytes > 765 * 8


def test_working_files_are_deleted_once_they_are_no_longer_needed(tmp_path, monkeypatch):
    with pytest.raises(Halt):
        calls(monkeypatch, "value_partition", fail_at=8)
        solve(tic_tac_toe(), workdir=tmp_path)
    kept = {name for name in names(next(tmp_path.glob("parts-*"))) if not name.startswith("sorted")}
    assert kept == {"nodes_0_0", "links_0_0_0", "nodes_1_0", "links_1_0_0", "answers_2_0"}


def test_a_stage_that_falls_names_the_state_and_the_move(tmp_path):
    game = countdown(stage=lambda left: -5 if left == 3 else -left)
    with pytest.raises(RuleError, match="from -4 to -5 with the move 1") as caught:
        solve(game, workdir=tmp_path)
    assert caught.value.state == 4 == 12 - sum(caught.value.moves)
    assert names(tmp_path) == []


def test_a_rule_that_fails_deep_in_the_game_gives_the_moves_that_reach_it(tmp_path):
    game = Game(
        initial=1,
        moves=lambda node: range(0 if node == 700 else 2),
        play=lambda node, move: 2 * node + move,
        outcome=lambda node: 0 if node >= 1024 else None,
        stage=lambda node: node.bit_length(),
    )
    with pytest.raises(RuleError, match="gave no move") as caught:
        solve(game, workdir=tmp_path, memory=1)
    assert caught.value.moves == tuple(map(int, f"{700:b}"[1:]))


@pytest.mark.slow
def test_too_many_stages_are_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(passes, "MOST_STAGES", 5)
    with pytest.raises(LimitError, match="more than 5 stages"):
        solve(tic_tac_toe(), workdir=tmp_path)


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ({"known": {}}, "`known` cannot"),
        ({"engine": "python"}, "compiled engine"),
        ({"workdir": None, "client": object()}, "needs `workdir`"),
        ({"workdir": ""}, "path of a folder"),
        ({"client": "local"}, "Dask client"),
    ],
)
def test_what_cannot_be_done_on_disk_is_refused(options, reason, tmp_path):
    with pytest.raises(InputError, match=reason):
        solve(**{"game": countdown(), "workdir": tmp_path / "work"} | options)
    assert names(tmp_path) == []


def test_a_stage_must_be_an_int(tmp_path):
    with pytest.raises(RuleError, match="must return an int"):
        solve(countdown(stage=lambda left: -left / 2), workdir=tmp_path)


@pytest.mark.parametrize("dtype", [np.int32, np.int64, np.uint64])
def test_ints_come_back_from_a_working_file_and_close_ones_take_less_room(dtype, tmp_path):
    folder, chooser, limits = work_files.WorkFiles(tmp_path), np.random.default_rng(0), np.iinfo(dtype)
    anything = chooser.integers(limits.min, limits.max, 200, dtype, endpoint=True)
    arrays = [anything[:length] >> dtype(shift) for length in (0, 1, 63, 64, 65, 200) for shift in range(limits.bits)]
    arrays += [np.zeros(130, dtype), np.array([limits.min, limits.max, 0, limits.min], dtype)]
    folder.write("nodes_0_0", arrays)
    found = folder.read_each([("nodes_0_0", label) for label in range(len(arrays))], dtype)
    assert [each.tolist() for each in found] == [each.tolist() for each in arrays]
    assert folder.write("nodes_0_1", [np.arange(0, 30_000, 3, dtype)]) < 10_000
