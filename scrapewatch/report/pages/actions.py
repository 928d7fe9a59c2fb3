"""Where a reader does what the report asks: in the workflow that made it, or else on their own computer."""

import re
import shlex
from dataclasses import dataclass

from scrapewatch.project import Project
from scrapewatch.project.workflow import Workflow

_COMMAND = re.compile(r"(run )?`scrapewatch (accept|repair) [^`]*`")


@dataclass(frozen=True)
class Actions:
    workflow: Workflow | None
    """None unless the report is made on GitHub."""
    files: dict[str, str]
    """By source, its file's path in the project."""

    @classmethod
    def of(cls, project: Project) -> "Actions":
        is_on_github = project.environ.get("GITHUB_ACTIONS") and project.environ.get("GITHUB_REPOSITORY")
        files = {name: f"scrapers/{file.name}" for name, file in project.source_files().items()}
        return cls(Workflow.of(project) if is_on_github else None, files)

    def command(self, *words: str) -> str:
        return shlex.join(["scrapewatch", *filter(None, words)])

    def reworded(self, advice: str) -> str:
        """Where the history is on GitHub, these commands are of no use on the reader's computer."""
        if not self.workflow:
            return advice
        return _COMMAND.sub(lambda found: f"{'choose ' if found[1] else ''}“{found[2].title()}”", advice)
