"""Read a CSV file of positions and the moves that were chosen in them."""

import csv
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import lru_cache, partial
from itertools import chain, islice
from typing import Any, NamedTuple

from fminimax import Game, InputError
from fminimax.cli.textfiles import file_name, numbered_lines
from fminimax.core import naming, rules
from fminimax.solution.csv_cells import from_cell

_SEPARATORS = ",;\t|"
_COLUMNS = "position", "move"
_MOST_TITLE_LINES = 50
_REMEMBERED = 4096  # distinct rows, so that one that is repeated is parsed only once
_PADDING = re.compile(r"\A[\s\u200b]+|[\s\u200b]+\Z")


class Chosen(NamedTuple):
    """One row: its line in the file, its position as it was written, and the state and move that it means."""

    line: int
    position: str
    state: Any
    move: Any


class _Form(NamedTuple):
    separator: str
    columns: int
    position: int
    move: int


def read_decisions(game: Game[Any, Any], path: str) -> Iterator[Chosen]:
    """The rows under a header that names `position` and `move` or, with no header, rows of just those two."""
    name = file_name(path)
    lines = (pair for pair in numbered_lines(path, finite=True) if pair[1].strip(_SEPARATORS + '" \xa0'))
    top = list(islice(lines, _MOST_TITLE_LINES))
    form, first = _form(game, name, top)
    chosen = lru_cache(_REMEMBERED)(partial(_chosen, game, form))
    for number, cells in _rows(chain(top[first:], lines), form.separator, name):
        try:
            if not all(column in map(_heading, cells) for column in _COLUMNS):  # joined files repeat their header
                yield Chosen(number, *chosen(*cells))
        except InputError as error:
            raise InputError(f"{name}, line {number}: {error}") from error


def _rows(lines: Iterator[tuple[int, str]], separator: str, name: str) -> Iterator[tuple[int, list[str]]]:
    """The cells of each row, with the number of its first line. A quoted cell may span several lines."""
    numbers: list[int] = []  # of the lines in the row being read

    def texts() -> Iterator[str]:
        for number, line in lines:
            numbers.append(number)
            yield line + "\n"
        if numbers:
            raise csv.Error("the row runs on to the end of the file")

    try:
        for cells in csv.reader(texts(), delimiter=separator, skipinitialspace=True):
            yield numbers[0], cells
            numbers.clear()
    except csv.Error as error:
        raise InputError(f"{name}, line {numbers[0]}: {error}. Is a closing quote missing?") from error


def _form(game: Game[Any, Any], name: str, top: list[tuple[int, str]]) -> tuple[_Form, int]:
    """The form of the rows, and the index in `top` of the first."""
    if not top:
        raise InputError(f"{name} is empty. It needs the header position,move and a row for each decision.")
    for index, (number, line) in enumerate(top):
        for separator in _SEPARATORS:
            headings = [_heading(cell) for cell in _split(line, separator)]
            if all(column in headings for column in _COLUMNS):
                if any(headings.count(column) > 1 for column in _COLUMNS):
                    raise InputError(f"{name}, line {number}: two columns have the same name. Rename one.")
                return _Form(separator, len(headings), *map(headings.index, _COLUMNS)), index + 1
    number, line = top[0]
    problem = "it does not have two cells."
    for separator in _SEPARATORS:
        form, cells = _Form(separator, 2, 0, 1), _split(line, separator)
        if len(cells) >= 2:
            try:
                _chosen(game, form, *cells)
                return form, 0
            except InputError as error:
                problem = str(error)
    raise InputError(
        f"{name} has no header with columns named position and move, and line {number} is not a decision: {problem}"
    )


def _chosen(game: Game[Any, Any], form: _Form, *row: str) -> tuple[str, Any, Any]:
    cells = [from_cell(_PADDING.sub("", cell)) for cell in row]
    if any(cells[form.columns :]):
        raise InputError(
            f"there are {len(cells)} cells, not {form.columns}. "
            f'Put a position or a move that holds {form.separator!r} in "double quotes".'
        )
    if len(cells) <= max(form.position, form.move) or not cells[form.move]:
        raise InputError(f"{form.separator.join(cells)[:80]!r} lacks a position or a move.")
    state = _read(partial(naming.read_position, game), cells[form.position])
    move = _read(partial(naming.read_move, game, state, legal=rules.legal_moves(game, state)), cells[form.move])
    return cells[form.position], state, move


def _read(reader: Callable[[str], Any], cell: str) -> Any:
    """A data frame may write 4453 as 4453.0. Past 15 digits it would have lost some."""
    try:
        return reader(cell)
    except InputError:
        if whole := re.fullmatch(r"(-?[0-9]{1,15})\.0+", cell):
            with suppress(InputError):
                return reader(whole[1])
        raise


def _split(line: str, separator: str) -> list[str]:
    with suppress(csv.Error):
        return next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    return []


def _heading(cell: str) -> str:
    return re.sub(r"\A\W+|s?\W*\Z", "", cell.casefold())
