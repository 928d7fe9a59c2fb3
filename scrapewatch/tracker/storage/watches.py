"""Watches, and the index of targets through which a price change finds them."""

from collections.abc import Collection, Iterable, Sequence
from typing import Any, Literal, NamedTuple, get_args

from sqlalchemy import ColumnElement, Connection, bindparam, case, delete, func, or_, select, tuple_, update

from scrapewatch.tracker.rules.alerting import Watcher
from scrapewatch.tracker.storage.bulk import among_ids
from scrapewatch.tracker.storage.schema import listings, targets, watches

PAGE = 1000

Channel = Literal["email", "push"]
Scope = Literal["listing", "product"]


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
    alert_count: int
    started_after: int
    rearmed_after: int

    @property
    def channels(self) -> list[Channel]:
        return [channel for channel in get_args(Channel) if getattr(self, channel)]

    @property
    def scope(self) -> Scope:
        return "listing" if self.listing_id else "product"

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
    .where(_IN_IDS)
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


def find(connection: Connection, **values: Any) -> Watch | None:
    row = connection.execute(_SELECT.filter_by(**values).order_by(watches.c.id)).first()
    return Watch(*row) if row else None


def covering(listing_id: int) -> ColumnElement[bool]:
    """The watches of a listing and of its product, paused or not."""
    product_id = select(listings.c.product_id).where(listings.c.id == listing_id).scalar_subquery()
    return or_(watches.c.listing_id == listing_id, watches.c.product_id == product_id)


def count_of_user(connection: Connection, user_id: int) -> int:
    return connection.scalar(select(func.count()).where(watches.c.user_id == user_id)) or 0


def count_met(
    connection: Connection, product_id: int, prices: Iterable[tuple[str | None, int | None]]
) -> int:
    """The product's active watches whose target one of these prices meets. Each is a currency and an amount."""
    meets = [
        (watches.c.currency == currency) & (watches.c.target_cents >= cents)
        for currency, cents in prices
        if cents
    ]
    active = select(func.count()).where(watches.c.product_id == product_id, ~watches.c.paused)
    return (connection.scalar(active.where(or_(*meets))) or 0) if meets else 0


def change(connection: Connection, watch_id: int, **values: Any) -> None:
    connection.execute(update(watches).where(watches.c.id == watch_id).values(values))


def remove(connection: Connection, watch_id: int) -> None:
    connection.execute(delete(watches).where(watches.c.id == watch_id))


def index_watch(connection: Connection, watch_id: int) -> None:
    _index(connection, watches.c.id == watch_id)


def index_product(connection: Connection, product_id: int) -> None:
    """After a listing has joined or left it."""
    _index(connection, watches.c.product_id == product_id)


def adopt_currency(connection: Connection, listing_id: int, currency: str, decimals: int) -> None:
    """After a listing's first price, for the watches that were set before it."""
    target = watches.c.target_cents
    rescaled = case((watches.c.in_hundredths, (target * 10**decimals + 99) // 100), else_=target)
    waiting = update(watches).where(covering(listing_id), watches.c.currency.is_(None))
    connection.execute(waiting.values(currency=currency, target_cents=rescaled, in_hundredths=False))
    _index(connection, covering(listing_id))


def follow(connection: Connection, listing_id: int, product_id: int) -> None:
    """Before a listing leaves its product: the product's watches that were made on it go where it goes."""
    addresses = select(listings.c.id).where(
        or_(listings.c.id == listing_id, listings.c.same_as == listing_id)
    )
    made_on_it = update(watches).where(covering(listing_id), watches.c.made_on.in_(addresses))
    connection.execute(made_on_it.where(watches.c.product_id.is_not(None)).values(product_id=product_id))


def move(connection: Connection, listing_id: int, to: int, made_on: int | None = None) -> None:
    """One store's watches go to another listing: all of them, or those that were made on `made_on`."""
    chosen = update(watches).where(watches.c.listing_id == listing_id)
    connection.execute(
        (chosen.where(watches.c.made_on == made_on) if made_on else chosen).values(listing_id=to)
    )
    _index(connection, watches.c.listing_id == to)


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


def rearm(connection: Connection, ids: Collection[int]) -> None:
    if ids:
        rearming = update(watches).where(_IN_IDS).values(rearmed_after=watches.c.alert_count)
        connection.execute(rearming, {"ids": list(ids)})


def _index(connection: Connection, chosen: ColumnElement[bool]) -> None:
    connection.execute(delete(targets).where(targets.c.watch_id.in_(select(watches.c.id).where(chosen))))
    in_currency = or_(listings.c.currency.is_(None), listings.c.currency == watches.c.currency)
    for covers in (listings.c.id == watches.c.listing_id, listings.c.product_id == watches.c.product_id):
        rows = select(listings.c.id, watches.c.target_cents, watches.c.id).select_from(
            watches.join(listings, covers)
        )
        active = rows.where(chosen, in_currency, ~watches.c.paused, listings.c.same_as.is_(None))
        connection.execute(targets.insert().from_select(["listing_id", "target_cents", "watch_id"], active))
