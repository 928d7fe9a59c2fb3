"""One source in one run as alert rules see it, and what those rules remember from night to night."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal

import msgspec

from scrapewatch.alerts import Memory, PricePoint
from scrapewatch.history.runs import RunWriter
from scrapewatch.model.runs import Change
from scrapewatch.model.values import Money, Row, from_json, is_number, to_json

_MEMORIES = msgspec.json.Decoder(dict[str, Memory])


@dataclass(frozen=True, slots=True)
class SeenItem:
    id: int
    key: str
    row: Row
    earlier: Row
    """Its values before this run; for a new item, the same as `row`."""
    memories: Mapping[str, Memory]
    """By watch."""


class Watching:
    """Use this inside the run's transaction, once the source's items are written."""

    def __init__(self, run: RunWriter, source: int) -> None:
        self._db = run.history.db
        self._at = {"source": source, "run": run.id}

    def previous_status(self) -> str | None:
        row = self._db.execute(
            "SELECT status FROM checks WHERE source = :source AND run < :run ORDER BY run DESC LIMIT 1",
            self._at,
        ).fetchone()
        return row[0] if row else None

    def seen_items(self) -> Iterator[SeenItem]:
        rows = self._db.execute(
            """SELECT items.id, key, now.data,
                      CASE WHEN now.since_run = :run THEN
                          (SELECT data FROM versions WHERE item = items.id AND until_run IS NOT NULL
                           ORDER BY until_run DESC LIMIT 1)
                      END,
                      (SELECT json_group_object(watch, json(memory)) FROM alert_memory
                       WHERE source = :source AND key = items.key)
               FROM items JOIN versions AS now ON now.id = version
               WHERE source = :source AND state = 'seen' ORDER BY key""",
            self._at,
        )
        for item, key, data, earlier, memories in rows:
            row = from_json(data)
            yield SeenItem(item, key, row, from_json(earlier) if earlier else row, _MEMORIES.decode(memories))

    def changes(self) -> Iterator[tuple[str, Row, Change]]:
        """With each, its item's key and values. Removals are left out."""
        rows = self._db.execute(
            """SELECT key, data, kind, field, before, after
               FROM changes JOIN items ON items.id = changes.item JOIN versions ON versions.id = version
               WHERE run = :run AND source = :source AND kind != 'removed' ORDER BY key""",
            self._at,
        )
        for key, data, kind, field, before, after in rows:
            values = (from_json(value or "null") for value in (before, after))
            yield key, from_json(data), Change(kind, field or None, *values)

    def prices(self, item: int, field: str) -> list[PricePoint]:
        rows = self._db.execute(
            """SELECT started, value, currency FROM points JOIN runs ON runs.id = run
               WHERE item = ? AND field = ? AND variant = '' ORDER BY run""",
            [item, field],
        )
        return [
            PricePoint(datetime.fromisoformat(since), Money(Decimal(amount), currency))
            for since, value, currency in rows
            if is_number(amount := from_json(value))
        ]

    def remember(self, key: str, watch: str, memory: Memory | None) -> None:
        place = [self._at["source"], key, watch]
        if memory:
            encoded = msgspec.json.encode(memory).decode()
            self._db.execute("REPLACE INTO alert_memory VALUES (?, ?, ?, ?)", [*place, encoded])
        else:
            self._db.execute("DELETE FROM alert_memory WHERE source = ? AND key = ? AND watch = ?", place)

    def forget_all_but(self, watches: Collection[str]) -> None:
        """A rule that is taken out and put back later is a new watch."""
        self._db.execute(
            """DELETE FROM alert_memory WHERE source = :source AND (
                   watch NOT IN (SELECT value FROM json_each(:watches))
                   OR key NOT IN (SELECT key FROM items WHERE source = :source))""",
            self._at | {"watches": to_json(list(watches))},
        )
