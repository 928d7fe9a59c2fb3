"""robots.txt as RFC 9309 has it, read once per origin."""

import math
import re
import threading
from collections.abc import Callable
from dataclasses import dataclass

from protego import Protego

from scrapewatch.fetch.network import PrivateAddressError
from scrapewatch.fetch.pacing import RETRY_BUDGET, OutOfTimeError, StayAwayError
from scrapewatch.fetch.statuses import NO_ROBOTS_FILE, WHOLE_PAGE
from scrapewatch.fetch.transport import ProxyError
from scrapewatch.model.clock import Clock
from scrapewatch.model.errors import FailureError, InfraError
from scrapewatch.model.urls import as_sent
from scrapewatch.model.web import Response

ROBOT_NAME = "scrapewatch"
_BYTES_READ = 512 * 1024
_KEEP_RULES = 24 * 3600
_KEEP_FAILURE = 600
_USER_AGENT = re.compile(r"\s*user[- ]?agent[\s:]+(\*(?=[\s#]|$)|\*?[a-z_-]*)", re.IGNORECASE)


class ForbiddenByRobotsError(InfraError):
    pass


@dataclass(frozen=True)
class Rules:
    parsed: Protego

    @classmethod
    def of(cls, body: bytes) -> "Rules":
        lines = body[:_BYTES_READ].decode("utf-8-sig", errors="replace").splitlines()
        # Half a rule, such as `Allow: /`, would say something else than the whole.
        whole_lines = lines[:-1] if len(body) > _BYTES_READ else lines
        return cls(Protego.parse("\n".join(map(_with_plain_agent, whole_lines))))

    def allows(self, url: str) -> bool:
        return self.parsed.can_fetch(as_sent(url), ROBOT_NAME)

    @property
    def crawl_delay(self) -> float:
        return self.parsed.crawl_delay(ROBOT_NAME) or 0


def _with_plain_agent(line: str) -> str:
    """A group is ours by the whole name before any version. Protego would miss `name/1.0`, and take `na`."""
    if not (found := _USER_AGENT.match(line)):
        return line
    name = found[1] if found[1] == "*" else found[1].lstrip("*").lower()
    return f"user-agent: {name if name in ('*', ROBOT_NAME) else 'another'}"


class Robots:
    """One origin's rules, or the reason why they could not be read."""

    def __init__(self, origin: str, clock: Clock) -> None:
        self._url = f"{origin}/robots.txt"
        self._clock = clock
        self._lock = threading.Lock()
        self._known: Rules | FailureError = InfraError("")
        self._expires = -math.inf

    def delay_before(self, url: str, download: Callable[[str], Response]) -> float:
        """The Crawl-delay that applies to `url`. Raises if we may not ask for it at all."""
        rules = self.rules(download)
        if not rules.allows(url):
            raise ForbiddenByRobotsError(
                f"{self._url} forbids {url}", "ask the site's owner, or leave it out"
            )
        if rules.crawl_delay > RETRY_BUDGET:
            raise ForbiddenByRobotsError(
                f"{self._url} asks for {rules.crawl_delay:g} s between requests, "
                f"and we wait {RETRY_BUDGET:g} s at most",
                "ask the site's owner",
            )
        return rules.crawl_delay

    def rules(self, download: Callable[[str], Response]) -> Rules:
        with self._lock:
            if self._clock.monotonic() >= self._expires:
                self._known = self._read(download)
                lifetime = _KEEP_RULES if isinstance(self._known, Rules) else _KEEP_FAILURE
                self._expires = self._clock.monotonic() + lifetime
            if isinstance(self._known, FailureError):
                raise InfraError(
                    f"robots.txt could not be read, which forbids everything: {self._known.cause}",
                    self._known.advice,
                )
            return self._known

    def _read(self, download: Callable[[str], Response]) -> Rules | FailureError:
        try:
            response = download(self._url)
        except (PrivateAddressError, StayAwayError, OutOfTimeError, ProxyError):
            # These say nothing about the file.
            raise
        except FailureError as error:
            return error
        if response.status in WHOLE_PAGE:
            return Rules.of(response.body)
        if response.status in NO_ROBOTS_FILE:
            return Rules.of(b"")
        return InfraError(f"{self._url} answered {response.status}", "try again later")
