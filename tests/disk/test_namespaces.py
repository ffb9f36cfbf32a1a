"""A cluster whose workers each have a network of their own, as they would on separate machines.

The test runs this file in a new namespace. That process holds the scheduler, and gives each worker another namespace.
"""

import json
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

ISOLATED = ["unshare", "--user", "--map-root-user", "--net"]
TOWER = 2003, 3


@pytest.mark.cluster
def test_workers_in_separate_network_namespaces_solve_tiers_although_one_is_lost(tmp_path, missing):
    from support.cyclic_games import maze, solved_maze

    from fminimax import load

    if not (shutil.which("unshare") and shutil.which("ip")):
        missing("unshare or ip is not installed")
    if subprocess.run([*ISOLATED, *["ip", "link", "add", "near", "type", "veth", "peer", "name", "far"]]).returncode:
        pytest.skip("this system does not let a user make network namespaces")
    path = os.pathsep.join([str(Path(__file__).parents[1]), *filter(None, [os.environ.get("PYTHONPATH")])])
    done = subprocess.run(
        [*ISOLATED, sys.executable, __file__, tmp_path],
        env=os.environ | {"PYTHONPATH": path},
        capture_output=True,
        text=True,
        timeout=280,
    )
    assert done.returncode == 0, done.stderr[-3000:]
    networks, tasks, survivors = json.loads(done.stdout)
    assert len(set(networks)) == 3 and min(tasks) > 0 and survivors == 1
    assert dict(load(tmp_path / "solution.fmx", maze(*TOWER))) == solved_maze(*TOWER)
    assert os.listdir(tmp_path) == ["solution.fmx"]


def start_worker(number, port):
    """Its only way out is a virtual cable to this process's namespace."""
    near, far = f"10.9.{number}.1", f"10.9.{number}.2"
    script = f"""echo; read plugged_in
        ip link set lo up; ip address add {far}/24 dev far; ip link set far up
        exec "$0" -m distributed.cli.dask_worker tcp://{near}:{port} --host {far} --nthreads 1 \
            --no-nanny --no-dashboard --death-timeout 60"""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    worker = subprocess.Popen(["unshare", "--net", "sh", "-ec", script, sys.executable], **pipes)
    worker.stdout.readline()
    for command in (
        f"link add near{number} type veth peer name far netns {worker.pid}",
        f"address add {near}/24 dev near{number}",
        f"link set near{number} up",
    ):
        subprocess.run(["ip", *command.split()], check=True)
    worker.stdin.write(b"\n")
    worker.stdin.close()
    return worker


def solve_on_the_cluster(folder):
    from distributed import Client, LocalCluster
    from support.cyclic_games import maze

    from fminimax import solve
    from fminimax.disk.journal import Journal
    from fminimax.native import sweeps

    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    sweeps._FEW_WORDS, record, tasks = 4000, Journal.record, []
    cluster = LocalCluster(n_workers=0, host="0.0.0.0", scheduler_port=8786, protocol="tcp://", dashboard_address=None)
    workers = [start_worker(number, 8786) for number in (1, 2)]

    def recording(journal, key, result):
        record(journal, key, result)
        if key.startswith("swept_1_3_") and not tasks:  # the rest of this round's tasks are on the workers now
            tasks.extend(client.run(lambda dask_worker: dask_worker.state.executed_count).values())
            workers[0].send_signal(signal.SIGKILL)

    try:
        with Client("tcp://127.0.0.1:8786") as client:
            client.wait_for_workers(2, timeout=120)
            networks = [os.readlink(f"/proc/{pid}/ns/net") for pid in [os.getpid(), *(each.pid for each in workers)]]
            Journal.record = recording
            solve(maze(*TOWER), workdir=folder, client=client, memory=50_000)
            print(json.dumps([networks, tasks, len(client.nthreads())]))
    finally:
        for worker in workers:
            worker.kill()
        cluster.close()


if __name__ == "__main__":
    solve_on_the_cluster(sys.argv[1])
