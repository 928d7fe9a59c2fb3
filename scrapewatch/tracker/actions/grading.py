"""Each fetch settles the reports that were waiting for it, and with them their installs' trust."""

from collections.abc import Sequence
from dataclasses import replace

from sqlalchemy import Connection

from scrapewatch.tracker.rules import trust
from scrapewatch.tracker.rules.prices import FETCHED, Observation, fault_in
from scrapewatch.tracker.storage import installs


def grade_reports(
    connection: Connection, observations: Sequence[Observation], now: float
) -> list[Observation]:
    """Gives the observations back, seconded where a trusted install has just reported the same change."""
    fetched = {seen.listing_id: seen for seen in reversed(observations) if seen.source in FETCHED}
    reports = installs.take_reports(connection, fetched) if fetched else []
    if not reports:
        return list(observations)
    before = installs.lock_trust(connection, {report.install_id for report in reports})
    after, seconded = dict(before), set()
    for report in reports:
        seen, key = fetched[report.listing_id], report.install_id
        if key in before and not fault_in(seen, None, now):
            after[key] = trust.after_crawl(after[key], report, seen)
            if before[key].is_trusted and report.seconds(seen):
                seconded.add(seen)
    installs.save_trust(connection, {key: new for key, new in after.items() if new != before[key]})
    return [replace(seen, seconded_by=trust.SOURCE) if seen in seconded else seen for seen in observations]
