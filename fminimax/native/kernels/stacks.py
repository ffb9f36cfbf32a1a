"""What every depth-first kernel does to its stack. See `frames`."""

from fminimax.compiler.abi import RANK
from fminimax.native.frames import ANCHOR, AT, BACK, DEEPEST, DEPTH, END
from fminimax.native.kernels.intrinsics import Pointer, at, inlined, words
from fminimax.native.kernels.solve_table import copy_words, same_words


@inlined
def repeats(stack: Pointer, frame: Pointer) -> bool:
    """Whether the child being tried is the frame's anchor, and so lies on a cycle."""
    return frame[ANCHOR] > 0 and same_words(at(stack, frame[ANCHOR]), at(stack, frame[AT]), words())


@inlined
def push(stack: Pointer, top: int, first: int, end: int) -> int:
    """Start the frame that follows the one at `top`, for the child being tried. Its own children lie first to end."""
    parent = at(stack, top)
    frame, depth = at(stack, parent[END]), parent[DEPTH] + 1
    frame[BACK], frame[AT], frame[END], frame[DEPTH] = top, first, end, depth
    frame[ANCHOR] = parent[ANCHOR] if depth & (depth - 1) else parent[AT]
    stack[DEEPEST] = max(stack[DEEPEST], depth)
    return parent[END]


@inlined
def move_child(stack: Pointer, source: int, target: int, stride: int, spare: int) -> None:
    """Move one child to another place among its siblings, keeping their order. `spare` is scratch space."""
    copy_words(at(stack, source), at(stack, spare), stride)
    step = stride if target > source else -stride
    while source != target:
        copy_words(at(stack, source + step), at(stack, source), stride)
        source += step
    copy_words(at(stack, spare), at(stack, target), stride)


@inlined
def sort_by_rank(stack: Pointer, first: int, end: int, stride: int) -> None:
    """Highest first, and otherwise as they were. The words after `end` are scratch space."""
    child = first + stride
    while child < end:
        place, rank = child, stack[child + words() + RANK]
        if stack[place - stride + words() + RANK] < rank:
            copy_words(at(stack, child), at(stack, end), stride)
            while place > first and stack[place - stride + words() + RANK] < rank:
                copy_words(at(stack, place - stride), at(stack, place), stride)
                place -= stride
            copy_words(at(stack, end), at(stack, place), stride)
        child += stride
