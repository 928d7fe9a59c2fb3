"""The history as lists of flat dicts, for the Python API. Numbers keep their exact digits."""

from collections.abc import Mapping
from datetime import datetime
from typing import Any

from scrapewatch.history import reading
from scrapewatch.history.database import History
from scrapewatch.model.errors import SettingsError
from scrapewatch.model.values import Row, from_json
from scrapewatch.sources.base import nearest

Record = dict[str, Any]

_CHANGE_COLUMNS = ("source", "key", "kind", "field", "before", "after", "percent")
_RUNS = """
SELECT run, started, max(changes AND NOT baseline) FROM checks JOIN runs ON runs.id = run
WHERE source IN (SELECT id FROM sources WHERE NOT removed AND name = coalesce(:source, name))
GROUP BY run ORDER BY run DESC LIMIT :most
"""
_POINTS = """
SELECT key, variant, started, value, currency FROM points
JOIN items ON items.id = item JOIN runs ON runs.id = run
WHERE source = (SELECT id FROM sources WHERE name = ?) AND field = ? ORDER BY run, key, variant
"""


def items(history: History, source: str) -> list[Record]:
    _require_source(history, source)
    return [
        from_json(row["data"])
        | {
            "_state": row["state"],
            "_first_seen": datetime.fromisoformat(row["first_seen"]),
            "_last_seen": datetime.fromisoformat(row["last_seen"]),
        }
        for row in history.query("SELECT * FROM current_items WHERE source = ? ORDER BY item", [source])
    ]


def changes(history: History, source: str | None, runs: int | None) -> list[Record]:
    """Of the latest `runs` runs, of that source or of any. Oldest first."""
    if source is not None:
        _require_source(history, source)
    chosen = history.db.execute(_RUNS, {"source": source, "most": runs or -1}).fetchall()
    return [
        {"time": datetime.fromisoformat(started)}
        | {column: getattr(change, column) for column in _CHANGE_COLUMNS}
        for run, started, has_changes in reversed(chosen)
        if has_changes
        for change in reading.changes(history, run, source, "moved")
    ]


def points(history: History, source: str, key: object, field: str) -> list[Record]:
    _require_source(history, source)
    found = [
        {
            "time": datetime.fromisoformat(row["started"]),
            "key": from_json(row["key"]),
            "variant": row["variant"] or None,
            "value": from_json(row["value"]),
            "currency": row["currency"],
        }
        for row in history.query(_POINTS, [source, field])
    ]
    if not found:
        raise SettingsError(f"`{source}` has no values of `{field}`", advice="list the field in its `track`")
    if chosen := [point for point in found if key is None or _is_key(key, point["key"])]:
        return chosen
    raise SettingsError(
        f"`{source}` has no `{field}` for the key {key!r}", advice=f"its keys look like {found[0]['key']!r}"
    )


def _is_key(given: object, key: Row) -> bool:
    return given == key if isinstance(given, Mapping) else [str(given)] == [*map(str, key.values())]


def _require_source(history: History, source: str) -> None:
    known = [
        name for (name,) in history.db.execute("SELECT name FROM sources WHERE NOT removed ORDER BY name")
    ]
    if source not in known:
        raise SettingsError(f"the history has no source `{source}`{nearest(source, known)}")
