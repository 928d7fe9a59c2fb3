"""A file of the project that a source reads in place of an address."""

import os
import re
from pathlib import Path

from scrapewatch.model.errors import DriftError, SettingsError
from scrapewatch.model.web import Response

_MEGABYTE = 1_000_000


def name_in_project(root: Path, path: Path) -> str | None:
    """The path from the project's folder. None if it lies outside, be it by way of a symbolic link."""
    root, path = root.resolve(), path.resolve()
    return path.relative_to(root).as_posix() if path.is_relative_to(root) else None


def typed_file(root: Path, typed: str) -> str | None:
    """The project's name for the file that a user has typed. None for what is rather a web address."""
    if "://" in typed:
        return None
    for path in (Path(typed), root / typed):
        if os.path.isfile(path):  # noqa: PTH113 - pathlib raises for a long address
            if name := name_in_project(root, path):
                return name
            raise SettingsError(f"{typed} lies outside the project", advice="copy it in, and add the copy")
    if typed.startswith((".", "/")) or re.fullmatch(r"[^/]*\.([ct]sv|xlsx|json|xml)", typed):
        raise SettingsError(f"there is no file {typed}")
    return None


def read_data_file(root: Path, name: str, max_megabytes: float) -> Response:
    """The file as a site would have served it, with its name for an address."""
    path = root / name
    try:
        if name_in_project(root, path) is None:
            raise DriftError(f"{name} lies outside the project", "copy it in, and name the copy in `file`")
        if not path.is_file():
            raise DriftError(f"the project has no file {name}", "check `file`; on GitHub, commit the file")
        if path.stat().st_size > max_megabytes * _MEGABYTE:
            raise DriftError(f"{name} is over {max_megabytes:g} MB", "if it should be, raise `max_megabytes`")
        return Response(name, path.read_bytes())
    except (OSError, RuntimeError, ValueError) as error:
        raise DriftError(
            f"{name} cannot be read ({getattr(error, 'strerror', error)})", "check `file`"
        ) from None
