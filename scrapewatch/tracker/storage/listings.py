"""Listings: one product at one store, with its current price and its place in the crawl."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from itertools import accumulate
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Connection, Select, bindparam, delete, exists, or_, select, update

from scrapewatch.tracker.rules.addresses import ListingAddress, PageAddress, names_a_variant
from scrapewatch.tracker.rules.alerting import ConfirmedOffer, Freshness, Rival
from scrapewatch.tracker.rules.identity import Identity, is_another
from scrapewatch.tracker.rules.prices import NO_VOIDS, Price, Voids
from scrapewatch.tracker.rules.schedule import PATIENCE, CrawlPlan, Priority
from scrapewatch.tracker.rules.spans import DAY
from scrapewatch.tracker.storage import points
from scrapewatch.tracker.storage.bulk import among_ids, update_by_id
from scrapewatch.tracker.storage.database import upsert
from scrapewatch.tracker.storage.schema import WATCHED, listings, products, stores, voids, watches


class Listing(NamedTuple):
    id: int
    url: str
    store: str
    product_id: int
    pinned: bool
    """The operator has said which product it belongs to."""
    split_from: int | None
    """The product that the operator took it out of."""
    same_as: int | None
    """The older listing of the same page, which stands for this one."""
    place: PageAddress
    identity: Identity
    price: Price
    plan: CrawlPlan
    voids: Voids = NO_VOIDS

    @property
    def name(self) -> str:
        return self.identity.title or self.url

    @property
    def price_cents(self) -> int | None:
        """That of its latest point that is not void."""
        return self.voids.believed_cents(self.price)

    @property
    def is_void(self) -> bool:
        """Its page still gives a price that was found wrong."""
        return self.price.changed_at in self.voids.times

    @property
    def is_sold_out(self) -> bool:
        """Its page says so, or has been gone for a day. A shorter absence may be a fault."""
        is_gone = self.plan.rejected and (self.plan.failed_at or 0) - (self.plan.fetched_at or 0) >= DAY
        return is_gone or self.price.in_stock is False

    @property
    def offer(self) -> ConfirmedOffer | None:
        """A page that has gone offers nothing, whatever it last said."""
        price = self.price
        cents, at, confirmed_by = price.settled_cents, price.settled_at, price.confirmed_by
        if self.plan.rejected or self.is_void or at in self.voids.times:
            return None
        if not (price.settled_in_stock and cents and at and confirmed_by):
            return None
        return ConfirmedOffer(cents, at, self.id, confirmed_by, max(at, price.restocked_at or 0))

    def is_other_than(self, found: Identity, *, redirected: bool = False) -> bool:
        return is_another(found, self.identity, is_variant=names_a_variant(self.url), redirected=redirected)

    def freshness(self, now: float) -> Freshness:
        if self.price.is_fresh(now):
            return "fresh"
        return "due" if self._can_be_awaited(now) else "unknown"

    def as_rival(self, now: float) -> Rival | None:
        if not self._can_be_awaited(now):
            return None
        unconfirmed = self.price.held_cents if self.is_void else self.price.unconfirmed_cents
        return Rival(self.id, self.price.checked_at or 0, unconfirmed)

    def _can_be_awaited(self, now: float) -> bool:
        return not self.plan.failures and now < (self.plan.awaited_since or now) + PATIENCE


_PARTS = (PageAddress, Identity, Price, CrawlPlan)
_OWN = Listing._fields[: Listing._fields.index("place")]
_PLACE_FROM, _IDENTITY_FROM, _PRICE_FROM, _PLAN_FROM, _ = accumulate(
    (len(part._fields) for part in _PARTS), initial=len(_OWN)
)
_STATE = Price._fields + CrawlPlan._fields
_SELECT = select(
    *(listings.c[name] for name in (*_OWN, *PageAddress._fields, *Identity._fields, *_STATE)),
    exists().where(voids.c.listing_id == listings.c.id).label("has_voids"),
)
_BY_IDS = _SELECT.where(among_ids(listings.c.id)).order_by(listings.c.id)
_OF_PRODUCTS = _SELECT.where(among_ids(listings.c.product_id), listings.c.same_as.is_(None)).order_by(
    listings.c.id
)
_LOCK = _BY_IDS.with_for_update(key_share=True)
_SAVE = update(listings).where(listings.c.id == bindparam("listing_id"))
_LONGEST_DUE = (
    _SELECT.where(listings.c.store == bindparam("store"), listings.c.next_check_at <= bindparam("now"))
    .order_by(listings.c.next_check_at)
    .limit(1)
)
_DUE = _LONGEST_DUE.where(listings.c.priority == bindparam("priority"))
_DUE_WATCHED = _LONGEST_DUE.where(WATCHED)


def get(connection: Connection, listing_id: int) -> Listing | None:
    return next(iter(many(connection, [listing_id])), None)


def many(connection: Connection, ids: Collection[int]) -> list[Listing]:
    return _listings(connection, _BY_IDS, ids=list(ids))


def lock(connection: Connection, ids: Collection[int]) -> list[Listing]:
    """For `save`. Rows are locked in the order of their ids, so that two batches cannot deadlock."""
    return _listings(connection, _LOCK, ids=list(ids))


def by_key(connection: Connection, key: str) -> Listing | None:
    return next(iter(where(connection, listings.c.key == key)), None)


def of_products(connection: Connection, product_ids: Collection[int]) -> list[Listing]:
    return _listings(connection, _OF_PRODUCTS, ids=list(product_ids))


def at_page(connection: Connection, page_key: str | None) -> list[Listing]:
    return where(connection, listings.c.page_key == page_key, listings.c.same_as.is_(None))


def last_good(connection: Connection, store: str) -> list[Listing]:
    """One whose latest check succeeded, if the store has any."""
    good = listings.c.store == store, listings.c.failures == 0, listings.c.fetched_at.is_not(None)
    return _listings(connection, _SELECT.where(*good).limit(1))


def where(
    connection: Connection, *conditions: ColumnElement[bool], limit: int | None = None
) -> list[Listing]:
    return _listings(connection, _SELECT.where(*conditions).order_by(listings.c.id).limit(limit))


def most_urgent(connection: Connection, store: str, now: float) -> Listing | None:
    for priority in Priority:
        if due := _listings(connection, _DUE, store=store, priority=int(priority), now=now):
            return due[0]
    return None


def longest_due_watched(connection: Connection, store: str, now: float) -> Listing | None:
    return next(iter(_listings(connection, _DUE_WATCHED, store=store, now=now)), None)


def unconfirmed_since(connection: Connection, moment: float, limit: int) -> list[int]:
    waiting = select(listings.c.id).where(listings.c.unconfirmed_since <= moment)
    unchallenged = waiting.where(listings.c.held_at.is_(None), ~listings.c.rejected)
    return list(connection.scalars(unchallenged.limit(limit)))


def due_for_review(connection: Connection, now: float, limit: int) -> list[int]:
    return list(connection.scalars(select(listings.c.id).where(listings.c.match_after <= now).limit(limit)))


def add(connection: Connection, addresses: Sequence[ListingAddress], priority: Priority, now: float) -> None:
    """Each new listing starts as a product of its own."""
    fresh = {address.key: address for address in addresses}
    for key in connection.scalars(select(listings.c.key).where(listings.c.key.in_(fresh))).all():
        del fresh[key]
    if not fresh:
        return
    names = [{"name": name} for name in sorted({address.store for address in fresh.values()})]
    connection.execute(upsert(connection, stores).on_conflict_do_nothing(), names)
    product_ids = connection.scalars(
        products.insert().returning(products.c.id), [{"merged_into": None}] * len(fresh)
    )
    shared = {"created_at": now, "next_check_at": now, "priority": int(priority)}
    rows = [
        address._asdict() | shared | {"product_id": product_id}
        for address, product_id in zip(fresh.values(), sorted(product_ids), strict=True)
    ]
    connection.execute(upsert(connection, listings).on_conflict_do_nothing(), rows)


def save(connection: Connection, pairs: Iterable[tuple[Listing, Listing]]) -> None:
    """Each listing before and after. Only what differs in price and plan is written, mostly three columns."""
    by_columns: dict[tuple[str, ...], dict[int, dict[str, Any]]] = defaultdict(dict)
    for before, after in pairs:
        cells = zip(_STATE, before.price + before.plan, after.price + after.plan, strict=True)
        if row := {name: new for name, old, new in cells if new != old}:
            by_columns[tuple(row)][after.id] = row
    for rows in by_columns.values():
        update_by_id(connection, listings, rows)


def save_plans(connection: Connection, changed: Sequence[Listing]) -> None:
    if changed:
        connection.execute(_SAVE, [_plan_row(listing) for listing in changed])


def change(connection: Connection, listing_id: int, **values: Any) -> None:
    connection.execute(_SAVE, {"listing_id": listing_id, **values})


def release_key(connection: Connection, listing_id: int) -> None:
    """Its address is to lead to another listing. No address has a key with a `#`."""
    change(connection, listing_id, key=f"#{listing_id}")


def mark_duplicate(connection: Connection, listing_id: int, of: int) -> None:
    with_its_own = or_(listings.c.id == listing_id, listings.c.same_as == listing_id)
    connection.execute(update(listings).where(with_its_own).values(same_as=of, settled_in_stock=False))


def forget_hopeless(connection: Connection, before: float) -> None:
    """Addresses that never showed a product, and that nobody watches."""
    connection.execute(
        delete(listings).where(
            listings.c.checked_at.is_(None),
            listings.c.rejected,
            listings.c.created_at < before,
            ~exists().where(watches.c.listing_id == listings.c.id),
            ~exists().where(watches.c.product_id == listings.c.product_id),
        )
    )


def _plan_row(listing: Listing) -> dict[str, Any]:
    return listing.plan._asdict() | {"listing_id": listing.id, "priority": int(listing.plan.priority)}


def _listings(connection: Connection, query: Select[Any], **parameters: object) -> list[Listing]:
    return [_listing(connection, tuple(row)) for row in connection.execute(query, parameters).all()]


def _listing(connection: Connection, row: tuple[Any, ...]) -> Listing:
    parts = (
        PageAddress._make(row[_PLACE_FROM:_IDENTITY_FROM]),
        Identity._make(row[_IDENTITY_FROM:_PRICE_FROM]),
        Price._make(row[_PRICE_FROM:_PLAN_FROM]),
        CrawlPlan._make(row[_PLAN_FROM:-1]),
        points.voids_of(connection, row[0]) if row[-1] else NO_VOIDS,
    )
    return Listing._make(row[:_PLACE_FROM] + parts)
