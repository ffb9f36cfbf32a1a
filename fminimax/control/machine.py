"""The memory and the cores that this process has, and how much more it may take."""

import os
import sys
from functools import cache
from pathlib import Path
from typing import Any

_CONTAINER_FILES = (
    ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory.stat", "anon"),
    ("/sys/fs/cgroup/memory/memory.limit_in_bytes", "/sys/fs/cgroup/memory/memory.stat", "total_rss"),
)


def memory_used() -> int:
    """Resident bytes."""
    return int(_process(os.getpid()).memory_info().rss)


@cache
def _process(pid: int) -> Any:
    import psutil

    return psutil.Process(pid)


def memory_available() -> int:
    """Bytes that can still be had: the least that the machine, a container and `ulimit -v` allow."""
    import psutil

    room = [psutil.virtual_memory().available]
    for limit, usage, field in _CONTAINER_FILES:
        try:
            figures = dict(line.split() for line in Path(usage).read_text().splitlines())
            room.append(int(Path(limit).read_text()) - int(figures[field]))
        except (OSError, ValueError, KeyError):
            continue  # no container, or one without a limit
    if sys.platform == "linux":
        import resource

        ceiling, _ = resource.getrlimit(resource.RLIMIT_AS)
        if ceiling != resource.RLIM_INFINITY:
            room.append(ceiling - psutil.Process().memory_info().vms)
    return max(0, int(min(room)))


def cores() -> int:
    """The processors that this process may run on."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
