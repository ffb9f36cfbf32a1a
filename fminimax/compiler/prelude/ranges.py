"""Ranges and slices."""

import operator
from typing import Any

from fminimax.compiler.prelude.primitives import choose


def range_length(span: Any) -> Any:
    return max(0, -((span.start - span.stop) // span.step))


def range_item(span: Any, at: Any) -> Any:
    if not -len(span) <= at < len(span):
        raise IndexError
    return span.start + at % len(span) * span.step


def range_slice(span: Any, start: Any, stop: Any, step: Any) -> Any:
    places = slice_range(len(span), start, stop, step)
    return range(span.start + places.start * span.step, span.start + places.stop * span.step, places.step * span.step)


def in_range(span: Any, item: Any) -> Any:
    if item is None or isinstance(item, str | tuple):
        return False
    if span.step > 0:
        return span.start <= item < span.stop and (item + 0 - span.start) % span.step == 0
    return span.stop < item <= span.start and (item + 0 - span.start) % span.step == 0


def slice_range(size: Any, start: Any, stop: Any, step: Any) -> Any:
    stride = 1 if step is None else operator.index(step)
    low, high = (0, size) if stride > 0 else (-1, size - 1)
    first = (low if stride > 0 else high) if start is None else clamped(start, size, low, high)
    return range(first, (high if stride > 0 else low) if stop is None else clamped(stop, size, low, high), stride)


def clamped(at: Any, size: Any, low: Any, high: Any) -> Any:
    at = operator.index(at)
    return min(max(choose(at < 0, at + size, at), low), high)


def picked(items: Any, indexes: Any) -> Any:
    return [items[at] for at in indexes]


def around_star(source: Any, before: Any, after: Any) -> Any:
    items = tuple(source)
    if len(items) < before + after:
        raise ValueError
    head, tail = [items[at] for at in range(before)], [items[at] for at in range(-after, 0)]
    return (*head, list(items[before : len(items) - after]), *tail)
