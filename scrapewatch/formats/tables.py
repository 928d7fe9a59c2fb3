"""A CSV file or a workbook as rows, whose fields are chosen by the names of their columns."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta
from functools import cache, cached_property, partial
from itertools import islice
from statistics import mode
from typing import Any

from scrapewatch.formats.base import Format
from scrapewatch.formats.documents import Batch, Clue, Document, Found
from scrapewatch.formats.json import is_json
from scrapewatch.formats.markup import root_name
from scrapewatch.formats.rows import Memory, ParsedPage
from scrapewatch.formats.saved import unpacked
from scrapewatch.formats.sheets import (
    HEAD_LINES,
    Header,
    Line,
    LineError,
    NumberCell,
    Sheet,
    checked_amount,
    column_name,
    csv_sheets,
    find_headers,
)
from scrapewatch.formats.text import is_binary
from scrapewatch.formats.workbooks import NOT_CALCULATED, workbook_sheets
from scrapewatch.model.errors import DriftError, InfraError, UnreadableValueError
from scrapewatch.model.web import Response
from scrapewatch.model.wording import clipped, counted, listed, quoted
from scrapewatch.reading.choose import MOST_RECORDS, NO_VALUE, Column, Records, is_usual
from scrapewatch.sources.base import Section
from scrapewatch.sources.fields import NUMERIC_TYPES
from scrapewatch.sources.mistakes import Mistakes, broken_rules
from scrapewatch.sources.source import Source

_EVERY_ROW = "*"
_ZIP, _ZIP_END, _ZIP_END_BYTES = b"PK\x03\x04", b"PK\x05\x06", 66_000
_OLD_OR_LOCKED_WORKBOOK = b"\xd0\xcf\x11\xe0"
_SAYS_CSV = re.compile(r"[./=][ct]sv\b|(comma|tab)-separated", re.IGNORECASE)
_SUM = re.compile(
    r"(grand |sub ?)?totals?|sum|(zwischen|gesamt)?summe|gesamt|totaal|totale|summa|razem|итого"
)
_CODE = re.compile(r"\S*\d\S*")
_KEPT_AS_TEXT = re.compile(r"""="(.*)"|'(\d+)""")
_SHORTENED_CODE = re.compile(r"\d[.,]\d+E\+\d\d")
_PLAIN_AMOUNT = re.compile(r"\d+([.,]\d\d?)?")
_BARE_NUMBER = re.compile(r"-?\d[\d.,' ]*")
_DECIMAL_MARK = re.compile(
    r"\D{0,4}(?:[\d.,' ]*([.,])(?:\d\d?|\d{4,})|(?:0|\d{4,}|[\d,]+,\d{3}(?=\.)|[\d.]+\.\d{3}(?=,))([.,])\d{3})\D{0,4}"
)
_AMBIGUOUS = re.compile(r"(\D*[1-9]\d{0,2})([.,])(\d{3})(\D*)")
_DATE_IN_DIGITS = re.compile(r"(\d\d?)[-/.](\d\d?)[-/.](\d{4})( .*)?")
_SERIAL_DATE = re.compile(r"([1-7]\d{4})([.,]\d+)?")
_MONTHS = 12
_FEW_ROWS = 20
_NEEDS_QUOTES = "a cell that holds the separator needs quotes around it"


class TableOptions(Section):
    sheet: str | None = None
    """Of a workbook. Default: the first that has the columns."""
    no_header: bool = False


@dataclass(frozen=True)
class _ShiftedLine:
    """A line with a cell too many or too few, of which only the key can be read."""

    keys: dict[int, str]
    mistake: str

    def cell(self, column: int) -> str:
        if column not in self.keys:
            raise UnreadableValueError(self.mistake, _NEEDS_QUOTES)
        return self.keys[column]


class Table(Document):
    """The lines under a header."""

    def __init__(self, url: str, header: Header, source: Source | None = None) -> None:
        self.root, self.is_long = header.line, header.sheet.is_long
        self._url, self._sheet = url, header.sheet
        self._names = list(map(column_name, header.line.cells))
        self._labels = _labels(header.line.cells)
        self._column = cache(self._find_column)
        self._found_clues: dict[tuple[int, Callable[[str], str]], set[str]] = {}
        self._last_header_line = _last_header_line(header)
        self._first_items = list(filter(self._is_item, header.under))
        self._usual_length = mode([len(self._names), *(len(line.cells) for line in self._first_items)])
        self.passed_over: list[int] = []
        self._has_locale = bool(source and source.locale)
        self._fields = list(source.fields.values()) if source else []
        self._key_selectors = (
            [source.fields[name].select for name in source.identifying_fields] if source else []
        )
        self._skips_price_reader = not (self._has_locale or any(spec.pattern for spec in self._fields))
        """Whether 9,50 and 9.50 need no reader of prices, which takes ten times as long."""

    def nodes(self, under: Any, selector: str) -> list[Any]:
        return list(self.each_row(selector))

    def each_row(self, selector: str = _EVERY_ROW) -> Iterator[Line | _ShiftedLine]:
        for batch in self.batches(selector):
            yield from filter(None, map(batch.node, range(len(batch.texts))))

    def batches(self, selector: str, fields: tuple[str, ...] = ()) -> Iterator[Batch]:
        return (Batch(each.texts, partial(self._row, each)) for each in self._sheet.batches())

    def context(self) -> object:
        return self._labels, self._sheet.separator, self._sheet.counts_from_1904

    def assume(self, clues: Collection[Clue]) -> None:
        """The first lines have the last word."""
        for spec in (each for each in self._fields if each.type in ("date", *NUMERIC_TYPES)):
            kind = _day_place if spec.type == "date" else _decimal_mark
            for column in map(self._column, filter(None, [spec.select, spec.sale])):
                if column is None:
                    continue
                earlier = {clue for label, clue in clues if label == self._labels[column]} & _CLUES[kind]
                if found := _clues_in(self._first_items, column, kind) or earlier:
                    self._found_clues[column, kind] = found

    def clues(self) -> set[Clue]:
        found = self._found_clues.items()
        return {(self._labels[column], clue) for (column, _), clues in found for clue in clues}

    def columns(self) -> list[Column]:
        found = list(islice(self.each_row(), MOST_RECORDS))
        rows = [row for row in found if isinstance(row, Line)]
        if found and not rows and isinstance(found[0], _ShiftedLine):
            raise DriftError(f"{self._url}: {found[0].mistake}", _NEEDS_QUOTES)
        columns = [
            Column(label if name else "", label, [row.cell(place) for row in rows], not self._sheet.separator)
            for place, (label, name) in enumerate(zip(self._labels, self._names, strict=True))
        ]
        return [each for each in columns if rows and (each.label or any(each.values))]

    def _row(self, lines: Batch, place: int) -> Line | _ShiftedLine | None:
        try:
            line: Line = lines.node(place)
        except LineError as mistake:
            raise DriftError(f"{self._url}, {mistake}") from None
        if not self._is_item(line):
            if line.number > self.root.number and any(line.cells):
                self.passed_over.append(line.number)
            return None
        return line if self._is_whole(line) else self._shifted(line, lines.texts[place] or b"")

    def _is_item(self, line: Line) -> bool:
        """Not a heading between the rows, a footnote, a sum, or the header again."""
        if line.number <= self._last_header_line or not (filled := line.filled):
            return False
        if len(filled) == 1 < len(self._names):
            return bool(_CODE.fullmatch(filled[0])) or len(line.cells) == len(self._names) == 2
        first = filled[0].lower().rstrip(": ")
        if _SUM.fullmatch(first) and not any(re.search(r"[^\W\d]{4}", cell) for cell in filled[1:]):
            return False
        if line.cells[0].lower() == self.root.cells[0].lower():
            return list(map(column_name, line.cells)) != self._names
        return not filled[0].startswith("# ")

    def _is_whole(self, line: Line) -> bool:
        width, length = len(self._names), len(line.cells)
        if length == self._usual_length:
            return not any(line.cells[width:])
        if max(length, self._usual_length) > width or (length < width and not self._trims_lines):
            return False
        return all(
            _number_shape(cell) in known for cell, known in zip(line.cells, self._shapes, strict=False)
        )

    @cached_property
    def _trims_lines(self) -> bool:
        """Some programs leave out the empty cells at a line's end. Then several are short, and none ends empty."""
        full = [line for line in self._first_items if len(line.cells) >= len(self._names)]
        return len(self._first_items) - len(full) > 1 and all(line.cells[-1] for line in full)

    @cached_property
    def _usual_items(self) -> list[Line]:
        return [line for line in self._first_items if len(line.cells) == self._usual_length]

    @cached_property
    def _shapes(self) -> list[set[str]]:
        columns = zip(*(line.cells for line in self._usual_items), strict=True)
        return [{"", *map(_number_shape, cells)} for cells in columns]

    def _shifted(self, line: Line, text: bytes) -> _ShiftedLine | None:
        """Its key tells which item keeps its old values. Where that is unsure, an item would seem to be gone."""
        width = len(self._names)
        mistake = f"line {line.number} has {counted(len(line.cells), 'cell')}, and the header has {width}"
        keys = {}
        for selector in self._key_selectors:
            if (column := self._column(selector)) is not None:
                keys[column] = self._shifted_key(line, column)
        if not all(keys.values()):
            if 2 * len(line.cells) <= width:
                return None  # A footnote that holds the separator.
            raise DriftError(f"{self._url}: {mistake}", _NEEDS_QUOTES)
        if self._fields and len(line.cells) < width and not text.endswith((b"\n", b"\r")):
            raise InfraError(f"{self._url} was cut short in line {line.number}", "try again later")
        return _ShiftedLine(keys, mistake)

    def _shifted_key(self, line: Line, column: int) -> str:
        """The cell in or beside the column that is spelled like the other keys, if only one is."""
        extra = len(line.cells) - max(len(self._names), self._usual_length)
        shapes = {_shape(each.cell(column)) for each in self._usual_items}
        if extra > 0 and any(" " in shape for shape in shapes):
            return ""  # A name may be what the stray separator cut in two.
        places = {column, max(column + extra, 0)} if column else {0}
        cells = {cell for cell in map(line.cell, places) if _shape(cell) in shapes}
        return cells.pop() if len(cells) == 1 else ""

    def _find_column(self, selector: str) -> int | None:
        if selector in self._labels:
            return self._labels.index(selector)
        names = map(column_name, self._labels) if " #" in selector else self._names
        found = [place for place, name in enumerate(names) if name == column_name(selector)]
        if len(found) > 1:
            raise DriftError(
                f"{self._url} has several columns called {quoted(selector)}",
                f"choose one, as in {quoted(self._labels[found[0]])}",
            )
        return found[0] if found else None

    def require(self, selectors: Sequence[str]) -> None:
        if missing := [quoted(each) for each in dict.fromkeys(selectors) if self._column(each) is None]:
            has = clipped(listed([quoted(label) for label in self._labels]), 500)
            raise DriftError(
                f"{self._url} has no column {listed(missing)}; line {self.root.number or 1} names {has}",
                "check `[fields]`",
            )

    def values(self, under: Line | _ShiftedLine, selector: str, kind: str, many: bool) -> list[Found]:
        if (column := self._column(selector)) is None:
            return []
        cell = under.cell(column)
        if not cell or (kind != "text" and cell.lower() in NO_VALUE):
            return []
        if cell == NOT_CALCULATED:
            raise UnreadableValueError(
                "its formula was never calculated", "open the workbook, and save it again"
            )
        if isinstance(cell, NumberCell) and kind != "date":
            return [Found(str(cell), True)]
        if kind in NUMERIC_TYPES and self._skips_price_reader and _PLAIN_AMOUNT.fullmatch(cell):
            return [Found(cell.replace(",", "."), True)]
        if kept := _KEPT_AS_TEXT.fullmatch(cell):
            cell = kept[1] or kept[2] or ""
        if kind in NUMERIC_TYPES:
            return [self._amount(cell, column, kind)]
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
        if serial := _SERIAL_DATE.fullmatch(cell):
            start = date(1904, 1, 1) if self._sheet.counts_from_1904 else date(1899, 12, 30)
            return (start + timedelta(days=int(serial[1]))).isoformat()
        found = _DATE_IN_DIGITS.fullmatch(cell)
        if self._has_locale or not found or _day_place(cell):
            return cell
        if len(places := self._clues(column, _day_place)) != 1:
            return cell
        day, month = found.group(1, 2) if "first" in places else found.group(2, 1)
        return f"{found[3]}-{month}-{day}"

    def _amount(self, cell: str, column: int, kind: str) -> Found:
        """The column's other cells tell what 1.234 means. Semicolons go with decimal commas."""
        cell = checked_amount(cell) if kind == "price" or not cell[-1:].isalpha() else cell
        if self._has_locale or not (found := _AMBIGUOUS.fullmatch(cell)):
            return Found(cell, False)
        whole, mark, tail, unit = found.groups()
        marks = self._clues(column, _decimal_mark)
        if kind == "int" and not marks:
            # Whole numbers have no decimal mark of their own to go by.
            marks = {each for line in self._first_items for each in map(_decimal_mark, line.cells) if each}
        if marks == {mark}:
            # With a fourth decimal, the mark cannot be taken for that of thousands.
            is_bare = f"{whole}{unit}".removeprefix("-").isdecimal()
            return Found(f"{whole}.{tail}", True) if is_bare else Found(f"{whole}.{tail}0{unit}", False)
        if len(marks) == 1:
            return Found(f"{whole}{tail}{unit}", False)
        if mark == "," and (marks or self._sheet.separator == ";"):
            raise UnreadableValueError(
                f"{quoted(cell)} could be {whole}{tail}{unit} or have three decimals",
                'set `locale`, such as "en-US" or "de-DE"',
            )
        return Found(cell, False)

    def _clues(self, column: int, kind: Callable[[str], str]) -> set[str]:
        """Those of the first lines or, if these have none, of the last run or of all lines."""
        if (column, kind) not in self._found_clues:
            later = (row for row in self.each_row() if isinstance(row, Line))
            found = _clues_in(self._first_items, column, kind) or _clues_in(later, column, kind)
            self._found_clues[column, kind] = found
        return self._found_clues[column, kind]


def _clues_in(lines: Iterable[Line], column: int | None, clue: Callable[[str], str]) -> set[str]:
    return {clue(line.cell(column)) for line in lines} - {""}


def _decimal_mark(cell: str) -> str:
    found = not isinstance(cell, NumberCell) and _DECIMAL_MARK.fullmatch(cell)
    return found[1] or found[2] if found else ""


def _day_place(cell: str) -> str:
    """Which of a date's first two numbers is too high for a month."""
    if not (found := _DATE_IN_DIGITS.fullmatch(cell)) or max(int(found[1]), int(found[2])) <= _MONTHS:
        return ""
    return "first" if int(found[1]) > _MONTHS else "second"


_CLUES = {_decimal_mark: {".", ","}, _day_place: {"first", "second"}}


def _shape(cell: str) -> str:
    return re.sub(r"\d+", "9", re.sub(r"[^\W\d]+", "a", cell))


def _number_shape(cell: str) -> str:
    if cell.lower() in NO_VALUE:
        return ""
    return _shape(cell) if _BARE_NUMBER.fullmatch(cell) else "a"


def _labels(cells: Sequence[str]) -> list[str]:
    """Columns that share a name, or have none, are numbered: `Total #2`, `#1`."""
    names = [" ".join(cell.split()) for cell in cells]
    times, seen, labels = Counter(names), Counter[str](), []
    for name in names:
        seen[name] += 1
        labels.append(name if name and times[name] == 1 else f"{name} #{seen[name]}".lstrip())
    return labels


def _last_header_line(header: Header) -> int:
    """A line of units may follow the names: it has no digit, and stands only above amounts."""
    if header.line.number and len(header.under) > 1:
        units, first = header.under[:2]
        above = [(cell, first.cell(column)) for column, cell in enumerate(units.cells) if cell]
        if all(not re.search(r"\d", unit) and _BARE_NUMBER.fullmatch(amount) for unit, amount in above):
            return units.number
    return header.line.number


class CsvFormat(Format):
    Options = TableOptions
    keeps_bytes = True
    has_end_mark = False

    def recognises(self, response: Response) -> bool:
        return _is_workbook(response) or not (
            is_binary(response) or root_name(response.body) or is_json(response)
        )

    def lists(self, response: Response, is_asked_for: bool) -> list[Records]:
        headers = find_headers(_sheets(response), is_usual, is_a_guess=True)
        if _is_workbook(response):
            headers = [each for each in headers if len(each.line.filled) > 1] or headers
            headers.sort(key=lambda each: (each.known, len(each.under) > 2), reverse=True)
        elif is_asked_for or _SAYS_CSV.search(f"{response.url} {response.headers.get('content-type')}"):
            del headers[1:]
        else:
            headers = list(filter(_is_convincing, headers[:1]))
        found = [_records(response.url, each, is_one_of_several=len(headers) > 1) for each in headers]
        if found and not any(each.columns for each in found):
            raise DriftError(
                f"{response.url} has a header, but no rows under it", "try again when it has some"
            )
        return [each for each in found if each.columns]

    def document(self, source: Source, response: Response) -> Table:
        response, url = unpacked(response, source.max_megabytes), response.url
        sheets = _chosen(_sheets(response), source.options.sheet, url)
        selectors, no_header = [spec.select for spec in source.fields.values()], source.options.no_header
        wanted = {column_name(name) for each in selectors for name in (each, re.sub(r" #\d+$", "", each))}
        headers = find_headers(sheets, lambda cell: not no_header and column_name(cell) in wanted)
        if not headers:
            raise DriftError(f"{url} is empty", "try again later, or check `url`")
        if not headers[0].known and root_name(response.body):
            raise DriftError(f"{url} is a web page or XML, not a table", "check `url` and `format`")
        if not headers[0].known and not no_header:
            names = clipped(listed([*map(quoted, selectors)]), 500)
            raise DriftError(
                f"none of the first {HEAD_LINES} lines of {url} is a header that names {names}",
                "check the file, and the names in `[fields]`",
            )
        table = Table(url, headers[0].nameless() if no_header else headers[0], source)
        table.require([spec.select for spec in source.fields.values() if not spec.optional])
        return table

    def read(self, source: Source, response: Response, memory: Memory | None = None) -> ParsedPage:
        response = unpacked(response, source.max_megabytes)
        is_ended = _is_workbook(response) or {*b"\r\n"} & {*response.body[-2:]}
        return replace(self.reader(source, response).listing(memory), ends_abruptly=not is_ended)

    def with_defaults(self, given: dict[str, Any]) -> dict[str, Any]:
        return {"rows": _EVERY_ROW} | given

    def mistakes(self, source: Source) -> Mistakes:
        yield from super().mistakes(source)
        yield from broken_rules(
            (source.rows != _EVERY_ROW, "rows", "each line of a table is a row; leave this key out"),
            (source.cells, "cells", "a table is read by itself"),
            (source.detail, "detail", "a table is read by itself"),
            (
                source.pages.next or source.expect.total or source.expect.empty,
                "format",
                "a table has only rows",
            ),
        )
        for name, spec in source.fields.items():
            if not spec.select or spec.fields:
                yield f"fields.{name}", "should name one column"

    def suffix_of(self, response: Response) -> str:
        return "xlsx" if _is_workbook(response) else "csv"

    def require_whole(self, source: Source, response: Response, site_closes_pages: bool) -> None:
        if response.body.startswith(_ZIP) and _ZIP_END not in response.body[-_ZIP_END_BYTES:]:
            raise InfraError(f"the workbook at {response.url} was cut short", "try again later")


def _is_workbook(response: Response) -> bool:
    return response.body.startswith((_ZIP, _OLD_OR_LOCKED_WORKBOOK))


def _sheets(response: Response) -> list[Sheet]:
    if response.body.startswith(_ZIP):
        return workbook_sheets(response)
    if _is_workbook(response):
        raise DriftError(
            f"{response.url} is an old Office file, such as .xls, or is locked with a password",
            "ask for it as .xlsx or CSV, without one",
        )
    if is_binary(response):
        raise DriftError(f"{response.url} is neither CSV nor an .xlsx workbook", "check `url` and `format`")
    return csv_sheets(response)


def _chosen(sheets: list[Sheet], name: str | None, url: str) -> list[Sheet]:
    chosen = [
        each for each in sheets if not (name and each.name) or column_name(each.name) == column_name(name)
    ]
    if name and not chosen:
        names = listed([quoted(sheet.name) for sheet in sheets])
        raise DriftError(f"{url} has no sheet {quoted(name)}, only {names}", "check `sheet`")
    return chosen


def _is_convincing(header: Header) -> bool:
    """For a file that is not called a table. Sentences have commas too."""
    if header.known > 1:
        return header.regularity >= 0.5
    cells, head = header.line.cells, header.sheet.head
    has_sentences = any(len(cell.split()) > 3 or cell.endswith(".") for cell in cells)
    is_a_table = header.line is head[0] and len(head) > 3 and len(cells) > 1
    return is_a_table and not has_sentences and header.regularity >= 0.95


def _records(url: str, header: Header, is_one_of_several: bool) -> Records:
    settings: dict[str, Any] = {"sheet": header.sheet.name} if is_one_of_several else {}
    notes = []
    if header.is_a_row:
        header, settings["no_header"] = header.nameless(), True
        notes.append("The first line looks like a row, so the columns go by their numbers.")
    elif not header.known:
        notes.append(
            f"Line {header.line.number} is taken for the header. "
            'If it is a row, set `no_header = true`, and call the columns "#1", "#2" and so on.'
        )
    table = Table(url, header)
    columns = table.columns()
    if table.passed_over:
        lines = clipped(listed([*map(str, table.passed_over)]), 100)
        notes.append(f"These lines are passed over as headings, notes or sums: {lines}.")
    is_a_rival = header.known > 1 or len(header.under) > _FEW_ROWS
    rival = f"the workbook has another table, {quoted(header.sheet.name)}" if is_a_rival else ""
    return Records(settings, columns, rival, notes)
