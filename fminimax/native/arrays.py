"""Large arrays, straight from the operating system: zeroed, touched only when used, and on huge pages if allowed."""

import mmap
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fminimax.compiler.abi import ARENA_WORDS
from fminimax.native import pages


def zeros(count: int, dtype: Any = np.int64, huge: bool = True) -> NDArray[Any]:
    return np.ndarray((count,), dtype, pages.allocate(max(1, count) * np.dtype(dtype).itemsize, huge))


def rule_memory(width: int, constants: bytes) -> NDArray[np.int64]:
    """One thread's arena of `width`-bit words, with the rules' constants after it."""
    arena = ARENA_WORDS * width // 64
    memory = zeros(arena + len(constants) // 8, huge=False)
    memory[arena:] = np.frombuffer(constants, np.int64)
    return memory


def give_back(array: NDArray[Any], start: int, end: int) -> None:
    """Free the memory of array[start:end], which will not be read again. `array` is one that `zeros` made."""
    first, last = start * array.itemsize, end * array.itemsize
    first += -first % mmap.PAGESIZE
    if last - first >= mmap.PAGESIZE:
        pages.discard(array.ctypes.data + first, last - first - last % mmap.PAGESIZE)


def enlarged(array: NDArray[Any], count: int) -> NDArray[Any]:
    """A longer array with the same beginning. The old one is freed as it is copied."""
    longer, piece = zeros(count, array.dtype), 8 * pages.HUGE_PAGE
    for start in range(0, len(array), piece):
        end = min(start + piece, len(array))
        longer[start:end] = array[start:end]
        give_back(array, start, end)
    return longer
