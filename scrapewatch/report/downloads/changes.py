"""The downloads of changes: the latest run's, and the whole day's."""

import shutil
from collections.abc import Iterable, Mapping
from pathlib import Path

from scrapewatch.display import field_in_words, item_name
from scrapewatch.model.periods import Period
from scrapewatch.model.records import CHANGE_FIELDS, LoggedChange
from scrapewatch.model.values import Row, to_json
from scrapewatch.report.downloads.tables import AddRow, csv_rows, json_rows
from scrapewatch.report.downloads.workbook import Workbook
from scrapewatch.report.gather import ReportData
from scrapewatch.sources.shape import Shape

_COLUMNS = (*CHANGE_FIELDS, "name", "currency")


def write_changes(report: ReportData, data: Path, workbook: Workbook) -> tuple[int, int]:
    """Returns how many the latest run and the day have."""
    (data / "day").mkdir()
    of_the_day = _write_files(report, report.day, data / "day", workbook.table("changes", _COLUMNS).add)
    if len(report.day.runs) > 1:
        return _write_files(report, Period(report.runs[-1:]), data, lambda row: None), of_the_day
    shutil.copytree(data / "day", data, dirs_exist_ok=True)
    return of_the_day, of_the_day


def write_changes_csv(path: Path, changes: Iterable[LoggedChange], shapes: Mapping[str, Shape]) -> None:
    with csv_rows(path, _COLUMNS) as to_csv:
        for change in changes:
            to_csv(_table_row(change, change.published, shapes[change.source]))


def _write_files(report: ReportData, period: Period, folder: Path, to_sheet: AddRow) -> int:
    count = 0
    with json_rows(folder / "changes.json") as to_array, csv_rows(folder / "changes.csv", _COLUMNS) as to_csv:
        for change in report.changes(period, "all"):
            to_array(published := change.published)
            row = _table_row(change, published, report.shapes[change.source])
            to_csv(row)
            to_sheet(row)
            count += 1
    return count


def _table_row(change: LoggedChange, published: Row, shape: Shape) -> Row:
    row = {**published, "key": to_json(change.key), "currency": change.currency}
    row["name"] = item_name(shape, change.key, change.row)
    if change.variant:
        row["field"] = field_in_words(change)
    return row
