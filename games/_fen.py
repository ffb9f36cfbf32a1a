"""The forms in which a FEN comes: alone, in a PGN tag, or as a line of EPD."""

import re

_TAG = re.compile(r'\[ ?FEN ?" ?([^"]*?) ?" ?\]', re.IGNORECASE)
# Four fields, any counters, and then operations. UCI's `moves` is no opcode, since it changes the position.
_EPD = re.compile(r"(\S+ \S+ \S+ [^ ;]+)((?: [0-9+]+){0,4})(?= ?;| [A-Za-z])(?![ ;]*moves\b)(.*)")
_STANDARD_OPCODE = re.compile(r" (?:ac[dns]|[abdps]m|[cv][0-9]|ce|eco|fmvn|hmvc|id|nic|noop|pv|rc)\b")


def plain_fen(text: str) -> str:
    """The FEN in a text, with single spaces. Of EPD's operations only `hmvc` and `fmvn` count, as its counters.

    Text in any other form is left for the caller to refuse.

    >>> plain_fen('[FEN "k7/8/1K6/8/8/8/8/7R w"]'), plain_fen('k7/8/1K6/8/8/8/8/7R w - - bm Rh8#; hmvc 7;')
    ('k7/8/1K6/8/8/8/8/7R w', 'k7/8/1K6/8/8/8/8/7R w - - 7 1')
    """
    text = " ".join(text.replace("_", " ").split())
    if tag := _TAG.fullmatch(text):
        return tag[1]
    epd = _EPD.fullmatch(text)
    if not epd or not (";" in epd[3] or _STANDARD_OPCODE.match(epd[3])):
        return text
    unquoted = re.sub(r'"[^"]*"', "", epd[3])
    if re.search(r"(?:/[0-9A-Za-z]{1,8}){7}", unquoted):
        raise ValueError("a second board follows the first. Write one position on each line.")
    operations = dict(operation.strip().partition(" ")[::2] for operation in unquoted.split(";"))
    if not operations.keys() & {"hmvc", "fmvn"}:
        return epd[1] + epd[2]
    if epd[2]:
        raise ValueError("the move counters are given twice: as numbers, and as hmvc or fmvn.")
    counters = f" {operations.get('hmvc', 0)} {operations.get('fmvn', 1)}"
    if not re.fullmatch(r"( [0-9]+){2}", counters):
        raise ValueError("hmvc and fmvn each take one whole number.")
    return epd[1] + counters
