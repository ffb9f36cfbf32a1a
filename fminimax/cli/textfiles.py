"""Users' text files, read line by line however they were saved."""

import codecs
import io
import os
import re
import sys
from collections.abc import Iterator
from contextlib import ExitStack
from typing import Any

from fminimax.errors import InputError

MOST_CHARACTERS = 1_000_000  # in one line

_MARKS = (  # UTF-32's mark begins with UTF-16's, so it comes first
    ((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE), "utf-32"),
    ((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE), "utf-16"),
)
_NOT_TEXT = {
    b"PK\x03\x04": "a workbook or a ZIP archive. Save it as CSV or plain text. A saved solution goes after --from",
    b"\xd0\xcf\x11\xe0": "a workbook. Save it as CSV or plain text",
    b"\x1f\x8b": "compressed. Unpack it first",
}
_UNDECODED = re.compile("[\udc80-\udcff]")


def file_name(path: str | os.PathLike[str]) -> str:
    """What a message calls the file."""
    return "standard input" if path == "-" else os.fspath(path)


def numbered_lines(path: str | os.PathLike[str]) -> Iterator[tuple[int, str]]:
    """Each line, blank ones too, with its number from 1 and without its ending. The path "-" is standard input.

    The text may be UTF-8, UTF-16 or UTF-32, and a line that is not valid UTF-8 is read as Windows-1252.
    A file that cannot be read, is not text or has a line past MOST_CHARACTERS raises InputError.

    >>> from pathlib import Path
    >>> from tempfile import TemporaryDirectory
    >>> with TemporaryDirectory() as folder:
    ...     _ = Path(folder, "moves.txt").write_text("a1\\r\\n\\r\\nb2", encoding="utf-16", newline="")
    ...     list(numbered_lines(Path(folder, "moves.txt")))
    [(1, 'a1'), (2, ''), (3, 'b2')]
    """
    name, number = file_name(path), 0
    try:
        with ExitStack() as opened:
            stream: Any = sys.stdin.buffer if path == "-" else opened.enter_context(open(path, "rb"))
            if not hasattr(stream, "peek"):
                stream = io.BufferedReader(stream)
                opened.callback(stream.detach)
            encoding = _encoding(stream.peek(4)[:4], name)
            text = io.TextIOWrapper(stream, encoding, "surrogateescape" if encoding == "utf-8" else "strict")
            opened.callback(text.detach)  # or else it would close standard input
            while line := text.readline(MOST_CHARACTERS + 1):
                number += 1
                yield number, _cleaned(line.removesuffix("\n"), name, number)
    except OSError as error:
        raise InputError(f"Cannot read {name}: {error.strerror or error}.") from error
    except UnicodeError as error:
        raise InputError(f"{name} is cut short or damaged after line {number}. Save it again, as UTF-8.") from error


def _encoding(start: bytes, name: str) -> str:
    for signature, what in _NOT_TEXT.items():
        if start.startswith(signature):
            raise InputError(f"{name} is {what}.")
    for marks, encoding in _MARKS:
        if start.startswith(marks):
            return encoding
    zeros = [byte == 0 for byte in start]
    if zeros == [False, True, False, True]:
        return "utf-16-le"
    return "utf-16-be" if zeros == [True, False, True, False] else "utf-8"


def _cleaned(line: str, name: str, number: int) -> str:
    if "\0" in line:
        raise InputError(f"{name} is not text: line {number} holds a zero byte. Save it as UTF-8.")
    if len(line) > MOST_CHARACTERS:
        raise InputError(f"Line {number} of {name} is longer than the limit of {MOST_CHARACTERS:,} characters.")
    line = line.lstrip("\ufeff")  # files that were joined have a mark on later lines too
    if _UNDECODED.search(line):
        line = line.encode("utf-8", "surrogateescape").decode("cp1252", "replace")
    return line.removesuffix("\x1a")  # DOS's end of file
