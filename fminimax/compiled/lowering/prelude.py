"""Python's library in the Python that compiles. These functions are inlined into the rules, and never called.

As with built-in functions, a parameter can be given by name only if it follows a `/` or a `*`. One that was not given
is Absent. `for x in any_order(...)` vouches that a loop may run over a set.
"""

import operator
import sys
from collections.abc import Iterator, Mapping, MappingView
from typing import Any

from fminimax.compiled.lowering.values import UNORDERED, Absent, iterator


def _primitive() -> Any:
    """A name for something that `library` writes itself."""
    return lambda *arguments: None


any_order, choose, empty_set, has_order, in_some_order = (_primitive() for _ in range(5))
ahead, before_adding, empty_dict, hashed, started, tied = (_primitive() for _ in range(6))
pop_last, present, push, put_at, refuse, text_of = (_primitive() for _ in range(6))

_COMPENSATED = float if sys.version_info < (3, 14) else int | float  # what `sum` adds to a float with extra care
_COMPENSATES = sys.version_info >= (3, 12)

# Numbers.


def abs_(number: Any) -> Any:
    return choose(number <= 0, 0 - number, +number)


def divmod_(a: Any, b: Any) -> Any:
    return a // b, a % b


def power(base: Any, exponent: Any) -> Any:
    if exponent < 0:
        raise ValueError
    return prod(base for _ in range(exponent))


def member(enumeration: Any, value: Any) -> Any:
    for each in enumeration:
        if each.value == value or each is value:
            return each
    raise ValueError


# Ranges and slices.


def range_length(span: Any) -> Any:
    return max(0, -((span.start - span.stop) // span.step))


def range_item(span: Any, at: Any) -> Any:
    if not -len(span) <= at < len(span):
        raise IndexError
    return span.start + at % len(span) * span.step


def in_range(span: Any, item: Any) -> Any:
    if item is None or isinstance(item, str | tuple):
        return False
    if span.step > 0:
        return span.start <= item < span.stop and (item + 0 - span.start) % span.step == 0
    return span.stop < item <= span.start and (item + 0 - span.start) % span.step == 0


def slice_range(size: Any, start: Any, stop: Any, step: Any) -> Any:
    stride = 1 if step is None else step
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


# Folds.


def any_of(items: Any) -> bool:
    for item in any_order(items):  # noqa: SIM110
        if item:
            return True
    return False


def all_of(items: Any) -> bool:
    return not any_of(not item for item in items)


def sum_(items: Any, /, start: Any = 0) -> Any:
    if isinstance(start, str):
        raise TypeError
    total, lost = start, 0.0
    for item in any_order(items):
        total, lost = _added(total, lost, item)
    return total + lost if _COMPENSATES and isinstance(total, float) and lost and lost - lost == 0 else total


def _added(total: Any, lost: Any, item: Any) -> Any:
    new = total + item
    if _COMPENSATES and isinstance(total, float) and isinstance(item, _COMPENSATED):
        return new, lost + ((total - new) + item if abs(total) >= abs(item) else (item - new) + total)
    return new, lost


def prod(items: Any, *, start: Any = 1) -> Any:
    for item in items:
        start = start * item
    return start


def reduce_(function: Any, items: Any, result: Any = Absent) -> Any:
    for item in items:
        result = item if result is Absent else function(present(result), item)
    return present(result)


def min_(*items: Any, key: Any = None, default: Any = Absent) -> Any:
    return _extreme(_rivals(items, default), key, default, lambda new, old: new < old)


def max_(*items: Any, key: Any = None, default: Any = Absent) -> Any:
    return _extreme(_rivals(items, default), key, default, lambda new, old: new > old)


def min_all(items: Any, *, key: Any = None) -> Any:
    return min(_several(items), key=key)


def max_all(items: Any, *, key: Any = None) -> Any:
    return max(_several(items), key=key)


def _rivals(arguments: Any, default: Any) -> Any:
    if len(arguments) != 1 and default is not Absent:
        raise TypeError
    return arguments[0] if len(arguments) == 1 else arguments


def _several(arguments: Any) -> Any:
    if len(arguments) < 2:  # a single argument would be looped over
        raise TypeError
    return arguments


def _extreme(items: Any, key: Any, default: Any, beats: Any) -> Any:
    best: Any = Absent
    if key is None:
        for item in any_order(items):
            best = item if best is Absent else choose(beats(item, present(best)), item, present(best))
        return present(default) if best is Absent else present(best)
    for item in items:
        pair = key(item), item
        best = pair if best is Absent else choose(beats(pair[0], present(best)[0]), pair, present(best))
    return present(default) if best is Absent else present(best)[1]


def next_(items: Any, default: Any = Absent) -> Any:
    is_generator = isinstance(items, iterator)
    for item in items if is_generator else refuse("`next` compiles only for a generator. Use an index"):
        return item
    return present(default)


def sorted_(source: Any, *, key: Any = None, reverse: Any = False) -> Any:
    """An insertion sort: stable, and the quickest for a handful of items."""
    items = tuple(source)
    pairs = list(in_some_order([(item, None) if key is None else (key(item), item) for item in items]))
    for end in range(1, len(pairs)):
        moving, at = pairs[end], end
        while at > 0 and (pairs[at - 1][0] < moving[0] if reverse else moving[0] < pairs[at - 1][0]):
            pairs[at] = pairs[at - 1]
            at -= 1
        pairs[at] = moving
    for at in range(1, len(pairs)):
        _check_neighbours(pairs[at - 1], pairs[at], has_order(items))
    return [pair[0] if key is None else pair[1] for pair in pairs]


def _check_neighbours(one: Any, other: Any, had_order: Any) -> None:
    """Two sorted (key, item) pairs must be in the order that any stable sort of any order of a set would give."""
    if one[0] == other[0]:
        if not had_order and one[1] != other[1]:
            tied()
    elif not isinstance(one[0], int) and not (one[0] < other[0] or other[0] < one[0]):
        tied()


def in_order(source: Any) -> Any:
    items = tuple(source)
    return items if has_order(items) else refuse(UNORDERED)


# Generators.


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


# Sequences.


def item_of(items: Any, at: Any) -> Any:
    return items[at]


def has_item(items: Any, wanted: Any) -> Any:
    return any_of(item == wanted for item in items)


def count(items: Any, wanted: Any) -> Any:
    return sum(item == wanted for item in items)


def index(items: Any, wanted: Any) -> Any:
    for at, item in enumerate(items):
        if item == wanted:
            return at
    raise ValueError


def same_items(one: Any, other: Any) -> Any:
    return len(one) == len(other) and all_of(one[at] == other[at] for at in range(len(one)))


def comes_first(one: Any, other: Any, or_equal: Any) -> Any:
    for at in range(min(len(one), len(other))):
        if one[at] != other[at]:
            return one[at] < other[at]
    return len(one) < len(other) + or_equal


def joined(*parts: Any) -> Any:
    return [item for part in parts for item in part]


def repeated(items: Any, times: Any) -> Any:
    return [item for _ in range(times) for item in items]
