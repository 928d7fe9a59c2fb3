"""Takes a confirmed price to the watches that it concerns, and queues the notices."""

import math
from collections import defaultdict
from collections.abc import Sequence

from sqlalchemy import Connection

from scrapewatch.tracker.actions.ingest import Settlement
from scrapewatch.tracker.context import Tracker
from scrapewatch.tracker.queues import Job, Queue
from scrapewatch.tracker.rules.alerting import QUIET, Cause, Offer, Watcher, cause_for, cheapest, step
from scrapewatch.tracker.storage import alerts, listings, points, watches
from scrapewatch.tracker.storage.listings import Listing

_NOTICES_PER_JOB = 200


def match(tracker: Tracker, settlement: Settlement) -> None:
    """A page commits with its alerts and their jobs, so running this again finds nothing more to do."""
    listing_id, own, lowest_target = settlement
    with tracker.database.read() as connection:
        if own and points.is_void(connection, listing_id, own.changed_at):
            return
        others = _at_other_stores(connection, listing_id)
        # In the order of their ids, the rows that one transaction writes lie close together on disk.
        ids = sorted(watches.in_range(connection, listing_id, lowest_target))
    matcher = Matcher(tracker, own, others)
    for start in range(0, len(ids), watches.PAGE):
        with tracker.database.write() as connection:
            matcher.match(connection, watches.lock_watchers(connection, ids[start : start + watches.PAGE]))
    if matcher.waiting:
        _match_again(tracker, listing_id, min(matcher.waiting) + QUIET)


class Matcher:
    """A listing's watch sees that listing's offer, and a product's watch the best of all its stores.

    Another store's old price may have gone since, or may not: it neither fires a watch nor lets one re-arm.
    """

    def __init__(self, tracker: Tracker, own: Offer | None, others: Sequence[Listing] = ()) -> None:
        self._tracker = tracker
        self._now = tracker.now()
        self._own = own
        self._best = cheapest([own, *(each.offer for each in others if each.price.is_fresh(self._now))])
        self._lowest_elsewhere = min(
            (each.offer.price_cents for each in others if each.offer), default=math.inf
        )
        self._jobs: dict[Queue, int] = defaultdict(int)
        self.waiting: set[float] = set()
        """When the watches that are only waiting out their quiet day last alerted."""

    def match(self, connection: Connection, watchers: Sequence[Watcher]) -> None:
        firing: dict[tuple[Offer, Cause], list[Watcher]] = defaultdict(list)
        rearming = []
        for watcher in watchers:
            if offer := self._own if watcher.product_id is None else self._best:
                match step(watcher, offer.price_cents, self._now):
                    case "fire":
                        firing[offer, cause_for(watcher, offer, self._now)].append(watcher)
                    case "re-arm" if (
                        watcher.product_id is None or watcher.target_cents < self._lowest_elsewhere
                    ):
                        rearming.append(watcher.id)
                    case "wait":
                        self.waiting.add(watcher.alerted_at or 0)
        watches.rearm(connection, rearming)
        for (offer, cause), fired in firing.items():
            self._fire(connection, fired, offer, cause)

    def _fire(self, connection: Connection, fired: list[Watcher], offer: Offer, cause: Cause) -> None:
        ids = [watcher.id for watcher in fired]
        new = set(alerts.fire(connection, ids, offer, cause, self._now))
        watches.disarm(connection, ids, offer.price_cents, self._now)
        self._queue(connection, "email", offer, [each.id for each in fired if each.email and each.id in new])
        self._queue(connection, "push", offer, [each.id for each in fired if each.push and each.id in new])

    def _queue(self, connection: Connection, channel: Queue, offer: Offer, watch_ids: list[int]) -> None:
        for start in range(0, len(watch_ids), _NOTICES_PER_JOB):
            # The tail of a huge drop gives way to the first notices of other drops.
            self._jobs[channel] += 1
            change = {"listing_id": offer.listing_id, "changed_at": offer.changed_at}
            arguments = change | {"watch_ids": watch_ids[start : start + _NOTICES_PER_JOB]}
            self._tracker.queues.put(
                connection, Job(channel, arguments, channel, priority=self._jobs[channel])
            )


def _at_other_stores(connection: Connection, listing_id: int) -> list[Listing]:
    return [
        other
        for listing in listings.many(connection, [listing_id])
        for other in listings.of_products(connection, [listing.product_id])
        if other.id != listing_id and other.price.currency == listing.price.currency
    ]


def _match_again(tracker: Tracker, listing_id: int, at: float) -> None:
    with tracker.database.write() as connection:
        for listing in listings.lock(connection, [listing_id]):
            plan = listing.plan._replace(match_after=min(at, listing.plan.match_after or at))
            listings.save_plans(connection, [listing._replace(plan=plan)])
