"""Which pages the report has. Each module here works out what its pages show; the templates only lay it out."""

from pathlib import Path

from scrapewatch.project import Project
from scrapewatch.report.downloads import Downloads
from scrapewatch.report.gather import ReportData
from scrapewatch.report.pages.actions import Actions
from scrapewatch.report.pages.articles import Article, read_site
from scrapewatch.report.pages.feeds import write_feeds
from scrapewatch.report.pages.front import write_front_page
from scrapewatch.report.pages.net import NET_DAYS, write_net_pages
from scrapewatch.report.pages.runs import write_run_pages
from scrapewatch.report.pages.sources import write_source_pages
from scrapewatch.report.pages.tests import write_tests_page
from scrapewatch.report.pages.writer import PageWriter
from scrapewatch.report.reuse import Reuse


def write_pages(report: ReportData, downloads: Downloads, folder: Path, reuse: Reuse) -> None:
    articles, files = read_site(report.project.root / "site")
    site = PageWriter(folder, report.project.root / "templates", _shared(report, articles))
    write_net_pages(report, site)
    write_source_pages(report, site, downloads)
    for table in report.comparisons:
        from scrapewatch.report.pages.comparisons import write_comparison_page  # noqa: PLC0415

        write_comparison_page(report, site, table)
    write_run_pages(report, site, reuse)
    write_tests_page(report, site)
    write_feeds(report, site)
    for article in articles:
        site.write(article.path, "article.html", article=article)
    for name, file in files.items():
        site.copy(name, file)
    write_front_page(report, site, downloads)  # Last, since it warns of the size of all the rest.
    site.check_links()


def write_empty_report(project: Project, folder: Path) -> None:
    """One page, so that the last source leaves the report when it is removed, as any other does."""
    site = PageWriter(folder, project.root / "templates", {"title": project.settings.title})
    site.write("index.html", "empty.html")
    for name, file in read_site(project.root / "site")[1].items():
        site.copy(name, file)


def _shared(report: ReportData, articles: list[Article]) -> dict[str, object]:
    """What every template can use."""
    settings = report.project.settings
    return {
        "title": settings.title,
        "site_url": settings.site_url,
        "actions": Actions.of(report.project),
        "latest": report.latest,
        "stale_at": report.stale_at,
        "sources": report.sources,
        "articles": articles,
        "comparison_names": [each.name for each in settings.compare],
        "comparisons": report.comparisons,
        "net_days": NET_DAYS,
    }
