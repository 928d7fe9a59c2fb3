"""One source's requests: within robots.txt, its own hosts and its time, with its own cookies."""

import math
import re
import threading
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from http.cookiejar import CookieJar

from scrapewatch.fetch import statuses
from scrapewatch.fetch.compression import MEGABYTE
from scrapewatch.fetch.hosts import Hosts
from scrapewatch.fetch.pacing import RETRY_BUDGET, OutOfTimeError, Pace
from scrapewatch.fetch.redirects import follow, link_onwards
from scrapewatch.fetch.retries import with_retries
from scrapewatch.fetch.transport import BrokenConnectionError
from scrapewatch.model.errors import DriftError, InfraError, TimedOutError
from scrapewatch.model.urls import host_of, is_loopback, is_web_url, origin_of
from scrapewatch.model.web import Request, Response, Traffic
from scrapewatch.model.wording import quoted

DEFAULT_DELAY = 0.5
MOST_REFUSALS = 5
"""A host that refuses this many pages in a row is not asked for another."""
_DEFAULT_MAX_BYTES = 20 * MEGABYTE

Verify = Callable[[Response], None]
"""Looks at a successful answer, and raises `BrokenConnectionError` to have it fetched again."""


@dataclass(frozen=True)
class RequestPolicy:
    """How one session behaves. Nothing here can switch robots.txt off."""

    delay: float | None = None
    """Default: half a second, and none on loopback."""
    timeout: float = 30
    retries: int = 2
    max_bytes: int = _DEFAULT_MAX_BYTES
    max_minutes: float = math.inf
    """For the whole session."""
    patience: float = RETRY_BUDGET
    """The longest that we wait for our turn at a host."""
    hosts: frozenset[str] | None = None
    """Where links and redirects may lead. Default: anywhere."""
    headers: Mapping[str, Mapping[str, str]] = field(default_factory=dict, repr=False)
    """By origin, since they may hold a token."""
    proxy: str | None = field(default=None, repr=False)

    def delay_for(self, url: str) -> float:
        if self.delay is not None:
            return self.delay
        return 0 if is_loopback(url) else DEFAULT_DELAY

    def is_own(self, url: str) -> bool:
        if not is_web_url(url):
            return False
        bare = host_of(url).removeprefix("www.")
        return self.hosts is None or bare in self.hosts or f"www.{bare}" in self.hosts

    def is_same_site(self, url: str) -> bool:
        """One of the own hosts, on any port, or a subdomain of one."""
        if not is_web_url(url):
            return False
        name = f".{_name_of(host_of(url))}"
        return self.hosts is None or any(name.endswith(f".{_name_of(host)}") for host in self.hosts)


def _name_of(host: str) -> str:
    return re.sub(r"^www\.|:\d+$", "", host)


class Session:
    def __init__(self, hosts: Hosts, policy: RequestPolicy) -> None:
        self.hosts = hosts
        self.clock = hosts.clock
        self.policy = policy
        self.traffic = Traffic()
        self.cookies = CookieJar()
        self._ends = self.clock.monotonic() + policy.max_minutes * 60
        self._refusals: Counter[str] = Counter()
        self._counting = threading.Lock()

    def fetch(self, request: Request | str, verify: Verify | None = None) -> Response:
        """The page, after any redirects. Every status but 2xx and 304 raises its failure."""
        request = Request(request) if isinstance(request, str) else request
        return self._successful(follow(request, partial(self.page, verify=verify)))

    def submit(self, form: Request) -> Response:
        """Like `fetch`, but sent once: repeating a password can lock the account."""
        return self._successful(follow(form, partial(self.page, retry=False), is_form=True))

    def page(self, request: Request, verify: Verify | None = None, retry: bool = True) -> Response:
        """Like `resource`, but only on the source's own hosts, and only while they do not refuse us."""
        self._require_own(request.url)
        host = host_of(request.url)
        refusals = self._refusals[host]
        self.seconds_left()
        if refusals >= MOST_REFUSALS:
            raise InfraError(
                f"{host} refused {refusals} pages in a row, so it was not asked for more",
                "try again later with a longer `delay`, or ask the site's owner",
            )
        try:
            response = self.resource(request, verify, retry and not refusals)
        except (BrokenConnectionError, TimedOutError):
            # A firewall refuses by dropping the connection.
            self._refusals[host] += 1
            raise
        self._refusals[host] = refusals + 1 if statuses.is_refusal(response.status) else 0
        return response

    def resource(self, request: Request, verify: Verify | None = None, retry: bool = True) -> Response:
        """One request, if robots.txt allows it. No redirect is followed, and no status raises."""
        crawl_delay = self.hosts.robots(request.url).delay_before(request.url, self._download_robots)
        if own_headers := self.policy.headers.get(origin_of(request.url)):
            request = replace(request, headers={**request.headers, **own_headers})
        return self._retried(request, self.policy.max_bytes, crawl_delay, verify, retry)

    def sitemaps(self, url: str) -> list[str]:
        """Those that the robots.txt of this address names."""
        return list(self.hosts.robots(url).rules(self._download_robots).parsed.sitemaps)

    def allows(self, url: str) -> bool:
        return self.hosts.robots(url).rules(self._download_robots).allows(url)

    def seconds_left(self) -> float:
        """Of `max_minutes`. Raises when there are none."""
        left = self._ends - self.clock.monotonic()
        if left <= 0:
            raise OutOfTimeError(
                f"the source took longer than {self.policy.max_minutes:g} minutes",
                "if it needs that long, raise `max_minutes`",
            )
        return left

    def _successful(self, response: Response) -> Response:
        if response.status >= 300 and response.status != statuses.NOT_MODIFIED:
            raise statuses.failure_for(response, self.clock.now())
        return response

    def _require_own(self, url: str) -> None:
        if not is_web_url(url):
            raise DriftError(f"a link or redirect leads to {quoted(url)}, which is not a web address")
        if not self.policy.is_own(url):
            raise DriftError(
                f"a link or redirect leads off the source's hosts, to {url}",
                f'if that is right, add "{host_of(url)}" to `hosts`',
            )

    def _download_robots(self, url: str) -> Response:
        def send(request: Request) -> Response:
            # robots.txt is text. A page in its place that refreshes to the front page is no redirect.
            response = self._retried(request, _DEFAULT_MAX_BYTES)
            return replace(response, headers={"content-type": ""}) if response.status == 200 else response

        return follow(Request(url), send)

    def _retried(
        self,
        request: Request,
        max_bytes: int,
        crawl_delay: float = 0,
        verify: Verify | None = None,
        retry: bool = True,
    ) -> Response:
        pace = self.hosts.pace(request.url)

        def attempt(tries: int) -> Response:
            self._count(retries=tries > 0)
            response = self._send(request, max_bytes, pace, crawl_delay)
            if verify and response.status == 200 and not link_onwards(response):
                verify(response)
            return response

        return with_retries(attempt, pace, self.policy.retries if retry else 0)

    def _send(self, request: Request, max_bytes: int, pace: Pace, crawl_delay: float) -> Response:
        if self.hosts.is_closed:
            raise InfraError("the run was interrupted")
        self.seconds_left()
        policy = self.policy
        delay = max(policy.delay_for(request.url), crawl_delay)
        with pace.turn(delay, max(policy.patience, delay)):
            timeout = min(policy.timeout, self.seconds_left())
            self._count(requests=1)
            try:
                response = self.hosts.transport.send(request, timeout, max_bytes, self.cookies, policy.proxy)
            except TimedOutError:
                self.seconds_left()
                raise
            if wait := statuses.retry_after(response, self.clock.now()):
                pace.obey(wait)
        self._count(size=response.size)
        return response

    def _count(self, requests: int = 0, retries: int = 0, size: int = 0) -> None:
        with self._counting:
            self.traffic.requests += requests
            self.traffic.retries += retries
            self.traffic.bytes += size
