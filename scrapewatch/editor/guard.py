"""What holds for every request: it names our host, comes from our own pages, and knows the token."""

import secrets
from dataclasses import dataclass, field

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

LARGEST_UPLOAD = 1_000_000_000
_HEADERS = {
    "x-content-type-options": "nosniff",
    "referrer-policy": "same-origin",
    "cache-control": "no-store",
}


@dataclass(frozen=True)
class Address:
    """The token is the first step of every path. A cookie would also go to all other ports of this computer."""

    port: int
    token: str = field(default_factory=lambda: secrets.token_urlsafe(24))

    @property
    def origin(self) -> str:
        return f"http://127.0.0.1:{self.port}"

    @property
    def url(self) -> str:
        return f"{self.origin}/{self.token}/"


class Guard:
    def __init__(self, app: ASGIApp, address: Address) -> None:
        self._app = app
        self._address = address

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        app = self._refusal(scope) or self._app
        await app({**scope, "root_path": f"/{self._address.token}"}, receive, send_with_headers)

    def _refusal(self, scope: Scope) -> PlainTextResponse | None:
        headers, port = Headers(scope=scope), self._address.port
        host = headers.get("host")
        if host not in (f"127.0.0.1:{port}", f"localhost:{port}"):
            return PlainTextResponse("The editor answers only at 127.0.0.1.", 421)
        if headers.get("origin", f"http://{host}") != f"http://{host}":
            return PlainTextResponse("The editor takes requests only from its own pages.", 403)
        token = scope["path"].removeprefix("/").partition("/")[0]
        if not secrets.compare_digest(token.encode(), self._address.token.encode()):
            return PlainTextResponse("Open the whole address that `scrapewatch edit` printed.", 403)
        if "transfer-encoding" in headers or int(headers.get("content-length", 0)) > LARGEST_UPLOAD:
            return PlainTextResponse("A request must state its length, which may be up to 1 GB.", 413)
        return None
