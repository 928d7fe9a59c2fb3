"""The few things that we ask of GitHub's REST API."""

import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from datetime import datetime
from itertools import count
from pathlib import Path
from typing import Annotated, TypeVar
from urllib.parse import quote

import msgspec

from scrapewatch.fetch import Client
from scrapewatch.fetch.transfers import RetryingSender, without_query
from scrapewatch.model.errors import FailureError, InfraError, SettingsError
from scrapewatch.model.urls import is_web_url, origin_of, with_query
from scrapewatch.model.web import Request

_MAX_PAGES = 200
_T = TypeVar("_T")
_Moment = Annotated[datetime, msgspec.Meta(tz=True)]


class Repository(msgspec.Struct):
    default_branch: str | None = None
    fork: bool = False
    private: bool = False
    has_pages: bool = True


class PagesSite(msgspec.Struct):
    html_url: str | None = None
    public: bool | None = None
    """False if visitors must sign in."""


class WorkflowRun(msgspec.Struct):
    repository_id: int | None = None
    head_repository_id: int | None = None
    head_branch: str | None = None


class ListedRun(msgspec.Struct):
    id: int
    event: str
    display_title: str
    run_started_at: _Moment
    """When it, or its latest attempt, was asked for."""
    updated_at: _Moment
    conclusion: str | None = None


class _Runs(msgspec.Struct):
    workflow_runs: list[ListedRun]


class Artifact(msgspec.Struct):
    id: int
    name: str
    archive_download_url: str
    expired: bool
    created_at: _Moment | None = None
    digest: str | None = None
    workflow_run: WorkflowRun | None = None

    def is_from(self, branch: str) -> bool:
        """A fork's pull request can upload any name, from a branch of any name."""
        run = self.workflow_run or WorkflowRun()
        is_ours = bool(run.repository_id) and run.head_repository_id == run.repository_id
        return is_ours and run.head_branch == branch


class _Artifacts(msgspec.Struct):
    artifacts: list[Artifact]


class Asset(msgspec.Struct):
    name: str
    url: str


class Release(msgspec.Struct):
    id: int
    tag_name: str
    draft: bool = False
    body: str | None = None
    published_at: _Moment | None = None
    upload_url: str = ""
    assets: list[Asset] = []


_Listed = TypeVar("_Listed", Artifact, Release)


class GitHub:
    def __init__(self, client: Client, environ: Mapping[str, str]) -> None:
        api = (environ.get("GITHUB_API_URL") or "https://api.github.com").strip().rstrip("/")
        repository = environ.get("GITHUB_REPOSITORY", "").strip()
        self._token = environ.get("GITHUB_TOKEN", "").strip()
        if mistakes := _mistakes(api, repository, self._token):
            raise SettingsError(*mistakes)
        self._client = client
        self._url = f"{api}/repos/{repository}"
        self.sender = RetryingSender(client, {origin_of(api): self._token})

    def repository(self) -> Repository:
        return self._optional("", Repository) or Repository()

    def pages(self) -> PagesSite | None:
        return self._optional("/pages", PagesSite)

    def artifacts(self, name: str) -> list[Artifact]:
        path = f"/actions/artifacts?name={name}"
        found = _every_page(path, lambda page: self._get(page, _Artifacts).artifacts)
        return [artifact for artifact in found if artifact.name == name]

    def latest_runs(self, workflow_file: str, branch: str) -> list[ListedRun]:
        path = with_query(
            f"/actions/workflows/{quote(workflow_file)}/runs", {"branch": branch, "per_page": 100}
        )
        return self._get(path, _Runs).workflow_runs

    def releases(self) -> list[Release]:
        return _every_page("/releases", lambda page: self._optional(page, list[Release]) or [])

    def publish_release(self, tag: str, body: str, asset: str, file: Path) -> None:
        """As a draft first, since a repository may make its releases immutable."""
        fields = {"tag_name": tag, "name": tag, "body": body, "draft": True, "make_latest": "false"}
        draft = _decoded(self._send("POST", "/releases", fields), Release, f"{self._url}/releases")
        self._upload(with_query(draft.upload_url.partition("{")[0], {"name": asset}), file)
        self._send("PATCH", f"/releases/{draft.id}", {"draft": False, "make_latest": "false"})

    def delete_release(self, release: Release) -> None:
        self.sender.send(Request(f"{self._url}/releases/{release.id}", "DELETE"))
        if not release.draft:
            # A repository may protect its tags, and one that stays does no harm.
            with suppress(FailureError):
                self.sender.send(Request(f"{self._url}/git/refs/tags/{release.tag_name}", "DELETE"))

    def _upload(self, url: str, file: Path) -> None:
        """Uploads go to a host of their own, which the API names and which wants the token too."""
        sender = RetryingSender(self._client, {origin_of(url): self._token} if is_web_url(url) else {})
        request = Request(url, "POST", headers={"content-type": "application/vnd.sqlite3"})
        with file.open("rb") as upload:
            sender.send(request, upload, file.stat().st_size)

    def _send(self, method: str, path: str, fields: Mapping[str, object]) -> bytes:
        headers = {"content-type": "application/json"}
        return self.sender.send(Request(self._url + path, method, msgspec.json.encode(fields), headers))

    def _get(self, path: str, kind: type[_T]) -> _T:
        return _decoded(self.sender.read(self._url + path), kind, self._url + path)

    def _optional(self, path: str, kind: type[_T]) -> _T | None:
        try:
            return self._get(path, kind)
        except FailureError as error:
            if error.status == 404:
                return None
            raise


def _mistakes(api: str, repository: str, token: str) -> list[str]:
    checks = {
        "GITHUB_API_URL should be a whole address": is_web_url(api),
        "GITHUB_REPOSITORY should be set to OWNER/NAME": re.fullmatch(r"[\w.-]+/[\w.-]+", repository),
        "GITHUB_TOKEN should be set to a token for that repository": re.fullmatch("[!-~]+", token),
    }
    return [mistake for mistake, passed in checks.items() if not passed]


def _decoded(body: bytes, kind: type[_T], url: str) -> _T:
    try:
        return msgspec.json.decode(body, type=kind)
    except (ValueError, RecursionError) as error:
        raise InfraError(
            f"{without_query(url)} answered with something other than GitHub's JSON ({error})"
        ) from None


def _every_page(path: str, read: Callable[[str], Sequence[_Listed]]) -> list[_Listed]:
    """No order is promised, so the list is read until a page adds nothing."""
    found: dict[int, _Listed] = {}
    for page in count(1):
        if page > _MAX_PAGES:
            raise InfraError(f"the list at {without_query(path)} has more than {_MAX_PAGES} pages")
        listed = {each.id: each for each in read(with_query(path, {"per_page": 100, "page": page}))}
        if listed.keys() <= found.keys():
            break
        found |= listed
    return list(found.values())
