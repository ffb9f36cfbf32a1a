"""Games with cycles, and games with no stage, on disk."""

import errno
import os
from dataclasses import replace

import pytest
from support import oracle
from support.cyclic_games import KINDS, assert_best_play_earns_the_value, generated, maze, only_sweeps, solved_maze

from fminimax import CycleError, Game, LimitError, RuleError, StorageError, load, solve
from fminimax.disk import passes, runner, tasks, tier_tasks
from fminimax.games import tic_tac_toe

pytestmark = pytest.mark.slow

SMALL = {"memory": 100_000, "threads": 2}  # about 600 keys to a partition, and 1,500 words to a sweep's task
TOWER = 2003, 3


class Halt(Exception):
    pass


@pytest.mark.parametrize("kind", KINDS)
def test_every_node_of_generated_graphs(kind, tmp_path, monkeypatch):
    game, expected = generated(kind)
    assert dict(solve(game, *expected, workdir=tmp_path / "retrograde", **SMALL)) == expected
    only_sweeps(monkeypatch)
    assert dict(solve(game, *expected, workdir=tmp_path / "sweeps", **SMALL)) == expected


@pytest.mark.parametrize("prize", [0, 2])
def test_tiers_that_lead_to_each_other(prize, tmp_path, monkeypatch):
    game, expected = maze(*TOWER, prize), solved_maze(*TOWER, prize)
    for folder in tmp_path / "retrograde", tmp_path / "sweeps":
        solution = solve(game, workdir=folder, **SMALL)
        assert dict(solution) == expected == dict(load(folder / "solution.fmx", game))
        assert os.listdir(folder) == ["solution.fmx"]
        for state in list(solution)[::50] if prize else ():
            assert_best_play_earns_the_value(solution, state)
        only_sweeps(monkeypatch)
        monkeypatch.setattr("fminimax.disk.tiers.Tier.make_room", lambda self, size: False)


def test_a_game_without_cycles_needs_no_stage(tmp_path):
    game = replace(tic_tac_toe(), stage=None)
    solution = solve(game, workdir=tmp_path, **SMALL)
    assert {
        state: (*solution[state], solution.best_moves(state)) for state in oracle.reachable(game)
    } == oracle.acyclic(game)
    assert len(solution) == 765


def test_a_run_that_is_stopped_again_and_again_resumes_under_other_budgets(tmp_path, monkeypatch):
    """It stops after every 23rd task, so in each kind of task and in each tier, and it repeats none."""
    only_sweeps(monkeypatch)
    done, runs = [], 0

    def counted(module, name):
        task = getattr(module, name)

        def run(job, **arguments):
            if len(done) == 23 * runs:
                raise Halt
            result = task(job, **arguments)
            done.append((name, arguments.get("place") or (arguments["stage"], arguments["part"])))
            return result

        monkeypatch.setattr(module, name, run)

    counted(tasks, "list_partition")
    for name in "link_partition", "sweep_blocks", "publish_partition":
        counted(tier_tasks, name)
    while not (tmp_path / "solution.fmx").exists():
        runs += 1
        with pytest.raises(Halt):
            solution = solve(maze(*TOWER), workdir=tmp_path, memory=50_000 * (1 + runs % 3), threads=1)
            raise Halt
    assert dict(solution) == solved_maze(*TOWER)
    assert runs > 8 and len(set(done)) == len(done)


def test_a_resume_that_could_now_afford_retrograde_follows_the_sweeps_that_were_made(tmp_path, monkeypatch):
    sweep = tier_tasks.sweep_blocks

    def halting(job, place, **arguments):
        return sweep(job, place, **arguments) if place[1] < 6 else (_ for _ in ()).throw(Halt)

    with monkeypatch.context() as patch, pytest.raises(Halt):
        only_sweeps(patch)
        patch.setattr(tier_tasks, "sweep_blocks", halting)
        solve(maze(*TOWER), workdir=tmp_path, **SMALL)
    assert dict(solve(maze(*TOWER), workdir=tmp_path)) == solved_maze(*TOWER)


def test_a_full_disk_at_each_kind_of_file_is_an_error_and_the_run_resumes(tmp_path, monkeypatch):
    only_sweeps(monkeypatch)
    rename = os.replace
    for name in "answers_0_3", "edges_2_0_1", "decided_2_3_0", "codes_1", "scores_0_2", "solution.fmx":

        def full(draft, target, name=name):
            if os.path.basename(target) == name:
                raise OSError(errno.ENOSPC, "No space left on device")
            rename(draft, target)

        with monkeypatch.context() as patch, pytest.raises(StorageError, match=f"{name}: No space left"):
            patch.setattr(os, "replace", full)
            solve(maze(*TOWER), workdir=tmp_path, **SMALL)
    assert dict(solve(maze(*TOWER), workdir=tmp_path)) == solved_maze(*TOWER)
    assert os.listdir(tmp_path) == ["solution.fmx"]


def test_a_fault_in_a_late_wave_comes_with_the_moves_that_reach_it(tmp_path):
    plain, last = maze(*TOWER), list(solved_maze(*TOWER))[-1]
    with pytest.raises(RuleError, match="ZeroDivisionError") as caught:
        solve(replace(plain, outcome=lambda room: plain.outcome(room + 0 // (room - last))), workdir=tmp_path, **SMALL)
    room = plain.initial
    for move in caught.value.moves:
        room = plain.play(room, move)
    assert room == caught.value.state == last and not os.listdir(tmp_path)


def ring(length, **fields):
    """The way out is at the far end."""
    return Game(
        initial=1,
        moves=lambda room: range(1 + (room == length)),
        play=lambda room, move: 0 if move else room % length + 1,
        outcome=lambda room: None if room else -1,
        **fields,
    )


def test_a_reward_on_a_cycle_is_refused(tmp_path):
    with pytest.raises(CycleError, match="in 3 earns 1 and can be repeated for ever"):
        solve(ring(5, reward=lambda room, move, after: int(room == 3)), workdir=tmp_path)
    assert not os.listdir(tmp_path)


def test_a_game_too_deep_for_waves_is_solved_in_memory(tmp_path, monkeypatch):
    monkeypatch.setattr(passes, "MOST_WAVES", 20)
    with pytest.raises(LimitError, match="too deep for a solve on disk"):
        solve(ring(100_000), workdir=tmp_path, memory=200_000)
    solution = solve(ring(100_000), workdir=tmp_path)
    assert (solution.verdict, len(solution), os.listdir(tmp_path)) == ((-1, 100_000), 100_001, ["solution.fmx"])


def test_a_tier_too_large_for_the_memory_is_refused_while_it_is_listed(tmp_path, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(LimitError, match=r"needs a `memory` of at least .* resumes"):
        patch.setattr(runner.Runner, "memory", 1000)
        solve(maze(*TOWER), workdir=tmp_path)
    assert dict(solve(maze(*TOWER), workdir=tmp_path)) == solved_maze(*TOWER)


def test_progress_gives_the_round_and_the_share_decided(tmp_path, monkeypatch):
    only_sweeps(monkeypatch)
    monkeypatch.setattr("fminimax.disk.disk_budget._SECONDS_BETWEEN_REPORTS", 0)
    reports = []
    solve(maze(*TOWER), workdir=tmp_path, progress=reports.append)
    assert [each.activity for each in reports][-1] == "saving"
    assert max(each.round or 0 for each in reports if each.activity == "listing" and each.stage == 0) > 5
    shares = [each.decided for each in reports if each.stage == 1 and each.decided is not None]
    assert shares == sorted(shares) and 0 < shares[0] < shares[-1] <= 1
