"""Zeroed memory from the operating system, parts of which can be given back while the rest is in use.

`allocate` returns a buffer, which takes no memory until it is touched. `discard` swaps whole pages of one for
untouched ones. MADV_DONTNEED would do that on Linux only: Windows lacks it, and on macOS the pages stay resident.
"""

import ctypes
import mmap
import sys
import weakref
from contextlib import suppress
from ctypes import c_int, c_size_t, c_uint32, c_void_p
from typing import Any

HUGE_PAGE = 2 << 20

if sys.platform == "win32":
    _COMMIT, _RESERVE, _DECOMMIT, _RELEASE, _READ_WRITE = 0x1000, 0x2000, 0x4000, 0x8000, 4
    _kernel = ctypes.WinDLL("kernel32")
    _alloc = ctypes.WINFUNCTYPE(c_void_p, c_void_p, c_size_t, c_uint32, c_uint32)(("VirtualAlloc", _kernel))
    _free = ctypes.WINFUNCTYPE(c_int, c_void_p, c_size_t, c_uint32)(("VirtualFree", _kernel))

    def allocate(size: int, huge: bool) -> Any:
        if not (address := _alloc(None, size, _RESERVE | _COMMIT, _READ_WRITE)):
            raise MemoryError
        buffer = (ctypes.c_char * size).from_address(address)
        weakref.finalize(buffer, _free, address, 0, _RELEASE).atexit = False  # a kernel may be running at exit
        return buffer

    def discard(address: int, size: int) -> None:
        if not (_free(address, size, _DECOMMIT) and _alloc(address, size, _COMMIT, _READ_WRITE)):
            raise MemoryError

else:
    _PRIVATE, _FIXED = mmap.MAP_PRIVATE | mmap.MAP_ANONYMOUS, 0x10
    _map = ctypes.CFUNCTYPE(c_void_p, c_void_p, c_size_t, c_int, c_int, c_int, ctypes.c_long)(
        ("mmap", ctypes.CDLL(None))
    )

    def allocate(size: int, huge: bool) -> Any:
        try:
            buffer = mmap.mmap(-1, size if size < HUGE_PAGE else size + -size % HUGE_PAGE, _PRIVATE)
        except OSError as error:
            raise MemoryError from error
        if sys.platform == "linux" and huge and size >= HUGE_PAGE:
            with suppress(OSError):
                buffer.madvise(mmap.MADV_NOHUGEPAGE)  # a huge page at the end would hold bytes that nobody counts
                buffer.madvise(mmap.MADV_HUGEPAGE, 0, size - size % HUGE_PAGE)
        return buffer

    def discard(address: int, size: int) -> None:
        if _map(address, size, mmap.PROT_READ | mmap.PROT_WRITE, _PRIVATE | _FIXED, -1, 0) != address:
            raise MemoryError
