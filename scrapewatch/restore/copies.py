"""Making copies: a whole one in a folder, and releases, which unlike artifacts do not expire.

One release a week is kept for good. Where no site holds the latest copy, each run between those makes an
interim release, which the next one replaces.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

from scrapewatch.fetch import Client
from scrapewatch.history import History
from scrapewatch.history.lineage import DATABASE, Manifest, manifest_of, parse_manifest, write_manifest
from scrapewatch.history.safeguards import protect_backup
from scrapewatch.model.errors import HistoryError, SettingsError
from scrapewatch.project import Project
from scrapewatch.restore.github import GitHub, Release, Repository

INTERVAL = timedelta(days=7)
_TAG = re.compile(r"history-(\d{4}-\d\d-\d\d)-\w+(?P<interim>-g\d+)?")
_FENCED = re.compile(r"```json(.*?)```", re.DOTALL)


@dataclass(frozen=True)
class Archived:
    tag: str
    day: str
    url: str
    manifest: Manifest | None
    """None if someone has edited it out of the release's text."""
    published: datetime | None = None
    is_interim: bool = False


def back_up(project: Project, folder: Path) -> Path:
    """Opening the history first undoes the half-written run that a killed job leaves in the file."""
    copy = folder / DATABASE
    if copy.resolve() == project.history_file.resolve():
        raise SettingsError(f"{folder} is where the history itself is", advice="name another folder")
    with History.for_reading(project.history_file) as history:
        history.check_integrity()
        protect_backup(history, copy)
        try:
            folder.mkdir(parents=True, exist_ok=True)
            with TemporaryDirectory(dir=folder) as aside:
                history.copy_to(Path(aside, DATABASE))
                Path(aside, DATABASE).replace(copy)
            write_manifest(copy)
        except OSError as error:
            raise HistoryError(f"cannot write to {folder}: {error.strerror}") from None
    return copy


def archive(project: Project, client: Client, now: datetime) -> str | None:
    """The tag of the release that it made, if one was due."""
    github = GitHub(client, project.environ)
    with TemporaryDirectory() as folder:
        copy = back_up(project, Path(folder))
        manifest, releases = manifest_of(copy), github.releases()
        copies = archived_copies(releases)
        tag = f"history-{now.date()}-{manifest.lineage[:8]}"
        if not is_due(manifest.lineage, copies, now.date()):
            if _has_a_site(github.repository()) or not _is_ahead(manifest, copies):
                return None
            tag += f"-g{manifest.generation}"
        for unfinished in (each for each in releases if each.draft and _TAG.fullmatch(each.tag_name)):
            github.delete_release(unfinished)
        text = f"A copy of the history. `scrapewatch restore` reads this manifest:\n\n```json\n{manifest}```"
        github.publish_release(tag, text, f"scrapewatch-{now.date()}.sqlite3", copy)
    replaced = {each.tag for each in copies if each.is_interim and _continues(manifest, each)}
    for release in (each for each in releases if each.tag_name in replaced):
        github.delete_release(release)
    return tag


def _has_a_site(repository: Repository) -> bool:
    """A private repository's site gets no report, or shows it only after a sign-in, unless its owner says so."""
    return repository.has_pages and not repository.private


def _is_ahead(manifest: Manifest, copies: Iterable[Archived]) -> bool:
    ours = [each for each in copies if each.manifest and each.manifest.lineage == manifest.lineage]
    return all(_continues(manifest, each) for each in ours)


def _continues(manifest: Manifest, copy: Archived) -> bool:
    earlier = copy.manifest
    return bool(earlier and earlier.lineage == manifest.lineage and earlier.generation < manifest.generation)


def is_due(lineage: str, copies: Iterable[Archived], today: date) -> bool:
    """Whether a weekly release is. At once for a new lineage, so that a reset outlasts the artifacts."""
    # A release that a wrong clock dated far ahead must not put off all the others.
    since, until = str(today - INTERVAL), str(today + INTERVAL)
    return not any(each.tag.endswith(lineage[:8]) and since < each.day < until for each in copies)


def archived_copies(releases: Iterable[Release]) -> list[Archived]:
    """The newest first."""
    copies = [
        Archived(
            release.tag_name,
            ours[1],
            asset.url,
            _manifest_in(release.body or ""),
            release.published_at,
            is_interim=bool(ours["interim"]),
        )
        for release in sorted(releases, key=lambda each: each.id)
        if not release.draft and (ours := _TAG.fullmatch(release.tag_name))
        for asset in release.assets
        if asset.name.endswith(".sqlite3")
    ]
    return copies[::-1]


def _manifest_in(text: str) -> Manifest | None:
    fenced = _FENCED.search(text)
    return parse_manifest(fenced[1]) if fenced else None
