"""The front page and the badge: all of the latest day, and the present state of each source."""

from dataclasses import replace

from scrapewatch.history import lineage, reading_alerts, test_results
from scrapewatch.model.records import LoggedAlert
from scrapewatch.model.runs import Check
from scrapewatch.report.downloads import Downloads
from scrapewatch.report.gather import RECENT_RUNS, ReportData, SourceState
from scrapewatch.report.pages.doubts import shown_doubts
from scrapewatch.report.pages.moves import FRONT_PAGE, movement
from scrapewatch.report.pages.queries import QUERIES
from scrapewatch.report.pages.runs import day_link, restore_notes
from scrapewatch.report.pages.tests import tests_badges
from scrapewatch.report.pages.troubles import trouble_of, without_advice_to_accept
from scrapewatch.report.pages.verdict import sources_badge, verdict
from scrapewatch.report.pages.writer import PageWriter
from scrapewatch.report.size import size_warning

MOST_ALERTS = 6


def write_front_page(report: ReportData, site: PageWriter, downloads: Downloads) -> None:
    history, day = report.history, report.day
    first, last = day.runs[0].id, day.runs[-1].id
    in_use = [source for source in report.sources.values() if not source.retired]
    troubled = [source for source in in_use if source.is_in_trouble]
    in_doubt = [source.name for source in in_use if source.open_doubts]
    checks = _present_checks(report, in_use)
    moved = movement(report, report.changes(day), FRONT_PAGE)
    alerts = reading_alerts.alerts(history, report.recent_runs[-1].id, last, MOST_ALERTS)
    tests = test_results.latest_results(history)
    site.write(
        "index.html",
        "index.html",
        period=day,
        checks=checks,
        badge=sources_badge([source.status for source in in_use] + ["not_run"] * len(report.never_run)),
        verdict=verdict(
            list(checks.values()), moved.tally + report.pruned_changes(day), report.keyless, in_doubt
        ),
        doubts=shown_doubts(
            report,
            [*day.doubts, *(each for source in in_use for each in source.open_doubts)],
            FRONT_PAGE.doubts,
        ),
        size_warning=size_warning(site.folder),
        movement=moved,
        troubles=[trouble_of(source, source.run) for source in troubled],
        never_run=report.never_run,
        alerts=[_as_it_stands(report, alert) for alert in alerts],
        alert_count=sum(reading_alerts.alert_count(history, run.id) for run in day.runs),
        stuck_channels=reading_alerts.stuck_channels(history),
        restore_notes=list(dict.fromkeys([*restore_notes(history, day), *lineage.notes(history)])),
        everything=day_link(day),
        tests=tests_badges(tests.results) if tests and tests.run >= first else [],
        downloads=downloads,
        queries=QUERIES,
        run_count=len(report.runs),
        activity=report.runs[-RECENT_RUNS:],
    )
    site.write("badge.svg", "badge.svg", troubled=troubled, in_doubt=in_doubt, changes=day.changes)


def _present_checks(report: ReportData, in_use: list[SourceState]) -> dict[str, Check]:
    """Each source's last check, with the day's changes. A failure stays until its source runs again."""
    changes = {check.source: check.changes for check in report.day.checks}
    return {
        source.name: replace(source.check, changes=changes.get(source.name, 0))
        for source in in_use
        if source.name in changes or source.is_in_trouble
    }


def _as_it_stands(report: ReportData, alert: LoggedAlert) -> LoggedAlert:
    source = report.sources.get(alert.source)
    is_held = source and source.status == "held"
    return alert if is_held else replace(alert, reason=without_advice_to_accept(alert.reason))
