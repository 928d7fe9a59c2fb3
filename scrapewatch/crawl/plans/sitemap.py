"""A whole shop. Its sitemaps say which pages there are, and only a product's own page says that it is gone."""

import math
from collections.abc import Iterator
from functools import partial

from scrapewatch.crawl.run import SourceRun
from scrapewatch.crawl.shop_pages import ShopPageReader
from scrapewatch.crawl.sitemaps import ShopSitemaps, is_wanted
from scrapewatch.diff.items import SpotCheck
from scrapewatch.model.endings import Ending
from scrapewatch.model.errors import DriftError
from scrapewatch.model.urls import path_of
from scrapewatch.model.values import from_json
from scrapewatch.model.visits import PageRecord, Visit
from scrapewatch.model.web import Request
from scrapewatch.model.wording import counted
from scrapewatch.paging.shop_queue import ShopPage, is_worth_keeping, queue_of
from scrapewatch.sources.sitemap import SitemapSettings

_ASKED_FOR_EACH_PRODUCT = 10
"""How far `pages.first`, which counts products here, lets a trial search for them."""
_FILES = (".pdf", ".jpg", ".jpeg", ".png", ".gif", ".webp", ".svg", ".mp4", ".zip")


def collect_shop(run: SourceRun) -> None:
    _ShopRun(run, run.source.sitemap or SitemapSettings()).collect()


class _ShopRun:
    def __init__(self, run: SourceRun, settings: SitemapSettings) -> None:
        self._run = run
        self._settings = settings
        self._now = round(run.context.now.timestamp())
        self._sitemaps = ShopSitemaps(run, settings)
        self._visits = {visit.address: visit for visit in run.past.visits() if visit.record}
        stored = run.past.items() if run.known.has_same_keys else ()
        self._items = {str(from_json(item.key)["url"]): item.key for item in stored if item.state != "gone"}
        # What is left of the time is for a slow last page, and for fetching steep price falls again.
        seconds = run.source.max_minutes * 60
        self._spare_seconds = max(seconds / 10, min(seconds / 2, 120))

    def collect(self) -> None:
        run = self._run
        self._sitemaps.read()
        pages = list(self._pages())
        queue = queue_of(pages, self._now)
        first = run.source.pages.first or math.inf
        chosen = queue[: int(min(self._settings.max_pages, first * _ASKED_FOR_EACH_PRODUCT))]
        reader = ShopPageReader(run, pages, len(chosen), are_all_listed=not self._sitemaps.failures)
        seconds_left = [run.visitor.session.seconds_left()]
        for page in chosen:
            reader.check(page)
            seconds_left.append(run.visitor.session.seconds_left())
            if run.check.pages >= first or seconds_left[-1] < self._spare_seconds:
                break
        asked = chosen[: len(seconds_left) - 1]
        if not (self._items or run.check.pages):
            raise self._no_products(asked)
        run.check.complete = len(asked) == len(queue)
        run.collected.endings.append(Ending(self._ending()))
        run.check.notes += self._new_rests(asked)
        if asked and not (run.past.shape and run.check.complete):
            run.check.notes.append(self._forecast(pages, seconds_left))
        left_out = {key for url, key in self._items.items() if not is_wanted(self._settings, url)}
        gone, unreported = frozenset(reader.gone | left_out), frozenset(reader.unreported | left_out)
        run.findings.spot_check = SpotCheck(gone, unreported)
        self._remember(pages, reader.gone)

    def _pages(self) -> Iterator[ShopPage]:
        listed, doubted = self._sitemaps.pages, self._run.past.withheld
        for url in listed | dict.fromkeys(filter(partial(is_wanted, self._settings), self._items)):
            key, entry = self._items.get(url), listed.get(url)
            if not key and not self._may_be_a_product(url):
                continue
            visit = self._visits.get(self._address(url))
            record = (visit and visit.record) or PageRecord(
                backlog=bool(entry and entry.is_backlog and not key)
            )
            if entry:
                record = record.changed(listed=self._now)
            yield ShopPage(url, record, entry.url if entry else None, key, key in doubted)

    def _may_be_a_product(self, url: str) -> bool:
        path = path_of(url).lower()
        return (
            bool(path or "?" in url) and not path.endswith(_FILES) and self._run.visitor.session.allows(url)
        )

    def _address(self, url: str) -> str:
        return self._run.reader.address(Request(url))

    def _remember(self, pages: list[ShopPage], gone: set[str]) -> None:
        """Also the pages that were not asked for. None has a place in a walk."""
        stage = self._run.stage
        for page in pages:
            address = self._address(page.url)
            earlier = self._visits.pop(address, None)
            if page.sitemap or page.key not in gone:
                visit = stage.visit(address) or earlier or Visit(address)
                stage.remember(visit.changed(position=None, url=None, record=page.record))
        for visit in self._visits.values():
            if visit.record and is_worth_keeping(visit.record, self._now):
                stage.remember(visit)

    def _ending(self) -> str:
        if self._run.check.complete:
            return "all pages that were due were asked for"
        if first := self._run.source.pages.first:
            return f"`pages.first` is {first}"
        return "`sitemap.max_pages` or `max_minutes` was reached"

    def _new_rests(self, asked: list[ShopPage]) -> Iterator[str]:
        resting = (page for page in asked if not page.key and page.record.due > self._now)
        if urls := [page.url for page in resting if page.record.misses == 1]:
            yield (
                f"{counted(len(urls), 'page')} showed no product, such as {urls[0]}. "
                "Such pages are asked for again after a week, and then every four weeks."
            )

    def _forecast(self, pages: list[ShopPage], seconds_left: list[float]) -> str:
        """`seconds_left` is of before the first page, and of after each."""
        # The first page also pays for starting the reader.
        timed = seconds_left[1:] if seconds_left[2:] else seconds_left
        pace = (timed[0] - timed[-1]) / (len(timed) - 1)
        active = sum(bool(page.key or page.record.due <= self._now) for page in pages)
        in_time = math.ceil((seconds_left[0] - self._spare_seconds) / pace) if pace else active
        a_run = max(min(active, self._settings.max_pages, in_time), 1)
        minutes = a_run * pace / 60
        time = f"about {counted(round(minutes), 'minute')}" if minutes >= 1 else "under a minute"
        start = f"The shop has {counted(active, 'page')} that may show a product."
        if a_run >= active:
            return f"{start} A run asks for all of them, in {time}."
        limit = "sitemap.max_pages" if a_run == self._settings.max_pages else "max_minutes"
        return (
            f"{start} A run asks for {a_run:,} of them, in {time}, so each is checked once in "
            f"{math.ceil(active / a_run)} runs; `{limit}` sets that."
        )

    def _no_products(self, asked: list[ShopPage]) -> DriftError:
        if not asked:
            return DriftError(
                "the sitemaps list no page that may show a product and that robots.txt allows",
                "check `[sitemap]`, or ask the site's owner",
            )
        return DriftError(
            f"found no product on the {counted(len(asked), 'page')} that we asked for, such as {asked[0].url}",
            'name the products\' addresses in `sitemap.only`, try `door = "browser"`, or write a recipe in `[[shops]]`',
        )
