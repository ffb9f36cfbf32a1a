"""Long work on a thread of its own. Its events stream to the page, and it stops when the page stops listening."""

import asyncio
import json
import time
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import contextmanager, suppress
from threading import BoundedSemaphore, Event, Thread
from typing import Any, TypeAlias

from fminimax import FminimaxError

MOST_JOBS, MOST_HEAVY_JOBS = 32, 4

_BUSY = f"The server is busy with {MOST_JOBS} other positions. Try again in a moment."

Message: TypeAlias = dict[str, Any] | None  # None ends a stream


class Cancelled(Exception):
    """Nobody is waiting for the job any more."""


class Job:
    """The worker's end of a stream."""

    def __init__(self, send: Callable[[Message], None], heavy: BoundedSemaphore) -> None:
        self.send, self._heavy = send, heavy
        self.cancelled = Event()

    def check(self) -> None:
        """Raise Cancelled if the work should stop."""
        if self.cancelled.is_set():
            raise Cancelled

    def tell(self, event: str, **fields: Any) -> None:
        """Send an event, or raise Cancelled."""
        self.check()
        self.send({"event": event, **fields})

    @contextmanager
    def heavy(self, seconds: float) -> Iterator[bool]:
        """Wait for a turn at work that takes much memory. False if none comes within `seconds`."""
        deadline = time.monotonic() + seconds
        while not (admitted := self._heavy.acquire(timeout=0.2)) and time.monotonic() < deadline:
            self.tell("progress", activity="waiting", positions=0)
        try:
            yield admitted
        finally:
            if admitted:
                self._heavy.release()


class Workers:
    """Runs jobs on threads that never keep the process alive."""

    def __init__(self) -> None:
        self._slots, self._heavy = BoundedSemaphore(MOST_JOBS), BoundedSemaphore(MOST_HEAVY_JOBS)
        self._streams: set[asyncio.Queue[Message]] = set()

    async def stream(self, work: Callable[[Job], None]) -> AsyncIterator[str]:
        """The events of `work`, as lines of JSON. Closing the iterator cancels the work."""
        if not self._slots.acquire(blocking=False):
            yield json.dumps({"event": "error", "error": _BUSY}) + "\n"
            return
        loop, events = asyncio.get_running_loop(), asyncio.Queue[Message]()

        def send(event: Message) -> None:
            with suppress(RuntimeError):  # the server has shut down
                loop.call_soon_threadsafe(events.put_nowait, event)

        job = Job(send, self._heavy)
        Thread(target=self._run, args=(work, job), name="fminimax-job", daemon=True).start()
        self._streams.add(events)
        try:
            while (event := await events.get()) is not None:
                yield json.dumps(event) + "\n"
        finally:
            job.cancelled.set()
            self._streams.remove(events)

    def end_streams(self) -> None:
        """End every stream now, and so cancel its work."""
        for events in self._streams:
            events.put_nowait(None)

    def _run(self, work: Callable[[Job], None], job: Job) -> None:
        try:
            with suppress(Cancelled):
                work(job)
        except FminimaxError as error:
            job.send({"event": "error", "error": str(error)})
        finally:
            self._slots.release()
            job.send(None)
