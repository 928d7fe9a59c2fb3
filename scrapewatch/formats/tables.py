"""A CSV file or a workbook as rows, whose fields are chosen by the names of their columns."""

import re
import unicodedata
from collections.abc import Collection, Iterator
from dataclasses import replace
from functools import cached_property
from typing import Any

from scrapewatch.formats.base import Format
from scrapewatch.formats.documents import Document, Found
from scrapewatch.formats.markup import root_name
from scrapewatch.formats.rows import Memory, ParsedPage
from scrapewatch.formats.saved import unpacked
from scrapewatch.formats.sheets import HEAD_LINES, Sheet, is_zip, sheets_of
from scrapewatch.formats.spreadsheets import (
    NO_VALUE,
    Line,
    LineError,
    NumberCell,
    checked_amount,
    column_name,
)
from scrapewatch.model.errors import DriftError, InfraError, UnreadableValueError
from scrapewatch.model.web import Response
from scrapewatch.model.wording import clipped, listed, quoted
from scrapewatch.sources.base import Section
from scrapewatch.sources.fields import NUMERIC_TYPES
from scrapewatch.sources.mistakes import Mistakes, broken_rules
from scrapewatch.sources.source import Source

_EVERY_ROW = "*"
_ZIP_END, _ZIP_END_BYTES = b"PK\x05\x06", 66_000
_SUM = re.compile(
    r"(grand |sub ?)?totals?|sum|(zwischen|gesamt)?summe|gesamt|totaal|totale|summa|razem|итого"
)
_CODE = re.compile(r"\S*\d\S*")
_KEPT_AS_TEXT = re.compile(r"""="(.*)"|'(\d+)""")
_SHORTENED_CODE = re.compile(r"\d[.,]\d+E\+\d\d")
_PLAIN_AMOUNT = re.compile(r"\d+([.,]\d\d?)?")
_BARE_NUMBER = re.compile(r"-?\d[\d.,' ]*")
_DECIMAL_MARK = re.compile(r"\D{0,4}\d[\d.,' ]*([.,])\d\d?\D{0,4}")
_AMBIGUOUS = re.compile(r"(\D*[1-9]\d{0,2})([.,])(\d{3})(\D*)")
_DATE_IN_DIGITS = re.compile(r"(\d\d?)[-/.](\d\d?)[-/.](\d{4})( .*)?")
_MONTHS = 12


class TableOptions(Section):
    sheet: str | None = None
    """Of a workbook. Default: the first that has the columns."""


class Table(Document):
    """The lines under a header."""

    def __init__(self, url: str, sheet: Sheet, header: Line, has_locale: bool = False) -> None:
        self.root, self.is_long = header, sheet.is_long
        self.sheet = sheet
        self._url, self._has_locale = url, has_locale
        self._names = list(map(column_name, header.cells))
        self._columns: dict[str, int | None] = {}
        self._last_header_line = _last_header_line(sheet, header)

    def nodes(self, under: Any, selector: str) -> list[Any]:
        return list(self.each_row(selector))

    def each_row(self, selector: str = _EVERY_ROW) -> Iterator[Line]:
        width, last = len(self._names), self.root
        try:
            for line in self.sheet.lines():
                if line.stray_quote:
                    raise LineError(
                        line.stray_quote, "a cell swallows the next lines; look for a stray quote"
                    )
                if self._is_item(line):
                    if self.sheet.separator and any(line.cells[width:]):
                        advice = f"a cell that holds {self.sheet.separator!r} needs quotes around it"
                        raise LineError(line.number, f"more cells than the header has; {advice}")
                    yield line
                    last = line
        except LineError as mistake:
            raise DriftError(f"{self._url}, {mistake}") from None
        is_ragged = any(len(line.cells) < width for line in self._first_items if line != last)
        if self.sheet.ends_abruptly and len(last.cells) < width and not is_ragged:
            raise InfraError(f"{self._url} was cut short in line {last.number}", "try again later")

    def _is_item(self, line: Line) -> bool:
        """Not a heading between the rows, a footnote, a sum, or the header again."""
        if line.number <= self._last_header_line:
            return False
        filled = list(filter(None, line.cells))
        if len(filled) == 1 < len(self._names):
            return bool(_CODE.fullmatch(filled[0])) or len(line.cells) == len(self._names) == 2
        first = filled[0].lower().rstrip(": ")
        if _SUM.fullmatch(first) and not any(re.search(r"[^\W\d]{4}", cell) for cell in filled[1:]):
            return False
        is_header = first == self.root.cells[0].lower() and list(map(column_name, line.cells)) == self._names
        return not is_header and not filled[0].startswith("# ")

    @cached_property
    def _first_items(self) -> list[Line]:
        return [line for line in self.sheet.head if self._is_item(line)]

    def _column(self, selector: str) -> int | None:
        if selector not in self._columns:
            found = [place for place, name in enumerate(self._names) if name == column_name(selector)]
            exact = [place for place in found if self.root.cells[place] == selector] or found
            if len(exact) > 1:
                raise DriftError(
                    f"{self._url} has several columns called {quoted(selector)}", "one needs another name"
                )
            self._columns[selector] = next(iter(exact), None)
        return self._columns[selector]

    def values(self, under: Line, selector: str, kind: str, many: bool) -> list[Found]:
        column = self._column(selector)
        cell = under.cell(column)
        if column is None or not cell or (kind != "text" and cell.lower() in NO_VALUE):
            return []
        if isinstance(cell, NumberCell):
            return [Found(str(cell), True)]
        if kept := _KEPT_AS_TEXT.fullmatch(cell):
            cell = kept[1] or kept[2] or ""
        if kind in NUMERIC_TYPES:
            return [Found(cell, False) if _PLAIN_AMOUNT.fullmatch(cell) else self._amount(cell, column, kind)]
        if _SHORTENED_CODE.fullmatch(cell):
            raise UnreadableValueError(
                f"{quoted(cell)} has lost digits in a spreadsheet", "save its column as text"
            )
        parts = re.split(r"[,;|\n]", cell) if many else [cell]
        if kind == "date":
            return [Found(self._date(part.strip(), column), False) for part in parts]
        return [Found(unicodedata.normalize("NFC", part), False) for part in parts]

    def _date(self, cell: str, column: int) -> str:
        """The column's other cells tell what 02/01/2026 means."""
        found, places = _DATE_IN_DIGITS.fullmatch(cell), self._places_of_days[column]
        if self._has_locale or not found or len(places) != 1 or max(int(found[1]), int(found[2])) > _MONTHS:
            return cell
        day, month = found.group(1, 2) if 1 in places else found.group(2, 1)
        return f"{found[3]}-{month}-{day}"

    @cached_property
    def _places_of_days(self) -> list[set[int]]:
        """For each column, which of a date's first two numbers was ever too high for a month."""
        return [
            {
                place
                for line in self._first_items
                if (found := _DATE_IN_DIGITS.fullmatch(line.cell(column)))
                for place in (1, 2)
                if int(found[place]) > _MONTHS
            }
            for column in range(len(self._names))
        ]

    def _amount(self, cell: str, column: int, kind: str) -> Found:
        """The column's other cells tell what 1.234 means. Semicolons go with decimal commas."""
        cell = checked_amount(cell) if kind == "price" or not cell[-1:].isalpha() else cell
        if self._has_locale or not (found := _AMBIGUOUS.fullmatch(cell)):
            return Found(cell, False)
        whole, mark, tail, unit = found.groups()
        marks = self._decimal_marks[column]
        if kind == "int":
            # Whole numbers have no decimal mark of their own to go by.
            marks = marks or set().union(*self._decimal_marks)
        if marks == {mark}:
            # With a fourth decimal, the mark cannot be taken for that of thousands.
            return (
                Found(f"{whole}.{tail}", True)
                if f"{whole}{unit}".isdecimal()
                else Found(f"{whole}.{tail}0{unit}", False)
            )
        if len(marks) == 1:
            return Found(f"{whole}{tail}{unit}", False)
        if mark == "," and (marks or self.sheet.separator == ";"):
            raise UnreadableValueError(
                f"{quoted(cell)} could be {whole}{tail}{unit} or have three decimals",
                'set `locale`, such as "en-US" or "de-DE"',
            )
        return Found(cell, False)

    @cached_property
    def _decimal_marks(self) -> list[set[str]]:
        typed = [
            [("" if isinstance(cell, NumberCell) else cell) for cell in line.cells]
            for line in self._first_items
        ]
        return [
            {
                found[1]
                for cells in typed
                if column < len(cells) and (found := _DECIMAL_MARK.fullmatch(cells[column]))
            }
            for column in range(len(self._names))
        ]


def _last_header_line(sheet: Sheet, header: Line) -> int:
    """A line of units may follow the names: it has no digit, and stands only above amounts."""
    match [line for line in sheet.head if line.number > header.number]:
        case [units, first, *_] if all(
            not re.search(r"\d", cell) and _BARE_NUMBER.fullmatch(first.cell(column))
            for column, cell in enumerate(units.cells)
            if cell
        ):
            return units.number
    return header.number


class CsvFormat(Format):
    has_end_mark = False
    Options = TableOptions
    keeps_bytes = True

    def document(self, source: Source, response: Response) -> Table:
        response = unpacked(response, source.max_megabytes)
        sheets = _chosen(sheets_of(response), source.options.sheet, response.url)
        wanted = {column_name(spec.select) for spec in source.fields.values()}
        candidates = [(sheet, line) for sheet in sheets for line in sheet.head]

        def fit(candidate: tuple[Sheet, Line]) -> tuple[int, int]:
            sheet, line = candidate
            return len(wanted & {*map(column_name, line.cells)}), len(line.cells) if sheet.separator else 0

        if not candidates:
            raise DriftError(f"{response.url} is empty", "try again later, or check `url`")
        sheet, header = max(candidates, key=fit)
        required = [spec.select for spec in source.fields.values() if not spec.optional]
        _require_columns(response, header, required, is_header=bool(fit((sheet, header))[0]))
        return Table(response.url, sheet, header, bool(source.locale))

    def read(self, source: Source, response: Response, memory: Memory | None = None) -> ParsedPage:
        reader = self.reader(source, response)
        assert isinstance(reader.document, Table)
        page = reader.listing(memory)
        if not page.readings and source.expect.min_rows and not (source.pages.number or source.pages.cursor):
            raise DriftError(
                f"{response.url} has a header, but no rows under it",
                "try again later, or set `expect.min_rows = 0` if the list may be empty",
            )
        return replace(page, ends_abruptly=reader.document.sheet.ends_abruptly)

    def with_defaults(self, given: dict[str, Any]) -> dict[str, Any]:
        return {"rows": _EVERY_ROW} | given

    def mistakes(self, source: Source) -> Mistakes:
        yield from super().mistakes(source)
        yield from broken_rules(
            (source.rows != _EVERY_ROW, "rows", "each line of a table is a row; leave this key out"),
            (
                source.cells or source.detail,
                "cells" if source.cells else "detail",
                "a table is read by itself",
            ),
            (
                source.pages.next or source.expect.total or source.expect.empty,
                "format",
                "a table has only rows",
            ),
        )
        for name, spec in source.fields.items():
            yield from broken_rules(
                (not spec.select or spec.fields, f"fields.{name}", "should name one column")
            )

    def suffix_of(self, response: Response) -> str:
        return "xlsx" if is_zip(response) else "csv"

    def require_whole(self, source: Source, response: Response, site_closes_pages: bool) -> None:
        if is_zip(response) and _ZIP_END not in response.body[-_ZIP_END_BYTES:]:
            raise InfraError(f"the workbook at {response.url} was cut short", "try again later")


def _chosen(sheets: list[Sheet], name: str | None, url: str) -> list[Sheet]:
    chosen = [
        sheet for sheet in sheets if not (name and sheet.name) or column_name(sheet.name) == column_name(name)
    ]
    if name and not chosen:
        names = listed([quoted(sheet.name) for sheet in sheets])
        raise DriftError(f"{url} has no sheet {quoted(name)}, only {names}", "check `sheet`")
    return chosen


def _require_columns(response: Response, header: Line, required: Collection[str], is_header: bool) -> None:
    url, names = response.url, set(map(column_name, header.cells))
    missing = listed([quoted(name) for name in dict.fromkeys(required) if column_name(name) not in names])
    if not is_header and root_name(response.body):
        raise DriftError(f"{url} is a web page or XML, not a table", "check `url` and `format`")
    if not is_header:
        raise DriftError(
            f"none of the first {HEAD_LINES} lines of {url} is a header that names {missing or 'the columns'}",
            "check the file, and the names in `[fields]`",
        )
    if missing:
        has = clipped(listed([quoted(cell) for cell in header.cells if cell]), 500)
        raise DriftError(
            f"{url} has no column {missing}; line {header.number} names {has}", "check `[fields]`"
        )
