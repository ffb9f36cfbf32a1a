"""Drive the compiled exploration and retrograde analysis of a game whose positions repeat."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from fminimax.algorithms.cycles import endless_reward
from fminimax.compiler.abi import FINISHED, NO_ROOM, PAUSED
from fminimax.core import rules
from fminimax.errors import RuleError
from fminimax.native.arrays import enlarged, zeros
from fminimax.native.background import interruptible
from fminimax.native.frames import CAPACITY, EDGES, HEAD, ID_CAPACITY, MOST_EDGES, MOST_NODES, NODES, NUMBERED, ROOM
from fminimax.native.growing_table import GrowingTable
from fminimax.native.program import Program
from fminimax.native.rounds import Rounds
from fminimax.packing.entries import Ints, Words

_MOST_NODES = 1 << 30  # twice a node's number fits in 32 bits
_FIRST_SIZE = 1 << 12
_PIECE = 1 << 20


@dataclass
class _Listing:
    """As `retrograde.Graph`, with the key of each node, and scores in place of values and plies."""

    keys: Words
    first: Ints
    scores: Ints
    target: Any
    reward: Ints


def solve_into(table: GrowingTable, program: Program, rounds: Rounds, starts: dict[Any, Any]) -> None:
    """Add to `table` all that is reachable from `starts` and not yet in it."""
    program.budget.remedies -= {"prove", "workdir"}  # neither helps where positions repeat
    graph = _explore(table, program, rounds, starts)
    nodes, edges, step, budget = len(graph.keys), len(graph.target), table.codec.step, program.budget
    budget.reserve(4 * edges + 56 * nodes)
    value = (graph.scores + step // 2) // step
    plies = np.abs(graph.scores - value * step).astype(np.int32)
    stop = np.zeros(1, np.int64)
    analyse = program.kernel("breadth_first.analyse", program.NO_RULES).bound(
        *(nodes, program.scoring.has_points, graph.first, graph.target, graph.reward, value, plies),
        *(stop, zeros(nodes + 2), zeros(edges, np.int32), *(zeros(nodes, np.int32) for _ in range(5))),
    )
    try:
        culprit = interruptible(analyse, budget.check)
    finally:
        stop[0] = 1
    del analyse
    if culprit >= 0:
        node = int(np.searchsorted(graph.first, culprit, "right")) - 1
        state, after = (table.entries.state(graph.keys[each]) for each in (node, graph.target[culprit] >> 1))
        raise endless_reward(program.game, state, after)
    keys = graph.keys
    del graph
    if 2 * int(plies.max()) >= step or int(np.abs(value).max()) * step >= 1 << 62:
        program.widen_scores()
    table.make_room(nodes)
    for piece in (slice(start, start + _PIECE) for start in range(0, nodes, _PIECE)):
        table.add(keys[piece], value[piece] * step - np.sign(value[piece]) * plies[piece])
        budget.tick(table.count)


def _explore(table: GrowingTable, program: Program, rounds: Rounds, starts: dict[Any, Any]) -> _Listing:
    kernel, memory, words = program.kernel("breadth_first.explore"), program.memory(), table.entries.words
    rewarded, budget, counts = program.scoring.has_points, program.budget, np.zeros(ROOM + 1, np.int64)
    most_nodes = most_edges = room = _FIRST_SIZE + len(starts)
    keys, first, scores = zeros(most_nodes * words, np.uint64), zeros(most_nodes + 1), zeros(most_nodes)
    target, reward, numbers = zeros(most_edges, np.int32), zeros(most_edges * rewarded), zeros(2 * most_nodes * words)
    keys[: len(starts) * words], counts[NODES] = table.entries.keys(starts).reshape(-1), len(starts)
    out, rounds.control[CAPACITY] = zeros(room), table.capacity
    while True:
        if most_nodes >> table.entries.payload_bits:  # a payload holds a node's number
            program.widen_scores()
        counts[[MOST_NODES, MOST_EDGES, ID_CAPACITY, ROOM]] = most_nodes, most_edges, len(numbers) // words, len(out)
        arrays = table.words, numbers, memory, out, keys, first, scores, target, reward
        (status,) = rounds.round([kernel.bound(rounds.control, counts, *arrays, rewarded)])
        nodes, edges = int(counts[NODES]), int(counts[EDGES])
        budget.tick(max(nodes, table.count))
        graph = _Listing(
            keys[: nodes * words].reshape(-1, words), first[: nodes + 1], scores[:nodes], target[:edges], reward
        )
        if status == FINISHED:
            return graph
        if status not in (PAUSED, NO_ROOM):
            _recover(program, status, graph, int(counts[HEAD]), starts)
        elif status == NO_ROOM and most_nodes - nodes < len(out):
            if (most_nodes := 2 * most_nodes) > _MOST_NODES:
                raise budget.out_of_memory()
            budget.reserve(numbers.nbytes)
            budget.hold(keys.nbytes + first.nbytes + scores.nbytes)
            keys, first, scores = (
                enlarged(keys, most_nodes * words),
                enlarged(first, most_nodes + 1),
                enlarged(scores, most_nodes),
            )
            numbers, counts[NUMBERED] = zeros(3 * most_nodes // 2 * words), 0
        elif status == NO_ROOM and most_edges - edges < len(out):
            most_edges *= 2
            budget.hold(target.nbytes + reward.nbytes)
            target, reward = enlarged(target, most_edges), enlarged(reward, most_edges * rewarded)
        elif status == NO_ROOM:
            budget.reserve(out.nbytes)
            out = zeros(2 * len(out))


def _recover(program: Program, code: int, graph: _Listing, node: int, starts: dict[Any, Any]) -> None:
    """`Program.recover` for a node. Its parent is the node whose edge first reached it."""
    try:
        program.recover(code, program.entries.state(graph.keys[node]))
    except RuleError as error:
        newest, trail = np.maximum.accumulate(graph.target >> 1), [node]
        while trail[-1] >= len(starts):
            edge = np.searchsorted(newest, np.int32(trail[-1]))
            trail.append(int(np.searchsorted(graph.first[: node + 1], edge, "right")) - 1)
        states = [program.entries.state(graph.keys[each]) for each in reversed(trail)]
        rules.located(error, program.game, starts[states[0]], states)
        raise
