"""Recursion at any depth: a generator's `yield` is the recursive call, and a driver here owns the stack."""

from collections.abc import Callable, Generator, MutableMapping
from typing import Any, TypeAlias, TypeVar

K = TypeVar("K")
R = TypeVar("R")

Call: TypeAlias = Generator["Call[R]", R, R]

_MISSING: Any = object()
_RUNNING: Any = object()
_CALLS_BETWEEN_TICKS = 32


class Circular(Exception):
    """A call needs its own result. The argument is the key that came round again."""


def memoized(
    step: Callable[[K], Generator[K, R, R]],
    key: K,
    cache: MutableMapping[K, R],
    trail: list[K],
    tick: Callable[[int, int], object],
) -> None:
    """Fill `cache` with `step(key)`, where `step` yields each key whose result it needs.

    `trail` holds the keys of the running calls, outermost first. After an exception it is left as it stood, and
    `cache` holds finished results only. `tick` is given the sizes of the two now and then, and at the end.
    """
    if key in cache:
        return
    result: Any = None
    waiting: list[Callable[[R], K]] = []
    resume, look_up, until_tick = step(key).send, cache.get, _CALLS_BETWEEN_TICKS
    trail.append(key)
    try:
        cache[key] = _RUNNING
        while True:
            try:
                key = resume(result)
            except StopIteration as finished:
                result = cache[trail.pop()] = finished.value
                if not waiting:
                    break
                resume = waiting.pop()
                continue
            result = look_up(key, _MISSING)
            if result is _MISSING:
                trail.append(key)
                waiting.append(resume)
                cache[key] = _RUNNING
                resume, result = step(key).send, None
                if not (until_tick := until_tick - 1):
                    tick(len(cache), len(trail))
                    until_tick = _CALLS_BETWEEN_TICKS
            elif result is _RUNNING:
                raise Circular(key)
    finally:
        for unfinished in trail:
            cache.pop(unfinished, None)
    tick(len(cache), 0)


def run(call: Call[R]) -> R:
    """The result of a generator that yields the generator of each call it makes."""
    calls = [call]
    result: Any = None
    while calls:
        try:
            calls.append(calls[-1].send(result))
            result = None
        except StopIteration as finished:
            calls.pop()
            result = finished.value
    return result  # type: ignore[no-any-return]
