"""Pages that each hold one item: products and cells. A failed one costs only its item."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from http import HTTPStatus

from scrapewatch.crawl.pages import Parse
from scrapewatch.crawl.run import SourceRun
from scrapewatch.crawl.side_by_side import run_by_host
from scrapewatch.formats.rows import ParsedRow
from scrapewatch.history.stage import Staged
from scrapewatch.model.endings import Ending
from scrapewatch.model.errors import FailureError
from scrapewatch.model.web import Request
from scrapewatch.paging.base import FetchedPage


@dataclass(frozen=True)
class ItemPage:
    key: str
    request: Request
    parse: Parse
    look: Callable[[FetchedPage], FetchedPage] = lambda page: page
    """Is given the page once it is read, and may add to it or refuse it."""


class FailureBudget:
    """Lets a share of the pages fail, and then fails the run, so that a broken site is left in peace."""

    def __init__(self, run: SourceRun, pages: int, what: str) -> None:
        self._collected = run.collected
        self._allowed = run.source.expect.max_failed_pages.of(pages)
        self._is_alone = pages == 1
        self._described = f"of {pages:,} {what}"
        self._classes: Counter[type[FailureError]] = Counter()
        self._examples: dict[type[FailureError], FailureError] = {}

    def spend(self, key: str, url: str, error: FailureError) -> None:
        self._collected.name_errors(ParsedRow(errors={"": str(error)}, key=key), url)
        self._classes[type(error)] += 1
        self._examples.setdefault(type(error), error)
        if self._classes.total() > self._allowed:
            if self._is_alone:
                raise error
            ((kind, _),) = self._classes.most_common(1)
            example = self._examples[kind]
            raise kind(
                f"{self._classes.total():,} {self._described} failed, which is more than "
                f"`expect.max_failed_pages`: {example.cause}",
                example.advice,
                status=example.status if (example.status or 0) >= HTTPStatus.INTERNAL_SERVER_ERROR else None,
            )


def read_item_pages(run: SourceRun, pages: Sequence[ItemPage], what: str) -> None:
    source, reader, collected = run.source, run.reader, run.collected
    chosen = pages[: source.pages.first]
    collected.check.complete = len(chosen) == len(pages)
    budget = FailureBudget(run, len(chosen), what)

    def read(item: ItemPage) -> None:
        def fetch(afresh: bool = False) -> FetchedPage:
            return item.look(reader.read(item.request, item.parse, reader.awaited_rows, afresh))

        try:
            page = fetch()
        except FailureError as error:
            with collected.lock:
                budget.spend(item.key, item.request.url, error)
                collected.stage.add(Staged(item.key, "{}", readable=False))
        else:
            with collected.lock:
                collected.add(page, partial(fetch, afresh=True))

    run_by_host(source, ((item.request.url, partial(read, item)) for item in chosen))
    collected.endings.append(Ending(f"all {what} were asked for"))
