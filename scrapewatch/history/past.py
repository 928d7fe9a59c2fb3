"""What the history knows of one source before tonight's run."""

import sqlite3
from collections.abc import Iterator, Sequence
from datetime import datetime
from decimal import Decimal
from functools import cached_property
from itertools import starmap

import msgspec

from scrapewatch.diff.coverage import Coverage
from scrapewatch.diff.streams import Stored
from scrapewatch.history.database import History
from scrapewatch.model.clock import timestamp
from scrapewatch.model.doubts import DoubtedItem
from scrapewatch.model.values import Row, from_json, to_json
from scrapewatch.model.visits import Visit
from scrapewatch.sources.shape import Shape

_BATCH = 2000
_STORED = """
SELECT items.key, versions.data, items.state, items.reported, items.id, items.version,
       digest, method, reader, outdated
FROM items LEFT JOIN versions ON versions.id = items.version
"""
_ITEMS = f"{_STORED} WHERE items.source = ? AND items.key > ? ORDER BY items.key LIMIT ?"
_CHOSEN = "IN (SELECT value FROM json_each(?))"
# A list of numbers crosses from SQLite faster as one text than as rows.
_DIGESTS = """
SELECT json_group_array(digest), json_group_array(id) FROM items
WHERE source = ? AND state = 'seen' AND method = ?
"""
_PREVIOUS = """
SELECT data FROM versions JOIN runs ON runs.id = until_run
WHERE item = ? AND until_run IS NOT NULL AND started >= ? ORDER BY until_run DESC LIMIT 1
"""
_ONE_ITEM = """
SELECT versions.data FROM items JOIN versions ON versions.id = items.version
WHERE items.source = ? AND items.key = ?
"""
_shape = msgspec.json.Decoder(Shape).decode
_coverage = msgspec.json.Decoder(Coverage | None).decode


class Past:
    """Without a history, or before a source's first good run, it knows nothing."""

    def __init__(self, history: History | None = None, name: str = "") -> None:
        self._history = history
        self._id = 0
        self.shape: Shape | None = None
        self.coverage: Coverage | None = None
        self.seen_coverage: Coverage | None = None
        """Of the items whose state is `seen`."""
        self.watermark: Decimal | None = None
        query = "SELECT * FROM sources WHERE name = ? AND coverage IS NOT NULL"
        if source := next(iter(self._select(query, name)), None):
            self._id = source["id"]
            self.shape = _shape(source["shape"])
            self.coverage = _coverage(source["coverage"])
            self.seen_coverage = _coverage(source["seen_coverage"] or "null")
            self.watermark = Decimal(source["watermark"]) if source["watermark"] else None

    def items(self) -> Iterator[Stored]:
        """In key order, a batch at a time, so that items already passed can be written meanwhile."""
        last = ""
        while batch := self._select(_ITEMS, self._id, last, _BATCH):
            yield from starmap(Stored, batch)
            last = batch[-1]["key"]

    def items_with(self, ids: Sequence[int]) -> Iterator[Stored]:
        """In the order of `ids`."""
        for start in range(0, len(ids), _BATCH):
            batch = ids[start : start + _BATCH]
            rows = self._select(f"{_STORED} WHERE items.id {_CHOSEN}", to_json(batch))
            by_id = {item.id: item for item in starmap(Stored, rows)}
            yield from map(by_id.__getitem__, batch)

    def ids(self, only_seen: bool = False) -> list[int]:
        condition = "AND state = 'seen'" if only_seen else ""
        rows = self._select(f"SELECT json_group_array(id) FROM items WHERE source = ? {condition}", self._id)
        return from_json(rows[0][0]) if rows else []

    def in_key_order(self, ids: Sequence[int]) -> list[int]:
        return [
            item
            for (item,) in self._select(f"SELECT id FROM items WHERE id {_CHOSEN} ORDER BY key", to_json(ids))
        ]

    def ids_of(self, keys: Sequence[str]) -> list[int]:
        """Of those keys that are stored."""
        query = f"SELECT id FROM items WHERE source = ? AND key {_CHOSEN}"
        return [item for (item,) in self._select(query, self._id, to_json(keys))]

    def id_of(self, key: str) -> int | None:
        found = self._select("SELECT id FROM items WHERE source = ? AND key = ?", self._id, key)
        return found[0][0] if found else None

    def by_digest(self, method: int) -> dict[int, int]:
        """The ids of the items that are `seen`, and that were read by this method."""
        rows = self._select(_DIGESTS, self._id, method)
        return dict(zip(*map(from_json, rows[0]), strict=True)) if rows else {}

    def row(self, key: str) -> Row | None:
        return next((from_json(data) for (data,) in self._select(_ONE_ITEM, self._id, key)), None)

    def keys(self) -> list[str]:
        return [key for (key,) in self._select("SELECT key FROM items WHERE source = ?", self._id)]

    def previous_row(self, item: int, since: datetime) -> Row:
        """The item before its last change, if that came after `since`; else empty."""
        return next((from_json(data) for (data,) in self._select(_PREVIOUS, item, timestamp(since))), {})

    @cached_property
    def withheld(self) -> dict[str, DoubtedItem]:
        rows = self._select(
            "SELECT key, subject, digest, runs, since_run, troubles FROM withheld WHERE source = ?", self._id
        )
        return {
            key: DoubtedItem(subject, mark, runs, since, from_json(troubles))
            for key, subject, mark, runs, since, troubles in rows
        }

    def habits(self, since: datetime) -> dict[str, int]:
        query = "SELECT sign, items FROM habits JOIN runs ON runs.id = run WHERE source = ? AND started >= ?"
        return dict(map(tuple, self._select(query, self._id, timestamp(since))))

    def visit(self, address: str) -> Visit | None:
        found = self._select("SELECT facts FROM pages WHERE source = ? AND address = ?", self._id, address)
        return Visit.unpacked(found[0]["facts"]) if found else None

    def visits(self) -> Iterator[Visit]:
        rows = self._select("SELECT facts FROM pages WHERE source = ?", self._id)
        return (Visit.unpacked(facts) for (facts,) in rows)

    def walk(self) -> Iterator[Visit]:
        query = "SELECT address FROM pages WHERE source = ? AND position IS NOT NULL ORDER BY position"
        return filter(None, (self.visit(address) for (address,) in self._select(query, self._id)))

    def _select(self, query: str, *arguments: object) -> list[sqlite3.Row]:
        if not self._history:
            return []
        with self._history.lock:
            return self._history.db.execute(query, arguments).fetchall()
