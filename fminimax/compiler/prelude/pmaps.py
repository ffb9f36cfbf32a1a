"""A pmap. It has a cell for each key that it could have, and the cell of a key that it lacks is VACANT."""

from collections.abc import Iterator, Mapping
from typing import Any

from pyrsistent import pset

from fminimax.compiler.prelude.folds import all_of
from fminimax.compiler.prelude.primitives import (
    any_order,
    cells_of,
    counted,
    in_some_order,
    keys_of,
    occupied,
    shuffled,
    slot_of,
    throw,
    with_cells,
    with_pairs,
)
from fminimax.packing.kinds import VACANT


def _cell(table: Any, key: Any) -> Any:
    at = slot_of(table, key)
    return cells_of(table)[at] if at >= 0 else VACANT


def has_key(table: Any, key: Any) -> Any:
    return _cell(table, key) is not VACANT


def item(table: Any, key: Any) -> Any:
    cell = _cell(table, key)
    return throw(KeyError) if cell is VACANT else occupied(cell)


def get(table: Any, key: Any, /, default: Any = None) -> Any:
    cell = _cell(table, key)
    return default if cell is VACANT else occupied(cell)


def size(table: Any) -> Any:
    vacant = counted(cells_of(table), VACANT)
    return sum(cell is not VACANT for cell in cells_of(table)) if vacant is None else len(keys_of(table)) - vacant


def same(one: Any, other: Any) -> Any:
    return all_of(_cell(one, key) == _cell(other, key) for key in keys_of(one) + keys_of(other))


def discard(table: Any, key: Any) -> Any:
    at = slot_of(table, key)
    return with_cells(table, cells_of(table).set(at, VACANT)) if at >= 0 else table


def remove(table: Any, key: Any) -> Any:
    if not has_key(table, key):
        raise KeyError
    return with_cells(table, cells_of(table).set(slot_of(table, key), VACANT))


def update(table: Any, *others: Any) -> Any:
    for other in others:
        table = with_pairs(table, in_some_order(other.items()))
    return table


def update_with(table: Any, combine: Any, *others: Any) -> Any:
    for other in others:
        pairs = [(key, combine(table[key], value) if key in table else value) for key, value in other.items()]
        table = with_pairs(table, in_some_order(pairs))
    return table


def pairs_in(source: Any) -> Any:
    """What `pmap(source)` holds."""
    return in_some_order((source if isinstance(source, Mapping) else dict(source)).items())


def overwritten(table: Any, pairs: Any) -> Any:
    """The cells, with values for some different keys."""
    cells = list(cells_of(table))
    for key, value in pairs:
        cells[slot_of(table, key, True)] = value
    return cells


def keys(table: Any) -> Any:
    return pset(each_key(table))


def has_value(view: Any, wanted: Any) -> Any:
    found = counted(cells_of(view._map), wanted)
    return any(value == wanted for value in view) if found is None else found > 0


def has_item(view: Any, pair: Any) -> Any:
    if not isinstance(pair, tuple):
        raise TypeError
    return len(pair) == 2 and has_key(view._map, pair[0]) and item(view._map, pair[0]) == pair[1]


def _pairs(table: Any) -> Iterator[Any]:
    for at in any_order(shuffled(range(len(keys_of(table))))):
        cell = cells_of(table)[at]
        if cell is not VACANT:
            yield keys_of(table)[at], occupied(cell)


def each_key(table: Any) -> Any:
    return (key for key, _ in _pairs(table))


def each_value(view: Any) -> Any:
    return (value for _, value in _pairs(view._map))


def each_item(view: Any) -> Any:
    return _pairs(view._map)
