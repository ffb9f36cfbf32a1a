"""Null-window alpha-beta: does the root's score reach a goal?

Threads search the same tree over one table. A thread puts off a move that another is busy with, unless it is the first
move, and drops a line as soon as the table shows that one of its positions is settled. That changes only the order.

A repetition ends the search only past the HORIZON. Before it, the goal counts the plies down, and so ends every line.
"""

from fminimax.compiler.abi import (
    CHILDREN,
    CYCLE,
    FINISHED,
    HIGH,
    ITS_BOUNDS,
    ITS_CHILDREN,
    LABEL,
    LOW,
    MOST_UNITS,
    NO_ROOM,
    PAUSED,
    PROOF_EXTRA,
    PROOF_STEP,
    TERMS,
    TOO_WIDE,
    UNBOUNDED,
)
from fminimax.native.frames import (
    ANSWER,
    AT,
    BACK,
    BEGUN,
    BEST,
    BUSY_SLOTS,
    CUTOFFS,
    DEPTH,
    END,
    FIRST_FRAME,
    FRAME,
    GOAL,
    HAS_PLIES,
    HITS,
    HORIZON,
    LEARNS,
    LEFT,
    POSITIONS,
    PREVIOUS,
    REFUTATION,
    ROUND_WORK,
    SHARED,
    SIZE,
    STOP,
    SWAYED,
    TOP,
)
from fminimax.native.kernels.intrinsics import Pointer, acquire, at, inlined, prefetch, release, rule, words
from fminimax.native.kernels.negamax import backed_up
from fminimax.native.kernels.ordering import NO_MOVE, count_replies, learn, promote, rank
from fminimax.native.kernels.proof_table import UNKNOWN, move_in, pair_for, recall, remember
from fminimax.native.kernels.solve_table import copy_words, mix
from fminimax.native.kernels.stacks import move_child, push, repeats, sort_by_rank

_POSITIONS_BETWEEN_LOOKS = 256
_SHARED_PLIES = 20  # deeper than this, threads do not tell each other what they are busy with


def prove(
    control: Pointer,
    table: Pointer,
    memory: Pointer,
    stack: Pointer,
    busy: Pointer,
    rates: Pointer,
    old: Pointer,
    count: int,
) -> int:
    """Search until the answer is in stack[ANSWER], or any thread has cause to stop. Or take over an `old` table."""
    if count:
        move_in(control, table, old, count)
        return FINISHED
    status = PAUSED
    for _ in range(0, control[ROUND_WORK], _POSITIONS_BETWEEN_LOOKS):
        if control[SHARED]:
            drop_settled(control, table, stack, busy)
        status = advance(control, table, memory, stack, busy, rates, min(control[ROUND_WORK], _POSITIONS_BETWEEN_LOOKS))
        if status != PAUSED or acquire(at(control, STOP)):
            break
    release(at(control, STOP), 1)
    return status


@inlined
def advance(
    control: Pointer, table: Pointer, memory: Pointer, stack: Pointer, busy: Pointer, rates: Pointer, steps: int
) -> int:
    stride, has_plies = words() + PROOF_EXTRA, control[HAS_PLIES]
    for _ in range(steps):
        top = stack[TOP]
        frame = at(stack, top)
        is_shared = control[SHARED] and frame[DEPTH] < _SHARED_PLIES
        if is_shared:
            put_off_busy(stack, top, busy)
        key, out = at(stack, frame[AT]), frame[END] + FRAME
        goal = goal_for_child(frame, key, has_plies)
        bound, reply = recall(control, table, key, goal), NO_MOVE
        if bound != UNKNOWN:
            stack[HITS] += 1
        else:
            if frame[DEPTH] >= control[HORIZON] and repeats(stack, frame):
                return CYCLE
            if abs(goal) > UNBOUNDED - 3 * MOST_UNITS * PROOF_STEP // 2:
                return TOO_WIDE
            if out + CHILDREN + stride > stack[SIZE]:
                return NO_ROOM
            children = rule(memory, key, at(stack, out), stack[SIZE] - out - stride, ITS_CHILDREN)
            if children < 0:
                return children
            stack[TOP] = push(stack, top, out + CHILDREN, out + CHILDREN + children * stride)
            own = at(stack, stack[TOP])
            own[GOAL], own[BEST], own[BEGUN] = goal, -UNBOUNDED, stack[POSITIONS]
            own[PREVIOUS], own[SWAYED] = key[words() + LABEL], 0
            status = sift(control, table, memory, stack, own)
            if status < 0:
                return status
            if own[BEST] < goal and own[AT] < own[END]:
                order(control, memory, stack, rates, own)
                if is_shared:
                    busy[mix(key) & (BUSY_SLOTS - 1)] = mix(key)
                continue
            bound, stack[TOP] = own[BEST], top
            reply = own[REFUTATION] if bound >= goal else NO_MOVE
            stack[CUTOFFS] += bound >= goal
        while frame[BACK] >= 0:
            frame[BEST] = best = max(frame[BEST], backed_up(bound, key[words() + TERMS], PROOF_STEP, has_plies))
            frame[AT] += stride
            if best < frame[GOAL] and frame[AT] < frame[END]:
                if control[LEARNS] and reply != NO_MOVE:
                    promote(stack, frame, reply, stride)
                break
            stack[CUTOFFS] += frame[AT] < frame[END]
            bound, is_lower, positions = best, best >= frame[GOAL], stack[POSITIONS] - frame[BEGUN]
            reply = key[words() + LABEL] if is_lower else NO_MOVE
            first = stack[TOP] + FRAME + CHILDREN
            if control[LEARNS] and is_lower and frame[END] > first + stride:
                learn(rates, stack, frame, first, stride, positions)
            frame = pop(control, stack, frame, busy)
            key = at(stack, frame[AT])
            if not remember(control, table, key, bound, is_lower, positions):
                return TOO_WIDE
        else:
            stack[ANSWER] = bound
            return FINISHED
    return PAUSED


@inlined
def goal_for_child(frame: Pointer, key: Pointer, has_plies: int) -> int:
    """As `scores.handed_down`, for a null window."""
    goal, terms = frame[GOAL], key[words() + TERMS]
    if frame[BACK] < 0:
        return goal
    if has_plies:
        goal += (goal > PROOF_STEP // 2) - (goal < -PROOF_STEP // 2)
    goal -= (terms >> 1) * PROOF_STEP
    return goal if terms & 1 else 1 - goal


@inlined
def sift(control: Pointer, table: Pointer, memory: Pointer, stack: Pointer, frame: Pointer) -> int:
    """Settle what children of a new frame can be settled without a search, such as a win at once.

    The claims come first, which gives the children's entries time to arrive from memory. Returns 0 or a trap code.
    """
    stride, has_plies, first = words() + PROOF_EXTRA, control[HAS_PLIES], frame[AT]
    end, claims, best = frame[END], at(stack, first - CHILDREN), -UNBOUNDED
    child = kept = first
    label = NO_MOVE
    while child < end and best < frame[GOAL]:
        key = at(stack, child)
        status = rule(memory, key, claims, CHILDREN, ITS_BOUNDS)
        if status < 0:
            frame[AT] = child
            return status
        stack[POSITIONS] += 1
        goal = goal_for_child(frame, key, has_plies)
        is_open = (claims[LOW] < goal) & (goal <= claims[HIGH])
        bound = claims[LOW] if claims[LOW] >= goal else claims[HIGH]
        best = max(best, -UNBOUNDED if is_open else backed_up(bound, key[words() + TERMS], PROOF_STEP, has_plies))
        prefetch(pair_for(control, table, key) if is_open else key)
        copy_words(key, at(stack, kept), stride)
        label = key[words() + LABEL]
        kept, child = kept + stride * is_open, child + stride
    if best < frame[GOAL] and kept > first + stride:
        child, end, kept = first, kept, first
        while child < end and best < frame[GOAL]:
            key = at(stack, child)
            bound = recall(control, table, key, goal_for_child(frame, key, has_plies))
            if bound == UNKNOWN:
                copy_words(key, at(stack, kept), stride)
                kept += stride
            else:
                best = max(best, backed_up(bound, key[words() + TERMS], PROOF_STEP, has_plies))
                stack[HITS] += 1
                label = key[words() + LABEL]
            child += stride
    frame[BEST], frame[END], frame[REFUTATION] = best, kept, label
    return 0


@inlined
def order(control: Pointer, memory: Pointer, stack: Pointer, rates: Pointer, frame: Pointer) -> None:
    """Sort the children that are left to search."""
    stride = words() + PROOF_EXTRA
    frame[LEFT] = (frame[END] - frame[AT]) // stride - 1
    if frame[LEFT] and control[LEARNS]:
        rank(rates, stack, frame, stride)
        count_replies(memory, stack, frame, stride)
    sort_by_rank(stack, frame[AT], frame[END], stride)


@inlined
def pop(control: Pointer, stack: Pointer, frame: Pointer, busy: Pointer) -> Pointer:
    stack[TOP] = frame[BACK]
    parent = at(stack, frame[BACK])
    if control[SHARED] and parent[DEPTH] < _SHARED_PLIES:
        busy[mix(at(stack, parent[AT])) & (BUSY_SLOTS - 1)] = 0
    return parent


@inlined
def put_off_busy(stack: Pointer, top: int, busy: Pointer) -> None:
    """Send to the back each next move that another thread is in. LEFT counts how often that may still be done."""
    frame, stride = at(stack, top), words() + PROOF_EXTRA
    while frame[AT] > top + FRAME + CHILDREN and frame[LEFT] > 0 and frame[AT] + stride < frame[END]:
        mixed = mix(at(stack, frame[AT]))
        if acquire(at(busy, mixed & (BUSY_SLOTS - 1))) != mixed:
            return
        frame[LEFT] -= 1
        move_child(stack, frame[AT], frame[END] - stride, stride, frame[END])


@inlined
def drop_settled(control: Pointer, table: Pointer, stack: Pointer, busy: Pointer) -> None:
    """Go back to the first position of the current line, if any, that the table now answers."""
    top = FIRST_FRAME
    while top < stack[TOP] and stack[top + DEPTH] < 2 * _SHARED_PLIES:
        below = stack[top + END]
        if recall(control, table, at(stack, stack[top + AT]), stack[below + GOAL]) != UNKNOWN:
            while stack[TOP] > top:
                pop(control, stack, at(stack, stack[TOP]), busy)
        top = below
