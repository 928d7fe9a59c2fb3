"""The inputs `add`, `repair` and `remove`: carrying them out, and packing the files that they changed.

This job opens other people's pages, so it cannot write to the repository. `committing` does that.
"""

import re
import shlex
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import msgspec

from scrapewatch.ci.runner import add_to_summary, as_block, set_outputs
from scrapewatch.history.lineage import sha256_of
from scrapewatch.model.errors import SettingsError
from scrapewatch.project import Project, former
from scrapewatch.project.files import load_source, replace_files

CHANGES_FILE = "changes.json"
"""By path, the digest that each changed file had before, or null. A deleted file is listed and not packed."""
# A phone's keyboard curls quotation marks, and joins two hyphens into a dash.
_CURLY_QUOTES = str.maketrans("“”„", '"""')
_DASH_OF_AN_OPTION = re.compile(r"(?<!\S)[—–](?=[a-z])")
# The run does this itself.
_NEXT_STEP = re.compile(r"^Start its history with .*", re.MULTILINE)


@dataclass(frozen=True)
class Inputs:
    add: str = ""
    repair: str = ""
    remove: str = ""

    @classmethod
    def of(cls, project: Project) -> "Inputs":
        add, *names = (project.environ.get(name, "").strip() for name in ("ADD", "REPAIR", "REMOVE"))
        # A phone starts each field with a capital.
        sources = {name.lower(): name for name in project.source_files()}
        return cls(add, *(sources.get(name.lower(), name) for name in names))

    @property
    def add_options(self) -> list[str]:
        """The words after the address. They are split as a shell would split them, and nothing is expanded."""
        typed = "".join(self.add.split(maxsplit=1)[1:])
        try:
            return shlex.split(_DASH_OF_AN_OPTION.sub("--", typed.translate(_CURLY_QUOTES)))
        except ValueError:
            raise SettingsError(
                "add: a quotation mark is not closed", advice='quote a value as in --example "name=Jo\'s jug"'
            ) from None

    def commands(self) -> Iterator[tuple[list[str], str]]:
        """Each command with its options, and its argument."""
        if self.remove:
            yield ["remove"], self.remove
        if self.repair:
            yield ["repair", "--write"], self.repair
        if self.add:
            yield ["add", *self.add_options], self.add.split()[0]


def carry_out(project: Project, inputs: Inputs, folder: Path) -> None:
    """Leaves the changed files in `folder`, unless one of the commands fails."""
    if (file := project.source_files().get(inputs.remove)) and file.suffix != ".toml":
        raise SettingsError(
            f"remove: a run changes no Python, so it cannot remove scrapers/{file.name}",
            advice="delete the file on GitHub, or run `scrapewatch remove` on your computer",
        )
    before = _digests(project)
    for command, argument in inputs.commands():
        _run(project, command, argument)
    after = _digests(project)
    changed = [
        path
        for path in sorted(before.keys() | after.keys())
        if before.get(path) != after.get(path) and (path in before or not _is_private(project, path))
    ]
    if not changed:
        add_to_summary(project.environ, "No file changed, so there is nothing to commit.")
        return
    packed = {folder / path: (project.root / path).read_bytes() for path in changed if path in after}
    changes = msgspec.json.encode({path: before.get(path) for path in changed})
    replace_files(packed | {folder / CHANGES_FILE: msgspec.json.format(changes)})
    set_outputs(project.environ, changed="yes")


def _run(project: Project, command: list[str], argument: str) -> None:
    """What it prints goes to the summary alone: in the log, a page's text could pass for a runner's command."""
    done = subprocess.run(
        [sys.executable, "-P", "-m", "scrapewatch", *command, "-C", project.root, "--", argument],
        env={**project.environ, "PYTHONUNBUFFERED": "1", "PYTHONIOENCODING": "utf-8"},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        errors="replace",
        check=False,
    )
    name = command[0]
    add_to_summary(project.environ, f"## {name.capitalize()}", as_block(_NEXT_STEP.sub("", done.stdout)))
    if done.returncode:
        raise SettingsError(f"`{name}` did not succeed", advice="the run's summary has what it printed")
    if name == "add" and "unsure:" in done.stdout:
        add_to_summary(
            project.environ,
            "**There are doubts.** To settle one, run the workflow again. As `add`, give the address, "
            "`--name` with the source's name, `--replace`, and the doubt's option.",
        )


def _digests(project: Project) -> dict[str, str]:
    files = [*project.scrapers.glob("*.toml"), *project.fixtures.rglob("*"), project.root / former.FILE]
    return {file.relative_to(project.root).as_posix(): sha256_of(file) for file in files if file.is_file()}


def _is_private(project: Project, path: str) -> bool:
    """`publish_private` agrees to the rows, but the page around them may show the user's account."""
    folder, _, rest = path.partition("/")
    source = project.scrapers / f"{rest.partition('/')[0]}.toml"
    return folder == "fixtures" and source.exists() and load_source(source).publish_private
