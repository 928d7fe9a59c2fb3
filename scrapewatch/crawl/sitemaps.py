"""Reading all of a shop's sitemaps."""

from collections import deque
from dataclasses import replace
from typing import NamedTuple

from scrapewatch.crawl.run import SourceRun
from scrapewatch.fetch import Session
from scrapewatch.fetch.robots import ForbiddenByRobotsError
from scrapewatch.fetch.statuses import may_pass
from scrapewatch.formats.fields import search
from scrapewatch.formats.sitemaps import LARGEST_SITEMAP, Sitemap, read_sitemap
from scrapewatch.model.errors import DriftError, FailureError
from scrapewatch.model.urls import host_of, is_web_url, origin_of, public_url
from scrapewatch.model.values import digest
from scrapewatch.model.visits import PageRecord, Visit
from scrapewatch.model.wording import counted
from scrapewatch.sources.sitemap import SitemapSettings

MAX_PAGES = 500_000
MAX_SITEMAPS = 50_000
_USUAL_PLACES = ("sitemap.xml", "sitemap_index.xml", "wp-sitemap.xml", "sitemap.xml.gz", "sitemap.txt")
_LASTING = (DriftError, ForbiddenByRobotsError)


class SitemapEntry(NamedTuple):
    url: str
    is_backlog: bool
    """Whether its pages were there before we could read them, and so are not new."""


def is_wanted(settings: SitemapSettings, url: str) -> bool:
    is_chosen = not settings.only or any(search(pattern, url) for pattern in settings.only)
    return is_chosen and not _is_skipped(settings, url)


def _is_skipped(settings: SitemapSettings, url: str) -> bool:
    return any(search(pattern, url) for pattern in settings.skip)


class ShopSitemaps:
    def __init__(self, run: SourceRun, settings: SitemapSettings) -> None:
        self._run = run
        self._settings = settings
        self._own = own = run.visitor.session
        self._start = run.visitor.start_request(run.source.start_urls[0]).url
        self._named = [*settings.urls] or list(filter(is_web_url, own.sitemaps(self._start)))
        # robots.txt may name a sitemap on another host, such as a CDN.
        hosts = frozenset([*(own.policy.hosts or ()), *map(host_of, self._named)])
        largest = max(own.policy.max_bytes, LARGEST_SITEMAP)
        self._session = Session(own.hosts, replace(own.policy, hosts=hosts, max_bytes=largest))
        self._session.traffic = own.traffic
        self._seen: set[str] = set()
        self._foreign: str | None = None
        self.pages: dict[str, SitemapEntry] = {}
        """By address, each page that the source wants, with the sitemap that lists it."""
        self.failures: dict[SitemapEntry, FailureError] = {}

    def read(self) -> None:
        """Raises unless some page is listed."""
        self._read_all(self._named)
        for place in () if self._settings.urls else _USUAL_PLACES:
            if self.pages or self._foreign or any(map(_may_pass, self.failures.values())):
                break
            self.failures.clear()
            self._read_all([f"{origin_of(self._start)}/{place}"])
        if not self.pages:
            raise self._failure()
        for entry, error in self.failures.items():
            self._run.stage.remember(Visit(digest(entry.url), record=PageRecord(backlog=entry.is_backlog)))
            self._run.check.notes.append(
                f"A sitemap could not be read, so new products may be missed: {error}"
            )

    def _read_all(self, urls: list[str]) -> None:
        waiting = deque(SitemapEntry(url, not self._run.known.has_same_scope) for url in urls)
        while waiting:
            url, is_backlog = waiting.popleft()
            if url in self._seen or _is_skipped(self._settings, url):
                continue
            self._seen.add(url)
            if len(self._seen) > MAX_SITEMAPS:
                raise DriftError(
                    f"the shop has more than {MAX_SITEMAPS:,} sitemaps", "choose some in `sitemap.urls`"
                )
            unread = self._run.past.visit(digest(url))
            entry = SitemapEntry(url, is_backlog or bool(unread and unread.record and unread.record.backlog))
            sitemap = self._fetch(entry)
            waiting += (entry._replace(url=inner) for inner in sitemap.sitemaps)
            self._add_pages(sitemap.pages, entry)

    def _fetch(self, entry: SitemapEntry) -> Sitemap:
        self._own.seconds_left()
        try:
            return read_sitemap(self._session.fetch(entry.url))
        except FailureError as error:
            self.failures[entry] = error
            return Sitemap([], [])

    def _add_pages(self, urls: list[str], entry: SitemapEntry) -> None:
        for url in map(public_url, urls):
            if not self._own.policy.is_own(url):
                self._foreign = url
            elif is_wanted(self._settings, url):
                self.pages.setdefault(url, entry)
        if len(self.pages) > MAX_PAGES:
            raise DriftError(
                f"the sitemaps list more than {counted(MAX_PAGES, 'page')}", "narrow them with `sitemap.only`"
            )

    def _failure(self) -> FailureError:
        if self._foreign:
            return DriftError(
                f"the sitemaps list pages of another host only, such as {self._foreign}",
                f'if that is right, add "{host_of(self._foreign)}" to `hosts`',
            )
        errors = sorted(self.failures.values(), key=_may_pass, reverse=True)
        if errors and (self._settings.urls or _may_pass(errors[0])):
            return errors[0]
        return DriftError(
            f"found no sitemap of {origin_of(self._start)} that lists a page that we may ask for",
            "check `[sitemap]`, where `urls` can name one; or add the shop's categories as listings",
        )


def _may_pass(error: FailureError) -> bool:
    """Whether the shop stumbled, as opposed to saying that this is no sitemap for us."""
    return may_pass(error.status) if error.status else not isinstance(error, _LASTING)
