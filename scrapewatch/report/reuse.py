"""Taking over files from the last report, where all that they are made from is as it was.

The record of that lies beside the history, so that a report is the same whether or not it took anything over.
"""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from importlib.resources import files
from pathlib import Path
from typing import Any

import msgspec
from xxhash import xxh3_128, xxh3_128_hexdigest

from scrapewatch.project import Project
from scrapewatch.project.workflow import Workflow

_OUR_PACKAGES = ("scrapewatch", "scrapewatch.site", "scrapewatch.templates")
_PROJECT_FOLDERS = ("scrapers", "site", "templates", "compare")
_WHOLE = "the whole report"
_CHUNK_BYTES = 1 << 20
_encoded = msgspec.json.Encoder(enc_hook=repr, order="deterministic").encode

_Stamps = dict[str, tuple[int, int]]
"""By a file's path, its size and when it was written."""


class _Part(msgspec.Struct):
    inputs: str
    files: _Stamps
    facts: Any = None


class Reuse:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._file = project.history_file.with_name("report.json")
        self._old: dict[str, _Part] = {}
        self._new: dict[str, _Part] = {}
        with suppress(OSError, msgspec.DecodeError):
            self._old = msgspec.json.decode(self._file.read_bytes(), type=dict[str, _Part])
        self._setting = _digest(
            [_stamps(Path(str(files(package)))) for package in _OUR_PACKAGES],
            [_stamps(project.root / folder) for folder in _PROJECT_FOLDERS],
            [file.read_bytes() for file in sorted(project.root.glob("*.toml"))],
            (Workflow.of(project), project.environ.get("GITHUB_ACTIONS")),
        )
        self._everything = self.inputs(_content_digest(project.history_file), _stamps(project.recordings))

    def inputs(self, *facts: object) -> str:
        """A digest of these facts, of the project's files and of our own."""
        return _digest(self._setting, facts)

    def is_report_current(self) -> bool:
        whole = self._old.get(_WHOLE)
        return bool(
            whole and (whole.inputs, whole.files) == (self._everything, _stamps(self._project.public))
        )

    def take(self, name: str, inputs: str, draft: Path) -> Any:
        """Links a part's files into the draft, and returns its facts. None if it must be written anew."""
        part, public = self._old.get(name), self._project.public
        if not part or part.inputs != inputs:
            return None
        try:
            if _stamps_of(public, part.files) != part.files:
                return None
            for path in part.files:
                (draft / path).parent.mkdir(parents=True, exist_ok=True)
                (draft / path).hardlink_to(public / path)
        except OSError:
            # A file has gone, or the file system has no links.
            for path in part.files:
                (draft / path).unlink(missing_ok=True)
            return None
        self._new[name] = part
        return part.facts

    def note(self, name: str, inputs: str, draft: Path, paths: Iterable[str], facts: object) -> None:
        self._new[name] = _Part(inputs, _stamps_of(draft, paths), facts)

    def save(self) -> None:
        """Once the draft has become the report. Without the record, the next one is only slower."""
        self._new[_WHOLE] = _Part(self._everything, _stamps(self._project.public))
        with suppress(OSError):
            self._file.write_bytes(msgspec.json.encode(self._new))


def _digest(*facts: object) -> str:
    return xxh3_128_hexdigest(_encoded(facts))


def _content_digest(path: Path) -> str:
    digest = xxh3_128()
    with path.open("rb") as file:
        while chunk := file.read(_CHUNK_BYTES):
            digest.update(chunk)
    return digest.hexdigest()


def _stamps(folder: Path) -> _Stamps:
    """A name that is no Unicode is escaped, so that it can be stored."""
    statuses = _statuses(str(folder)) if folder.is_dir() else ()
    return {ascii(path): (status.st_size, status.st_mtime_ns) for path, status in statuses}


def _statuses(folder: str) -> Iterator[tuple[str, os.stat_result]]:
    with os.scandir(folder) as entries:
        for entry in entries:
            if entry.is_file():
                yield entry.path, entry.stat()
            elif entry.is_dir() and entry.name != "__pycache__":
                yield from _statuses(entry.path)


def _stamps_of(folder: Path, paths: Iterable[str]) -> _Stamps:
    statuses = {path: (folder / path).stat() for path in paths}
    return {path: (status.st_size, status.st_mtime_ns) for path, status in statuses.items()}
