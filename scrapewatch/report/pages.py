"""Which pages the report has, and what each is given."""

from scrapewatch.history import lineage, reading, reading_alerts, test_results
from scrapewatch.model.records import Run
from scrapewatch.render.content import Article
from scrapewatch.render.recordings import Recording
from scrapewatch.render.site import Site
from scrapewatch.render.timeline import unchecked_stretches
from scrapewatch.report.edition import RECENT_RUNS, Edition, Standing
from scrapewatch.report.exports import Exports, SourceExport, export_moves
from scrapewatch.report.moves import movement
from scrapewatch.report.queries import QUERIES
from scrapewatch.triage import FIRST_GUESS, MEANINGS

MOVES_ON_FRONT = 8
MOVES_ON_RUN_PAGE = 100
ALERTS_ON_FRONT = 6
ALERTS_ON_RUN_PAGE = 200
PROBLEMS_ON_RUN_PAGE = 1000


def write_front_page(edition: Edition, site: Site, exports: Exports, recordings: list[Recording]) -> None:
    history, run = edition.history, edition.latest
    troubled = [each for each in edition.sources.values() if each.check.status != "ok" and not each.retired]
    site.write(
        "index.html",
        "index.html",
        run=run,
        movement=movement(edition, run, MOVES_ON_FRONT),
        alerts=reading_alerts.alerts(history, edition.recent_runs[-1].id, run.id, ALERTS_ON_FRONT),
        alert_count=reading_alerts.alert_count(history, run.id),
        stuck_channels=reading_alerts.stuck_channels(history),
        restore_notes=lineage.notes(history),
        tests=test_results.latest_results(history),
        troubled=troubled,
        exports=exports,
        queries=QUERIES,
        recordings=recordings,
        run_count=len(edition.runs),
        activity=edition.runs[-RECENT_RUNS:],
    )
    site.write("badge.svg", "badge.svg", troubled=troubled)


def write_source_pages(edition: Edition, site: Site, source: Standing, export: SourceExport) -> None:
    shape = source.shape
    facts = {
        "name": source.name,
        "columns": list(shape.columns.items()),
        "key": shape.key,
        "label": shape.label,
        "rowFiles": export.row_files,
        "shards": export.shards,
        "until": edition.latest.moment,
        "unchecked": unchecked_stretches(source.name, edition.runs, edition.allowed_seconds),
    }
    site.write(f"sources/{source.name}/index.html", "source.html", source=source, export=export, facts=facts)
    site.write(f"sources/{source.name}/item.html", "item.html", source=source, facts=facts)


def write_run_pages(edition: Edition, site: Site) -> None:
    runs = edition.recent_runs
    neighbours = zip(runs, [None, *runs], [*runs[1:], None], strict=False)
    verdicts = {run.id: _write_run_page(edition, site, run, newer, older) for run, newer, older in neighbours}
    site.write("runs/index.html", "runs.html", runs=runs, verdicts=verdicts)


def _write_run_page(edition: Edition, site: Site, run: Run, newer: Run | None, older: Run | None) -> str:
    moved = movement(edition, run, MOVES_ON_RUN_PAGE)
    site.write(
        f"runs/{run.id}.html",
        "run.html",
        run=run,
        newer=newer,
        older=older,
        movement=moved,
        alerts=reading_alerts.alerts(edition.history, run.id, run.id, ALERTS_ON_RUN_PAGE),
        alert_count=reading_alerts.alert_count(edition.history, run.id),
        restore_notes=lineage.notes(edition.history, run.id),
        problems=reading.problems(edition.history, run.id, PROBLEMS_ON_RUN_PAGE),
    )
    if moved.is_cut and newer:
        export_moves(edition, run, site.folder / "runs" / f"{run.id}.csv")
    return moved.verdict


def write_tests_page(edition: Edition, site: Site) -> None:
    kept = test_results.latest_results(edition.history)
    site.write("tests.html", "tests.html", kept=kept, meanings=MEANINGS, first_guess=FIRST_GUESS)


def write_articles(site: Site, articles: list[Article]) -> None:
    for article in articles:
        site.write(article.path, "article.html", article=article)
