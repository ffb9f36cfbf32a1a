"""Join a kernel to a game's rules, optimise the two as one, and load the machine code.

Numba turns each kernel into LLVM IR once, for every game. With that IR in the cache, Numba is not run at all.
"""

import ctypes
import json
import os
import re
import sys
from collections.abc import Callable
from concurrent.futures import Future
from functools import cache, lru_cache
from pathlib import Path
from threading import RLock
from typing import Any

import llvmlite
import llvmlite.binding as llvm
import numpy as np

from fminimax.control import tasks
from fminimax.errors import EngineError
from fminimax.native import child_processes, llvm_passes
from fminimax.native.child_processes import STARTING, kernel_json
from fminimax.native.code_cache import cached

_LOCK = RLock()
_texts: dict[str, Future[dict[str, str]]] = {}
_PACKAGE = Path(__file__).parent

# A forked child has none of its parent's other threads. So a fork waits for these locks, and the child forgets the
# futures that those threads would have finished. The last lock registered is taken first, as `link` takes them.
if hasattr(os, "register_at_fork"):
    for _lock in STARTING, _LOCK:
        os.register_at_fork(before=_lock.acquire, after_in_parent=_lock.release, after_in_child=_lock.release)
    os.register_at_fork(after_in_child=_texts.clear)


class Kernel:
    """A native function of arrays and ints that returns an int. It runs without the GIL."""

    def __init__(self, engine: Any) -> None:
        self._engine = engine  # owns the code
        self._address = engine.get_function_address("fminimax_kernel")

    def bound(self, *arguments: Any) -> Callable[[], int]:
        """The call with these arguments, ready to be made many times. It keeps its arrays alive."""
        words = [ctypes.c_int64(each.ctypes.data if isinstance(each, np.ndarray) else each) for each in arguments]
        function = ctypes.CFUNCTYPE(ctypes.c_int64, *[ctypes.c_int64] * len(words))(self._address)
        return lambda kept=(self, arguments): function(*words)  # type: ignore[misc]

    def __call__(self, *arguments: Any) -> int:
        return self.bound(*arguments)()


@lru_cache(maxsize=32)
def link(kernel: str, rules: str, stoppable: bool = False) -> Kernel:
    """The kernel named "module.function" in `kernels`, over the LLVM module `rules`.

    stoppable: optimise in a child process, which ends if the present task is abandoned.
    """
    code = cached(f"{_toolchain()} {kernel}\n{rules}", lambda: _machine_code(kernel, rules, stoppable))
    with _LOCK:
        _bind_c_functions(rules)
        engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), llvm_passes.target_machine())
        engine.add_object_file(llvm.ObjectFileRef.from_data(code))
        engine.finalize_object()
        return Kernel(engine)


def _machine_code(kernel: str, rules: str, stoppable: bool) -> bytes:
    file, name = kernel.split(".")
    with tasks.excused():
        text = _kernel_texts(file).result()[name]
    tasks.checkpoint()
    if stoppable:
        return child_processes.machine_code(text, rules)
    try:
        with _LOCK:
            return llvm_passes.machine_code(text, rules)
    except llvm_passes.NeedsRuntime as error:
        raise EngineError(str(error)) from None


def prepare(*files: str) -> None:
    """Start on the kernels in these modules, so that Numba works on them side by side while the rules are lowered."""
    for file in files:
        _kernel_texts(file)


def _kernel_texts(file: str) -> Future[dict[str, str]]:
    texts = _texts.get(file)
    if texts is None or (texts.done() and texts.exception()):
        ingredients = f"{_toolchain()} {file}"
        texts = _texts[file] = tasks.in_background(lambda: json.loads(cached(ingredients, lambda: kernel_json(file))))
    return texts


def _bind_c_functions(rules: str) -> None:
    """On Windows LLVM would take `sin`, `pow` and the like from msvcrt, which rounds unlike Python's ucrtbase."""
    if sys.platform == "win32":
        for name in re.findall(r"^declare [^@]*@(?:llvm\.)?(\w+)", rules, re.MULTILINE):
            if function := getattr(ctypes.cdll.ucrtbase, name, None):
                llvm.add_symbol(name, ctypes.cast(function, ctypes.c_void_p).value)


@cache
def _toolchain() -> str:
    """All that a kernel's code depends on, apart from the rules."""
    shared = ["core/scores", "control/budget", "packing/entries", "compiler/abi"]
    shared += ["algorithms/retrograde", "algorithms/interval_iteration"]
    sources = [_PACKAGE.parent / f"{name}.py" for name in shared]
    sources += [_PACKAGE / f"{name}.py" for name in ("llvm_passes", "child_processes", "frames")]
    sources += sorted((_PACKAGE / "kernels").glob("*.py"))
    host = llvm.get_process_triple(), llvm_passes.host()
    return repr((llvmlite.__version__, host, [path.read_bytes() for path in sources]))
