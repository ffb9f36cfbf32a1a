"""Value a listed graph: by sweeps over its blocks, and by `retrograde` for what they leave. See `native.sweeps`."""

from fminimax.algorithms import retrograde
from fminimax.compiler.abi import UNBOUNDED
from fminimax.native.kernels.graph_abi import (
    DECIDED,
    HEADER,
    LENGTH,
    NODE,
    NODES_LEFT,
    REWARDS_LEFT,
    STAKE,
    STEP,
    WORDS_LEFT,
)
from fminimax.native.kernels.intrinsics import Pointer, Pointer32, byte, inline_all, inlined, past, prefetch, unaligned
from fminimax.native.kernels.records import best_of, without_haste, worth, write_header

_AHEAD = 48  # words

inline_all(retrograde)


def sweep(
    block: Pointer32,
    size: int,
    rewarded: int,
    codes: Pointer,
    code_bytes: int,
    scores: Pointer,
    enough: int,
    counts_plies: int,
    far: int,
    decided: Pointer32,
    verdicts: Pointer,
    totals: Pointer,
) -> int:
    """Drop the edges to decided nodes, and the record of each node that has none left or whose best is `enough`.

    The block is rewritten where it lies. Those nodes go to `decided`, and their scores to `verdicts`.
    `far` is the number of codes if they are too many for the processor's cache, and otherwise 0.
    """
    if code_bytes == 1 and not rewarded:  # the usual case gets a copy of the loop in which these are constants
        return swept(block, size, 0, codes, 1, scores, enough, counts_plies, far, decided, verdicts, totals)
    return swept(block, size, rewarded, codes, code_bytes, scores, enough, counts_plies, far, decided, verdicts, totals)


@inlined
def swept(
    block: Pointer32,
    size: int,
    rewarded: int,
    codes: Pointer,
    code_bytes: int,
    scores: Pointer,
    enough: int,
    counts_plies: int,
    far: int,
    decided: Pointer32,
    verdicts: Pointer,
    totals: Pointer,
) -> int:
    read = written = left = rewards = count = stake = 0
    while read < size:
        node, best, record = block[read + NODE], best_of(block, read), written
        end = read + HEADER + block[read + LENGTH]
        read, written, paying = read + HEADER, written + HEADER, 0
        while read < end:
            if far:  # the word ahead may be a header's, and prefetching a wild address is slow
                prefetch(past(codes, code_bytes * min(max(block[min(read + _AHEAD, size - 1)] >> 1, 0), far)))
            edge, reward = block[read], block[read + 1] if rewarded else 0
            code = code_of(codes, code_bytes, edge >> 1)
            if code:
                best = max(best, worth(scores[code], edge & 1, reward))
            else:
                block[written] = edge
                if rewarded:
                    block[written + 1] = reward
                written, paying = written + 1 + rewarded, paying + (reward != 0)
            read += 1 + rewarded
        if written == record + HEADER or best >= enough:
            decided[count], verdicts[count] = node, best if counts_plies else without_haste(best)
            written, count, stake = record, count + 1, max(stake, abs(best) - 1)
        else:
            write_header(block, record, node, written - record - HEADER, best)
            left, rewards, stake = left + 1, rewards + paying, max(stake, best)
    totals[WORDS_LEFT], totals[NODES_LEFT], totals[REWARDS_LEFT] = written, left, rewards
    totals[DECIDED], totals[STAKE] = count, stake
    return 0


def find_losses(
    block: Pointer32,
    size: int,
    rewarded: int,
    codes: Pointer,
    code_bytes: int,
    scores: Pointer,
    decided: Pointer32,
    verdicts: Pointer,
) -> int:
    """List and count the nodes whose children are all decided. One edge is enough to rule out most."""
    record = count = 0
    while record < size:
        read, end, best = record + HEADER, record + HEADER + block[record + LENGTH], best_of(block, record)
        while read < end:
            code = code_of(codes, code_bytes, block[read] >> 1)
            if code == 0:
                break
            read, best = read + 1 + rewarded, max(best, worth(scores[code], block[read] & 1, 0))
        if read == end:
            decided[count], verdicts[count], count = block[record + NODE], best, count + 1
        record = end
    return count


@inlined
def code_of(codes: Pointer, code_bytes: int, node: int) -> int:
    code: int = byte(past(codes, node)) if code_bytes == 1 else unaligned(past(codes, code_bytes * node))
    return code & (1 << 8 * code_bytes) - 1


def renumber(block: Pointer32, size: int, places: Pointer32, nodes: Pointer32, count: int) -> int:
    """Give the block's nodes the places from `count` on, and return the next."""
    record = 0
    while record < size:
        places[block[record + NODE]], nodes[count] = count, block[record + NODE]
        record, count = record + HEADER + block[record + LENGTH], count + 1
    return count


def unpack(
    block: Pointer32,
    size: int,
    rewarded: int,
    codes: Pointer,
    code_bytes: int,
    scores: Pointer,
    counts_plies: int,
    places: Pointer32,
    first: Pointer,
    target: Pointer32,
    rewards: Pointer,
    value: Pointer,
    plies: Pointer32,
) -> int:
    """Add a block to a `retrograde.Graph` whose nodes are the places. Blocks must come in the order of the places."""
    record = 0
    while record < size:
        place, best = places[block[record + NODE]], best_of(block, record)
        edges, read, end = first[place], record + HEADER, record + HEADER + block[record + LENGTH]
        while read < end:
            edge, reward = block[read], block[read + 1] if rewarded else 0
            code, read = code_of(codes, code_bytes, edge >> 1), read + 1 + rewarded
            if code:
                best = max(best, worth(scores[code], edge & 1, reward))
            else:
                target[edges] = 2 * places[edge >> 1] + (edge & 1)
                if not counts_plies:
                    rewards[edges] = reward
                edges += 1
        if best > -UNBOUNDED:
            value[place] = without_haste(best) // STEP
            plies[place] = max(1, abs(best - without_haste(best))) if counts_plies or edges > first[place] else 0
        first[place + 1], record = edges, end
    return 0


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
