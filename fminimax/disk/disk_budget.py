"""The limit and the progress reports of a solve on disk."""

import time
from collections.abc import Callable
from dataclasses import replace

from fminimax.control.budget import Budget
from fminimax.disk.work_files import RESUME
from fminimax.errors import LimitError
from fminimax.results import Progress

_SECONDS_BETWEEN_REPORTS = 0.1


class DiskBudget(Budget):
    """`written` and `freed` count bytes on disk. One thread adds to each."""

    def __init__(self, limit: int | None, progress: Callable[[Progress], object] | None, has_stages: bool) -> None:
        super().__init__(limit, None, progress)
        self.stage: int | None = None
        self.written = self.freed = 0
        self._has_stages = has_stages
        self._reported = "", 0.0

    def check_limit(self) -> None:
        if self.limit is not None and self.positions > self.limit:
            raise LimitError(f"The game has more than {self.limit:,} positions. Raise the limit. {RESUME}")

    def poll(self) -> None:
        """Check the limit, and report if the activity is new or the last report is old."""
        self.check_limit()
        activity, moment = self._reported
        if activity != self.activity or time.perf_counter() - moment >= _SECONDS_BETWEEN_REPORTS:
            self.report(self.positions)

    def report(self, positions: int) -> None:
        self._reported = self.activity, time.perf_counter()
        if self.progress:
            disk = max(0, self.written - self.freed)
            stage = self.stage if self._has_stages else None
            self.progress(replace(self._progress(positions), stage=stage, disk_bytes=disk))
