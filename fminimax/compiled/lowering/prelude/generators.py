"""Functions that make an iterator: `enumerate`, `zip`, `map`, and those of `itertools`."""

import operator
from collections.abc import Iterator, Mapping, MappingView
from typing import Any

from fminimax.compiled.lowering.core.values import Absent
from fminimax.compiled.lowering.prelude.folds import in_order
from fminimax.compiled.lowering.prelude.primitives import ahead, present, refuse, started


def iter_(items: Any) -> Iterator[Any]:
    return (item for item in items)


def enumerate_(items: Any, /, start: Any = 0) -> Iterator[Any]:
    if not isinstance(start, int):
        raise TypeError
    return _numbered(started(items), start + 0)


def _numbered(items: Any, start: Any) -> Iterator[Any]:
    for item in items:
        yield start, item
        start += 1


def zip_(*sources: Any, strict: Any = False) -> Iterator[Any]:
    return zip_all(sources, strict=strict)


def zip_all(sources: Any, *, strict: Any = False) -> Iterator[Any]:
    return _zipped(tuple([_indexable(source) for source in sources]), strict)


def _indexable(source: Any) -> Any:
    """A list stays itself, as it may change while it is looped over. A dict is listed early, and then may not."""
    if isinstance(source, dict | MappingView):
        return in_order(ahead(iter_(source)))
    return source if isinstance(source, list) else in_order(ahead(source))


def _zipped(rows: Any, strict: Any) -> Iterator[Any]:
    size = min([len(each) for each in rows], default=0)
    for at in range(size):
        yield tuple([each[at] for each in rows])
    if min([len(each) for each in rows], default=0) != size or (strict and any(len(each) != size for each in rows)):
        raise ValueError


def map_(function: Any, *sources: Any) -> Any:
    if len(sources) == 1:
        return (function(item) for item in sources[0])
    return (function(*items) for items in zip(*sources))  # noqa: B905


def filter_(function: Any, items: Any) -> Any:
    return (item for item in items if (item if function is None else function(item)))


def reversed_(items: Any) -> Any:
    if isinstance(items, Mapping):
        refuse("reversing a dict does not compile. Use list(...) on it")
    return (items[at] for at in range(len(items) - 1, -1, -1))


def chain(*sources: Any) -> Any:
    return from_iterable(sources)


def from_iterable(sources: Any) -> Any:
    return (item for source in sources for item in source)


def takewhile(function: Any, items: Any) -> Any:
    return _while(function, started(items))


def _while(function: Any, items: Any) -> Iterator[Any]:
    for item in items:
        if not function(item):
            return
        yield item


def pairwise(items: Any) -> Any:
    return _pairs(started(items))


def _pairs(items: Any) -> Iterator[Any]:
    last: Any = Absent
    for item in items:
        if last is not Absent:
            yield present(last), item
        last = item


def product(*sources: Any, repeat: Any = 1) -> Any:
    if repeat < 0:
        raise ValueError
    return _product(tuple([tuple(source) for source in sources]) * repeat)


def _product(pools: Any) -> Iterator[Any]:
    if pools:
        yield from ((*head, item) for head in _product(pools[:-1]) for item in pools[-1])
    else:
        yield ()


def combinations(source: Any, /, r: Any) -> Any:
    return _combinations(in_order(source), operator.index(r), 0)


def _combinations(items: Any, size: Any, start: Any) -> Iterator[Any]:
    if size:
        for at in range(start, len(items)):
            yield from ((items[at], *rest) for rest in _combinations(items, size - 1, at + 1))
    else:
        yield ()
