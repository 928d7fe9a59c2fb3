"""Committing the files of a request. They come from a job that opened other people's pages, so each is checked."""

import re
import subprocess
from base64 import b64encode
from collections.abc import Collection, Mapping
from pathlib import Path

import msgspec

from scrapewatch.ci.requests import CHANGES_FILE, Inputs
from scrapewatch.ci.runner import add_to_summary, set_outputs
from scrapewatch.history.lineage import sha256_of
from scrapewatch.model.errors import InfraError, SettingsError
from scrapewatch.model.secrets import VARIABLE
from scrapewatch.model.values import to_json
from scrapewatch.model.wording import listed, quoted
from scrapewatch.project import Project, former
from scrapewatch.project.files import read_bytes, read_text, replace_files
from scrapewatch.project.loading import parse_source
from scrapewatch.project.workflow import Workflow
from scrapewatch.sources.base import parse_toml

_NAME = r"[^\W_][\w.-]*"
_SOURCE = re.compile(rf"scrapers/({_NAME})\.toml")
_FIXTURE = re.compile(rf"fixtures/({_NAME})/[^/.][^/]*/(?:rows\.json|page-\d+\.(?!py)[a-z]+)")
# GitHub refuses a larger file.
_MAX_FIXTURE_BYTES = 100_000_000
_AUTHOR = ["-c", "user.name=scrapewatch", "-c", "user.email=scrapewatch@users.noreply.github.com"]


def commit_request(project: Project, inputs: Inputs, folder: Path) -> None:
    """Commits and pushes what `requests.carry_out` left in `folder`, all of it or none."""
    changes = _read_changes(folder)
    written = [path for path in changes if (folder / path).is_file()]
    added = _added_source(project, inputs, written)
    for path, earlier_digest in changes.items():
        if not _was_asked_for(path, path in written, inputs, added):
            raise SettingsError(f"{quoted(path)} is not a file that this request may change")
        file = project.root / path
        if (sha256_of(file) if file.is_file() else None) != earlier_digest:
            raise SettingsError(f"{path} was changed meanwhile", advice="run the workflow again")
    sources = [path for path in written if _SOURCE.fullmatch(path)]
    for path in sources:
        _check_source(project, path, read_text(folder / path, path), inputs)
    replace_files(
        {project.root / path: read_bytes(folder / path, path, _MAX_FIXTURE_BYTES) for path in written}
    )
    for path in changes.keys() - written:
        (project.root / path).unlink(missing_ok=True)
    former.read_former(project.root)  # If it were wrong, every night would stop.

    done = {"remove": inputs.remove, "repair": inputs.repair, "add": added}
    subject = listed([f"{verb} the source {name}" for verb, name in done.items() if name])
    _push(project, changes, subject[:1].upper() + subject[1:])
    workflow = Workflow.of(project)
    links = [f"[`{path}`]({workflow.url_of(path)})" for path in sources]
    add_to_summary(project.environ, f"Committed {listed(links) if links else 'the removal'}.")
    set_outputs(project.environ, sources=" ".join(Path(path).stem for path in sources))


def _read_changes(folder: Path) -> dict[str, str | None]:
    try:
        return msgspec.json.decode(
            read_bytes(folder / CHANGES_FILE, CHANGES_FILE), type=dict[str, str | None]
        )
    except msgspec.DecodeError as error:
        raise SettingsError(f"{CHANGES_FILE}: {error}") from None


def _added_source(project: Project, inputs: Inputs, written: Collection[str]) -> str:
    """Only `add` knows the name that it chose. It may take another source's only if told to."""
    taken = set() if "--replace" in inputs.add_options else project.source_files().keys() - {inputs.remove}
    names = [found[1] for found in map(_SOURCE.fullmatch, written) if found]
    new = [name for name in names if name not in taken and name != inputs.repair]
    return new[0] if inputs.add and new else ""


def _was_asked_for(path: str, is_written: bool, inputs: Inputs, added: str) -> bool:
    if path == former.FILE:
        return is_written and bool(inputs.remove)
    if is_written:
        found = _SOURCE.fullmatch(path) or _FIXTURE.fullmatch(path)
        return bool(found and found[1] in (inputs.repair, added))
    is_its_own = path == f"scrapers/{inputs.remove}.toml" or path.startswith(f"fixtures/{inputs.remove}/")
    return bool(inputs.remove) and is_its_own and ".." not in path.split("/")


def _check_source(project: Project, path: str, text: str, inputs: Inputs) -> None:
    """A run hands a source each secret that it names, so a page must not get a name into the file."""
    parse_source(Path(path).stem, text)
    earlier = read_text(project.root / path, path) if (project.root / path).exists() else ""
    named = VARIABLE.findall(text + to_json(parse_toml(text, path)))
    if strange := sorted(set(named) - set(VARIABLE.findall(inputs.add + earlier))):
        raise SettingsError(f"{path} would use the secret {listed(strange)}, which you did not name")


def _push(project: Project, paths: Collection[str], subject: str) -> None:
    _git(project, "add", "--force", "--", *paths)
    _git(project, "commit", "--message", subject)
    login = b64encode(f"x-access-token:{project.environ.get('GITHUB_TOKEN', '')}".encode()).decode()
    # In the environment, the token is in no file and no list of processes.
    header = {
        "GIT_CONFIG_COUNT": "1",
        "GIT_CONFIG_KEY_0": "http.extraHeader",
        "GIT_CONFIG_VALUE_0": f"Authorization: Basic {login}",
    }
    try:
        _git(project, "push", "origin", "HEAD", environ=header)
    except InfraError as error:
        raise InfraError(
            f"GitHub refused the push, as it does for a protected branch. {error.cause}",
            "commit the files yourself: they are in this run's artifact `request`, "
            f"and those that only its {CHANGES_FILE} lists are to be deleted",
        ) from None


def _git(project: Project, *arguments: str, environ: Mapping[str, str] | None = None) -> None:
    done = subprocess.run(
        ["git", "--literal-pathspecs", *_AUTHOR, *arguments],
        cwd=project.root,
        env={**project.environ, **(environ or {})},
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        check=False,
    )
    if done.returncode:
        raise InfraError(f"git {arguments[0]} said:\n{(done.stderr or done.stdout).strip()}\n")
