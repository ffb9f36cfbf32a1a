"""The transposition table of a solve, which any number of threads may fill at once. See `packing.entries`.

An entry is written once. Its last word is 0 while it is free, and CLAIMED while its other words are being written.
"""

from fminimax.compiler.abi import CHILDREN, EXTRA
from fminimax.native.frames import BATCH
from fminimax.native.kernels.intrinsics import (
    Pointer,
    acquire,
    at,
    inlined,
    key_words,
    payload_bits,
    prefetch,
    release,
    rule,
    scaled,
    shifted_down,
    swap_if,
    times,
    words,
)
from fminimax.packing.entries import GOLDEN

CLAIMED = 1  # no entry is this, since its payload is 0
MULTIPLIER = GOLDEN - (1 << 64)


@inlined
def key_part(last_word: int) -> int:
    return last_word & shifted_down(-1, payload_bits())


@inlined
def payload_of(last_word: int) -> int:
    return shifted_down(last_word, 64 - payload_bits())


@inlined
def mix(key: Pointer) -> int:
    """As `entries.mix`, for a key without a payload."""
    mixed = 0
    for word in range(key_words()):
        mixed = times(mixed ^ key[word], MULTIPLIER)
        mixed = times(mixed ^ shifted_down(mixed, 32), MULTIPLIER)
        mixed ^= shifted_down(mixed, 32)
    return mixed


@inlined
def home_slot(capacity: int, key: Pointer) -> int:
    slot: int = scaled(mix(key), capacity)
    return slot


@inlined
def fetch(table: Pointer, capacity: int, key: Pointer) -> int:
    """Prefetch the slots that a search for `key` will read, over one cache line or two. Returns the first slot."""
    slot = home_slot(capacity, key)
    prefetch(at(table, slot * words()))
    prefetch(at(table, slot * words() + 5))
    return slot


@inlined
def same_words(one: Pointer, other: Pointer, count: int) -> bool:
    differences = 0
    for word in range(count):
        differences |= one[word] ^ other[word]
    return differences == 0


@inlined
def copy_words(source: Pointer, target: Pointer, count: int) -> None:
    for word in range(count):
        target[word] = source[word]


@inlined
def find(table: Pointer, capacity: int, key: Pointer, payload: int) -> int:
    """The payload under `key`. If there is none the answer is 0, and `payload`, unless it is 0, has been put there."""
    return find_from(table, capacity, key, payload, home_slot(capacity, key))[0]


@inlined
def find_from(table: Pointer, capacity: int, key: Pointer, payload: int, slot: int) -> tuple[int, int]:
    """The same from the key's home, or from where an earlier search for it ended. Also gives where this one ends."""
    last = words() - 1
    while True:
        entry = at(table, slot * words())
        word = acquire(at(entry, last))
        if word == 0:
            if payload == 0:
                return 0, slot
            whole = key[last] | payload << (64 - payload_bits())
            if swap_if(at(entry, last), 0, CLAIMED if last else whole):
                if last:
                    copy_words(key, entry, last)
                    release(at(entry, last), whole)
                return 0, slot
        elif last == 0 or word != CLAIMED:
            if key_part(word) == key[last] and same_words(entry, key, last):
                return payload_of(word), slot
            slot = 0 if slot + 1 == capacity else slot + 1


def insert(table: Pointer, capacity: int, entries: Pointer, count: int, batch: Pointer) -> int:
    """Put in those of `entries` that are not empty, and count the new ones. `batch` is scratch space."""
    added, last = 0, words() - 1
    for start in range(0, count, BATCH):
        filled = 0
        for index in range(
            start, min(count, start + BATCH)
        ):  # without a branch, since the processor could not predict it
            copy_words(at(entries, index * words()), at(batch, filled * words()), words())
            filled += entries[index * words() + last] != 0
        for index in range(filled):
            key = at(batch, index * words())
            payload, key[last] = payload_of(key[last]), key_part(key[last])
            batch[BATCH * words() + index] = payload
            fetch(table, capacity, key)
        for index in range(filled):
            added += find(table, capacity, at(batch, index * words()), batch[BATCH * words() + index]) == 0
    return added


def recode(memory: Pointer, old: Pointer, old_words: int, new: Pointer, count: int, out: Pointer) -> int:
    """Pass keys through the rule `recode`. Returns 0 or a trap code."""
    for index in range(count):
        status = rule(memory, at(old, index * old_words), out, CHILDREN + words() + EXTRA, 0)
        if status < 0:
            return status
        copy_words(at(out, CHILDREN), at(new, index * words()), words())
    return 0


def call_rule(memory: Pointer, key: Pointer, out: Pointer, room: int, argument: int) -> int:
    """The rules on one position, and nothing else."""
    return rule(memory, key, out, room, argument)
