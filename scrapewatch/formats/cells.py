"""A grid of questions, and the one row that sums up each answer."""

from collections.abc import Iterator, Mapping
from datetime import date, timedelta
from itertools import product
from typing import Any

from scrapewatch.formats.rows import ParsedRow
from scrapewatch.model.values import Row, Value, currency_column, is_number, to_json
from scrapewatch.sources.policy import CELL_COUNT
from scrapewatch.sources.source import Axis, Source


def grid(axes: Mapping[str, Axis], today: date) -> Iterator[Row]:
    for values in product(*(_values_of(axis, today) for axis in axes.values())):
        yield dict(zip(axes, values, strict=True))


def _values_of(axis: Axis, today: date) -> list[Value]:
    days = range(axis.start, axis.start + (axis.days or 0))
    return [*axis.values, *((today + timedelta(days=day)).isoformat() for day in days)]


def sum_up(source: Source, cell: Row, readings: list[ParsedRow]) -> ParsedRow:
    """The result does not depend on the order of the rows: a list gathers all values, others take the lowest."""
    summary = ParsedRow(cell | {CELL_COUNT: len(readings)})
    for reading in readings:
        summary.errors |= reading.errors
    for name, spec in source.fields.items():
        rows: list[dict[str, Any]] = [reading.row for reading in readings if reading.row[name] is not None]
        if name == CELL_COUNT:
            summary.row[name] = sum(row[name] for row in rows if is_number(row[name]))
        elif spec.many or spec.fields:
            summary.row[name] = sorted((value for row in rows for value in row[name]), key=to_json)
        else:
            lowest = min(rows, key=lambda row: row[name]) if rows else {}
            columns = [name, currency_column(name)] if spec.type == "price" else [name]
            summary.row |= {column: lowest.get(column) for column in columns}
    return summary
