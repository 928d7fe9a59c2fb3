"""Connections and transactions, and the few things that SQLite and PostgreSQL spell differently."""

import sqlite3
import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout
from sqlalchemy import URL, Connection, Engine, Table, create_engine, event, exc, func, make_url, select
from sqlalchemy.dialects import postgresql, sqlite

from scrapewatch.model.errors import SettingsError
from scrapewatch.tracker.errors import DatabaseError, DatabaseUnavailableError

APPLICATION = "scrapewatch"
_DRIVERS = {"sqlite": "sqlite", "postgres": "postgresql+psycopg", "postgresql": "postgresql+psycopg"}
_PASSING = (exc.OperationalError, exc.InterfaceError, exc.TimeoutError)
# A batch of observations writes hundreds of pages, so the usual checkpoint at 1,000 would follow most commits.
_PRAGMAS = ("busy_timeout = 30000", "foreign_keys = ON", "synchronous = NORMAL", "wal_autocheckpoint = 10000")
_AFTER_COMMIT = "after_commit"
_MOVED = 1
"""As SQLite's `user_version`."""


class Database:
    def __init__(self, url: str) -> None:
        self.url = _parsed(url)
        self.file = sqlite_file(url)
        self.engine = _sqlite_engine(self.url, self.file) if self.file else _postgresql_engine(self.url)
        # SQLite makes a waiting writer sleep and retry; behind a lock, our own writers queue up.
        self._writer: AbstractContextManager[Any] = threading.Lock() if self.file else nullcontext()
        self.written = threading.Event()
        """Set by each commit of this process."""

    def __str__(self) -> str:
        return str(self.file or self.url.set(drivername="postgresql", query={}))

    @contextmanager
    def read(self) -> Iterator[Connection]:
        with self.translated(), self.engine.connect() as connection:
            yield connection

    @contextmanager
    def write(self) -> Iterator[Connection]:
        callbacks: list[Callable[[], None]] = []
        with self.translated(), self._writer, self.engine.begin() as connection:
            if self.file:
                connection.exec_driver_sql("BEGIN IMMEDIATE")
                self._refuse_if_moved(connection)
            connection.info[_AFTER_COMMIT] = callbacks
            yield connection
        self.written.set()
        for callback in callbacks:
            callback()

    @contextmanager
    def sole_worker(self) -> Iterator[None]:
        """A SQLite tracker has one worker. The lock goes with its process, however that ends."""
        try:
            lock = FileLock(f"{self.file}.lock", timeout=3).acquire() if self.file else nullcontext()
        except Timeout:
            raise DatabaseError(
                f"another process is the worker of {self}, and SQLite allows one",
                "stop it, serve with --no-worker, or move to PostgreSQL",
            ) from None
        with lock:
            yield

    def close(self) -> None:
        self.engine.dispose()

    @contextmanager
    def translated(self) -> Iterator[None]:
        try:
            yield
        except (exc.DBAPIError, exc.TimeoutError) as error:
            if not isinstance(error, _PASSING) and not getattr(error, "connection_invalidated", False):
                raise
            cause = str(getattr(error, "orig", error)).partition("\n")[0]
            raise DatabaseUnavailableError(f"the database {self} is not available: {cause}") from None

    def _refuse_if_moved(self, connection: Connection) -> None:
        if connection.exec_driver_sql("PRAGMA user_version").scalar() == _MOVED:
            raise DatabaseUnavailableError(
                f"the tracker in {self} has moved to PostgreSQL", "set SCRAPEWATCH_DATABASE_URL to its URL"
            )


def mark_moved(connection: Connection) -> None:
    """The SQLite file takes no more writes, which would be lost, not even from a process that is running."""
    connection.exec_driver_sql(f"PRAGMA user_version = {_MOVED}")


def sqlite_file(url: str) -> Path | None:
    parsed = _parsed(url)
    return Path(parsed.database or "") if parsed.drivername == "sqlite" else None


def after_commit(connection: Connection, callback: Callable[[], None]) -> None:
    connection.info[_AFTER_COMMIT].append(callback)


def is_postgresql(connection: Connection) -> bool:
    return connection.dialect.name == "postgresql"


def upsert(connection: Connection, table: Table) -> postgresql.Insert | sqlite.Insert:
    """An INSERT that has ON CONFLICT."""
    return postgresql.insert(table) if is_postgresql(connection) else sqlite.insert(table)


def take_turns(connection: Connection, name: str) -> None:
    """Wait for other transactions that gave the same name. SQLite has one writer anyway."""
    if is_postgresql(connection):
        connection.execute(select(func.pg_advisory_xact_lock(func.hashtext(f"scrapewatch {name}"))))


def _parsed(text: str) -> URL:
    try:
        url = make_url(text.strip())
        url = url.set(drivername=_DRIVERS[url.get_backend_name()])
    except (exc.ArgumentError, ValueError, KeyError):
        raise SettingsError(
            "the database URL should read sqlite:///PATH or postgresql://USER:PASSWORD@HOST:PORT/NAME"
        ) from None
    if url.drivername == "sqlite" and url.database in (None, "", ":memory:"):
        raise SettingsError("the database URL should name a file, as in sqlite:///data/tracker.sqlite3")
    return url


def _sqlite_engine(url: URL, file: Path) -> Engine:
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        if not file.exists():
            file.touch(mode=0o600)
    except OSError as error:
        raise DatabaseError(f"cannot create the database {file}: {error.strerror}") from None
    engine = create_engine(url, pool_size=16, max_overflow=-1, hide_parameters=True)
    event.listen(engine, "connect", _configure_sqlite)
    return engine


def _configure_sqlite(connection: sqlite3.Connection, _record: object) -> None:
    connection.isolation_level = "IMMEDIATE"
    for pragma in _PRAGMAS:
        connection.execute(f"PRAGMA {pragma}")


def _postgresql_engine(url: URL) -> Engine:
    engine = create_engine(
        url,
        pool_size=12,
        max_overflow=4,
        pool_pre_ping=True,
        hide_parameters=True,
        connect_args={"connect_timeout": 5, "application_name": APPLICATION},
    )
    event.listen(engine, "connect", _configure_postgresql)
    return engine


def _configure_postgresql(connection: Any, _record: object) -> None:
    # A host that vanishes in mid-transaction must not keep its locks from whoever takes its jobs over.
    connection.execute("SET idle_in_transaction_session_timeout = '20s'")
    connection.commit()
