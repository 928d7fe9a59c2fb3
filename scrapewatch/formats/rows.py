"""A page to its rows, by a source's selectors."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from decimal import Decimal
from html import unescape
from itertools import chain
from typing import Any

from scrapewatch.formats.digests import digest_of, digests_of
from scrapewatch.formats.documents import Batch, Clue, Document, Found, joined
from scrapewatch.formats.fields import PageContext, convert
from scrapewatch.formats.script_links import ScriptSign
from scrapewatch.model.errors import UnreadableValueError
from scrapewatch.model.urls import origin_of, with_query_in
from scrapewatch.model.values import Money, Row, Value, currency_column
from scrapewatch.model.web import Response
from scrapewatch.model.wording import quoted
from scrapewatch.reading.main_text import Line
from scrapewatch.sources.fields import FieldSpec
from scrapewatch.sources.source import Source
from scrapewatch.sources.types import header_named
from scrapewatch.values.dates import is_within

_FIRST_ROWS = 100
_SAME_ON_EVERY_PAGE = ("http://", "https://", "/")


@dataclass(slots=True)
class ParsedRow:
    """One row as it was read. A field that could not be read is None, and has an error."""

    row: Row = field(default_factory=dict)
    errors: dict[str, str] = field(default_factory=dict)
    key: str = ""
    is_advertisement: bool = False
    digest: int | None = None
    """Of what it was read from."""
    item: int | None = None
    """If it was not read, because it is just as it was: the stored item that stands for it."""
    is_dated: bool = False
    """Whether it may read otherwise on another day."""

    def put(self, name: str, value: Value | Money, is_price: bool) -> None:
        self.row[name], currency = (
            (value.amount, value.currency) if isinstance(value, Money) else (value, None)
        )
        # A source may read the currency itself, in a field of that name.
        if is_price and not self.row.get(column := currency_column(name)):
            self.row[column] = currency


@dataclass(frozen=True)
class Memory:
    """The stored items that need not be read again."""

    items: Mapping[int, int] = field(default_factory=dict)
    """Their ids, by the digest of what they were read from."""
    rows: Callable[[Sequence[int]], Iterable[ParsedRow]] = lambda items: ()
    """The stored rows for some of these ids, in the same order."""
    mask: Callable[[bytes], bytes] | None = None
    """A short secret could be guessed from a digest that covers it."""
    now: datetime | None = None
    """The run's time, by which a sale is on or over."""
    clues: Callable[[str], set[Clue]] = lambda url: set()
    """Those by which a file's stored items were read."""

    def digests(self, texts: Sequence[bytes], seed: int) -> list[int]:
        return digests_of(map(self.mask, texts) if self.mask else texts, seed)

    def recalled(self, rows: Sequence[ParsedRow | int]) -> list[ParsedRow]:
        """With a stored row in place of each id."""
        stored = iter(self.rows([row for row in rows if isinstance(row, int)]))
        return [next(stored) if isinstance(row, int) else row for row in rows]


@dataclass(frozen=True)
class LaterRows:
    """The rows of a long file. They are parsed as they are taken, once."""

    batches: Iterator[list[ParsedRow | int]]
    """A number is the id of the stored item that stands for a row."""
    memory: Memory

    def __iter__(self) -> Iterator[ParsedRow]:
        for batch in self.batches:
            yield from self.memory.recalled(batch)


@dataclass(frozen=True)
class ParsedPage:
    readings: list[ParsedRow]
    next: str | None = None
    """The next page's link or token, as the page spells it."""
    total: int | None = None
    says_empty: bool = False
    """Whether the page says that it has no rows. It may show suggestions all the same."""
    heading: str = ""
    next_by_script: ScriptSign = ScriptSign.NONE
    skipped: int = 0
    """How many more rows the page has, which the source leaves out."""
    later: LaterRows | None = None
    """Of a long file, the rows that follow `readings`."""
    ends_abruptly: bool = False
    """Whether it lacks a last line break, in a format that has no other end mark."""
    lines: Sequence[Line] = ()
    """Of a text, its lines, with the asides among them."""
    clues: Collection[Clue] = ()
    reports_error: bool = False


class Reader:
    """Reads fields from one page."""

    def __init__(self, source: Source, document: Document, response: Response) -> None:
        self._source = source
        self._response = response
        self._has_relative_link = self._is_dated = False
        self._now: datetime | None = None
        self.document = document
        self.place = PageContext(
            document.base_url(response.url), source.locale, document.language(), document.encoding
        )

    def read(self, node: Any, fields: Mapping[str, FieldSpec]) -> ParsedRow:
        reading = ParsedRow()
        for name, spec in fields.items():
            try:
                value = self.value(node, spec)
            except UnreadableValueError as error:
                value, reading.errors[name] = None, str(error)
            reading.put(name, value, spec.type == "price")
        return reading

    def raw(self, node: Any, spec: FieldSpec) -> list[Found]:
        found = self.document.values(node, spec.select, spec.type, spec.many)
        if spec.unescape:
            return [
                Found(unescape(each.value), True) if isinstance(each.value, str) else each for each in found
            ]
        return found

    def value(self, node: Any, spec: FieldSpec) -> Value | Money:
        if spec.fields:
            return self._records(node, spec)
        if spec.sale:
            sale = self.value(node, spec.on_sale)
            if isinstance(sale, Money) and sale.amount > 0 and self._is_sale_on(node, spec):
                return sale
        found = self.raw(node, spec)
        if spec.type == "url" and (spec.pattern or spec.map or not all(map(_is_same_on_every_page, found))):
            self._has_relative_link = True
        if spec.minor_units is not None:
            found = [self._in_major_units(each, node, spec.minor_units) for each in found if each.value != ""]
        if not spec.many:
            value = convert(found[0], spec, self.place) if found else None
            return spec.default if value is None else value
        values = (convert(each, spec, self.place) for each in found)
        return [each.amount if isinstance(each, Money) else each for each in values if each is not None]

    def _is_sale_on(self, node: Any, spec: FieldSpec) -> bool:
        found = (self.document.values(node, each, "text", False) for each in spec.sale_period)
        period = "/".join(str(each[0].value).strip() if each else "" for each in found)
        if not (self._now and period.strip("/")):
            return True
        self._is_dated = True
        return is_within(period, self._now)

    def _in_major_units(self, found: Found, node: Any, digits: int | str) -> Found:
        stated = (
            self.document.values(node, digits, "int", False)
            if isinstance(digits, str)
            else [Found(digits, True)]
        )
        if not stated or not re.fullmatch(r"\s*[0-9]\s*", str(stated[0].value)):
            raise UnreadableValueError(
                f"`{digits}` does not give the number of decimals", "check `minor_units`"
            )
        if not re.fullmatch(r"\s*-?[0-9]{1,25}(\.0+)?\s*", str(found.value)):
            raise UnreadableValueError(
                f"{quoted(str(found.value))} is not a whole number", "check `minor_units`"
            )
        return Found(Decimal(int(Decimal(found.value))).scaleb(-int(stated[0].value)), True)

    def _records(self, node: Any, spec: FieldSpec) -> list[Value]:
        readings = [self.read(each, spec.fields) for each in self.document.nodes(node, spec.select) or []]
        for number, reading in enumerate(readings, 1):
            if name := next(iter(reading.errors), None):
                raise UnreadableValueError(f"record {number}, `{name}`: {reading.errors[name]}")
        if not spec.key:
            return [reading.row for reading in readings]
        by_key = {
            str(reading.row[spec.key]): reading.row
            for reading in readings
            if reading.row[spec.key] is not None
        }
        if len(by_key) < len(readings):
            raise UnreadableValueError(f"each record needs a `{spec.key}` of its own; check the list's `key`")
        # In key order, so that a shop that shuffles its variants has changed nothing.
        return [by_key[key] for key in sorted(by_key)]

    def listing(self, memory: Memory | None = None) -> ParsedPage:
        """Without a memory, rows get no digest."""
        selector = self._source.rows or ""
        self._now = memory.now if memory else None
        if memory:
            self.document.assume(earlier := memory.clues(self._response.url))
            if self.document.clues() != earlier:
                # The same lines may mean other values now. Their digests will show that this is no news.
                memory = replace(memory, items={})
        selectors = tuple(each for spec in self._source.fields.values() for each in spec.selectors)
        batches = self.document.batches(selector, selectors)
        found = (self._read_batch(batch, memory) for batch in batches)
        memory = memory or Memory()
        if self.document.is_long:
            first = next(filter(None, found), [])
            later = chain([first[_FIRST_ROWS:]], found)
            readings = memory.recalled(first[:_FIRST_ROWS])
            return ParsedPage(readings, later=LaterRows(later, memory), clues=self.document.clues())
        readings = memory.recalled(list(chain.from_iterable(found)))
        # On a site of classified ads, every row says that it is one.
        if all(reading.is_advertisement for reading in readings):
            for reading in readings:
                reading.is_advertisement = False
        return ParsedPage(
            readings,
            self._next(),
            self._total(),
            self._says_empty(has_rows=bool(readings)),
            self.document.heading(),
            next_by_script=self._next_by_script(),
            skipped=self.document.skipped,
            clues=self.document.clues(),
            reports_error=self.document.reports_error(),
        )

    def _read_batch(self, batch: Batch, memory: Memory | None) -> list[ParsedRow | int]:
        """Each row, or else the stored item that stands for it."""
        if not memory:
            return list(filter(None, (self._read_row(batch.node(at)) for at in range(len(batch.texts)))))
        place = self.place
        seed = digest_of(origin_of(place.url), place.language, place.encoding, self.document.context())
        # Rows move between a list's pages, so the page's address counts only for a row with a relative link.
        address = digest_of(place.url)
        digests = memory.digests([text or b"" for text in batch.texts], seed)
        rows: list[Any] = list(map(memory.items.get, digests))
        for at in [at for at, item in enumerate(rows) if not item]:
            rows[at] = memory.items.get(digests[at] ^ address) or self._read_row(batch.node(at))
            if isinstance(rows[at], ParsedRow) and batch.texts[at] and _stands_alone(rows[at]):
                rows[at].digest = digests[at] ^ address if self._has_relative_link else digests[at]
        return list(filter(None, rows))

    def _read_row(self, node: Any) -> ParsedRow | None:
        if node is None:
            return None
        self._has_relative_link = self._is_dated = False
        reading = self.read(node, self._source.fields)
        reading.is_dated = self._is_dated
        reading.is_advertisement = self.document.is_advertisement(node)
        return reading

    def _next(self) -> str | None:
        document, selector, is_token = self.document, self._source.pages.next, self._source.pages.next_param
        if not selector:
            return None
        if header := header_named(selector):
            found = [Found(self._response.header(header), True)]
        elif is_token:
            found = document.values(document.root, selector, "text", False)
        else:
            found = document.link(selector)
        link = str(found[0].value or "").strip() if found else ""
        if not link or link.lower().startswith("javascript:"):
            return None
        return link if is_token else joined(self.place.url, with_query_in(document.encoding, link))

    def _next_by_script(self) -> ScriptSign:
        pages = self._source.pages
        if not pages.next or pages.next_param or header_named(pages.next):
            return ScriptSign.NONE
        return self.document.leads_by_script(pages.next)

    def _total(self) -> int | None:
        if not (spec := self._source.expect.total):
            return None
        spec = spec.model_copy(update={"type": "int"})
        try:
            if header := header_named(spec.select):
                total = convert(Found(self._response.header(header), True), spec, self.place)
            else:
                total = self.value(self.document.root, spec)
        except UnreadableValueError:
            return None
        return total if isinstance(total, int) else None

    def _says_empty(self, has_rows: bool) -> bool:
        if empty := self._source.expect.empty:
            return any(self.document.nodes(self.document.root, empty) or [])
        if has_rows or self.document.reports_error():
            return False
        return self.document.rows(self._source.rows or "") is not None


def _is_same_on_every_page(link: Found) -> bool:
    return str(link.value).startswith(_SAME_ON_EVERY_PAGE)


def _stands_alone(reading: ParsedRow) -> bool:
    """Errors are named in every run, and an advertisement is read in the light of the rows around it."""
    return not (reading.errors or reading.is_advertisement or reading.is_dated)
