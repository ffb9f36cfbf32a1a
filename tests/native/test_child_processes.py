"""The child process that runs Numba, under start-up hooks, forks and exits. Each test has an empty cache."""

import os
import subprocess
import sys

import psutil
import pytest

from fminimax import EngineError
from fminimax.native import child_processes

START = "import os, sys, time\nfrom fminimax.native import linking\n"


@pytest.fixture
def python(tmp_path):
    """Run a script, with `hook` as the sitecustomize of its process and of Numba's, and return what it prints."""

    def run(script, hook="", status=0):
        (tmp_path / "sitecustomize.py").write_text(hook)
        path = os.pathsep.join(filter(None, [str(tmp_path), os.environ.get("PYTHONPATH")]))
        env = os.environ | {"FMINIMAX_CACHE": str(tmp_path / "cache"), "PYTHONPATH": path}
        command = [sys.executable, "-c", START + script]
        done = subprocess.run(command, env=env, cwd=tmp_path, capture_output=True, timeout=200)
        assert done.returncode == status, done.stderr.decode()
        return done.stdout.decode()

    return run


@pytest.mark.slow
def test_stray_output_and_a_path_object_neither_break_compiling_nor_poison_the_cache(python):
    hook = "import atexit, os; print('before'); os.write(1, b'{\\xff no newline'); atexit.register(print, 'after')"
    hook = f"import sys\nif sys.flags.safe_path: {hook}"
    script = "import pathlib; sys.path.append(pathlib.Path('x')); print(*linking._kernel_texts('solve_table').result())"
    first = python(script, hook)
    assert "insert" in first.split()
    assert python("sys.executable = 'absent'\n" + script) == first


def test_a_process_that_gives_no_answer_is_an_error(tmp_path, monkeypatch):
    (tmp_path / "sitecustomize.py").write_text("import os; os.write(1, b'no licence'); os._exit(0)")
    monkeypatch.syspath_prepend(tmp_path)
    with pytest.raises(EngineError, match="no licence"):
        child_processes.kernel_json("solve_table")


@pytest.mark.parametrize(("ending", "status"), [("os._exit(130)", 130), ("sys.exit(3)", 3)])
def test_numba_ends_with_its_parent(ending, status, python, tmp_path):
    (tmp_path / "numba.py").write_text("import os, time; os.mkdir(f'pid {os.getpid()}'); time.sleep(100)")
    wait = "while not glob.glob('pid *'): time.sleep(0.01)"
    python(f"import glob; linking.prepare('solve_table')\n{wait}\n{ending}", status=status)
    pid = int(next(tmp_path.glob("pid *")).name.split()[1])
    try:
        child = psutil.Process(pid)
        for _ in range(300):
            if child.status() == psutil.STATUS_ZOMBIE or not psutil.wait_procs([child], 0.1)[1]:
                return
    except psutil.NoSuchProcess:
        return
    child.kill()
    pytest.fail("Numba outlived its parent")


@pytest.mark.slow
@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_child_that_is_forked_while_other_threads_compile_can_compile(python):
    script = """
import signal, threading

def hold():
    with linking._LOCK:
        holding.set()
        time.sleep(0.3)

linking.prepare("solve_table")
holding = threading.Event()
threading.Thread(target=hold).start()
holding.wait()
if not os.fork():
    signal.alarm(100)
    with linking._LOCK:
        print(*linking._kernel_texts("solve_table").result(), flush=True)
    os._exit(0)
os.wait()
print(*linking._kernel_texts("solve_table").result())
"""
    in_child, in_parent = python(script).splitlines()
    assert in_child == in_parent and "insert" in in_child.split()
