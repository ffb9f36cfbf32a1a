"""The compilers that run in processes of their own.

Numba always does, with its optimiser off, whatever this process has told it. LLVM does when it may have to be stopped.

A child ends when its standard input closes, so it cannot outlive this process. Its answer is the line that starts with
MARK: any other output comes from the user's start-up hooks, or is a warning.
"""

import json
import os
import sys
from contextlib import ExitStack
from pathlib import Path
from subprocess import PIPE, STDOUT, Popen
from threading import RLock

from fminimax.control import tasks
from fminimax.errors import EngineError

MARK = b"fminimax answers: "
STARTING = RLock()  # held while a child starts: a fork at that moment would keep the child's pipes open


def kernel_json(file: str) -> bytes:
    """A JSON object with the LLVM IR of each kernel in one module of `kernels`."""
    return _answer("Numba", "kernels/__main__.py", file)


def machine_code(kernel: str, rules: str) -> bytes:
    """`llvm_passes.machine_code`, within a task. The process is killed if the task is abandoned."""
    request = json.dumps([MARK.decode(), kernel, rules]) + "\n"
    return bytes.fromhex(_answer("LLVM", "llvm_passes.py", request=request.encode()).decode())


def _answer(name: str, script: str, *arguments: str, request: bytes = b"") -> bytes:
    command = [sys.executable, "-P", str(Path(__file__).parent / script), *arguments]
    try:
        with ExitStack() as stack:
            with STARTING:
                child = stack.enter_context(Popen(command, stdin=PIPE, stdout=PIPE, stderr=STDOUT, env=_environment()))
            assert child.stdin and child.stdout
            if request:
                stack.enter_context(tasks.child_process(child.kill))
                child.stdin.write(request)
                child.stdin.flush()
            output = child.stdout.read()
            status = child.wait()
    except OSError as error:
        raise EngineError(f"{name} could not be started: {error}") from error
    _, mark, answer = output.partition(MARK)
    if status or not mark:
        raise EngineError(f"{name} could not compile the engine:\n" + output.decode(errors="replace")[-1500:])
    return answer.partition(b"\n")[0]


def _environment() -> dict[str, str]:
    """The child must import this very copy of fminimax. `import` skips the entries of sys.path that are not strings."""
    home = str(Path(__file__).parents[2])
    folders = [folder for folder in sys.path if isinstance(folder, str) and folder]
    path = os.pathsep.join(folders if home in folders else [home, *folders])
    settings = {name: value for name, value in os.environ.items() if not name.startswith("NUMBA_")}
    return settings | {"NUMBA_OPT": "0", "PYTHONPATH": path}
