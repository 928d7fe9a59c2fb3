"""An alert on its way to the user: whether it may still go, and the receipt that says it has."""

from itertools import chain
from typing import Literal, NamedTuple

from sqlalchemy import Connection

from scrapewatch.tracker import wording
from scrapewatch.tracker.actions.alerting import WatchReview
from scrapewatch.tracker.actions.catalogue import by_id
from scrapewatch.tracker.context import Tracker
from scrapewatch.tracker.rules.alerting import WatchAlert, WatchDecision
from scrapewatch.tracker.rules.spans import DAY
from scrapewatch.tracker.storage import accounts, alerts, watches
from scrapewatch.tracker.storage.accounts import Subscription, User
from scrapewatch.tracker.storage.alerts import Receipt
from scrapewatch.tracker.storage.listings import Listing
from scrapewatch.tracker.storage.watches import Channel

_GIVE_UP_AFTER = 7 * DAY
"""Only once another channel has told the user. Until then, an alert is tried for as long as it holds."""
_LONGEST_HEADLINE = 200


class Notice(NamedTuple):
    alert: WatchAlert
    listing: Listing
    user: User
    browsers: list[Subscription]
    reached: set[str]
    """The destinations that have a receipt."""

    @property
    def headline(self) -> str:
        price = wording.money(self.alert.price_cents, self.listing.price.currency)
        return f"{price}: {self.listing.name}"[:_LONGEST_HEADLINE]

    @property
    def reason(self) -> str:
        return wording.reason(self.alert, self.listing.price.currency)


def prepare(
    tracker: Tracker, channel: Channel, watch_id: int, number: int
) -> Notice | Literal["done", "wait"]:
    """Asks the rule just before sending, so that whatever has happened since the alert was made counts."""
    review = WatchReview(tracker)
    with tracker.database.write() as connection:
        alert = alerts.get(connection, watch_id, number)
        decisions = review.run(connection, [watch_id], sending=alert) if alert else []
        outcome = (
            _notice(tracker, connection, channel, alert, decisions[0]) if alert and decisions else "done"
        )
    review.finish()
    return outcome


def add_receipt(tracker: Tracker, notice: Notice, destination: str, failure: str | None = None) -> bool:
    """Insisted on: starting the job again would send the notice again."""

    def write() -> bool:
        with tracker.database.write() as connection:
            watches.lock_watchers(connection, [notice.alert.watch_id])
            alerts.add_receipt(connection, notice.alert, Receipt(destination, tracker.now(), failure))
            if not failure:
                alerts.mark_sent(connection, notice.alert)
        return True

    return tracker.insist(write)


def _notice(
    tracker: Tracker, connection: Connection, channel: Channel, alert: WatchAlert, decision: WatchDecision
) -> Notice | Literal["done", "wait"]:
    reached = {receipt.destination for receipt in alerts.receipts_of(connection, alert)}
    watch, now = watches.get(connection, alert.watch_id), tracker.now()
    user = watch and accounts.user(connection, watch.user_id)
    if channel in reached or not (watch and user):
        return "done"
    if decision.objection and decision.objection != "wait":
        alerts.add_receipt(connection, alert, Receipt(channel, now, wording.WITHDRAWALS[decision.objection]))
        if not alert.sent:
            # So that putting a void point back makes a new alert, and does not revive one that has no job.
            alerts.withdraw(connection, [watch.id], alert.number, decision.objection)
        return "done"
    twins = {
        twin: [each for each in alerts.receipts_of(connection, twin) if each.channel == channel]
        for twin in alerts.of_twin_watches(connection, alert, channel)
    }
    # Of watches that say the same, the oldest goes first, so that two workers cannot send one each.
    ahead = [twin for twin, receipts in twins.items() if twin.watch_id < watch.id and not receipts]
    is_told = any(twin.sent for twin in ahead) or any(not each.failure for each in chain(*twins.values()))
    if is_told:
        alerts.mark_sent(connection, alert)
    browsers = accounts.subscriptions(connection, user.id)
    reasons = {
        "you turned it off for this watch": channel not in watch.channels,
        "another of your watches sent the same alert": is_told,
        "you have unsubscribed": channel == "email" and user.unsubscribed,
        "it is not turned on in any browser": channel == "push" and not browsers and reached <= {"email"},
        "it could not be delivered for a week": alert.sent and now - alert.fired_at > _GIVE_UP_AFTER,
    }
    if why := next((reason for reason, applies in reasons.items() if applies), None):
        alerts.add_receipt(connection, alert, Receipt(channel, now, why))
        return "done"
    if decision.objection or ahead:
        return "wait"
    return Notice(alert, by_id(connection, alert.listing_id), user, browsers, reached)
