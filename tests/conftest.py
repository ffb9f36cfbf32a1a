import compileall
import gc
import os
import signal
import subprocess
import sys
import tempfile

import pytest
from hypothesis import HealthCheck, settings
from hypothesis.internal.conjecture import providers
from support.paths import PUBLISHED_DATA, ROOT

settings.register_profile("seeded", derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
settings.load_profile("seeded")
# Hypothesis also draws constants from whichever of our modules are loaded, so examples would depend on earlier tests.
providers._get_local_constants = lambda: providers._local_constants


def pytest_configure(config):
    """Compile into a folder of this run's own, which its workers and subprocesses inherit."""
    if "FMINIMAX_CACHE" not in os.environ:
        folder = tempfile.TemporaryDirectory(prefix="fminimax-tests-")
        os.environ["FMINIMAX_CACHE"] = folder.name
        config.add_cleanup(folder.cleanup)
    if signal.getsignal(signal.SIGINT) is signal.SIG_IGN:  # as in a background job, whose children would ignore Ctrl-C
        signal.signal(signal.SIGINT, signal.default_int_handler)
    if sys.dont_write_bytecode:  # compile once, or hundreds of subprocesses would each parse the package
        for package in "fminimax", "games":
            compileall.compile_dir(ROOT / package, quiet=1)


def pytest_collection_finish():
    """Spare the garbage collector from looking again and again at the test modules, and at objects that die young."""
    gc.freeze()
    gc.set_threshold(10_000)


@pytest.fixture(autouse=True)
def patient(monkeypatch):
    """Have "auto" wait for the compiler, so that the engine which answers does not depend on the machine's load."""
    monkeypatch.setattr("fminimax.control.engine_choice._GRACE_SECONDS", 600)


@pytest.fixture
def frequent_reports(monkeypatch):
    """Report progress at every check, so that even a short job on a quick machine has reports."""
    monkeypatch.setattr("fminimax.control.budget._SECONDS_BETWEEN_REPORTS", 0)


@pytest.fixture(scope="session")
def missing():
    """A function to call when a tool or data is missing. It skips the test, or fails it in CI."""
    return lambda reason: (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


@pytest.fixture(scope="session")
def data(missing):
    """The folder of published data, which is other people's and is kept outside the repository."""
    if not PUBLISHED_DATA.is_dir():
        missing("the published data is not in ../shared/data")
    return PUBLISHED_DATA


@pytest.fixture
def cli(tmp_path):
    """Run the command line in a scratch folder. Fails unless it ends with `status`."""

    def run(*arguments, status=0, stdin=None, env=None):
        done = subprocess.run(
            [sys.executable, "-m", "fminimax", *map(str, arguments)],
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            cwd=tmp_path,
            env=os.environ | (env or {}),
            timeout=240,
        )
        assert done.returncode == status, done.stdout + done.stderr
        assert "Traceback" not in done.stderr
        return done

    return run
