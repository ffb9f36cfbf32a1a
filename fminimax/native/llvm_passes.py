"""From a kernel's LLVM IR and a game's to machine code.

LLVM cannot be interrupted, so code that may be given up is made by running this file as a script, through
`child_processes`. The file imports nothing of fminimax, so that it starts quickly.
"""

import json
import os
import sys
from functools import cache
from threading import Thread
from typing import Any

import llvmlite.binding as llvm


class NeedsRuntime(Exception):
    """The code calls a function of Numba's or Python's."""


def machine_code(kernel: str, rules: str) -> bytes:
    """The object file of the two modules, linked and optimised as one."""
    context = llvm.create_context()
    with llvm.parse_assembly(kernel, context) as module:  # it must not outlive its context
        return _optimised(module, rules, context)


def target_machine() -> Any:
    """This processor, as LLVM describes it."""
    cpu, features = host()
    target = llvm.Target.from_triple(llvm.get_process_triple())
    relocation = "static" if target.name.startswith("x86") else "default"
    return target.create_target_machine(cpu, features, opt=2, reloc=relocation, codemodel="jitdefault", jit=True)


@cache
def host() -> tuple[str, str]:
    """The name and the features of this processor."""
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    try:
        return llvm.get_host_cpu_name(), llvm.get_host_cpu_features().flatten()
    except RuntimeError:
        return llvm.get_host_cpu_name(), ""


def _optimised(module: Any, rules: str, context: Any) -> bytes:
    machine = target_machine()
    head = f'target triple = "{module.triple}"\ntarget datalayout = "{module.data_layout}"\n'
    module.link_in(llvm.parse_assembly(head + rules, context))
    module.verify()
    for each in (*module.functions, *module.global_variables):
        if not each.is_declaration and each.name != "fminimax_kernel":
            each.linkage = "internal"
    options = llvm.create_pipeline_tuning_options(speed_level=2)
    options.loop_vectorization = options.slp_vectorization = False  # the loops here are too short to gain
    builder = llvm.create_pass_builder(machine, options)
    builder.getModulePassManager().run(module, builder)
    if needed := [each.name for each in module.functions if each.name.startswith(("numba_", "NRT_", "Py"))]:
        raise NeedsRuntime(
            f"This version of Numba made code that needs its runtime ({needed[0]}). Try another version."
        )
    return bytes(machine.emit_object(module))


def _end_with_parent() -> None:
    """The parent writes nothing after its request, so the read returns only when the parent has gone."""
    os.read(0, 1)
    os._exit(1)


if __name__ == "__main__":
    mark, kernel_ir, rules_ir = json.loads(sys.stdin.buffer.readline())
    Thread(target=_end_with_parent, daemon=True).start()
    answer = mark + machine_code(kernel_ir, rules_ir).hex() + "\n"
    with open(1, "wb", closefd=False) as output:
        output.write(answer.encode())
    os._exit(0)  # nothing is left to tidy up
