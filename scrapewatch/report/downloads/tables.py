"""JSON and CSV downloads. Rows are written in batches: memory stays flat, and most of the work is done in C."""

import csv
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from decimal import Decimal
from itertools import repeat
from pathlib import Path
from types import NoneType
from typing import Any

import msgspec

from scrapewatch.model.values import Row, Value, to_json

BATCH = 500

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
_FORMULA_IN_COLUMN = re.compile("\0[=+@\t\r-]")
_TEXTS, _SCALARS = {str, NoneType}, {int, Decimal, bool, NoneType}
_json_lines = msgspec.json.Encoder(decimal_format="number").encode_lines

AddRow = Callable[[Row], None]


@contextmanager
def json_rows(path: Path) -> Iterator[AddRow]:
    """One array, with an object a line."""

    def write(rows: list[Row]) -> None:
        file.write(b",\n" if file.tell() > 1 else b"\n")
        file.write(_json_lines(rows)[:-1].replace(b"\n", b",\n"))

    with path.open("wb") as file:
        file.write(b"[")
        with _in_batches(write) as add:
            yield add
        file.write(b"\n]\n")


@contextmanager
def csv_rows(path: Path, columns: Sequence[str]) -> Iterator[AddRow]:
    def write(rows: list[Row]) -> None:
        writer.writerows(zip(*(_cells(column_of(rows, name)) for name in columns), strict=True))

    with path.open("w", encoding="utf-8", newline="") as file:
        # Without the byte order mark, Excel takes UTF-8 for the system's code page.
        file.write("\ufeff")
        writer = csv.writer(file)
        writer.writerow(map(_cell, columns))
        with _in_batches(write) as add:
            yield add


@contextmanager
def _in_batches(write: Callable[[list[Row]], None]) -> Iterator[AddRow]:
    waiting: list[Row] = []

    def add(row: Row) -> None:
        waiting.append(row)
        if len(waiting) == BATCH:
            write(waiting)
            waiting.clear()

    yield add
    if waiting:
        write(waiting)


def column_of(rows: list[Row], name: str) -> list[Any]:
    return list(map(dict.get, rows, repeat(name)))


def joined_texts(values: list[Any], separator: str) -> str | None:
    """A column's texts as one, to be searched at once. None if it has other values too."""
    return separator.join(["", *filter(None, values)]) if _TEXTS.issuperset(map(type, values)) else None


def written_scalars(values: list[Any]) -> list[str] | None:
    """A column of numbers, truths and blanks, each as JSON writes it. None if it has others, or an exponent."""
    if not (values and _SCALARS.issuperset(map(type, values))) or "E" in (text := to_json(values)):
        return None
    return text[1:-1].replace("null", "").split(",")


def _cells(values: list[Any]) -> list[Any]:
    texts = joined_texts(values, "\0")
    if texts is not None and not _FORMULA_IN_COLUMN.search(texts):
        return values
    return written_scalars(values) or list(map(_cell, values))


def _cell(value: Value) -> str:
    if isinstance(value, str):
        return f"'{value}" if value.startswith(_FORMULA_STARTS) else value
    if value is None:
        return ""
    return f"{value:f}" if isinstance(value, Decimal) else to_json(value)
