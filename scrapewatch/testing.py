"""A project's tests, in one line of a test file: `from scrapewatch.testing import *`.

The project is pytest's root folder. Each field of each fixture becomes a test, and so does the first
page of each real source, marked `live`. The tests' properties are what `scrapewatch triage` reads.
"""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import pytest

from scrapewatch.assist.checks import NEXT, ROWS, differences, drifted_fields, subjects_of
from scrapewatch.assist.fixtures import Fixture, fixture_folders, fixtures_in_force, save_fixture
from scrapewatch.assist.trial import Trial, from_first_address, run_trial
from scrapewatch.crawl.context import Context, open_client
from scrapewatch.model.clock import Clock
from scrapewatch.model.errors import DriftError, FailureError, SettingsError
from scrapewatch.model.urls import DEMO_STOREFRONTS, host_of
from scrapewatch.project import Project
from scrapewatch.triage.junit import FIXTURE, LIVE

__all__ = ["pytest_generate_tests", "test_fixture", "test_live"]

_ERRORS = {error.failure_class: error for error in FailureError.__subclasses__()}


def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    if metafunc.function is test_fixture:
        cases = list(_fixture_cases(Project.open(metafunc.config.rootpath)))
        ids = [f"{folder.parent.name}-{folder.name}-{subject}" for folder, subject in cases]
        metafunc.parametrize(("folder", "subject"), cases, ids=ids)
    elif metafunc.function is test_live:
        project = Project.open(metafunc.config.rootpath)
        metafunc.parametrize("name", [name for name in project.source_files() if _is_real(project, name)])


def test_fixture(folder: Path, subject: str, request: pytest.FixtureRequest) -> None:
    __tracebackhide__ = True
    project, name = Project.open(request.config.rootpath), folder.parent.name
    request.node.user_properties.append((FIXTURE, name))
    fixture = Fixture.load(folder)
    if fixture.manifest.skip:
        pytest.skip(fixture.manifest.skip)
    if name not in project.source_files():
        pytest.skip(f"there is no source `{name}`")
    (source,) = project.sources([name])
    if subject not in (ROWS, NEXT, *source.all_fields) and not source.parse:
        pytest.skip(f"the source no longer has `{subject}`")
    if found := list(differences(fixture, fixture.read_again(source, project.settings.shops), subject)):
        more = f" (and {len(found) - 1:,} more)" if found[1:] else ""
        raise AssertionError(f"fixtures/{name}/{folder.name}: {found[0]}{more}")


@pytest.mark.live
def test_live(name: str, request: pytest.FixtureRequest) -> None:
    __tracebackhide__ = True
    properties, project = request.node.user_properties, Project.open(request.config.rootpath)
    properties.append((LIVE, name))
    trial = _first_page(project, name)
    latest = fixtures_in_force(project.fixtures, name)[-1:]
    fields = [field for fixture in latest for field in drifted_fields(trial.source, fixture, trial.samples)]
    error = _error(trial, fields)
    if trial.samples:
        properties += [("rows", trial.coverage.rows), ("fields", "\n".join(fields))]
        _save_pages(project, trial, skip="saved from a live check that failed" if error else "")
    if error:
        raise error


def _fixture_cases(project: Project) -> Iterator[tuple[Path, str]]:
    for folder in fixture_folders(project.fixtures):
        subjects = [ROWS]
        # A damaged file fails its own test, not the collection of all.
        with suppress(SettingsError):
            subjects = subjects_of(Fixture.load(folder))
        yield from ((folder, subject) for subject in subjects)


def _is_real(project: Project, name: str) -> bool:
    try:
        (source,) = project.sources([name])
        return not source.data_file and any(host_of(url) not in DEMO_STOREFRONTS for url in source.start_urls)
    except (SettingsError, ValueError):
        return True


def _first_page(project: Project, name: str) -> Trial:
    source, now = from_first_address(*project.sources([name])), Clock().now()
    with open_client(project, [source], now) as client:
        return run_trial(source, Context(project, client, now), pages=1)


def _save_pages(project: Project, trial: Trial, skip: str) -> None:
    folder, today = project.environ.get("SCRAPEWATCH_SAVE_PAGES"), Clock().now().date()
    if folder and not trial.source.publish_private:
        save_fixture(Path(folder), trial.source, project.settings.shops, trial.samples, today, skip)


def _error(trial: Trial, drifted: list[str]) -> FailureError | None:
    if trial.failure:
        return _ERRORS[trial.failure.failure_class](trial.failure.message)
    if drifted:
        names = ", ".join(f"`{name}`" for name in drifted)
        return DriftError(
            f"{trial.samples[0].page.url} no longer gives {names}, which the fixture has; "
            f"run `scrapewatch repair {trial.source.name}`"
        )
    return None
