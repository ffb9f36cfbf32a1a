"""The transposition table of a proof. It is of fixed size, and an entry keeps one bound, as a bound.

    payload:  | value | plies | is it a lower bound | effort |

A key may be in either of two neighbouring slots: the first keeps whatever took most effort, and the second takes the
rest. Where an entry is longer than a word, a thread makes its last word CLAIMED while it reads or writes the others.
"""

from fminimax.compiler.abi import PROOF_STEP, UNBOUNDED
from fminimax.control.budget import MOST_PLIES
from fminimax.native.frames import CAPACITY, EFFORT_BITS, PLIES_BITS, SHARED, VALUE_BITS
from fminimax.native.kernels.intrinsics import (
    Pointer,
    acquire,
    at,
    bit_length,
    inlined,
    payload_bits,
    release,
    scaled,
    swap_if,
    words,
)
from fminimax.native.kernels.solve_table import CLAIMED, copy_words, key_part, mix, payload_of, same_words

_MOST_EFFORT = (1 << EFFORT_BITS) - 1
UNKNOWN = -UNBOUNDED


@inlined
def pair_for(control: Pointer, table: Pointer, key: Pointer) -> Pointer:
    return at(table, scaled(mix(key), control[CAPACITY] >> 1) * 2 * words())


@inlined
def recall(control: Pointer, table: Pointer, key: Pointer, goal: int) -> int:
    """A bound that settles whether the score reaches `goal`, or UNKNOWN."""
    pair, last = pair_for(control, table, key), words() - 1
    for slot in range(2):
        entry = at(pair, slot * words())
        word = acquire(at(entry, last))
        if key_part(word) != key[last] or payload_of(word) == 0 or not same_words(entry, key, last):
            continue
        if last and control[SHARED]:
            if not swap_if(at(entry, last), word, CLAIMED):
                continue
            is_same = same_words(entry, key, last)
            release(at(entry, last), word)
            if not is_same:
                continue
        code = payload_of(word) >> EFFORT_BITS
        is_lower, most = code & 1, (1 << control[PLIES_BITS]) - 1
        plies = code >> 1 & most
        plies = 2 * MOST_PLIES if plies == most else plies
        value = (code >> 1 + control[PLIES_BITS]) - (1 << control[VALUE_BITS] - 1)
        bound = value * PROOF_STEP + (-plies if value > 0 else plies)
        if (bound >= goal) == (is_lower == 1):
            return bound
    return UNKNOWN


@inlined
def remember(control: Pointer, table: Pointer, key: Pointer, bound: int, is_lower: bool, positions: int) -> bool:
    """Store a bound, with the number of positions that it took to find. False means that it fits no entry."""
    value = (bound + PROOF_STEP // 2) // PROOF_STEP
    plies, most, half = abs(bound - value * PROOF_STEP), (1 << control[PLIES_BITS]) - 1, 1 << control[VALUE_BITS] - 1
    if not -half <= value < half or most <= plies < MOST_PLIES:
        return False
    code = ((value + half) << control[PLIES_BITS] | min(plies, most)) << 1 | is_lower
    place(control, table, key, code << EFFORT_BITS | min(_MOST_EFFORT, 1 + bit_length(positions) * 2 // 3))
    return True


@inlined
def place(control: Pointer, table: Pointer, key: Pointer, payload: int) -> None:
    entry, last = pair_for(control, table, key), words() - 1
    word = acquire(at(entry, last))
    is_own = key_part(word) == key[last] and same_words(entry, key, last)
    if not is_own and payload_of(word) & _MOST_EFFORT > payload & _MOST_EFFORT:
        entry = at(entry, words())
        word = acquire(at(entry, last))
    if last and control[SHARED] and (word == CLAIMED or not swap_if(at(entry, last), word, CLAIMED)):
        return
    copy_words(key, entry, last)
    release(at(entry, last), key[last] | payload << (64 - payload_bits()))


@inlined
def move_in(control: Pointer, table: Pointer, entries: Pointer, count: int) -> None:
    """Take over the entries of a smaller table, which cannot be used afterwards."""
    for index in range(count):
        entry = at(entries, index * words())
        word = entry[words() - 1]
        if word:
            entry[words() - 1] = key_part(word)
            place(control, table, entry, payload_of(word))
