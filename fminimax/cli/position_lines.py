"""One line of a file of positions: a position, and perhaps a score after it."""

import re
from contextlib import suppress
from typing import Any, NamedTuple

from fminimax import Game, InputError
from fminimax.core import naming

_SCORE = re.compile(r"""(?<=[\s,;])["']?[-+\u2212]?(?:inf|[0-9]+(?:[./][0-9]+)?(?:e[-+]?[0-9]+)?)["']?$""", re.I)
_LONGEST_SCORE = 100
_SEPARATORS = ",; \t"
_COMMENT = re.compile(r"%|#(?!N/A|NAME\?|(?:DIV/0|NULL|NUM|REF|VALUE)!)")  # and not a spreadsheet's error
_STRAIGHTENED = str.maketrans("\u2013\u2014\u2212\u201c\u201d", '---""')


class Written(NamedTuple):
    """A position, and its text as the line has it."""

    text: str
    state: Any


def read_line(game: Game[Any, Any], line: str) -> Written | None:
    """The position on a line, or None for a blank line or a comment. InputError if there is none, or two readings."""
    line = line.strip().strip(_SEPARATORS)
    if not line:
        return None
    try:
        return _without_score(game, line)
    except InputError:
        if _COMMENT.match(line):
            return None
        raise


def _without_score(game: Game[Any, Any], line: str) -> Written:
    score = _SCORE.search(line, max(0, len(line) - _LONGEST_SCORE))
    before = line[: score.start()] if score else ""
    head = before.rstrip().rstrip(_SEPARATORS)
    gap = before[len(head) :]
    if not head or ("," in gap and "," in head and not head.endswith('"')):  # the number ends a list
        return _read(game, line)
    try:
        whole = _read(game, line)
    except InputError:
        return _read(game, head)
    try:
        short = _read(game, head)
    except InputError:
        return whole
    if "\t" in gap or ";" in gap:
        return short
    spelling = naming.position_text(game, whole.state)
    if "," in gap or short.state == whole.state or spelling == line:
        return whole
    if len(head.split()) == 1 or naming.position_text(game, short.state) == head:
        return short
    raise InputError(
        f"{naming.brief(line)} is a position both with and without its last number. "
        f"Write it as {spelling} or, if the number is a score, put a tab before it."
    )


def _read(game: Game[Any, Any], text: str) -> Written:
    """A position, which another program may have put in quotes, given curly signs, or taken for a float."""
    if len(text) > 2 and text[0] == text[-1] == '"':
        for cell in text[1:-1], text[1:-1].replace('""', '"'):
            with suppress(InputError):
                return Written(cell, naming.read_position(game, cell))
    try:
        return Written(text, naming.read_position(game, text))
    except InputError:
        whole = re.fullmatch(r"([0-9]{1,15})\.0+", text)  # past 15 digits a float has lost some
        if (restored := whole[1] if whole else text.translate(_STRAIGHTENED)) != text:
            with suppress(InputError):
                return Written(text, naming.read_position(game, restored))
        raise
