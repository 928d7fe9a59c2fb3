"""Lines of cells as people save them from a spreadsheet, and where their header is.

A CSV file is as many sheets as it may have separators, and its header tells which of them is meant.
"""

import csv
import io
import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal
from functools import cached_property, partial
from itertools import islice, tee
from statistics import fmean, mode
from typing import Any, NamedTuple

from scrapewatch.formats.documents import LONG_FILE_BYTES
from scrapewatch.formats.saved import file_encoding
from scrapewatch.model.errors import UnreadableValueError
from scrapewatch.model.web import Response
from scrapewatch.model.wording import quoted
from scrapewatch.reading.choose import NO_VALUE

HEAD_LINES = 200
SCIENTIFIC = re.compile(r"-?\d([.,]\d{1,20})?[eE][-+]?\d\d?")
_YEAR_OR_DAY = re.compile(r"(1[89]|20)\d\d(?![\d.,])|\d\d?([-/.])\d\d?\2\d\d")
_KINDS = {
    "date": _YEAR_OR_DAY,
    "number": re.compile(r"\W{0,3}\d[\d\W]*$"),
    "address": re.compile(r"https?://|\S+@\S+\.\w+$"),
    "code": re.compile(r"\S*\d\S*$"),
    "text": re.compile(""),
}
_LETTER_AS_DIGIT = re.compile(r"\d[.,]?[OolIk]+(?![^\W\d])|(?<![^\W\d])[OolI]+\d")
_DATE = re.compile(r"\d+[-/]\w|\w+[-/]\d|\d\d?\. ?(Jan|Feb|M[aär]|Apr|Ju[nl]|Aug|Sep|O[ck]t|Nov|De[cz])")

RawLine = tuple[int, bytes, list[Any]]
"""Its number, all that it was read from, and its cells as the library gives them."""


class NumberCell(str):
    """Stored as a number, so its decimal mark is a dot."""

    __slots__ = ()


class Line(NamedTuple):
    number: int
    cells: list[str]

    @classmethod
    def of(cls, raw: RawLine) -> "Line":
        return cls(raw[0], [cell.strip() if type(cell) is str else _as_text(cell) for cell in raw[2]])

    @property
    def filled(self) -> list[str]:
        return list(filter(None, self.cells))

    def cell(self, column: int | None) -> str:
        return self.cells[column] if column is not None and column < len(self.cells) else ""


def _as_text(value: object) -> str:
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int | float):
        # A spreadsheet shows 15 digits; the others are its rounding errors.
        return NumberCell(format(Decimal(f"{value:.15g}"), "f"))
    return str(value).removesuffix(" 00:00:00") if isinstance(value, datetime) else str(value)


class LineError(Exception):
    def __init__(self, line: int, message: str) -> None:
        super().__init__(f"line {line}: {message}")


@dataclass(frozen=True)
class Sheet:
    raw_lines: Callable[[], Iterator[RawLine]]
    is_long: bool
    separator: str = ""
    name: str = ""
    counts_from_1904: bool = False
    """Whether its dates do, in place of 1900."""

    def lines(self) -> Iterator[Line]:
        """Those that are not empty."""
        return (line for line in map(Line.of, self.raw_lines()) if any(line.cells))

    @cached_property
    def head(self) -> list[Line]:
        """A mistake may come of the wrong separator, so it counts only when all lines are read."""
        head: list[Line] = []
        with suppress(LineError):
            head += islice(self.lines(), HEAD_LINES)
        return head


def csv_sheets(response: Response) -> list[Sheet]:
    read = partial(_csv_lines, response.body, file_encoding(response))
    return [Sheet(partial(read, each), len(response.body) > LONG_FILE_BYTES, each) for each in "\t;|,"]


def _csv_lines(body: bytes, encoding: str, separator: str) -> Iterator[RawLine]:
    records = partial(csv.reader, delimiter=separator, skipinitialspace=True)
    ahead, behind = tee(io.TextIOWrapper(io.BytesIO(body), encoding, "replace", newline=""))
    reader, number = records(ahead), 1
    try:
        for cells in reader:
            text = next(behind)
            if reader.line_num > number:
                lines = [text, *islice(behind, reader.line_num - number)]
                # A quote that was never closed would swallow the rows after it.
                next(records(lines, strict=True))
                text = "".join(lines)
            yield number, text.encode(), cells
            number = reader.line_num + 1
    except csv.Error as error:
        raise LineError(number, f"not valid CSV ({error}); look for a stray quote") from None


@dataclass(frozen=True)
class Header:
    sheet: Sheet
    line: Line
    known: int = 0
    """How many of its names were looked for."""

    @cached_property
    def under(self) -> list[Line]:
        return [line for line in self.sheet.head if line.number > self.line.number]

    @cached_property
    def regularity(self) -> float:
        """The share of the lines under it that have as many cells."""
        return fmean([len(line.cells) == len(self.line.cells) for line in self.under] or [1])

    @property
    def has_empty_corner(self) -> bool:
        """As where the first column names the rows."""
        corner, *names = self.line.cells
        return not corner and all(names) and all(line.cells[0] for line in self.under[:20])

    @property
    def is_a_row(self) -> bool:
        return self.known < 2 and self.likeness > 2 * self.known and not self.has_empty_corner

    @cached_property
    def likeness(self) -> float:
        """Above zero if its cells are more like those under them than like names."""
        votes = 0.0
        for column, cell in enumerate(self.line.cells):
            under = [each for line in self.under[:50] if (each := line.cell(column)).lower() not in NO_VALUE]
            if cell.lower() in NO_VALUE or not under:
                continue
            if 10 * list(map(_kind_of, under)).count(_kind_of(cell)) < len(under):
                votes -= 1
            elif _kind_of(cell) != "text":
                votes += 1
            elif cell in under:
                votes += 0.5
        return votes

    def nameless(self) -> "Header":
        """For a table whose first line is a row like the others."""
        return Header(self.sheet, Line(0, [""] * len(self.line.cells)))


def _kind_of(cell: str) -> str:
    return next(kind for kind, pattern in _KINDS.items() if pattern.match(cell))


def find_headers(
    sheets: Sequence[Sheet], is_known: Callable[[str], object], is_a_guess: bool = False
) -> list[Header]:
    """One for each sheet, the best first: the line that has the most known names, or else the table's first.

    Names that are only guessed at turn up in rows too, so it takes two of them, in a line that is unlike the rows.
    """

    def merit(header: Header) -> tuple[int, float, int]:
        if not header.sheet.separator:
            return header.known, 0, 0
        # Under a wrong separator, every line is one cell.
        width = len(header.line.cells)
        return header.known, round(header.regularity, 1) if width > 1 else 0.25, width

    headers = []
    for sheet in (each for each in sheets if each.head):
        candidates = [Header(sheet, line, len({*filter(is_known, line.filled)})) for line in sheet.head]
        named = max(candidates, key=lambda header: header.known)
        is_enough = named.known > 1 and named.likeness <= 0 if is_a_guess else named.known
        headers.append(named if is_enough else _top_of_the_table(candidates))
    return sorted(headers, key=merit, reverse=True)


def _top_of_the_table(candidates: list[Header]) -> Header:
    """Titles are narrower than the rows under them. So is a header that leaves some columns without a name."""
    widths = [len(each.line.filled) for each in candidates]
    width = mode([each for each in widths if each > 1] or [1])
    first_full = next(place for place, each in enumerate(widths) if each >= width)
    above = [each for each in candidates[:first_full] if len(each.line.filled) >= width / 2]
    if cornered := [each for each in above if each.has_empty_corner]:
        return cornered[0]
    lines = [*(each for each in above if len(each.line.filled) > 1), candidates[first_full]]
    return next((each for each in reversed(lines[1:]) if not each.is_a_row), lines[0])


def column_name(cell: str) -> str:
    """Letter case, spaces and punctuation do not count."""
    return " ".join(re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", cell).lower())) or cell.strip()


def checked_amount(cell: str) -> str:
    """The cell without an exponent. Raises UnreadableValueError for what would be read as another amount."""
    if SCIENTIFIC.fullmatch(cell):
        whole, _, decimals = f"{Decimal(cell.replace(',', '.')):f}".partition(".")
        # Three decimals could be taken for thousands.
        return f"{whole}.{decimals}{'0' * (len(decimals) in (0, 3))}"
    if cell.startswith("#"):
        raise UnreadableValueError(f"{quoted(cell)} is a formula's error", "mend the formula")
    if _DATE.match(cell):
        raise UnreadableValueError(f"{quoted(cell)} is not a price", "was it turned into a date?")
    if _LETTER_AS_DIGIT.search(cell):
        raise UnreadableValueError(f"{quoted(cell)} has a letter among its digits")
    return cell
