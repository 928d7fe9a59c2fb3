"""The client of one run, which gives each source its session."""

from collections.abc import Mapping
from http.cookiejar import CookieJar
from importlib.metadata import version
from typing import Self
from urllib.parse import quote

from scrapewatch.fetch.compression import MEGABYTE
from scrapewatch.fetch.hosts import Hosts
from scrapewatch.fetch.network import Network
from scrapewatch.fetch.robots import ROBOT_NAME
from scrapewatch.fetch.session import RequestPolicy, Session
from scrapewatch.model.clock import Clock
from scrapewatch.model.urls import is_loopback
from scrapewatch.model.web import Request

_DELIVERY_TIMEOUT = 15


def user_agent(contact: str | None) -> str:
    name = f"{ROBOT_NAME}/{version('scrapewatch')}"
    return f"{name} (+{quote(contact, safe=':/?&=#@%+')})" if contact else name


class Client(Hosts):
    def __init__(
        self,
        contact: str | None = None,
        network: Network | None = None,
        clock: Clock | None = None,
        proxy: str | None = None,
    ) -> None:
        """`proxy` is the project's. A session with a policy of its own names its own."""
        super().__init__(user_agent(contact), network or Network(), clock or Clock())
        self._proxy = proxy

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def session(self, policy: RequestPolicy | None = None) -> Session:
        return Session(self, policy or RequestPolicy(proxy=self._proxy))

    def post(self, url: str, body: bytes, headers: Mapping[str, str]) -> int:
        """Deliver to an endpoint that expects us, such as a webhook: once, and following no redirect."""
        request = Request(url, "POST", body, headers)
        return self.transport.send(
            request, _DELIVERY_TIMEOUT, MEGABYTE, CookieJar(), self.proxy_for(url)
        ).status

    def proxy_for(self, url: str) -> str | None:
        """For the project's own endpoints. A proxy elsewhere could not reach one on this machine."""
        return self._proxy if self._proxy and (is_loopback(self._proxy) or not is_loopback(url)) else None
