"""Writing the decisions about one source's items, in bulk."""

import sqlite3
from collections import defaultdict
from collections.abc import Iterable
from itertools import chain, count, islice

from scrapewatch.diff.items import Update
from scrapewatch.diff.streams import Stored
from scrapewatch.history.versions import LONG_TEXT, delta_of
from scrapewatch.model.runs import Change
from scrapewatch.model.values import Value, to_json
from scrapewatch.sources.shape import Shape

_BATCH = 2000
_ROWS_AN_INSERT = 250
_NEW_ITEM = (
    "INSERT INTO items (state, id, source, key, first_run, version, digest, method, reader)"
    " VALUES ('seen', ?, ?, ?, ?, ?, ?, ?, ?)"
)
_CHANGED_ITEM = """
UPDATE items SET state = ?1, version = ?2, reported = ?3,
                 last_seen = CASE WHEN ?1 != 'seen' THEN coalesce(last_seen, ?4) END,
                 digest = ?6, method = ?7, reader = ?8, outdated = ?9
WHERE id = ?5
"""
_NEW_STATE = "INSERT INTO states VALUES (?, ?, ?)"
_END_VERSION = "UPDATE stored_versions SET until_run = ? WHERE id = ?"
_WHOLE_VERSION = "INSERT INTO stored_versions (id, item, since_run, data) VALUES (?, ?, ?, ?)"
_EDITED_VERSION = (
    "INSERT INTO stored_versions (id, item, since_run, base, head, data, tail) VALUES (?, ?, ?, ?, ?, ?, ?)"
)
_BASE = "SELECT id, data FROM stored_versions WHERE id = (SELECT coalesce(base, id) FROM stored_versions WHERE id = ?)"
_FORGET_POINTS = "DELETE FROM points WHERE item = ?"
# sqlite3 is slow to bind None, so the statements that a baseline runs for every item do without it.
_LIFECYCLE_CHANGE = "INSERT INTO changes (run, item, field, kind) VALUES (?, ?, '', ?)"
_FIRST_POINT = "INSERT OR IGNORE INTO points VALUES (?, ?, ?, ?, ?, nullif(?, ''))"
# After a gap or an edit, only the points themselves know whether a value is new.
_NEXT_POINT = """
INSERT INTO points SELECT ?1, ?2, ?3, ?4, ?5, nullif(?6, '') WHERE NOT EXISTS (
    SELECT 1 FROM (
        SELECT value, currency FROM points WHERE item = ?1 AND field = ?2 AND variant = ?3
        ORDER BY run DESC LIMIT 1
    ) WHERE json_extract(value, '$') IS json_extract(?5, '$') AND coalesce(currency, '') = ?6
)
"""
_FIELD_CHANGE = "INSERT INTO changes VALUES (?, ?, ?, ?, ?, ?, ?, 0)"
_TEXT_CHANGE = "INSERT INTO changes (run, item, field, kind, in_versions) VALUES (?, ?, ?, ?, 1)"


class ItemWriter:
    def __init__(self, db: sqlite3.Connection, source: int, run: int, shape: Shape) -> None:
        self._db = db
        self._shape = shape
        self._source = source
        self._run = run
        self._item_ids = count(self._highest("SELECT max(id) FROM items") + 1)
        self._version_ids = count(self._highest("SELECT max(id) FROM stored_versions") + 1)
        self._last_good_run = self._highest("SELECT max(run) FROM checks WHERE source = ? AND stored", source)
        self._pending: defaultdict[str, list[tuple[object, ...]]] = defaultdict(list)

    def write(self, updates: Iterable[Update]) -> None:
        remaining = iter(updates)
        while batch := list(islice(remaining, _BATCH)):
            for update in batch:
                item = self._change_item(update, update.old) if update.old else self._add_item(update)
                self._add_news(item, update)
            for statement, rows in self._pending.items():
                _execute_for_all(self._db, statement, rows)
            self._pending.clear()

    def _add_item(self, update: Update) -> int:
        item = next(self._item_ids)
        version = self._add_version(item, update.data)
        self._pending[_NEW_ITEM].append(
            (item, self._source, update.key, self._run, version, *self._origin(update))
        )
        return item

    def _change_item(self, update: Update, old: Stored) -> int:
        version = old.version
        if update.data != old.data:
            self._pending[_END_VERSION].append((self._run, old.version))
            version = self._add_version(old.id, update.data, old.version)
        if update.state != old.state:
            self._pending[_NEW_STATE].append((old.id, self._run, update.state))
        if update.forget_points:
            self._pending[_FORGET_POINTS].append((old.id,))
        values = (update.state, version, update.reported, self._last_good_run, old.id)
        self._pending[_CHANGED_ITEM].append((*values, *self._origin(update), update.outdated))
        return old.id

    def _origin(self, update: Update) -> tuple[int | None, int | None, int]:
        """What the item's values were read from, how, and by which version."""
        old = update.old
        reader = old.reader if old and update.state != "seen" else self._shape.reader
        if update.digest:
            return update.digest, self._shape.method, reader
        if old and old.data == update.data:
            return old.digest, old.method, reader
        return None, None, reader

    def _add_version(self, item: int, data: str | None, replaced: int | None = None) -> int | None:
        if data is None:
            return None
        version = next(self._version_ids)
        base = self._db.execute(_BASE, [replaced]).fetchone() if replaced else None
        if base and (edit := delta_of(base[1], data)):
            self._pending[_EDITED_VERSION].append((version, item, self._run, base[0], *edit))
        else:
            self._pending[_WHOLE_VERSION].append((version, item, self._run, data))
        return version

    def _add_news(self, item: int, update: Update) -> None:
        points = self._pending[_NEXT_POINT if update.old else _FIRST_POINT]
        for point in update.points:
            currency = str(point.currency or "")
            points.append(
                (
                    item,
                    point.field,
                    point.variant,
                    update.since_run or self._run,
                    to_json(point.value),
                    currency,
                )
            )
        for change in update.changes:
            if change.field is None:
                self._pending[_LIFECYCLE_CHANGE].append((self._run, item, change.kind))
            # An earlier reader's text may have been narrowed for the comparison, and then differs from its version.
            elif _is_of_a_long_text(change) and update.old and update.old.reader == self._shape.reader:
                self._pending[_TEXT_CHANGE].append((self._run, item, change.field, change.kind))
            else:
                percent = None if change.percent is None else float(change.percent)
                values = (_json(change.before), _json(change.after), percent)
                self._pending[_FIELD_CHANGE].append((self._run, item, change.field, change.kind, *values))

    def _highest(self, query: str, *arguments: object) -> int:
        return self._db.execute(query, arguments).fetchone()[0] or 0


def _is_of_a_long_text(change: Change) -> bool:
    """The field's name must be fit for a JSON path, by which the view `change_log` finds the two texts."""
    before, after = change.before, change.after
    if not (isinstance(before, str) and isinstance(after, str)):
        return False
    return len(before) + len(after) > LONG_TEXT and (change.field or "").isidentifier()


def _execute_for_all(db: sqlite3.Connection, statement: str, rows: list[tuple[object, ...]]) -> None:
    """An INSERT of many rows takes half the time that `executemany` does."""
    insert, _, values = statement.partition(" VALUES ")
    if not values:
        db.executemany(statement, rows)
        return
    for start in range(0, len(rows), _ROWS_AN_INSERT):
        chunk = rows[start : start + _ROWS_AN_INSERT]
        db.execute(f"{insert} VALUES {', '.join([values] * len(chunk))}", [*chain.from_iterable(chunk)])


def _json(value: Value) -> str | None:
    return None if value is None else to_json(value)
