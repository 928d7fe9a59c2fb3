"""A page for each recent run, the list of them, and a page for the latest day."""

from collections import Counter
from dataclasses import replace

from scrapewatch.history import History, lineage, reading, reading_alerts
from scrapewatch.model.periods import Period
from scrapewatch.model.records import Run
from scrapewatch.report.downloads.changes import write_changes_csv
from scrapewatch.report.gather import ReportData
from scrapewatch.report.pages.doubts import shown_doubts
from scrapewatch.report.pages.links import run_link
from scrapewatch.report.pages.moves import FULL_PAGE, movement
from scrapewatch.report.pages.troubles import trouble_of, without_advice_to_accept
from scrapewatch.report.pages.verdict import sources_badge, verdict
from scrapewatch.report.pages.writer import PageWriter
from scrapewatch.report.reuse import Reuse

MOST_ALERTS = 200
MOST_PROBLEMS = 1000
_DAY_PAGE = "runs/day.html"


def write_run_pages(report: ReportData, site: PageWriter, reuse: Reuse) -> None:
    runs, verdicts = report.recent_runs, {}
    for run, newer, older in zip(runs, [None, *runs], [*runs[1:], None], strict=False):
        values = _values(report, Period([run]))
        values["problems"] = reading.problems(report.history, run.id, MOST_PROBLEMS)
        neighbours = (newer.id if newer else report.runs[-1].id, older and older.id)
        inputs = reuse.inputs(values, neighbours, _state_behind(report, run, is_newest=not newer))
        if (tally := reuse.take(run_link(run.id), inputs, site.folder)) is None:
            tally, paths = _write_run(report, site, run, values | {"newer": newer, "older": older})
            reuse.note(run_link(run.id), inputs, site.folder, paths, dict(tally))
        verdicts[run.id] = (_verdict(report, Period([run]), Counter(tally)), values["badge"])
    site.write("runs/index.html", "runs.html", runs=runs, verdicts=verdicts)
    if day_link(report.day) == _DAY_PAGE:
        moved = movement(report, report.changes(report.day), FULL_PAGE)
        values = _values(report, report.day) | {
            "movement": moved,
            "verdict": _verdict(report, report.day, moved.tally),
        }
        values |= {"run": None, "started": report.latest.started, "rest": "../data/day/changes.csv"}
        site.write(_DAY_PAGE, "run.html", newer=None, older=None, **values)


def _write_run(
    report: ReportData, site: PageWriter, run: Run, values: dict[str, object]
) -> tuple[Counter[str], list[str]]:
    """Returns how many changes of each kind it had, and the paths of its files."""
    period, paths, rest = Period([run]), [run_link(run.id)], "../data/changes.csv"
    moved = movement(report, report.changes(period), FULL_PAGE)
    if moved.is_cut and values["newer"]:
        rest = f"{run.id}.csv"
        paths.append(f"runs/{rest}")
        (site.folder / "runs").mkdir(exist_ok=True)
        write_changes_csv(site.folder / paths[-1], report.changes(period), report.shapes)
    values |= {"movement": moved, "verdict": _verdict(report, period, moved.tally)}
    site.write(paths[0], "run.html", run=run, started=run.started, rest=rest, **values)
    return moved.tally, paths


def _state_behind(report: ReportData, run: Run, is_newest: bool) -> object:
    """What a run's changes are shown by. A project's own template may show anything."""
    shapes = [report.shapes[check.source] for check in run.checks]
    loses_points = report.project.settings.retention.points_days or any(shape.forgets for shape in shapes)
    follows_every_run = is_newest or loses_points or (report.project.root / "templates").exists()
    return shapes, follows_every_run and report.edition


def day_link(day: Period) -> str:
    """A day of one run needs no page of its own."""
    return _DAY_PAGE if len(day.runs) > 1 else run_link(day.runs[0].id)


def restore_notes(history: History, period: Period) -> list[lineage.Note]:
    return list(dict.fromkeys(note for run in period.runs for note in lineage.notes(history, run.id)))


def _verdict(report: ReportData, period: Period, tally: Counter[str]) -> object:
    return verdict(period.checks, tally + report.pruned_changes(period), report.keyless, period.in_doubt)


def _values(report: ReportData, period: Period) -> dict[str, object]:
    """All that its page shows, apart from what moved."""
    history, checks = report.history, period.checks
    alerts = reading_alerts.alerts(history, period.runs[0].id, period.runs[-1].id, MOST_ALERTS)
    failed = [(run, check.source) for run, check in period.last_checks if check.status != "ok"]
    return {
        "period": period,
        "badge": sources_badge([check.status for check in checks]),
        "doubts": shown_doubts(report, period.doubts, FULL_PAGE.doubts),
        "troubles": [trouble_of(report.sources[name], run) for run, name in failed],
        # The notice above them has the advice, for as long as it holds.
        "alerts": [replace(alert, reason=without_advice_to_accept(alert.reason)) for alert in alerts],
        "alert_count": sum(reading_alerts.alert_count(history, run.id) for run in period.runs),
        "restore_notes": restore_notes(history, period),
    }
