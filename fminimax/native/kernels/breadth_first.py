"""List the graph of a game with cycles, breadth first. See `graph_abi` and `packing.numbered_scores`.

Many threads may expand nodes at once, as long as none gives out numbers. They only read the index, and each collects
the children that it does not find there. One thread then numbers those, in order. So a position gets the same number
however many threads there are.
"""

from fminimax.compiler.abi import CHILDREN, EXTRA, LOW, NO_ROOM, PAUSED, RANK, TERMS, UNBOUNDED
from fminimax.native.frames import BATCH, ROUND_WORK
from fminimax.native.kernels.graph_abi import (
    EDGE_WORDS,
    END,
    HASH,
    HEAD,
    HEADER,
    KEY_BYTES,
    LENGTH,
    NODE,
    NODES,
    NUMBER_BITS,
    PLACE,
    PROBABILITY_WORDS,
    QUOTA,
    REACHED,
    ROOM,
    SLOTS,
    STRANGER_EXTRA,
    STRANGERS,
    USED,
)
from fminimax.native.kernels.intrinsics import (
    Pointer,
    Pointer32,
    as_halves,
    at,
    inlined,
    key_words,
    past,
    prefetch,
    rule,
    scaled,
    shifted_down,
    store_unaligned,
    unaligned,
    words,
)
from fminimax.native.kernels.records import write_header
from fminimax.native.kernels.solve_table import copy_words, mix


def explore(
    control: Pointer,
    graph: Pointer,
    index: Pointer,
    keys: Pointer,
    thread: int,
    own: Pointer,
    memory: Pointer,
    out: Pointer,
    block: Pointer32,
    strangers: Pointer,
    outcomes: Pointer,
) -> int:
    """Add a record to the block for each unfinished node in this thread's share of the queue.

    `outcomes` gets an item for each node: 0 while the game goes on, and then twice the outcome plus 1.
    """
    node = first = min(graph[END], graph[HEAD] + thread * control[ROUND_WORK])
    end, stride, width = min(graph[END], first + control[ROUND_WORK]), key_words() + STRANGER_EXTRA, graph[EDGE_WORDS]
    used, kept, status, key, out = own[USED], 0, PAUSED, out, at(out, words())
    key[words() - 1] = 0
    while status == PAUSED and node < min(end, graph[NODES]):
        waiting = kept
        while waiting < kept + BATCH and node < min(end, graph[NODES]):
            read_key(keys, graph[KEY_BYTES], node, key)
            children = rule(memory, key, out, own[ROOM] - words(), 0)
            if used + HEADER + children * width > own[ROOM] or waiting + children > own[ROOM] // 2:
                children = min(children, NO_ROOM)
            if children < 0:
                status = children
                break
            outcomes[node - first] = 0 if children else 2 * out[LOW] + 1
            if children:
                write_header(block, used, node, children * width, -UNBOUNDED)
                used += HEADER
            for child in range(children):
                after, stranger = at(out, CHILDREN + child * (words() + EXTRA)), at(strangers, waiting * stride)
                copy_words(after, stranger, key_words())
                stranger[key_words() + PLACE], block[used] = used, after[words() + TERMS] & 1
                if width > 1:
                    block[used + 1] = after[words() + TERMS] >> 1
                if width > PROBABILITY_WORDS:
                    block[used + width - 2], block[used + width - 1] = (
                        after[words() + RANK],
                        after[words() + RANK] >> 32,
                    )
                aim(graph, index, stranger)
                used, waiting = used + width, waiting + 1
            node += 1
        kept += recognise(graph, index, keys, block, at(strangers, kept * stride), waiting - kept)
    own[REACHED], own[USED], own[STRANGERS] = node, used, kept
    return status


def number(graph: Pointer, index: Pointer, keys: Pointer, block: Pointer32, strangers: Pointer, count: int) -> int:
    """Find or give the number of each stranger. The quota must allow for all of them."""
    stride = key_words() + STRANGER_EXTRA
    for start in range(0, count, BATCH):
        for stranger in range(start, min(count, start + BATCH)):
            aim(graph, index, at(strangers, stranger * stride))
        recognise(graph, index, keys, block, at(strangers, start * stride), min(BATCH, count - start))
    return 0


def reindex(graph: Pointer, index: Pointer, keys: Pointer, first: int, end: int, batch: Pointer) -> int:
    """Put some nodes in an index that lacks them. `batch` is scratch space."""
    slots, stride = as_halves(index), key_words() + STRANGER_EXTRA
    for start in range(first, end, BATCH):
        for node in range(start, min(end, start + BATCH)):
            read_key(keys, graph[KEY_BYTES], node, at(batch, (node - start) * stride))
            aim(graph, index, at(batch, (node - start) * stride))
        for node in range(start, min(end, start + BATCH)):
            mixed = batch[(node - start) * stride + key_words() + HASH]
            slot = scaled(mixed, graph[SLOTS])
            while slots[slot]:
                slot = 0 if slot + 1 == graph[SLOTS] else slot + 1
            slots[slot] = tag_of(mixed, graph[NUMBER_BITS]) + node + 1
    return 0


def find_parents(block: Pointer32, size: int, width: int, parents: Pointer32) -> int:
    """Lower each child's item of `parents` to the number of any node that leads to it."""
    record = 0
    while record < size:
        end = record + HEADER + block[record + LENGTH]
        edge = record + HEADER
        while edge < end:
            parents[block[edge] >> 1] = min(parents[block[edge] >> 1], block[record + NODE])
            edge += width
        record = end
    return 0


@inlined
def aim(graph: Pointer, index: Pointer, stranger: Pointer) -> None:
    """Work out a stranger's hash, and prefetch its slots."""
    stranger[key_words() + HASH] = mixed = mix(stranger)
    prefetch(past(index, 4 * scaled(mixed, graph[SLOTS])))
    prefetch(past(index, 4 * scaled(mixed, graph[SLOTS]) + 16))


@inlined
def recognise(graph: Pointer, index: Pointer, keys: Pointer, block: Pointer32, strangers: Pointer, count: int) -> int:
    """Complete the edges of those strangers that have or may be given a number. Keep the others, and count them.

    The first loop only prefetches the key that each is likely to be compared with.
    """
    slots, capacity, bits, size = as_halves(index), graph[SLOTS], graph[NUMBER_BITS], graph[KEY_BYTES]
    stride, kept = key_words() + STRANGER_EXTRA, 0
    for stranger in range(count):
        mixed = strangers[stranger * stride + key_words() + HASH]
        tag, slot = tag_of(mixed, bits), scaled(mixed, capacity)
        slot = candidate(slots, capacity, slot, tag, bits)
        prefetch(past(keys, size * ((slots[slot] & (1 << bits) - 1) - 1)))
        strangers[stranger * stride + key_words() + HASH] = slot << 32 | mixed & 0xFFFFFFFF
    for stranger in range(count):
        key = at(strangers, stranger * stride)
        tag, slot = tag_of(key[key_words() + HASH], bits), key[key_words() + HASH] >> 32
        while slots[slot] and not (
            (slots[slot] ^ tag) >> bits == 0 and has_key(keys, size, slots[slot] - tag - 1, key)
        ):
            slot = 0 if slot + 1 == capacity else slot + 1
        if slots[slot] == 0 and graph[NODES] < graph[QUOTA]:
            for word in range(key_words()):
                store_unaligned(past(keys, size * graph[NODES] + 8 * word), key[word])
            graph[NODES] += 1
            slots[slot] = tag + graph[NODES]
        if slots[slot]:
            block[key[key_words() + PLACE]] += 2 * (slots[slot] - tag - 1)
        else:
            copy_words(key, at(strangers, kept * stride), stride)
            kept += 1
    return kept


@inlined
def candidate(slots: Pointer32, capacity: int, slot: int, tag: int, bits: int) -> int:
    """The first slot from this one on that is free or has the tag."""
    while slots[slot] and (slots[slot] ^ tag) >> bits:
        slot = 0 if slot + 1 == capacity else slot + 1
    return slot


@inlined
def tag_of(mixed: int, bits: int) -> int:
    """The bits of a hash that a slot holds above its number, as a signed 32-bit int."""
    return ((mixed & 0xFFFFFFFF ^ 0x80000000) - 0x80000000) >> bits << bits


@inlined
def key_word(keys: Pointer, size: int, node: int, word: int) -> int:
    whole: int = unaligned(past(keys, size * node + 8 * word))
    return whole & shifted_down(-1, 64 * key_words() - 8 * size) if word == key_words() - 1 else whole


@inlined
def read_key(keys: Pointer, size: int, node: int, key: Pointer) -> None:
    for word in range(key_words()):
        key[word] = key_word(keys, size, node, word)


@inlined
def has_key(keys: Pointer, size: int, node: int, key: Pointer) -> bool:
    differences = 0
    for word in range(key_words()):
        differences |= key[word] ^ key_word(keys, size, node, word)
    return differences == 0
