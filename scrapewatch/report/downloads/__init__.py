"""The files under data/, and the recordings. Pages are written after them, since they state their sizes."""

from dataclasses import dataclass
from pathlib import Path

from scrapewatch.model.values import to_json
from scrapewatch.report.downloads.changes import write_changes
from scrapewatch.report.downloads.items import SourceDownload, write_items
from scrapewatch.report.downloads.recordings import Recording, copy_recordings, copy_screenshots
from scrapewatch.report.downloads.run_summary import run_summary
from scrapewatch.report.downloads.workbook import writing_workbook
from scrapewatch.report.gather import ReportData
from scrapewatch.report.reuse import Reuse


@dataclass(frozen=True)
class Downloads:
    sources: dict[str, SourceDownload]
    changes: int
    changes_of_the_day: int
    sizes: dict[str, int]
    """Of each file, by its path in data/."""
    recordings: list[Recording]
    screenshots: dict[str, str]

    @property
    def rows(self) -> int:
        return sum(source.rows for source in self.sources.values())


def write_downloads(report: ReportData, folder: Path, reuse: Reuse) -> Downloads:
    data = folder / "data"
    (data / "run.json").write_text(to_json(run_summary(report)) + "\n", "utf-8")
    with writing_workbook(data / "scrapewatch.xlsx") as workbook:
        sources = {
            name: write_items(report, each, folder, workbook, reuse) for name, each in report.sources.items()
        }
        changes, changes_of_the_day = write_changes(report, data, workbook)
        for table in report.comparisons:
            from scrapewatch.report.downloads.comparisons import write_comparison_data  # noqa: PLC0415

            write_comparison_data(table, folder, workbook)
    sizes = {file.relative_to(data).as_posix(): file.stat().st_size for file in data.rglob("*")}
    recordings = copy_recordings(report.project.recordings, report.sources, folder)
    screenshots = copy_screenshots(report.project.recordings, report.sources, folder)
    return Downloads(sources, changes, changes_of_the_day, sizes, recordings, screenshots)
