"""Work on other threads, and the steps of compiling, which can be paused and given up.

A thread cannot be stopped from outside. So Python code in a task calls `checkpoint` often, and long native work runs in
a child process.
"""

from __future__ import annotations

import os
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar, copy_context
from math import inf
from threading import Event, Thread
from time import monotonic, sleep
from typing import TYPE_CHECKING, Any, Generic, TypeVar

if TYPE_CHECKING:  # it is slow to load, and a job in Python never needs it
    from concurrent.futures import Future

T = TypeVar("T")

_LEASE_SECONDS = 0.5


def in_background(work: Callable[[], T]) -> Future[T]:
    """Start `work` on a thread, which has a whole Python stack. Unlike an executor's, it does not hold up exit."""
    from concurrent.futures import Future

    future: Future[T] = Future()

    def run() -> None:
        try:
            future.set_result(work())
        except BaseException as error:
            future.set_exception(error)

    Thread(target=copy_context().run, args=[run], name="fminimax", daemon=True).start()
    return future


def wait_for(future: Future[Any], waiting: Callable[[], object]) -> None:
    """Wait until `future` is done. `waiting` is called ten times a second meanwhile, and may raise to give up."""
    from concurrent.futures import wait

    while wait([future], 0.1).not_done:
        waiting()


class Abandoned(BaseException):
    """Unwinds the thread of a task that nobody wants any more."""


class Task(Generic[T]):
    """Work that stops at its next checkpoint unless somebody is waiting for it."""

    def __init__(self, work: Callable[[], T]) -> None:
        def run() -> T:
            _present.set(self)
            with checked_by(self._check):
                return work()

        self.may_go_on, self.is_abandoned, self.is_excused = Event(), False, False
        self.kill: Callable[[], object] | None = None  # ends its child process, while it has one
        self._process, self._expires, self._is_leased = os.getpid(), inf, False
        self.future = in_background(run)

    @property
    def is_wanted(self) -> bool:
        """False once it is abandoned, and in a forked process, which has no thread to finish it."""
        return not self.is_abandoned and self._process == os.getpid()

    def wait(self, waiting: Callable[[], object]) -> None:
        """Let it run to its end. `waiting` may raise to pause it."""
        self.may_go_on.set()
        try:
            wait_for(self.future, waiting)
        finally:
            if self.is_wanted:
                self.may_go_on.clear()

    def abandon(self) -> None:
        """Unless it is finished, end its thread at the next checkpoint, and its child process now."""
        if self.is_wanted and not self.future.done():
            self.is_abandoned = True
            self.may_go_on.set()
            if kill := self.kill:
                kill()

    def lease(self, seconds: float) -> None:
        """Abandon it after `seconds`, unless this is called again by then."""
        self._expires = monotonic() + seconds
        if not self._is_leased:
            self._is_leased = True
            in_background(self._expire)

    def _expire(self) -> None:
        while self.is_wanted and not self.future.done():
            sleep(_LEASE_SECONDS / 5)
            if monotonic() > self._expires:
                self.abandon()

    def _check(self) -> None:
        if not self.may_go_on.is_set() and not self.is_abandoned:
            self.may_go_on.wait()
        if self.is_abandoned:
            raise Abandoned


class Tasks:
    """The unfinished tasks of one job. They are abandoned when this object is dropped, if not before."""

    def __init__(self) -> None:
        self._tasks: dict[Hashable, Task[Any]] = {}

    def __del__(self) -> None:
        self.abandon()

    @property
    def in_another_process(self) -> bool:
        """Whether one is using a processor, even while nobody waits for it."""
        return any(task.kill and task.is_wanted for task in self._tasks.values())

    @property
    def excused(self) -> bool:
        """Whether one is waiting for something that is done once for the whole machine."""
        return any(task.is_excused and task.is_wanted for task in self._tasks.values())

    def finish(self, key: Hashable, work: Callable[[], T], waiting: Callable[[], object]) -> T:
        """The result of `work`. If `waiting` raises, the next call with this `key` carries on from there."""
        while True:
            if key not in self._tasks or not self._tasks[key].is_wanted:
                self._tasks[key] = Task(work)
            task = self._tasks[key]
            task.wait(waiting)
            del self._tasks[key]
            with suppress(Abandoned):  # its lease ran out just as it was renewed
                result: T = task.future.result()
                return result

    def abandon(self) -> None:
        """Give them all up."""
        while self._tasks:
            self._tasks.popitem()[1].abandon()

    def abandon_soon(self) -> None:
        """Give them up unless `renew` is called within a moment, as it is in a series of questions."""
        for task in self._tasks.values():
            task.lease(_LEASE_SECONDS)

    def renew(self) -> None:
        """Take back `abandon_soon`, if it is not too late."""
        for task in self._tasks.values():
            task.lease(inf)


_present: ContextVar[Task[Any] | None] = ContextVar("task", default=None)
_at_checkpoint: ContextVar[Callable[[], object]] = ContextVar("checkpoint", default=lambda: None)


def checkpoint() -> None:
    """Let long work be stopped here. A task also waits here while it is paused."""
    _at_checkpoint.get()()


@contextmanager
def checked_by(check: Callable[[], object]) -> Iterator[None]:
    """In this block each checkpoint calls `check`."""
    token = _at_checkpoint.set(check)
    try:
        yield
    finally:
        _at_checkpoint.reset(token)


@contextmanager
def child_process(kill: Callable[[], object]) -> Iterator[None]:
    """In this block the present task is waiting for a process, which `kill` ends."""
    task = _present.get()
    assert task
    task.kill = kill
    try:
        if task.is_abandoned:
            kill()
        yield
    finally:
        task.kill = None
        if task.is_abandoned:
            raise Abandoned


@contextmanager
def excused() -> Iterator[None]:
    """The time that the present task spends in this block is not held against the job."""
    if task := _present.get():
        task.is_excused = True
    try:
        yield
    finally:
        if task:
            task.is_excused = False
