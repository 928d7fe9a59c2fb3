"""What one web process keeps in memory, and how routes reach it."""

import re
import threading
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Annotated, Generic, TypeVar

from fastapi import Depends, Request

from scrapewatch.tracker.actions import allowances, planning, reading
from scrapewatch.tracker.context import Tracker
from scrapewatch.tracker.rules.health import StoreHealth
from scrapewatch.tracker.rules.spans import MINUTE
from scrapewatch.tracker.storage import health

T = TypeVar("T")


class Recent(Generic[T]):
    """A costly answer, worked out at most once a minute however many ask."""

    def __init__(self, tracker: Tracker, work_out: Callable[[Tracker], T]) -> None:
        self._tracker = tracker
        self._work_out = work_out
        self._lock = threading.Lock()
        self._answer: tuple[float, T] | None = None

    def __call__(self) -> T:
        tracker = self._tracker
        with self._lock:
            if self._answer is None or tracker.now() >= self._answer[0]:
                answer = self._work_out(tracker)
                self._answer = tracker.now() + min(MINUTE, tracker.settings.min_interval), answer
            return self._answer[1]

    def forget(self) -> None:
        with self._lock:
            self._answer = None


class Site:
    def __init__(self, tracker: Tracker, public_url: str) -> None:
        self.tracker = tracker
        self.public_url = public_url.rstrip("/")
        self.drops = Recent(tracker, reading.biggest_drops)
        self.health = Recent(tracker, _health)
        # A chart is mostly Python, so threads only fight over the interpreter, unless they wait for a server.
        self.chart_threads = ThreadPoolExecutor(1 if tracker.database.file else 4)
        self.links: dict[str, str] = {}
        """More entries for the menu, by path."""
        self._lock = threading.Lock()
        self._views: Counter[int] = Counter()
        self._minute = 0.0
        self._requests: Counter[str] = Counter()

    def listing_linked_by(self, url: str) -> int | None:
        """If it is the address of a listing's page here."""
        here = re.escape(self.public_url.partition("://")[2])
        found = re.fullmatch(
            rf"(?:https?://)?{here}/listings/([0-9]{{1,15}})(?:[/?#].*)?", url, re.IGNORECASE
        )
        return int(found[1]) if found else None

    def count_view(self, listing_id: int) -> None:
        with self._lock:
            self._views[listing_id] += 1

    def save_views(self) -> None:
        with self._lock:
            views, self._views = self._views, Counter()
        planning.count_views(self.tracker, views)

    def admit(self, address: str) -> None:
        """The limit on what needs no account. It is kept in memory, so that a flood costs no writes."""
        minute, second = divmod(self.tracker.now(), MINUTE)
        most = self.tracker.settings.options.limits.requests_per_minute
        with self._lock:
            if minute != self._minute:
                self._minute, self._requests = minute, Counter()
            self._requests[address] += 1
            if self._requests[address] > most:
                raise allowances.too_many("requests in a minute", most, MINUTE - second)


def _health(tracker: Tracker) -> list[StoreHealth]:
    with tracker.database.read() as connection:
        return health.of_stores(connection, tracker.now())


def site_of(request: Request) -> Site:
    site: Site = request.app.state.site
    return site


def address_of(request: Request) -> str:
    return request.client.host if request.client else ""


async def admit(request: Request) -> None:
    site_of(request).admit(address_of(request))


async def _site(request: Request) -> Site:
    return site_of(request)


async def _tracker(request: Request) -> Tracker:
    return site_of(request).tracker


TheSite = Annotated[Site, Depends(_site)]
TheTracker = Annotated[Tracker, Depends(_tracker)]
