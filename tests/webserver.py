"""The real server, on a thread and a free loopback port."""

import socket
import threading
import time
from contextlib import contextmanager

import pytest

from fminimax.web import analysis
from fminimax.web.catalogue import Entry
from fminimax.web.server import Server


@pytest.fixture
def in_python(monkeypatch):
    """Compiling is tested elsewhere, and would take most of the time here."""
    solve, adviser = analysis.solve_within, analysis.Adviser
    monkeypatch.setattr(analysis, "solve_within", lambda *given: solve(*given[:4], "python", None))
    monkeypatch.setattr(analysis, "Adviser", lambda game, **options: adviser(game, engine="python", **options))


def own(game, stored=None):
    return Entry("own", "own", lambda: game, stored=stored)


@contextmanager
def serving(entry=None, hosts=()):
    server = Server(entry, hosts)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        finally:
            server.should_exit = True
            thread.join()


def jobs():
    return [thread for thread in threading.enumerate() if thread.name == "fminimax-job"]


def eventually(holds):
    deadline = time.monotonic() + 60
    while not holds():
        assert time.monotonic() < deadline
        time.sleep(0.02)
