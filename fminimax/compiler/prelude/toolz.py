"""The sequence and dict functions of toolz, under its names."""

import itertools
import operator
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from pyrsistent import PMap, PVector

from fminimax.compiler.ir.values import Absent, iterator
from fminimax.compiler.prelude import generators
from fminimax.compiler.prelude.folds import in_order
from fminimax.compiler.prelude.primitives import ahead, endless, is_exactly, present, shuffle_keys, started


def identity(x: Any) -> Any:
    return x


def remove(predicate: Any, seq: Any) -> Any:
    return itertools.filterfalse(predicate, seq)


def take(n: Any, seq: Any) -> Any:
    return itertools.islice(seq, n)


def drop(n: Any, seq: Any) -> Any:
    return itertools.islice(seq, n, None)


def take_nth(n: Any, seq: Any) -> Any:
    return itertools.islice(seq, 0, None, n)


def first(seq: Any) -> Any:
    return next(iter(seq))


def second(seq: Any) -> Any:
    return first(drop(1, seq))


def nth(n: Any, seq: Any) -> Any:
    return seq[n] if isinstance(seq, Sequence) else first(drop(n, seq))


def tail(n: Any, seq: Any) -> Any:
    if not isinstance(seq, iterator):
        return seq[-n:]
    if operator.index(n) < 0:
        raise ValueError
    items = in_order(seq) if n else in_order(seq)[:0]
    return items[-n:]


def last(seq: Any) -> Any:
    return tail(1, seq)[0]


def count(seq: Any) -> Any:
    items: Any = seq
    return sum(1 for _ in items) if isinstance(seq, iterator) else len(seq)


def concat(seqs: Any) -> Any:
    return generators.from_iterable(seqs)


def concatv(*seqs: Any) -> Any:
    return concat(seqs)


def mapcat(func: Any, seqs: Any) -> Any:
    return concat(map(func, seqs))


def cons(el: Any, seq: Any) -> Any:
    return concat(((el,), seq))


def iterate(func: Any, x: Any) -> Any:
    return endless(_iterated(func, x))


def _iterated(func: Any, x: Any) -> Iterator[Any]:
    while True:
        yield x
        x = func(x)


def accumulate(binop: Any, seq: Any, /, initial: Any = Absent) -> Iterator[Any]:
    items = started(seq)
    if initial is not Absent:
        yield initial
    for item in items:
        initial = item if initial is Absent else binop(present(initial), item)
        yield initial


def unique(seq: Any, /, key: Any = None) -> Iterator[Any]:
    seen = set()
    for item in seq:
        mark = item if key is None else key(item)
        if mark not in seen:
            seen.add(mark)
            yield item


def isdistinct(seq: Any) -> Any:
    items = tuple(ahead(seq))
    return len(items) == len(set(items))


def _windows(items: Any, size: Any, stride: Any) -> Any:
    starts = range(0, len(items) - size + 1, stride) if operator.index(size) > 0 else range(0)
    return (tuple([items[start + at] for at in range(size)]) for start in starts)


def sliding_window(n: Any, seq: Any) -> Any:
    if n < 0:
        raise ValueError
    return _windows(generators.fixed(seq), n, 1)


def partition(n: Any, seq: Any, /, pad: Any = Absent) -> Any:
    items = generators.fixed(seq)
    return _windows(items if pad is Absent else items + (pad,) * (n - 1), n, n)


def partition_all(n: Any, seq: Any) -> Any:
    items = generators.fixed(seq)
    return (items[start : start + n] for start in range(0, len(items) if n > 0 else 0, max(n, 1)))


def partitionby(func: Any, seq: Any) -> Any:
    return (tuple(run) for _, run in itertools.groupby(seq, func))


def interpose(el: Any, seq: Any) -> Any:
    return drop(1, (each for item in generators.fixed(seq) for each in (el, item)))


def _item_or(default: Any, seq: Any, index: Any) -> Any:
    """Other containers may make up an item, and raise no error for toolz to catch."""
    if default is Absent or not (is_exactly(seq, dict, PMap, list, str, range, PVector) or isinstance(seq, tuple)):
        return seq[index]
    has_it = index in seq if isinstance(seq, Mapping) else -len(seq) <= operator.index(index) < len(seq)
    return seq[index] if has_it else default


def get(ind: Any, seq: Any, /, default: Any = Absent) -> Any:
    return tuple([_item_or(default, seq, at) for at in ind]) if isinstance(ind, list) else _item_or(default, seq, ind)


def pluck(ind: Any, seqs: Any, /, default: Any = Absent) -> Any:
    places = tuple(ind) if isinstance(ind, list) else None
    if places is not None and default is not Absent:
        return (get(ind, seq, default) for seq in seqs)
    return (get(ind if places is None else list(places), seq, default) for seq in seqs)


def _key_of(key: Any, item: Any) -> Any:
    return key(item) if callable(key) else get(key, item)


def frequencies(seq: Any) -> Any:
    return dict(Counter(iter(seq)))


def countby(key: Any, seq: Any) -> Any:
    return frequencies(_key_of(key, item) for item in seq)


def groupby(key: Any, seq: Any) -> Any:
    groups: dict[Any, Any] = {}
    for item in seq:
        groups.setdefault(_key_of(key, item), []).append(item)
    return groups


def reduceby(key: Any, binop: Any, seq: Any, /, init: Any = Absent) -> Any:
    totals: dict[Any, Any] = {}
    for item in seq:
        group = _key_of(key, item)
        if group in totals:
            totals[group] = binop(totals[group], item)
        else:
            totals[group] = item if init is Absent else binop(init() if callable(init) else init, item)
    return totals


def _several(dicts: Any) -> Any:
    return dicts[0] if len(dicts) == 1 and not isinstance(dicts[0], Mapping) else dicts


def merge(*dicts: Any) -> Any:
    merged: dict[Any, Any] = {}
    for each in _several(dicts):
        merged.update(each)
    return merged


def merge_with(func: Any, *dicts: Any) -> Any:
    pairs = (pair for each in _several(dicts) for pair in each.items())
    return valmap(lambda group: func([value for _, value in group]), groupby(0, pairs))


def valmap(func: Any, d: Any) -> Any:
    return {key: func(value) for key, value in d.items()}


def keymap(func: Any, d: Any) -> Any:
    return {func(key): value for key, value in d.items()}


def itemmap(func: Any, d: Any) -> Any:
    return dict(map(func, d.items()))


def valfilter(predicate: Any, d: Any) -> Any:
    return {key: value for key, value in d.items() if predicate(value)}


def keyfilter(predicate: Any, d: Any) -> Any:
    return {key: value for key, value in d.items() if predicate(key)}


def itemfilter(predicate: Any, d: Any) -> Any:
    return dict(item for item in d.items() if predicate(item))


def assoc(d: Any, key: Any, value: Any) -> Any:
    changed = dict(d)
    changed[key] = value
    return changed


def dissoc(d: Any, *keys: Any) -> Any:
    """Where many keys go, toolz takes the rest from a set."""
    unwanted = set(keys)
    rest = keyfilter(lambda key: key not in unwanted, d)
    shuffle_keys(rest)
    return rest


def get_in(keys: Any, coll: Any, /, default: Any = None) -> Any:
    for key in keys:
        coll = _Missing if coll is None or isinstance(coll, int) else _item_or(_Missing, coll, key)
        if coll is _Missing:
            return default
    return coll


class _Missing:
    """Stands for an item that is not there."""


def update_in(d: Any, keys: Any, func: Any, /, default: Any = None) -> Any:
    path = in_order(keys)
    changed = dict(d)
    if len(path) == 1:
        changed[path[0]] = func(d[path[0]] if path[0] in d else default)  # noqa: SIM401
    else:
        changed[path[0]] = update_in(d[path[0]] if path[0] in d else {}, path[1:], func, default)  # noqa: SIM401
    return changed


def assoc_in(d: Any, keys: Any, value: Any) -> Any:
    return update_in(d, keys, lambda old: value)
