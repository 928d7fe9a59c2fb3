"""For a reader who was away: how things differ from a week and a month ago."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import timedelta
from itertools import groupby
from operator import attrgetter

from scrapewatch.diff.net import net_changes
from scrapewatch.history import reading
from scrapewatch.history.reading_items import last_row
from scrapewatch.model.periods import DAY_LENGTH, Period, latest_period
from scrapewatch.model.records import LoggedChange
from scrapewatch.model.values import to_json
from scrapewatch.report.downloads.changes import write_changes_csv
from scrapewatch.report.gather import ReportData
from scrapewatch.report.pages.moves import FULL_PAGE, movement
from scrapewatch.report.pages.verdict import net_verdict
from scrapewatch.report.pages.writer import PageWriter

NET_DAYS = (7, 30)


def write_net_pages(report: ReportData, site: PageWriter) -> None:
    for days in NET_DAYS:
        period = latest_period(report.runs, timedelta(days - 1) + DAY_LENGTH)
        moved = movement(report, net_changes_in(report, period), FULL_PAGE)
        compared = {c.source for c in period.all_checks if c.stored and not c.baseline}
        site.write(
            f"changes/{days}-days.html",
            "net.html",
            days=days,
            period=period,
            verdict=net_verdict(days, moved.tally, bool(compared - report.keyless)),
            movement=moved,
            pruned=sorted({name for run in period.runs for name in run.pruned} & set(report.sources)),
            in_doubt=period.in_doubt,
            behind=[each for each in report.sources.values() if each.is_behind],
        )
        if moved.is_cut:
            path = site.folder / "changes" / f"{days}-days.csv"
            write_changes_csv(path, net_changes_in(report, period), report.shapes)


def net_changes_in(report: ReportData, period: Period) -> Iterator[LoggedChange]:
    for _, of_one_item in groupby(reading.changes_by_item(report.history, period.runs), attrgetter("item")):
        changes = list(of_one_item)
        if shape := report.shapes.get(changes[0].source):
            net = list(net_changes(changes, shape))
            row = last_row(report.history, changes[0].source, to_json(changes[0].key)) if net else None
            yield from (replace(change, row=row or change.row) for change in net)
