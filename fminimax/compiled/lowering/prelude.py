"""Python's library in the Python that compiles. These functions are inlined into the rules, and never called.

A parameter that was not given is Absent. `for x in any_order(...)` vouches that a loop may run over a set.
"""

import sys
from collections.abc import Iterator
from typing import Any

from pyrsistent import pvector

from fminimax.compiled.lowering.values import UNORDERED, Absent


def _primitive() -> Any:
    """A name for something that `library` writes itself."""
    return lambda *arguments: None


any_order, choose, empty_set, has_order, in_some_order = (_primitive() for _ in range(5))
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
    if not isinstance(item, int | float):
        return False
    if span.step > 0:
        return span.start <= item < span.stop and (item + 0 - span.start) % span.step == 0
    return span.stop < item <= span.start and (item + 0 - span.start) % span.step == 0


def slice_range(size: Any, start: Any, stop: Any, step: Any) -> Any:
    stride = 1 if step is None else step
    low, high = (0, size) if stride > 0 else (-1, size - 1)
    first = (low if stride > 0 else high) if start is None else _clamped(start, size, low, high)
    return range(first, (high if stride > 0 else low) if stop is None else _clamped(stop, size, low, high), stride)


def _clamped(at: Any, size: Any, low: Any, high: Any) -> Any:
    return min(max(choose(at < 0, at + size, at + 0), low), high)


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


def sum_(items: Any, start: Any = 0) -> Any:
    total, lost = start, 0.0
    for item in any_order(items):
        total, lost = _added(total, lost, item)
    return total + lost if _COMPENSATES and isinstance(total, float) and lost and lost - lost == 0 else total


def _added(total: Any, lost: Any, item: Any) -> Any:
    new = total + item
    if _COMPENSATES and isinstance(total, float) and isinstance(item, _COMPENSATED):
        return new, lost + ((total - new) + item if abs(total) >= abs(item) else (item - new) + total)
    return new, lost


def prod(items: Any, start: Any = 1) -> Any:
    for item in items:
        start = start * item
    return start


def reduce_(function: Any, items: Any, result: Any = Absent) -> Any:
    for item in items:
        result = item if result is Absent else function(present(result), item)
    return present(result)


def min_(*items: Any, key: Any = None, default: Any = Absent) -> Any:
    return _extreme(items[0] if len(items) == 1 else items, key, default, lambda new, old: new < old)


def max_(*items: Any, key: Any = None, default: Any = Absent) -> Any:
    return _extreme(items[0] if len(items) == 1 else items, key, default, lambda new, old: new > old)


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
    if isinstance(items, tuple | list | str | range | set | frozenset):
        raise TypeError
    for item in items:
        return item
    return present(default)


def sorted_(source: Any, *, key: Any = None, reverse: Any = False) -> Any:
    """An insertion sort: stable, and the quickest for a handful of items."""
    pairs = (
        [(item, None) for item in in_some_order(source)]
        if key is None
        else [(key(item), item) for item in _listed(source)]
    )
    for end in range(1, len(pairs)):
        moving, at = pairs[end], end
        while at > 0 and (pairs[at - 1][0] < moving[0] if reverse else moving[0] < pairs[at - 1][0]):
            pairs[at] = pairs[at - 1]
            at -= 1
        pairs[at] = moving
    return [pair[0] if key is None else pair[1] for pair in pairs]


def _listed(source: Any) -> Any:
    items = tuple(source)
    return items if has_order(items) else refuse(UNORDERED)


# Generators.


def iter_(items: Any) -> Iterator[Any]:
    yield from items


def enumerate_(items: Any, start: Any = 0) -> Iterator[Any]:
    for item in items:
        yield start, item
        start += 1


def zip_(*sources: Any, strict: Any = False) -> Iterator[Any]:
    rows = tuple([_listed(source) for source in sources])
    if strict and any(len(each) != len(rows[0]) for each in rows):
        raise ValueError
    for at in range(min([len(each) for each in rows], default=0)):
        yield tuple([each[at] for each in rows])


def map_(function: Any, *sources: Any) -> Any:
    if len(sources) == 1:
        return (function(item) for item in sources[0])
    return (function(*items) for items in zip(*sources))  # noqa: B905


def filter_(function: Any, items: Any) -> Any:
    return (item for item in items if (item if function is None else function(item)))


def reversed_(items: Any) -> Any:
    return (items[at] for at in range(len(items) - 1, -1, -1))


def chain(*sources: Any) -> Any:
    return (item for source in sources for item in source)


def takewhile(function: Any, items: Any) -> Iterator[Any]:
    for item in items:
        if not function(item):
            return
        yield item


def pairwise(source: Any) -> Any:
    items = _listed(source)
    return ((items[at - 1], items[at]) for at in range(1, len(items)))


def product(*sources: Any, repeat: Any = 1) -> Any:
    return _product(tuple([tuple(source) for source in sources]) * repeat)


def _product(pools: Any) -> Iterator[Any]:
    if pools:
        yield from ((*head, item) for head in _product(pools[:-1]) for item in pools[-1])
    else:
        yield ()


def combinations(source: Any, size: Any) -> Any:
    return _combinations(_listed(source), size, 0)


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


def extend(items: Any, more: Any) -> None:
    for item in any_order(tuple(more) if isinstance(more, list) else more):
        push(items, item)


def clear(items: Any) -> None:
    while items:
        pop_last(items)


def pop(items: Any, at: Any = Absent) -> Any:
    if at is Absent:
        return pop_last(items)
    item = items[at]
    delete(items, at)
    return item


def delete(items: Any, at: Any) -> None:
    for place in range(range(len(items))[at], len(items) - 1):
        items[place] = items[place + 1]
    pop_last(items)


def insert(items: Any, at: Any, item: Any) -> None:
    place = _clamped(at, len(items), 0, len(items))
    push(items, item)
    for later in range(len(items) - 1, place, -1):
        items[later] = items[later - 1]
    items[place] = item


def remove(items: Any, item: Any) -> None:
    delete(items, index(items, item))


def reverse(items: Any) -> None:
    _overwrite(items, tuple(items)[::-1])


def sort(items: Any, *, key: Any = None, reverse: Any = False) -> None:
    _overwrite(items, sorted(items, key=key, reverse=reverse))


def _overwrite(items: Any, new: Any) -> None:
    for at, item in enumerate(new):
        items[at] = item


def vector_set(vector: Any, at: Any, item: Any) -> Any:
    items = list(vector)
    if at == len(items):
        items.append(item)
    else:
        items[at] = item
    return pvector(items)


def vector_mset(vector: Any, *pairs: Any) -> Any:
    for at in range(0, len(pairs), 2):
        vector = vector.set(pairs[at], pairs[at + 1])
    return vector


def vector_append(vector: Any, item: Any) -> Any:
    return pvector([*vector, item])


def vector_extend(vector: Any, more: Any) -> Any:
    return pvector([*vector, *more])


def vector_delete(vector: Any, at: Any) -> Any:
    items = list(vector)
    del items[at]
    return pvector(items)


def vector_remove(vector: Any, item: Any) -> Any:
    return vector_delete(vector, index(vector, item))


# Strings, which are sequences of one-character symbols.


def _starts_at(text: Any, part: Any, at: Any) -> Any:
    if not isinstance(part, str):
        raise TypeError
    return 0 <= at <= len(text) - len(part) and all(text[at + step] == part[step] for step in range(len(part)))


def find(text: Any, part: Any) -> Any:
    for at in range(len(text) + 1):
        if _starts_at(text, part, at):
            return at
    return -1


def startswith(text: Any, part: Any) -> Any:
    return _starts_at(text, part, 0)


def endswith(text: Any, part: Any) -> Any:
    return _starts_at(text, part, len(text) - len(part))


def text_index(text: Any, part: Any) -> Any:
    at = find(text, part)
    if at < 0:
        raise ValueError
    return at


def text_count(text: Any, part: Any) -> Any:
    if isinstance(part, str) and len(part) == 1:
        return count(text, part)
    return len(text_replace(text, part, part + ".")) - len(text)


def text_replace(text: Any, old: Any, new: Any, most: Any = -1) -> Any:
    characters: list[str] = []
    at = 0
    while at < len(text) or not old:  # an empty `old` never ends, and so is left to Python
        if most and _starts_at(text, old, at):
            characters += new + ""
            at, most = at + len(old), most - 1
        else:
            characters.append(text[at])
            at += 1
    return text_of(characters)


def text_join(separator: Any, parts: Any) -> Any:
    characters: list[str] = []
    for at, part in enumerate(parts):
        characters += separator + part if separator and at else "" + part
    return text_of(characters)


def text_upper(text: Any) -> Any:
    return _recased(text, lambda character: character.upper())


def text_lower(text: Any) -> Any:
    return _recased(text, lambda character: character.lower())


def text_swapcase(text: Any) -> Any:
    return _recased(text, lambda character: character.swapcase())


def _recased(text: Any, change: Any) -> Any:
    if not all(character.isascii() for character in text):  # elsewhere a letter's case can depend on its neighbours
        raise ValueError
    return text_of(change(character) for character in text)


# Sets, which are sequences without repeats and without a known order.


def set_of(items: Any = ()) -> Any:
    members = empty_set()
    for item in in_some_order(items):
        add(members, item)
    return members


def add(members: Any, item: Any) -> None:
    if isinstance(item, list | set):
        raise TypeError
    if item not in members:
        push(members, item)


def update(members: Any, *sources: Any) -> None:
    for item in in_some_order(chain(*sources)):
        add(members, item)


def discard(members: Any, item: Any) -> None:
    for at, each in enumerate(in_some_order(members)):
        if each == item:
            last = pop_last(members)
            if at < len(members):
                put_at(members, at, last)
            return


def discard_all(members: Any, items: Any) -> None:
    for item in in_some_order(items):
        discard(members, item)


def set_remove(members: Any, item: Any) -> None:
    if item not in members:
        raise KeyError
    discard(members, item)


def _keeping(members: Any, wanted: Any) -> Any:
    kept = empty_set()
    for item in any_order(members):
        if wanted(item):
            push(kept, item)
    return kept


def union(members: Any, *others: Any) -> Any:
    result = _keeping(members, lambda item: True)
    update(result, *others)
    return result


def intersection(members: Any, other: Any) -> Any:
    theirs = frozenset(other)
    return _keeping(members, lambda item: item in theirs)


def difference(members: Any, other: Any) -> Any:
    theirs = frozenset(other)
    return _keeping(members, lambda item: item not in theirs)


def either_not_both(members: Any, other: Any) -> Any:
    theirs = frozenset(other)
    return union(difference(members, theirs), difference(theirs, members))


def isdisjoint(members: Any, other: Any) -> Any:
    return all_of(item not in members for item in other)


def issuperset(members: Any, other: Any) -> Any:
    return all_of(item in members for item in other)


def issubset(members: Any, other: Any) -> Any:
    return issuperset(frozenset(other), members)


def is_subset(members: Any, other: Any, proper: Any) -> Any:
    return len(members) + proper <= len(other) and issuperset(other, members)


def same_members(one: Any, other: Any) -> Any:
    return len(one) == len(other) and issuperset(one, other)


def pset_add(members: Any, item: Any) -> Any:
    return union(members, (item,))


def pset_discard(members: Any, item: Any) -> Any:
    return difference(members, (item,))


def pset_remove(members: Any, item: Any) -> Any:
    if item not in members:
        raise KeyError
    return pset_discard(members, item)
