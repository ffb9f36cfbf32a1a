"""Print as JSON the LLVM IR of each kernel in one module: its public functions that are not `inlined`."""

import inspect
import json
import sys
from importlib import import_module

sys.modules["scipy"] = None  # type: ignore[assignment]  # Numba would spend a second on loading it for nothing

primitives = import_module("fminimax.compiled.kernels.primitives")
module = import_module(f"fminimax.compiled.kernels.{sys.argv[1]}")
kernels = {
    name: function
    for name, function in inspect.getmembers(module, inspect.isfunction)
    if function.__module__ == module.__name__ and not name.startswith("_") and function not in primitives.INLINED
}
json.dump({name: primitives.llvm_text(function) for name, function in kernels.items()}, sys.stdout)
