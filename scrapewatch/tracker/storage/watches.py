"""Watches, and the index of targets through which a price change finds them."""

from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Connection, bindparam, delete, exists, func, or_, select, tuple_, update

from scrapewatch.tracker.rules.alerting import Watcher
from scrapewatch.tracker.storage.bulk import among_ids
from scrapewatch.tracker.storage.schema import alerts, listings, targets, watches

PAGE = 1000
AFRESH = {"armed": True, "alerted_cents": None, "alerted_at": None}


class Watch(NamedTuple):
    id: int
    user_id: int
    listing_id: int | None
    product_id: int | None
    target_cents: int
    currency: str | None
    """Unknown until the first fetch, unless the user named it."""
    email: bool
    push: bool
    paused: bool
    created_at: float
    set_at: float
    armed: bool
    alerted_cents: int | None
    alerted_at: float | None

    @property
    def watcher(self) -> Watcher:
        return Watcher._make(getattr(self, name) for name in Watcher._fields)


_SELECT = select(*(watches.c[name] for name in Watch._fields))
_AFTER = tuple_(targets.c.target_cents, targets.c.watch_id) > tuple_(
    bindparam("after_cents", type_=targets.c.target_cents.type),
    bindparam("after_id", type_=targets.c.watch_id.type),
)
RANGE_PAGE = (
    select(targets.c.target_cents, targets.c.watch_id)
    .where(targets.c.listing_id == bindparam("listing_id"), _AFTER)
    .order_by(targets.c.target_cents, targets.c.watch_id)
    .limit(PAGE)
)
_IN_IDS = among_ids(watches.c.id)
_LOCK_WATCHERS = (
    select(*(watches.c[name] for name in Watcher._fields))
    .where(_IN_IDS, ~watches.c.paused)
    .order_by(watches.c.id)
    .with_for_update(key_share=True)
)


def add(connection: Connection, **values: Any) -> int:
    watch_id: int = connection.execute(watches.insert().returning(watches.c.id), values).scalar_one()
    return watch_id


def get(connection: Connection, watch_id: int) -> Watch | None:
    row = connection.execute(_SELECT.where(watches.c.id == watch_id)).first()
    return Watch(*row) if row else None


def of_user(connection: Connection, user_id: int, after_id: int = 0, limit: int | None = None) -> list[Watch]:
    query = _SELECT.where(watches.c.user_id == user_id, watches.c.id > after_id).order_by(watches.c.id)
    return [Watch(*row) for row in connection.execute(query.limit(limit))]


def count_of_user(connection: Connection, user_id: int) -> int:
    return connection.scalar(select(func.count()).where(watches.c.user_id == user_id)) or 0


def change(connection: Connection, watch_id: int, **values: Any) -> None:
    connection.execute(update(watches).where(watches.c.id == watch_id).values(values))


def remove(connection: Connection, watch_id: int) -> None:
    connection.execute(delete(watches).where(watches.c.id == watch_id))


def index_watch(connection: Connection, watch_id: int) -> None:
    _index(connection, watches.c.id == watch_id)


def index_product(connection: Connection, product_id: int) -> None:
    """After a listing has joined or left it."""
    _index(connection, watches.c.product_id == product_id)


def adopt_currency(connection: Connection, listing_id: int, product_id: int, currency: str) -> None:
    """After a listing's first price, for the watches that were set before it."""
    for scope in (watches.c.listing_id == listing_id, watches.c.product_id == product_id):
        connection.execute(
            update(watches).where(scope, watches.c.currency.is_(None)).values(currency=currency)
        )
        _index(connection, scope)


def in_range(connection: Connection, listing_id: int, lowest_target: int) -> set[int]:
    """The ids of a listing's watches from that target up, read from the index alone, a page at a time."""
    ids: set[int] = set()
    after_cents, after_id = lowest_target, 0
    while True:
        place = {"listing_id": listing_id, "after_cents": after_cents, "after_id": after_id}
        page = connection.execute(RANGE_PAGE, place).all()
        ids.update(watch_id for _, watch_id in page)
        if len(page) < PAGE:
            return ids
        after_cents, after_id = page[-1]


def lock_watchers(connection: Connection, ids: Sequence[int]) -> list[Watcher]:
    return list(map(Watcher._make, connection.execute(_LOCK_WATCHERS, {"ids": ids}).all()))


def disarm(connection: Connection, ids: Collection[int], price_cents: int, now: float) -> None:
    fired = update(watches).where(_IN_IDS).values(armed=False, alerted_cents=price_cents, alerted_at=now)
    connection.execute(fired, {"ids": list(ids)})


def rearm(connection: Connection, ids: Collection[int]) -> None:
    if ids:
        connection.execute(update(watches).where(_IN_IDS).values(armed=True), {"ids": list(ids)})


def forget_alerts_for(connection: Connection, listing_id: int, changed_at: float) -> None:
    """A watch whose last alert was for a wrong price must not be damped by it."""
    covering = select(targets.c.watch_id).where(targets.c.listing_id == listing_id)
    its_last = exists().where(
        alerts.c.watch_id == watches.c.id,
        alerts.c.listing_id == listing_id,
        alerts.c.changed_at == changed_at,
        alerts.c.fired_at == watches.c.alerted_at,
    )
    connection.execute(update(watches).where(watches.c.id.in_(covering), its_last).values(AFRESH))


def _index(connection: Connection, chosen: ColumnElement[bool]) -> None:
    connection.execute(delete(targets).where(targets.c.watch_id.in_(select(watches.c.id).where(chosen))))
    in_currency = or_(listings.c.currency.is_(None), listings.c.currency == watches.c.currency)
    for covers in (listings.c.id == watches.c.listing_id, listings.c.product_id == watches.c.product_id):
        rows = select(listings.c.id, watches.c.target_cents, watches.c.id).select_from(
            watches.join(listings, covers)
        )
        active = rows.where(chosen, in_currency, ~watches.c.paused)
        connection.execute(targets.insert().from_select(["listing_id", "target_cents", "watch_id"], active))
