"""One request to one page of keyed rows. A page that has not changed is not downloaded again."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import timedelta

from scrapewatch.crawl.context import Context
from scrapewatch.crawl.credentials import Credentials
from scrapewatch.crawl.known_rows import KnownRows
from scrapewatch.crawl.visitor import Visitor
from scrapewatch.diff.keys import KnownKeys, drop_advertisers_parameters
from scrapewatch.fetch.statuses import NOT_MODIFIED, http_date
from scrapewatch.formats import format_of
from scrapewatch.formats.digests import digest_of
from scrapewatch.formats.documents import BATCH_ROWS
from scrapewatch.formats.keys import fingerprint_of, key_of, missing_key_field
from scrapewatch.formats.obstacles import ADVICE, obstacle_in
from scrapewatch.formats.rows import LaterRows, ParsedPage, ParsedRow
from scrapewatch.model.errors import DriftError, InfraError
from scrapewatch.model.urls import host_of, path_of, public_url, without_fragment
from scrapewatch.model.values import Row, digest
from scrapewatch.model.visits import Visit
from scrapewatch.model.web import Request, Response
from scrapewatch.paging.base import FetchedPage
from scrapewatch.reading.page import alarming_words
from scrapewatch.sources.policy import Absence, Plan
from scrapewatch.sources.shape import READER_VERSION
from scrapewatch.sources.source import FINGERPRINT, Source
from scrapewatch.sources.types import any_of

_MOST_DIGITS = 10
_LARGEST_OBSTACLE = 5_000_000
Parse = Callable[[Response], ParsedPage]


class PageReader:
    def __init__(
        self, source: Source, context: Context, credentials: Credentials, visitor: Visitor, known: KnownRows
    ) -> None:
        self._source = source
        self._context = context
        self._credentials = credentials
        self._visitor = visitor
        self._known = known
        self._past = past = known.past
        self._format = format_of(source)
        # A 304 can stand only for items that were read as this source reads them.
        self._may_reuse = known.is_unedited
        self._is_conditional = source.door == "http" and bool(source.key_fields) and source.declares_fields
        self._harmless_words: set[str] = set()
        self._link_keys = [
            name for name in source.key if name in source.fields and source.fields[name].type == "url"
        ]
        respelled = source.key if known.has_same_keys and source.plan.finds_items else ()
        self._known_keys = KnownKeys(respelled, self._link_keys, past.keys)
        # After an upgrade, every page is read once in the new way.
        self._may_trust_validators = bool(past.shape and past.shape.reader == READER_VERSION)

    @property
    def awaited_rows(self) -> str | None:
        source = self._source
        return any_of([source.wait_for or self._format.content_selector(source), source.expect.empty])

    def address(self, request: Request) -> str:
        url = request.url if self._source.plan is Plan.ADDRESSES else without_fragment(request.url)
        parts = (url, (request.body or b"").decode())
        return digest(*map(self._credentials.mask, parts))

    def last_visit(self, request: Request) -> Visit | None:
        return self._past.visit(self.address(request)) if self._may_reuse else None

    def read(self, request: Request, parse: Parse, awaited: str | None, afresh: bool = False) -> FetchedPage:
        last = self.last_visit(request)
        if last and last.closed:
            self._visitor.hosts_that_close_pages.add(host_of(request.url))
        self._harmless_words.update(last.words if last else ())
        is_conditional = last and last.validators and self._may_trust_validators and not afresh
        stored = self._stored_listing(last) if last and is_conditional else None
        response = self._visitor.open(request, awaited, last.validators if last and stored else {})
        if response.status != NOT_MODIFIED:
            return self.page_of(request, response, parse, afresh, last)
        if not (last and stored):
            raise InfraError(f"{request.url} answered 304 although we have no copy; try again later")
        return FetchedPage(request, request.url, stored, last, unchanged=True)

    def page_of(
        self,
        request: Request,
        response: Response,
        parse: Parse,
        afresh: bool = False,
        last: Visit | None = None,
    ) -> FetchedPage:
        self._show(response)
        page_digest = self._page_digest(request, response)
        if last and page_digest and last.digest == page_digest and (known := self._known_listing(last)):
            now = self._visit(request, response, known, afresh)
            visit = last.changed(validators=now.validators, size=now.size, made=now.made, age=now.age)
            return FetchedPage(request, response.url, known, visit)
        try:
            listing = parse(response)
        except DriftError:
            raise_for_obstacle(response)
            raise
        self._identify(listing.readings, response.url)
        if later := listing.later:
            batches = self._identified(later.batches, response.url, len(listing.readings))
            listing = replace(listing, later=replace(later, batches=batches))
        if not self._source.rows and len(listing.readings) == 1 and not listing.readings[0].errors:
            listing.readings[0].digest = page_digest
        visit = _with_digests(self._visit(request, response, listing, afresh), listing, page_digest)
        self._harmless_words.update(visit.words)
        return FetchedPage(request, response.url, listing, visit, response=response)

    def listing_of(self, response: Response) -> ParsedPage:
        listing = self._format.read(self._source, response, self._known.memory)
        if listing.readings or listing.skipped or (listing.says_empty and self._source.expect.empty):
            return listing
        raise_for_obstacle(response, self._harmless_words)
        closes_pages = host_of(response.url) in self._visitor.hosts_that_close_pages
        is_fragment = closes_pages and not self._format.is_closed(self._source, response)
        return replace(listing, says_empty=False) if is_fragment else listing

    def _page_digest(self, request: Request, response: Response) -> int | None:
        if (text := self._format.text_of(self._source, response)) is None:
            return None
        label, landing = response.headers.get("content-type"), self._credentials.safe(response.url)
        return self._known.memory.digests([text], digest_of(self.address(request), landing, label))[0]

    def _known_listing(self, visit: Visit) -> ParsedPage | None:
        """What the page showed at that visit, if the stored items are still just that."""
        items = list(filter(None, map(self._known.memory.items.get, visit.row_digests)))
        return (
            ParsedPage(self._known.memory.recalled(items), visit.next)
            if len(items) == len(visit.row_digests)
            else None
        )

    def _show(self, response: Response) -> None:
        if not self._context.on_page:
            return
        if self._credentials:
            response = self._format.masked(response, self._credentials.mask)
        self._context.on_page(replace(response, url=self._credentials.safe(response.url)))

    def _identified(
        self, batches: Iterable[list[ParsedRow | int]], url: str, rows_before: int
    ) -> Iterator[list[ParsedRow | int]]:
        for batch in batches:
            self._identify(batch, url, rows_before)
            rows_before += len(batch)
            yield batch

    def _identify(self, rows: Sequence[ParsedRow | int], url: str, rows_before: int = 0) -> None:
        """Gives each row that was read its key."""
        read = {at: row for at, row in enumerate(rows) if isinstance(row, ParsedRow) and not row.item}
        if not read:
            return

        def others() -> list[Row]:
            return [each.row for each in self._known.memory.recalled(rows) if each.item]

        self._respell_keys(list(read.values()), others)
        for at, reading in read.items():
            self._give_key(reading, url, rows_before + at + 1)

    def _respell_keys(self, readings: list[ParsedRow], others: Callable[[], list[Row]]) -> None:
        if advertisements := [each.row for each in readings if each.is_advertisement]:
            organic = [*others(), *(each.row for each in readings if not each.is_advertisement)]
            for name in self._link_keys:
                drop_advertisers_parameters(name, advertisements, organic)
        rows = [reading.row for reading in readings]
        self._known_keys.respell(rows, others)
        if self._source.policy.absence is Absence.AGE:
            self._known_keys.restore_renamed([*rows, *others()], ("title", "published"), self._past.items)

    def _give_key(self, reading: ParsedRow, url: str, number: int) -> None:
        source = self._source
        if self._credentials:
            reading.row = {name: self._credentials.mask_value(value) for name, value in reading.row.items()}
        if source.fingerprint:
            broken = [reading.errors[name] for name in source.fingerprint.fields if name in reading.errors]
            reading.row[FINGERPRINT] = None if broken else fingerprint_of(reading.row, source.fingerprint)
            reading.errors |= {FINGERPRINT: broken[0]} if broken else {}
        if name := missing_key_field(reading.row, source.key_fields):
            cause = f" ({reading.errors[name]})" if name in reading.errors else ""
            raise DriftError(
                f"row {number} of {url} has no value for the key field `{name}`{cause}; "
                "check its selector, or narrow `rows`"
            )
        reading.key = key_of(reading.row, source.key_fields) if source.key_fields else digest(reading.row)

    def _visit(self, request: Request, response: Response, listing: ParsedPage, afresh: bool) -> Visit:
        is_plain = request.method == "GET" and self._is_public(request.url)
        is_reusable = (
            self._is_conditional
            and not afresh
            and not listing.next_by_script
            and not listing.skipped
            and request.method == "GET"
            and response.url == request.url
            and self._is_public(listing.next or "")
            and not any(reading.errors or reading.is_dated for reading in listing.readings)
        )
        return Visit(
            self.address(request),
            url=request.url if is_plain else None,
            keys=tuple(reading.key for reading in listing.readings),
            validators=self._validators(response) if is_reusable else {},
            size=response.size,
            next=listing.next if is_reusable else None,
            total=listing.total,
            closed=host_of(response.url) in self._visitor.hosts_that_close_pages,
            abrupt=listing.ends_abruptly,
            landing="" if path_of(response.url) == path_of(request.url) else digest(path_of(response.url)),
            words=self._notices(listing),
            reports_error=listing.reports_error,
            clues=tuple(sorted(listing.clues)),
            made=round(self._context.now.timestamp() - self._age(response)),
            age=round(self._age(response)),
        )

    def _notices(self, listing: ParsedPage) -> tuple[str, ...]:
        """What a page that has rows says all the same."""
        if not listing.readings:
            return ()
        return (*alarming_words(listing.heading), *(["no results"] if listing.says_empty else []))

    def _age(self, response: Response) -> float:
        """In seconds. A server's wrong clock does no harm, since ages are only compared with one another."""
        age, date = response.headers.get("age", ""), http_date(response.headers.get("date", ""))
        by_date = (self._context.client.clock.now() - date).total_seconds() if date else 0
        return max(int(age) if age.isdecimal() and len(age) < _MOST_DIGITS else 0, by_date)

    def _is_public(self, text: str) -> bool:
        return self._credentials.mask(public_url(text)) == text

    def _validators(self, response: Response) -> dict[str, str]:
        headers = response.headers
        if (etag := headers.get("etag", "")) and etag.isascii() and self._is_public(etag):
            return {"if-none-match": etag}
        modified, served = http_date(headers.get("last-modified", "")), http_date(headers.get("date", ""))
        # The date counts whole seconds: a page that is that fresh could change again unnoticed.
        if modified and served and served - modified > timedelta(seconds=1):
            return {"if-modified-since": headers["last-modified"]}
        return {}

    def _stored_listing(self, visit: Visit) -> ParsedPage | None:
        stored = {
            item.key: item for item in self._past.items_with(self._past.ids_of(visit.keys)) if item.data
        }
        if not stored or len(stored) != len(set(visit.keys)):
            return None
        readings = [self._known.row_of(stored[key]) for key in visit.keys]
        if not visit.later_rows:
            return ParsedPage(readings, visit.next, visit.total)
        # The keys of a long file are not remembered, but they are those of the source if it has no other page.
        seen = self._past.ids(only_seen=True)
        if len(list(self._past.walk())) > 1 or len(seen) != len(stored) + visit.later_rows:
            return None
        first = {item.id for item in stored.values()}
        others: list[ParsedRow | int] = [item for item in seen if item not in first]
        batches = (others[start : start + BATCH_ROWS] for start in range(0, len(others), BATCH_ROWS))
        return ParsedPage(readings, later=LaterRows(batches, self._known.memory))


def _with_digests(visit: Visit, listing: ParsedPage, page_digest: int | None) -> Visit:
    """A visit gets them only if it remembers all that the page said."""
    digests = tuple(filter(None, (reading.digest for reading in listing.readings)))
    says_more = listing.later or listing.skipped or listing.next_by_script or listing.next != visit.next
    if not (page_digest and digests) or says_more or len(digests) < len(listing.readings):
        return visit
    return visit.changed(digest=page_digest, row_digests=digests)


def raise_for_obstacle(response: Response, harmless_words: Collection[str] = ()) -> None:
    is_markup = len(response.body) < _LARGEST_OBSTACLE and response.text.lstrip().startswith("<")
    if is_markup and (obstacle := obstacle_in(response.text, harmless_words)):
        raise InfraError(f"{response.url} is a {obstacle} page; {ADVICE[obstacle]}")
