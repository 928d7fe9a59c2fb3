"""Sockets that keep to an overall deadline, and connect only to addresses that we have checked."""

import ipaddress
import socket
import ssl
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any

import httpcore

from scrapewatch.model.errors import InfraError

_deadline: ContextVar[float] = ContextVar("deadline")
_NAT64 = ipaddress.ip_network("64:ff9b::/96")


class PrivateAddressError(InfraError):
    """A URL leads to an address that is not on the public internet."""


def resolve_by_dns(host: str, port: int) -> list[str]:
    found = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
    return list(dict.fromkeys(str(address[0]) for *_, address in found))


def is_public(address: str) -> bool:
    ip = ipaddress.ip_address(address)
    if isinstance(ip, ipaddress.IPv6Address):
        translated = ipaddress.IPv4Address(ip.packed[-4:]) if ip in _NAT64 else None
        ip = ip.ipv4_mapped or ip.sixtofour or translated or ip
    return ip.is_global and not ip.is_multicast and not ip.is_reserved


@contextmanager
def deadline(seconds: float) -> Iterator[None]:
    """Bound all socket work in this block. A time-out per read would let a dripping answer go on for ever."""
    token = _deadline.set(time.monotonic() + seconds)
    try:
        yield
    finally:
        _deadline.reset(token)


def _time_left() -> float:
    left = _deadline.get() - time.monotonic()
    if left <= 0:
        raise httpcore.ReadTimeout
    return left


@dataclass(frozen=True)
class Network(httpcore.NetworkBackend):
    allow_private: bool = True
    resolve: Callable[[str, int], list[str]] = resolve_by_dns
    local_ports: Mapping[str, int] = field(default_factory=dict)
    """Made-up host names that stand for a port on loopback, so that their URLs are the same every night."""

    def connect_tcp(
        self,
        host: str,
        port: int,
        timeout: float | None = None,
        local_address: str | None = None,
        socket_options: Iterable[Any] | None = None,
    ) -> httpcore.NetworkStream:
        addresses = self.addresses_of(host, port)
        port = self.local_ports.get(host, port)
        for tried, address in enumerate(addresses[:-1]):
            try:
                return _connect(address, port, _time_left() / (len(addresses) - tried))
            except (httpcore.ConnectError, httpcore.ConnectTimeout):
                continue
        return _connect(addresses[-1], port, _time_left())

    def addresses_of(self, host: str, port: int) -> list[str]:
        """We connect to these very addresses, so a name cannot change its meaning after the check."""
        try:
            addresses = ["127.0.0.1"] if host in self.local_ports else self.resolve(host, port)
        except (OSError, UnicodeError):
            addresses = []
        if not addresses:
            raise httpcore.ConnectError(f"the name {host} was not found in DNS")
        if not self.allow_private and not all(map(is_public, addresses)):
            raise PrivateAddressError(f"{host} is a private, loopback or link-local address")
        return addresses


def _connect(address: str, port: int, timeout: float) -> httpcore.NetworkStream:
    return _BoundedStream(httpcore.SyncBackend().connect_tcp(address, port, timeout))


class _BoundedStream(httpcore.NetworkStream):
    def __init__(self, stream: httpcore.NetworkStream) -> None:
        self._stream = stream

    def read(self, max_bytes: int, timeout: float | None = None) -> bytes:
        return self._stream.read(max_bytes, _time_left())

    def write(self, buffer: bytes, timeout: float | None = None) -> None:
        self._stream.write(buffer, _time_left())

    def close(self) -> None:
        self._stream.close()

    def start_tls(
        self, ssl_context: ssl.SSLContext, server_hostname: str | None = None, timeout: float | None = None
    ) -> httpcore.NetworkStream:
        return _BoundedStream(self._stream.start_tls(ssl_context, server_hostname, _time_left()))

    def get_extra_info(self, info: str) -> Any:
        return self._stream.get_extra_info(info)
