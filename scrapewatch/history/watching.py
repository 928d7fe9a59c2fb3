"""One source in one run as alert rules see it, and what those rules remember from night to night."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal
from itertools import groupby

import msgspec

from scrapewatch.alerts.events import ItemEvent
from scrapewatch.alerts.health import Outage
from scrapewatch.alerts.prices import Memory, PastPrice
from scrapewatch.history.runs import RunWriter
from scrapewatch.model.clock import timestamp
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

    def memory(self, watch: str, variant: str) -> Memory | None:
        return self.memories.get(_memory_name(watch, variant))


class Watching:
    """Use this inside the run's transaction, once the source's items are written."""

    def __init__(self, run: RunWriter, source: int) -> None:
        self._db = run.history.db
        self._at = {"source": source, "run": run.id}
        self._started = timestamp(run.started)

    def outage(self) -> Outage | None:
        """The source's failed and held runs since its last good one, without this run."""
        runs, first, last = self._db.execute(
            """SELECT count(*), min(started), max(started) FROM checks JOIN runs ON runs.id = run
               WHERE source = :source AND run < :run AND run > coalesce(
                   (SELECT max(run) FROM checks WHERE source = :source AND run < :run AND status = 'ok'), 0)""",
            self._at,
        ).fetchone()
        return _outage(runs, first, last) if runs else None

    def address_outages(self) -> dict[str, Outage]:
        query = "SELECT key, runs, first, last FROM failing_addresses WHERE source = :source"
        return {key: _outage(*rest) for key, *rest in self._db.execute(query, self._at)}

    def record_address(self, key: str, is_failing: bool) -> None:
        statement = (
            """INSERT INTO failing_addresses VALUES (:source, :key, 1, :now, :now)
               ON CONFLICT DO UPDATE SET runs = runs + 1, last = :now"""
            if is_failing
            else "DELETE FROM failing_addresses WHERE source = :source AND key = :key"
        )
        self._db.execute(statement, self._at | {"key": key, "now": self._started})

    def is_seen(self, key: str) -> bool:
        query = "SELECT 1 FROM items WHERE source = ? AND key = ? AND state = 'seen'"
        return bool(self._db.execute(query, [self._at["source"], key]).fetchone())

    def seen_items(self, only_changed: bool) -> Iterator[SeenItem]:
        """With `only_changed`, those that this run changed or saw again, and those that a rule remembers."""
        rows = self._db.execute(
            """SELECT items.id, key, now.data,
                      CASE WHEN now.since_run = :run THEN
                          (SELECT data FROM versions WHERE item = items.id AND until_run IS NOT NULL
                           ORDER BY until_run DESC LIMIT 1)
                      END,
                      (SELECT json_group_object(watch, json(memory)) FROM alert_memory
                       WHERE source = :source AND key = items.key)
               FROM items JOIN versions AS now ON now.id = version
               WHERE source = :source AND state = 'seen' AND (
                   NOT :only_changed OR now.since_run = :run
                   OR items.id IN (SELECT item FROM states WHERE run = :run)
                   OR key IN (SELECT key FROM alert_memory WHERE source = :source)
               ) ORDER BY key""",
            self._at | {"only_changed": only_changed},
        )
        for item, key, data, earlier, memories in rows:
            row = from_json(data)
            yield SeenItem(item, key, row, from_json(earlier) if earlier else row, _MEMORIES.decode(memories))

    def events(self) -> Iterator[tuple[str, ItemEvent]]:
        """What this run reports of each item, with the item's key."""
        rows = self._db.execute(
            """SELECT key, data, kind, field, before FROM change_log
               WHERE run = :run AND source = (SELECT name FROM sources WHERE id = :source) ORDER BY key""",
            self._at,
        )
        for key, group in groupby(rows, lambda row: row["key"]):
            changes = list(group)
            after = from_json(changes[0]["data"] or "{}")
            old = {each["field"]: from_json(each["before"] or "null") for each in changes if each["field"]}
            yield key, ItemEvent(frozenset(each["kind"] for each in changes), after | old, after)

    def prices(self, item: int, field: str, variant: str) -> list[PastPrice]:
        rows = self._db.execute(
            """SELECT started, value, currency FROM points JOIN runs ON runs.id = run
               WHERE item = ? AND field = ? AND variant = ? ORDER BY run""",
            [item, field, variant],
        )
        return [
            PastPrice(datetime.fromisoformat(since), Money(Decimal(amount), currency))
            for since, value, currency in rows
            if is_number(amount := from_json(value))
        ]

    def recall(self, key: str, watch: str, variant: str) -> Memory:
        row = self._db.execute(
            "SELECT memory FROM alert_memory WHERE source = ? AND key = ? AND watch = ?",
            [self._at["source"], key, _memory_name(watch, variant)],
        ).fetchone()
        return msgspec.json.decode(row[0], type=Memory) if row else Memory()

    def remember(self, key: str, watch: str, variant: str, memory: Memory | None) -> None:
        place = [self._at["source"], key, _memory_name(watch, variant)]
        if memory:
            encoded = msgspec.json.encode(memory).decode()
            self._db.execute("REPLACE INTO alert_memory VALUES (?, ?, ?, ?)", [*place, encoded])
        else:
            self._db.execute("DELETE FROM alert_memory WHERE source = ? AND key = ? AND watch = ?", place)

    def forget_all_but(self, watches: Collection[str]) -> None:
        """A rule that is taken out and put back later is a new watch."""
        self._db.execute(
            """DELETE FROM alert_memory WHERE source = :source AND (
                   substr(watch, 1, instr(watch || '/', '/') - 1) NOT IN (SELECT value FROM json_each(:watches))
                   OR key NOT IN (SELECT key FROM items WHERE source = :source UNION ALL SELECT ''
                                  UNION ALL SELECT key FROM failing_addresses WHERE source = :source))""",
            self._at | {"watches": to_json(list(watches))},
        )


def _memory_name(watch: str, variant: str) -> str:
    return f"{watch}/{variant}" if variant else watch


def _outage(runs: int, first: str, last: str) -> Outage:
    return Outage(runs, datetime.fromisoformat(first), datetime.fromisoformat(last))
