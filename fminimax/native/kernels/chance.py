"""Value a listed graph with chance, by the loops of `interval_iteration`. See `native.chance_solver`."""

from fminimax.algorithms import interval_iteration, retrograde
from fminimax.algorithms.interval_iteration import CHOICE
from fminimax.native.kernels.graph_abi import HEADER, LENGTH, NODE, PROBABILITY_WORDS
from fminimax.native.kernels.intrinsics import Pointer, Pointer32, as_floats, from_bits, inline_all, inlined

inline_all(retrograde)
inline_all(interval_iteration)


def count_edges(block: Pointer32, size: int, rewarded: int, first: Pointer) -> int:
    """Put the number of each node's edges in the next node's item of `first`. Returns how many are chance's."""
    record, drawn, width = 0, 0, 1 + rewarded + PROBABILITY_WORDS
    while record < size:
        edges = block[record + LENGTH] // width
        first[block[record + NODE] + 1] = edges
        drawn += edges if probability_at(block, record + HEADER + 1 + rewarded) else 0
        record += HEADER + block[record + LENGTH]
    return drawn


def unpack(
    block: Pointer32,
    size: int,
    rewarded: int,
    scale: int,
    first: Pointer,
    target: Pointer32,
    reward: Pointer,
    distribution: Pointer32,
    probability: Pointer,
    used: int,
) -> int:
    """Add a block to the graph, and return the probabilities that are then `used`. Neighbours share equal ones."""
    record, last, width, weights = 0, used, 1 + rewarded + PROBABILITY_WORDS, as_floats(probability)
    while record < size:
        node, edges, total = block[record + NODE], block[record + LENGTH] // width, 0.0
        for index in range(edges):
            word = record + HEADER + index * width
            target[first[node] + index] = block[word]
            if rewarded:
                as_floats(reward)[first[node] + index] = block[word + 1] / scale
            total += probability_at(block, word + 1 + rewarded)
        distribution[node] = CHOICE
        if total:
            is_same = used - last == edges
            for index in range(edges):
                weights[used + index] = probability_at(block, record + HEADER + index * width + 1 + rewarded) / total
                is_same = is_same and weights[used + index] == weights[last + index]
            if not is_same:
                last, used = used, used + edges
            distribution[node] = last
        record += HEADER + block[record + LENGTH]
    return used


@inlined
def probability_at(block: Pointer32, word: int) -> float:
    return from_bits(block[word + 1] << 32 | block[word] & 0xFFFFFFFF)


def find_components(
    nodes: int,
    first: Pointer,
    target: Pointer32,
    stop: Pointer,
    reversed_first: Pointer,
    source: Pointer32,
    component: Pointer32,
    members: Pointer32,
    followed: Pointer32,
    stack: Pointer32,
    finished: Pointer32,
) -> int:
    """`retrograde.find_components`."""
    graph = retrograde.Graph(nodes, 0, first, target, first, first, first)
    work = retrograde.Work(stop, reversed_first, source, component, members, followed, stack, finished)
    retrograde.reverse_edges(graph, work)
    return 0 if stop[0] else retrograde.find_components(graph, work)


def perform(
    rewarded: int,
    first: Pointer,
    target: Pointer32,
    reward: Pointer,
    distribution: Pointer32,
    probability: Pointer,
    ceiling: Pointer,
    value: Pointer,
    rank: Pointer32,
    members: Pointer32,
    component: Pointer32,
    trial: Pointer,
    dials: Pointer,
    task: int,
    start: int,
    end: int,
    effort: int,
    result: Pointer,
) -> int:
    """`interval_iteration.perform`."""
    graph = interval_iteration.Graph(
        rewarded,
        first,
        target,
        as_floats(reward),
        distribution,
        as_floats(probability),
        as_floats(ceiling),
        as_floats(value),
        rank,
    )
    work = interval_iteration.Work(members, component, as_floats(trial), as_floats(dials))
    as_floats(result)[0] = interval_iteration.perform(graph, work, task, start, end, effort)
    return 0
