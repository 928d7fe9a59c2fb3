"""The files that a new project starts with, and the steps that are left after them."""

import json
import os
import re
import shutil
import subprocess
from collections.abc import Iterator, Mapping
from importlib.metadata import distribution
from importlib.resources import files
from pathlib import Path

from scrapewatch.model.errors import SettingsError
from scrapewatch.model.file_errors import reading
from scrapewatch.model.wording import listed
from scrapewatch.project.files import replace_files
from scrapewatch.project.folder import SETTINGS_FILE, Project
from scrapewatch.project.workflow import WORKFLOW, Workflow, named_secrets

_UNSET = 'SCRAPEWATCH_PACKAGE: ""'
_SHORT_FILES = {
    ".gitignore": "/.venv/\n/data/\n/public/\n/scrapewatch-demo/\n__pycache__/\n.pytest_cache/\n",
    ".gitattributes": "fixtures/** -text\n",
    "pytest.ini": """\
[pytest]
testpaths = tests
addopts = -m "not live"
markers =
    live: asks the real sites; run these with `pytest -m live`
""",
    "tests/test_sources.py": '''\
"""A test for each field of each page in fixtures/, and a live check for each real source."""

from scrapewatch.testing import *  # noqa: F403
''',
}
_GIT_URL = re.compile(r"(?:git\+)?(https?://[\w.:-]+/|file:///)[\w.~%+/@-]+", re.ASCII)
_OVER_SSH = re.compile(r"\A(?:(?:git\+)?ssh://(?:\w+@)?([\w.-]+)(?::\d+)?/|\w+@([\w.-]+):/?)")
_ON_GITHUB = re.compile(r"github\.com(?::\d+)?[:/]([\w.-]+/[\w.-]+?)(?:\.git)?/?\Z")


def bundled_sources() -> dict[str, str]:
    found = sorted(files("scrapewatch.scrapers").iterdir(), key=lambda file: file.name)
    return {f"scrapers/{file.name}": file.read_text("utf-8") for file in found if file.name.endswith(".toml")}


def has_sources(root: Path) -> bool:
    """A source that is paused counts too."""
    return any(file.suffix.lower() in (".toml", ".py") for file in (root / "scrapers").glob("*"))


def starter_files(package: str = "", examples: bool = True) -> dict[str, str]:
    """`package` is what the workflow gives to pip."""
    templates = files("scrapewatch.templates") / "project"
    workflow = (templates / "nightly.yml").read_text("utf-8")
    return {
        SETTINGS_FILE: (templates / SETTINGS_FILE).read_text("utf-8"),
        **(bundled_sources() if examples else {}),
        **_SHORT_FILES,
        WORKFLOW: workflow.replace(_UNSET, f'SCRAPEWATCH_PACKAGE: "{package}"'),
    }


def package_at(git_url: str | None) -> str:
    """By default, the commit that this scrapewatch was installed from. Empty if a runner cannot reach it."""
    if git_url is None:
        origin = json.loads(distribution("scrapewatch").read_text("direct_url.json") or "{}")
        commit = origin.get("vcs_info", {}).get("commit_id")
        return (commit and _for_pip(f"{origin['url']}@{commit}")) or ""
    if (package := _for_pip(git_url.strip())) is not None:
        return package
    raise SettingsError(
        "--git-url: should look like https://HOST/PATH.git, perhaps with @TAG at its end",
        advice="it is written into the workflow, so it may hold no password or token",
    )


def steps_left(project: Project, package: str) -> Iterator[str]:
    """What the user must still do for the nights to run on GitHub, with a link where there is a page for it."""
    yield from filter(None, [gitignore_advice(project.root), workflow_advice(project.root, package)])
    name = _repository_on_github(project.root)
    workflow = Workflow(f"https://github.com/{name or 'OWNER/NAME'}")
    settings = f"{workflow.repository_url}/settings"
    if name:
        yield f"Commit this folder, and push it: {workflow.repository_url}"
    else:
        yield "Make a repository, OWNER/NAME below, and push this folder to it: https://github.com/new"
    if secrets := sorted(named_secrets(project)):
        yield f"Store {listed(secrets)} among its secrets: {settings}/secrets/actions"
    yield f'If the repository is public, choose "GitHub Actions" as the source of its site: {settings}/pages'
    yield f'Start the first night with "Run workflow": {workflow.url}'


def workflow_advice(root: Path, package: str) -> str | None:
    """What is left to do before the project's workflow can install scrapewatch."""
    workflow = (root / WORKFLOW).read_text("utf-8", "replace")
    if Workflow(text=workflow).lacks("add"):
        return f"{WORKFLOW} is from an earlier release. For today's, delete it and run `init` again."
    if package not in workflow:
        return f'{WORKFLOW} was kept; to change what it installs, set SCRAPEWATCH_PACKAGE to "{package}".'
    if _UNSET in workflow:
        return (
            f"For GitHub Actions, set SCRAPEWATCH_PACKAGE in {WORKFLOW} to git+ and scrapewatch's https URL."
        )
    return None


def gitignore_advice(root: Path) -> str | None:
    """A .gitignore that was there before may let the history and the report into git."""
    file = root / ".gitignore"
    with reading(file):
        patterns = file.read_text("utf-8-sig", "replace").splitlines()
    ignored = {pattern.strip().strip("/*") for pattern in patterns}
    missing = [f"/{folder}/" for folder in ("data", "public") if folder not in ignored]
    return (
        f"Add {listed(missing)} to .gitignore: what a run writes does not belong in git." if missing else None
    )


def write_new_files(root: Path, texts: Mapping[str, str]) -> list[str]:
    """Leaves each file that exists as it is, and returns the paths of the others."""
    new = [path for path in texts if not os.path.lexists(root / path)]
    replace_files({root / path: texts[path] for path in new})
    return new


def _repository_on_github(root: Path) -> str | None:
    """OWNER/NAME, if that is where the folder is pushed to."""
    if not (shutil.which("git") and (root / ".git").exists()):
        return None
    command = ["git", "config", "remote.origin.url"]
    remote = subprocess.run(command, cwd=root, capture_output=True, errors="replace", check=False).stdout
    found = _ON_GITHUB.search(remote.strip())
    return found[1] if found else None


def _for_pip(git_url: str) -> str | None:
    """None if this is no git URL. A runner has neither the user's SSH keys nor their files."""
    found = _GIT_URL.fullmatch(_OVER_SSH.sub(r"https://\1\2/", git_url))
    if not found:
        return None
    return "" if found[1].startswith("file:") else f"git+{found[0].removeprefix('git+')}"
