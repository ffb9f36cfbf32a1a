"""Takes each measurement in a process of its own, under caps on time and memory."""

import json
import os
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from types import SimpleNamespace

import psutil

from fminimax.control import machine
from fminimax.control.memory import in_bytes

FOLDER = Path(__file__).resolve().parent
MOST_BYTES = 12e9
SECONDS_BETWEEN_LOOKS = 0.25  # a look takes milliseconds from the cores that are being timed


class Failed(Exception):
    """A measurement gave a wrong answer, raised, passed a cap or lacks something."""


class Bench:
    """One run of the benchmarks. It starts with an empty compiler cache, and takes no measurement twice."""

    def __init__(self, scratch, data, quick, release=None):
        self.scratch, self.data, self.quick, self.release = scratch, data, quick, release
        self._taken = {}

    def measure(
        self, name, *arguments, cap=600, cache="cache", runs=1, script="measurements", released=False, **options
    ):
        """What the function `name` in `script` returns, and `peak`: the most memory of it and its workers.

        Of several `runs`, each in a new process, it is the one with the median time. If it is `released`, it
        runs the last release in place of this tree.
        """
        request = json.dumps([name, arguments, options], sort_keys=True)
        cache = f"{cache}-released" if released else cache
        if (request, script, cache) not in self._taken:
            taken = []
            for _ in range(1 if self.quick else runs):
                with TemporaryDirectory(dir=self.scratch) as folder:
                    settings = {"FMINIMAX_CACHE": str(self.scratch / cache), "TMPDIR": folder}
                    settings |= {"PYTHONPATH": str(self.release)} if released else {}
                    taken.append(_take(FOLDER / f"{script}.py", request, Path(folder), settings, cap))
            self._taken[request, script, cache] = sorted(taken, key=lambda run: getattr(run, "seconds", 0))[
                len(taken) // 2
            ]
        return self._taken[request, script, cache]


def _take(script, request, folder, settings, cap):
    log, result = folder / "log.txt", folder / "result.json"
    with log.open("w") as output:
        child = subprocess.Popen(
            [sys.executable, script, request, result],
            cwd=folder,
            env=os.environ | settings | {"PYTHONOPTIMIZE": ""},  # the answers are checked by `assert`
            stdout=output,
            stderr=output,
            start_new_session=True,
        )
    try:
        peak = _watch(child, cap)
    finally:
        with suppress(ProcessLookupError):
            os.killpg(child.pid, signal.SIGKILL)  # the child's own group, which holds any workers
        child.wait()
    if child.returncode:
        lines = log.read_text(errors="replace").strip().splitlines()
        print(request, *lines[-20:], sep="\n", file=sys.stderr)
        raise Failed(lines[-1] if lines else f"It ended with status {child.returncode}.")
    figures = json.loads(result.read_text())
    return SimpleNamespace(**figures | {"peak": max(peak, figures["peak"])})


def _watch(child, cap):
    """Wait for the child, and return the most resident memory that it and its descendants were seen to hold."""
    process, deadline, peak = psutil.Process(child.pid), time.monotonic() + cap, 0
    most = min(MOST_BYTES, 0.9 * machine.memory_available())
    while child.poll() is None:
        with suppress(psutil.NoSuchProcess):
            peak = max(peak, sum(each.memory_info().rss for each in [process, *process.children(recursive=True)]))
        if peak > most:
            raise Failed(f"It passed the cap of {in_bytes(most)}.")
        if time.monotonic() > deadline:
            raise Failed(f"It passed the cap of {cap} s.")
        time.sleep(SECONDS_BETWEEN_LOOKS)
    return peak
