"""A copy is input: it is unpacked with care, and believed only when it is whole, ours and readable."""

import shutil
import sqlite3
import struct
import zipfile
import zlib
from contextlib import closing
from pathlib import Path

from scrapewatch.history.database import History
from scrapewatch.history.lineage import DATABASE, HistoryIdentity, identity_of, sha256_of
from scrapewatch.history.schema import APPLICATION_ID, FORMAT_VERSION
from scrapewatch.model.errors import HistoryError
from scrapewatch.restore.choice import State

MAX_BYTES = 2 * 1024**3
"""The most that a release asset can hold."""
_HEADER = struct.Struct(">16s44xi4xi")
_SQLITE = b"SQLite format 3\0"
_ZIP = b"PK\3\4"


class UnusableError(Exception):
    """The message completes a sentence about the copy, and names no path, since it may be published."""

    def __init__(self, reason: str, state: State = "lost") -> None:
        super().__init__(reason)
        self.state = state


def too_large() -> UnusableError:
    return UnusableError(f"is larger than the limit of {MAX_BYTES / 1024**3:g} GiB")


def verify(file: Path, sha256: str | None) -> HistoryIdentity:
    """If the file is an artifact's zip, the database takes its place."""
    if sha256 and sha256_of(file) != sha256.lower():
        raise UnusableError("does not match its digest")
    if _start_of(file).startswith(_ZIP):
        _unpack(file)
    return identify(file)


def identify(file: Path) -> HistoryIdentity:
    _check_header(_start_of(file))
    try:
        with History.as_stored(file) as history:
            (verdict,) = history.db.execute("PRAGMA integrity_check(1)").fetchone()
            if verdict == "ok" and _has_its_tables(history):
                return identity_of(history)
    except HistoryError:
        pass
    raise UnusableError("is damaged")


def _has_its_tables(history: History) -> bool:
    """A file that has lost a table passes SQLite's check. An older format has other tables."""
    if history.version < FORMAT_VERSION:
        return True
    with closing(sqlite3.connect(":memory:", isolation_level=None)) as db:
        new = History(db, history.path)
        new.upgrade()
        return new.table_names() <= history.table_names()


def _start_of(file: Path) -> bytes:
    with file.open("rb") as stream:
        return stream.read(_HEADER.size)


def _check_header(start: bytes) -> None:
    magic, version, application = _HEADER.unpack(start.ljust(_HEADER.size, b"\0"))
    if (magic, application) != (_SQLITE, APPLICATION_ID) or version < 1:
        raise UnusableError("is not a scrapewatch history")
    if version > FORMAT_VERSION:
        raise UnusableError("was written by a newer scrapewatch", "too new")


def _unpack(file: Path) -> None:
    unpacked = file.with_suffix(".unpacked")
    try:
        with zipfile.ZipFile(file) as archive, archive.open(_member(archive)) as packed:
            start = packed.read(_HEADER.size)
            _check_header(start)
            with unpacked.open("wb") as target:
                target.write(start)
                shutil.copyfileobj(packed, target)
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError):
        raise UnusableError("is a damaged zip") from None
    unpacked.replace(file)


def _member(archive: zipfile.ZipFile) -> zipfile.ZipInfo:
    """zipfile stops at a member's declared size, but only these two methods inflate piece by piece."""
    member = next(
        (each for each in archive.infolist() if each.filename in (DATABASE, f"data/{DATABASE}")), None
    )
    if not member or member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise UnusableError(f"holds no {DATABASE}")
    if member.header_offset < 0:
        raise zipfile.BadZipFile
    if member.file_size > MAX_BYTES:
        raise too_large()
    return member
