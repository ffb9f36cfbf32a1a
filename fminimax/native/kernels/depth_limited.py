"""Depth-limited alpha-beta, step for step as in `alphabeta`, with scores as pairs of floats.

    table entry:  | key | value | haste | depth, label of the best move, sure, is upper bound, is lower bound |

A frame's GOAL is the depth that remains below it.
"""

from math import inf

from fminimax.compiler.abi import (
    CHILDREN,
    FINISHED,
    HIGH,
    LABEL,
    LABEL_BITS,
    LOW,
    NO_ROOM,
    PAUSED,
    REAL_EXTRA,
    REWARD,
    TERMS,
)
from fminimax.core import scores
from fminimax.core.scores import Score
from fminimax.native.frames import (
    ALPHA,
    ANSWER,
    AT,
    BACK,
    BEGUN,
    BEST_MOVE,
    BETA,
    CAPACITY,
    CUTOFFS,
    END,
    FLOOR,
    GOAL,
    HAS_PLIES,
    HITS,
    LEARNS,
    POSITIONS,
    PREVIOUS,
    RETRY,
    ROUND_WORK,
    SCORE,
    SEARCH_EXTRA,
    SEARCH_FRAME,
    SIZE,
    SURE,
    SURE_HIGH,
    SURE_LOW,
    SWAYED,
    TOP,
)
from fminimax.native.kernels.intrinsics import Pointer, as_floats, at, inlined, prefetch, rule, scaled, words
from fminimax.native.kernels.ordering import NO_MOVE, learn, promote, rank
from fminimax.native.kernels.solve_table import copy_words, mix, same_words
from fminimax.native.kernels.stacks import push, sort_by_rank

backed_up, handed_down = inlined(scores.backed_up), inlined(scores.handed_down)
rounded_across = inlined(scores.rounded_across)

_LOWER, _UPPER, _SURE_SHIFT, _MOVE_SHIFT, _DEPTH_SHIFT, _MOVE_MASK = 1, 2, 2, 4, 4 + LABEL_BITS, (1 << LABEL_BITS) - 1


def search(control: Pointer, table: Pointer, memory: Pointer, stack: Pointer, rates: Pointer) -> int:
    """Search until the root's score is in the first frame, and its SURE flags in stack[ANSWER]."""
    stride, has_plies = words() + REAL_EXTRA, control[HAS_PLIES] != 0
    for _ in range(control[ROUND_WORK]):
        top = stack[TOP]
        frame = at(stack, top)
        key, out, depth = at(stack, frame[AT]), frame[END] + SEARCH_FRAME, frame[GOAL] - 1
        alpha, beta = window_for_child(frame, key, has_plies)
        score, sure, hint = recall(control, table, key, depth, alpha, beta)
        if sure >= 0:
            stack[HITS] += 1
        else:
            if out + CHILDREN + stride > stack[SIZE]:
                return NO_ROOM
            children = rule(memory, key, at(stack, out), stack[SIZE] - out - stride, depth)
            if children < 0:
                return children
            score, sure = (as_floats(stack)[out + LOW], 0.0), stack[out + HIGH] * (SURE_LOW | SURE_HIGH)
            if children:
                first, end = out + CHILDREN, out + CHILDREN + children * stride
                stack[TOP] = push(stack, top, first, end)
                own = at(stack, stack[TOP])
                own[GOAL], own[SURE], own[RETRY], own[BEST_MOVE] = depth, SURE_HIGH, 0, 0
                own[PREVIOUS], own[SWAYED], own[BEGUN] = key[words() + LABEL], 0, stack[POSITIONS]
                for child in range(children if depth > 1 else 0):
                    prefetch(entry_for(control, table, at(stack, first + child * stride)))
                if control[LEARNS]:
                    rank(rates, stack, own, stride)
                sort_by_rank(stack, first, end, stride)
                if hint != NO_MOVE:
                    promote(stack, own, hint, stride)
                put(own, ALPHA, alpha)
                put(own, FLOOR, alpha)
                put(own, BETA, beta)
                put(own, SCORE, (-inf, -inf))
                stack[POSITIONS] += 1
                continue
        stack[POSITIONS] += 1
        while frame[BACK] >= 0:
            if not absorb(frame, at(stack, frame[AT]), score, sure, has_plies):
                break
            frame[AT] += stride
            if frame[AT] < frame[END]:
                if get(frame, ALPHA) < get(frame, BETA):
                    break
                stack[CUTOFFS] += 1
                frame[SURE] &= SURE_LOW
            if control[LEARNS] and get(frame, ALPHA) >= get(frame, BETA):
                learn(
                    rates, stack, frame, stack[TOP] + SEARCH_FRAME + CHILDREN, stride, stack[POSITIONS] - frame[BEGUN]
                )
            score, sure, stack[TOP] = get(frame, SCORE), frame[SURE], frame[BACK]
            remember(entry_for(control, table, at(stack, stack[frame[BACK] + AT])), stack, frame)
            frame = at(stack, frame[BACK])
        else:
            put(frame, SCORE, score)
            stack[ANSWER] = sure
            return FINISHED
    return PAUSED


@inlined
def get(frame: Pointer, field: int) -> Score:
    return as_floats(frame)[field], as_floats(frame)[field + 1]


@inlined
def put(frame: Pointer, field: int, score: Score) -> None:
    as_floats(frame)[field], as_floats(frame)[field + 1] = score


@inlined
def window_for_child(frame: Pointer, key: Pointer, has_plies: bool) -> tuple[Score, Score]:
    if frame[BACK] < 0:
        return get(frame, ALPHA), get(frame, BETA)
    if frame[RETRY]:
        return (-inf, -inf), (inf, inf)
    again, reward = key[words() + TERMS] != 0, as_floats(key)[words() + REWARD]
    one, other = (
        handed_down(get(frame, ALPHA), again, reward, has_plies),
        handed_down(get(frame, BETA), again, reward, has_plies),
    )
    return (one, other) if again else (other, one)


@inlined
def absorb(frame: Pointer, key: Pointer, score: Score, sure: int, has_plies: bool) -> bool:
    """Take in a child's score. False means that rounding spoilt a bound, and the child must be searched again."""
    again, reward = key[words() + TERMS] != 0, as_floats(key)[words() + REWARD]
    worth = backed_up(score, again, reward, has_plies)
    if (
        reward != 0
        and not frame[RETRY]
        and rounded_across(
            score, window_for_child(frame, key, has_plies), worth, (get(frame, ALPHA), get(frame, BETA)), again
        )
    ):
        frame[RETRY] = 1
        return False
    sure = sure if again else sure >> 1 | (sure & 1) << 1
    frame[RETRY], frame[SURE] = 0, frame[SURE] & (sure | SURE_LOW)
    if worth > get(frame, SCORE):
        put(frame, SCORE, worth)
        frame[BEST_MOVE], frame[SURE] = key[words() + LABEL], frame[SURE] & SURE_HIGH | sure & SURE_LOW
        if worth > get(frame, ALPHA):
            put(frame, ALPHA, worth)
    return True


@inlined
def entry_for(control: Pointer, table: Pointer, key: Pointer) -> Pointer:
    return at(table, scaled(mix(key), control[CAPACITY]) * (words() + SEARCH_EXTRA))


@inlined
def recall(
    control: Pointer, table: Pointer, key: Pointer, depth: int, alpha: Score, beta: Score
) -> tuple[Score, int, int]:
    """A stored score that answers this window, its SURE flags (-1 if there is none), and the best move stored."""
    entry = entry_for(control, table, key)
    if depth <= 0 or entry[words() + 2] == 0 or not same_words(entry, key, words()):
        return (0.0, 0.0), -1, NO_MOVE
    score, facts = get(entry, words()), entry[words() + 2]
    sure, hint = facts >> _SURE_SHIFT & 3, facts >> _MOVE_SHIFT & _MOVE_MASK if facts & _LOWER else NO_MOVE
    holds = facts & 3 if facts >> _DEPTH_SHIFT == depth else facts & sure if facts >> _DEPTH_SHIFT < depth else 0
    answers = holds == _LOWER | _UPPER or (holds & _LOWER and score >= beta) or (holds & _UPPER and score <= alpha)
    return score, sure & holds if answers else -1, hint


@inlined
def remember(entry: Pointer, stack: Pointer, frame: Pointer) -> None:
    score = get(frame, SCORE)
    kind = _LOWER * (score > get(frame, FLOOR)) | _UPPER * (score < get(frame, BETA))
    copy_words(at(stack, stack[frame[BACK] + AT]), entry, words())
    put(entry, words(), score)
    move = frame[BEST_MOVE]
    entry[words() + 2] = frame[GOAL] << _DEPTH_SHIFT | move << _MOVE_SHIFT | frame[SURE] << _SURE_SHIFT | kind
