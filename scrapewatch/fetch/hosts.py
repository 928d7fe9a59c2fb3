"""What all sources share: the connections, each host's pace and each origin's robots.txt."""

import threading
from collections.abc import Mapping

from scrapewatch.fetch.network import Network
from scrapewatch.fetch.pacing import Pace
from scrapewatch.fetch.robots import Robots
from scrapewatch.fetch.transport import Transport
from scrapewatch.model.clock import Clock
from scrapewatch.model.urls import host_of, origin_of


class Hosts:
    """Thread-safe."""

    def __init__(self, user_agent: str, network: Network, clock: Clock) -> None:
        self.user_agent = user_agent
        self.clock = clock
        self.transport = Transport(network, user_agent)
        self.is_closed = False
        self._lock = threading.Lock()
        self._paces: dict[str, Pace] = {}
        self._robots: dict[str, Robots] = {}

    def close(self) -> None:
        """Crawls that are still under way end at their next request."""
        self.is_closed = True
        self.transport.close()

    def pace(self, url: str) -> Pace:
        return self._pace_of(host_of(url))

    def robots(self, url: str) -> Robots:
        origin = origin_of(url)
        with self._lock:
            if origin not in self._robots:
                self._robots[origin] = Robots(origin, self.clock)
            return self._robots[origin]

    def waits(self) -> dict[str, float]:
        """By host, the seconds that are left of its Retry-After."""
        with self._lock:
            return {host: pace.wait_asked for host, pace in self._paces.items() if pace.wait_asked}

    def obey(self, waits: Mapping[str, float]) -> None:
        """Takes over the `waits` of an earlier run."""
        for host, seconds in waits.items():
            self._pace_of(host).obey(seconds)

    def _pace_of(self, host: str) -> Pace:
        with self._lock:
            if host not in self._paces:
                self._paces[host] = Pace(host, self.clock)
            return self._paces[host]
