"""Pages that each hold one item: products and cells. A failed one costs only its item."""

from collections import Counter
from collections.abc import Generator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass
from datetime import date
from functools import partial
from queue import SimpleQueue

from scrapewatch.crawl.harvest import Harvest
from scrapewatch.crawl.pages import Page, PageReader, Parse
from scrapewatch.crawl.requests import with_values
from scrapewatch.extract.cells import grid, sum_up
from scrapewatch.extract.keys import key_of
from scrapewatch.extract.rows import Listing, Reading
from scrapewatch.history.stage import Staged
from scrapewatch.model.errors import DriftError, FailureError
from scrapewatch.model.urls import host_of
from scrapewatch.model.values import Row
from scrapewatch.model.web import Request, Response
from scrapewatch.sources.source import Source

_HOSTS_AT_ONCE = 32


@dataclass(frozen=True)
class ItemPage:
    key: str
    request: Request
    parse: Parse


class Allowance:
    """Lets a share of the pages fail, and then fails the run, so that a broken site is left in peace."""

    def __init__(self, source: Source, harvest: Harvest, pages: int, what: str) -> None:
        self._harvest = harvest
        self._allowed = source.expect.max_failed_pages.of(pages)
        self._described = f"of {pages:,} {what}"
        self._classes: Counter[type[FailureError]] = Counter()
        self._examples: dict[type[FailureError], FailureError] = {}

    def spend(self, key: str, url: str, error: FailureError) -> None:
        self._harvest.name_errors(Reading(errors={"": str(error)}, key=key), url)
        self._classes[type(error)] += 1
        self._examples.setdefault(type(error), error)
        if self._classes.total() > self._allowed:
            ((kind, _),) = self._classes.most_common(1)
            raise kind(
                f"{self._classes.total():,} {self._described} failed, which is more than "
                f"`expect.max_failed_pages`: {self._examples[kind]}"
            )


def read_item_pages(
    source: Source, pages: Sequence[ItemPage], reader: PageReader, harvest: Harvest, what: str
) -> None:
    chosen = pages[: source.pages.first]
    harvest.check.complete = len(chosen) == len(pages)
    allowance = Allowance(source, harvest, len(chosen), what)
    with closing(_by_host(source, chosen, reader)) as results:
        for item, result in results:
            if isinstance(result, FailureError):
                allowance.spend(item.key, item.request.url, result)
                harvest.stage.add(Staged(item.key, "{}", readable=False))
            else:
                harvest.add(
                    result, partial(reader.read, item.request, item.parse, reader.awaited_rows, afresh=True)
                )
    harvest.endings.append(f"all {what} were asked for")


def cell_pages(source: Source, reader: PageReader, today: date) -> list[ItemPage]:
    def parse(cell: Row, response: Response) -> Listing:
        listing = reader.listing_of(response)
        if not listing.readings and not listing.says_empty:
            raise DriftError(
                f"{response.url} has no rows and does not say so; check `rows` and `expect.empty`"
            )
        return Listing([sum_up(source, cell, listing.readings)])

    start = reader.visitor.start_request(source.start_urls[0])
    return [
        ItemPage(key_of(cell, source.key_fields), with_values(start, cell), partial(parse, cell))
        for cell in grid(source.cells, today)
    ]


def _by_host(
    source: Source, pages: Sequence[ItemPage], reader: PageReader
) -> Generator[tuple[ItemPage, Page | FailureError], None, None]:
    """Hosts are read side by side; a browser or a login belongs to one thread."""
    hosts: dict[str, list[ItemPage]] = {}
    for page in pages:
        hosts.setdefault(host_of(page.request.url), []).append(page)
    if len(hosts) == 1 or source.door == "browser" or source.login:
        yield from ((page, _attempt(page, reader)) for page in pages)
        return
    results: SimpleQueue[tuple[ItemPage, Page | FailureError] | None] = SimpleQueue()

    def work(remaining: list[ItemPage]) -> None:
        try:
            for page in remaining:
                results.put((page, _attempt(page, reader)))
        finally:
            results.put(None)

    with ThreadPoolExecutor(_HOSTS_AT_ONCE) as pool:
        workers = [pool.submit(work, remaining) for remaining in hosts.values()]
        try:
            for _ in workers:
                yield from iter(results.get, None)
        finally:
            for remaining in hosts.values():
                remaining.clear()
    for worker in workers:
        worker.result()


def _attempt(item: ItemPage, reader: PageReader) -> Page | FailureError:
    try:
        return reader.read(item.request, item.parse, reader.awaited_rows)
    except FailureError as error:
        return error
