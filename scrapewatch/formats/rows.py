"""A page to its rows, by a source's selectors."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from html import unescape
from itertools import compress, islice
from typing import Any

from scrapewatch.formats.documents import Document, Found, joined
from scrapewatch.formats.fields import PageContext, convert
from scrapewatch.formats.headers import header_values
from scrapewatch.formats.script_links import ScriptSign
from scrapewatch.model.errors import UnreadableValueError
from scrapewatch.model.urls import with_query_in
from scrapewatch.model.values import Money, Row, Value, currency_column
from scrapewatch.model.web import Response
from scrapewatch.model.wording import quoted
from scrapewatch.sources.fields import FieldSpec
from scrapewatch.sources.source import Source
from scrapewatch.sources.types import header_named

_FIRST_ROWS = 100


@dataclass(slots=True)
class ParsedRow:
    """One row as it was read. A field that could not be read is None, and has an error."""

    row: Row = field(default_factory=dict)
    errors: dict[str, str] = field(default_factory=dict)
    key: str = ""
    is_advertisement: bool = False

    def put(self, name: str, value: Value | Money, is_price: bool) -> None:
        self.row[name], currency = (
            (value.amount, value.currency) if isinstance(value, Money) else (value, None)
        )
        # A source may read the currency itself, in a field of that name.
        if is_price and not self.row.get(column := currency_column(name)):
            self.row[column] = currency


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
    later: Iterator[ParsedRow] | None = None
    """Of a long file, the rows that follow `readings`. They are parsed as they are taken, once."""
    ends_abruptly: bool = False
    """Whether it lacks a last line break, in a format that has no other end mark."""


class Reader:
    """Reads fields from one page."""

    def __init__(self, source: Source, document: Document, response: Response) -> None:
        self._source = source
        self._headers = response.headers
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
            if isinstance(sale, Money) and sale.amount > 0:
                return sale
        found = self.raw(node, spec)
        if spec.minor_units is not None:
            found = [self._in_major_units(each, node, spec.minor_units) for each in found if each.value != ""]
        if not spec.many:
            value = convert(found[0], spec, self.place) if found else None
            return spec.default if value is None else value
        values = (convert(each, spec, self.place) for each in found)
        return [each.amount if isinstance(each, Money) else each for each in values if each is not None]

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

    def listing(self) -> ParsedPage:
        if self.document.is_long:
            rows = self.document.each_row(self._source.rows or "")
            later = (self.read(node, self._source.fields) for node in rows)
            return ParsedPage(list(islice(later, _FIRST_ROWS)), later=later)
        nodes = self.document.rows(self._source.rows or "")
        return ParsedPage(
            self._rows(nodes or []),
            self._next(),
            self._total(),
            self._says_empty(nodes),
            self.document.heading(),
            next_by_script=self._next_by_script(),
            skipped=self.document.skipped,
        )

    def _rows(self, nodes: list[Any]) -> list[ParsedRow]:
        readings = [self.read(node, self._source.fields) for node in nodes]
        marks = list(map(self.document.is_advertisement, nodes))
        # On a site of classified ads, every row says that it is one.
        if not all(marks):
            for reading in compress(readings, marks):
                reading.is_advertisement = True
        return readings

    def _next(self) -> str | None:
        document, selector, is_token = self.document, self._source.pages.next, self._source.pages.next_param
        if not selector:
            return None
        if header := header_named(selector):
            found = header_values(self._headers, header)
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
                found = header_values(self._headers, header)
                total = convert(found[0], spec, self.place) if found else None
            else:
                total = self.value(self.document.root, spec)
        except UnreadableValueError:
            return None
        return total if isinstance(total, int) else None

    def _says_empty(self, nodes: list[Any] | None) -> bool:
        if empty := self._source.expect.empty:
            return any(self.document.nodes(self.document.root, empty) or [])
        return nodes == [] and not self.document.reports_error()
