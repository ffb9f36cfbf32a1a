"""The inner loops of a solve on disk, each over the arrays of one partition. See `native.partitions`."""

from fminimax.compiler.abi import CHILDREN, CYCLE, EXTRA, FINISHED, LOW, PAUSED, RANK, TERMS
from fminimax.native.kernels.intrinsics import (
    Pointer,
    Pointer32,
    acquire,
    at,
    inlined,
    plus,
    prefetch,
    rule,
    scaled,
    shifted_down,
    times,
    words,
)
from fminimax.native.kernels.negamax import backed_up
from fminimax.native.kernels.partition_abi import CHILD, MOST_TARGETS, MOVES, NODE, TARGETS
from fminimax.native.kernels.records import worth
from fminimax.native.kernels.solve_table import MULTIPLIER, copy_words, mix, same_words

_AHEAD = 24  # moves


def checksums(data: Pointer, ends: Pointer, count: int, sums: Pointer) -> int:
    """Fold each section of `data` into its seed in `sums`. A word counts differently in each place."""
    start = 0
    for section in range(count):
        salt = total = times(sums[section], MULTIPLIER)
        for index in range(start, ends[section]):
            salt = plus(salt, MULTIPLIER)
            mixed = times(data[index] ^ salt, MULTIPLIER)
            total = plus(total, mixed ^ shifted_down(mixed, 29))
        sums[section], start = total, ends[section]
    return 0


def number(
    arrivals: Pointer,
    cuts: Pointer,
    pieces: int,
    groups: int,
    slots: Pointer32,
    capacity: int,
    keys: Pointer,
    numbers: Pointer32,
) -> int:
    """List the distinct keys and count them. A slot holds a number plus 1. Those of earlier groups are free."""
    count = 0
    for group in range(groups):
        earlier = count
        for piece in range(pieces):
            cut = piece * (groups + 1) + group
            for index in range(cuts[cut], cuts[cut + 1]):
                key = at(arrivals, index * words())
                slot = scaled(mix(key), capacity)
                while slots[slot] > earlier and not same_words(at(keys, (slots[slot] - 1) * words()), key, words()):
                    slot = 0 if slot + 1 == capacity else slot + 1
                if slots[slot] <= earlier:
                    copy_words(key, at(keys, count * words()), words())
                    count += 1
                    slots[slot] = count
                numbers[index] = slots[slot] - 1
    return count


def enter(keys: Pointer, count: int, partitions: int, slots: Pointer32, capacity: int) -> int:
    """Put the numbers of some distinct keys, plus 1, in a table."""
    for index in range(count):
        slot = home(at(keys, index * words()), partitions, capacity)
        while slots[slot]:
            slot = 0 if slot + 1 == capacity else slot + 1
        slots[slot] = index + 1
    return 0


def recognise(
    keys: Pointer,
    partitions: int,
    slots: Pointer32,
    capacity: int,
    old: Pointer,
    count: int,
    base: int,
    known: Pointer32,
) -> int:
    """For each of those keys that is among the `old`, note its number there, which starts from `base`."""
    for index in range(count):
        key = at(old, index * words())
        slot = home(key, partitions, capacity)
        while slots[slot] and not same_words(at(keys, (slots[slot] - 1) * words()), key, words()):
            slot = 0 if slot + 1 == capacity else slot + 1
        if slots[slot]:
            known[slots[slot] - 1] = base + index
    return 0


@inlined
def home(key: Pointer, partitions: int, capacity: int) -> int:
    """A slot that rises with the key's bucket. Keys come roughly in that order, so the table is read in order."""
    slot: int = scaled(times(times(mix(key), partitions), 1 << 32), capacity)
    return slot


def expand(
    cursor: Pointer,
    stop: Pointer,
    memory: Pointer,
    out: Pointer,
    room: int,
    keys: Pointer,
    count: int,
    stage: int,
    outcomes: Pointer,
    targets: Pointer,
    buckets: int,
    sizes: Pointer,
    capacity: int,
    children: Pointer,
    links: Pointer32,
    rewards: Pointer32,
    rewarded: int,
    labels: Pointer32,
) -> int:
    """List moves from the cursor on. It pauses, perhaps within a position, when the batch is full or `stop` is set."""
    moves, skipped, target = cursor[MOVES], cursor[CHILD], 0
    for node in range(cursor[NODE], count):
        cursor[NODE], cursor[CHILD], cursor[MOVES] = node, skipped, moves
        if acquire(stop):
            return PAUSED
        found = rule(memory, at(keys, node * words()), out, room, 0)
        if found < 0:
            return found
        outcomes[node] = 0 if found else 2 * out[LOW] + 1
        for child in range(skipped, found):
            key = at(out, CHILDREN + child * (words() + EXTRA))
            terms, after = key[words() + TERMS], key[words() + RANK]
            if after < stage:
                return CYCLE
            if moves == capacity or moves == 0 or targets[target] != after:
                target = 0
                while target < cursor[TARGETS] and targets[target] != after:
                    target += 1
                if moves == capacity or target == MOST_TARGETS:
                    cursor[CHILD], cursor[MOVES] = child, moves
                    return PAUSED
                targets[target], cursor[TARGETS] = after, max(cursor[TARGETS], target + 1)
            label = target * buckets + ((mix(key) & 0xFFFFFFFF) * buckets >> 32)
            copy_words(key, at(children, moves * words()), words())
            links[moves], labels[moves] = 2 * node + (terms & 1), label
            if rewarded:
                rewards[moves] = terms >> 1
            sizes[label] += 1
            moves += 1
        skipped = 0
    cursor[NODE], cursor[MOVES] = count, moves
    return FINISHED


def scatter(
    count: int,
    labels: Pointer32,
    places: Pointer,
    children: Pointer,
    links: Pointer32,
    rewards: Pointer32,
    rewarded: int,
    new_children: Pointer,
    new_links: Pointer32,
    new_rewards: Pointer32,
    link_pairs: Pointer,
) -> int:
    """Sort moves by label. `places` says where each label's moves start, and `link_pairs` is `new_links` again."""
    for move in range(count):
        place = places[labels[move]]
        prefetch(at(new_children, place * words() + 8))
        prefetch(at(link_pairs, (place >> 1) + 8))
        places[labels[move]] = place + 1
        copy_words(at(children, move * words()), at(new_children, place * words()), words())
        new_links[place] = links[move]
        if rewarded:
            new_rewards[place] = rewards[move]
    return 0


def back_up(
    count: int, answers: Pointer, links: Pointer32, rewards: Pointer32, has_plies: int, step: int, scores: Pointer
) -> int:
    """Raise each parent's score to what its move is worth. It never branches on a move, which would mispredict."""
    for move in range(count):
        prefetch(at(scores, links[min(move + _AHEAD, count - 1)] >> 1))
        parent, sign = links[move] >> 1, 2 * (links[move] & 1) - 1
        offer = backed_up(sign * answers[move], 1 if has_plies else 2 * rewards[move] + 1, step, has_plies)
        lead = scores[parent] - offer
        scores[parent] = offer + (lead & ~(lead >> 63))
    return 0


def note_exits(count: int, answers: Pointer, links: Pointer32, rewards: Pointer32, rewarded: int, best: Pointer) -> int:
    """As `back_up`, for the moves that leave a tier."""
    for move in range(count):
        offer = worth(answers[move], links[move] & 1, rewards[move] if rewarded else 0)
        best[links[move] >> 1] = max(best[links[move] >> 1], offer)
    return 0


def place_edges(
    count: int,
    links: Pointer32,
    children: Pointer32,
    rewards: Pointer32,
    rewarded: int,
    places: Pointer,
    block: Pointer32,
) -> int:
    """Write some moves into their parents' records, each at its parent's item of `places`."""
    for move in range(count):
        place = places[links[move] >> 1]
        block[place], places[links[move] >> 1] = 2 * children[move] + (links[move] & 1), place + 1 + rewarded
        if rewarded:
            block[place + 1] = rewards[move]
    return 0
