"""Each job's name and its function. Queued jobs outlive a release, so a change here needs a migration."""

from collections.abc import Callable
from typing import Any

from scrapewatch.tracker.actions import alerting
from scrapewatch.tracker.actions.ingest import let_time_pass
from scrapewatch.tracker.context import Tracker
from scrapewatch.tracker.jobs import chores, crawling, delivering, discovering
from scrapewatch.tracker.queues import Job
from scrapewatch.tracker.rules.spans import DAY, MINUTE


def _review(tracker: Tracker, ranges: list[Any]) -> None:
    for listing_id, lowest_target in ranges:
        alerting.review_listing(tracker, listing_id, lowest_target)


JOBS: dict[str, Callable[..., None]] = {
    "crawl": crawling.crawl,
    "discover": discovering.discover,
    "review": _review,
    "email": delivering.by_email,
    "push": delivering.by_push,
    "sign_in": chores.sign_in,
    "tell_operator": chores.tell_operator,
    "confirm_by_time": let_time_pass,
    "monitor": chores.monitor,
    "tidy": chores.tidy,
    "sweep": chores.sweep,
    "start_discovery": discovering.start,
}
ROUTINES: dict[str, float] = {
    "confirm_by_time": MINUTE,
    "start_discovery": MINUTE,
    "monitor": 5 * MINUTE,
    "tidy": 10 * MINUTE,
    "sweep": DAY,
}
"""Jobs that one worker of the fleet runs, every so many seconds."""


def perform(tracker: Tracker, job: Job) -> None:
    tracker.insist(lambda: JOBS[job.name](tracker, **job.arguments))
