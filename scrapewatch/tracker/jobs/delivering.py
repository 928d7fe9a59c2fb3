"""Sends alerts by email and push: at least once, throttled, and retried until there is a receipt."""

import logging
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack
from typing import NamedTuple

from scrapewatch.model.urls import host_of
from scrapewatch.notify.email import Email
from scrapewatch.notify.errors import DeliveryError
from scrapewatch.tracker import push, wording
from scrapewatch.tracker.actions.accounts import unsubscribe_path
from scrapewatch.tracker.context import Tracker
from scrapewatch.tracker.queues import Job, Queue
from scrapewatch.tracker.rules.schedule import delivery_retry
from scrapewatch.tracker.rules.spans import DAY
from scrapewatch.tracker.storage import accounts, alerts, fleet, listings, points, watches
from scrapewatch.tracker.storage.accounts import Subscription, User
from scrapewatch.tracker.storage.alerts import Alert, Receipt
from scrapewatch.tracker.storage.listings import Listing

_GIVE_UP_AFTER = 7 * DAY

log = logging.getLogger(__name__)


class Notice(NamedTuple):
    alert: Alert
    listing: Listing
    user: User
    browsers: list[Subscription]
    reached: set[str]
    withdrawn: str | None
    """Why it should no longer be sent."""

    @property
    def headline(self) -> str:
        return f"{wording.money(self.alert.price_cents, self.listing.price.currency)}: {self.listing.name}"

    @property
    def reason(self) -> str:
        return wording.reason(self.alert, self.listing.price.currency)


def by_email(
    tracker: Tracker, listing_id: int, changed_at: float, watch_ids: list[int], failures: int = 0
) -> None:
    left, postman = set(watch_ids), _Postman(tracker)
    try:
        with postman:
            for watch_id, notice in _notices(tracker, listing_id, changed_at, watch_ids):
                if notice is None or postman.deliver(notice):
                    left.discard(watch_id)
    except DeliveryError as error:
        log.warning("email is not going out: %s", error)
    _retry(tracker, "email", listing_id, changed_at, left, failures)


def by_push(
    tracker: Tracker, listing_id: int, changed_at: float, watch_ids: list[int], failures: int = 0
) -> None:
    left, unreachable = set(watch_ids), set[str]()
    for watch_id, notice in _notices(tracker, listing_id, changed_at, watch_ids):
        if notice is None or _push_to_all(tracker, notice, unreachable):
            left.discard(watch_id)
    _retry(tracker, "push", listing_id, changed_at, left, failures)


def smtp(tracker: Tracker) -> AbstractContextManager[Callable[[Email], None]]:
    if tracker.settings.mailer is None:
        raise DeliveryError("SCRAPEWATCH_SMTP_URL is not set")
    return tracker.settings.mailer.connection()


class _Postman(ExitStack):
    """Connects to the mail server when there is first something to send."""

    def __init__(self, tracker: Tracker) -> None:
        super().__init__()
        self._tracker = tracker
        self._send: Callable[[Email], None] | None = None
        self._refusals: set[str] = set()

    def deliver(self, notice: Notice) -> bool:
        """Whether this notice is done with. Raises if the server cannot be used at all."""
        tracker = self._tracker
        if "email" in notice.reached:
            return True
        if why := notice.withdrawn or (notice.user.unsubscribed and "you have unsubscribed"):
            return _receipt(tracker, notice, "email", why)
        self._send = self._send or self.enter_context(smtp(tracker))
        _throttle(tracker, "email", tracker.settings.options.limits.emails_per_second)
        try:
            self._send(_email(tracker, notice))
        except DeliveryError as error:
            if error.status is None and not error.permanent:
                raise
            if str(error) not in self._refusals:
                self._refusals.add(str(error))
                log.warning("an alert was not emailed: %s", error)
            return error.permanent and _receipt(tracker, notice, "email", str(error))
        return _receipt(tracker, notice, "email")


def _push_to_all(tracker: Tracker, notice: Notice, unreachable: set[str]) -> bool:
    if not notice.browsers and notice.reached <= {"email"}:
        return _receipt(tracker, notice, "push", "it is not turned on in any browser")
    # A list, since one browser's failure must not keep the notice from the others.
    done = [_push(tracker, notice, browser, unreachable) for browser in notice.browsers]
    return all(done)


def _push(tracker: Tracker, notice: Notice, browser: Subscription, unreachable: set[str]) -> bool:
    destination, provider = f"push {browser.id}", host_of(browser.endpoint)
    if destination in notice.reached:
        return True
    if notice.withdrawn:
        return _receipt(tracker, notice, destination, notice.withdrawn)
    if provider in unreachable:
        return False
    _throttle(tracker, f"push {provider}", tracker.settings.options.limits.pushes_per_second)
    message = {
        "title": notice.headline[:200],
        "body": notice.reason,
        "url": f"/watches/{notice.alert.watch_id}",
    }
    try:
        push.send(tracker, browser, notice.alert.id, message)
    except DeliveryError as error:
        if error.status in push.GONE:
            with tracker.database.write() as connection:
                accounts.drop_subscription(connection, notice.user.id, browser.endpoint)
        else:
            log.warning("an alert was not pushed through %s: %s", provider, error)
        if error.status in (None, 429) and not error.permanent:
            unreachable.add(provider)
        return error.permanent and _receipt(tracker, notice, destination, str(error))
    return _receipt(tracker, notice, destination)


def _notices(
    tracker: Tracker, listing_id: int, changed_at: float, watch_ids: list[int]
) -> Iterator[tuple[int, Notice | None]]:
    """Each is read just before it is sent, so that an unsubscription counts at once. None: deleted."""
    for watch_id in watch_ids:
        if tracker.stopping.is_set():
            return
        tracker.queues.leave_if_taken_over()
        yield watch_id, _notice(tracker, watch_id, listing_id, changed_at)


def _notice(tracker: Tracker, watch_id: int, listing_id: int, changed_at: float) -> Notice | None:
    with tracker.database.read() as connection:
        alert, watch = (
            alerts.get(connection, watch_id, listing_id, changed_at),
            watches.get(connection, watch_id),
        )
        listing, user = (
            listings.get(connection, listing_id),
            watch and accounts.user(connection, watch.user_id),
        )
        if not (alert and listing and user):
            return None
        withdrawn = "the price was wrong" if points.is_void(connection, listing_id, changed_at) else None
        if tracker.now() - alert.fired_at > _GIVE_UP_AFTER:
            withdrawn = "it could not be delivered for a week"
        reached = {receipt.destination for receipt in alerts.receipts_of(connection, alert)}
        return Notice(alert, listing, user, accounts.subscriptions(connection, user.id), reached, withdrawn)


def _email(tracker: Tracker, notice: Notice) -> Email:
    site = tracker.public_url()
    unsubscribe = site + unsubscribe_path(tracker, notice.user.id)
    values = {"notice": notice, "site": site, "unsubscribe": unsubscribe}
    text, html = (
        wording.templates.get_template(f"mail/alert.{kind}").render(values) for kind in ("txt", "html")
    )
    headers = {"List-Unsubscribe": f"<{unsubscribe}>", "List-Unsubscribe-Post": "List-Unsubscribe=One-Click"}
    return Email(notice.alert.id, notice.user.email, notice.headline[:200], text, html, headers)


def _throttle(tracker: Tracker, provider: str, per_second: float) -> None:
    with tracker.database.write() as connection:
        slot = fleet.reserve(connection, f"send {provider}", tracker.now(), 1 / per_second)
    tracker.clock.sleep(max(slot - tracker.now(), 0))


def _receipt(tracker: Tracker, notice: Notice, destination: str, failure: str | None = None) -> bool:
    """Insisted on: starting the job again would send the notice again."""

    def write() -> bool:
        with tracker.database.write() as connection:
            alerts.add_receipt(connection, notice.alert, Receipt(destination, tracker.now(), failure))
        return True

    return tracker.insist(write)


def _retry(
    tracker: Tracker, channel: Queue, listing_id: int, changed_at: float, left: set[int], failures: int
) -> None:
    if left:
        arguments = {
            "listing_id": listing_id,
            "changed_at": changed_at,
            "watch_ids": sorted(left),
            "failures": failures + 1,
        }
        with tracker.database.write() as connection:
            tracker.queues.put(
                connection, Job(channel, arguments, channel), delay=delivery_retry(failures + 1)
            )
