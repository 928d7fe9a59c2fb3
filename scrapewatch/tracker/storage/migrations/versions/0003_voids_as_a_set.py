"""Voids become a set beside the points, alerts store their ids, and only what reached someone counts as sent."""

import json
from datetime import UTC, datetime, timedelta
from typing import Any

from alembic import op
from sqlalchemy import BigInteger, Column, Connection, Double, Integer, Text, inspect, text

from scrapewatch.model.values import digest

revision = "0003"
down_revision = "0002"

Id = BigInteger().with_variant(Integer, "sqlite")

_DAY = 86400
_BATCH = 5000
_LATEST_IS_VOID = """
    SELECT l.id, l.price_cents, l.checked_at, p.at, p.price_cents AS void_cents,
        l.void_cents IS NULL AND l.price_cents IS NOT NULL AND l.checked_at > p.at
            AND (l.settled_in_stock OR l.unconfirmed_since IS NOT NULL OR NOT l.in_stock) AS has_ended
    FROM points p JOIN listings l ON l.id = p.listing_id
    WHERE p.void AND p.at = (SELECT max(at) FROM points WHERE listing_id = l.id)"""
_STILL_SHOWN = "UPDATE listings SET price_cents = :void_cents, changed_at = :at WHERE id = :id"
_ENDED = (
    "INSERT INTO points (listing_id, at, price_cents, source) VALUES (:id, :checked_at, :price_cents, 'page')",
    """INSERT INTO days
        (listing_id, day, open_at, open_cents, min_at, min_cents, max_at, max_cents, close_at, close_cents)
    VALUES (:id, :day, :checked_at, :price_cents, :checked_at, :price_cents, :checked_at, :price_cents,
        :checked_at, :price_cents) ON CONFLICT DO NOTHING""",
    "UPDATE listings SET changed_at = :checked_at WHERE id = :id",
)
_OWN_RECEIPTS = "SELECT 1 FROM receipts r WHERE r.watch_id = alerts.watch_id AND r.number = alerts.number"
_REACHED_NOBODY = f"""sent AND NOT EXISTS (
    {_OWN_RECEIPTS} AND (failure IS NULL OR failure = 'another of your watches sent the same alert'))"""
_ALERTS = (
    # That a sent alert was wrong now follows from the voids.
    """UPDATE alerts SET withdrawn = NULL WHERE sent AND withdrawn = 'wrong_price'
        AND (listing_id, changed_at) IN (SELECT listing_id, at FROM voids)""",
    # These have no job, and their users can be reached by now. A review makes a new one where it still holds.
    f"""UPDATE alerts SET withdrawn = 'replaced' WHERE {_REACHED_NOBODY} AND withdrawn IS NULL AND number > 0
        AND watch_id IN (SELECT w.id FROM watches w JOIN users u ON u.id = w.user_id
            WHERE (w.email AND NOT u.unsubscribed) OR (w.push AND u.id IN (SELECT user_id FROM push_subscriptions)))""",
    f"UPDATE alerts SET sent = false WHERE {_REACHED_NOBODY}",
    # Of the first schema's alerts, only each watch's latest keeps its job.
    "UPDATE alerts SET withdrawn = 'replaced' WHERE NOT sent AND withdrawn IS NULL AND number < 0",
    # Selling out now rearms a watch.
    """UPDATE watches SET rearmed_after = alert_count WHERE id IN (
        SELECT t.watch_id FROM targets t JOIN listings l ON l.id = t.listing_id GROUP BY t.watch_id
        HAVING count(CASE WHEN NOT l.in_stock THEN 1 END) > 0
            AND count(CASE WHEN l.settled_in_stock AND l.settled_cents <= t.target_cents THEN 1 END) = 0)""",
    # Their watches are reviewed as soon as a worker runs.
    """UPDATE listings SET match_after = 1 WHERE id IN (SELECT listing_id FROM targets
        WHERE watch_id IN (SELECT watch_id FROM alerts WHERE NOT sent AND withdrawn = 'replaced'))""",
)


def upgrade() -> None:
    connection = op.get_bind()
    _move_voids(connection)
    _store_alert_ids(connection)
    for statement in _ALERTS:
        op.execute(statement)
    _rewrite_jobs(connection)


def _move_voids(connection: Connection) -> None:
    """A listing's row comes to hold its latest point, void or not.

    A return to the price before a void point was not charted. It gets its point now, at the last check.
    """
    op.create_table(
        "voids",
        Column("listing_id", Id, primary_key=True),
        Column("at", Double, primary_key=True),
        sqlite_with_rowid=False,
    )
    op.execute("INSERT INTO voids SELECT listing_id, at FROM points WHERE void")
    for row in connection.execute(text(_LATEST_IS_VOID)).all():
        if not row.has_ended:
            connection.execute(text(_STILL_SHOWN), row._asdict())
            continue
        _ensure_partition(connection, row.checked_at)
        for statement in _ENDED:
            connection.execute(text(statement), row._asdict() | {"day": int(row.checked_at // _DAY)})
    op.execute("ALTER TABLE points DROP COLUMN void")
    op.execute("ALTER TABLE listings DROP COLUMN void_cents")


def _ensure_partition(connection: Connection, at: float) -> None:
    if connection.dialect.name == "postgresql":
        day = datetime.fromtimestamp(at, UTC)
        start = datetime(day.year, day.month, 1, tzinfo=UTC)
        end = (start + timedelta(days=32)).replace(day=1)
        op.execute(
            f"CREATE TABLE IF NOT EXISTS points_{start:%Y_%m} PARTITION OF points "
            f"FOR VALUES FROM ({start.timestamp()}) TO ({end.timestamp()})"
        )


def _store_alert_ids(connection: Connection) -> None:
    """Each keeps the id that mailboxes know it by. The first schema's alerts count up to 0."""
    op.add_column("alerts", Column("id", Text))
    following = text(
        f"""SELECT watch_id, number, listing_id, changed_at FROM alerts
        WHERE (watch_id, number) > (:watch_id, :number) ORDER BY watch_id, number LIMIT {_BATCH}"""
    )
    naming = text("UPDATE alerts SET id = :id WHERE watch_id = :watch_id AND number = :number")
    last = {"watch_id": 0, "number": 0}
    while rows := connection.execute(following, last).all():
        named = []
        for watch_id, number, listing_id, changed_at in rows:
            last = {"watch_id": watch_id, "number": number}
            numbered = [number] if number > 0 else []
            named.append(last | {"id": digest("alert", watch_id, listing_id, changed_at, *numbered)})
        connection.execute(naming, named)


def _rewrite_jobs(connection: Connection) -> None:
    schema = "dbos" if connection.dialect.name == "postgresql" else "main"
    if not inspect(connection).has_table("workflow_input", schema):
        return
    jobs = f"""SELECT workflow_uuid, inputs FROM {schema}.workflow_input
        WHERE inputs LIKE '%"changed_at"%' OR inputs LIKE '%"settlements"%'"""
    for job_id, inputs in connection.execute(text(jobs)).all():
        job = json.loads(inputs)
        name, arguments, *rest = job["positionalArgs"]
        if name == "match":
            ranges = [(listing_id, lowest) for listing_id, _, lowest in arguments["settlements"]]
            job["positionalArgs"] = ["review", {"ranges": ranges}, *rest]
        elif name in ("email", "push"):
            job["positionalArgs"] = [name, _numbered(connection, arguments), *rest]
        connection.execute(
            text(f"UPDATE {schema}.workflow_input SET inputs = :inputs WHERE workflow_uuid = :id"),
            {"inputs": json.dumps(job), "id": job_id},
        )


def _numbered(connection: Connection, arguments: dict[str, Any]) -> dict[str, Any]:
    """A delivery names its alerts by number alone. The first schema's named them by their change of price."""
    kept = {name: value for name, value in arguments.items() if name in ("number", "watch_ids", "failures")}
    if kept.get("number") is None:
        latest = text("SELECT 1 FROM alerts WHERE watch_id = :id AND number = 0 AND changed_at = :at")
        at = arguments["changed_at"]
        kept["watch_ids"] = [
            each for each in kept["watch_ids"] if connection.scalar(latest, {"id": each, "at": at})
        ]
        kept["number"] = 0
    return kept
