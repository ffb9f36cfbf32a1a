"""Look up many positions at once, with NumPy."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fminimax.core import rules
from fminimax.core.frozen import Wrapper
from fminimax.core.scores import Score, Scoring
from fminimax.core.views import Positions
from fminimax.errors import EngineError, InputError, RuleError
from fminimax.game import Game, Value
from fminimax.packing.columns import from_row, layout_like, shape_of, unpacked
from fminimax.packing.entries import Ints, Words, key_words
from fminimax.packing.kinds import kind_of
from fminimax.packing.layouts import Fields, Layout, Misfit, Number
from fminimax.packing.packed_scores import PackedScores
from fminimax.packing.table import Table

_AT_ONCE = 1 << 20


def look_up(
    game: Game[Any, Any], table: Table, example: Any, states: Iterable[Any], native: Callable[[int], Any]
) -> tuple[NDArray[Any], Ints]:
    """The value and the plies, or -1, of each state. The rows of an array stand for states shaped like `example`."""
    places, scores = scores_of(game, table, example, states, native)
    values, plies = labels(Scoring.of(game), scores, exact_type(value for value, _ in scores))
    return values[places], plies[places]


def labels(scoring: Scoring, scores: Iterable[Score], dtype: Any) -> tuple[NDArray[Any], Ints]:
    """The value of each score, and its plies or -1."""
    verdicts = list(map(scoring.verdict, scores))
    values, plies = [value for value, _ in verdicts], [-1 if plies is None else plies for _, plies in verdicts]
    return np.array(values, dtype), np.array(plies, np.int64)


def scores_of(
    game: Game[Any, Any],
    table: Table,
    example: Any,
    states: Iterable[Any],
    native: Callable[[int], Any] = lambda count: None,
) -> tuple[Ints, list[Score]]:
    """For each state an index into the list of scores, or Unsolved.

    `native(count)` gives the `BatchRules` for so many states, or None.
    """
    batch = states if isinstance(states, np.ndarray) else list(states)
    if isinstance(batch, np.ndarray) and batch.ndim == 0:
        raise InputError("Give an array with a state in each row, not a single number.")
    places, scores, positions = np.full(len(batch), -1), list[Score](), Positions(game, table)
    compiled = None
    for first in range(0, len(batch), _AT_ONCE):
        part, found = batch[first : first + _AT_ONCE], places[first : first + _AT_ONCE]
        if packed := table.packed:  # a state that is stored as it stands needs no call to `canonical`
            keys, fits = _keys(packed.layout, part, example)
            found[fits] = _find(packed, keys[fits], scores)
            rows = np.flatnonzero(fits & (found < 0))
            if game.canonical and len(rows) and (compiled := compiled or native(len(rows))):
                with suppress(EngineError, RuleError):
                    found[rows] = _find(packed, compiled.representatives(keys[rows]), scores)
            if game.canonical and len(rows := np.flatnonzero(found < 0)):
                keys, fits = _keys(packed.layout, [_image(game, state) for state in _states(part, example, rows)], None)
                found[rows[fits]] = _find(packed, keys[fits], scores)
        rows = np.flatnonzero(found < 0)
        seen: dict[tuple[type, Score], int] = {}
        others = (positions[state] for state in _states(part, example, rows))
        found[rows] = [seen.setdefault((type(score[0]), score), len(scores) + len(seen)) for score in others]
        scores += [score for _, score in seen]
    return places, scores


def exact_type(values: Iterable[Value]) -> type:
    """np.int64 or np.float64 if it holds all these values exactly, and otherwise `object`."""
    ints = floats = True
    for value in values:
        ints = ints and type(value) is int and -(2**63) <= value < 2**63
        floats = floats and (isinstance(value, float) or (type(value) is int and abs(value) <= 2**53))
    return np.int64 if ints else np.float64 if floats else object


def _find(table: PackedScores, keys: Words, scores: list[Score]) -> Ints:
    """For each key an index into `scores`, which is added to, or -1."""
    found, more = table.find(keys, unpacked(table.layout, keys))
    places = np.where(found < 0, -1, found + len(scores))
    scores += more
    return places


def _keys(layout: Layout, batch: Any, example: Any) -> tuple[Words, NDArray[np.bool_]]:
    """The key of each state, and whether it has one."""
    keys, fits = np.zeros((len(batch), key_words(layout)), np.uint64), np.ones(len(batch), bool)
    if isinstance(layout, Number) and isinstance(batch, list) and set(map(type, batch)) == {int}:
        with suppress(OverflowError):
            batch = np.array(batch, np.int64)
    columns = _columns(layout, batch) if isinstance(batch, np.ndarray) and batch.dtype.kind in "iu" else None
    if columns is None:
        packed, size = bytearray(), 8 * key_words(layout)
        for row, state in enumerate(_states(batch, example, np.arange(len(batch)))):
            try:
                packed += layout.pack(state).to_bytes(size, "little")
            except Misfit:
                packed += bytes(size)
                fits[row] = False
        return np.frombuffer(packed, "<u8").reshape(keys.shape), fits
    shift = 0
    for number, column in columns:
        fits &= (column >= number.low) & (column < number.low + (1 << number.bits))
        if number.bits:
            part = column.astype(np.uint64) - np.uint64(number.low % 2**64)
            word, bit = divmod(shift, 64)
            keys[:, word] |= part << np.uint64(bit)
            if bit + number.bits > 64:
                keys[:, word + 1] |= part >> np.uint64(64 - bit)
        shift += number.bits
    return keys, fits


def _columns(layout: Layout, array: NDArray[Any]) -> list[tuple[Number, NDArray[Any]]] | None:
    """Each number of a layout with its column, low bits first, if the array has just the layout's shape."""
    if isinstance(layout, Number):
        return [(layout, array)] if array.ndim == 1 and layout.bits <= 64 else None
    if not isinstance(layout, Fields) or array.ndim < 2 or array.shape[1] != len(layout.parts):
        return None
    parts = [_columns(part, array[:, index]) for index, part in enumerate(layout.parts)]
    return None if None in parts else [column for part in parts for column in part or ()]


def _states(batch: Any, example: Any, rows: Ints) -> Iterator[Any]:
    if not isinstance(batch, np.ndarray):
        yield from (batch[row] for row in rows.tolist())
    elif batch.ndim == 1:
        yield from batch[rows].tolist()
    elif isinstance(example, Wrapper):
        native = example.native  # type: ignore[attr-defined]
        for row in batch[rows]:
            yield example._admit(row.astype(native.dtype) if isinstance(native, np.ndarray) else row.tolist())
    elif batch.dtype.kind in "iu" and (record := _record(example, batch.shape[1:])):
        yield from (from_row(record, iter(batch[row].ravel().tolist())) for row in rows.tolist())
    else:
        build = _builder(example, batch.ndim - 1)
        for row in rows.tolist():
            try:
                yield build(batch[row].tolist())
            except ValueError:
                raise InputError(f"Rows of shape {batch.shape[1:]} do not make states like {example!r}.") from None


def _record(example: Any, shape: tuple[int, ...]) -> Layout | None:
    """The layout of states like `example`, if `arrays` would give them as rows of this shape."""
    with suppress(Misfit):
        if shape_of(layout := layout_like(example)) == shape:
            return layout
    return None


def _builder(example: Any, depth: int) -> Callable[[Sequence[Any]], Any]:
    """What turns lists, nested this deep, into a state with the containers of `example`."""
    kind = kind_of(example)
    if kind is None:
        raise InputError(f"The array has too many dimensions: {example!r} is one item, not a row of them.")
    if depth == 1:
        return kind.build
    builders = [_builder(part, depth - 1) for part in kind.parts(example)]
    return lambda row: kind.build([build(part) for build, part in zip(builders, row, strict=True)])


def _image(game: Game[Any, Any], state: Any) -> Any:
    try:
        return rules.representative(game, state)
    except RuleError:
        return state
