"""List a graph with cycles in memory, breadth first and on all threads. See `kernels.breadth_first`."""

from typing import Any

import numpy as np

from fminimax.compiler.abi import FIRST_TRAP, NO_ROOM
from fminimax.native.arrays import zeros
from fminimax.native.graph_store import GraphStore
from fminimax.native.kernels.graph_abi import (
    END,
    HEAD,
    MOST_NODES,
    QUOTA,
    REACHED,
    ROOM,
    STEP,
    STRANGER_EXTRA,
    STRANGERS,
    USED,
)
from fminimax.native.program import Program
from fminimax.native.rounds import Rounds
from fminimax.native.spool import Spool

_BATCHES_IN_A_BLOCK = 8
_WORTH_SHARING = 256  # nodes for each thread
_MOST_WORK = 1 << 16


class _Lister:
    """One thread's arrays. It adds to the same block until that is nearly full."""

    def __init__(self, program: Program, room: int) -> None:
        self.own, self.memory = np.zeros(ROOM + 1, np.int64), program.memory()
        self.out, self.outcomes = zeros(room, huge=False), zeros(_MOST_WORK, huge=False)
        self.strangers = zeros(room // 2 * (program.entries.key_words + STRANGER_EXTRA), huge=False)
        self.block, self.used = zeros(room, np.int32), 0

    def arguments(self) -> tuple[Any, ...]:
        self.own[USED], self.own[ROOM] = self.used, len(self.block)
        return self.own, self.memory, self.out, self.block, self.strangers, self.outcomes

    def hand_in(self, spool: Spool) -> None:
        spool.add(self.block, self.used)
        self.block, self.used = zeros(len(self.block), np.int32), 0


class Listing:
    """The store's nodes from `head` on are the queue. Finished games get scores, and other nodes records."""

    def __init__(self, program: Program, rounds: Rounds, store: GraphStore, head: int) -> None:
        self._program, self._rounds, self._store, self._room = program, rounds, store, store.block_words
        self.head = self._level_end = head
        self._listers: list[_Lister] = []
        self._words_each = 1.0  # of the last batch, for each node

    def advance(self) -> int:
        """Expand one batch of nodes. Returns 0, or the code with which the rules trapped at the node at the head."""
        program, rounds, store, nodes = self._program, self._rounds, self._store, self._store.nodes
        explore, graph = program.kernel("breadth_first.explore"), nodes.graph
        store.make_room_for_nodes(1)
        if self.head >= self._level_end:
            self._level_end = nodes.count
            store.note_level(nodes.count - self.head)
        program.budget.round = len(store.forecast.levels)
        waiting = self._level_end - self.head
        threads = max(1, min(rounds.threads, waiting // _WORTH_SHARING))
        self._listers += [_Lister(program, self._room) for _ in range(len(self._listers), threads)]
        most = max(1, min(_MOST_WORK, int(self._room / _BATCHES_IN_A_BLOCK / self._words_each)))
        # A narrow graph may be very deep, so there the kernel goes on from level to level.
        graph[HEAD], graph[END] = self.head, self._level_end if waiting >= _WORTH_SHARING else MOST_NODES
        graph[QUOTA], shared = nodes.capacity if threads == 1 else 0, (rounds.control, graph, nodes.index, nodes.keys)
        calls = [explore.bound(*shared, at, *lister.arguments()) for at, lister in enumerate(self._listers[:threads])]
        statuses = rounds.round(calls, most if threads == 1 else min(most, -(-waiting // threads)))
        for lister, status in zip(self._listers, statuses, strict=False):
            if status == NO_ROOM and lister.own[USED] == 0 and lister.own[REACHED] == self.head:
                self._room *= 2
                self.pause()
                return 0
            self._accept(lister)
            if status == NO_ROOM or lister.used > self._room - 2 * self._room // _BATCHES_IN_A_BLOCK:
                lister.hand_in(store.spool)
            if status:  # the work of the later threads would leave a gap, so it is done again
                return status if status <= FIRST_TRAP else 0
        return 0

    def pause(self) -> None:
        """Put every record in the spool, and let go of the arrays that depend on the program."""
        while self._listers:
            self._listers.pop().hand_in(self._store.spool)

    def _accept(self, lister: _Lister) -> None:
        reached, used, strangers = lister.own[[REACHED, USED, STRANGERS]].tolist()
        self._store.make_room_for_nodes(strangers)
        self._store.nodes.number(lister.block, lister.strangers, strangers)
        outcomes = lister.outcomes[: reached - self.head]
        finished = np.flatnonzero(outcomes)
        self._store.codes.extend(self._store.nodes.count)
        self._store.codes.decide(self.head + finished, (outcomes[finished] >> 1) * STEP)
        if len(outcomes):
            self._words_each = max(1, (used - lister.used) / len(outcomes), 0.9 * self._words_each)
        self.head, lister.used = reached, used
