"""Users' text files, however they were saved. Every command reads its text through `opened`."""

import io
import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from tempfile import TemporaryFile
from typing import Any

from fminimax.errors import InputError

MOST_CHARACTERS = 1_000_000  # in one line
MOST_PIPED_BYTES = 1_000_000_000

_SAMPLE_BYTES = 16 << 20
_UNICODE = "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be"
_ENCODINGS = "ascii", "cp1252", *_UNICODE
_TEXT_CONTROLS = bytes.maketrans(b"\x1a\x1b", b"  ")  # chardet takes Ctrl-Z and colour codes for signs of binary data


def file_name(path: str | os.PathLike[str]) -> str:
    """What a message calls the file."""
    return "standard input" if path == "-" else os.fspath(path)


@contextmanager
def opened(path: str | os.PathLike[str], finite: bool = False) -> Iterator[io.TextIOWrapper]:
    """A file as text, or InputError. The path "-" is standard input.

    The encoding is detected from the start of a file, or from what a pipe has delivered so far. Bytes that do not fit
    it become U+FFFD.

    finite: first copy a pipe to a temporary file, and refuse it if it does not end within MOST_PIPED_BYTES.
    """
    try:
        with ExitStack() as stack:
            raw: Any = sys.stdin.buffer if path == "-" else stack.enter_context(open(path, "rb"))
            if finite and (path == "-" or not os.path.isfile(path)):
                raw = _copied(raw, stack.enter_context(TemporaryFile()), file_name(path))
            stream = io.BufferedReader(getattr(raw, "raw", raw), _SAMPLE_BYTES)
            stack.callback(stream.detach)  # or else it would close standard input
            encoding = sys.stdin.encoding if raw.isatty() else _encoding(stream.peek(), file_name(path))
            text = io.TextIOWrapper(stream, encoding, "replace")
            stack.callback(text.detach)
            yield text
    except OSError as error:
        raise InputError(f"Cannot read {file_name(path)}: {error.strerror or error}.") from error


def numbered_lines(path: str | os.PathLike[str], finite: bool = False) -> Iterator[tuple[int, str]]:
    """Each line, blank ones too, with its number from 1 and without its ending.

    A file may be pieced together from several, so each line has its own encoding, except in UTF-16 and UTF-32.
    """
    with opened(path, finite) as text:
        if by_line := not text.encoding.lower().startswith(("utf-16", "utf-32")):
            text.reconfigure(encoding="latin-1")  # which keeps the bytes
        for number, line in enumerate(iter(lambda: text.readline(MOST_CHARACTERS + 1), ""), 1):
            if "\0" in line:
                raise _not_text(file_name(path), f"line {number} holds a zero byte")
            if len(line := line.removesuffix("\n")) > MOST_CHARACTERS:
                raise InputError(f"Line {number} of {file_name(path)} is longer than {MOST_CHARACTERS:,} characters.")
            if by_line and not line.isascii():
                raw = line.encode("latin-1")
                line = raw.decode(_encoding(raw + b"\n", file_name(path)), "replace")  # so it does not look cut off
            # Files that were joined have a byte order mark on later lines too, and DOS ends a file with Ctrl-Z.
            yield number, line.lstrip("\ufeff").removesuffix("\x1a")


def _encoding(sample: bytes, name: str) -> str:
    import chardet

    found = chardet.detect(sample.translate(_TEXT_CONTROLS), include_encodings=_ENCODINGS, max_bytes=_SAMPLE_BYTES)
    if found["encoding"] is None:
        raise _not_text(name, "its encoding is unknown")
    return "utf-8" if found["encoding"] == "ascii" else found["encoding"]  # what follows the sample may not be ASCII


def _not_text(name: str, sign: str) -> InputError:
    return InputError(
        f"{name} is not text: {sign}. Save a workbook as CSV, unpack a compressed file, and save other text as UTF-8. "
        f"A saved solution goes after its game, as in: fminimax value GAME --from {name}"
    )


def _copied(pipe: Any, copy: Any, name: str) -> Any:
    while block := pipe.read(1 << 20):
        if copy.tell() + copy.write(block) > MOST_PIPED_BYTES:
            raise InputError(f"{name} gives more than {MOST_PIPED_BYTES:,} bytes. If it does end, save it in a file.")
    copy.seek(0)
    return copy
