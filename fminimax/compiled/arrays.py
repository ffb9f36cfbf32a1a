"""Large arrays, straight from the operating system: zeroed, touched only when used, and on huge pages if allowed."""

import mmap
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fminimax.compiled.protocol import ARENA_WORDS

_HUGE_PAGE = 2 << 20


def zeros(count: int, dtype: Any = np.int64, huge: bool = True) -> NDArray[Any]:
    size = max(1, count) * np.dtype(dtype).itemsize
    flags = {"flags": mmap.MAP_PRIVATE | mmap.MAP_ANONYMOUS} if hasattr(mmap, "MAP_PRIVATE") else {}
    try:
        pages = mmap.mmap(-1, size if size < _HUGE_PAGE else size + -size % _HUGE_PAGE, **flags)
    except OSError as error:
        raise MemoryError from error
    if huge and size >= _HUGE_PAGE:
        _advise(pages, "MADV_HUGEPAGE", 0, len(pages))
    return np.ndarray((count,), dtype, pages)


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
        _advise(array.base, "MADV_DONTNEED", first, last - first - last % mmap.PAGESIZE)


def enlarged(array: NDArray[Any], count: int) -> NDArray[Any]:
    """A longer array with the same beginning. The old one is freed as it is copied."""
    longer, piece = zeros(count, array.dtype), 8 * _HUGE_PAGE
    for start in range(0, len(array), piece):
        end = min(start + piece, len(array))
        longer[start:end] = array[start:end]
        give_back(array, start, end)
    return longer


def _advise(pages: Any, advice: str, start: int, length: int) -> None:
    with suppress(AttributeError, OSError):
        pages.madvise(getattr(mmap, advice), start, length)
