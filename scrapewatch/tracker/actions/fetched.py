"""Which listing a fetched page belongs to. A listing is one page, showing one product in one currency."""

from dataclasses import replace
from typing import NamedTuple

from sqlalchemy import Connection

from scrapewatch.tracker.actions import catalogue
from scrapewatch.tracker.actions.ingest import ingest, record_miss
from scrapewatch.tracker.context import Tracker
from scrapewatch.tracker.rules.addresses import PageAddress
from scrapewatch.tracker.rules.identity import Identity
from scrapewatch.tracker.rules.prices import Observation
from scrapewatch.tracker.rules.schedule import CrawlPlan, Priority
from scrapewatch.tracker.rules.spans import DAY
from scrapewatch.tracker.rules.stores import FailedCheck
from scrapewatch.tracker.storage import alerts, listings, watches
from scrapewatch.tracker.storage.database import take_turns
from scrapewatch.tracker.storage.listings import Listing

_CHECKS_IN_NEW_CURRENCY = 3
"""Before it is believed. A store may guess our country wrongly for a moment."""


class FetchedProduct(NamedTuple):
    observation: Observation
    identity: Identity
    place: PageAddress

    def is_in_currency_of(self, listing: Listing) -> bool:
        return self.observation.price_cents is None or listing.price.currency in (
            None,
            self.observation.currency,
        )

    def shows(self, listing: Listing) -> bool:
        return self.is_in_currency_of(listing) and not listing.is_other_than(self.identity)

    def is_page_of(self, listing: Listing) -> bool:
        """An address without a variant is that of the variant whose code and price it shows."""
        variants = self.place.variant, listing.place.variant
        is_default = None in variants and self.identity.shares_a_code(listing.identity)
        is_same = variants[0] == variants[1] or (
            is_default and self.observation.price_cents == listing.price.price_cents
        )
        return is_same and self.shows(listing)


def record(
    tracker: Tracker, connection: Connection, listing: Listing, found: FetchedProduct
) -> FailedCheck | None:
    """A miss, if the page gave nothing that any listing can take."""
    if not found.shows(listing):
        return _record_another(tracker, connection, listing, found)
    if found.place != listing.place or listing.same_as or listing.plan.failures:
        listing = _settle_place(tracker, connection, listing, found)
    _observe(tracker, connection, listing, found)
    return None


def _observe(tracker: Tracker, connection: Connection, listing: Listing, found: FetchedProduct) -> None:
    catalogue.identify(tracker, connection, listing, found.identity)
    [judgement] = ingest(tracker, connection, [replace(found.observation, listing_id=listing.id)])
    if judgement.outcome in ("late", "invalid") and listing.id == found.observation.listing_id:
        record_miss(
            tracker,
            connection,
            listing.id,
            FailedCheck("broken", judgement.fault or "a newer price was already in"),
        )


def _record_another(
    tracker: Tracker, connection: Connection, listing: Listing, found: FetchedProduct
) -> FailedCheck | None:
    """The listing keeps its chart and its watches, and gets its address back if its product returns."""
    take_turns(connection, catalogue.PRODUCTS)
    earlier = [
        each
        for each in listings.at_page(connection, found.place.page_key)
        if each.url == listing.url and found.shows(each)
    ]
    if listing.is_other_than(found.identity):
        problem = "the address now shows another product"
    else:
        problem = (
            f"the price is in {found.observation.currency}, but the listing is in {listing.price.currency}"
        )
        checks = listing.plan.failures + 1 if listing.plan.problem == problem else 1
        if listing.price_cents and not earlier and checks < _CHECKS_IN_NEW_CURRENCY:
            return FailedCheck("unparsed", problem)
    shown = _give_address(tracker, connection, listing.url, earlier[0] if earlier else None)
    for each in (listing, shown):
        listings.change(connection, each.id, **found.place._asdict())
    record_miss(tracker, connection, listing.id, FailedCheck("gone", problem))
    _observe(tracker, connection, shown, found)
    return None


def _give_address(tracker: Tracker, connection: Connection, url: str, to: Listing | None) -> Listing:
    """Lookups of the address find this listing from now on, or a new one."""
    address = catalogue.address_of(tracker, url)
    holder = listings.by_key(connection, address.key)
    if to and holder and (holder.id == to.id or holder.url != url):
        return to
    if holder:
        listings.release_key(connection, holder.id)
    if to:
        listings.change(connection, to.id, key=address.key)
        return to
    listings.add(connection, [address], Priority.IGNORED, tracker.now())
    return catalogue.existing(listings.by_key(connection, address.key))


def _settle_place(
    tracker: Tracker, connection: Connection, listing: Listing, found: FetchedProduct
) -> Listing:
    """Returns the listing that stands for the page: of two, the older."""
    take_turns(connection, catalogue.PRODUCTS)
    _give_address(tracker, connection, listing.url, listing)
    listings.change(connection, listing.id, same_as=None, **found.place._asdict())
    others = (each for each in listings.at_page(connection, found.place.page_key) if each.id != listing.id)
    twin = next((each for each in others if found.is_page_of(each) and not each.plan.rejected), None)
    if twin:
        older, newer = sorted(listings.lock(connection, [listing.id, twin.id]))
        _fold(tracker, connection, newer, older)
        return older
    if listing.same_as:
        watches.move(connection, listing.same_as, listing.id, made_on=listing.id)
        catalogue.separate(tracker, connection, listing)
    return catalogue.by_id(connection, listing.id)


def _fold(tracker: Tracker, connection: Connection, duplicate: Listing, into: Listing) -> None:
    """The duplicate keeps its points, and is fetched once a day in case the two addresses part again."""
    alerts.relist(connection, duplicate.id, into.id)
    watches.move(connection, duplicate.id, into.id)
    listings.mark_duplicate(connection, duplicate.id, of=into.id)
    listings.save_plans(
        connection, [duplicate._replace(plan=CrawlPlan(tracker.now() + DAY, Priority.IGNORED))]
    )
    catalogue.merge(tracker, connection, duplicate.product_id, into.product_id)
    catalogue.adopt_currency(connection, into)
    tracker.touch(connection, [duplicate.id])
