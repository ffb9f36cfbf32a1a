"""Move ordering that a search learns as it goes. `algorithms.ordering` explains the rates, and is the twin in Python.

    a word of `rates`:  | rate, from -_ONE to _ONE | weight of the evidence for it |

A move's rate in a context lies at a hash of the two. Threads share the rates without locks, since a lost update or a
collision changes only the order.

A proof also prefers the moves that leave the opponent fewest replies. Counting those is costly, so a thread keeps an
account of it. Each count is charged, and one that changes the first move earns if that move cuts off, and loses if
another does. While the account is overdrawn, only a few positions are counted, to see whether it has begun to pay.
"""

from fminimax.compiler.abi import CHILDREN, ITS_MOBILITY, LABEL, RANK, TERMS
from fminimax.native.frames import AT, BACK, CREDIT, DEPTH, END, POSITIONS, PREVIOUS, RATE_BITS, SWAYED
from fminimax.native.kernels.intrinsics import Pointer, at, bit_length, inlined, rule, shifted_down, times, words
from fminimax.native.kernels.solve_table import MULTIPLIER
from fminimax.native.kernels.stacks import move_child

NO_MOVE = -1  # in place of a label

_ONE, _WEIGHT_BITS, _MOST_WEIGHT = 1 << 24, 24, 1 << 19
_NOISE_BITS = 12  # of a sum of rates. They are dropped, so that moves which are alike stay in the order listed.
_STAKE, _MOST_CREDIT, _TRIAL_ODDS = 64, 1 << 16, 64  # a count costs 1


@inlined
def hashed(number: int) -> int:
    return shifted_down(times(number, MULTIPLIER), 64 - RATE_BITS)


@inlined
def contexts(stack: Pointer, frame: Pointer) -> tuple[int, int, int, int]:
    """Hashes of the side to move, of the ply, and of the side with the last move and with the one before that."""
    side, last, earlier = frame[DEPTH] & 1, frame[PREVIOUS], stack[frame[BACK] + PREVIOUS]
    ply = hashed(times(frame[DEPTH], MULTIPLIER))
    return (
        side,
        ply,
        hashed(times(~last ^ side << 32, MULTIPLIER)),
        hashed(times(~earlier ^ 2 << side << 32, MULTIPLIER)),
    )


@inlined
def rank(rates: Pointer, stack: Pointer, frame: Pointer, stride: int) -> None:
    """Give each child of a new frame the sum of its move's rates as its rank."""
    side, ply, last, earlier = contexts(stack, frame)
    for index in range((frame[END] - frame[AT]) // stride):
        child = at(stack, frame[AT] + index * stride + words())
        move = hashed(child[LABEL])
        total = rates[side ^ move] + rates[ply ^ move] + rates[last ^ move] + rates[earlier ^ move]
        child[RANK] = total >> _WEIGHT_BITS + _NOISE_BITS


@inlined
def count_replies(memory: Pointer, stack: Pointer, frame: Pointer, stride: int) -> None:
    """Lower each rank by a whole rate for each reply, if that pays. A trap is left for the search to meet."""
    if stack[CREDIT] < 0 and hashed(stack[POSITIONS] + frame[PREVIOUS]) % _TRIAL_ODDS:
        return
    favourite = highest(stack, frame, stride)
    for index in range((frame[END] - frame[AT]) // stride):
        key = at(stack, frame[AT] + index * stride)
        if not key[words() + TERMS] & 1:
            replies = rule(memory, key, at(stack, frame[AT] - CHILDREN), CHILDREN, ITS_MOBILITY)
            key[words() + RANK] -= (_ONE >> _NOISE_BITS) * max(0, replies)
    frame[SWAYED] = highest(stack, frame, stride) != favourite
    stack[CREDIT] = max(-_MOST_CREDIT // _TRIAL_ODDS, min(stack[CREDIT] - 1, _MOST_CREDIT))


@inlined
def highest(stack: Pointer, frame: Pointer, stride: int) -> int:
    best = frame[AT]
    for index in range(1, (frame[END] - frame[AT]) // stride):
        child = frame[AT] + index * stride
        best = child if stack[child + words() + RANK] > stack[best + words() + RANK] else best
    return best


@inlined
def learn(rates: Pointer, stack: Pointer, frame: Pointer, first: int, stride: int, positions: int) -> None:
    """The child before AT has caused a cut-off, and those from `first` up to it did not. That took `positions`."""
    side, ply, last, earlier = contexts(stack, frame)
    tried, weight = (frame[AT] - first) // stride, 1 << min(bit_length(positions) >> 1, 12)
    for index in range(tried):
        move, target = hashed(stack[first + index * stride + words() + LABEL]), _ONE if index == tried - 1 else -_ONE
        update(at(rates, side ^ move), target, weight)
        update(at(rates, ply ^ move), target, weight)
        update(at(rates, last ^ move), target, weight)
        update(at(rates, earlier ^ move), target, weight)
    stack[CREDIT] += frame[SWAYED] * (_STAKE if tried == 1 else -_STAKE)


@inlined
def update(word: Pointer, target: int, weight: int) -> None:
    """Move a rate towards `target`, as a weighted mean that slowly forgets."""
    rate, total = word[0] >> _WEIGHT_BITS, min((word[0] & (1 << _WEIGHT_BITS) - 1) + weight, _MOST_WEIGHT)
    word[0] = rate + int((target - rate) * weight / (total + 1)) << _WEIGHT_BITS | total


@inlined
def promote(stack: Pointer, frame: Pointer, label: int, stride: int) -> None:
    """Try next the move with this label, if it is still to be tried."""
    child = frame[AT]
    while child < frame[END]:
        if stack[child + words() + LABEL] == label:
            move_child(stack, child, frame[AT], stride, frame[END])
            return
        child += stride
