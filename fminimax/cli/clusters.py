"""The Dask client behind --cluster."""

import logging
import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from fminimax import InputError
from fminimax.control import extras

_SECONDS_TO_CONNECT = 10
_LOCAL_SETTINGS = {
    # Dask's default makes glibc hand every large array back at once, so that each task faults its pages in afresh.
    "distributed.nanny.pre-spawn-environ.MALLOC_TRIM_THRESHOLD_": None,
    # With a worker on every core, Dask's own monitoring takes a tenth of a core from them.
    "distributed.worker.profile.enabled": False,
    "distributed.admin.tick.interval": "1s",
    "distributed.admin.system-monitor.interval": "5s",
    "distributed.worker.memory.monitor-interval": "5s",
}


@contextmanager
def client_of(cluster: str, workers: int | None) -> Iterator[Any]:
    """A client of the scheduler at an address or, for "local", of new one-thread processes: one a core by default."""
    distributed = extras.require("distributed", "dask")
    with ExitStack() as opened:
        if cluster.strip().lower() == "local":
            os.environ.setdefault("PYTHONWARNINGS", "ignore:resource_tracker")  # it warns as it cleans up on Ctrl-C
            opened.enter_context(extras.require("dask.config", "dask").set(_LOCAL_SETTINGS))
            local = distributed.LocalCluster(
                n_workers=workers or extras.require("dask.system", "dask").CPU_COUNT,
                threads_per_worker=1,
                processes=True,
                host="127.0.0.1",
                dashboard_address=None,
                scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},  # its health check's port
                memory_limit=0,  # the solve keeps to a budget of its own
                silence_logs=logging.CRITICAL,
            )
            client = distributed.Client(opened.enter_context(local))
        else:
            client = _connected(distributed, cluster.strip())
        opened.enter_context(client)
        try:
            yield client
        except KeyboardInterrupt:
            opened.pop_all()  # closing waits for running tasks, and local workers end with this process anyway
            raise


def _connected(distributed: Any, address: str) -> Any:
    fix = "Give a scheduler's address, as in tcp://HOST:8786, or local."
    if not address:
        raise InputError(f"--cluster is empty. {fix}")
    try:
        return distributed.Client(address, timeout=_SECONDS_TO_CONNECT)
    except (OSError, ValueError, RuntimeError) as error:
        raise InputError(f"No Dask scheduler answers at {address}: {str(error).rstrip('.')}. {fix}") from error
