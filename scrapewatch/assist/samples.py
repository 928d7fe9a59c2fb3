"""The first few pages of a crawl, kept so that they can be shown, saved and read again without a network."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from scrapewatch.crawl.product_pages import read_product
from scrapewatch.formats import format_of, format_with_fields
from scrapewatch.formats.python_sources import Parse, run_parser
from scrapewatch.formats.rows import ParsedPage, ParsedRow
from scrapewatch.model.errors import FailureError, UnreadableValueError
from scrapewatch.model.tokens import scrubbed
from scrapewatch.model.values import currency_column
from scrapewatch.model.web import Response
from scrapewatch.sources.fields import FieldSpec
from scrapewatch.sources.policy import TEXTS, Plan
from scrapewatch.sources.shops import Shop
from scrapewatch.sources.source import Source

_SMALL_PAGES = 3


@dataclass(frozen=True)
class Sample:
    page: Response
    readings: list[ParsedRow]
    next: str | None = None
    error: str | None = None
    """Why the page as a whole could not be read."""


@dataclass
class Sampler:
    """Of a listing it keeps the first page and one detail page; of any other source, a few."""

    source: Source
    pages: list[Response] = field(default_factory=list)
    last: Response | None = None
    _detail_links: set[object] = field(default_factory=set)

    def __call__(self, page: Response) -> None:
        if not self.pages and (detail := self.source.detail):
            (first,) = read_samples(self.source, (), [page])
            self._detail_links = {reading.row[detail.link] for reading in first.readings}
        self.last = page
        if self._wants(page):
            self.pages.append(page)

    def _wants(self, page: Response) -> bool:
        if self.source.plan is Plan.WALK:
            return not self.pages or (len(self.pages) == 1 and page.url in self._detail_links)
        return len(self.pages) < _SMALL_PAGES and all(page.url != kept.url for kept in self.pages)


def fields_among(columns: Collection[str]) -> list[str]:
    """A currency belongs to its price."""
    currencies = set(map(currency_column, columns))
    return [name for name in columns if name not in currencies]


def read_samples(source: Source, shops: Sequence[Shop], pages: Sequence[Response]) -> Iterator[Sample]:
    parsers: dict[str, Parse] = {}
    for number, page in enumerate(pages):
        try:
            listing = _listing(source, shops, page.assuming(source.encoding), number > 0, parsers)
            yield Sample(page, listing.readings, listing.next)
        except FailureError as error:
            yield Sample(page, [], error=str(error))


def raw_values(source: Source, samples: Sequence[Sample]) -> dict[str, list[str]]:
    """What each selector finds in the first row, before its pattern and its type have their say."""
    if source.parse or source.policy is TEXTS or not samples or not samples[0].readings:
        return {}
    raw = _raw(source, samples[0].page, source.rows, source.fields)
    if source.detail and samples[1:] and not samples[1].error:
        raw |= _raw(source, samples[1].page, None, source.detail.fields)
    return raw


def _raw(
    source: Source, page: Response, rows: str | None, fields: dict[str, FieldSpec]
) -> dict[str, list[str]]:
    reader = format_with_fields(source).reader(source, page)
    root = reader.document.root
    node, raw = next(reader.document.each_row(rows), root) if rows else root, {}
    for name, spec in fields.items():
        with suppress(UnreadableValueError):
            raw[name] = [scrubbed(" ".join(str(found.value).split())) for found in reader.raw(node, spec)]
    return raw


def _listing(
    source: Source, shops: Sequence[Shop], page: Response, is_later: bool, parsers: dict[str, Parse]
) -> ParsedPage:
    """`parsers` remembers which function a Python source named for each link that it followed."""
    if source.parse:
        readings, follows = run_parser(source, parsers.get(page.url, source.parse), page)
        parsers |= {follow.url: follow.parse for follow in follows if follow.parse}
        return ParsedPage(readings, follows[0].url if follows else None)
    if source.format == "product":
        return read_product(source, page.url, page)
    if source.detail and is_later:
        return ParsedPage([format_with_fields(source).read_fields(source, page, source.detail.fields)])
    return format_of(source).read(source, page)
