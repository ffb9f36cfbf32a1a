"""Recursion at any depth: a generator's `yield` is the recursive call, and a driver here owns the stack."""

from collections.abc import Callable, Generator, MutableMapping
from typing import Any, TypeAlias, TypeVar

K = TypeVar("K")
R = TypeVar("R")

Call: TypeAlias = Generator["Call[R]", R, R]

_MISSING: Any = object()
_RUNNING: Any = object()


class Circular(Exception):
    """A call needs its own result. The argument is the key that came round again."""


def memoized(step: Callable[[K], Generator[K, R, R]], key: K, cache: MutableMapping[K, R], trail: list[K]) -> None:
    """Fill `cache` with `step(key)`, where `step` yields each key whose result it needs.

    `trail` holds the keys of the running calls, outermost first. After an exception it is left as it stood, and
    `cache` holds finished results only.
    """
    if key in cache:
        return
    result: Any = None
    calls = [step(key)]
    trail.append(key)
    try:
        cache[key] = _RUNNING
        while calls:
            try:
                key = calls[-1].send(result)
            except StopIteration as finished:
                calls.pop()
                result = cache[trail[-1]] = finished.value
                trail.pop()
                continue
            result = cache.get(key, _MISSING)
            if result is _MISSING:
                trail.append(key)
                calls.append(step(key))
                cache[key], result = _RUNNING, None
            elif result is _RUNNING:
                raise Circular(key)
    finally:
        for unfinished in trail:
            cache.pop(unfinished, None)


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
