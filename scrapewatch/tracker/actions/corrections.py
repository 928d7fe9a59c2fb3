"""What an operator puts right: which listings are one product, and wrong prices. Each can be undone."""

from typing import NamedTuple

from scrapewatch.tracker.actions import catalogue, planning
from scrapewatch.tracker.actions.alerting import queue_reviews
from scrapewatch.tracker.actions.catalogue import PRODUCTS, by_id
from scrapewatch.tracker.context import Tracker
from scrapewatch.tracker.errors import NotFoundError, RefusedError
from scrapewatch.tracker.storage import alerts, listings, points, products, watches
from scrapewatch.tracker.storage.database import take_turns
from scrapewatch.tracker.storage.listings import Listing


class JoinSide(NamedTuple):
    """One of two products that may be joined."""

    listing: Listing
    members: list[Listing]
    met_watches: int
    """How many of its watches have a target that the other side's prices meet, and so may send an alert."""


def preview_join(tracker: Tracker, listing_id: int, other_id: int) -> list[JoinSide]:
    with tracker.database.read() as connection:
        pair = by_id(connection, listing_id), by_id(connection, other_id)
        members = [listings.of_products(connection, [each.product_id]) for each in pair]
        sides = []
        for listing, own, others in zip(pair, members, reversed(members), strict=True):
            offers = [(each.price.currency, each.price_cents) for each in others if not each.is_sold_out]
            sides.append(JoinSide(listing, own, watches.count_met(connection, listing.product_id, offers)))
    return sides


def join(tracker: Tracker, listing_id: int, other_id: int) -> None:
    with tracker.database.write() as connection:
        take_turns(connection, PRODUCTS)
        one, other = by_id(connection, listing_id), by_id(connection, other_id)
        catalogue.merge(tracker, connection, one.product_id, other.product_id)
        for member in listings.of_products(connection, [min(one.product_id, other.product_id)]):
            alerts.reinstate(connection, member.id)
            catalogue.adopt_currency(connection, member)


def split(tracker: Tracker, listing_id: int) -> None:
    """Only an operator joins it to another product again."""
    with tracker.database.write() as connection:
        take_turns(connection, PRODUCTS)
        listing = by_id(connection, listing_id)
        members = listings.of_products(connection, [listing.product_id])
        if len(members) < 2 and listing.pinned:
            return  # The second of a double click.
        if len(members) < 2:
            raise RefusedError("this listing is already a product of its own")
        catalogue.separate(tracker, connection, listing)
        listings.change(connection, listing.id, pinned=True, split_from=listing.product_id)
        for other in members:
            products.dismiss(connection, listing.id, other.id)


def dismiss(tracker: Tracker, listing_id: int, other_id: int) -> None:
    with tracker.database.write() as connection:
        products.dismiss(connection, listing_id, other_id)


def set_void(tracker: Tracker, listing_id: int, at: float, *, void: bool) -> None:
    """Take a wrong point off the chart, or put it back. The listing's price and its alerts follow from that."""
    with tracker.database.write() as connection:
        [listing] = listings.lock(connection, [by_id(connection, listing_id).id])
        if not points.set_void(connection, listing.id, at, void):
            raise NotFoundError("the listing has no such point")
        planning.hurry(tracker, connection, [listing.id])
        queue_reviews(tracker, connection, [(listing, 0)])
        tracker.touch(connection, [listing.id])
