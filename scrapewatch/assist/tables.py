"""A guess for a CSV file or a workbook: where its header is, and what its columns hold."""

import re
from collections import Counter
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from scrapewatch.assist.guess.result import Guess, Unsure, guess_of, no_such_list
from scrapewatch.assist.looking import Landing
from scrapewatch.formats.markup import root_name
from scrapewatch.formats.sheets import Sheet, is_workbook, sheets_of
from scrapewatch.formats.spreadsheets import Line
from scrapewatch.formats.tables import Table
from scrapewatch.formats.text import is_binary
from scrapewatch.model.errors import DriftError
from scrapewatch.model.web import Response
from scrapewatch.model.wording import quoted
from scrapewatch.reading.choose import MOST_RECORDS, Column, choose, is_usual

_LAST_HEADER_LINE = 50
_MOST_WORDS = 6
_SAYS_CSV = re.compile(r"[./=][ct]sv\b|(comma|tab)-separated", re.IGNORECASE)
_VALUE = re.compile(r"\W*\d[\d\W]*\w{0,3}|https?://.*")


class _Header(NamedTuple):
    sheet: Sheet
    line: Line
    usual_names: int
    regularity: float
    """The share of the lines under it that fit it."""

    @property
    def merit(self) -> tuple[int, float, int]:
        return self.usual_names, round(self.regularity, 1), len(self.line.cells)

    @property
    def is_convincing(self) -> bool:
        """Sentences have commas too."""
        has_long_names = any(len(cell.split()) > 3 or cell.endswith(".") for cell in self.line.cells)
        is_first = self.line is self.sheet.head[0] and len(self.sheet.head) > 3 and not has_long_names
        return self.regularity >= (0.5 if self.usual_names > 1 else 0.8 if self.usual_names else 0.95) and (
            self.usual_names > 1 or is_first
        )


def may_be_a_table(page: Response) -> bool:
    return is_workbook(page) or not (is_binary(page) or root_name(page.body))


def guess_table(landing: Landing) -> Guess | None:
    page, hints = landing.page, landing.hints
    is_told = hints.kind == "csv" or is_workbook(page)
    is_told = is_told or bool(_SAYS_CSV.search(f"{page.url} {page.headers.get('content-type')}"))
    headers = [each for each in map(_header_of, sheets_of(page)) if each and (is_told or each.is_convincing)]
    if not headers and is_told:
        raise DriftError(
            f"found no header that names two or more columns in {page.url}",
            "a table needs one; `--as text` watches a CSV file's lines",
        )
    if not headers:
        return None
    headers.sort(key=lambda each: each.merit, reverse=True)
    del headers[len(headers) if is_workbook(page) else 1 :]
    if (number := hints.list_number or 1) > len(headers):
        raise no_such_list(number, len(headers))
    header = headers[number - 1]
    columns = _columns(page.url, header)
    if not (choice := choose(columns, hints.examples)):
        return None
    guess = guess_of(choice, {}, len(columns[0].values))
    others = [] if hints.list_number else headers[1:2]
    doubts = [
        Unsure(
            f"the workbook has another table, {quoted(each.sheet.name)}",
            "`--list 2` takes that one, and `--list 1` keeps this one",
        )
        for each in others
        if each.usual_names > 1
    ]
    sheet = {"sheet": header.sheet.name} if len(headers) > 1 else {}
    return replace(guess, settings=guess.settings | {"format": "csv"} | sheet, unsure=doubts)


def _header_of(sheet: Sheet) -> _Header | None:
    """The line that has the most usual names, or else the first that is as wide as the rows."""
    widths = Counter(width for line in sheet.head if (width := sum(map(bool, line.cells))) > 1)
    if not widths:
        return None
    usual_width = widths.most_common(1)[0][0]
    lines = [line for line in sheet.head[:_LAST_HEADER_LINE] if sum(map(bool, line.cells)) > 1]
    named = max(filter(_holds_names, lines), key=_usual_names, default=None)
    first = next((line for line in lines if sum(map(bool, line.cells)) >= usual_width), None)
    header = named if named and _usual_names(named) > 1 else first
    if not header or not _holds_names(header):
        return None
    under = [line for line in sheet.head if line.number > header.number]
    fitting = sum(len(line.cells) == len(header.cells) for line in under)
    return _Header(sheet, header, _usual_names(header), fitting / max(len(under), 1))


def _holds_names(line: Line) -> bool:
    """A column may be called after a year or a quantity, but no row is as wordy as a header."""
    cells = list(filter(None, line.cells))
    values = sum(bool(_VALUE.fullmatch(cell)) or len(cell.split()) > _MOST_WORDS for cell in cells)
    return not values or _usual_names(line) > 1


def _usual_names(line: Line) -> int:
    return sum(len(cell.split()) <= _MOST_WORDS and is_usual(cell) for cell in line.cells)


def _columns(url: str, header: _Header) -> list[Column]:
    """Those that have a name of their own. Two that are both called Price are kept, to be refused."""
    rows = list(islice(Table(url, header.sheet, header.line).each_row(), MOST_RECORDS))
    if not rows:
        raise DriftError(f"{url} has a header, but no rows under it", "try again when it has some")
    times = Counter(header.line.cells)
    return [
        Column(label, label, [row.cell(place) for row in rows])
        for place, cell in enumerate(header.line.cells)
        if (label := " ".join(cell.split())) and (times[cell] == 1 or is_usual(cell))
    ]
