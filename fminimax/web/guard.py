"""Keep other sites out: check the Host header, and tell the browser to load and run only this server's files."""

import re
from collections.abc import Iterable
from ipaddress import ip_address

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_HOST = re.compile(r"(?:\[(?P<v6>[0-9a-f:.]+)\]|(?P<name>[a-z0-9._-]+))(?::[0-9]{1,5})?")
_LOOPBACK = ("localhost", "127.0.0.1", "::1")
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-cache",
}


class Guard:
    """Answers only to loopback and to `hosts`, so that another site's name cannot be pointed at this server.

    A host of 0.0.0.0 or :: admits every numeric address, since another site can point only a name at this server.
    """

    def __init__(self, app: ASGIApp, hosts: Iterable[str]) -> None:
        self._app, self._hosts = app, {*_LOOPBACK, *(host.lower().strip("[]") for host in hosts)}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        app = self._app
        if scope["type"] == "http" and not self._admits(Headers(scope=scope).get("host", "")):
            app = PlainTextResponse("This server does not answer to that name. See --allow-host.", 400)
        await app(scope, receive, send_guarded)

    def _admits(self, header: str) -> bool:
        parts = _HOST.fullmatch(header.lower())
        if not parts:
            return False
        host = parts["v6"] or parts["name"]
        return host in self._hosts or (not self._hosts.isdisjoint(("0.0.0.0", "::")) and _is_address(host))


def _is_address(host: str) -> bool:
    try:
        ip_address(host)
    except ValueError:
        return False
    return True
