"""Solving on a real Dask cluster of local processes."""

import json
import logging
import os
import runpy
import signal
from dataclasses import replace

import pytest
from support import oracle

from fminimax import Game, InputError, RuleError, solve
from fminimax.disk.journal import Journal
from fminimax.games import connect_four

pytestmark = pytest.mark.cluster

RULES = """
from fminimax import Game

game = Game(
    initial=1,
    moves=lambda node: range(2),
    play=lambda node, move: 2 * node + move,
    outcome=lambda node: node % 3 - 1 if node >= 256 else None,
    stage=lambda node: node.bit_length(),
)
"""


@pytest.fixture(scope="module")
def client(missing):
    try:
        import distributed
    except ImportError:
        missing("Dask is not installed")
    cluster = distributed.LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
        silence_logs=logging.CRITICAL,
    )
    with cluster, distributed.Client(cluster) as client:
        yield client


def test_a_rules_file_needs_no_installing(client, cli, tmp_path):
    (tmp_path / "rules.py").write_text(RULES)
    where = "--workdir", "work", "--cluster", client.scheduler.address, "--memory", "5000"
    with_cluster = json.loads(cli("solve", "rules.py", *where, "--json").stdout)
    expected = oracle.acyclic(runpy.run_path(tmp_path / "rules.py")["game"])
    assert (with_cluster["value"], with_cluster["plies"], with_cluster["positions"]) == (*expected[1][:2], 511)
    assert sum(client.run(lambda dask_worker: dask_worker.state.executed_count).values()) > 10


def test_a_fault_on_a_worker_is_the_users_own_error(client, tmp_path):
    game = Game(
        initial=1,
        moves=lambda node: range(2),
        play=lambda node, move: 2 * node + move + 0 // (node - 100),
        outcome=lambda node: 0 if node >= 256 else None,
        stage=lambda node: node.bit_length(),
    )
    with pytest.raises(RuleError, match="`play` raised ZeroDivisionError") as caught:
        solve(game, workdir=tmp_path, client=client, memory=1)
    assert caught.value.moves == (1, 0, 0, 1, 0, 0)


def test_a_worker_that_is_killed_during_the_run_changes_nothing(client, tmp_path, monkeypatch):
    game = replace(connect_four(width=4, height=3), canonical=None)
    victim, record, killed = min(client.run(os.getpid).values()), Journal.record, []

    def recording(journal, key, result):
        record(journal, key, result)
        if key.startswith("listed_9_") and not killed:  # the rest of this stage's partitions are on the workers now
            assert journal.results["shape_9_0"][1] > 2
            killed.append(os.kill(victim, getattr(signal, "SIGKILL", signal.SIGTERM)))

    monkeypatch.setattr(Journal, "record", recording)
    solution = solve(game, workdir=tmp_path, client=client, memory=60_000)
    assert killed and victim not in client.run(os.getpid).values()
    assert dict(solution.items()) == dict(solve(game, engine="python").items())
    assert os.listdir(tmp_path) == ["solution.fmx"]


def test_a_closed_client_is_refused(client, tmp_path):
    closed = type(client)(client.scheduler.address, set_as_default=False)
    closed.close()
    with pytest.raises(InputError, match="closed"):
        solve(connect_four(width=4, height=4), workdir=tmp_path, client=closed)
