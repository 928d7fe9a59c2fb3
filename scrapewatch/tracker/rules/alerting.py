"""What a confirmed price means to a watch."""

from datetime import UTC, datetime, timedelta
from decimal import Decimal
from functools import lru_cache
from typing import Literal, NamedTuple

from scrapewatch.alerts import Memory, may_alert
from scrapewatch.model.values import digest
from scrapewatch.tracker.rules.prices import Confirmation, Price
from scrapewatch.tracker.rules.spans import DAY

QUIET = DAY

Cause = Literal["already_met", "crossed", "fell_further"]
Step = Literal["fire", "re-arm", "wait", "rest"]
"""`wait`: it would fire, but for the quiet day after its last alert."""


class Offer(NamedTuple):
    """A confirmed price at which a listing can be bought. Listing and time name the change."""

    listing_id: int
    changed_at: float
    price_cents: int
    confirmed_by: Confirmation


class Watcher(NamedTuple):
    """As much of a watch as matching needs."""

    id: int
    target_cents: int
    product_id: int | None
    email: bool
    push: bool
    set_at: float
    """When the target was chosen."""
    armed: bool
    alerted_cents: int | None
    alerted_at: float | None


def offer_of(listing_id: int, price: Price) -> Offer | None:
    if not (price.settled_in_stock and price.settled_cents and price.settled_at and price.confirmed_by):
        return None
    return Offer(listing_id, price.settled_at, price.settled_cents, price.confirmed_by)


def cheapest(offers: list[Offer | None]) -> Offer | None:
    return min(filter(None, offers), key=lambda offer: (offer.price_cents, offer.changed_at), default=None)


def step(watcher: Watcher, price_cents: int, now: float) -> Step:
    if price_cents > watcher.target_cents:
        return "rest" if watcher.armed else "re-arm"
    if _may_alert(watcher.armed, watcher.alerted_cents, watcher.alerted_at, price_cents, now):
        return "fire"
    return "wait" if watcher.armed else "rest"


def cause_for(watcher: Watcher, offer: Offer, now: float) -> Cause:
    if watcher.alerted_at is None:
        return "already_met" if offer.changed_at <= watcher.set_at else "crossed"
    return "crossed" if watcher.armed and now - watcher.alerted_at >= QUIET else "fell_further"


def alert_id(watch_id: int, listing_id: int, changed_at: float) -> str:
    return digest("alert", watch_id, listing_id, changed_at)


# The watchers of one listing mostly share their last alert, and so the answer.
@lru_cache(maxsize=1024)
def _may_alert(armed: bool, last_cents: int | None, last_at: float | None, cents: int, now: float) -> bool:
    memory = Memory(
        armed,
        None if last_cents is None else Decimal(last_cents),
        None if last_at is None else datetime.fromtimestamp(last_at, UTC),
    )
    return may_alert(memory, Decimal(cents), datetime.fromtimestamp(now, UTC), timedelta(seconds=QUIET))
