"""Observations in; current prices, change points and matching jobs out, all in one transaction."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from sqlalchemy import Connection

from scrapewatch.tracker.actions.grading import grade_reports
from scrapewatch.tracker.actions.planning import interval_of, with_second_look
from scrapewatch.tracker.context import Tracker
from scrapewatch.tracker.queues import Job
from scrapewatch.tracker.rules import prices, schedule
from scrapewatch.tracker.rules.alerting import Offer
from scrapewatch.tracker.rules.prices import Judgement, Observation
from scrapewatch.tracker.rules.schedule import Demand
from scrapewatch.tracker.storage import demand as demands
from scrapewatch.tracker.storage import listings, points, watches
from scrapewatch.tracker.storage.listings import Listing

_BATCH = 200


class Settlement(NamedTuple):
    """A confirmed change, on its way to the watches."""

    listing_id: int
    offer: Offer | None
    lowest_target: int
    """Watches below this were under the price before, and still are."""


def ingest(tracker: Tracker, connection: Connection, observations: Sequence[Observation]) -> list[Judgement]:
    """A judgement for each observation. The cost is mostly per call, so pass a hundred if you can."""
    batch = _Batch.of(tracker, connection, {seen.listing_id for seen in observations})
    judgements = [batch.observe(seen) for seen in grade_reports(connection, observations, batch.now)]
    batch.write(connection)
    return judgements


def confirm_by_time(tracker: Tracker) -> None:
    """Low prices that nothing has contradicted for half an hour."""
    limit = tracker.now() - prices.CONFIRMED_BY_TIME
    while True:
        with tracker.database.write() as connection:
            ids = listings.unconfirmed_since(connection, limit, _BATCH)
            batch = _Batch.of(tracker, connection, set(ids))
            for listing in batch.current.values():
                if listing.price.unconfirmed_since and listing.price.unconfirmed_since <= limit:
                    batch.update(listing._replace(price=prices.settle(listing.price, "time")))
            batch.write(connection)
        if len(ids) < _BATCH:
            return


@dataclass
class _Batch:
    tracker: Tracker
    now: float
    current: dict[int, Listing]
    demand: dict[int, Demand]
    updated: dict[int, Listing] = field(default_factory=dict)
    """As they were before the batch."""
    first_priced: list[Listing] = field(default_factory=list)
    changes: list[points.Change] = field(default_factory=list)
    settlements: dict[str, list[Settlement]] = field(default_factory=lambda: defaultdict(list))

    @classmethod
    def of(cls, tracker: Tracker, connection: Connection, ids: set[int]) -> "_Batch":
        found, now = {listing.id: listing for listing in listings.lock(connection, ids)}, tracker.now()
        return cls(tracker, now, found, demands.of(connection, ids, now))

    def observe(self, seen: Observation) -> Judgement:
        listing = self.current.get(seen.listing_id)
        if listing is None:
            return Judgement("invalid", prices.Price(), "there is no such listing")
        judgement = prices.judge(listing.price, seen, self.now)
        if judgement.outcome == "changed" and seen.price_cents:
            self.changes.append(points.Change(listing.id, seen.observed_at, seen.price_cents, seen.source))
        if judgement.outcome not in ("invalid", "late"):
            self.update(self._replanned(listing._replace(price=judgement.price), seen))
        return judgement

    def update(self, after: Listing) -> None:
        before = self.current[after.id].price
        is_due = (after.plan.match_after or float("inf")) <= self.now and not after.price.is_doubtful
        if is_due:
            after = after._replace(plan=after.plan._replace(match_after=None))
        settled = [cents for cents in (before.settled_cents, after.price.settled_cents) if cents]
        if settled and self.demand[after.id].watches and (is_due or before.settled != after.price.settled):
            self.settlements[after.store].append(Settlement(after.id, after.offer, min(settled)))
        if before.currency is None:
            self.first_priced.append(after)
        self.updated.setdefault(after.id, self.current[after.id])
        self.current[after.id] = after

    def write(self, connection: Connection) -> None:
        listings.save(connection, ((was, self.current[was.id]) for was in self.updated.values()))
        points.add(connection, self.changes)
        for listing in self.first_priced:
            if listing.price.currency and self.demand[listing.id].watches:
                watches.adopt_currency(connection, listing.id, listing.product_id, listing.price.currency)
        for store, found in self.settlements.items():
            self.tracker.queues.put(connection, Job("match", {"settlements": found}, "matches", store))
        self.tracker.touch(connection, list(self.updated))

    def _replanned(self, listing: Listing, seen: Observation) -> Listing:
        demand = self.demand[listing.id]
        every = interval_of(self.tracker, listing, demand, self.now)
        if seen.source in prices.FETCHED:
            plan = schedule.after_fetch(listing.plan, demand, every, seen.observed_at)
        else:
            plan = schedule.after_report(listing.plan, every, seen.observed_at)
        return with_second_look(self.tracker, listing._replace(plan=plan), demand)
