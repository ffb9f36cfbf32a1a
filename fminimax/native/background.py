"""Work on a thread of its own, which has the whole of a Python stack and does not hold up Ctrl-C."""

from collections.abc import Callable
from concurrent.futures import Future, wait
from threading import Thread
from typing import TypeVar

T = TypeVar("T")


def in_background(work: Callable[[], T]) -> Future[T]:
    """Start `work`. Unlike an executor's, its thread is not waited for when the program ends."""
    future: Future[T] = Future()

    def run() -> None:
        try:
            future.set_result(work())
        except BaseException as error:
            future.set_exception(error)

    Thread(target=run, daemon=True).start()
    return future


def interruptible(work: Callable[[], T], waiting: Callable[[], object] = lambda: None) -> T:
    """The result of `work`. `waiting` is called ten times a second meanwhile, and may raise to give up."""
    future = in_background(work)
    while wait([future], 0.1).not_done:
        waiting()
    return future.result()
