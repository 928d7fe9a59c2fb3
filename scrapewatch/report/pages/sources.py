"""Each source's table and the page of its items. Scripts fill both from downloads/item_data.py's files."""

from scrapewatch.diff.words import WORD_PATTERN
from scrapewatch.report.downloads import Downloads
from scrapewatch.report.gather import ReportData
from scrapewatch.report.pages.doubts import shown_doubts
from scrapewatch.report.pages.moves import FRONT_PAGE
from scrapewatch.report.pages.troubles import trouble_of
from scrapewatch.report.pages.writer import PageWriter
from scrapewatch.report.timeline import unchecked_stretches


def write_source_pages(report: ReportData, site: PageWriter, downloads: Downloads) -> None:
    for name, source in report.sources.items():
        shape, download = source.shape, downloads.sources[name]
        facts = {
            "name": name,
            "columns": list(shape.columns.items()),
            "key": shape.key,
            "label": shape.label,
            "rowFiles": download.row_files,
            "shards": download.shards,
            "wordPattern": WORD_PATTERN,
            "until": report.latest.moment,
            "lastChecked": report.calendars[name].until,
            "run": report.runs[-1].id,
            "unchecked": unchecked_stretches(source.checks, source.allowed_seconds, report.latest.moment),
        }
        trouble = trouble_of(source, source.run) if source.is_in_trouble else None
        values = {
            "source": source,
            "facts": facts,
            "trouble": trouble,
            "doubts": shown_doubts(report, source.open_doubts, FRONT_PAGE.doubts),
        }
        site.write(
            f"sources/{name}/index.html",
            "source.html",
            download=download,
            day_runs=len(report.day.runs),
            **values,
        )
        site.write(f"sources/{name}/item.html", "item.html", **values)
