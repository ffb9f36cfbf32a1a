"""The real server, on a thread and a free loopback port."""

import json
import socket
import threading
import time
from contextlib import contextmanager

import httpx

from fminimax.web.catalogue import Entry
from fminimax.web.server import Server

HTTP = httpx.Client(trust_env=False, timeout=60, headers={"Connection": "close"})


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


def every_event(url, **fields):
    return list(map(json.loads, HTTP.post(f"{url}/api/analysis", json=fields).iter_lines()))


def analysed(url, **fields):
    """The last event of each kind."""
    return {event["event"]: event for event in every_event(url, **fields)}


def jobs():
    return [thread for thread in threading.enumerate() if thread.name == "fminimax-job"]


def eventually(holds):
    deadline = time.monotonic() + 60
    while not holds():
        assert time.monotonic() < deadline
        time.sleep(0.02)
