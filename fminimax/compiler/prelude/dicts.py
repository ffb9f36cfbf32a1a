"""A dict that a rule makes. It is two lists, `_keys` and `_values`, in the order of insertion."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from fminimax.compiler.ir.values import Absent
from fminimax.compiler.prelude import lists
from fminimax.compiler.prelude.primitives import (
    any_order,
    clash,
    empty,
    hashed,
    in_order_or,
    in_some_order,
    is_shuffled,
    present,
    quietly,
    shuffle_keys,
    shuffled,
    throw,
)


def dict_of(source: Any = ()) -> Any:
    table = empty(dict)
    update(table, source)
    return table


def from_keys(keys: Any, value: Any = None) -> Any:
    return dict_of((key, value) for key in keys)


def merge(table: Any, source: Any) -> None:
    """`**source` in a display."""
    if not isinstance(source, Mapping):
        raise TypeError
    update(table, source)


def merged(one: Any, other: Any) -> Any:
    return {**one, **other}


def defaultdict_of(factory: Any = None, source: Any = ()) -> Any:
    if isinstance(factory, Iterable | int | float):
        raise TypeError
    table = empty(defaultdict, factory)
    update(table, source)
    return table


def update(table: Any, source: Any) -> None:
    pairs = source.items() if isinstance(source, Mapping) else source
    in_order_or(lambda: _set_each(table, pairs), lambda: _set_in_some_order(table, pairs))


def _set_each(table: Any, pairs: Any) -> None:
    for key, value in pairs:
        set_item(table, key, value)


def _set_in_some_order(table: Any, pairs: Any) -> None:
    """The pairs come from a set or a pmap. If their keys all differ, only the dict's own order depends on theirs."""
    listed = in_some_order(quietly(lambda: [(key, value) for key, value in pairs]))
    if len({key for key, _ in listed}) < len(listed):
        clash()
    _set_each(table, listed)
    shuffle_keys(table)


def place_of(table: Any, wanted: Any) -> Any:
    hashed(wanted)
    return next((at for at in range(len(table)) if table._keys[at] == wanted), -1)


def get(table: Any, key: Any, default: Any = None) -> Any:
    at = place_of(table, key)
    return table._values[at] if at >= 0 else throw(KeyError) if default is Absent else present(default)


def item(table: Any, key: Any) -> Any:
    return get(table, key, Absent)


def item_or_new(table: Any, key: Any) -> Any:
    if key not in table:
        set_item(table, key, table._factory())
    return item(table, key)


def set_item(table: Any, key: Any, value: Any) -> None:
    at = place_of(table, key)
    if at >= 0:
        table._values[at] = value
    else:
        table._keys.append(key)
        table._values.append(value)


def setdefault(table: Any, key: Any, default: Any = None) -> Any:
    if key not in table:
        set_item(table, key, default)
    return table[key]


def pop(table: Any, key: Any, default: Any = Absent) -> Any:
    at = place_of(table, key)
    if at < 0:
        return throw(KeyError) if default is Absent else present(default)
    table._keys.pop(at)
    return table._values.pop(at)


def delete(whole: Any, key: Any) -> None:
    """`del whole[key]`, for a dict or a list."""
    if isinstance(whole, dict):
        pop(whole, key, None if isinstance(whole, Counter) else Absent)
    elif isinstance(key, slice):
        lists.delete_slice(whole, key.start, key.stop, key.step)
    else:
        lists.delete(whole, key)


def each_item(table: Any) -> Iterator[Any]:
    keys = tuple(table._keys)
    for at, key in any_order(shuffled(enumerate(keys)) if is_shuffled(table) else enumerate(keys)):
        yield key, table._values[at]
        if len(table) != len(keys):
            raise RuntimeError


def each_key(table: Any) -> Any:
    return (key for key, _ in each_item(table))


def each_value(table: Any) -> Any:
    return (value for _, value in each_item(table))
