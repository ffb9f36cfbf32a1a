"""The rows of an export, in batches: made natively as far as the rules and the notation compile, or else in Python."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cache
from itertools import accumulate, compress, islice, pairwise
from typing import Any, NamedTuple

import numpy as np
from toolz import concat, partition_all

from fminimax.control.budget import Budget
from fminimax.core import rules
from fminimax.core.naming import move_text, one_word, position_text
from fminimax.core.scores import Score
from fminimax.errors import EngineError, Unsolved
from fminimax.game import Value
from fminimax.packing.columns import unpacked
from fminimax.packing.packed_scores import Chunk
from fminimax.solution.mapping import Solution
from fminimax.solution.worth import Scores, judged

_Restorer = Callable[[Any], Any]

_BATCH_ROWS, _NATIVE_ROWS = 2000, 1 << 16
_AUDITED = 8  # rows of each native batch, which are made in Python too


class Rows(NamedTuple):
    """Columns. The best moves of row i are best[ends[i] : ends[i + 1]], since a list for each row is slow to make."""

    positions: list[str]
    values: list[Value]
    plies: list[int | None]
    best: list[str]
    ends: list[int]

    def each(self) -> Iterator[tuple[str, Value, int | None, list[str]]]:
        best = (self.best[start:end] for start, end in pairwise(self.ends))
        return zip(self.positions, self.values, self.plies, best, strict=True)


def batches(solution: Solution[Any, Any], budget: Budget) -> Iterator[Rows]:
    """Every position once."""
    native, table, count = None if solution._assumed else solution._batch_rules(budget), solution._scores, 0
    restored = solution._restorer()
    if native and table.packed:
        pieces = (
            Chunk(chunk.keys[at : at + _NATIVE_ROWS], chunk.codes[at : at + _NATIVE_ROWS], chunk.scores)
            for chunk in table.packed.chunks()
            for at in range(0, len(chunk.keys), _NATIVE_ROWS)
        )
        made = concat(_of_chunk(solution, native, piece, restored) for piece in pieces)
    else:
        made = (_in_python(solution, group, restored) for group in partition_all(_BATCH_ROWS, table.items()))
    for rows in made:
        budget.report(count)
        count += len(rows.positions)
        yield rows


def _of_chunk(solution: Solution[Any, Any], native: Any, chunk: Chunk, restored: _Restorer) -> Iterator[Rows]:
    def pairs(count: int) -> Iterator[tuple[Any, Score]]:
        scores = map(chunk.scores.__getitem__, chunk.codes[:count].tolist())
        return zip(unpacked(native.layout, chunk.keys[:count]), scores, strict=True)

    with suppress(EngineError):
        rows = _natively(solution, native, chunk, restored)
        if list(islice(rows.each(), _AUDITED)) == list(_in_python(solution, list(pairs(_AUDITED)), restored).each()):
            return iter([rows])
    return (_in_python(solution, group, restored) for group in partition_all(_BATCH_ROWS, pairs(len(chunk.keys))))


def _natively(solution: Solution[Any, Any], native: Any, chunk: Chunk, restored: _Restorer) -> Rows:
    game, keys, table = solution.game, chunk.keys, solution._scores.packed
    assert table is not None
    counts, children, again, rewards = native.children(keys, in_order=True)
    places, scores = table.find(children, unpacked(table.layout, children))
    if (places < 0).any():
        raise EngineError("A move leads to a position with no verdict.")
    before = Scores.of(chunk.scores, np.float64).take(np.repeat(chunk.codes, counts))
    is_best = judged(solution._scoring, before, Scores.of(scores, np.float64).take(places), again, rewards).is_best
    try:
        names = list(map(cache(one_word), compress(native.move_names(keys), is_best.tolist())))
    except EngineError:
        moves = ((state, move) for state in unpacked(table.layout, keys) for move in rules.legal_moves(game, state))
        names = [move_text(game, *pair) for pair in compress(moves, is_best.tolist())]
    try:
        positions = native.positions(keys)
    except EngineError:
        positions = [position_text(game, restored(state)) for state in unpacked(table.layout, keys)]
    ends = np.append(0, np.cumsum(is_best))[np.append(0, np.cumsum(counts))]
    values, plies = np.array(list(map(solution._scoring.verdict, chunk.scores)), object).T[:, chunk.codes].tolist()
    return Rows(positions, values, plies, names, ends.tolist())


def _in_python(solution: Solution[Any, Any], group: Sequence[tuple[Any, Score]], restored: _Restorer) -> Rows:
    game = solution.game
    verdicts = [solution._scoring.verdict(score) for _, score in group]
    best = list(_best_moves(solution, group))
    return Rows(
        [position_text(game, restored(state)) for state, _ in group],
        [verdict.value for verdict in verdicts],
        [verdict.plies for verdict in verdicts],
        [move_text(game, state, move) for (state, _), moves in zip(group, best, strict=True) for move in moves],
        list(accumulate(map(len, best), initial=0)),
    )


def _best_moves(solution: Solution[Any, Any], group: Sequence[tuple[Any, Score]]) -> Iterator[Sequence[Any]]:
    if not solution._assumed:
        yield from ([edge.move for edge in edges] for edges in solution._best_of_many([state for state, _ in group]))
        return
    for state, _ in group:
        try:
            yield solution.best_moves(state)
        except Unsolved:  # its verdict was given to `solve`, which did not look further
            yield ()
