"""Arrays of ints in fewer bits, for the working files of a solve on disk. Neighbours there tend to be close.

    | count | bits | 64 steps of so many bits | bits | ... | two spare words |

A step is the difference from the int before, doubled, with all its bits flipped if it is negative. The ints are in
`wide` or, where that is not wanted, in `narrow`.
"""

from fminimax.compiled.kernels.batching import BLOCK
from fminimax.compiled.kernels.primitives import Pointer, Pointer32, bit_length, inlined, plus, shifted_down, times


def squeeze(count: int, is_wide: int, wide: Pointer, narrow: Pointer32, words: Pointer) -> int:
    """Fill `words`, and say how many it took."""
    words[0], used = count, 1
    for start in range(0, count, BLOCK):
        end, steps = min(start + BLOCK, count), 0
        first = before = (wide[start - 1] if is_wide else narrow[start - 1]) if start else 0
        for index in range(start, end):
            number = wide[index] if is_wide else narrow[index]
            steps, before = steps | step_between(before, number), number
        bits = words[used] = bit_length(steps)
        place, word, before = 0, 0, first
        for index in range(start, end):
            number = wide[index] if is_wide else narrow[index]
            step, shift, before = step_between(before, number), place & 63, number
            word = words[used + 1 + (place >> 6)] = word | step << shift
            word = shifted_down(shifted_down(step, 1), 63 - shift) if shift + bits >= 64 else word
            place += bits
        words[used + 1 + (place >> 6)] = word
        used += 1 + (place + 63 >> 6)
    words[used] = words[used + 1] = 0
    return used + 2


def restore(is_wide: int, wide: Pointer, narrow: Pointer32, words: Pointer) -> int:
    """The inverse of `squeeze`."""
    count, used, number = words[0], 1, 0
    for start in range(0, count, BLOCK):
        bits, place = words[used], 0
        mask = shifted_down(-1, 64 - bits) if bits else 0
        for index in range(start, min(start + BLOCK, count)):
            at, shift = used + 1 + (place >> 6), place & 63
            step = (shifted_down(words[at], shift) | words[at + 1] << 1 << 63 - shift) & mask
            number, place = plus(number, shifted_down(step, 1) ^ -(step & 1)), place + bits
            if is_wide:
                wide[index] = number
            else:
                narrow[index] = number
        used += 1 + (place + 63 >> 6)
    return 0


@inlined
def step_between(before: int, number: int) -> int:
    difference = plus(number, times(before, -1))
    return difference << 1 ^ difference >> 63
