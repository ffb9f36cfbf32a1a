"""Long work on a thread of its own. Its events stream to the page, and it stops when the page stops listening."""

import asyncio
import json
from collections.abc import AsyncIterator, Callable
from contextlib import suppress
from threading import BoundedSemaphore, Event, Thread
from typing import Any

from fminimax import FminimaxError

MOST_JOBS = 4

_WAIT_SECONDS = 3  # for a free slot
_BUSY = f"The server is busy with {MOST_JOBS} other positions. Try again in a moment."


class Cancelled(Exception):
    """Nobody is waiting for the job any more."""


class Job:
    """The worker's end of a stream."""

    def __init__(self, send: Callable[[dict[str, Any]], None]) -> None:
        self._send = send
        self.cancelled = Event()

    def check(self) -> None:
        """Raise Cancelled if the work should stop."""
        if self.cancelled.is_set():
            raise Cancelled

    def tell(self, event: str, **fields: Any) -> None:
        """Send an event, or raise Cancelled."""
        self.check()
        self._send({"event": event, **fields})


class Workers:
    """Runs at most MOST_JOBS at once, on threads that never keep the process alive."""

    def __init__(self) -> None:
        self._slots = BoundedSemaphore(MOST_JOBS)
        self._streams: set[asyncio.Queue[dict[str, Any] | None]] = set()

    def end_streams(self) -> None:
        """End every stream now, and so cancel its work."""
        for events in self._streams:
            events.put_nowait(None)

    async def stream(self, work: Callable[[Job], None]) -> AsyncIterator[str]:
        """The events of `work`, as lines of JSON. Closing the iterator cancels the work."""
        loop, events = asyncio.get_running_loop(), asyncio.Queue[dict[str, Any] | None]()

        def send(event: dict[str, Any] | None) -> None:
            with suppress(RuntimeError):  # the server has shut down
                loop.call_soon_threadsafe(events.put_nowait, event)

        job = Job(send)
        Thread(target=self._run, args=(work, job, lambda: send(None)), name="fminimax-job", daemon=True).start()
        self._streams.add(events)
        try:
            while (event := await events.get()) is not None:
                yield json.dumps(event) + "\n"
        finally:
            job.cancelled.set()
            self._streams.remove(events)

    def _run(self, work: Callable[[Job], None], job: Job, finish: Callable[[], None]) -> None:
        admitted = self._slots.acquire(timeout=_WAIT_SECONDS)
        try:
            with suppress(Cancelled):
                try:
                    if not admitted:
                        raise FminimaxError(_BUSY)
                    work(job)
                except FminimaxError as error:
                    job.tell("error", error=str(error))
        finally:
            if admitted:
                self._slots.release()
            finish()
