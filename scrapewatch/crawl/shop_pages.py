"""Asking for one page of a whole shop, which may show a known product, a new one, or none."""

from collections.abc import Sequence
from functools import partial
from http import HTTPStatus

from scrapewatch.crawl.item_pages import FailureBudget
from scrapewatch.crawl.pages import raise_for_obstacle
from scrapewatch.crawl.product_pages import read_product
from scrapewatch.crawl.run import SourceRun
from scrapewatch.fetch.robots import ForbiddenByRobotsError
from scrapewatch.fetch.statuses import GONE, NO_SUCH_PAGE, WHOLE_PAGE
from scrapewatch.formats import format_with_fields
from scrapewatch.formats.keys import key_of
from scrapewatch.formats.obstacles import obstacle_in
from scrapewatch.formats.rows import ParsedPage, ParsedRow
from scrapewatch.history.stage import Staged
from scrapewatch.model.errors import DriftError, FailureError, InfraError
from scrapewatch.model.values import digest
from scrapewatch.model.visits import PageRecord
from scrapewatch.model.web import Request, Response
from scrapewatch.paging.base import FetchedPage
from scrapewatch.paging.shop_queue import ShopPage, after_failure, after_no_product
from scrapewatch.reading.urls import own_query, page_of

_FORGIVEN_FAILURES = 3
"""Of pages that are not known as products: a contact form can look like a CAPTCHA, and must not fail a small shop."""


def _place_of(url: str) -> str:
    """The same for all spellings of one page's address. Histories store it, so it must not change."""
    return digest(page_of(url), own_query(url))


def _says_no_product(error: FailureError) -> bool:
    if error.status:
        return error.status in NO_SUCH_PAGE or error.status == HTTPStatus.UNAUTHORIZED
    return isinstance(error, DriftError | ForbiddenByRobotsError)


def _require_whole_page(response: Response) -> None:
    if response.status not in WHOLE_PAGE:
        raise InfraError(
            f"{response.url} answered {response.status} and showed no product", "try again later"
        )


class ShopPageReader:
    def __init__(self, run: SourceRun, pages: Sequence[ShopPage], to_ask: int, are_all_listed: bool) -> None:
        self._run = run
        self._now = round(run.context.now.timestamp())
        self._are_all_listed = are_all_listed
        self._budget = FailureBudget(run, to_ask, "pages")
        self._failures_of_others = 0
        shape, before = run.findings.shape, run.past.shape
        self._reading = digest(shape.reading, shape.reader)
        self._unedited = {digest(shape.reading, reader) for reader in range(shape.reader + 1)}
        """This definition under every version. What an upgrade reads otherwise, the row's digest tells."""
        self._is_edited_tonight = not before or before.reading != shape.reading
        self._listed = {_place_of(page.url) for page in pages if page.sitemap}
        self._taken = {
            place for page in pages if page.key for place in (_place_of(page.url), page.record.landing)
        }
        """The pages that items stand for. No second item may."""
        self.gone: set[str] = set()
        self.unreported: set[str] = set()

    def check(self, page: ShopPage) -> None:
        """Stages its product, and brings its record up to date."""
        page.record = self._check_item(page, page.key) if page.key else self._check_other(page)

    def _check_item(self, page: ShopPage, key: str) -> PageRecord:
        is_read_alike = page.record.reading == self._reading
        try:
            fetched = self._read(page, afresh=not is_read_alike)
        except FailureError as error:
            if self._is_gone(page, error):
                self.gone.add(key)
                return after_no_product(page.record.changed(misses=0), self._now)
            self._budget.spend(key, page.url, error)
            self._run.stage.add(Staged(key, "{}", readable=False))
            return page.record.changed(checked=self._now, misses=int(error.status in GONE))
        is_unedited = (
            page.record.reading in self._unedited
            or page.record.own_reading == self._run.findings.shape.own_reading
        )
        if not is_unedited and not self._is_edited_tonight:
            self.unreported.add(key)
        return self._add(page, fetched)

    def _is_gone(self, page: ShopPage, error: FailureError) -> bool:
        """It takes two signs: the page's own, and the sitemaps' or the last check's."""
        is_unlisted = self._are_all_listed and not page.sitemap
        if self._run.source.unsure:
            return False
        if error.status in GONE:
            return is_unlisted or bool(page.record.misses)
        return is_unlisted and isinstance(error, DriftError) and not error.status

    def _check_other(self, page: ShopPage) -> PageRecord:
        key = key_of({"url": page.url}, ("url",))
        try:
            fetched = None if _place_of(page.url) in self._taken else self._read_if_product(page)
        except FailureError as error:
            if _says_no_product(error):
                return after_no_product(page.record, self._now)
            self._failures_of_others += 1
            if self._failures_of_others > _FORGIVEN_FAILURES:
                self._budget.spend(key, page.url, error)
            else:
                self._run.collected.name_errors(ParsedRow(errors={"": str(error)}, key=key), page.url)
            return after_failure(page.record, self._now)
        if not fetched:
            return after_no_product(page.record, self._now)
        if page.record.backlog and self._run.past.shape:
            self.unreported.add(key)
        return self._add(page, fetched)

    def _read_if_product(self, page: ShopPage) -> FetchedPage | None:
        reader, request = self._run.reader, Request(page.url)
        response = self._run.visitor.open(request, reader.awaited_rows, {})
        landing = _place_of(response.url)
        if landing != _place_of(page.url) and (landing in self._listed or landing in self._taken):
            return None
        if self._shows_a_product(response):
            return reader.page_of(request, response, partial(read_product, self._run.source, page.url))
        _require_whole_page(response)
        if obstacle_in(response.text) != "login":
            raise_for_obstacle(response)
        return None

    def _read(self, page: ShopPage, afresh: bool) -> FetchedPage:
        reader = self._run.reader
        return reader.read(Request(page.url), partial(self._parse, page), reader.awaited_rows, afresh)

    def _parse(self, page: ShopPage, response: Response) -> ParsedPage:
        """A product's address may come to lead to its new one, or to whatever the shop would sell in its place."""
        last = self._run.past.row(page.key) if page.key else None
        try:
            parsed = read_product(self._run.source, page.url, response, last)
        except DriftError:
            _require_whole_page(response)
            raise
        if not last or (landing := _place_of(response.url)) in (_place_of(page.url), page.record.landing):
            return parsed
        row = parsed.readings[0].row
        is_the_same = any(row[name] and row[name] == last.get(name) for name in ("gtin", "sku", "name"))
        if landing in self._taken or not is_the_same or not self._shows_a_product(response):
            raise DriftError(
                f"{page.url} redirects to another page, {response.url}", "the product may be gone"
            )
        return parsed

    def _shows_a_product(self, response: Response) -> bool:
        # The product reader takes long to import, and listings do not need it.
        from scrapewatch.formats.product import is_product_page  # noqa: PLC0415

        source = self._run.source
        if (price := source.all_fields["price"]).select:
            from_selector = format_with_fields(source).read_fields(source, response, {"price": price})
            return from_selector.row["price"] is not None
        return is_product_page(response.text, response.url, shops=source.shops, locale=source.locale)

    def _add(self, page: ShopPage, fetched: FetchedPage) -> PageRecord:
        self._run.collected.add(fetched, partial(self._read, page, afresh=True))
        self._taken |= {_place_of(page.url), landing := _place_of(fetched.url)}
        return PageRecord(
            self._now,
            page.record.listed,
            reading=self._reading,
            own_reading=self._run.findings.shape.own_reading,
            landing="" if fetched.url == page.url else landing,
        )
