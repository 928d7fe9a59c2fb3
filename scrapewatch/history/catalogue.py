"""The sources that the history knows: how each stands, and renaming, hiding or deleting one."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime

from scrapewatch.history.database import History
from scrapewatch.model.runs import Status
from scrapewatch.model.values import to_json

_LATEST = """(SELECT started FROM checks AS past JOIN runs ON runs.id = past.run
              WHERE past.source = sources.id AND {} ORDER BY past.run DESC LIMIT 1)"""
_REPLACED = 2
"""The `removed` of a source whose name another has taken."""
_OWNED_BY_SOURCE = {"items": "IN (SELECT id FROM items WHERE source = :source)", "sources": "= :source"}


@dataclass(frozen=True)
class SourceRecord:
    status: Status
    """Of its latest run."""
    items: int
    """In its latest good run."""
    checked: datetime
    changed: datetime | None


def source_records(history: History) -> dict[str, SourceRecord]:
    rows = history.db.execute(
        f"""SELECT name, status,
                   (SELECT records FROM checks WHERE source = sources.id AND stored
                    ORDER BY run DESC LIMIT 1),
                   {_LATEST.format("1")}, {_LATEST.format("past.changes AND NOT past.baseline")}
            FROM sources JOIN checks ON checks.source = sources.id
            WHERE removed != {_REPLACED} AND run = (SELECT max(run) FROM checks WHERE source = sources.id)"""
    )
    return {
        name: SourceRecord(
            status, items or 0, datetime.fromisoformat(checked), changed and datetime.fromisoformat(changed)
        )
        for name, status, items, checked, changed in rows
    }


def source_names(history: History) -> set[str]:
    return {name for (name,) in history.db.execute("SELECT name FROM sources")}


def rename(history: History, old: str, new: str) -> None:
    history.db.execute("UPDATE sources SET name = ? WHERE name = ?", [new, old])


def mark_removed(history: History, names: Collection[str]) -> None:
    """From now on the report leaves out these sources, and no others."""
    is_named = "(name IN (SELECT value FROM json_each(?1)))"
    history.db.execute(
        f"""UPDATE sources SET removed = {is_named}, resumed = resumed AND NOT {is_named}
            WHERE removed NOT IN ({is_named}, {_REPLACED})""",
        [to_json(list(names))],
    )


def last_address(history: History, name: str) -> str | None:
    """Of a source that was removed, unless it has been resumed since."""
    query = "SELECT json_extract(shape, '$.url') FROM sources WHERE name = ? AND NOT resumed"
    found = history.db.execute(query, [name]).fetchone()
    return found[0] if found else None


def resume(history: History, name: str) -> None:
    history.db.execute("UPDATE sources SET resumed = 1 WHERE name = ?", [name])


def free_name(history: History, name: str) -> None:
    """The source's history stays, under a name that no file can have."""
    query = (
        f"UPDATE sources SET name = name || ' (removed ' || id || ')', removed = {_REPLACED} WHERE name = ?"
    )
    history.db.execute(query, [name])


def delete(history: History, name: str) -> None:
    """Every row about the source, in each table that refers to it or to its items."""
    db = history.db
    if not (found := db.execute("SELECT id FROM sources WHERE name = ?", [name]).fetchone()):
        return
    source = {"source": found[0]}
    # Or the deleted rows could still be read from the file's free pages.
    db.execute("PRAGMA secure_delete = ON")
    db.execute("DELETE FROM deliveries WHERE alert IN (SELECT id FROM alerts WHERE source = :source)", source)
    db.execute("DELETE FROM digests WHERE NOT EXISTS (SELECT 1 FROM deliveries WHERE digest = digests.id)")
    for parent, is_ours in _OWNED_BY_SOURCE.items():
        references = """SELECT tables.name, links."from"
                        FROM sqlite_schema AS tables, pragma_foreign_key_list(tables.name) AS links
                        WHERE tables.type = 'table' AND links."table" = ?"""
        for table, column in db.execute(references, [parent]).fetchall():
            db.execute(f"DELETE FROM {table} WHERE {column} {is_ours}", source)
    db.execute("DELETE FROM sources WHERE id = :source", source)
