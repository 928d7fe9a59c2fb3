"""What waits to be sent: alerts, gathered into a batch for each channel, and digests.

The table `digests` holds both sorts of message.
"""

from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from scrapewatch.history.database import History
from scrapewatch.model.notices import Alert, AlertBatch
from scrapewatch.model.values import digest, from_json, to_json


class WaitingDigest(NamedTuple):
    id: str
    channel: str
    days: int
    content: str
    attempts: int


class Outbox:
    def __init__(self, history: History) -> None:
        self._history = history
        self._db = history.db

    def queue(self, alert: Alert, run: int, channels: Iterable[str]) -> None:
        """Call this inside the run's transaction. Two rules that raise one alert share it."""
        self._db.execute(
            """INSERT OR IGNORE INTO alerts
                   (id, source, run, rule, key, label, url, reason, price, currency, details, advice)
               SELECT ?, id, ?, ?, ?, ?, ?, ?, ?, ?, ?, ? FROM sources WHERE name = ?""",
            [
                *(alert.id, run, alert.rule, _json_or_null(alert.key), alert.label, alert.url, alert.reason),
                *(_json_or_null(alert.price), alert.currency, _json_or_null(alert.details or None)),
                *(alert.advice, alert.source),
            ],
        )
        self._db.executemany(
            "INSERT OR IGNORE INTO deliveries (alert, channel) VALUES (?, ?)",
            [(alert.id, channel) for channel in channels],
        )

    def waiting_batches(self, channel: str) -> Iterator[AlertBatch]:
        """Oldest first. The last is made only once it is asked for, so a long outage ends in two messages."""
        waiting = (
            "SELECT id FROM digests WHERE channel = ? AND days IS NULL AND NOT acknowledged ORDER BY rowid"
        )
        for (message_id,) in self._db.execute(waiting, [channel]).fetchall():
            yield self._batch(message_id)
        if message_id := self._gather(channel):
            yield self._batch(message_id)

    def record_attempt(self, message_id: str, error: str | None) -> None:
        self._db.execute(
            "UPDATE digests SET attempts = attempts + 1, acknowledged = ?, error = ? WHERE id = ?",
            [error is None, error, message_id],
        )

    def queue_digest(self, message_id: str, channel: str, days: int, content: str) -> None:
        statement = "INSERT INTO digests (id, channel, days, content) VALUES (?, ?, ?, ?)"
        self._db.execute(statement, [message_id, channel, days, content])

    def waiting_digest(self, channel: str, days: int) -> WaitingDigest | None:
        query = "SELECT id, channel, days, content, attempts FROM digests WHERE channel = ? AND days = ?"
        row = self._db.execute(query, [channel, days]).fetchone()
        return WaitingDigest(*row) if row else None

    def finish_digest(self, digest: WaitingDigest, bookmark: str) -> None:
        """The channel has taken it, and the next one starts at the bookmark."""
        with self._history.transaction():
            # No source may have been due, and a copy that has yet to send it must not pass for as new as this.
            self._history.raise_generation()
            self._db.execute("DELETE FROM digests WHERE id = ?", [digest.id])
            self._db.execute(
                "REPLACE INTO sent_digests VALUES (?, ?, ?)", [digest.channel, digest.days, bookmark]
            )

    def bookmark(self, channel: str, days: int) -> str | None:
        query = "SELECT bookmark FROM sent_digests WHERE channel = ? AND days = ?"
        row = self._db.execute(query, [channel, days]).fetchone()
        return row[0] if row else None

    def drop_digests_but(self, wanted: Collection[tuple[str, int]]) -> None:
        """Each is named by its channel and its days."""
        query = "SELECT id, channel, days FROM digests WHERE days IS NOT NULL"
        for message_id, channel, days in self._db.execute(query).fetchall():
            if (channel, days) not in wanted:
                self._db.execute("DELETE FROM digests WHERE id = ?", [message_id])

    def _gather(self, channel: str) -> str | None:
        """Makes a batch of the alerts that are in none yet."""
        loose = "digest IS NULL AND channel = ?"
        rows = self._db.execute(f"SELECT alert FROM deliveries WHERE {loose} ORDER BY alert", [channel])
        if not (alert_ids := [alert_id for (alert_id,) in rows]):
            return None
        # By content: a receiver that drops a repeated id then never drops an alert that it has not seen.
        message_id = digest(channel, alert_ids)
        with self._history.transaction():
            self._db.execute("INSERT INTO digests (id, channel) VALUES (?, ?)", [message_id, channel])
            self._db.execute(f"UPDATE deliveries SET digest = ? WHERE {loose}", [message_id, channel])
        return message_id

    def _batch(self, message_id: str) -> AlertBatch:
        rows = self._db.execute(
            """SELECT alerts.id, sources.name AS source, started AS at, rule, label, reason, key, url, price,
                      currency, coalesce(details, '[]') AS details, advice
               FROM deliveries JOIN alerts ON alerts.id = alert
               JOIN sources ON sources.id = source JOIN runs ON runs.id = run
               WHERE digest = ? ORDER BY key IS NOT NULL, alerts.rowid""",
            [message_id],
        )
        alerts = [
            Alert(
                **dict(row) | {name: from_json(row[name] or "null") for name in ("key", "price", "details")}
            )
            for row in rows
        ]
        return AlertBatch(message_id, alerts)


def _json_or_null(value: object) -> str | None:
    return None if value is None else to_json(value)
