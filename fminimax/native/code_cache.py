"""Compiled code on disk. A file is named by the hash of all that went into it, so it cannot be stale.

Only a folder that belongs to this user, and that nobody else can write to, is used. Any failure means no caching.
"""

import hashlib
import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import platformdirs

from fminimax.storage.files import replacing

_MOST_FILES = 1000


def cached(ingredients: str, make: Callable[[], bytes]) -> bytes:
    """The bytes kept for `ingredients`, or else those of `make()`, which are then kept."""
    if (content := recall(ingredients)) is None:
        keep(ingredients, content := make())
    return content


def recall(ingredients: str) -> bytes | None:
    """The bytes kept for `ingredients`, if there are any and they are undamaged."""
    if path := _path(ingredients):
        with suppress(OSError):
            kept = path.read_bytes()
            if kept[:32] == _checksum(path.name, kept[32:]):
                with suppress(OSError):
                    os.utime(path)  # what is in use is the last to go
                return kept[32:]
    return None


def keep(ingredients: str, content: bytes) -> None:
    """Keep `content` for `ingredients`, in place of whatever was."""
    if path := _path(ingredients):
        with suppress(OSError):
            _keep(path, _checksum(path.name, content) + content)


def _path(ingredients: str) -> Path | None:
    folder = _folder()
    return folder and folder / hashlib.sha256(ingredients.encode(errors="backslashreplace")).hexdigest()


def _checksum(name: str, content: bytes) -> bytes:
    return hashlib.sha256(name.encode() + content).digest()


def _folder() -> Path | None:
    user = os.geteuid() if hasattr(os, "geteuid") else None
    base = Path(os.environ.get("FMINIMAX_CACHE") or platformdirs.user_cache_dir("fminimax"))
    folder = base / ("code" if user is None else f"code-{user}")
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        status = folder.lstat()
    except OSError:
        return None
    return folder if user is None or (status.st_uid == user and not status.st_mode & 0o022) else None


def _keep(path: Path, content: bytes) -> None:
    with replacing(path) as file:
        file.write(content)
    files = list(path.parent.iterdir())
    if len(files) > _MOST_FILES:
        for old in sorted(files, key=os.path.getmtime)[: _MOST_FILES // 4]:
            old.unlink()
