"""Reading items back from the history, each with its past, one at a time."""

from collections.abc import Iterator
from decimal import Decimal

import msgspec

from scrapewatch.history.database import History
from scrapewatch.model.records import Item, TrackedValue
from scrapewatch.model.values import Row, from_json

# Stored JSON is pasted together as text: SQLite's own functions would round its numbers.
_TRACKED = """(
    SELECT group_concat(
        '[' || json_quote(field) || ',' || json_quote(variant) || ',' || run || ',' || value || ','
            || json_quote(currency) || ']'
    ) FROM points WHERE item = items.id
)"""
_LAST_ROW = """coalesce(
    (SELECT data FROM versions WHERE id = items.version),
    (SELECT data FROM versions WHERE item = items.id AND until_run IS NOT NULL ORDER BY until_run DESC),
    key
)"""
_ITEMS = f"""
SELECT printf(
    '[%s,%s,"%s",%s,%d,%s,[%s],[%s],[%s]]',
    key, {_LAST_ROW},
    state, iif(version IS NULL, 'false', 'true'), first_run, coalesce(last_seen, 'null'),
    {_TRACKED},
    (SELECT group_concat(json_array(run, state)) FROM states WHERE item = items.id),
    (SELECT entries FROM temp.changes_by_item WHERE item = items.id)
) FROM items WHERE source = (SELECT id FROM sources WHERE name = ?) ORDER BY key
"""
_item = msgspec.json.Decoder(Item, float_hook=Decimal).decode
_CHANGES_BY_ITEM = """
CREATE TEMP TABLE changes_by_item (item INTEGER PRIMARY KEY, entries TEXT);
INSERT INTO changes_by_item
SELECT item, group_concat(
    '[' || run || ',' || json_quote(kind) || ',' || json_quote(coalesce(field, '')) || ','
        || coalesce(before, 'null') || ',' || coalesce(after, 'null') || ']'
) FROM change_log WHERE NOT baseline GROUP BY item;
"""


def items(history: History, source: str) -> Iterator[Item]:
    """All that the history knows of a source, items that are no longer current included, by key."""
    if not history.db.execute("SELECT 1 FROM sqlite_temp_master WHERE name = 'changes_by_item'").fetchone():
        history.db.executescript(_CHANGES_BY_ITEM)
    for (text,) in history.db.execute(_ITEMS, [source]):
        item = _item(text)
        item.tracked.sort()
        item.states.sort()
        item.changes.sort()
        yield item


def tracked_values(history: History, item: int) -> list[TrackedValue]:
    (entries,) = history.db.execute(f"SELECT {_TRACKED} FROM items WHERE id = ?", [item]).fetchone()
    return sorted(map(TrackedValue._make, from_json(f"[{entries}]"))) if entries else []


def last_row(history: History, source: str, key: str) -> Row | None:
    """None if the history has no such item."""
    query = (
        f"SELECT {_LAST_ROW} FROM items WHERE source = (SELECT id FROM sources WHERE name = ?) AND key = ?"
    )
    found = history.db.execute(query, [source, key]).fetchone()
    return from_json(found[0]) if found else None


def first_run(history: History, item: int) -> int:
    return int(history.db.execute("SELECT first_run FROM items WHERE id = ?", [item]).fetchone()[0])


def state_of_items(history: History, source: str) -> tuple[int, ...]:
    """Numbers of which one moves whenever an item gets other values or another state."""
    ours = "SELECT {} FROM items WHERE source = (SELECT id FROM sources WHERE name = ?1)"
    states = f"SELECT max(run) FROM states WHERE item IN ({ours.format('id')})"
    return tuple(history.db.execute(ours.format(f"count(*), max(version), ({states})"), [source]).fetchone())


def item_count(history: History, source: str) -> int:
    query = "SELECT count(*) FROM items WHERE source = (SELECT id FROM sources WHERE name = ?)"
    return int(history.db.execute(query, [source]).fetchone()[0])
