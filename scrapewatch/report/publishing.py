"""Gather, write, check the links, swap."""

from pathlib import Path

from filelock import FileLock

from scrapewatch.history import History
from scrapewatch.history.lineage import DATABASE, write_manifest
from scrapewatch.model.errors import InfraError
from scrapewatch.project import Project
from scrapewatch.project.files import read_text
from scrapewatch.render.content import Article, article_of, site_files
from scrapewatch.render.folder import replacing
from scrapewatch.render.recordings import copy_recordings
from scrapewatch.render.site import Site
from scrapewatch.report import pages
from scrapewatch.report.edition import Edition
from scrapewatch.report.exports import export_all
from scrapewatch.report.feeds import write_feeds


def publish(project: Project) -> Path:
    """Write the project's public/ from its history, and return the front page."""
    try:
        with (
            History.for_reading(project.history_file) as history,
            FileLock(project.history_file.with_name("report.lock")),
            replacing(project.public) as draft,
        ):
            # Pages are read from the published copy, so they agree with it whatever another run commits.
            database = draft / "data" / DATABASE
            database.parent.mkdir()
            history.copy_to(database)
            write_manifest(database)
            with History.for_reading(database) as copy:
                _write_site(Edition.of(project, copy), draft)
    except OSError as error:
        raise InfraError(
            f"the report could not be written, and {project.public} is as it was: {error}"
        ) from error
    return project.public / "index.html"


def _write_site(edition: Edition, folder: Path) -> None:
    project = edition.project
    files = site_files(project.root / "site")
    markdown = [name for name in files if name.lower().endswith(".md")]
    articles = [article_of(name, read_text(files.pop(name), f"site/{name}")) for name in markdown]
    site = Site(folder, project.root / "templates", _shared(edition, articles))
    exports = export_all(edition, folder)
    recordings = copy_recordings(project.recordings, edition.sources, folder)
    pages.write_front_page(edition, site, exports, recordings)
    for name, source in edition.sources.items():
        pages.write_source_pages(edition, site, source, exports.sources[name])
    pages.write_run_pages(edition, site)
    pages.write_tests_page(edition, site)
    write_feeds(edition, site)
    pages.write_articles(site, articles)
    for name, file in files.items():
        site.copy(name, file)
    site.check_links()


def _shared(edition: Edition, articles: list[Article]) -> dict[str, object]:
    settings = edition.project.settings
    return {
        "title": settings.title,
        "site_url": settings.site_url,
        "latest": edition.latest,
        "stale_at": edition.latest.moment + edition.allowed_seconds,
        "sources": edition.sources,
        "articles": articles,
    }
