"""The application under uvicorn."""

import socket
from collections.abc import Iterable

import uvicorn

from fminimax.web.app import create_app
from fminimax.web.catalogue import Entry
from fminimax.web.jobs import Workers

_MOST_HEADER_BYTES = 1 << 20  # the address of a page holds its tree or its moves


class Server(uvicorn.Server):
    """Ends the running jobs when it is told to stop, where uvicorn alone would wait for them."""

    def __init__(self, own: Entry | None = None, hosts: Iterable[str] = ()) -> None:
        self.workers = Workers()
        app = create_app(self.workers, own, hosts)
        super().__init__(
            uvicorn.Config(
                app, log_level="warning", http="h11", ws="none", h11_max_incomplete_event_size=_MOST_HEADER_BYTES
            )
        )

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        self.workers.end_streams()
        await super().shutdown(sockets)
