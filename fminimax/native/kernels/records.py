"""What the kernels that read and write blocks of records have in common. See `graph_abi`."""

from fminimax.native.kernels.graph_abi import BEST, LENGTH, NODE, STEP
from fminimax.native.kernels.intrinsics import Pointer32, inlined


@inlined
def write_header(block: Pointer32, record: int, node: int, length: int, best: int) -> None:
    block[record + NODE], block[record + LENGTH] = node, length
    block[record + BEST], block[record + BEST + 1] = best, best >> 32


@inlined
def best_of(block: Pointer32, record: int) -> int:
    return block[record + BEST + 1] << 32 | block[record + BEST] & 0xFFFFFFFF


@inlined
def without_haste(score: int) -> int:
    return score + STEP // 2 & -STEP


@inlined
def worth(score: int, again: int, reward: int) -> int:
    """What a move is worth, given its child's score. It counts a ply even with rewards, as `retrograde` does."""
    score = score if again else -score
    if reward == 0:
        return score - (score > 0) + (score < 0)
    plies, value = abs(score - without_haste(score)) + 1, without_haste(score) + reward * STEP
    return value - plies * (value > 0) + plies * (value < 0)
