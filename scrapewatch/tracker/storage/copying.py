"""Copies every table of one database into another."""

from sqlalchemy import Connection, Table, func, select, text

from scrapewatch.tracker.errors import DatabaseError
from scrapewatch.tracker.storage import points as point_rows
from scrapewatch.tracker.storage.schema import listings, metadata, points, touches, users, workers

_BATCH = 5000
_OF_THE_PROCESSES = (workers, touches)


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
    for rows in source.execute(select(table)).mappings().partitions(_BATCH):
        if table is points:
            point_rows.ensure_partitions(target, (row["at"] for row in rows))
        target.execute(table.insert(), [dict(row) for row in rows])
    had, has = (
        each.execute(select(func.count()).select_from(table)).scalar_one() for each in (source, target)
    )
    if had != has:
        raise DatabaseError(f"{table.name} has {had} rows, but {has} arrived; nothing was moved")
    return has
