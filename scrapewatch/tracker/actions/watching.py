"""A user's watches: setting, changing and reading them."""

from collections.abc import Collection
from math import inf
from typing import NamedTuple

from sqlalchemy import Connection

from scrapewatch.tracker.actions import planning
from scrapewatch.tracker.actions.alerting import WatchReview, coverage_of, covered, offer_channel
from scrapewatch.tracker.actions.catalogue import PRODUCTS, by_id
from scrapewatch.tracker.context import Tracker
from scrapewatch.tracker.errors import NotFoundError, RefusedError
from scrapewatch.tracker.rules.alerting import WatchAlert, WatchDecision, decide
from scrapewatch.tracker.rules.prices import HIGHEST_PRICE
from scrapewatch.tracker.storage import alerts, listings, products, watches
from scrapewatch.tracker.storage.accounts import User
from scrapewatch.tracker.storage.alerts import Receipt
from scrapewatch.tracker.storage.database import take_turns
from scrapewatch.tracker.storage.listings import Listing
from scrapewatch.tracker.storage.watches import Channel, Scope, Watch
from scrapewatch.values.prices.currencies import CODES

_MOST_ALERTS = 100


class WatchDetails(NamedTuple):
    watch: Watch
    listings: list[Listing]
    """Those that it covers."""
    decision: WatchDecision
    """What the rule says of it now."""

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


class AlertDetails(NamedTuple):
    alert: WatchAlert
    listing: Listing
    receipts: list[Receipt]


class Target(NamedTuple):
    cents: int
    currency: str | None = None
    in_hundredths: bool = False
    """It was typed before the currency, and so the size of its minor unit, was known."""


def by_offer(listing: Listing) -> tuple[bool, float]:
    is_unavailable = listing.is_sold_out or listing.plan.rejected or listing.is_void
    return is_unavailable, listing.price_cents or inf


def create(
    tracker: Tracker,
    user: User,
    subject: tuple[Scope, int],
    target: Target,
    channels: Collection[Channel],
    made_on: int | None = None,
    replacing: int | None = None,
) -> WatchDetails:
    """Asking again for the same subject and target gives the same watch.

    A product's watch follows `made_on`, by default the product's first listing, if the product is split.
    The watch that it is `replacing` becomes this one, and keeps its past alerts.
    """
    now, most = tracker.now(), tracker.settings.options.limits.watches
    with tracker.database.write() as connection:
        found = _lock_subject(connection, *subject)
        scope = (
            {"listing_id": found[0].id} if subject[0] == "listing" else {"product_id": found[0].product_id}
        )
        same = {
            "user_id": user.id,
            **scope,
            **_target(target._replace(currency=_currency(found, target.currency))),
        }
        if watch := watches.find(connection, **same):
            return _change(tracker, connection, watch, None, channels, paused=False)
        values = same | _channels(channels) | {"made_on": made_on or found[0].id, "set_at": now}
        if replacing:
            watches.lock_watchers(connection, [replacing])
            old = _own(connection, user.id, replacing)
            afresh = {
                "listing_id": None,
                "product_id": None,
                "paused": False,
                "started_after": old.alert_count,
            }
            watches.change(connection, old.id, **afresh | values)
            return _reviewed(tracker, connection, user.id, old.id)
        if watches.count_of_user(connection, user.id) >= most:
            raise RefusedError(f"an account can have {most:,} watches", "delete one first")
        return _reviewed(tracker, connection, user.id, watches.add(connection, created_at=now, **values))


def refuse_unusable(target: Target, channels: Collection[Channel]) -> None:
    """What `create` would refuse of these, for a form that has a question to ask first."""
    _target(target)
    _channels(channels)


def change(
    tracker: Tracker,
    user: User,
    watch_id: int,
    target: Target | None = None,
    channels: Collection[Channel] | None = None,
    paused: bool | None = None,
) -> WatchDetails:
    with tracker.database.write() as connection:
        watch = _own(connection, user.id, watch_id)
        _lock_subject(connection, watch.scope, watch.listing_id or watch.product_id or 0)
        return _change(tracker, connection, watch, target, channels, paused)


def delete(tracker: Tracker, user: User, watch_id: int) -> None:
    with tracker.database.write() as connection:
        watches.remove(connection, _own(connection, user.id, watch_id).id)


def get(tracker: Tracker, user: User, watch_id: int) -> WatchDetails:
    with tracker.database.read() as connection:
        return _as_they_stand(connection, [_own(connection, user.id, watch_id)], tracker.now())[0]


def page(tracker: Tracker, user: User, after_id: int = 0, limit: int | None = None) -> list[WatchDetails]:
    with tracker.database.read() as connection:
        return _as_they_stand(
            connection, watches.of_user(connection, user.id, after_id, limit), tracker.now()
        )


def covering(tracker: Tracker, user: User, listing_id: int) -> list[WatchDetails]:
    """The user's watches of the listing, and of its product."""
    return [each for each in page(tracker, user) if listing_id in each.listing_ids]


def fired(tracker: Tracker, user: User, watch_id: int) -> list[AlertDetails]:
    """The latest alerts, newest first."""
    with tracker.database.read() as connection:
        found = alerts.of_watch(connection, _own(connection, user.id, watch_id).id, _MOST_ALERTS)
        sources = {each.id: each for each in listings.many(connection, {alert.listing_id for alert in found})}
        return [
            AlertDetails(alert, sources[alert.listing_id], alerts.receipts_of(connection, alert))
            for alert in found
        ]


def _change(
    tracker: Tracker,
    connection: Connection,
    watch: Watch,
    target: Target | None,
    channels: Collection[Channel] | None,
    paused: bool | None,
) -> WatchDetails:
    """A new target, or resuming, starts it afresh. New channels take over an alert that is still unsent."""
    watches.lock_watchers(connection, [watch.id])
    watch = _own(connection, watch.user_id, watch.id)
    values: dict[str, object] = {"paused": watch.paused if paused is None else paused}
    is_new_target = target is not None and target.cents != watch.target_cents
    if target and is_new_target:
        values |= _target(target._replace(currency=watch.currency or target.currency))
    if is_new_target or (watch.paused and paused is False):
        values |= {"set_at": tracker.now(), "started_after": watch.alert_count}
    if channels is not None:
        values |= _channels(channels)
        for channel in set(channels) - set(watch.channels):
            offer_channel(tracker, connection, [watch.id], channel, is_new=True)
    watches.change(connection, watch.id, **values)
    return _reviewed(tracker, connection, watch.user_id, watch.id)


def _reviewed(tracker: Tracker, connection: Connection, user_id: int, watch_id: int) -> WatchDetails:
    watches.index_watch(connection, watch_id)
    review = WatchReview(tracker)
    review.run(connection, [watch_id])
    review.follow_up(connection)
    [watched] = _as_they_stand(connection, [_own(connection, user_id, watch_id)], tracker.now())
    planning.replan(tracker, connection, watched.listing_ids)
    return watched


def _own(connection: Connection, user_id: int, watch_id: int) -> Watch:
    watch = watches.get(connection, watch_id)
    if watch is None or watch.user_id != user_id:
        raise NotFoundError("there is no such watch")
    return watch


def _lock_subject(connection: Connection, scope: Scope, subject_id: int) -> list[Listing]:
    """So that a price confirmed at this very moment is seen either by us or by the review that it queues."""
    take_turns(connection, PRODUCTS)
    if scope == "listing":
        return listings.lock(connection, [by_id(connection, subject_id).id])
    members = listings.of_products(connection, [products.current_id(connection, subject_id) or 0])
    if not members:
        raise NotFoundError("there is no such product")
    return listings.lock(connection, [listing.id for listing in members])


def _as_they_stand(connection: Connection, found: list[Watch], now: float) -> list[WatchDetails]:
    subjects = {watch: (watch.listing_id, watch.product_id, watch.currency) for watch in found}
    members = covered(connection, subjects.values())
    standing = alerts.standing(connection, [watch.id for watch in found])
    return [
        WatchDetails(
            watch,
            members[subject],
            decide(watch.watcher, standing.get(watch.id, ()), coverage_of(members[subject], now), now),
        )
        for watch, subject in subjects.items()
    ]


def _target(target: Target) -> dict[str, object]:
    if target.cents <= 0:
        raise RefusedError("the target should be a price above zero")
    if target.cents > HIGHEST_PRICE:
        raise RefusedError("the target is too high")
    return {"target_cents": target.cents, "currency": target.currency, "in_hundredths": target.in_hundredths}


def _channels(channels: Collection[Channel]) -> dict[str, object]:
    if not channels:
        raise RefusedError("choose email, push or both")
    return {"email": "email" in channels, "push": "push" in channels}


def _currency(found: list[Listing], wanted: str | None) -> str | None:
    offered = list(dict.fromkeys(each.price.currency for each in found if each.price.currency))
    if wanted is None:
        return offered[0] if offered else None
    if wanted not in CODES or (offered and wanted not in offered):
        raise RefusedError(f"the currency should be {' or '.join(offered) or 'an ISO code such as EUR'}")
    return wanted
