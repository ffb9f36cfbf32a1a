"""A whole solution as NumPy arrays."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from math import prod
from typing import Any

import numpy as np
from numpy.typing import NDArray
from toolz import partition_all

from fminimax.control.budget import Budget
from fminimax.core.scores import Scoring
from fminimax.errors import InputError
from fminimax.packing import columns
from fminimax.packing.entries import Ints
from fminimax.packing.layouts import Misfit
from fminimax.packing.table import Table
from fminimax.solution.lookup import exact_type, labels

_BATCH = 1 << 12  # states held at once as Python objects


def label_arrays(table: Table, scoring: Scoring, budget: Budget) -> dict[str, NDArray[Any]]:
    """The value and the plies of each position, in the table's order."""
    budget.reserve(16 * len(table))
    values: NDArray[Any] = np.empty(len(table), exact_type(table.distinct_values()))
    plies, at = np.empty(len(table), np.int64), len(table.listed)
    values[:at], plies[:at] = labels(scoring, table.listed.values(), values.dtype)
    for chunk in table.packed.chunks() if table.packed else ():
        for whole, distinct in zip((values, plies), labels(scoring, chunk.scores, values.dtype), strict=True):
            whole[at : at + len(chunk.codes)] = distinct[chunk.codes]
        at += len(chunk.codes)
    return {"value": values, "plies": plies}


def state_rows(table: Table, example: Any, budget: Budget) -> Ints | None:
    """The numbers in each state, if all states are ints in one arrangement."""
    with suppress(Misfit):
        if table.packed and not table.listed and columns.is_numeric(layout := table.packed.layout):
            batches: Iterable[Any] = (chunk.keys for chunk in table.packed.chunks())
        else:
            layout = columns.layout_like(example)
            batches = (columns.packed(layout, states) for states in partition_all(_BATCH, table))
        budget.reserve(8 * len(table) * prod(columns.shape_of(layout)))
        rows, at = np.empty((len(table), *columns.shape_of(layout)), np.int64), 0
        for keys in batches:
            rows[at : at + len(keys)] = columns.as_rows(layout, keys)
            budget.tick(at := at + len(keys))
        return rows
    return None


def mapped(function: Callable[[Any], Any], states: Iterable[Any], budget: Budget) -> NDArray[Any]:
    """One array of what `function` gives for each state."""
    parts: list[NDArray[Any]] = []
    for answers in _answers(function, states, budget):
        try:
            parts.append(np.array(answers))
        except ValueError:
            raise _uneven() from None
        if parts[-1].shape[1:] != parts[0].shape[1:] or parts[-1].dtype == object:
            raise _uneven()
        budget.reserve(parts[-1].nbytes)
    return np.concatenate(parts)


def _answers(function: Callable[[Any], Any], states: Iterable[Any], budget: Budget) -> Iterator[list[Any]]:
    for number, group in enumerate(partition_all(_BATCH, states)):
        budget.tick(number * _BATCH)
        yield list(map(function, group))


def _uneven() -> InputError:
    return InputError(
        "`features` must give a number, or a list or array of numbers with the same shape for every state. "
        "Pad the shorter ones, and split any int of more than 63 bits."
    )
