"""Refuses, and notes, every look-up and connection in this process that is not for loopback."""

import ipaddress
import sys
from contextlib import contextmanager

_watches = []


def is_loopback(host):
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return host in (None, "", "localhost") or host.endswith(".localhost")
    return address.is_loopback or address.is_unspecified


def check(event, arguments):
    if not _watches:
        return
    if event in ("socket.getaddrinfo", "socket.gethostbyname"):
        host = arguments[0].decode() if isinstance(arguments[0], bytes) else arguments[0]
    elif event in ("socket.connect", "socket.sendto") and isinstance(arguments[1], tuple):
        host = arguments[1][0]
    else:
        return
    if not is_loopback(host):
        _watches[-1].append(host)
        raise OSError(f"tests may not reach {host}")


@contextmanager
def guarded_network():
    _watches.append([])
    try:
        yield _watches[-1]
    finally:
        _watches.pop()


sys.addaudithook(check)
