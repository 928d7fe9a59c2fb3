"""Alerts, one for each watch and change, and the receipts of their deliveries."""

from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy import BigInteger, ColumnElement, Connection, Double, Table, literal, select

from scrapewatch.tracker.rules.alerting import Cause, Offer, alert_id
from scrapewatch.tracker.rules.prices import Confirmation
from scrapewatch.tracker.storage.bulk import among_ids
from scrapewatch.tracker.storage.database import upsert
from scrapewatch.tracker.storage.schema import alerts, receipts, watches


class Alert(NamedTuple):
    watch_id: int
    listing_id: int
    changed_at: float
    price_cents: int
    target_cents: int
    previous_cents: int | None
    """The price at the watch's alert before this one."""
    cause: Cause
    confirmed_by: Confirmation
    fired_at: float

    @property
    def id(self) -> str:
        return alert_id(self.watch_id, self.listing_id, self.changed_at)


class Receipt(NamedTuple):
    destination: str
    at: float
    failure: str | None

    @property
    def channel(self) -> str:
        return self.destination.partition(" ")[0]


def fire(
    connection: Connection, watch_ids: Sequence[int], offer: Offer, cause: Cause, now: float
) -> list[int]:
    """Call this before the watches are disarmed. Returns those that had no alert for this change yet."""
    rows = select(
        watches.c.id,
        literal(offer.listing_id, BigInteger),
        literal(offer.changed_at, Double),
        literal(offer.price_cents, BigInteger),
        watches.c.target_cents,
        watches.c.alerted_cents,
        literal(cause),
        literal(offer.confirmed_by),
        literal(now, Double),
    ).where(among_ids(watches.c.id))
    insert = upsert(connection, alerts).from_select(Alert._fields, rows).on_conflict_do_nothing()
    return list(connection.scalars(insert.returning(alerts.c.watch_id), {"ids": watch_ids}).all())


def get(connection: Connection, watch_id: int, listing_id: int, changed_at: float) -> Alert | None:
    row = connection.execute(select(alerts).where(*_is(alerts, watch_id, listing_id, changed_at))).first()
    return Alert(*row) if row else None


def of_watch(connection: Connection, watch_id: int, limit: int) -> list[Alert]:
    newest = select(alerts).where(alerts.c.watch_id == watch_id).order_by(alerts.c.fired_at.desc())
    return [Alert(*row) for row in connection.execute(newest.limit(limit))]


def receipts_of(connection: Connection, alert: Alert) -> list[Receipt]:
    query = select(receipts.c.destination, receipts.c.at, receipts.c.failure).order_by(receipts.c.at)
    return [Receipt(*row) for row in connection.execute(query.where(*_is(receipts, *alert[:3])))]


def add_receipt(connection: Connection, alert: Alert, receipt: Receipt) -> None:
    """Does nothing if the watch has been deleted since the alert was sent."""
    rest = (
        literal(receipt.destination),
        literal(receipt.at, Double),
        literal(receipt.failure, receipts.c.failure.type),
    )
    row = select(*alerts.primary_key, *rest).where(*_is(alerts, *alert[:3]))
    connection.execute(
        upsert(connection, receipts).from_select(receipts.c.keys(), row).on_conflict_do_nothing()
    )


def _is(table: Table, watch_id: int, listing_id: int, changed_at: float) -> list[ColumnElement[bool]]:
    return [table.c.watch_id == watch_id, table.c.listing_id == listing_id, table.c.changed_at == changed_at]
