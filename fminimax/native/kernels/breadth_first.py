"""Games with cycles: list the graph breadth first, then hand it to `retrograde`."""

from fminimax.algorithms import retrograde
from fminimax.compiler.abi import CHILDREN, EXTRA, FINISHED, LOW, NO_ROOM, PAUSED, TERMS
from fminimax.native.frames import (
    CAPACITY,
    EDGES,
    HEAD,
    ID_CAPACITY,
    MOST_EDGES,
    MOST_NODES,
    NODES,
    NUMBERED,
    ROOM,
    ROUND_WORK,
    STEP,
)
from fminimax.native.kernels.intrinsics import Pointer, Pointer32, at, inlined, payload_bits, rule, words
from fminimax.native.kernels.solve_table import copy_words, fetch, find

_AHEAD = 8  # nodes

for _function in vars(retrograde).values():
    if getattr(_function, "__module__", None) == retrograde.__name__ and not isinstance(_function, type):
        inlined(_function)


def explore(
    control: Pointer,
    counts: Pointer,
    solved: Pointer,
    numbers: Pointer,
    memory: Pointer,
    out: Pointer,
    keys: Pointer,
    first: Pointer,
    scores: Pointer,
    target: Pointer32,
    reward: Pointer,
    rewarded: int,
) -> int:
    """Give edges to the nodes from counts[HEAD] on, numbering each new state. A finished or solved one gets a score.

    Several nodes are expanded before any child is numbered, so that the children's entries have time to arrive from
    memory. Their keys lie end to end in `out`, where each call of the rules overwrites the last child's terms and rank.
    """
    stride, capacity = words() + EXTRA, counts[ID_CAPACITY]
    for node in range(counts[NUMBERED], counts[NODES]):
        fetch(numbers, capacity, at(keys, min(node + _AHEAD, counts[NODES] - 1) * words()))
        find(numbers, capacity, at(keys, node * words()), node + 1)
    for _ in range(control[ROUND_WORK]):
        node, nodes, edges, waiting = counts[HEAD], counts[NODES], counts[EDGES], 0
        counts[NUMBERED] = nodes
        if node == nodes:
            return FINISHED
        while node < min(nodes, counts[HEAD] + _AHEAD):
            key, own, children = at(keys, node * words()), at(out, waiting * stride), 0
            fetch(solved, control[CAPACITY], at(keys, min(node + _AHEAD, nodes - 1) * words()))
            payload = find(solved, control[CAPACITY], key, 0)
            if payload:
                scores[node] = payload - (1 << (payload_bits() - 1))
            else:
                children = rule(memory, key, own, counts[ROOM] - waiting * stride, 0)
                if nodes + waiting + children > counts[MOST_NODES] or edges + waiting + children > counts[MOST_EDGES]:
                    children = NO_ROOM
                if children < 0 and node == counts[HEAD]:
                    return children
                if children < 0:  # it will be met again, at the head
                    break
                scores[node] = 0 if children else own[LOW] * control[STEP]
            for child in range(waiting, waiting + children):
                key = at(out, CHILDREN + child * stride)
                fetch(numbers, capacity, key)
                target[edges + child] = key[words() + TERMS] & 1
                if rewarded:
                    reward[edges + child] = key[words() + TERMS] >> 1
            node, waiting = node + 1, waiting + children
            first[node] = edges + waiting
        for child in range(waiting):
            key = at(out, CHILDREN + child * stride)
            number = find(numbers, capacity, key, nodes + 1)
            if number == 0:
                copy_words(key, at(keys, nodes * words()), words())
                number = nodes = nodes + 1
            target[edges + child] += 2 * (number - 1)
        counts[HEAD], counts[NODES], counts[EDGES], counts[NUMBERED] = node, nodes, edges + waiting, nodes
    return PAUSED


def analyse(
    nodes: int,
    rewarded: int,
    first: Pointer,
    target: Pointer32,
    reward: Pointer,
    value: Pointer,
    plies: Pointer32,
    stop: Pointer,
    reversed_first: Pointer,
    source: Pointer32,
    component: Pointer32,
    members: Pointer32,
    open_moves: Pointer32,
    heap: Pointer32,
    queue: Pointer32,
) -> int:
    """`retrograde.analyse`."""
    graph = retrograde.Graph(nodes, rewarded, first, target, reward, value, plies)
    work = retrograde.Work(stop, reversed_first, source, component, members, open_moves, heap, queue)
    return retrograde.analyse(graph, work)
