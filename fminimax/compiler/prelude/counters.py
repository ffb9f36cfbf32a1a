"""A Counter that a rule makes. All that is not here, it does as a dict does."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

from fminimax.compiler.prelude.dicts import get
from fminimax.compiler.prelude.primitives import empty


def counter_of(source: Any = None) -> Any:
    counts = empty(Counter)
    update(counts, source)
    return counts


def update(counts: Any, source: Any = None) -> None:
    if isinstance(source, Mapping):
        was_empty = not counts
        for key, count in source.items():
            counts[key] = count if was_empty else count + counts[key]
    elif source is not None:
        for key in source:
            counts[key] += 1


def item(counts: Any, key: Any) -> Any:
    return get(counts, key, 0)


def total(counts: Any) -> Any:
    return sum(counts.values())


def most_common(counts: Any, /, n: Any = None) -> Any:
    pairs = sorted(counts.items(), key=lambda pair: pair[1], reverse=True)
    return pairs if n is None else pairs[: max(n, 0)]
