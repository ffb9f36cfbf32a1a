"""The files that commands write beside what they print."""

from pathlib import Path

from fminimax import InputError
from fminimax.storage.files import atomic, check_writable


def check_output(path: Path | None, suffix: str) -> None:
    """Refuse before the work starts a path that cannot be written, or that may be some other file by mistake."""
    if path is None or _is_device(path):
        return
    if path.suffix.lower() != suffix and path.is_file():
        raise InputError(
            f"{path} exists and its name does not end in {suffix}, so it is left alone. Choose another name."
        )
    check_writable(path)


def write_output(path: Path, text: str) -> None:
    """Write text whole or not at all."""
    with path.open("wb") if _is_device(path) else atomic(path) as file:
        file.write(text.encode() + b"\n")


def _is_device(path: Path) -> bool:
    """Such as /dev/stdout, which cannot be replaced."""
    return path.exists() and not path.is_file()
