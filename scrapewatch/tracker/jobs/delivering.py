"""Sends alerts by email and push: at least once, throttled, and retried until there is a receipt."""

import logging
from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack
from itertools import takewhile
from typing import Any

from scrapewatch.model.urls import host_of
from scrapewatch.notify.email import Email
from scrapewatch.notify.errors import DeliveryError
from scrapewatch.tracker import push, wording
from scrapewatch.tracker.actions import notices
from scrapewatch.tracker.actions.accounts import drop_subscription, unsubscribe_path
from scrapewatch.tracker.actions.notices import Notice, add_receipt
from scrapewatch.tracker.context import Tracker
from scrapewatch.tracker.queues import Job
from scrapewatch.tracker.rules.schedule import delivery_retry
from scrapewatch.tracker.storage import fleet
from scrapewatch.tracker.storage.accounts import Subscription
from scrapewatch.tracker.storage.watches import Channel

log = logging.getLogger(__name__)


def by_email(tracker: Tracker, **job: Any) -> None:
    with _EmailSender(tracker) as sender:
        _deliver(tracker, "email", sender.deliver, **job)


def by_push(tracker: Tracker, **job: Any) -> None:
    unreachable: set[str] = set()
    _deliver(tracker, "push", lambda notice: _push_to_all(tracker, notice, unreachable), **job)


def smtp(tracker: Tracker) -> AbstractContextManager[Callable[[Email], None]]:
    if tracker.settings.mailer is None:
        raise DeliveryError("SCRAPEWATCH_SMTP_URL is not set")
    return tracker.settings.mailer.connection()


def _deliver(
    tracker: Tracker,
    channel: Channel,
    send: Callable[[Notice], bool],
    watch_ids: list[int],
    number: int,
    failures: int = 0,
) -> None:
    """`send` says whether a notice is done with, and raises if the channel cannot be used at all."""
    left = set(watch_ids)
    try:
        for watch_id in takewhile(lambda _: not tracker.stopping.is_set(), watch_ids):
            tracker.queues.leave_if_taken_over()
            notice = notices.prepare(tracker, channel, watch_id, number)
            if notice == "done" or (notice != "wait" and send(notice)):
                left.discard(watch_id)
    except DeliveryError as error:
        log.warning("%s is not going out: %s", channel, error)
    if left:
        again = Job(channel, {"number": number, "watch_ids": sorted(left), "failures": failures + 1}, channel)
        with tracker.database.write() as connection:
            tracker.queues.put(connection, again, delay=delivery_retry(failures + 1))


class _EmailSender(ExitStack):
    """Connects to the mail server when there is first something to send."""

    def __init__(self, tracker: Tracker) -> None:
        super().__init__()
        self._tracker = tracker
        self._send: Callable[[Email], None] | None = None
        self._refusals: set[str] = set()

    def deliver(self, notice: Notice) -> bool:
        tracker = self._tracker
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
            return error.permanent and add_receipt(tracker, notice, "email", str(error))
        return add_receipt(tracker, notice, "email")


def _push_to_all(tracker: Tracker, notice: Notice, unreachable: set[str]) -> bool:
    # A list, since one browser's failure must not keep the notice from the others.
    done = [_push(tracker, notice, browser, unreachable) for browser in notice.browsers]
    return all(done)


def _push(tracker: Tracker, notice: Notice, browser: Subscription, unreachable: set[str]) -> bool:
    destination, provider = f"push {browser.id}", host_of(browser.endpoint)
    if destination in notice.reached:
        return True
    if provider in unreachable:
        return False
    _throttle(tracker, f"push {provider}", tracker.settings.options.limits.pushes_per_second)
    message = {"title": notice.headline, "body": notice.reason, "url": f"/watches/{notice.alert.watch_id}"}
    try:
        push.send(tracker, browser, notice.alert.id, message)
    except DeliveryError as error:
        if error.status in push.GONE:
            drop_subscription(tracker, notice.user, browser.endpoint)
        else:
            log.warning("an alert was not pushed through %s: %s", provider, error)
        if error.status in (None, 429) and not error.permanent:
            unreachable.add(provider)
        return error.permanent and add_receipt(tracker, notice, destination, str(error))
    return add_receipt(tracker, notice, destination)


def _email(tracker: Tracker, notice: Notice) -> Email:
    site = tracker.public_url()
    unsubscribe = site + unsubscribe_path(tracker, notice.user.id)
    values = {"notice": notice, "site": site, "unsubscribe": unsubscribe}
    text, html = (
        wording.templates.get_template(f"mail/alert.{kind}").render(values) for kind in ("txt", "html")
    )
    headers = {"List-Unsubscribe": f"<{unsubscribe}>", "List-Unsubscribe-Post": "List-Unsubscribe=One-Click"}
    return Email(notice.alert.id, notice.user.email, notice.headline, text, html, headers)


def _throttle(tracker: Tracker, provider: str, per_second: float) -> None:
    with tracker.database.write() as connection:
        slot = fleet.reserve(connection, f"send {provider}", tracker.now(), 1 / per_second)
    tracker.clock.sleep(max(slot - tracker.now(), 0))
