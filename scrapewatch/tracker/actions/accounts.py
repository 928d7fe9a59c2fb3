"""Signing in and out, tokens, unsubscribing and push subscriptions."""

import hashlib
import secrets
from typing import NamedTuple

from sqlalchemy import Connection

from scrapewatch.model.urls import is_web_url
from scrapewatch.tracker import push
from scrapewatch.tracker.actions import allowances
from scrapewatch.tracker.actions.alerting import offer_channel
from scrapewatch.tracker.actions.catalogue import refuse_private
from scrapewatch.tracker.context import Tracker
from scrapewatch.tracker.errors import NotFoundError, RefusedError
from scrapewatch.tracker.queues import Job
from scrapewatch.tracker.rules.addresses import email_address
from scrapewatch.tracker.rules.spans import DAY, HOUR, MINUTE
from scrapewatch.tracker.storage import accounts, fleet, watches
from scrapewatch.tracker.storage.accounts import ApiToken, SignIn, Subscription, TokenKind, User
from scrapewatch.tracker.storage.watches import Channel

SESSION_LIFE = 30 * DAY
LINK_LIFE = 30 * MINUTE
_SECOND_CLICK = MINUTE
_MOST_BROWSERS = 10
_MOST_TOKENS = 100
_SPENT_LINK = "this sign-in link has been used or has expired", "ask for a new one here"


class NewSession(NamedTuple):
    user: User
    session: str
    next_path: str


def issue_token(tracker: Tracker, email: str) -> str:
    """Makes the account if need be."""
    with tracker.database.write() as connection:
        user = accounts.ensure_user(connection, email_address(email), tracker.now())
        return _new_api_token(tracker, connection, user)


def token_for_form(tracker: Tracker, user: User, session: str, form_id: str) -> str | None:
    """A double click or a reload sends one form again, and gets the same token unless that has been revoked.

    It is derived from the session and the form's id, since the database holds neither.
    """
    form_id = form_id or secrets.token_hex()
    secret, now = tracker.sign("token", f"{session} {form_id}")[:43], tracker.now()
    with tracker.database.write() as connection:
        if fleet.claim(connection, f"form {_hashed(form_id)}", now, SESSION_LIFE):
            return _new_api_token(tracker, connection, user, secret)
    return f"sw_{secret}" if user_for(tracker, f"sw_{secret}", "api") else None


def user_for(tracker: Tracker, token: str, kind: TokenKind) -> User | None:
    with tracker.database.read() as connection:
        return accounts.user_by_token(connection, _hashed(token), kind, tracker.now())


def ask_for_link(tracker: Tracker, email: str, client_address: str, next_path: str | None = None) -> None:
    """The job makes the link, and finds the address by the request's id, so that neither waits in a queue."""
    email, most = email_address(email), tracker.settings.options.limits.sign_ins_per_hour
    if tracker.settings.mailer is None:
        raise RefusedError(
            "this tracker cannot send email", "ask its operator for a link from `tracker sign-in`"
        )
    with tracker.database.write() as connection:
        allowances.spend(tracker, connection, "sign-in links in an hour", client_address, 6 * most, HOUR)
        allowances.spend(tracker, connection, "sign-in links in an hour", email, most, HOUR)
        request = secrets.token_hex(16)
        accounts.add_link(connection, request, SignIn(email, next_path), tracker.now() + LINK_LIFE)
        tracker.queues.put(connection, Job("sign_in", {"request": request}, "chores"))


def new_link(tracker: Tracker, email: str, next_path: str | None = None) -> str:
    token, sign_in = secrets.token_urlsafe(32), SignIn(email_address(email), next_path)
    with tracker.database.write() as connection:
        accounts.add_link(connection, _hashed(token), sign_in, tracker.now() + LINK_LIFE)
    return f"{tracker.public_url()}/sign-in/{token}"


def owner_of_link(tracker: Tracker, token: str) -> str:
    with tracker.database.read() as connection:
        if link := accounts.unused_link(connection, _hashed(token), tracker.now()):
            return link.email
    raise NotFoundError(*_SPENT_LINK)


def sign_in(tracker: Tracker, token: str, form_id: str = "") -> NewSession:
    """Spends the link. A double click sends one form twice, and the browser keeps only the second answer."""
    now, by = tracker.now(), _hashed(form_id or secrets.token_hex())
    with tracker.database.write() as connection:
        if link := accounts.use_link(connection, _hashed(token), by, now, now + _SECOND_CLICK):
            user = accounts.ensure_user(connection, link.email, now)
            return NewSession(user, _new_token(tracker, connection, user, "session"), link.next_path or "/")
    raise NotFoundError(*_SPENT_LINK)


def sign_out(tracker: Tracker, user: User, session: str) -> None:
    revoke_token(tracker, user, _hashed(session))


def unsubscribe_path(tracker: Tracker, user_id: int) -> str:
    return f"/unsubscribe/{user_id}/{tracker.sign('unsubscribe', user_id)}"


def set_unsubscribed(tracker: Tracker, user_id: int, unsubscribed: bool) -> None:
    with tracker.database.write() as connection:
        accounts.set_unsubscribed(connection, user_id, unsubscribed)
        if not unsubscribed:
            _turned_on(tracker, connection, user_id, "email")


def working_channels(tracker: Tracker, user: User) -> list[Channel]:
    """Those by which an alert can reach the user now."""
    with tracker.database.read() as connection:
        works: dict[Channel, bool] = {
            "email": tracker.settings.mailer is not None and not user.unsubscribed,
            "push": bool(accounts.subscriptions(connection, user.id)),
        }
    return [channel for channel in works if works[channel]]


def subscribe(tracker: Tracker, user: User, endpoint: str, p256dh: str, auth: str) -> None:
    """The oldest browser makes room for the newest."""
    allowed = ("https://", "http://") if tracker.settings.network.allow_private else ("https://",)
    if not (is_web_url(endpoint) and endpoint.startswith(allowed)):
        raise RefusedError("the push endpoint should be an https URL")
    refuse_private(tracker, endpoint)
    push.check(tracker, Subscription(0, endpoint, p256dh, auth))
    with tracker.database.write() as connection:
        accounts.subscribe(connection, user.id, endpoint, p256dh, auth)
        for old in accounts.subscriptions(connection, user.id)[:-_MOST_BROWSERS]:
            accounts.drop_subscription(connection, user.id, old.endpoint)
        _turned_on(tracker, connection, user.id, "push")


def drop_subscription(tracker: Tracker, user: User, endpoint: str) -> None:
    with tracker.database.write() as connection:
        accounts.drop_subscription(connection, user.id, endpoint)


def revoke_token(tracker: Tracker, user: User, hashed: str) -> None:
    with tracker.database.write() as connection:
        accounts.revoke_token(connection, user.id, hashed)


def revoke_tokens(tracker: Tracker, user: User) -> None:
    with tracker.database.write() as connection:
        accounts.revoke_tokens(connection, user.id, "api")


def delete(tracker: Tracker, user: User) -> None:
    """With its watches, alerts, tokens and subscriptions. Price histories belong to nobody, and stay."""
    with tracker.database.write() as connection:
        accounts.delete_user(connection, user)


def _turned_on(tracker: Tracker, connection: Connection, user_id: int, channel: Channel) -> None:
    chosen = [watch.id for watch in watches.of_user(connection, user_id) if channel in watch.channels]
    offer_channel(tracker, connection, chosen, channel)


def _new_api_token(tracker: Tracker, connection: Connection, user: User, secret: str = "") -> str:
    if len(accounts.api_tokens(connection, user.id)) >= _MOST_TOKENS:
        raise RefusedError(f"an account can have {_MOST_TOKENS} tokens", "revoke some on its page first")
    return _new_token(tracker, connection, user, "api", secret)


def _new_token(
    tracker: Tracker, connection: Connection, user: User, kind: TokenKind, secret: str = ""
) -> str:
    token, now = f"sw_{secret or secrets.token_urlsafe(32)}", tracker.now()
    is_session = kind == "session"
    stored = ApiToken(_hashed(token), now, None if is_session else token[-4:])
    accounts.add_token(connection, stored, kind, user.id, now + SESSION_LIFE if is_session else None)
    return token


def _hashed(token: str) -> str:
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()
