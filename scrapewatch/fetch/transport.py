"""One request and its answer, within a deadline and a size. The only module that speaks HTTP."""

import base64
import io
import os
import re
import ssl
import threading
import urllib.request
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from functools import cached_property, partial
from http.cookiejar import CookieJar
from types import SimpleNamespace
from typing import Any, BinaryIO
from urllib.parse import quote, unquote, urlsplit

import certifi
import httpcore
import socksio

from scrapewatch.fetch.compression import MEGABYTE, inflated
from scrapewatch.fetch.network import Network, deadline
from scrapewatch.model.errors import DriftError, InfraError, TimedOutError
from scrapewatch.model.urls import as_sent, host_of, is_web_url
from scrapewatch.model.web import Request, Response

# httpcore's work for each request grows with the square of a pool's connections, so hosts are spread over many.
_POOLS = 32
_INFLATED = ("gzip", "x-gzip", "deflate")
_NOT_ASKED_FOR = {"br", "zstd", "compress"}
_MOST_LAYERS = 4
_PROXY_WANTS_A_LOGIN = 407
_LONGEST_URL = 65_536
_CONTROL_CHARACTER = re.compile(r"[\x00-\x1f\x7f]")
_SAFE_IN_A_PATH = "!$%&'()*+,/:;=@[\\]^|"
_SAFE_IN_A_QUERY = _SAFE_IN_A_PATH + "?`{}"


class BrokenConnectionError(InfraError):
    """No answer, or only part of one. Another try may cure it."""


class OversizedError(InfraError):
    pass


class ProxyError(InfraError):
    """The proxy is at fault, which says nothing about the site."""


class Transport:
    def __init__(self, network: Network, user_agent: str) -> None:
        self._network = network
        self._headers = {"user-agent": user_agent, "accept-encoding": "gzip"}
        self._pools: dict[tuple[str | None, bool, int], httpcore.ConnectionPool] = {}
        self._lock = threading.Lock()

    def send(
        self, request: Request, timeout: float, max_bytes: int, jar: CookieJar, proxy: str | None = None
    ) -> Response:
        proxy = self._proxy_for(request.url, proxy)
        with (
            _translated(request.url, timeout, proxy),
            deadline(timeout),
            closing(self._handle(_with_cookies(request, jar), proxy)) as answer,
        ):
            head, raw = _head_of(request.url, answer), _Counted(answer.iter_stream(), request.url, max_bytes)
            if "set-cookie" in head.headers:
                _keep_cookies(request.url, answer, jar)
            # Joining the pieces would hold a large body twice.
            body = io.BytesIO()
            body.writelines(_decoded(head, raw, max_bytes))
        return Response(head.url, body.getvalue(), head.status, head.headers, raw.size)

    @contextmanager
    def stream(
        self, request: Request, timeout: float, max_bytes: int, proxy: str | None, upload: BinaryIO | None
    ) -> Iterator[tuple[Response, Iterator[bytes]]]:
        """For bodies too large to hold: the answer's head, and its body in pieces. `timeout` is for each."""
        proxy = self._proxy_for(request.url, proxy)
        with _translated(request.url, timeout, proxy):
            with deadline(timeout):
                answer = self._handle(request, proxy, upload)
            with closing(answer):
                head = _head_of(request.url, answer)
                raw = _Counted(_each_within(timeout, answer.iter_stream()), request.url, max_bytes)
                yield head, _decoded(head, raw, max_bytes)

    def close(self) -> None:
        for pool in list(self._pools.values()):
            pool.close()

    def _proxy_for(self, url: str, proxy: str | None) -> str | None:
        return proxy if proxy and urlsplit(url).hostname not in self._network.local_ports else None

    def _handle(
        self, request: Request, proxy: str | None, upload: BinaryIO | None = None
    ) -> httpcore.Response:
        target = _target_of(as_sent(request.url))
        headers = {"host": host_of(request.url), "accept": "*/*"} | _login_in(request.url)
        headers |= {name.lower(): value for name, value in request.headers.items()} | self._headers
        if upload:
            headers["content-length"] = str(os.fstat(upload.fileno()).st_size)
        elif request.body or request.method in ("POST", "PUT", "PATCH"):
            headers["content-length"] = str(len(request.body or b""))
        lines = [
            (name.title().encode(), value.encode(errors="surrogateescape")) for name, value in headers.items()
        ]
        content = iter(partial(upload.read, MEGABYTE), b"") if upload else request.body
        sent = httpcore.Request(request.method, target, headers=lines, content=content)
        answer = self._pool(target, proxy).handle_request(sent)
        if proxy and answer.status == _PROXY_WANTS_A_LOGIN:
            answer.close()
            raise httpcore.ProxyError("407 Proxy Authentication Required")
        return answer

    def _pool(self, url: httpcore.URL, proxy: str | None) -> httpcore.ConnectionPool:
        needs_tls = url.scheme == b"https" or (proxy or "").startswith("https:")
        key = (proxy, needs_tls, hash((url.host, url.port)) % _POOLS)
        with self._lock:
            if key not in self._pools:
                tls = self._tls if needs_tls else None
                self._pools[key] = httpcore.ConnectionPool(
                    ssl_context=tls,
                    proxy=_proxy_at(proxy, tls) if proxy else None,
                    network_backend=self._network,
                    max_connections=None,
                    max_keepalive_connections=6,
                    keepalive_expiry=4,
                )
            return self._pools[key]

    @cached_property
    def _tls(self) -> ssl.SSLContext:
        """Made once, and only when needed: reading the certificates takes as long as fifty requests."""
        if file := os.environ.get("SSL_CERT_FILE"):
            return ssl.create_default_context(cafile=file)
        if folder := os.environ.get("SSL_CERT_DIR"):
            return ssl.create_default_context(capath=folder)
        return ssl.create_default_context(cafile=certifi.where())


def _target_of(url: str) -> httpcore.URL:
    """With what a browser would percent-encode so encoded."""
    if len(url) > _LONGEST_URL or _CONTROL_CHARACTER.search(url) or not is_web_url(url):
        raise httpcore.UnsupportedProtocol
    parts = urlsplit(url)
    target = quote(parts.path or "/", _SAFE_IN_A_PATH)
    if "?" in url.partition("#")[0]:
        target += f"?{quote(parts.query, _SAFE_IN_A_QUERY)}"
    host = (parts.hostname or "").encode("ascii")
    return httpcore.URL(scheme=parts.scheme, host=host, port=parts.port, target=target)


def _login_in(url: str) -> dict[str, str]:
    """The header for `https://user:password@host/`."""
    parts = urlsplit(url)
    if not (parts.username or parts.password):
        return {}
    login = unquote(f"{parts.username or ''}:{parts.password or ''}")
    return {"authorization": f"Basic {base64.b64encode(login.encode()).decode()}"}


def _proxy_at(url: str, tls: ssl.SSLContext | None) -> httpcore.Proxy:
    parts = urlsplit(url)
    login = (unquote(parts.username or "").encode(), unquote(parts.password or "").encode())
    return httpcore.Proxy(
        f"{parts.scheme}://{host_of(url)}",
        auth=login if parts.username else None,
        ssl_context=tls if parts.scheme == "https" else None,
    )


@contextmanager
def _translated(url: str, timeout: float, proxy: str | None) -> Iterator[None]:
    way = f" through the proxy {host_of(proxy)}" if proxy else ""
    try:
        yield
    except (httpcore.UnsupportedProtocol, UnicodeError):
        raise DriftError(f"{url} is not an address that can be requested", "check the link") from None
    except httpcore.LocalProtocolError:
        raise InfraError(f"the request for {url} has a header that HTTP does not allow") from None
    except httpcore.ProxyError as error:
        raise ProxyError(f"{url} was refused{way} ({error})", "check `proxy` and its password") from None
    except httpcore.TimeoutException:
        raise TimedOutError(
            f"{url} did not answer in full within {timeout:g} s{way}",
            "if the site is just slow, raise `timeout`",
        ) from None
    except httpcore.ConnectError as error:
        raise BrokenConnectionError(
            f"could not connect to {url}{way}: {error}",
            f"check {'`proxy`' if proxy else 'the address'} and the network",
        ) from None
    except (httpcore.NetworkError, httpcore.ProtocolError, socksio.ProtocolError, zlib.error) as error:
        raise BrokenConnectionError(
            f"the answer from {url}{way} was cut short ({error})", "try again later"
        ) from None


def _head_of(url: str, answer: httpcore.Response) -> Response:
    headers: dict[str, str] = {}
    for raw_name, raw_value in answer.headers:
        name = raw_name.decode("latin-1").lower()
        try:
            value = raw_value.decode()
        except UnicodeDecodeError:
            value = raw_value.decode("latin-1")
        separator = "\n" if name == "set-cookie" else ", "
        headers[name] = f"{headers[name]}{separator}{value}" if name in headers else value
    return Response(url, b"", answer.status, headers)


def _with_cookies(request: Request, jar: CookieJar) -> Request:
    """The browser sends its own cookies. A source's `cookie` header goes as it is written, too."""
    if not jar or any(name.lower() == "cookie" for name in request.headers):
        return request
    asked = urllib.request.Request(as_sent(request.url))
    jar.add_cookie_header(asked)
    cookies = asked.get_header("Cookie")
    return replace(request, headers={**request.headers, "cookie": cookies}) if cookies else request


def _keep_cookies(url: str, answer: httpcore.Response, jar: CookieJar) -> None:
    """A cookie goes back as the bytes that came, whatever their encoding."""
    values = [value for name, value in answer.headers if name.lower() == b"set-cookie"]
    lines = [value.decode(errors="surrogateescape") for value in values]
    headers = SimpleNamespace(get_all=lambda name, default: lines if name == "Set-Cookie" else default)
    like_urllib: Any = SimpleNamespace(info=lambda: headers)
    jar.extract_cookies(like_urllib, urllib.request.Request(as_sent(url)))


class _Counted(Iterator[bytes]):
    def __init__(self, chunks: Iterator[bytes], url: str, max_bytes: int) -> None:
        self._chunks = chunks
        self._url = url
        self._max_bytes = max_bytes
        self.size = 0

    def __next__(self) -> bytes:
        chunk = next(self._chunks)
        self.size += len(chunk)
        if self.size > self._max_bytes:
            raise OversizedError(
                f"{self._url} is larger than {self._max_bytes / MEGABYTE:g} MB",
                "if it should be, raise `max_megabytes`",
            )
        return chunk


def _each_within(timeout: float, chunks: Iterator[bytes]) -> Iterator[bytes]:
    while True:
        with deadline(timeout):
            chunk = next(chunks, None)
        if chunk is None:
            return
        yield chunk


def _decoded(head: Response, chunks: Iterator[bytes], max_bytes: int) -> Iterator[bytes]:
    """A label that names no compression, such as `utf-8` or `none`, is passed over."""
    encoding = head.headers.get("content-encoding", "")
    labels = encoding.lower().replace(",", " ").split()
    if _NOT_ASKED_FOR.intersection(labels) or len(labels) > _MOST_LAYERS:
        raise InfraError(
            f"{head.url} is compressed as {encoding!r}, which we did not ask for", "tell the site"
        )
    for label in reversed(labels):
        if label in _INFLATED:
            chunks = _Counted(inflated(chunks, label), head.url, max_bytes)
    return chunks
