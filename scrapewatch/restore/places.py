"""Where copies are kept: in artifacts, on the published site, in releases, or where the user says."""

from pathlib import Path
from urllib.parse import urlsplit

from scrapewatch.fetch.transfers import RetryingSender, without_query
from scrapewatch.history.lineage import DATABASE
from scrapewatch.history.safeguards import identity_at
from scrapewatch.model.clock import timestamp
from scrapewatch.model.errors import FailureError, HistoryError, SettingsError
from scrapewatch.model.urls import is_web_url
from scrapewatch.model.web import Request
from scrapewatch.project import Project
from scrapewatch.restore.choice import best_of, outranks
from scrapewatch.restore.copies import Archived, archived_copies
from scrapewatch.restore.github import Artifact, GitHub, Repository
from scrapewatch.restore.survey import Survey
from scrapewatch.sources.settings import Settings

REPORT_COPY = f"public/data/{DATABASE}"
# A run cannot upload one name twice, so each re-run adds its attempt's number. The workflow allows five.
ARTIFACTS = [
    f"scrapewatch-history{stage}{attempt}"
    for stage in ("", "-tested")
    for attempt in ("", "-2", "-3", "-4", "-5")
]
# An artifact's generation shows only once it is downloaded. Past this, the older ones are left unread.
_ENOUGH_BYTES = 200_000_000
_ENOUGH_COPIES = 4


def search_github(survey: Survey, github: GitHub, anonymous: RetryingSender, project: Project) -> None:
    try:
        repository = github.repository()
        listed = [artifact for name in ARTIFACTS for artifact in github.artifacts(name)]
    except FailureError as error:
        raise HistoryError(f"could not tell where the history stands: {error}", _advice(error)) from None
    branch = repository.default_branch or project.environ.get("GITHUB_REF_NAME") or "main"
    artifacts = [artifact for artifact in listed if artifact.is_from(branch)]
    try:
        archived, unanswered = archived_copies(github.releases()), None
    except FailureError as error:
        archived, unanswered = [], error
    _search_artifacts(survey, github, [each for each in artifacts if not _is_archived(each, archived)])
    _search_site(survey, github, anonymous, repository, project.settings)
    _search_releases(survey, github, archived)
    if unanswered:
        survey.unreachable("the list of releases", unanswered)


def search_given(survey: Survey, anonymous: RetryingSender, given: str) -> None:
    """A database or an artifact's zip; or a site, project or backup that holds one."""
    if given and "://" not in given:
        path = Path(given).expanduser()
        inside = (file for file in (path / DATABASE, path / "data" / DATABASE) if file.is_file())
        survey.file(given, next(inside, path))
    elif not is_web_url(given):
        raise SettingsError("--from: should be a file, or an address that starts with http:// or https://")
    elif not any(survey.published(without_query(url), anonymous, url) for url in _readings_of(given)):
        survey.lost(without_query(given), "is not there")


def search_report(survey: Survey, project: Project, for_reset: bool) -> None:
    """The next report replaces the copy in public/, so that one counts too if it is later than the others."""
    file, best = project.public / "data" / DATABASE, best_of(survey.candidates)
    if not (published := identity_at(file)):
        return
    if for_reset or (
        best and best.identity.lineage == published.lineage and outranks(published, best.identity)
    ):
        survey.file(REPORT_COPY, file)


def _readings_of(url: str) -> list[str]:
    parts = urlsplit(url)
    site = url.removesuffix("index.html")
    is_a_file = parts.query or "." in urlsplit(site).path.rpartition("/")[2]
    return [url] if is_a_file else [_database_on(site), url]


def _database_on(site: str) -> str:
    return f"{site.rstrip('/')}/data/{DATABASE}"


def _advice(error: FailureError) -> str:
    if error.status in (401, 403, 404):
        return "check GITHUB_REPOSITORY, and that GITHUB_TOKEN has the permission `actions: read`"
    return "try again later"


def _is_archived(artifact: Artifact, archived: list[Archived]) -> bool:
    """An artifact that has expired is no loss if a release was made after it."""
    made = artifact.created_at
    return artifact.expired and any(made and each.published and made <= each.published for each in archived)


def _search_artifacts(survey: Survey, github: GitHub, artifacts: list[Artifact]) -> None:
    for artifact in sorted(artifacts, key=lambda each: (_made(each), each.id), reverse=True):
        name = f"the artifact of {_made(artifact) or 'an unknown date'}"
        good = sum(each.state == "good" for each in survey.candidates)
        if artifact.expired:
            survey.lost(name, "has expired")
        elif good < _ENOUGH_COPIES or survey.good_bytes < _ENOUGH_BYTES:
            method, _, digest = (artifact.digest or "").partition(":")
            request = Request(artifact.archive_download_url)
            survey.download(name, github.sender, request, digest if method == "sha256" else None)


def _made(artifact: Artifact) -> str:
    return timestamp(artifact.created_at) if artifact.created_at else ""


def _search_site(
    survey: Survey, github: GitHub, anonymous: RetryingSender, repository: Repository, settings: Settings
) -> None:
    must_stay_private = repository.private and not settings.public_report
    try:
        pages = github.pages()
    except FailureError as error:
        survey.hosting = "withheld" if must_stay_private else "unknown"
        survey.unreachable("the published copy", error)
        return
    if pages and pages.public is False:
        # Such a site answers with a sign-in page, whatever token we show it.
        survey.hosting = "pages"
        return
    if pages:
        survey.hosting = "withheld" if must_stay_private else "pages"
    else:
        survey.hosting = "none"
    # A fork's settings still name the site of the project that it was forked from.
    if site := (pages and pages.html_url) or (not repository.fork and settings.site_url):
        survey.published("the published copy", anonymous, _database_on(site))


def _search_releases(survey: Survey, github: GitHub, archived: list[Archived]) -> None:
    for copy in archived:
        request = Request(copy.url, headers={"accept": "application/octet-stream"})
        sha256 = copy.manifest.sha256 if copy.manifest else None
        survey.download(f"the release {copy.tag}", github.sender, request, sha256, copy.manifest)
