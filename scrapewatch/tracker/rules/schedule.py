"""When a listing is next checked, and how long a store that refuses us is left alone."""

import math
from enum import IntEnum
from typing import Literal, NamedTuple

from scrapewatch.tracker.rules.spans import DAY, HOUR, MINUTE

SHORTEST = 15 * MINUTE
LONGEST = 7 * DAY
LONGEST_WATCHED = 6 * HOUR
VIEW_DAYS = 7
HOT_DEMAND = 25
"""From here on the interval is under an hour."""
PATIENCE = 2.5 * MINUTE
"""How long watches wait for a listing's checks before they go by their other stores.

It is enough for two checks a minute apart, and lets an alert leave within five minutes of its drop.
"""
_BASE = 3 * DAY
_STEEPNESS = 3
_LONGEST_PAUSE = 6 * HOUR
_MOST_INTERVALS_UNFETCHED = 3

Tier = Literal["hot", "warm", "cold"]


class Priority(IntEnum):
    """Of a store's listings that are due, those with the lowest number go first."""

    URGENT = 0
    WANTED = 1
    IGNORED = 2


class Demand(NamedTuple):
    watches: int = 0
    views: int = 0

    @property
    def total(self) -> int:
        return self.watches + self.views

    @property
    def tier(self) -> Tier:
        if self.total >= HOT_DEMAND:
            return "hot"
        return "warm" if self.total else "cold"

    @property
    def priority(self) -> Priority:
        return Priority.WANTED if self.total else Priority.IGNORED


class CrawlPlan(NamedTuple):
    """What a listing remembers of its crawling."""

    next_check_at: float
    priority: int
    tier: Tier = "cold"
    match_after: float | None = None
    """Its watches are reviewed at this time even if nothing has changed."""
    fetched_at: float | None = None
    """Our own last good fetch."""
    failures: int = 0
    problem: str | None = None
    rejected: bool = False
    """The last failure was the address's own: no product, no permission."""
    hinted_at: float | None = None
    """When the latest crawl that an untrusted report asked for was due."""
    failed_at: float | None = None
    awaited_since: float | None = None
    """From when a watch has been waiting for its next good check."""
    watched: bool = False
    """It has been fetched and has watches, and so shares in the half of the store's requests kept for those."""

    @property
    def is_urgent(self) -> bool:
        return self.priority == Priority.URGENT


def hurried(plan: CrawlPlan, at: float) -> CrawlPlan:
    """Ahead of the store's other listings, but a listing that fails keeps its back-off."""
    if plan.failures:
        return plan
    return plan._replace(next_check_at=min(plan.next_check_at, at), priority=Priority.URGENT)


def retried(plan: CrawlPlan, now: float, shortest: float) -> CrawlPlan:
    """Someone asks for it. One that fails is tried early, but a minute later for each failure so far."""
    pause = min(plan.failures * MINUTE, shortest)
    due = min(plan.next_check_at, max(now, (plan.failed_at or 0) + pause))
    return plan._replace(next_check_at=due, priority=Priority.URGENT)


def awaited(plan: CrawlPlan, now: float) -> CrawlPlan:
    """Its watches are reviewed when their patience ends, if no check has come by then."""
    since = plan.awaited_since or now
    plan = plan._replace(awaited_since=since)
    return reviewed_at(plan, since + PATIENCE) if now < since + PATIENCE else plan


def reviewed_at(plan: CrawlPlan, at: float) -> CrawlPlan:
    return plan._replace(match_after=min(at, plan.match_after or at))


def hinted(plan: CrawlPlan, now: float, pause: float) -> CrawlPlan:
    """The first hint is followed at once. However many come, they cause one crawl in each `pause`."""
    last = plan.hinted_at or 0
    is_followed = last <= (plan.fetched_at or 0)
    if plan.failures or (plan.is_urgent and not is_followed):
        return plan
    due = max(now, last + pause if is_followed else last)
    return hurried(plan, due)._replace(hinted_at=due)


def brought_forward(plan: CrawlPlan, demand: Demand, every: float, checked_at: float | None) -> CrawlPlan:
    """After demand has grown."""
    due = plan.next_check_at
    if plan.fetched_at is not None and not plan.failures:
        due = min(due, _due(plan.fetched_at, checked_at or 0, every))
    return plan._replace(
        next_check_at=due,
        priority=min(plan.priority, demand.priority),
        tier=demand.tier,
        watched=bool(demand.watches and plan.fetched_at),
    )


def after_fetch(plan: CrawlPlan, demand: Demand, every: float, at: float) -> CrawlPlan:
    return CrawlPlan(
        at + every,
        demand.priority,
        demand.tier,
        plan.match_after,
        fetched_at=at,
        hinted_at=plan.hinted_at,
        awaited_since=plan.awaited_since,
        watched=bool(demand.watches),
    )


def after_report(plan: CrawlPlan, every: float, at: float) -> CrawlPlan:
    """A browser's report puts our check off, but by no more than a few intervals, and never an urgent one."""
    if plan.is_urgent or plan.fetched_at is None:
        return plan
    return plan._replace(next_check_at=max(plan.next_check_at, _due(plan.fetched_at, at, every)))


def after_failure(plan: CrawlPlan, problem: str, *, rejected: bool, now: float, shortest: float) -> CrawlPlan:
    longest = LONGEST if plan.tier == "cold" or plan.fetched_at is None else LONGEST_WATCHED
    failures = plan.failures + 1
    return plan._replace(
        next_check_at=now + _doubling(recheck_delay(shortest), failures, longest),
        priority=Priority.IGNORED if plan.tier == "cold" else Priority.WANTED,
        failures=failures,
        problem=problem,
        rejected=rejected,
        failed_at=now,
    )


def interval(demand: Demand, *, moved: bool, on_sale: bool, shortest: float = SHORTEST) -> float:
    """Seconds between checks. A `shortest` under the usual one is for demos, and speeds everything up."""
    if shortest < SHORTEST and demand.total:
        return shortest if demand.watches else 2 * shortest
    seconds = _BASE / (1 + math.log1p(demand.total)) ** _STEEPNESS
    if demand.watches:
        seconds = min(seconds, LONGEST_WATCHED)
    seconds /= (2 if moved else 1) * (4 if on_sale else 1)
    return max(shortest, min(seconds * min(shortest / SHORTEST, 1), LONGEST))


def recheck_delay(shortest: float) -> float:
    """Seconds until a doubtful price is fetched again."""
    return min(MINUTE, shortest)


def store_pause(failures: int, shortest: float) -> float:
    return _doubling(recheck_delay(shortest), failures, _LONGEST_PAUSE)


def delivery_retry(failures: int) -> float:
    """Well under the hour for which a price is fresh, or a check could go stale before the next try."""
    return _doubling(2, failures, 15 * MINUTE)


def _due(fetched_at: float, checked_at: float, every: float) -> float:
    return min(max(fetched_at, checked_at) + every, fetched_at + _MOST_INTERVALS_UNFETCHED * every)


def _doubling(first: float, failures: int, longest: float) -> float:
    return min(first * 2.0 ** (min(failures, 40) - 1), longest)
