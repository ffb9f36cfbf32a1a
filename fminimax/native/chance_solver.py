"""Solve a game with chance in native code. It is listed as a game with cycles is, and valued by interval iteration."""

from math import inf
from typing import Any

import numpy as np

from fminimax.algorithms.chance import Loops, Valuation
from fminimax.algorithms.interval_iteration import DIALS, UNRANKED, Graph, Work
from fminimax.control.memory import in_bytes
from fminimax.control.tasks import in_background, wait_for
from fminimax.errors import LimitError
from fminimax.native.arrays import zeros
from fminimax.native.cyclic_solver import CyclicSolver
from fminimax.native.kernels.graph_abi import STEP
from fminimax.native.linking import Kernel
from fminimax.native.program import Program
from fminimax.native.rounds import Rounds
from fminimax.packing.numbered_scores import NumberedReals
from fminimax.packing.packed_scores import HashedScores

_EFFORT = 1 << 22
_BYTES_PER_NODE = 48  # while components are found, and again while they are valued
_MOST_PROBABILITIES = (1 << 31) - 1


class ChanceSolver(CyclicSolver):
    """The moves may be spooled while they are listed, but must fit in memory to be valued."""

    KERNELS = "breadth_first", "chance"

    def __init__(
        self, program: Program, rounds: Rounds, starts: dict[Any, Any], solved: HashedScores, tolerance: float
    ) -> None:
        super().__init__(program, rounds, starts, solved)
        self._tolerance = tolerance

    def _valued(self) -> NumberedReals:
        program, nodes = self._program, self._store.nodes
        count_edges, unpack, find_components, perform = (
            program.kernel(f"chance.{name}", program.NO_RULES)
            for name in ("count_edges", "unpack", "find_components", "perform")
        )
        with program.budget.in_one_turn(), program.budget.valuing():
            edges = self._unpacked(count_edges, unpack)
            members, component, count = self._components(find_components, *edges[1:3])
            graph = Graph._make([*edges, *self._starting_values()])
            work = Work(members, component, zeros(2 * nodes.count, np.float64, huge=False), np.zeros(DIALS))

            def performed(*task: int) -> float:
                perform(*graph, *work, *task, result := np.zeros(1))
                return float(result[0])

            engine = Loops(performed, self._rounds.together, self._rounds.threads, _EFFORT)
            valuation = Valuation(program.game, graph, work, engine, program.budget, nodes.state)
            error = valuation.run(nodes.count, count, self._tolerance)
            values, ranks = graph.value, graph.rank
            del edges, members, component, valuation
            graph = work = ()  # type: ignore[assignment]
            np.remainder(ranks, UNRANKED, out=ranks)
            return NumberedReals(nodes.layout, *self._indexed(), values, ranks, error)

    def _unpacked(self, count_edges: Kernel, unpack: Kernel) -> tuple[Any, ...]:
        """The edges of a `Graph`. The spool is emptied as they are copied."""
        store, nodes, rewarded = self._store, self._store.nodes.count, self._program.scoring.has_points
        first = zeros(nodes + 1)
        drawn = sum(count_edges(block, len(block), rewarded, first) for block in store.blocks())
        edges = int(np.cumsum(first, out=first)[-1])
        size = (_BYTES_PER_NODE - first.itemsize) * nodes + 8 * (1 + rewarded) * edges
        if drawn > _MOST_PROBABILITIES:
            raise LimitError(
                f"Chance has over {_MOST_PROBABILITIES:,} moves in all, which is the most that a solve takes."
            )
        if not store.make_room(size):
            need = in_bytes(size + first.nbytes + store.nodes.size + store.codes.size)
            raise self._program.budget.out_of_memory(f"Valuing them needs a `memory` of about {need}. ")
        graph = first, zeros(edges, np.int32), zeros(edges * rewarded, np.float64), zeros(nodes, np.int32)
        probabilities, used = zeros(drawn, np.float64, huge=False), 0
        for block in store.drained():
            used = unpack(block, len(block), rewarded, self._program.scale, *graph, probabilities, used)
        return rewarded, *graph, probabilities

    def _components(self, kernel: Kernel, first: Any, target: Any) -> tuple[Any, Any, int]:
        """The members, the component of each node, and the number of members."""
        nodes, stop = len(first) - 1, np.zeros(1, np.int64)
        component, members, *scratch = (zeros(nodes, np.int32) for _ in range(5))
        work = stop, zeros(nodes + 2), zeros(len(target), np.int32), component, members, *scratch
        try:
            search = in_background(kernel.bound(nodes, first, target, *work))
            wait_for(search, self._program.budget.check)
        finally:
            stop[0] = 1
        return members, component, search.result()

    def _starting_values(self) -> tuple[Any, Any, Any]:
        """The ceilings, values and ranks: those of the finished games, and nothing known of the others."""
        codes, count = self._store.codes, self._store.nodes.count
        ceilings, values, ranks = zeros(2 * count, np.float64), zeros(count, np.float64), zeros(count, np.int32)
        ceilings[:], ranks[:] = inf, UNRANKED
        finished = np.flatnonzero(codes.codes[:count])
        values[finished] = outcomes = (codes.scores // STEP / self._program.scale)[codes.codes[finished]]
        ceilings[2 * finished], ceilings[2 * finished + 1], ranks[finished] = outcomes, -outcomes, 0
        return ceilings, values, ranks
