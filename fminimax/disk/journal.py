"""The record of what a folder's run has finished. Holding it open locks the folder.

After its heading, each line is a CRC-32 and the JSON of a key and a result. Lines are only ever added, and a last one
that was cut short is dropped. The key "plan" starts a new run, which makes all earlier results void.
"""

import json
import os
import re
import sys
from contextlib import closing, suppress
from pathlib import Path
from typing import IO, Any, Self
from zlib import crc32

from filelock import lock_descriptor

from fminimax.disk.work_files import RESUME, VERSION, WorkFiles
from fminimax.errors import StorageError

NAME = "fminimax.journal"

_HEADING = b"fminimax journal 2\n"
_RUN = re.compile(r"parts-[0-9a-f]{12}")


class Journal:
    """`plan` is that of the latest run, if there is one, and `results` are what that run has finished."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.path = folder, folder / NAME
        self.plan: dict[str, Any] | None = None
        self.results: dict[str, Any] = {}
        self._runs: list[str] = []

    def __enter__(self) -> Self:
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
            self._file = open(self.path, "a+b", buffering=0)
        except OSError as error:
            problem = "it is a file, not a folder" if self.folder.is_file() else error.strerror or error
            raise StorageError(f"Cannot work in {self.folder}: {problem}.") from error
        try:
            if not _locked(self._file, self.path):
                raise StorageError(f"Another solve is working in {self.folder}. Wait for it, or use another folder.")
            self._replay()
        except BaseException:
            self._file.close()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        """A journal without a plan says nothing, and goes. Windows deletes only a file that is closed."""
        if sys.platform == "win32":
            self._file.close()
        with closing(self._file), suppress(OSError):
            if self.plan is None:
                self.path.unlink()

    @property
    def parts(self) -> WorkFiles:
        """The files of the latest run."""
        return WorkFiles(self.folder / self._runs[-1])

    def start(self, plan: dict[str, Any]) -> None:
        """Begin a new run."""
        self.record("plan", plan | {"version": VERSION, "run": f"parts-{os.urandom(6).hex()}"})

    def prepare(self) -> WorkFiles:
        """Clear away earlier runs and unfinished files, and make the latest run's folder."""
        for run in self._runs[:-1]:
            WorkFiles(self.folder / run).clear()
        try:
            self.parts.path.mkdir(exist_ok=True)
        except OSError as error:
            raise StorageError(f"Cannot work in {self.folder}: {error.strerror or error}.") from error
        self.parts.remove_drafts()
        return self.parts

    def record(self, key: str, result: Any) -> None:
        """Add a result. It reads back as JSON gives it, now as after a resume."""
        text = json.dumps([key, result], separators=(",", ":")).encode()
        self._append(b"%08x %s\n" % (crc32(text), text))
        self._take(*json.loads(text))

    def finish(self) -> None:
        """Delete all that the runs wrote, apart from the solution."""
        for run in self._runs:
            WorkFiles(self.folder / run).clear()
        self.plan = None

    def _replay(self) -> None:
        self._file.seek(0)
        heading = self._file.read(len(_HEADING))
        if not _HEADING.startswith(heading):
            raise StorageError(f"{self.path} was not written by this version of fminimax. Use another folder.")
        self._append(_HEADING[len(heading) :])
        *lines, torn = self._file.readall().split(b"\n")
        for line in lines:
            if line[:9] != b"%08x " % crc32(line[9:]):
                raise self._damaged()
            self._take(*json.loads(line[9:]))
        self._file.truncate(self._file.tell() - len(torn))

    def _take(self, key: str, result: Any) -> None:
        if key != "plan":
            self.results[key] = result
        elif _RUN.fullmatch(result["run"]):
            self.plan, self.results = result, {}
            self._runs.append(result["run"])
        else:
            raise self._damaged()

    def _append(self, data: bytes) -> None:
        try:
            while data:
                data = data[self._file.write(data) :]
        except OSError as error:
            raise StorageError(f"Cannot write {self.path}: {error.strerror or error}. {RESUME}") from error

    def _damaged(self) -> StorageError:
        return StorageError(f"{self.path} is damaged. To start again, delete it and the parts- folder beside it.")


def _locked(file: IO[bytes], path: Path) -> bool:
    """Take a lock that ends with the process. It is worthless if its last holder has deleted the file meanwhile."""
    try:
        return lock_descriptor(file.fileno(), blocking=False) and os.path.samestat(os.fstat(file.fileno()), path.stat())
    except FileNotFoundError:
        return False
    except OSError as error:
        raise StorageError(f"Cannot lock {path}: {error.strerror}. Use a file system that has locks.") from error
