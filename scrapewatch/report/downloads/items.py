"""A source's items as JSON, CSV, a sheet and the data of its pages. One pass over them writes all four."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from scrapewatch.history import reading_items
from scrapewatch.history.doubts import doubted_keys
from scrapewatch.model.records import Item, ItemChange
from scrapewatch.model.values import Row
from scrapewatch.report.downloads.item_data import writing_item_data
from scrapewatch.report.downloads.tables import csv_rows, json_rows
from scrapewatch.report.downloads.workbook import SheetWriter, Workbook
from scrapewatch.report.gather import ReportData, SourceState
from scrapewatch.report.reuse import Reuse

GONE = "_gone"


@dataclass(frozen=True)
class SourceDownload:
    states: Counter[str]
    """How many current items are seen, unchecked and gone."""
    row_files: int
    shards: int

    @property
    def rows(self) -> int:
        return self.states.total()


def write_items(
    report: ReportData, source: SourceState, folder: Path, workbook: Workbook, reuse: Reuse
) -> SourceDownload:
    """The workbook is one file for all sources, so a sheet is written even where the other files are taken over."""
    name = source.name
    columns = [*source.shape.columns, *([GONE] if source.shape.keep else [])]
    items = _onto_sheet(report, source, workbook.table(name, columns), columns)
    part, inputs = f"items of {name}", reuse.inputs(_state_of(report, source))
    if facts := reuse.take(part, inputs, folder):
        states = Counter[str](item.state for item, _, row in items if row)
        return SourceDownload(states, *facts)
    states, paths = Counter[str](), [f"data/{name}.json", f"data/{name}.csv"]
    with (
        json_rows(folder / paths[0]) as to_array,
        csv_rows(folder / paths[1], columns) as to_csv,
        writing_item_data(folder / "sources" / name, report, source) as item_data,
    ):
        for item, news, row in items:
            item_data.add(item, news)
            if row:
                to_array(row)
                to_csv(row)
                states[item.state] += 1
    facts = item_data.row_files, len(item_data.shards)
    paths += [f"sources/{name}/{file.name}" for file in item_data.folder.iterdir()]
    reuse.note(part, inputs, folder, paths, facts)
    return SourceDownload(states, *facts)


def _onto_sheet(
    report: ReportData, source: SourceState, sheet: SheetWriter, columns: list[str]
) -> Iterator[tuple[Item, Sequence[ItemChange], Row | None]]:
    """Each item, its changes of the latest day and, if it is current, its row in the downloads."""
    fields, first_of_the_day = list(source.shape.columns), report.day.runs[0].id
    for item in reading_items.items(report.history, source.name):
        news = item.changes and [change for change in item.changes if change.run >= first_of_the_day]
        if not item.current:
            yield item, news, None
            continue
        row = item.row if list(item.row) == fields else {field: item.row.get(field) for field in fields}
        if item.state == "gone":
            row[GONE] = True
        changed = [change.field for change in news] if news else []
        # A change that names no field, such as `added`, is about the whole row.
        sheet.add(row, highlighted=columns if "" in changed else changed)
        yield item, news, row


def _state_of(report: ReportData, source: SourceState) -> object:
    """All that its files are made from. Sparklines end at its last check."""
    history, calendar = report.history, report.calendars[source.name]
    with_changes = [run for run, check in source.checks if check.changes and source.name not in run.pruned]
    return (
        history.meta("lineage"),
        source.shape,
        source.is_behind,
        reading_items.state_of_items(history, source.name),
        doubted_keys(history, source.name),
        [(run.id, run.moment, run.id >= report.day.runs[0].id) for run in with_changes],
        source.shape.track and (calendar.until, calendar.may_forget_after, source.run.id),
    )
