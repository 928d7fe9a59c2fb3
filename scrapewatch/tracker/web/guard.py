"""What holds for every request: a limit on its size, HEAD as GET, and the security headers of its answer."""

from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

LARGEST_BODY = 64 * 1024

_HEADERS = [
    (
        b"content-security-policy",
        b"default-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'",
    ),
    (b"x-content-type-options", b"nosniff"),
    (b"referrer-policy", b"same-origin"),
]


class Guard:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        received = 0

        async def receive_within_limit() -> Message:
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            if received > LARGEST_BODY:
                raise HTTPException(413, f"the request is larger than {LARGEST_BODY // 1024} KB")
            return message

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message["headers"], *_HEADERS, *_caching(message["headers"])]
            await send(message)

        # FastAPI's routes refuse HEAD, which uptime monitors use. The server leaves the body out.
        scope = {**scope, "method": "GET"} if scope.get("method") == "HEAD" else scope
        await self._app(scope, receive_within_limit, send_with_headers)


def _caching(headers: list[tuple[bytes, bytes]]) -> list[tuple[bytes, bytes]]:
    """Only charts and files have an ETag, and only they are the same for everyone."""
    return [] if any(name == b"etag" for name, _ in headers) else [(b"cache-control", b"no-store")]
