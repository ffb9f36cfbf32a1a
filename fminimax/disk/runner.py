"""Where tasks run: on threads, or on a Dask cluster, which does its own scheduling and retries."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from queue import Empty, SimpleQueue
from typing import Any

from toolz import partition_all

from fminimax.control import machine
from fminimax.disk.tasks import DiskJob
from fminimax.disk.work_files import RESUME
from fminimax.errors import FminimaxError, StorageError
from fminimax.native.partitions import Trapped

DEFAULT_MEMORY = 512_000_000

_WORKER_THREAD_BUDGET = 256_000_000
_LEAST_THREAD_BUDGET = 32_000_000  # unless `threads` asks for more threads than that allows
_BUNDLES_PER_THREAD, _MOST_IN_A_BUNDLE = 2, 16  # Dask takes milliseconds over each thing that it is sent
_RETRIES = 2
_SECONDS_TO_WAIT = 0.1


class Runner:
    """Runs the tasks of one job. `width` of them run at once, and each may take `allowance` bytes.

    copies: how many of a thing that all tasks read are held within one `memory`. A worker's threads share none.
    """

    def __init__(self, job: DiskJob, threads: int | None, memory: int | None, client: Any) -> None:
        self._job, self._client, self.is_cluster, self.copies = job, client, client is not None, 1
        if client is None:
            memory = memory or min(DEFAULT_MEMORY, machine.memory_available() // 2)
            self.width = threads or max(1, min(machine.cores(), memory // _LEAST_THREAD_BUDGET))
            self.allowance = memory // self.width
        else:
            with self._explained():
                workers = list(client.nthreads().values()) or [1]
            self.width, self.allowance = sum(workers), memory // max(workers) if memory else _WORKER_THREAD_BUDGET
            self.copies = max(workers)
        self._threads = ThreadPoolExecutor(self.width if client is None else 1)
        self._running: set[Future[Any]] = set()
        self._cluster: Executor | None = None if client is None else client.get_executor(pure=False, retries=_RETRIES)

    @property
    def memory(self) -> int:
        """The bytes that the caller may take, and on a cluster each task."""
        return max(_LEAST_THREAD_BUDGET, self.allowance * (1 if self.is_cluster else self.width))

    def close(self) -> None:
        """Stop the tasks that are running, and wait for those in this process."""
        self._job.stop[0] = 1
        for future in self._running:
            future.cancel()
        self._threads.shutdown()

    def results(
        self, tasks: Mapping[str, Callable[[DiskJob], Any]], waiting: Callable[[], None], alone: bool
    ) -> Iterator[tuple[str, Any]]:
        """Start the tasks now, and give each key and result as it comes. With `alone`, they run in this process."""
        finished: SimpleQueue[Future[Any]] = SimpleQueue()
        executor = self._threads if self._cluster is None or alone else self._cluster
        share = len(tasks) // (_BUNDLES_PER_THREAD * self.width)
        size = 1 if self._cluster is None else max(1, min(share, _MOST_IN_A_BUNDLE))
        for bundle in partition_all(size, tasks.items()):
            # Each has its own copy of the job. Given one to share, Dask would pile them on the worker that held it.
            with self._explained():
                future = executor.submit(partial(_run, bundle, self._job))
            self._running.add(future)
            future.add_done_callback(finished.put)
        return self._collected(finished, waiting)

    def _collected(self, finished: SimpleQueue[Future[Any]], waiting: Callable[[], None]) -> Iterator[tuple[str, Any]]:
        while self._running:
            try:
                future = finished.get(timeout=_SECONDS_TO_WAIT)
            except Empty:
                if self._client is not None and self._client.status in ("closing", "closed"):
                    raise StorageError(f"The Dask client has lost its cluster. {RESUME}") from None
            else:
                with self._explained():
                    results = future.result()
                self._running.remove(future)
                yield from results
            waiting()

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (FminimaxError, Trapped, MemoryError):
            raise
        except Exception as error:
            if self._client is None:
                raise
            raise StorageError(f"The Dask cluster failed ({type(error).__name__}: {error}). {RESUME}") from error


def _run(bundle: Iterable[tuple[str, Callable[[DiskJob], Any]]], job: DiskJob) -> list[tuple[str, Any]]:
    return [(key, task(job)) for key, task in bundle]
