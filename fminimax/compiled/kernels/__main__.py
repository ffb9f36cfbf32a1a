"""Print the LLVM IR of the kernel named "module.function"."""

import sys
from importlib import import_module

from fminimax.compiled.kernels.primitives import llvm_text

module, name = sys.argv[1].split(".")
sys.stdout.buffer.write(llvm_text(getattr(import_module(f"fminimax.compiled.kernels.{module}"), name)).encode())
