"""Which of a project's files a nightly run on GitHub has yet to see."""

import subprocess
from pathlib import Path

from scrapewatch.project.folder import SETTINGS_FILE
from scrapewatch.project.former import FILE as FORMER_FILE
from scrapewatch.project.workflow import WORKFLOW

_READ_AT_NIGHT = ("scrapers", "fixtures", "compare", "removed", SETTINGS_FILE, FORMER_FILE)


def runs_on_github(root: Path) -> bool:
    return (root / WORKFLOW).exists()


def uncommitted_files(root: Path) -> list[str]:
    """Those that are new, changed or gone. Where git cannot say, all that a night reads."""
    commands = (
        ["diff", "--name-only", "--no-renames", "--relative", "HEAD"],
        ["ls-files", "-o", "--exclude-standard"],
    )
    try:
        names = [name for command in commands for name in _git(root, *command, "-z", "--", *_READ_AT_NIGHT)]
    except (OSError, subprocess.SubprocessError):
        return [name for name in _READ_AT_NIGHT if (root / name).exists()]
    return sorted(set(names))


def _git(root: Path, *arguments: str) -> list[str]:
    done = subprocess.run(["git", *arguments], cwd=root, capture_output=True, check=True, timeout=10)
    return list(filter(None, done.stdout.decode(errors="replace").split("\0")))
