"""The negamax fold.

Each thread takes turns among several walkers. A walker is a depth-first search with its own stack and its own order of
moves, and all share one table. It hands over after listing a position's children, so their entries arrive from memory
while the others work. A score is stored only once it is final, so whichever walker finishes has finished the job, and
the table is the same however the work fell out.
"""

from fminimax.compiler.abi import (
    CHILDREN,
    CYCLE,
    EXTRA,
    FINISHED,
    LOW,
    NO_ROOM,
    PAUSED,
    RANK,
    TERMS,
    TOO_WIDE,
    UNBOUNDED,
)
from fminimax.native.frames import (
    AIMED,
    AT,
    BACK,
    BEST,
    CAPACITY,
    END,
    FRAME,
    HAS_PLIES,
    LEFT,
    POSITIONS,
    QUOTA,
    ROUND_WORK,
    SIZE,
    STATUS,
    STEP,
    STOP,
    TOP,
)
from fminimax.native.kernels.intrinsics import (
    Pointer,
    acquire,
    at,
    from_address,
    inlined,
    payload_bits,
    release,
    rule,
    scaled,
    times,
    words,
)
from fminimax.native.kernels.solve_table import MULTIPLIER, fetch, find_from
from fminimax.native.kernels.stacks import push, repeats


def fold(control: Pointer, table: Pointer, memory: Pointer, stacks: Pointer, first: int, count: int) -> int:
    """Run the walkers whose stacks are at stacks[first : first + count], until any thread has cause to stop."""
    for _ in range(control[ROUND_WORK]):
        running = False
        for walker in range(first, first + count):
            stack = from_address(stacks[walker])
            if stack[STATUS] == PAUSED:
                running = True
                status = stack[STATUS] = advance(control, table, memory, stack, walker)
                helper_is_full = status == NO_ROOM and walker > 0  # only walker 0 has to finish
                if (status != PAUSED and not helper_is_full) or stack[POSITIONS] >= control[QUOTA]:
                    release(at(control, STOP), 1)
        if not running:
            return 0
        if acquire(at(control, STOP)):
            break
    release(at(control, STOP), 1)
    return 0


@inlined
def advance(control: Pointer, table: Pointer, memory: Pointer, stack: Pointer, walker: int) -> int:
    """Go on until a new position has been expanded, or the walker has added its quota."""
    capacity, step, has_plies = control[CAPACITY], control[STEP], control[HAS_PLIES]
    stride, middle = words() + EXTRA, 1 << (payload_bits() - 1)
    slot, shuffler = words() + RANK, times(walker, MULTIPLIER)
    while stack[POSITIONS] < control[QUOTA]:
        top = stack[TOP]
        frame = at(stack, top)
        score, is_new = frame[BEST], frame[LEFT] == 0
        if is_new:
            if frame[BACK] < 0:
                return FINISHED
            top = stack[TOP] = frame[BACK]
            frame = at(stack, top)
        if frame[AIMED] != capacity:
            aim(table, capacity, stack, top)
        key = at(stack, frame[AT])
        if not is_new:
            payload, key[slot] = find_from(table, capacity, key, 0, key[slot])
            score, is_new = payload - middle, payload == 0
            if is_new:
                if repeats(stack, frame):
                    return CYCLE
                out = frame[END] + FRAME
                if out + CHILDREN > stack[SIZE]:
                    return NO_ROOM
                children = rule(memory, key, at(stack, out), stack[SIZE] - out, 0)
                if children < 0:
                    return children
                if children:
                    first, start = out + CHILDREN, scaled(times(key[slot] + 1, shuffler), children)
                    top = stack[TOP] = push(stack, top, first + start * stride, first + children * stride)
                    stack[top + LEFT], stack[top + BEST] = children, -UNBOUNDED
                    aim(table, capacity, stack, top)
                    return PAUSED
                score = stack[out + LOW] * step
        if is_new:
            if abs(score) >= middle or (has_plies and score & (step - 1) == step >> 1):
                return TOO_WIDE
            stack[POSITIONS] += find_from(table, capacity, key, score + middle, key[slot])[0] == 0
        frame[BEST] = max(frame[BEST], backed_up(score, key[words() + TERMS], step, has_plies))
        frame[LEFT] -= 1
        following = frame[AT] + stride
        frame[AT] = top + FRAME + CHILDREN if following == frame[END] else following
    return PAUSED


@inlined
def aim(table: Pointer, capacity: int, stack: Pointer, top: int) -> None:
    """Work out the home slot of each child of a frame, and prefetch it."""
    child, end = top + FRAME + CHILDREN, stack[top + END]
    while child < end:
        stack[child + words() + RANK] = fetch(table, capacity, at(stack, child))
        child += words() + EXTRA
    stack[top + AIMED] = capacity


@inlined
def backed_up(score: int, terms: int, step: int, has_plies: int) -> int:
    """As `scores.backed_up`, for a score held as one int."""
    if has_plies:
        score = score if terms & 1 else -score
        return score - (score > 0) + (score < 0)
    score = (score + (step >> 1)) & -step
    return (terms >> 1) * step + (score if terms & 1 else -score)
