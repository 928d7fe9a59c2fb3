"""A user's watches: setting, changing and reading them."""

from collections.abc import Collection
from typing import Literal, NamedTuple

from sqlalchemy import Connection

from scrapewatch.tracker.actions import planning
from scrapewatch.tracker.actions.alerting import Matcher
from scrapewatch.tracker.actions.catalogue import PRODUCTS, existing
from scrapewatch.tracker.context import Tracker
from scrapewatch.tracker.errors import NotFoundError, RefusedError
from scrapewatch.tracker.rules.alerting import cheapest
from scrapewatch.tracker.rules.prices import HIGHEST_PRICE, is_currency
from scrapewatch.tracker.storage import alerts, listings, products, watches
from scrapewatch.tracker.storage.accounts import User
from scrapewatch.tracker.storage.alerts import Alert, Receipt
from scrapewatch.tracker.storage.database import take_turns
from scrapewatch.tracker.storage.listings import Listing
from scrapewatch.tracker.storage.watches import Watch

Channel = Literal["email", "push"]
Scope = Literal["listing", "product"]

_MOST_ALERTS = 100


class Watched(NamedTuple):
    watch: Watch
    listings: list[Listing]
    """Those that it covers."""

    @property
    def name(self) -> str:
        return self.best.name if self.best else f"Nothing on offer in {self.watch.currency}"

    @property
    def listing_ids(self) -> list[int]:
        return [listing.id for listing in self.listings]

    @property
    def best(self) -> Listing | None:
        """The cheapest that can be bought, if any can."""
        return min(self.listings, key=by_offer, default=None)


class Fired(NamedTuple):
    alert: Alert
    listing: Listing
    receipts: list[Receipt]


def by_offer(listing: Listing) -> tuple[bool, float]:
    price = listing.price
    return price.in_stock is False or listing.plan.rejected, price.price_cents or float("inf")


def create(
    tracker: Tracker,
    user: User,
    subject: tuple[Scope, int],
    target_cents: int,
    channels: Collection[Channel],
    currency: str | None = None,
) -> Watched:
    now, most = tracker.now(), tracker.settings.options.limits.watches
    with tracker.database.write() as connection:
        if watches.count_of_user(connection, user.id) >= most:
            raise RefusedError(f"an account can have {most:,} watches; delete one first")
        found = _lock_subject(connection, *subject)
        scope = (
            {"listing_id": found[0].id} if subject[0] == "listing" else {"product_id": found[0].product_id}
        )
        values = _target(target_cents, now) | _channels(channels) | {"currency": _currency(found, currency)}
        watch_id = watches.add(connection, user_id=user.id, created_at=now, **scope, **values)
        return _start(tracker, connection, user, watch_id)


def change(
    tracker: Tracker,
    user: User,
    watch_id: int,
    target_cents: int | None = None,
    channels: Collection[Channel] | None = None,
    paused: bool | None = None,
) -> Watched:
    """A new target, or waking a paused watch, starts it afresh."""
    with tracker.database.write() as connection:
        watch = _own(connection, user, watch_id)
        _lock_subject(connection, *_subject(watch))
        values: dict[str, object] = {"paused": watch.paused if paused is None else paused}
        if channels is not None:
            values |= _channels(channels)
        if target_cents not in (None, watch.target_cents) or (watch.paused and paused is False):
            values |= _target(watch.target_cents if target_cents is None else target_cents, tracker.now())
        watches.change(connection, watch_id, **values)
        return _start(tracker, connection, user, watch_id)


def delete(tracker: Tracker, user: User, watch_id: int) -> None:
    with tracker.database.write() as connection:
        watches.remove(connection, _own(connection, user, watch_id).id)


def get(tracker: Tracker, user: User, watch_id: int) -> Watched:
    with tracker.database.read() as connection:
        return _with_listings(connection, [_own(connection, user, watch_id)])[0]


def page(tracker: Tracker, user: User, after_id: int = 0, limit: int | None = None) -> list[Watched]:
    with tracker.database.read() as connection:
        return _with_listings(connection, watches.of_user(connection, user.id, after_id, limit))


def fired(tracker: Tracker, user: User, watch_id: int) -> list[Fired]:
    """The latest alerts, newest first."""
    with tracker.database.read() as connection:
        found = alerts.of_watch(connection, _own(connection, user, watch_id).id, _MOST_ALERTS)
        sources = {each.id: each for each in listings.many(connection, {alert.listing_id for alert in found})}
        return [
            Fired(alert, sources[alert.listing_id], alerts.receipts_of(connection, alert)) for alert in found
        ]


def _start(tracker: Tracker, connection: Connection, user: User, watch_id: int) -> Watched:
    """A watch that is already met says so at once if the price is fresh, or else after the next check."""
    watches.index_watch(connection, watch_id)
    [watched] = _with_listings(connection, [_own(connection, user, watch_id)])
    watch, covered = watched
    planning.replan(tracker, connection, watched.listing_ids)
    met = [each for each in covered if each.offer and each.offer.price_cents <= watch.target_cents]
    if watch.paused or not met:
        return watched
    fresh = [each for each in met if each.price.is_fresh(tracker.now())]
    if best := cheapest([listing.offer for listing in fresh]):
        Matcher(tracker, best).match(connection, [watch.watcher])
    else:
        planning.replan(tracker, connection, [listing.id for listing in met], match=True)
        planning.hurry(tracker, connection, [listing.id for listing in met])
    return watched


def _own(connection: Connection, user: User, watch_id: int) -> Watch:
    watch = watches.get(connection, watch_id)
    if watch is None or watch.user_id != user.id:
        raise NotFoundError("there is no such watch")
    return watch


def _subject(watch: Watch) -> tuple[Scope, int]:
    return ("listing", watch.listing_id) if watch.listing_id else ("product", watch.product_id or 0)


def _lock_subject(connection: Connection, scope: Scope, subject_id: int) -> list[Listing]:
    """So that a price confirmed at this very moment is seen either by us or by its matching job."""
    if scope == "listing":
        return [existing(next(iter(listings.lock(connection, [subject_id])), None))]
    take_turns(connection, PRODUCTS)
    members = listings.of_products(connection, [products.current_id(connection, subject_id) or 0])
    if not members:
        raise NotFoundError("there is no such product")
    return listings.lock(connection, [listing.id for listing in members])


def _with_listings(connection: Connection, found: list[Watch]) -> list[Watched]:
    by_id = listings.many(connection, {watch.listing_id for watch in found if watch.listing_id})
    by_product = listings.of_products(connection, {watch.product_id for watch in found if watch.product_id})
    covering: dict[tuple[Scope, int], list[Listing]] = {("listing", each.id): [each] for each in by_id}
    for listing in by_product:
        covering.setdefault(("product", listing.product_id), []).append(listing)
    return [
        Watched(
            watch,
            [each for each in covering[_subject(watch)] if each.price.currency in (None, watch.currency)],
        )
        for watch in found
    ]


def _target(cents: int, now: float) -> dict[str, object]:
    if not 0 < cents <= HIGHEST_PRICE:
        raise RefusedError(
            "the target should be a price above zero" if cents <= 0 else "the target is too high"
        )
    return {"target_cents": cents, "set_at": now, **watches.AFRESH}


def _channels(channels: Collection[Channel]) -> dict[str, object]:
    if not channels:
        raise RefusedError("choose email, push or both")
    return {"email": "email" in channels, "push": "push" in channels}


def _currency(found: list[Listing], wanted: str | None) -> str | None:
    offered = list(dict.fromkeys(each.price.currency for each in found if each.price.currency))
    if wanted is None:
        return offered[0] if offered else None
    if not is_currency(wanted) or (offered and wanted not in offered):
        raise RefusedError(f"the currency should be {' or '.join(offered) or 'an ISO code such as EUR'}")
    return wanted
