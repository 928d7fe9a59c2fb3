"""The Excel workbook. What passes one of Excel's limits is carried over, not cut."""

import re
import tempfile
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from decimal import Decimal
from functools import cached_property
from itertools import count
from pathlib import Path
from typing import Any

from scrapewatch.model.errors import ScrapewatchError
from scrapewatch.model.values import Row, Value, to_json
from scrapewatch.report.downloads import xlsx
from scrapewatch.report.downloads.tables import BATCH, column_of, joined_texts, written_scalars

MAX_ROWS = 1_048_576
MAX_COLUMNS = 16_384
MAX_CHARACTERS = 32_767
MAX_DIGITS = 15
MAX_NAME = 31
# Excel counts in UTF-16, where a character can take two places.
_PIECE = MAX_CHARACTERS // 2 - 100
_TEXT_START, _TEXT_END = xlsx.TEXT.split("%s")
_WORDS = {"": xlsx.EMPTY, "true": xlsx.BOOLEAN % True, "false": xlsx.BOOLEAN % False}
_WIDE = ("name", "title", "text", "url", "key")


@contextmanager
def writing_workbook(path: Path) -> Iterator["Workbook"]:
    with tempfile.TemporaryDirectory(dir=path.parent) as scratch:
        workbook = Workbook(Path(scratch))
        yield workbook
        for table in workbook.tables:
            table.flush()
        xlsx.write_xlsx(path, workbook.sheets)


class Workbook:
    def __init__(self, scratch: Path) -> None:
        self._scratch = scratch
        self.tables: list[SheetWriter] = []
        self.sheets: dict[str, xlsx.SheetFile] = {}

    def table(self, name: str, columns: Sequence[str]) -> "SheetWriter":
        if len(columns) > MAX_COLUMNS:
            raise ScrapewatchError(f"`{name}` has {len(columns):,} fields, and Excel holds {MAX_COLUMNS:,}")
        self.tables.append(SheetWriter(self, name, columns))
        return self.tables[-1]

    def new_sheet(self, wanted_name: str, columns: Sequence[str]) -> str:
        """Returns the name that it got."""
        widths = [40 if column in _WIDE else min(40, max(14, len(column) + 4)) for column in columns]
        name, sheet = (
            self._free_name(wanted_name),
            xlsx.SheetFile(self._scratch / str(len(self.sheets)), widths),
        )
        sheet.append([[xlsx.HEADING + xlsx.TEXT % xlsx.escaped(column[:_PIECE])] for column in columns])
        self.sheets[name] = sheet
        return name

    def carry_over(self, text: str, sheet: str, row: int, column: str) -> str:
        """Put a text that no cell can hold on a sheet of its own, in pieces. Returns what its cell shows."""
        for part, start in enumerate(range(0, len(text), _PIECE), 1):
            piece = text[start : start + _PIECE]
            self._long_texts.add({"sheet": sheet, "row": row, "column": column, "part": part, "text": piece})
        self._long_texts.flush()
        return f"{text[:_PIECE]}… [in full on the sheet {self._long_texts.sheet_name}]"

    @cached_property
    def _long_texts(self) -> "SheetWriter":
        return self.table("long texts", ("sheet", "row", "column", "part", "text"))

    def _free_name(self, wanted: str) -> str:
        allowed = re.sub(r"[\[\]:*?/\\'\x00-\x1f]", "_", wanted)
        suffixes = (f" ({number})" if number > 1 else "" for number in count(1))
        names = (allowed[: MAX_NAME - len(suffix)] + suffix for suffix in suffixes)
        taken = {"history", *map(str.lower, self.sheets)}  # Excel keeps the first for itself.
        return next(name for name in names if name.lower() not in taken)


class SheetWriter:
    """Rows under one heading, on as many sheets as they need."""

    def __init__(self, workbook: Workbook, name: str, columns: Sequence[str]) -> None:
        self._workbook, self._name, self._columns = workbook, name, columns
        self._waiting: list[Row] = []
        self._highlights: list[tuple[int, Collection[str]]] = []
        self._start_sheet()

    def add(self, row: Row, highlighted: Collection[str] = ()) -> None:
        if len(self._waiting) in (BATCH, MAX_ROWS - self._sheet.rows):
            self.flush()
            if self._sheet.rows == MAX_ROWS:
                self._start_sheet()
        if highlighted:
            self._highlights.append((len(self._waiting), highlighted))
        self._waiting.append(row)

    def flush(self) -> None:
        cells = {name: self._cells(name, column_of(self._waiting, name)) for name in self._columns}
        for line, names in self._highlights:
            for name in cells.keys() & names:
                cells[name][line] = xlsx.HIGHLIGHT + cells[name][line]
        self._sheet.append([cells[name] for name in self._columns])
        self._waiting, self._highlights = [], []

    def _start_sheet(self) -> None:
        self.sheet_name = self._workbook.new_sheet(self._name, self._columns)
        self._sheet = self._workbook.sheets[self.sheet_name]

    def _cells(self, column: str, values: list[Any]) -> list[str]:
        texts = joined_texts(values, " ")
        is_short = texts is not None and max(map(len, filter(None, values)), default=0) <= _PIECE
        if texts is not None and is_short and not xlsx.NEEDS_ESCAPING.search(texts):
            return [xlsx.EMPTY if text is None else _TEXT_START + text + _TEXT_END for text in values]
        if (scalars := written_scalars(values)) and max(map(len, scalars)) <= MAX_DIGITS:
            return [_WORDS.get(text) or xlsx.NUMBER % text for text in scalars]
        return [self._cell(value, column, line) for line, value in enumerate(values, self._sheet.rows + 1)]

    def _cell(self, value: Value, column: str, line: int) -> str:
        """Always by type, so that scraped text never becomes a formula, a link or a number."""
        if value is None:
            return xlsx.EMPTY
        if isinstance(value, bool):
            return xlsx.BOOLEAN % value
        text = value if isinstance(value, str) else to_json(value)
        if isinstance(value, int | Decimal) and len(text) <= MAX_DIGITS and "E" not in text:
            return xlsx.NUMBER % text
        if len(text) > _PIECE and len(text.encode("utf-16-le")) > 2 * MAX_CHARACTERS:
            text = self._workbook.carry_over(text, self.sheet_name, line, column)
        return xlsx.TEXT % xlsx.escaped(text)
