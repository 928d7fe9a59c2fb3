"""Copies every table of one database into another."""

from collections.abc import Iterable, Sequence
from typing import cast

import psycopg
from sqlalchemy import Connection, Table, func, select, text

from scrapewatch.tracker.errors import DatabaseError
from scrapewatch.tracker.storage import points as point_rows
from scrapewatch.tracker.storage.database import APPLICATION
from scrapewatch.tracker.storage.schema import listings, metadata, points, touches, users, workers

_BATCH = 5000
_OF_THE_PROCESSES = (workers, touches)
_OTHERS = text(
    "SELECT count(*) FROM pg_stat_activity "
    "WHERE datname = current_database() AND application_name = :name AND pid <> pg_backend_pid()"
)


def has_other_processes(connection: Connection) -> bool:
    return bool(connection.scalar(_OTHERS, {"name": APPLICATION}))


def is_unused(connection: Connection) -> bool:
    return not any(connection.scalar(select(table.c.id).limit(1)) for table in (users, listings))


def copy_all(source: Connection, target: Connection) -> dict[str, int]:
    """From SQLite to PostgreSQL. Returns how many rows each table has."""
    tables = [table for table in metadata.sorted_tables if table not in _OF_THE_PROCESSES]
    # Counting a large table at the source can keep the target idle for longer than its usual limit.
    target.exec_driver_sql("SET LOCAL idle_in_transaction_session_timeout = 0")
    for table in reversed(tables):
        target.execute(table.delete())
    counts = {table.name: _copy(source, target, table) for table in tables}
    for name, last_id in source.execute(text("SELECT name, seq FROM sqlite_sequence WHERE seq > 0")):
        if name in counts:
            target.execute(select(func.setval(func.pg_get_serial_sequence(name, "id"), last_id)))
    return counts


def _copy(source: Connection, target: Connection, table: Table) -> int:
    for rows in source.execute(select(table)).partitions(_BATCH):
        if table is points:
            point_rows.ensure_partitions(target, (row.at for row in rows))
        _write(target, table, rows)
    had, has = (
        each.execute(select(func.count()).select_from(table)).scalar_one() for each in (source, target)
    )
    if had != has:
        raise DatabaseError(f"{table.name} has {had} rows, but {has} arrived; nothing was moved")
    # Without statistics, the next table's foreign keys and the first queries would be planned for no rows.
    target.exec_driver_sql(f"ANALYZE {table.name}")
    return has


def _write(target: Connection, table: Table, rows: Iterable[Sequence[object]]) -> None:
    driver = cast("psycopg.Connection", target.connection.driver_connection)
    columns = ", ".join(f'"{column.name}"' for column in table.c)
    try:
        with driver.cursor() as cursor, cursor.copy(f"COPY {table.name} ({columns}) FROM STDIN") as copy:
            for row in rows:
                copy.write_row(row)
    except psycopg.Error as error:
        cause = str(error).partition("\n")[0]
        raise DatabaseError(f"{table.name} could not be copied: {cause}; nothing was moved") from None
