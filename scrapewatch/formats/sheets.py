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
from itertools import chain, islice, pairwise, tee
from statistics import fmean, mode
from typing import Any, NamedTuple

from scrapewatch.formats.documents import BATCH_ROWS, LONG_FILE_BYTES, Batch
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


class NumberCell(str):
    """Stored as a number, so its decimal mark is a dot."""

    __slots__ = ()


class Line(NamedTuple):
    number: int
    cells: list[str]

    @classmethod
    def of_values(cls, number: int, values: list[Any]) -> "Line":
        return cls(number, [each.strip() if isinstance(each, str) else _as_text(each) for each in values])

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
    batches: Callable[[], Iterator[Batch]]
    """Each line is taken apart only when it is asked for."""
    is_long: bool
    separator: str = ""
    name: str = ""
    counts_from_1904: bool = False
    """Whether its dates do, in place of 1900."""

    def lines(self) -> Iterator[Line]:
        """Those that are not empty."""
        for batch in self.batches():
            yield from (line for line in map(batch.node, range(len(batch.texts))) if any(line.cells))

    @cached_property
    def head(self) -> list[Line]:
        """A mistake may come of the wrong separator, so it counts only when all lines are read."""
        head: list[Line] = []
        with suppress(LineError):
            head += islice(self.lines(), HEAD_LINES)
        return head


def csv_sheets(response: Response) -> list[Sheet]:
    read = partial(_csv_batches, response.body, file_encoding(response))
    return [Sheet(partial(read, each), len(response.body) > LONG_FILE_BYTES, each) for each in "\t;|,"]


def _csv_batches(body: bytes, encoding: str, separator: str) -> Iterator[Batch]:
    parse = partial(csv.reader, delimiter=separator, skipinitialspace=True)

    def line(numbers: Sequence[int], records: list[str], place: int) -> Line:
        record = records[place]
        try:
            # A quote that was never closed would swallow the rows after it.
            cells = next(parse([record], strict=numbers[place + 1] > numbers[place] + 1))
        except csv.Error as error:
            raise LineError(numbers[place], f"not valid CSV ({error}); look for a stray quote") from None
        return Line(numbers[place], list(map(str.strip, cells)))

    text, first = io.TextIOWrapper(io.BytesIO(body), encoding, "replace", newline=""), 1
    while records := list(islice(text, BATCH_ROWS)):
        numbers: Sequence[int] = range(first, first + len(records) + 1)
        if '"' in "".join(records):
            # A cell in quotes may hold line breaks, so the last record may go on past these lines.
            ahead, behind = tee(chain(records, text))
            ends = [0, *_record_ends(parse(ahead), len(records))]
            if ends[-1] >= len(ends):
                numbers = [first + end for end in ends]
                records = ["".join(islice(behind, end - start)) for start, end in pairwise(ends)]
        yield Batch(list(map(str.encode, records)), partial(line, numbers, records))
        first = numbers[-1]


def _record_ends(reader: Any, lines: int) -> Iterator[int]:
    """A record that cannot be parsed ends where that shows, and raises its error when it is read."""
    while reader.line_num < lines:
        with suppress(csv.Error):
            for _ in reader:
                if reader.line_num >= lines:
                    break
                yield reader.line_num
        yield reader.line_num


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
