"""Asks the rule about watches, and carries out what it decides."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from sqlalchemy import Connection

from scrapewatch.tracker.context import Tracker
from scrapewatch.tracker.queues import Job, Queue
from scrapewatch.tracker.rules import schedule
from scrapewatch.tracker.rules.alerting import (
    CoveredOffers,
    NewAlert,
    WatchAlert,
    WatchDecision,
    Watcher,
    Withdrawal,
    alike,
    decide,
)
from scrapewatch.tracker.storage import alerts, listings, watches
from scrapewatch.tracker.storage.listings import Listing
from scrapewatch.tracker.storage.watches import Channel

Subject = tuple[int | None, int | None, str | None]
"""A watch's listing or product, and its currency."""

_NOTICES_PER_JOB = 200


def queue_reviews(
    tracker: Tracker, connection: Connection, lowest_targets: Iterable[tuple[Listing, int]]
) -> None:
    """For each listing, of its watches from that target up."""
    by_store = defaultdict(list)
    for listing, lowest in lowest_targets:
        by_store[listing.store].append((listing.id, lowest))
    for store, ranges in by_store.items():
        tracker.queues.put(connection, Job("review", {"ranges": ranges}, "matches", store))


def review_listing(tracker: Tracker, listing_id: int, lowest_target: int) -> None:
    """A page commits with its alerts and their jobs, so running this again finds nothing more to do."""
    with tracker.database.read() as connection:
        # In the order of their ids, the rows that one transaction writes lie close together on disk.
        ids = sorted(watches.in_range(connection, listing_id, lowest_target))
    review = WatchReview(tracker)
    for start in range(0, len(ids), watches.PAGE):
        with tracker.database.write() as connection:
            review.run(connection, ids[start : start + watches.PAGE])
    review.finish()


def covered(connection: Connection, subjects: Iterable[Subject]) -> dict[Subject, list[Listing]]:
    """A watch covers its listing or all of its product's, but none in another currency."""
    wanted = set(subjects)
    found: dict[tuple[int | None, int | None], list[Listing]] = defaultdict(list)
    for listing in listings.many(connection, {key for key, _, _ in wanted if key}):
        found[listing.id, None].append(listing)
    for listing in listings.of_products(connection, {key for _, key, _ in wanted if key}):
        found[None, listing.product_id].append(listing)
    return {
        subject: [each for each in found[subject[:2]] if each.price.currency in (None, subject[2])]
        for subject in wanted
    }


def coverage_of(found: Sequence[Listing], now: float) -> CoveredOffers:
    offers = (each.offer._replace(freshness=each.freshness(now)) for each in found if each.offer)
    return CoveredOffers(
        listing_ids=frozenset(each.id for each in found),
        offers=tuple(sorted(offers)),
        sold_out=frozenset(each.id for each in found if each.is_sold_out),
        rivals=tuple(filter(None, (each.as_rival(now) for each in found))),
    )


def offer_channel(
    tracker: Tracker,
    connection: Connection,
    watch_ids: Sequence[int],
    channel: Channel,
    *,
    is_new: bool = False,
) -> None:
    """The channel has been chosen or turned on, so it takes the alerts that have reached nobody.

    One that it has yet to give up already has a job, unless the channel is new to the watch.
    """
    watches.lock_watchers(connection, watch_ids)
    review = WatchReview(tracker)
    for latest, *_ in alerts.standing(connection, watch_ids).values():
        if not latest.sent and (alerts.forget_failures(connection, latest, channel) or is_new):
            review.queue_notices(connection, channel, latest.number, [latest.watch_id])


class WatchReview:
    """One pass over some watches, in one transaction or several."""

    def __init__(self, tracker: Tracker) -> None:
        self._tracker = tracker
        self._jobs: dict[Queue, int] = defaultdict(int)
        self._awaited: set[int] = set()
        self._again: dict[int, float] = {}

    def run(
        self, connection: Connection, watch_ids: Sequence[int], sending: WatchAlert | None = None
    ) -> list[WatchDecision]:
        """Returns each different decision.

        Offers are read once the watches are locked, so an older view never overrules a newer one.
        """
        by_subject: dict[Subject, list[Watcher]] = defaultdict(list)
        for watcher in watches.lock_watchers(connection, watch_ids):
            by_subject[watcher.listing_id, watcher.product_id, watcher.currency].append(watcher)
        standing, now = alerts.standing(connection, watch_ids), self._tracker.now()
        decided: dict[tuple[WatchDecision, int], list[Watcher]] = defaultdict(list)
        for subject, found in covered(connection, by_subject).items():
            coverage = coverage_of(found, now)
            for group in alike(by_subject[subject], standing, coverage):
                decision = decide(group[0], standing.get(group[0].id, ()), coverage, now, sending)
                decided[decision, group[0].alert_count] += group
        self._carry_out(connection, decided, now)
        return [decision for decision, _ in decided]

    def finish(self) -> None:
        """In a transaction of its own, since everyone locks listings before watches."""
        if self._awaited or self._again:
            with self._tracker.database.write() as connection:
                self.follow_up(connection)

    def follow_up(self, connection: Connection) -> None:
        """Ask for the checks that watches are waiting for, and note when to decide again."""
        now, planned = self._tracker.now(), []
        for listing in listings.lock(connection, {*self._awaited, *self._again}):
            plan = listing.plan
            if listing.id in self._awaited:
                # A doubtful price has its second check planned, and an earlier one would confirm nothing.
                if plan.awaited_since is None and not listing.price.is_doubtful:
                    plan = schedule.hurried(plan, now)
                plan = schedule.awaited(plan, now)
            if listing.id in self._again:
                plan = schedule.reviewed_at(plan, self._again[listing.id])
            planned.append((listing, listing._replace(plan=plan)))
        listings.save(connection, planned)

    def queue_notices(self, connection: Connection, channel: Queue, number: int, ids: list[int]) -> None:
        """For these watches' alerts of that number."""
        for start in range(0, len(ids), _NOTICES_PER_JOB):
            # The tail of a huge drop gives way to the first notices of other drops.
            self._jobs[channel] += 1
            arguments = {"number": number, "watch_ids": ids[start : start + _NOTICES_PER_JOB]}
            self._tracker.queues.put(
                connection, Job(channel, arguments, channel, priority=self._jobs[channel])
            )

    def _carry_out(
        self, connection: Connection, decided: Mapping[tuple[WatchDecision, int], list[Watcher]], now: float
    ) -> None:
        rearmed: list[int] = []
        withdrawn: dict[tuple[int, Withdrawal], list[int]] = defaultdict(list)
        for (decision, count), watchers in decided.items():
            ids = [watcher.id for watcher in watchers]
            if decision.rearm:
                rearmed += ids
            for withdrawal in decision.withdraw:
                withdrawn[withdrawal] += ids
            if decision.news:
                self._alert(connection, watchers, count + 1, decision.news, now)
            if decision.again:
                listing_id, at = decision.again
                self._again[listing_id] = min(at, self._again.get(listing_id, at))
            self._awaited.update(decision.check)
        watches.rearm(connection, rearmed)
        for (number, why), ids in withdrawn.items():
            alerts.withdraw(connection, ids, number, why)

    def _alert(
        self, connection: Connection, watchers: list[Watcher], number: int, news: NewAlert, now: float
    ) -> None:
        alerts.add(connection, [each.id for each in watchers], number, news, now)
        self.queue_notices(connection, "email", number, [each.id for each in watchers if each.email])
        self.queue_notices(connection, "push", number, [each.id for each in watchers if each.push])
