"""What anyone may read: a listing, its chart, its product's other offers, and the day's biggest drops."""

from typing import NamedTuple

from scrapewatch.model.values import to_json
from scrapewatch.tracker.actions.catalogue import by_id
from scrapewatch.tracker.actions.watching import by_offer
from scrapewatch.tracker.chart_cache import Chart
from scrapewatch.tracker.context import Tracker
from scrapewatch.tracker.errors import NotFoundError
from scrapewatch.tracker.rules import series
from scrapewatch.tracker.rules.series import Range, Resolution
from scrapewatch.tracker.rules.spans import DAY, day_of
from scrapewatch.tracker.storage import listings, points, products, stores
from scrapewatch.tracker.storage.listings import Listing
from scrapewatch.values.prices import decimals

_MOST_DROPS = 100


class Drop(NamedTuple):
    listing: Listing
    was_cents: int
    now_cents: int

    @property
    def percent(self) -> float:
        return round(100 * (1 - self.now_cents / self.was_cents), 1)


def chart(tracker: Tracker, listing_id: int, span: Range, resolution: Resolution) -> Chart:
    now = tracker.now()
    start = series.start_of(span, now)
    with tracker.database.read() as connection:
        shown_listing = by_id(connection, listing_id)
        price = shown_listing.price
        found = points.series(
            connection, shown_listing.id, day_of(start), series.first_raw_day(resolution, start, now)
        )
    shown = series.chart_points(found, start)
    history = {
        "currency": price.currency,
        "decimals": decimals(price.currency),
        "points": shown,
        "min": min((cents for _, cents in shown), default=None),
        "max": max((cents for _, cents in shown), default=None),
        "current": shown_listing.price_cents,
        "in_stock": price.in_stock,
        "last_checked_at": price.checked_at and int(price.checked_at),
    }
    return Chart.of(to_json(history).encode(), now)


def listing(tracker: Tracker, listing_id: int) -> Listing:
    with tracker.database.read() as connection:
        return by_id(connection, listing_id)


def store_pauses(tracker: Tracker) -> dict[str, float]:
    """For each store that has been failing or refusing us, the seconds until it is asked again."""
    with tracker.database.read() as connection:
        refusing = stores.refusing(connection)
    return {name: max((pause.until or 0) - tracker.now(), 0) for name, pause in refusing.items()}


def offers(tracker: Tracker, product_id: int) -> list[Listing]:
    """A product's listings: by currency, then the cheapest that can be bought first."""
    with tracker.database.read() as connection:
        found = listings.of_products(connection, [products.current_id(connection, product_id) or 0])
    if not found:
        raise NotFoundError("there is no such product")
    return sorted(found, key=lambda each: (each.price.currency or "", by_offer(each)))


def biggest_drops(tracker: Tracker) -> list[Drop]:
    """Confirmed prices against those of 24 hours ago, by share."""
    with tracker.database.read() as connection:
        earlier = dict(points.biggest_drops(connection, tracker.now() - DAY, _MOST_DROPS))
        found = listings.many(connection, earlier)
    drops = [Drop(each, earlier[each.id], each.offer.price_cents) for each in found if each.offer]
    return sorted((drop for drop in drops if drop.percent > 0), key=lambda drop: -drop.percent)
