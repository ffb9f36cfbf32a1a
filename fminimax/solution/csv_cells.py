"""Text in a CSV cell that a spreadsheet must not take for a formula."""

import re

_FORMULA = re.compile(r"(?!-[0-9]*\.?[0-9]*\Z)\s*[=+\-@]")  # a dash or a negative number is harmless


def as_cell(text: str) -> str:
    """The text, after an apostrophe if it starts like a formula.

    >>> as_cell("=A1"), as_cell("-12"), from_cell(as_cell("-x-"))
    ("'=A1", '-12', '-x-')
    """
    return f"'{text}" if _FORMULA.match(text) else text


def from_cell(cell: str) -> str:
    """The inverse of `as_cell`. A cell between two apostrophes is a Python string, and stays so."""
    return cell[1:] if cell.startswith("'") and not cell.endswith("'") and _FORMULA.match(cell[1:]) else cell
