"""Each watch's numbered alerts, and the receipts of their deliveries."""

import secrets
from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import NamedTuple

from sqlalchemy import (
    ColumnElement,
    Connection,
    Double,
    Table,
    Text,
    bindparam,
    case,
    cast,
    delete,
    func,
    literal,
    select,
    update,
)

from scrapewatch.tracker.rules.alerting import NewAlert, WatchAlert, Withdrawal
from scrapewatch.tracker.storage.bulk import among_ids
from scrapewatch.tracker.storage.database import upsert
from scrapewatch.tracker.storage.points import is_void
from scrapewatch.tracker.storage.schema import alerts, listings, receipts, watches
from scrapewatch.tracker.storage.watches import covering

_REMEMBERED = 8
"""How many of a watch's alerts the rule is given."""

# An alert is wrong for just as long as its point is void.
_WITHDRAWN = case(
    (is_void(alerts.c.listing_id, alerts.c.changed_at), "wrong_price"), else_=alerts.c.withdrawn
)
_SELECT = select(
    *(_WITHDRAWN.label(name) if name == "withdrawn" else alerts.c[name] for name in WatchAlert._fields)
)
_age = func.row_number().over(partition_by=alerts.c.watch_id, order_by=alerts.c.number.desc())
_standing = (
    _SELECT.add_columns(_age.label("age"))
    .where(among_ids(alerts.c.watch_id), _WITHDRAWN.is_(None))
    .subquery()
)
_STANDING = (
    select(*(_standing.c[name] for name in WatchAlert._fields))
    .where(_standing.c.age <= _REMEMBERED)
    .order_by(_standing.c.age)
)
_SAID = (
    "number",
    "listing_id",
    "changed_at",
    "price_cents",
    "previous_cents",
    "cause",
    "confirmed_by",
    "fired_at",
)
_said = (bindparam(f"new_{name}", type_=alerts.c[name].type) for name in _SAID)
_id = cast(watches.c.id, Text) + bindparam("id_ending", type_=Text)
_ADD = alerts.insert().from_select(
    ["id", "watch_id", "target_cents", *_SAID],
    select(_id, watches.c.id, watches.c.target_cents, *_said).where(among_ids(watches.c.id)),
)
_COUNT = update(watches).where(among_ids(watches.c.id)).values(alert_count=bindparam("number"))


class Receipt(NamedTuple):
    destination: str
    at: float
    failure: str | None

    @property
    def channel(self) -> str:
        return self.destination.partition(" ")[0]


def add(connection: Connection, watch_ids: Sequence[int], number: int, news: NewAlert, now: float) -> None:
    said = news.offer._asdict() | news._asdict() | {"number": number, "fired_at": now}
    # The whole id is also a push's Topic, which may have 32 characters.
    shared = {"ids": watch_ids, "id_ending": f"-{secrets.token_hex(7)}"}
    connection.execute(_ADD, shared | {f"new_{name}": said[name] for name in _SAID})
    connection.execute(_COUNT, {"ids": watch_ids, "number": number})


def standing(connection: Connection, watch_ids: Collection[int]) -> dict[int, list[WatchAlert]]:
    """Each watch's latest alerts that are not withdrawn, newest first."""
    found = defaultdict(list)
    for alert in map(WatchAlert._make, connection.execute(_STANDING, {"ids": watch_ids}).all()):
        found[alert.watch_id].append(alert)
    return dict(found)


def get(connection: Connection, watch_id: int, number: int) -> WatchAlert | None:
    row = connection.execute(_SELECT.where(alerts.c.watch_id == watch_id, alerts.c.number == number)).first()
    return WatchAlert(*row) if row else None


def of_watch(connection: Connection, watch_id: int, limit: int) -> list[WatchAlert]:
    newest = _SELECT.where(alerts.c.watch_id == watch_id).order_by(alerts.c.number.desc())
    return [WatchAlert(*row) for row in connection.execute(newest.limit(limit))]


def of_twin_watches(connection: Connection, alert: WatchAlert, channel: str) -> list[WatchAlert]:
    """The latest alerts of the user's other watches that tell of the same offer, whatever their targets.

    One from before this watch was set, or before the listing came back into stock, is old news.
    """
    restocked_at = select(listings.c.restocked_at).where(listings.c.id == alert.listing_id).scalar_subquery()
    own, twin = watches.alias(), watches.alias()
    same = (
        _SELECT.join(twin, (twin.c.id == alerts.c.watch_id) & (twin.c.alert_count == alerts.c.number))
        .join(own, own.c.user_id == twin.c.user_id)
        .where(own.c.id == alert.watch_id, twin.c.id != own.c.id, twin.c[channel])
        .where(alerts.c.fired_at >= own.c.set_at, alerts.c.fired_at >= func.coalesce(restocked_at, 0))
        .where(alerts.c.listing_id == alert.listing_id, alerts.c.changed_at == alert.changed_at)
    )
    return [WatchAlert(*row) for row in connection.execute(same.where(alerts.c.withdrawn.is_(None)))]


def withdraw(connection: Connection, watch_ids: Sequence[int], number: int, why: Withdrawal) -> None:
    chosen = update(alerts).where(among_ids(alerts.c.watch_id), alerts.c.number == number)
    connection.execute(chosen.values(withdrawn=why), {"ids": watch_ids})


def reinstate(connection: Connection, listing_id: int) -> None:
    """After a split is undone: what was sent counts as told again."""
    split_off = *_naming(listing_id), alerts.c.sent, alerts.c.withdrawn == "other_product"
    connection.execute(update(alerts).where(*split_off).values(withdrawn=None))


def relist(connection: Connection, listing_id: int, into: int) -> None:
    """The voids stay behind, so an alert that is wrong is marked for good."""
    named = update(alerts).where(*_naming(listing_id))
    connection.execute(named.values(listing_id=into, withdrawn=_WITHDRAWN))


def mark_sent(connection: Connection, alert: WatchAlert) -> None:
    """One that was withdrawn while it was on the wire has been told all the same."""
    connection.execute(update(alerts).where(*_is(alerts, alert)).values(sent=True, withdrawn=None))


def forget_failures(connection: Connection, alert: WatchAlert, channel: str) -> bool:
    """Returns whether the channel had given the alert up."""
    failed = receipts.c.destination.startswith(channel), receipts.c.failure.is_not(None)
    return bool(connection.execute(delete(receipts).where(*_is(receipts, alert), *failed)).rowcount)


def receipts_of(connection: Connection, alert: WatchAlert) -> list[Receipt]:
    query = select(receipts.c.destination, receipts.c.at, receipts.c.failure).order_by(receipts.c.at)
    return [Receipt(*row) for row in connection.execute(query.where(*_is(receipts, alert)))]


def add_receipt(connection: Connection, alert: WatchAlert, receipt: Receipt) -> None:
    """Does nothing if the watch has been deleted since the alert was sent."""
    rest = (
        literal(receipt.destination),
        literal(receipt.at, Double),
        literal(receipt.failure, receipts.c.failure.type),
    )
    row = select(*alerts.primary_key, *rest).where(*_is(alerts, alert))
    connection.execute(
        upsert(connection, receipts).from_select(receipts.c.keys(), row).on_conflict_do_nothing()
    )


def _naming(listing_id: int) -> list[ColumnElement[bool]]:
    return [
        alerts.c.watch_id.in_(select(watches.c.id).where(covering(listing_id))),
        alerts.c.listing_id == listing_id,
    ]


def _is(table: Table, alert: WatchAlert) -> list[ColumnElement[bool]]:
    return [table.c.watch_id == alert.watch_id, table.c.number == alert.number]
