"""Observations in; current prices, change points and reviews of watches out, all in one transaction."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from sqlalchemy import Connection

from scrapewatch.tracker.actions.alerting import queue_reviews
from scrapewatch.tracker.actions.catalogue import adopt_currency
from scrapewatch.tracker.actions.grading import grade_reports
from scrapewatch.tracker.actions.planning import interval_of, with_recheck
from scrapewatch.tracker.context import Tracker
from scrapewatch.tracker.rules import prices, schedule
from scrapewatch.tracker.rules.prices import Observation, PriceDecision
from scrapewatch.tracker.rules.schedule import Demand
from scrapewatch.tracker.rules.stores import FailedCheck
from scrapewatch.tracker.storage import demand as demands
from scrapewatch.tracker.storage import listings, points
from scrapewatch.tracker.storage.listings import Listing

_BATCH = 200


def ingest(
    tracker: Tracker, connection: Connection, observations: Sequence[Observation]
) -> list[PriceDecision]:
    """A judgement for each observation. The cost is mostly per call, so pass a hundred if you can."""
    batch = _Batch.of(tracker, connection, {seen.listing_id for seen in observations})
    judgements = [batch.observe(seen) for seen in grade_reports(connection, observations, batch.now)]
    batch.write(connection)
    return judgements


def record_miss(tracker: Tracker, connection: Connection, listing_id: int, miss: FailedCheck) -> None:
    batch = _Batch.of(tracker, connection, {listing_id})
    rejected, shortest = miss.kind in ("gone", "unparsed"), tracker.settings.min_interval
    for listing in list(batch.current.values()):
        plan = schedule.after_failure(
            listing.plan, miss.problem, rejected=rejected, now=batch.now, shortest=shortest
        )
        batch.update(listing._replace(plan=plan))
    batch.write(connection)


def let_time_pass(tracker: Tracker) -> None:
    """Confirm low prices that nothing has contradicted for half an hour, and review the watches that are due."""
    now = tracker.now()
    limit = now - prices.CONFIRMED_BY_TIME

    def confirmed(listing: Listing) -> Listing:
        is_due = (listing.price.unconfirmed_since or now) <= limit
        return listing._replace(price=prices.settle(listing.price, "time")) if is_due else listing

    _update_all(tracker, lambda connection: listings.unconfirmed_since(connection, limit, _BATCH), confirmed)
    _update_all(
        tracker, lambda connection: listings.due_for_review(connection, now, _BATCH), lambda same: same
    )


def _update_all(
    tracker: Tracker, next_ids: Callable[[Connection], list[int]], changed: Callable[[Listing], Listing]
) -> None:
    while True:
        with tracker.database.write() as connection:
            if not (ids := next_ids(connection)):
                return
            batch = _Batch.of(tracker, connection, set(ids))
            for listing in list(batch.current.values()):
                batch.update(changed(listing))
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
    changes: list[points.ChartPoint] = field(default_factory=list)
    to_review: dict[int, int] = field(default_factory=dict)
    """For each listing, the lowest target that can be concerned."""

    @classmethod
    def of(cls, tracker: Tracker, connection: Connection, ids: set[int]) -> "_Batch":
        found, now = {listing.id: listing for listing in listings.lock(connection, ids)}, tracker.now()
        return cls(tracker, now, found, demands.of(connection, ids, now))

    def observe(self, seen: Observation) -> PriceDecision:
        listing = self.current.get(seen.listing_id)
        if listing is None:
            return PriceDecision("invalid", prices.Price(), "there is no such listing")
        judgement = prices.judge(listing.price, seen, self.now, listing.voids)
        if judgement.outcome == "changed" and seen.price_cents:
            self.changes.append(
                points.ChartPoint(listing.id, seen.observed_at, seen.price_cents, seen.source)
            )
        if judgement.outcome not in ("invalid", "late"):
            self.update(self._replanned(listing._replace(price=judgement.price), seen))
        return judgement

    def update(self, after: Listing) -> None:
        """Watches are reviewed when the offer changes, and when a check or a time that they wait for comes."""
        before, plan = self.current[after.id], after.plan
        if plan.awaited_since and after.price != before.price and after.price.is_fresh(self.now):
            plan = plan._replace(awaited_since=None)
        if plan.match_after and plan.match_after <= self.now:
            plan = plan._replace(match_after=None)
        after = after._replace(plan=plan)
        if self.demand[after.id].watches and _as_watches_see(before) != _as_watches_see(after):
            lowest = _lowest_concerned(before, after)
            self.to_review[after.id] = min(lowest, self.to_review.get(after.id, lowest))
        self.updated.setdefault(after.id, before)
        self.current[after.id] = after

    def write(self, connection: Connection) -> None:
        pairs = [(was, self.current[was.id]) for was in self.updated.values()]
        listings.save(connection, pairs)
        points.add(connection, self.changes)
        for was, listing in pairs:
            if not was.price.currency and self.demand[listing.id].watches:
                adopt_currency(connection, listing)
        queue_reviews(
            self.tracker, connection, [(self.current[key], low) for key, low in self.to_review.items()]
        )
        self.tracker.touch(connection, list(self.updated))

    def _replanned(self, listing: Listing, seen: Observation) -> Listing:
        demand = self.demand[listing.id]
        every = interval_of(self.tracker, listing, demand, self.now)
        if seen.source in prices.FETCHED:
            plan = schedule.after_fetch(listing.plan, demand, every, seen.observed_at)
        else:
            plan = schedule.after_report(listing.plan, every, seen.observed_at)
        return with_recheck(self.tracker, listing._replace(plan=plan), demand)


def _as_watches_see(listing: Listing) -> tuple[object, ...]:
    plan = listing.plan
    awaited = plan.awaited_since and (listing.price, bool(plan.failures))
    return listing.offer, listing.is_sold_out, plan.match_after, awaited


def _lowest_concerned(before: Listing, after: Listing) -> int:
    """A watch may be waiting for a listing that costs more than its target."""
    if before.offer is None or before.plan.awaited_since:
        return 0
    return min(before.offer.price_cents, after.price.settled_cents or 0)
