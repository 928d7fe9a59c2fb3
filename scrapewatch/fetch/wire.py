"""One request and its whole answer, within a deadline and a size. The only module that knows httpx."""

import ssl
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager
from http.cookiejar import CookieJar
from typing import BinaryIO

import httpcore
import httpx

from scrapewatch.fetch.network import Network, deadline
from scrapewatch.model.errors import DriftError, InfraError, TimedOutError
from scrapewatch.model.web import Request, Response

MEGABYTE = 1_000_000
# httpcore's work for each request grows with the square of a pool's connections, so hosts are spread over many.
_POOLS = 32
_GZIP_OR_ZLIB = zlib.MAX_WBITS | 32


class BrokenConnectionError(InfraError):
    """No answer, or only part of one. Another try may cure it."""


class _Transport(httpx.HTTPTransport):
    def __init__(self, network: Network, tls: ssl.SSLContext) -> None:
        # httpx takes no network backend as an argument, so we build its connection pool ourselves.
        self._pool = httpcore.ConnectionPool(
            ssl_context=tls,
            network_backend=network,
            max_connections=None,
            max_keepalive_connections=6,
            keepalive_expiry=4,
        )


class Wire:
    def __init__(self, network: Network, user_agent: str) -> None:
        tls = httpx.create_ssl_context()
        self._transports = [_Transport(network, tls) for _ in range(_POOLS)]
        self._headers = {"user-agent": user_agent, "accept-encoding": "gzip"}

    def send(self, request: Request, timeout: float, max_bytes: int, jar: CookieJar) -> Response:
        with _translated(request.url, timeout), deadline(timeout):
            return self._exchange(request, max_bytes, httpx.Cookies(jar))

    @contextmanager
    def stream(
        self, request: Request, timeout: float, upload: BinaryIO | None = None
    ) -> Iterator[tuple[Response, Iterator[bytes]]]:
        """For bodies too large to hold: the answer's head, and its body in pieces. `timeout` is for each."""
        with _translated(request.url, timeout):
            with deadline(timeout):
                answer = self._handle(self._outgoing(request, upload))
            with closing(answer):
                head = Response(request.url, b"", answer.status_code, dict(answer.headers))
                yield head, _each_within(timeout, _decoded(answer, request.url))

    def close(self) -> None:
        for transport in self._transports:
            transport.close()

    def _handle(self, request: httpx.Request) -> httpx.Response:
        return self._transports[hash(request.url.netloc) % _POOLS].handle_request(request)

    def _outgoing(self, request: Request, upload: BinaryIO | None = None) -> httpx.Request:
        given = {name.lower(): value for name, value in request.headers.items()}
        headers = {"accept": "*/*"} | given | self._headers
        return httpx.Request(request.method, request.url, headers=headers, content=upload or request.body)

    def _exchange(self, request: Request, max_bytes: int, cookies: httpx.Cookies) -> Response:
        sent = self._outgoing(request)
        if cookies:
            cookies.set_cookie_header(sent)
        answer = self._handle(sent)
        answer.request = sent
        try:
            body = _read_body(answer, request.url, max_bytes)
        finally:
            answer.close()
        received = dict(answer.headers)
        if "set-cookie" in received:
            cookies.extract_cookies(answer)
            received["set-cookie"] = "\n".join(answer.headers.get_list("set-cookie"))
        return Response(request.url, body, answer.status_code, received, answer.num_bytes_downloaded)


@contextmanager
def _translated(url: str, timeout: float) -> Iterator[None]:
    try:
        yield
    except (httpx.InvalidURL, httpx.UnsupportedProtocol, UnicodeError):
        raise DriftError(f"{url} is not an address that can be requested; check the link") from None
    except httpx.LocalProtocolError:
        raise InfraError(f"the request for {url} has a header that HTTP does not allow") from None
    except httpx.TimeoutException:
        raise TimedOutError(
            f"{url} did not answer in full within {timeout:g} s; if the site is just slow, raise `timeout`"
        ) from None
    except httpx.ConnectError as error:
        raise BrokenConnectionError(
            f"could not connect to {url}: {error}; check the address and the network"
        ) from None
    except (httpx.TransportError, zlib.error) as error:
        raise BrokenConnectionError(
            f"the answer from {url} was cut short ({error}); try again later"
        ) from None


def _each_within(timeout: float, chunks: Iterator[bytes]) -> Iterator[bytes]:
    while True:
        with deadline(timeout):
            chunk = next(chunks, None)
        if chunk is None:
            return
        yield chunk


def _decoded(answer: httpx.Response, url: str) -> Iterator[bytes]:
    encoding = answer.headers.get("content-encoding", "").lower()
    if encoding not in ("", "identity", "gzip", "x-gzip", "deflate"):
        raise InfraError(f"{url} is compressed as {encoding!r}, which we did not ask for; tell the site")
    return answer.iter_raw() if encoding in ("", "identity") else _inflated(answer.iter_raw())


def _read_body(answer: httpx.Response, url: str, max_bytes: int) -> bytes:
    body = bytearray()
    for chunk in _decoded(answer, url):
        body += chunk
        if max(len(body), answer.num_bytes_downloaded) > max_bytes:
            raise InfraError(
                f"{url} is larger than {max_bytes / MEGABYTE:g} MB; if it should be, raise `max_megabytes`"
            )
    return bytes(body)


def _inflated(chunks: Iterator[bytes]) -> Iterator[bytes]:
    """httpx inflates a whole chunk before it can be counted, and overlooks a stream that stops early."""
    inflater = None
    for chunk in chunks:
        while chunk:
            if inflater is None or inflater.eof:
                inflater = zlib.decompressobj(_GZIP_OR_ZLIB)
            yield inflater.decompress(chunk, MEGABYTE)
            chunk = inflater.unused_data if inflater.eof else inflater.unconsumed_tail
    if inflater:
        yield inflater.flush()
        if not inflater.eof:
            raise zlib.error("the compressed stream does not end")
