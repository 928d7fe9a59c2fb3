"""A store's turn: its due listings, the most urgent first, at its own pace."""

from sqlalchemy import Connection

from scrapewatch.tracker.actions import catalogue
from scrapewatch.tracker.actions.ingest import ingest
from scrapewatch.tracker.context import Tracker
from scrapewatch.tracker.jobs.inspection import Miss, Sighting, inspect
from scrapewatch.tracker.queues import Job
from scrapewatch.tracker.rules import schedule
from scrapewatch.tracker.rules.health import Checks
from scrapewatch.tracker.rules.spans import MINUTE
from scrapewatch.tracker.storage import fleet, health, listings, stores
from scrapewatch.tracker.storage.listings import Listing

TURN = 10
"""Seconds, after which the thread goes to a store that is waiting for one."""
_LONGEST_WAIT = 1.5
_PRESUMED_LOST = 10 * MINUTE
_STORES_AT_ONCE = 200


def dispatch(tracker: Tracker) -> None:
    """Queue a turn for each store that has listings due, and has none queued."""
    now = tracker.now()
    with tracker.database.read() as connection:
        due = stores.due(connection, now, now + _LONGEST_WAIT, _STORES_AT_ONCE)
    if due:
        with tracker.database.write() as connection:
            for store in stores.mark_queued(connection, due, now, now + _PRESUMED_LOST):
                tracker.queues.put(connection, Job("crawl", {"store": store}, "stores", store))


def crawl(tracker: Tracker, store: str) -> None:
    """Listings are chosen as their moment comes, so an urgent one never waits behind a queued batch."""
    end = tracker.clock.monotonic() + TURN
    while tracker.clock.monotonic() < end and not tracker.stopping.is_set():
        listing = _next_listing(tracker, store)
        if listing is None:
            break
        found = inspect(tracker, listing)
        with tracker.database.write() as connection:
            if isinstance(found, Sighting):
                _record_sighting(tracker, connection, listing, found)
            else:
                _record_miss(tracker, connection, listing, found)
    with tracker.database.write() as connection:
        stores.mark_idle(connection, store, tracker.now())


def back_off(tracker: Tracker, connection: Connection, store: str, problem: str) -> None:
    pause = schedule.store_pause(
        stores.count_refusal(connection, store, problem), tracker.settings.min_interval
    )
    fleet.hold(connection, store, tracker.now() + pause)


def _next_listing(tracker: Tracker, store: str) -> Listing | None:
    now = tracker.now()
    with tracker.database.read() as connection:
        slot = max(now, fleet.free_at(connection, store))
        return listings.most_urgent(connection, store, now) if slot <= now + _LONGEST_WAIT else None


def _record_sighting(tracker: Tracker, connection: Connection, listing: Listing, found: Sighting) -> None:
    catalogue.identify(tracker, connection, listing, found.identity)
    [judgement] = ingest(tracker, connection, [found.observation])
    if judgement.outcome in ("late", "invalid"):
        _postpone(
            tracker, connection, listing, Miss("broken", judgement.fault or "a newer price was already in")
        )
    stores.forgive(connection, listing.store)
    health.count_check(connection, listing.store, listing.plan.tier, Checks(succeeded=1), tracker.now())


def _record_miss(tracker: Tracker, connection: Connection, listing: Listing, miss: Miss) -> None:
    _postpone(tracker, connection, listing, miss)
    had_price = listing.price.currency is not None
    # A page that never had a price, or that failed last time too, says nothing new about its store.
    if miss.kind == "blocked" or (miss.kind != "gone" and had_price and not listing.plan.failures):
        back_off(tracker, connection, listing.store, miss.problem)
    if had_price or miss.kind == "blocked" or (miss.kind != "gone" and listing.plan.tier != "cold"):
        outcome = Checks(failed=1, unparsed=int(miss.kind == "unparsed"))
        health.count_check(connection, listing.store, listing.plan.tier, outcome, tracker.now())


def _postpone(tracker: Tracker, connection: Connection, listing: Listing, miss: Miss) -> None:
    rejected, shortest = miss.kind in ("gone", "unparsed"), tracker.settings.min_interval
    for locked in listings.lock(connection, [listing.id]):
        plan = schedule.after_failure(
            locked.plan, miss.problem, rejected=rejected, now=tracker.now(), shortest=shortest
        )
        listings.save_plans(connection, [locked._replace(plan=plan)])
