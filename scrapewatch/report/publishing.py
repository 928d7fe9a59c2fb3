"""From the history to the published folder: gather, write the downloads, write the pages, swap."""

from pathlib import Path

from filelock import FileLock

from scrapewatch.history import History
from scrapewatch.history.lineage import DATABASE, write_manifest
from scrapewatch.history.safeguards import protect_published_copy
from scrapewatch.model.errors import InfraError
from scrapewatch.project import Project
from scrapewatch.report.reuse import Reuse
from scrapewatch.report.swap import replacing


def publish(project: Project) -> Path:
    """Write the project's public/ from its history, and return the front page."""
    protect_published_copy(project.history_file, project.public)
    try:
        with (
            History.for_reading(project.history_file) as history,
            FileLock(project.history_file.with_name("report.lock")),
        ):
            reuse = Reuse(project)
            if not reuse.is_report_current():
                _write(project, history, reuse)
                reuse.save()
    except OSError as error:
        # Windows does not rename a folder while a program has one of its files open.
        advice = (
            "check its permissions, and close its files in other programs"
            if isinstance(error, PermissionError)
            else ""
        )
        raise InfraError(
            f"the report could not be written, and {project.public} is as it was: {error}", advice
        ) from error
    return project.public / "index.html"


def _write(project: Project, history: History, reuse: Reuse) -> None:
    # These take longer to import than it takes to see that the report is current.
    from scrapewatch.report.downloads import write_downloads  # noqa: PLC0415
    from scrapewatch.report.gather import gather  # noqa: PLC0415
    from scrapewatch.report.pages import write_empty_report, write_pages  # noqa: PLC0415

    with replacing(project.public) as draft, History.for_reading(_copy_history(history, draft)) as copy:
        if report := gather(project, copy):
            write_pages(report, write_downloads(report, draft, reuse), draft, reuse)
        else:
            write_empty_report(project, draft)


def _copy_history(history: History, draft: Path) -> Path:
    """The report is read from this published copy, so the two agree whatever another run commits."""
    database = draft / "data" / DATABASE
    database.parent.mkdir()
    history.copy_to(database)
    write_manifest(database)
    return database
