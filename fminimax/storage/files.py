"""Files that are written whole or not at all."""

import mmap
import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, BinaryIO, TypeAlias

from fminimax.errors import StorageError

AnyPath: TypeAlias = str | os.PathLike[str]


def check_writable(path: AnyPath) -> None:
    """Raise StorageError now if `atomic(path)` would be refused later. Nothing is left behind."""
    with _explained(path):
        draft = _draft(_target(path))
        draft.touch(exist_ok=False)
        draft.unlink()


@contextmanager
def atomic(path: AnyPath) -> Iterator[BinaryIO]:
    """A new binary file that takes the place of `path` once the block ends well. An OSError becomes a StorageError.

    Until then `path` stays as it was, even if the process is killed, which leaves NAME.XXXXXXXX.part beside it.

    >>> from tempfile import TemporaryDirectory
    >>> with TemporaryDirectory() as folder:
    ...     with atomic(Path(folder, "notes")) as file:
    ...         file.write(b"whole"), Path(folder, "notes").exists()
    ...     Path(folder, "notes").read_bytes()
    (5, False)
    b'whole'
    """
    with _explained(path):
        target = _target(path)
        with replacing(target) as file:
            with suppress(OSError):
                shutil.copymode(target, file.name)
            yield file
            file.flush()
            os.fsync(file.fileno())
    with suppress(OSError):  # not every system can flush a folder
        folder = os.open(target.parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)


@contextmanager
def replacing(target: Path) -> Iterator[BinaryIO]:
    """The core of `atomic`, for our own files, which have checksums: it flushes nothing, and raises plain OSError."""
    draft = _draft(target)
    try:
        with open(draft, "xb") as file:
            yield file
        _replace(draft, target)
    except BaseException:
        draft.unlink(missing_ok=True)
        raise


def start_flushing(file: BinaryIO) -> None:
    """Start writing the file's data to the device now, so that `atomic` has little to wait for at the end."""
    if sys.platform == "linux":
        with suppress(OSError):
            os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)


def held_open(file: IO[bytes]) -> int:
    """A new descriptor for a file that is open for reading. It does not keep `atomic` from replacing the file."""
    if sys.platform == "win32":
        import _winapi
        import msvcrt

        sharing = 0b111  # others may read, write and also rename the file, which `open` does not allow
        handle = _winapi.CreateFile(os.fspath(file.name), _winapi.GENERIC_READ, sharing, 0, _winapi.OPEN_EXISTING, 0, 0)
        return msvcrt.open_osfhandle(handle, os.O_RDONLY | os.O_NOINHERIT)
    return os.dup(file.fileno())


def memory_map(file: IO[bytes]) -> mmap.mmap:
    """All of an open file, read-only. The map keeps its contents when `atomic` replaces the file."""
    with open(held_open(file), "rb") as held:
        return mmap.mmap(held.fileno(), 0, access=mmap.ACCESS_READ)


def delete(path: Path) -> None:
    """Delete a file that may be mapped. On Windows it goes when its last reader does, under a draft's name."""
    if sys.platform == "win32":
        os.close(os.open(path.rename(_draft(path)), os.O_RDONLY | os.O_TEMPORARY))
    else:
        path.unlink()


def _replace(draft: Path, target: Path) -> None:
    """Windows cannot replace a file that is open, but can rename it."""
    try:
        os.replace(draft, target)
    except PermissionError:
        if sys.platform != "win32" or not target.exists():
            raise
        old = target.rename(_draft(target))
        try:
            draft.rename(target)
        except BaseException:
            old.rename(target)
            raise
        with suppress(OSError):
            delete(old)


def _target(path: AnyPath) -> Path:
    """The file itself, and not a link to it."""
    target = Path(os.path.realpath(path))
    with suppress(FileNotFoundError, NotADirectoryError):
        target.stat()  # raises if the name is not allowed, which the questions below would hide
    if target.is_dir() or os.fspath(path).endswith(("/", os.sep)):
        raise StorageError(f"Cannot write {os.fspath(path)!r}: it is a folder. Name a file in it.")
    if os.path.exists(path) and not target.is_file():
        raise StorageError(f"Cannot write {path}: it is not an ordinary file.")
    if not target.parent.is_dir():
        raise StorageError(f"Cannot write {path}: there is no folder {target.parent}. Make it first.")
    if target.exists() and not os.access(target, os.W_OK):
        raise StorageError(f"Cannot write {path}: it is read-only.")
    return target


def _draft(target: Path) -> Path:
    """A long name gives a draft of the same length, so that a name that is too long fails at once."""
    suffix = f".{os.urandom(4).hex()}.part"
    return target.with_name(target.name[: max(50, len(target.name) - len(suffix))] + suffix)


@contextmanager
def _explained(path: AnyPath) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise StorageError(f"Cannot write {path}: {error.strerror or error}. Nothing there was changed.") from error
