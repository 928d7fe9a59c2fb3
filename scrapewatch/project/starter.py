"""The files that a new project starts with."""

from collections.abc import Mapping
from importlib.resources import files
from pathlib import Path

from scrapewatch.model.errors import SettingsError

_SETTINGS = """\
title = "scrapewatch"

# Where a site's owner can reach you. It goes into the User-Agent of every request.
# contact = "https://example.org/about"

[retention]
snapshots = 30
"""
_GITIGNORE = "/data/\n/public/\n/scrapewatch-demo/\n/test-results/\n__pycache__/\n"


def bundled_sources() -> dict[str, str]:
    found = sorted(files("scrapewatch.scrapers").iterdir(), key=lambda file: file.name)
    return {f"scrapers/{file.name}": file.read_text("utf-8") for file in found if file.name.endswith(".toml")}


def starter_files() -> dict[str, str]:
    basics = {
        "scrapewatch.toml": _SETTINGS,
        ".gitignore": _GITIGNORE,
        ".gitattributes": "fixtures/** -text\n",
    }
    return basics | bundled_sources()


def write_new_files(root: Path, texts: Mapping[str, str]) -> list[str]:
    """Leaves each file that exists as it is, and returns the paths of the others."""
    new = [path for path in texts if not (root / path).exists()]
    try:
        for path in new:
            (root / path).parent.mkdir(parents=True, exist_ok=True)
            (root / path).write_text(texts[path], "utf-8", newline="\n")
    except OSError as error:
        raise SettingsError(f"cannot write {error.filename}: {error.strerror}") from None
    return new
