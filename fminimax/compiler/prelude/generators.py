"""Functions that make an iterator: `enumerate`, `zip`, `map`, and those of `itertools`."""

import operator
from collections import deque
from collections.abc import Iterator, Mapping, MappingView
from typing import Any, cast

from fminimax.compiler.ir.values import PMAP_ITEMS, PMAP_VALUES, Absent
from fminimax.compiler.prelude.folds import in_order
from fminimax.compiler.prelude.primitives import ahead, endless, is_endless, present, refuse, started
from fminimax.packing.kinds import PSET

_NOT_REVERSIBLE = set, frozenset, PSET.cls, PMAP_VALUES.cls, PMAP_ITEMS.cls
_FOR_EVER = 1 << 62  # a loop traps long before


def mark(items: Any) -> Any:
    """The number by which an iterator notices that its dict, deque or set has changed."""
    if isinstance(items, deque):
        return cast(Any, items)._changes[0]
    return len(items) if isinstance(items, dict | set | MappingView) else 0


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
    at = sum([at * is_endless(source) for at, source in enumerate(sources)])
    if strict or sum([is_endless(source) for source in sources]) != 1:
        return zip_all(sources, strict=strict)
    before, after = (
        tuple([_indexable(each) for each in sources[:at]]),
        tuple([_indexable(each) for each in sources[at + 1 :]]),
    )
    return _zipped_around(before, sources[at], after)


def _zipped_around(before: Any, driver: Any, after: Any) -> Iterator[Any]:
    """An endless source is asked for an item only once those before it have given one."""
    if all(len(each) > 0 for each in before):
        head = tuple([each[0] for each in before])
        for at, item in enumerate(driver):
            if any(len(each) <= at for each in after):
                return
            yield *head, item, *[each[at] for each in after]
            if any(len(each) <= at + 1 for each in before):
                return
            head = tuple([each[at + 1] for each in before])


def zip_all(sources: Any, *, strict: Any = False) -> Iterator[Any]:
    return _zipped(tuple([_indexable(source) for source in sources]), strict)


def _indexable(source: Any) -> Any:
    """A list stays itself, as it may change while it is looped over. Others are listed early, and then may not."""
    if isinstance(source, dict | MappingView | deque):
        return in_order(ahead(iter_(source)))
    return source if isinstance(source, list) else in_order(ahead(source))


def _zipped(rows: Any, strict: Any) -> Iterator[Any]:
    size = min([len(each) for each in rows], default=0)
    for at in range(size):
        yield tuple([each[at] for each in rows])
    if min([len(each) for each in rows], default=0) != size or (strict and any(len(each) != size for each in rows)):
        raise ValueError


def zip_longest(*sources: Any, fillvalue: Any = None) -> Any:
    return _padded(tuple([_indexable(source) for source in sources]), fillvalue)


def _padded(rows: Any, filler: Any) -> Iterator[Any]:
    sizes = tuple([len(each) for each in rows])
    for at in range(max(sizes, default=0)):
        yield tuple([each[at] if at < len(each) else filler for each in rows])
        if tuple([len(each) for each in rows]) != sizes:
            raise ValueError


def map_(function: Any, *sources: Any) -> Any:
    if not sources:
        raise TypeError
    if len(sources) == 1:
        return (function(item) for item in sources[0])
    return (function(*items) for items in zip(*sources))  # noqa: B905


def filter_(function: Any, items: Any) -> Any:
    return (item for item in items if (item if function is None else function(item)))


def reversed_(items: Any) -> Any:
    if isinstance(items, Mapping | deque):
        refuse("reversing a dict or a deque does not compile. Use list(...) on it")
    if isinstance(items, _NOT_REVERSIBLE):
        raise TypeError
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


def dropwhile(function: Any, items: Any) -> Any:
    return _after(function, started(items))


def _after(function: Any, items: Any) -> Iterator[Any]:
    has_begun = False
    for item in items:
        has_begun = has_begun or not function(item)
        if has_begun:
            yield item


def filterfalse(function: Any, items: Any) -> Any:
    return (item for item in items if not (item if function is None else function(item)))


def compress(items: Any, selectors: Any) -> Any:
    return (item for item, is_kept in zip(items, selectors) if is_kept)  # noqa: B905


def starmap(function: Any, items: Any) -> Any:
    return (function(*arguments) for arguments in items)


def repeat_(item: Any, /, times: Any = Absent) -> Any:
    return endless(item for _ in count()) if times is Absent else (item for _ in range(times))


def cycle(source: Any) -> Any:
    items = fixed(source)
    return endless(items[at % len(items)] for at in range(_FOR_EVER if items else 0))


def fixed(source: Any) -> Any:
    """The items of something that Python would read bit by bit. It may not change from now on."""
    return in_order(source if isinstance(source, tuple | str | range) else ahead(iter_(source)))


def count(start: Any = 0, /, step: Any = 1) -> Any:
    first = operator.index(start)
    return endless(_counting(first if operator.index(step) == 1 else start, step))


def _counting(number: Any, step: Any) -> Iterator[Any]:
    while True:
        yield number
        number += step


def groupby(items: Any, /, key: Any = None) -> Any:
    return _groups(in_order(ahead((item if key is None else key(item), item) for item in items)))


def _groups(pairs: Any) -> Iterator[Any]:
    start, current = 0, [0]
    while start < len(pairs):
        end = start + 1
        while end < len(pairs) and pairs[start][0] == pairs[end][0]:
            end += 1
        yield pairs[start][0], _group(pairs, start, end, current)
        start = current[0] = end


def _group(pairs: Any, start: Any, end: Any, current: Any) -> Iterator[Any]:
    for at in range(start, end):
        if current[0] != start:  # Python cuts a group short once the next one is asked for
            raise ValueError
        yield pairs[at][1]


def islice(items: Any, first: Any, stop: Any = Absent, step: Any = None) -> Any:
    start, end = (None, first) if stop is Absent else (first, stop)
    start, step = 0 if start is None else operator.index(start), 1 if step is None else operator.index(step)
    if start < 0 or step < 1 or (end is not None and operator.index(end) < 0):
        raise ValueError
    return _between(started(items), start, end, step)


def _between(items: Any, start: Any, stop: Any, step: Any) -> Iterator[Any]:
    """It takes no item past the last one that it has to."""
    last = -1 if stop is None else max(start, stop)
    if last != 0:
        for at, item in enumerate(items):
            if at >= start and (at - start) % step == 0:
                yield item
            if at + 1 == last:
                return


def accumulate(items: Any, /, func: Any = None, *, initial: Any = None) -> Any:
    return _totals(started(items), func, Absent if initial is None else initial)


def _totals(items: Any, function: Any, total: Any) -> Iterator[Any]:
    if total is not Absent:
        yield present(total)
    for item in items:
        if total is Absent:
            total = item
        else:
            total = present(total) + item if function is None else function(present(total), item)
        yield total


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


def _size(number: Any) -> Any:
    if operator.index(number) < 0:
        raise ValueError
    return operator.index(number)


def combinations(source: Any, /, r: Any) -> Any:
    return _combinations(in_order(source), _size(r), 0, 1)


def combinations_with_replacement(source: Any, /, r: Any) -> Any:
    return _combinations(in_order(source), _size(r), 0, 0)


def _combinations(items: Any, size: Any, start: Any, gap: Any) -> Iterator[Any]:
    if size:
        for at in range(start, len(items)):
            yield from ((items[at], *rest) for rest in _combinations(items, size - 1, at + gap, gap))
    else:
        yield ()


def permutations(source: Any, /, r: Any = None) -> Any:
    items = in_order(source)
    return _permutations(items, len(items) if r is None else _size(r), ())


def _permutations(items: Any, size: Any, taken: Any) -> Iterator[Any]:
    if size:
        for at in range(len(items)):
            if at not in taken:
                yield from _permutations(items, size - 1, (*taken, at))
    else:
        yield tuple([items[at] for at in taken])
