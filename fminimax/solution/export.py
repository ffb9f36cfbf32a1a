"""`export`: a solution as a table that other programs read."""

import csv
import json
from collections.abc import Callable, Iterator, Sequence
from itertools import chain
from pathlib import Path
from types import SimpleNamespace
from typing import Any, BinaryIO, NamedTuple

from toolz import concat, partition_all

from fminimax.control import extras
from fminimax.control.budget import Budget
from fminimax.core import rules
from fminimax.core.naming import move_text, position_text
from fminimax.core.phrases import json_number
from fminimax.core.scores import Score
from fminimax.core.validation import check_options
from fminimax.errors import InputError, Unsolved
from fminimax.game import Value
from fminimax.results import Progress
from fminimax.solution.csv_cells import as_cell
from fminimax.solution.lookup import exact_type, scores_of
from fminimax.solution.mapping import Solution, best_edges
from fminimax.storage.files import AnyPath, atomic, check_writable

_BATCH_ROWS = 2000
_GROUP_ROWS = 1 << 16  # held at once for Parquet


class _Row(NamedTuple):
    position: str
    value: Value
    plies: int | None
    best: list[str]


def export(solution: Solution[Any, Any], path: AnyPath, *, progress: Callable[[Progress], object] | None = None) -> int:
    """Write a row for each position to a .csv, .jsonl or .parquet file, in constant memory. Returns their count.

    The columns are `position`, `value` for the player to move, `plies` and the `best` moves, in the game's notation.
    Under `canonical`, symmetric positions share a row. If it fails, any file at `path` is left unchanged.

    progress: as for `solve`.

    >>> from pathlib import Path
    >>> from tempfile import TemporaryDirectory
    >>> from fminimax import solve
    >>> from fminimax.games import nim
    >>> with TemporaryDirectory() as folder:
    ...     export(solve(nim(heaps=2)), f"{folder}/nim.csv")
    ...     sorted(Path(folder, "nim.csv").read_text().split())
    3
    ['0,-1,0,', '1,1,1,a1', '2,1,1,a2', 'position,value,plies,best']
    """
    if not isinstance(solution, Solution):
        raise TypeError(f"Expected a Solution, not {type(solution).__name__}. Pass what `solve` or `load` returns.")
    check_options(progress=progress)
    check_destination(path)
    budget = Budget(progress=progress, activity="exporting")
    with atomic(path) as file:
        _WRITERS[Path(path).suffix.lower()](file, _rows(solution, budget), solution)
    return len(solution)


def check_destination(path: AnyPath) -> None:
    """Refuse now what `export` would refuse after a long solve."""
    suffix = Path(path).suffix.lower()
    if suffix not in _WRITERS:
        raise InputError(f"Cannot tell the format of {str(path)!r}. End its name with .csv, .jsonl or .parquet.")
    if suffix == ".parquet":
        extras.require("pyarrow.parquet", "parquet")
    check_writable(path)


def _rows(solution: Solution[Any, Any], budget: Budget) -> Iterator[_Row]:
    game, count, restored = solution.game, 0, solution._restorer()
    for group in partition_all(_BATCH_ROWS, solution._scores.items()):
        budget.report(count)
        count += len(group)
        for (state, score), best in zip(group, _best_moves(solution, group), strict=True):
            names = [move_text(game, state, move) for move in best]
            yield _Row(position_text(game, restored(state)), *solution._scoring.verdict(score), names)


def _best_moves(solution: Solution[Any, Any], group: Sequence[tuple[Any, Score]]) -> Iterator[Sequence[Any]]:
    """The best moves of each state. A packed table answers far faster when it is asked for many successors at once."""
    game = solution.game
    if solution._scores.packed and not solution._assumed:
        edges = [rules.legal_edges(game, state) for state, _ in group]
        places, scores = scores_of(game, solution._scores, None, (edge.after for edge in concat(edges)))
        afters = map(scores.__getitem__, places.tolist())
        for (_, score), own in zip(group, edges, strict=True):
            yield [edge.move for edge in best_edges(score, zip(own, afters, strict=False), solution._scoring)]
        return
    for state, _ in group:
        try:
            yield solution.best_moves(state)
        except Unsolved:  # its verdict was given to `solve`, which did not look further
            yield ()


def _write_csv(file: BinaryIO, rows: Iterator[_Row], solution: Solution[Any, Any]) -> None:
    def write(line: str) -> None:
        file.write(line.removesuffix("\r\n").encode("utf-8", "backslashreplace") + b"\n")

    cells = ((as_cell(row.position), json_number(row.value), row.plies, as_cell(" ".join(row.best))) for row in rows)
    # Python 3.11 quotes a carriage return only if it is part of the line ending, so `write` shortens that afterwards.
    csv.writer(SimpleNamespace(write=write), lineterminator="\r\n").writerows(chain([_Row._fields], cells))


def _write_json_lines(file: BinaryIO, rows: Iterator[_Row], solution: Solution[Any, Any]) -> None:
    for position, value, plies, best in rows:
        record = {"position": position, "value": json_number(value), "plies": plies, "best": best}
        file.write(json.dumps(record).encode() + b"\n")


def _write_parquet(file: BinaryIO, rows: Iterator[_Row], solution: Solution[Any, Any]) -> None:
    import pyarrow as pa
    import pyarrow.parquet as pq

    kind = exact_type(solution._scores.distinct_values())
    value_type, convert = (pa.string(), str) if kind is object else (pa.from_numpy_dtype(kind), kind)
    schema = pa.schema(zip(_Row._fields, (pa.string(), value_type, pa.int64(), pa.list_(pa.string())), strict=True))
    with pq.ParquetWriter(file, schema) as writer:
        for group in partition_all(_GROUP_ROWS, rows):
            positions, values, plies, best = zip(*group, strict=True)
            writer.write_table(pa.table([positions, list(map(convert, values)), plies, best], schema=schema))


_WRITERS = {".csv": _write_csv, ".jsonl": _write_json_lines, ".parquet": _write_parquet}
