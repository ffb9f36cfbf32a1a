"""A Counter that a rule makes. All that is not here, it does as a dict does."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

from fminimax.compiler.prelude import dicts
from fminimax.compiler.prelude.primitives import empty, in_order_or, in_some_order, quietly, shuffle_keys, without_twins


def counter_of(source: Any = None) -> Any:
    counts = empty(Counter)
    update(counts, source)
    return counts


def update(counts: Any, source: Any = None) -> None:
    if isinstance(source, Mapping):
        was_empty = not counts
        dicts.update(
            counts, ((key, count if was_empty else count + counts[key]) for key, count in tuple(source.items()))
        )
    elif source is not None:
        in_order_or(lambda: _count_each(counts, source), lambda: _count_in_some_order(counts, source))


def _count_each(counts: Any, keys: Any) -> None:
    for key in keys:
        counts[key] += 1


def _count_in_some_order(counts: Any, source: Any) -> None:
    keys = in_some_order(quietly(lambda: list(source)))
    without_twins(keys)
    _count_each(counts, keys)
    shuffle_keys(counts)


def item(counts: Any, key: Any) -> Any:
    return dicts.get(counts, key, 0)


def total(counts: Any) -> Any:
    return sum(counts.values())


def most_common(counts: Any, /, n: Any = None) -> Any:
    pairs = sorted(counts.items(), key=lambda pair: pair[1], reverse=True)
    return pairs if n is None else pairs[: max(n, 0)]
