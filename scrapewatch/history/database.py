"""Opening the history: ours, whole, of a version that we can read, and held by one writer at a time."""

import sqlite3
import threading
import uuid
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from scrapewatch.history.schema import APPLICATION_ID, FORMAT_VERSION, migrate
from scrapewatch.model.errors import HistoryError, NewerFormatError
from scrapewatch.model.values import digest

_BUSY_SECONDS = 60
_ADVICE = {
    "SQLITE_BUSY": "close the program that is reading it, and query the report's copy instead",
    "SQLITE_CORRUPT": "move it away, and restore a copy",
    "SQLITE_NOTADB": "move it away, and restore a copy",
}


class History:
    def __init__(self, db: sqlite3.Connection, path: Path) -> None:
        self.db = db
        self.path = path
        self.lock = threading.Lock()
        """Sources that are crawled side by side take turns to read."""

    @classmethod
    @contextmanager
    def for_writing(cls, path: Path, may_start: bool = True) -> Iterator["History"]:
        """A second writer is refused."""
        with exclusive(path):
            if may_start and not path.exists():
                _create(path)
            with cls.as_stored(path) as history:
                history.check_integrity()
                history.upgrade()
                yield history

    @classmethod
    @contextmanager
    def for_reading(cls, path: Path) -> Iterator["History"]:
        """A reader never changes the file, so one in an older format is read through an upgraded copy."""
        with cls.as_stored(path) as history:
            if history.version == FORMAT_VERSION:
                yield history
                return
            with closing(_connect("")) as scratch:
                history.db.backup(scratch)
                upgraded = cls(scratch, path)
                upgraded.upgrade()
                yield upgraded

    @classmethod
    @contextmanager
    def as_stored(cls, path: Path) -> Iterator["History"]:
        if not path.exists():
            raise HistoryError(f"there is no history at {path}", "run `scrapewatch build` first")
        with _translated(path), closing(_connect(path)) as db:
            history = cls(db, path)
            history.check_format()
            yield history

    @contextmanager
    def transaction(self) -> Iterator[None]:
        with self.db:
            self.db.execute("BEGIN IMMEDIATE")
            yield

    def query(
        self, sql: str, arguments: Sequence[object] | Mapping[str, object] = ()
    ) -> Iterator[dict[str, Any]]:
        return map(dict, self.db.execute(sql, arguments))

    def table_names(self) -> set[str]:
        return {name for (name,) in self.db.execute("SELECT name FROM sqlite_schema WHERE type = 'table'")}

    def check_format(self) -> None:
        if self._pragma("application_id") != APPLICATION_ID:
            raise HistoryError(f"{self.path} is not a scrapewatch history", "restore a copy, or move it away")
        if self.version > FORMAT_VERSION:
            raise NewerFormatError(f"{self.path} was written by a newer scrapewatch", "upgrade to open it")

    def check_integrity(self) -> None:
        (verdict,) = self.db.execute("PRAGMA quick_check(1)").fetchone()
        if verdict != "ok":
            raise HistoryError(f"{self.path} is damaged ({' '.join(verdict.split())})", "restore a copy")

    def upgrade(self) -> None:
        if self.version < FORMAT_VERSION:
            migrate(self.db, self.version)

    @property
    def version(self) -> int:
        return self._pragma("user_version")

    def copy_to(self, target: Path) -> None:
        """A whole, compact copy, which copying the file is not sure to be."""
        self.db.execute("VACUUM INTO ?", [str(target)])

    def meta(self, name: str) -> str | None:
        row = self.db.execute("SELECT value FROM meta WHERE name = ?", [name]).fetchone()
        return row[0] if row else None

    def set_meta(self, name: str, value: str) -> None:
        self.db.execute("REPLACE INTO meta VALUES (?, ?)", [name, value])

    @property
    def generation(self) -> int:
        return int(self.meta("generation") or 0)

    def raise_generation(self) -> int:
        self.set_meta("generation", str(self.generation + 1))
        return self.generation

    @property
    def id_seed(self) -> str:
        """What the next run's ids derive from, so that a run that is lost and repeated repeats them.

        The lineage is left out: a repeated first run draws a new one.
        """
        return digest(self.meta("supersedes"), self.generation)

    def _pragma(self, name: str) -> int:
        return int(self.db.execute(f"PRAGMA {name}").fetchone()[0])


@contextmanager
def exclusive(path: Path) -> Iterator[None]:
    """The system drops this lock when its process dies, so there is never a stale one to clear."""
    lock = FileLock(path.with_name(f"{path.name}.lock"), timeout=0)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        lock.acquire()
    except Timeout:
        raise HistoryError(f"another run holds {path}", "wait for it to end") from None
    except OSError as error:
        raise HistoryError(f"cannot write to {path.parent}: {error.strerror}") from None
    try:
        yield
    finally:
        lock.release()


def _connect(path: Path | str) -> sqlite3.Connection:
    db = sqlite3.connect(path, timeout=_BUSY_SECONDS, isolation_level=None, check_same_thread=False)
    db.row_factory = sqlite3.Row
    return db


def _create(path: Path) -> None:
    """Made aside and moved in, so that an empty file in its place is always damage, never a first run."""
    draft = path.with_name(f"{path.name}.new")
    draft.unlink(missing_ok=True)
    with _translated(path), closing(_connect(draft)) as db:
        db.execute(f"PRAGMA application_id = {APPLICATION_ID}")
        history = History(db, draft)
        history.upgrade()
        history.set_meta("lineage", uuid.uuid4().hex)
    draft.replace(path)


@contextmanager
def _translated(path: Path) -> Iterator[None]:
    try:
        yield
    except sqlite3.DatabaseError as error:
        advice = _ADVICE.get(getattr(error, "sqlite_errorname", ""), "")
        raise HistoryError(f"{path} could not be used, and is as it was: {error}", advice) from error
