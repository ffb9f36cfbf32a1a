"""Print as JSON the LLVM IR of each kernel in one module: its public functions that are not `inlined`.

`fminimax.native.child_processes` runs this file and reads its answer. The file watches its parent before it imports
fminimax, which takes a while.
"""

import inspect
import json
import os
import sys
from importlib import import_module
from threading import Thread


def end_with_parent(pipe: int) -> None:
    """The parent never writes to the pipe, so the read returns only when the parent has gone."""
    os.read(pipe, 1)
    os._exit(1)


# On Windows, loading a library can hang while standard input is being read, so the pipe moves to another descriptor.
from_parent = os.dup(0)
os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
Thread(target=end_with_parent, args=[from_parent], daemon=True).start()

sys.modules["scipy"] = None  # type: ignore[assignment]  # Numba would spend a second on loading it for nothing

primitives = import_module("fminimax.native.kernels.intrinsics")
module = import_module(f"fminimax.native.kernels.{sys.argv[1]}")
kernels = {
    name: primitives.llvm_text(function)
    for name, function in inspect.getmembers(module, inspect.isfunction)
    if function.__module__ == module.__name__ and not name.startswith("_") and function not in primitives.INLINED
}
mark = import_module("fminimax.native.child_processes").MARK
with open(1, "wb", closefd=False) as output:
    output.write(mark + json.dumps(kernels).encode() + b"\n")
os._exit(0)  # nothing is left to tidy up
