"""Saving an edit without undoing someone else's, and keeping a source's fixtures in step with it."""

from collections.abc import Iterator, Sequence
from datetime import date
from pathlib import Path

from scrapewatch.assist.checks import differences, subjects_of
from scrapewatch.assist.fixtures import fixtures_in_force, save_fixture
from scrapewatch.assist.samples import Sample
from scrapewatch.model.errors import SettingsError
from scrapewatch.project import Project
from scrapewatch.project.files import read_text, replace_files
from scrapewatch.sources.source import Source


class ChangedMeanwhileError(SettingsError):
    def __init__(self, file: str) -> None:
        super().__init__(f"{file} has changed since it was read, so nothing was saved")


def text_of(project: Project, file: str) -> str:
    """Empty for a file that is not there yet."""
    path = project.root / file
    return read_text(path, file) if path.exists() else ""


def save_text(project: Project, file: str, before: str, after: str) -> None:
    """`before` is the text that the edit started from."""
    if text_of(project, file) != before:
        raise ChangedMeanwhileError(file)
    replace_files({project.root / file: after})


def require_inside(project: Project, *paths: str | Path) -> None:
    """A link can lead anywhere."""
    for path in paths:
        if not (project.root / path).resolve().is_relative_to(project.root.resolve()):
            raise SettingsError(f"{path} is a link to a place outside the project", advice="edit it there")


def renew_fixtures(
    project: Project, source: Source, samples: Sequence[Sample], today: date, occasion: str
) -> Iterator[str]:
    """Saves today's, and yields what it did. Those that the source now reads otherwise are no longer tested."""
    if source.data_file:
        return
    shops = project.settings.shops
    saved = save_fixture(project.fixtures, source, shops, samples, today)
    yield f"Wrote {saved.relative_to(project.root).as_posix()}/"
    for fixture in fixtures_in_force(project.fixtures, source.name):
        again = fixture.read_again(source, shops)
        if any(any(differences(fixture, again, subject)) for subject in subjects_of(fixture)):
            fixture.manifest.skip = f"shows the site before the {occasion} of {today}"
            fixture.write_manifest()
            yield f"{fixture.folder.relative_to(project.root).as_posix()}/ shows the old design, and is now skipped."
