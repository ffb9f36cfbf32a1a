"""`export`: a solution as a table that other programs read."""

import csv
import json
from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain
from pathlib import Path
from types import SimpleNamespace
from typing import Any, BinaryIO

import numpy as np

from fminimax.control import extras
from fminimax.control.budget import Budget
from fminimax.core.naming import position_text
from fminimax.core.phrases import json_number
from fminimax.core.validation import check_options
from fminimax.errors import InputError
from fminimax.results import Progress
from fminimax.solution.arrays import mapped
from fminimax.solution.csv_cells import as_cell
from fminimax.solution.lookup import exact_type
from fminimax.solution.mapping import Solution, check_solution
from fminimax.solution.rows import Rows, batches
from fminimax.storage.files import AnyPath, atomic, check_writable

_COLUMNS = "position", "value", "plies", "best"
_GROUP_ROWS = 1 << 16  # held at once for Parquet


def export(
    solution: Solution[Any, Any],
    path: AnyPath,
    *,
    features: Callable[[Any], Any] | None = None,
    progress: Callable[[Progress], object] | None = None,
) -> int:
    """Write a row for each position to a .csv, .jsonl, .parquet or .npz file. Returns their count.

    The columns are `position`, `value` for the player to move, `plies` and the `best` moves, in the game's notation.
    They are written in constant memory. An .npz file instead holds `Solution.arrays`, with text in place of objects.
    Under `canonical`, symmetric positions share a row. If it fails, any file at `path` is left unchanged.

    features: for an .npz file, as for `Solution.arrays`.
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
    check_solution(solution)
    check_options(progress=progress)
    check_destination(path)
    budget, suffix = Budget(progress=progress, activity="exporting"), Path(path).suffix.lower()
    if features is not None and suffix != ".npz":
        raise InputError(f"`features` are for an .npz file, but {str(path)!r} would hold positions as text.")
    with atomic(path) as file:
        if suffix == ".npz":
            _write_npz(file, solution, features, budget)
        else:
            _WRITERS[suffix](file, batches(solution, budget), solution)
    return len(solution)


def check_destination(path: AnyPath) -> None:
    """Refuse now what `export` would refuse after a long solve."""
    suffix = Path(path).suffix.lower()
    if suffix not in (*_WRITERS, ".npz"):
        raise InputError(f"Cannot tell the format of {str(path)!r}. End its name with .csv, .jsonl, .parquet or .npz.")
    if suffix == ".parquet":
        extras.require("pyarrow.parquet", "parquet")
    check_writable(path)


def _write_npz(
    file: BinaryIO, solution: Solution[Any, Any], features: Callable[[Any], Any] | None, budget: Budget
) -> None:
    """NumPy would pickle an array of objects, and then refuse to load it."""
    arrays: dict[str, Any] = solution._arrays(features, budget, partial(mapped, partial(position_text, solution.game)))
    if arrays["value"].dtype == object:
        arrays["value"] = np.array([str(json_number(value)) for value in arrays["value"]])
    np.savez_compressed(file, **arrays)


def _each(batches: Iterator[Rows]) -> Iterator[tuple[Any, ...]]:
    return (row for rows in batches for row in rows.each())


def _write_csv(file: BinaryIO, rows: Iterator[Rows], solution: Solution[Any, Any]) -> None:
    def write(line: str) -> None:
        file.write(line.removesuffix("\r\n").encode("utf-8", "backslashreplace") + b"\n")

    cells = (
        (as_cell(text), json_number(value), plies, as_cell(" ".join(best))) for text, value, plies, best in _each(rows)
    )
    # Python 3.11 quotes a carriage return only if it is part of the line ending, so `write` shortens that afterwards.
    csv.writer(SimpleNamespace(write=write), lineterminator="\r\n").writerows(chain([_COLUMNS], cells))


def _write_json_lines(file: BinaryIO, rows: Iterator[Rows], solution: Solution[Any, Any]) -> None:
    for position, value, plies, best in _each(rows):
        record = {"position": position, "value": json_number(value), "plies": plies, "best": best}
        file.write(json.dumps(record).encode() + b"\n")


def _write_parquet(file: BinaryIO, rows: Iterator[Rows], solution: Solution[Any, Any]) -> None:
    import pyarrow as pa
    import pyarrow.parquet as pq

    kind = exact_type(solution._scores.distinct_values())
    value_type = pa.string() if kind is object else pa.from_numpy_dtype(kind)
    schema = pa.schema(zip(_COLUMNS, (pa.string(), value_type, pa.int64(), pa.list_(pa.string())), strict=True))
    with pq.ParquetWriter(file, schema) as writer:
        held = schema.empty_table()
        for positions, values, plies, names, ends in rows:
            if len(held) >= _GROUP_ROWS:
                writer.write_table(held)
                held = schema.empty_table()
            best = pa.ListArray.from_arrays(pa.array(ends, pa.int32()), pa.array(names, pa.string()))
            column: Any = [str(json_number(value)) for value in values] if kind is object else np.array(values, kind)
            held = pa.concat_tables([held, pa.table([positions, column, plies, best], schema=schema)])
        writer.write_table(held)


_WRITERS = {".csv": _write_csv, ".jsonl": _write_json_lines, ".parquet": _write_parquet}
