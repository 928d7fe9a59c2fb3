"""scrapewatch from Python. With `scrapewatch.testing`, the names in `__all__` are the whole public surface."""

import os
import warnings
from collections import defaultdict
from contextlib import AbstractContextManager
from dataclasses import asdict, dataclass
from datetime import UTC, datetime
from pathlib import Path

from scrapewatch import nightly
from scrapewatch.formats.product import extract_product
from scrapewatch.formats.python_sources import Page
from scrapewatch.formats.saved import saved_text
from scrapewatch.history import History, plain_records
from scrapewatch.history.plain_records import Record
from scrapewatch.model.clock import Clock
from scrapewatch.model.errors import DriftError, HistoryError, ScrapewatchError, SettingsError
from scrapewatch.model.runs import Failure
from scrapewatch.model.urls import is_web_url
from scrapewatch.model.values import Money
from scrapewatch.project import Project
from scrapewatch.sources.locales import check_locale

__all__ = [
    "DriftError",
    "Failure",
    "HistoryError",
    "Money",
    "OpenProject",
    "Page",
    "ScrapewatchError",
    "SettingsError",
    "SourceResult",
    "open_project",
    "read_product",
]


@dataclass(frozen=True)
class SourceResult:
    """How one source fared in a scrape."""

    source: str
    status: str
    """`ok`, `failed` or `held`. Only after `ok` does an empty `changes` mean that nothing moved."""
    baseline: bool
    """There was nothing to compare with, as on a first run."""
    rows: int
    failure: Failure | None
    changes: list[Record]
    notes: list[str]


class OpenProject:
    """A project's folder, from `open_project`. Each call reads its files afresh, and leaves none open."""

    def __init__(self, root: Path) -> None:
        self._root = root

    def __repr__(self) -> str:
        return f"open_project({str(self._root)!r})"

    def sources(self) -> list[str]:
        """The names of the files in scrapers/."""
        return list(self._project().source_files())

    def scrape(self, *sources: str, now: datetime | None = None) -> list[SourceResult]:
        """Does what `scrapewatch scrape` does, alerts included. A source that fails raises nothing.

        `now` dates the run, and is UTC unless it has a zone.
        """
        project, now = self._project(), now or Clock().now()
        now = now if now.tzinfo else now.replace(tzinfo=UTC)
        night = nightly.scrape(project, project.sources(sources), now, even_if_not_due=bool(sources))
        for warning in night.warnings:
            warnings.warn(warning, stacklevel=2)
        if not night.checks:
            return []
        moved = defaultdict(list)
        with History.for_reading(project.history_file) as history:
            for change in plain_records.changes(history, None, runs=1):
                moved[change["source"]].append(change)
        return [
            SourceResult(
                source=check.source,
                status=check.status,
                baseline=check.baseline,
                rows=check.records,
                failure=check.failure,
                changes=moved[check.source],
                notes=check.notes,
            )
            for check in night.checks
        ]

    def items(self, source: str) -> list[Record]:
        """Each current item's fields, with `_state`, `_first_seen` and `_last_seen`."""
        with self._history() as history:
            return plain_records.items(history, source)

    def changes(self, source: str | None = None, *, runs: int | None = None) -> list[Record]:
        """What moved, oldest first: in all kept runs, or in the latest `runs`. A baseline has no changes."""
        if runs is not None and runs < 1:
            raise SettingsError("runs: should be 1 or more")
        with self._history() as history:
            return plain_records.changes(history, source, runs)

    def prices(self, source: str, key: object = None, *, field: str = "price") -> list[Record]:
        """Each new value of a tracked field, oldest first, for one item or for all.

        `key` is a dict, as in a change, or just the value if the key has one field.
        """
        with self._history() as history:
            return plain_records.points(history, source, key, field)

    def _project(self) -> Project:
        return Project.open(self._root)

    def _history(self) -> AbstractContextManager[History]:
        return History.for_reading(self._project().history_file)


def open_project(folder: str | os.PathLike[str] = ".") -> OpenProject:
    """Raises `SettingsError` if the folder holds no project, or its scrapewatch.toml has a mistake."""
    project = Project.open(Path(folder).expanduser().resolve())
    if not project.scrapers.is_dir() and not project.history_file.exists():
        raise SettingsError(f"{project.root} holds no project", advice="start one with `scrapewatch init`")
    return OpenProject(project.root)


def read_product(html: str | bytes, url: str | None = None, *, locale: str | None = None) -> Record:
    """What `scrapewatch extract --json` prints, with None where the page does not say. Fetches nothing."""
    text = html if isinstance(html, str) else saved_text(html, is_html=True)
    if "<" not in text:
        raise SettingsError(
            "html: is not an HTML page", advice="pass the page's text, not its address or file name"
        )
    if url is not None and not is_web_url(url):
        raise SettingsError(f"url: {url!r} should start with http:// or https://")
    try:
        locale = locale and check_locale(locale)
    except ValueError as error:
        raise SettingsError(f"locale: {error}") from None
    return asdict(extract_product(text, url, locale=locale))
