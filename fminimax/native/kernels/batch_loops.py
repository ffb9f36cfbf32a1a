"""Loops over a batch of positions, for the questions that are put to a finished solution."""

from fminimax.native.kernels.intrinsics import Pointer, at, key_words, prefetch, rule
from fminimax.native.kernels.solve_table import copy_words, home_slot, same_words

_AHEAD = 16  # keys


def answer(
    memory: Pointer, keys: Pointer, count: int, stride: int, out: Pointer, room: int, ends: Pointer, cursor: Pointer
) -> int:
    """Call the rule on each key from cursor[0] on. It gives items of `stride` words, which are laid end to end.

    The items of key i end at item ends[i + 1]. Returns 0, NO_ROOM, or the trap code of the key at cursor[0].
    """
    for index in range(cursor[0], count):
        cursor[0], used = index, ends[index] * stride
        own = at(out, used)
        covered = own[0], own[1]  # the rule's header lies over the end of the items before
        items = rule(memory, at(keys, index * key_words()), own, room - used, 0)
        own[0], own[1] = covered
        if items < 0:
            return items
        ends[index + 1] = ends[index] + items
    return 0


def number(slots: Pointer, capacity: int, size: int, keys: Pointer, count: int, numbers: Pointer) -> int:
    """Give each key its number in a hash table that holds `size`, and the next number if it is new. Returns the size.

    A slot is a key's number plus 1, and then the key.
    """
    width = 1 + key_words()
    for index in range(count):
        prefetch(at(slots, home_slot(capacity, at(keys, min(index + _AHEAD, count - 1) * key_words())) * width))
        key = at(keys, index * key_words())
        slot = home_slot(capacity, key) * width
        while slots[slot] and not same_words(at(slots, slot + 1), key, key_words()):
            slot = 0 if slot + width == capacity * width else slot + width
        if not slots[slot]:
            copy_words(key, at(slots, slot + 1), key_words())
            slots[slot] = size = size + 1
        numbers[index] = slots[slot] - 1
    return size
