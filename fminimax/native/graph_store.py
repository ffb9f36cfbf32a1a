"""A graph with cycles within a job's memory. Its nodes must fit, and its edges are spooled if they do not."""

import tempfile
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from time import perf_counter

from fminimax.control.forecast import Forecast
from fminimax.control.memory import in_bytes
from fminimax.errors import LimitError
from fminimax.native.kernels.graph_abi import MOST_NODES
from fminimax.native.numbering import SLOT_BYTES, Numbering
from fminimax.native.program import Program
from fminimax.native.rounds import Rounds
from fminimax.native.score_codes import ScoreCodes
from fminimax.native.spool import Spool, free_disk
from fminimax.native.sweeps import Block, Goal, Swept, Totals, sweep
from fminimax.packing.numbered_scores import key_bytes

_MARGIN = 8  # edges leave one part in so many of the memory free, for what is made between two looks at it
_LEAST_BLOCK_WORDS, _MOST_BLOCK_WORDS = 1 << 14, 1 << 21
_MODEST_BYTES = 1_000_000_000  # of edges, if no `memory` is given: the system caches the rest while it can
_FIRST_CAPACITY = 1 << 13
_SECONDS_BETWEEN_CHECKS = 0.05
_DISK, _FREE = "temporary disk", "Free some space, or set TMPDIR to another folder."


class GraphStore:
    """It is the `sweeps.Edges` of a solve in memory."""

    def __init__(self, program: Program, rounds: Rounds) -> None:
        self._budget, self._rounds, self._rewarded = program.budget, rounds, program.scoring.has_points
        self.threads = rounds.threads
        self.nodes, self.codes, self.spool = Numbering(program), ScoreCodes(), Spool()
        self.forecast = Forecast(self._budget.limit)
        self._held, self._margin = 0, max(0, self._budget.room()) // _MARGIN
        self.block_words = max(_LEAST_BLOCK_WORDS, min(_MOST_BLOCK_WORDS, self._margin // (32 * rounds.threads)))

    def make_room(self, size: int) -> bool:
        """Whether so many more bytes fit, once edges have been spooled if need be."""
        if size > self._room() + self.spool.resident:
            return False
        allowed = self.spool.resident + self._room() - size - self._margin
        is_modest = allowed > _MODEST_BYTES and not self._budget.memory.is_given and free_disk() > _MODEST_BYTES
        self.spool.allow(_MODEST_BYTES if is_modest else allowed)
        return True

    def make_room_for_nodes(self, count: int) -> None:
        """Make sure that so many more can be numbered."""
        nodes, needed = self.nodes, self.nodes.count + count
        if needed > nodes.capacity:
            capacity = min(max(2 * needed, _FIRST_CAPACITY), int(self._for_nodes() / self._node_bytes), MOST_NODES)
            if capacity < needed or not self.make_room(int(capacity * SLOT_BYTES) - nodes.index.nbytes):
                raise self.out_of_memory()
            nodes.enlarge(capacity)
        nodes.complete_index()
        if not self.make_room(0):
            raise self.out_of_memory()

    def note_level(self, count: int) -> None:
        """So many nodes are at the next distance from the roots."""
        self.forecast.levels.append(count)
        self.forecast.watch("memory", self._node_bytes, self._for_nodes(), "Raise `memory`, or solve in a `workdir`.")
        if self.spool.spilled:
            self.forecast.watch(_DISK, self._edge_bytes, self.spool.spilled + free_disk() + self.spool.resident, _FREE)

    def blocks(self) -> Iterator[Block]:
        for entry in self.spool.queue:
            yield self.spool.load(entry)
            self._budget.check_if_due()

    def drained(self) -> Iterator[Block]:
        """The blocks, each of which is let go once it has been read."""
        while self.spool.queue:
            block = self.spool.load(entry := self.spool.queue.popleft())
            yield block
            self.spool.put(block, 0, entry)
            self._budget.check_if_due()
        self.spool.clear()

    def sweep(self, goal: Goal) -> Totals:
        """The threads pause now and then, and what they have decided by then is already used in the same sweep."""
        spool, codes, totals = self.spool, self.codes, Totals()
        waiting, spool.queue = spool.queue, deque()

        def work() -> int:
            with suppress(IndexError):
                while not found or (perf_counter() < due and sum(len(each.nodes) for each in found) < self.block_words):
                    block = spool.load(entry := waiting.popleft())
                    found.append(swept := sweep(block, self._rewarded, codes.in_use, codes.scores, goal))
                    spool.put(block, swept.totals.words, entry)
            return 0

        try:
            while waiting:
                found: list[Swept] = []
                due = perf_counter() + _SECONDS_BETWEEN_CHECKS
                self._rounds.together([work] * min(self._rounds.threads, len(waiting)))
                for swept in found:
                    codes.decide(swept.nodes, swept.scores)
                totals = Totals.of([totals, *(swept.totals for swept in found)])
                self.make_room(0)
                self._budget.check_if_due()
        finally:
            spool.queue += waiting
        return totals

    def out_of_memory(self) -> LimitError:
        """The error for nodes that do not fit."""
        if self.nodes.count == MOST_NODES:
            return LimitError(f"The game has over {MOST_NODES:,} positions. Solve it in a `workdir`, with a `stage`.")
        return self._budget.out_of_memory(self.forecast.need("memory", self._node_bytes * (1 + 1 / _MARGIN)))

    def disk_full(self, reason: str) -> LimitError:
        """The error for a spool that cannot be written."""
        return LimitError(
            f"After {self.nodes.count:,} positions the moves do not fit in memory, nor in {tempfile.gettempdir()} "
            f"({reason}), where they take {in_bytes(self.spool.spilled)}. "
            f"{self.forecast.need(_DISK, self._edge_bytes)}{_FREE}"
        )

    @property
    def _node_bytes(self) -> float:
        return key_bytes(self.nodes.layout) + self.codes.codes.itemsize + SLOT_BYTES

    @property
    def _edge_bytes(self) -> float:
        return (self.spool.spilled + self.spool.resident) / self.nodes.count

    def _for_nodes(self) -> int:
        """The bytes that the nodes may take in all."""
        return self._room() + self.spool.resident + self.nodes.size + self.codes.size - self._margin // 2

    def _room(self) -> int:
        held = self.nodes.size + self.codes.size + self.spool.resident
        self._budget.hold(held - self._held)
        self._held = held
        return self._budget.room()
