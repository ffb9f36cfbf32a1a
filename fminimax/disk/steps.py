"""Run the tasks of one step of a solve on disk, unless the journal has their results."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import Executor
from dataclasses import dataclass
from itertools import chain, starmap
from typing import Any, TypeAlias

from fminimax.disk.disk_budget import DiskBudget
from fminimax.disk.journal import Journal
from fminimax.disk.runner import Runner
from fminimax.disk.tasks import DiskJob

Task: TypeAlias = Callable[[DiskJob], Any]


@dataclass(frozen=True)
class Steps:
    """Files that no resume can need are handed to `deleter`, since deleting waits for the disk."""

    job: DiskJob
    journal: Journal
    runner: Runner
    budget: DiskBudget
    deleter: Executor

    def results(self, name: str, work: Mapping[int, Task]) -> Iterator[tuple[int, Any, bool]]:
        """Start the tasks that are left. Gives each one's number, its result, and whether it had to be run."""
        numbers, results = {f"{name}_{number}": number for number in work}, self.journal.results
        left = {key: work[number] for key, number in numbers.items() if key not in results}

        def recorded(key: str, result: Any) -> tuple[int, Any, bool]:
            self.journal.record(key, result)
            return numbers[key], results.pop(key), True

        earlier = [(number, results.pop(key), False) for key, number in numbers.items() if key not in left]
        return chain(earlier, starmap(recorded, self.runner.results(left, self.budget.poll, len(work) == 1)))

    def once(self, name: str, decide: Callable[[], Any]) -> Any:
        """What `decide` gives or, in a resumed run, what it gave the first time."""
        if name not in self.journal.results:
            self.journal.record(name, decide())
        return self.journal.results[name]

    def discard(self, names: Iterable[str]) -> None:
        def discard() -> None:
            self.budget.freed += self.job.parts.remove(names)

        self.deleter.submit(discard)
