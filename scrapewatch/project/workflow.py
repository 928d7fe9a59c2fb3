"""A project's workflow on GitHub: where it is, and which secrets it must hand to a run."""

import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

from scrapewatch.model.errors import SettingsError
from scrapewatch.model.secrets import VARIABLE
from scrapewatch.project.files import load_source
from scrapewatch.project.folder import SETTINGS_FILE, Project

WORKFLOW = ".github/workflows/nightly.yml"
_WORKFLOW_IN_REF = re.compile(r"\.github/workflows/[^/@]+")


@dataclass(frozen=True)
class Workflow:
    repository_url: str = ""
    branch: str = "HEAD"
    path: str = WORKFLOW
    text: str = ""
    """Empty if the file is not there."""

    @classmethod
    def of(cls, project: Project) -> "Workflow":
        """The one that is running, as GitHub's variables describe it."""
        environ = project.environ
        named = _WORKFLOW_IN_REF.search(environ.get("GITHUB_WORKFLOW_REF", ""))
        path = named[0] if named else WORKFLOW
        file = Path(environ.get("GITHUB_WORKSPACE") or project.root, path)
        server = environ.get("GITHUB_SERVER_URL") or "https://github.com"
        return cls(
            repository_url=f"{server.rstrip('/')}/{environ.get('GITHUB_REPOSITORY', '')}",
            branch=environ.get("GITHUB_REF_NAME") or "HEAD",
            path=path,
            text=file.read_text("utf-8", "replace") if file.is_file() else "",
        )

    @property
    def file_name(self) -> str:
        return self.path.rpartition("/")[2]

    @property
    def url(self) -> str:
        """The page with the button "Run workflow"."""
        return f"{self.repository_url}/actions/workflows/{quote(self.file_name)}"

    def url_of(self, file: str) -> str:
        return f"{self.repository_url}/blob/{quote(self.branch)}/{quote(file)}"

    def lacks(self, input_name: str) -> bool:
        """Whether the file, as one of an earlier release, has no such input."""
        return bool(self.text) and f"inputs.{input_name}" not in self.text


def named_secrets(project: Project) -> set[str]:
    """Each `${NAME}` in the project's settings, sources and lists of addresses. Runs none of its Python."""
    texts = [channel.smtp for channel in project.settings.channels.values() if channel.kind == "email"]
    for file in filter(Path.is_file, [project.root / SETTINGS_FILE, *project.source_files().values()]):
        text = file.read_text("utf-8", "replace")
        texts.append(text)
        if file.suffix == ".toml" and "urls_file" in text:
            with suppress(SettingsError):  # The scrape will report it.
                texts += load_source(file).start_urls
    return {name for text in texts for name in VARIABLE.findall(text)}
