"""Signing in and out, tokens, unsubscribing and push subscriptions."""

import hashlib
import secrets

from sqlalchemy import Connection

from scrapewatch.model.urls import is_web_url
from scrapewatch.tracker import push
from scrapewatch.tracker.actions import allowances
from scrapewatch.tracker.actions.catalogue import refuse_private
from scrapewatch.tracker.context import Tracker
from scrapewatch.tracker.errors import NotFoundError, RefusedError
from scrapewatch.tracker.queues import Job
from scrapewatch.tracker.rules.addresses import email_address
from scrapewatch.tracker.rules.spans import DAY, HOUR, MINUTE
from scrapewatch.tracker.storage import accounts
from scrapewatch.tracker.storage.accounts import Subscription, TokenKind, User

SESSION_LIFE = 30 * DAY
LINK_LIFE = 30 * MINUTE
_MOST_BROWSERS = 10
_MOST_TOKENS = 100
_SPENT_LINK = "this sign-in link has been used or has expired; ask for a new one"


def issue_token(tracker: Tracker, email: str) -> str:
    """Makes the account if need be."""
    with tracker.database.write() as connection:
        user = accounts.ensure_user(connection, email_address(email), tracker.now())
        if accounts.count_tokens(connection, user.id, "api") >= _MOST_TOKENS:
            raise RefusedError(f"an account can have {_MOST_TOKENS} tokens; revoke them on its page first")
        return _new_token(tracker, connection, user, "api")


def user_for(tracker: Tracker, token: str, kind: TokenKind) -> User | None:
    with tracker.database.read() as connection:
        return accounts.user_by_token(connection, _hashed(token), kind, tracker.now())


def ask_for_link(tracker: Tracker, email: str, client_address: str) -> None:
    """The job makes the link, so that no secret waits in a queue."""
    email, most = email_address(email), tracker.settings.options.limits.sign_ins_per_hour
    if tracker.settings.mailer is None:
        raise RefusedError(
            "this tracker cannot send email; ask its operator for a link from `tracker sign-in`"
        )
    with tracker.database.write() as connection:
        allowances.spend(tracker, connection, "sign-in links in an hour", client_address, 6 * most, HOUR)
        allowances.spend(tracker, connection, "sign-in links in an hour", email, most, HOUR)
        tracker.queues.put(connection, Job("sign_in", {"email": email}, "chores"))


def new_link(tracker: Tracker, email: str) -> str:
    token = secrets.token_urlsafe(32)
    with tracker.database.write() as connection:
        accounts.add_link(connection, _hashed(token), email_address(email), tracker.now() + LINK_LIFE)
    return f"{tracker.public_url()}/sign-in/{token}"


def owner_of_link(tracker: Tracker, token: str) -> str:
    with tracker.database.read() as connection:
        if email := accounts.link_email(connection, _hashed(token), tracker.now()):
            return email
    raise NotFoundError(_SPENT_LINK)


def sign_in(tracker: Tracker, token: str) -> str:
    """Spends the link, and returns a session's token."""
    with tracker.database.write() as connection:
        if email := accounts.use_link(connection, _hashed(token), tracker.now()):
            return _new_token(
                tracker, connection, accounts.ensure_user(connection, email, tracker.now()), "session"
            )
    raise NotFoundError(_SPENT_LINK)


def sign_out(tracker: Tracker, session: str) -> None:
    with tracker.database.write() as connection:
        accounts.revoke_token(connection, _hashed(session))


def unsubscribe_path(tracker: Tracker, user_id: int) -> str:
    return f"/unsubscribe/{user_id}/{tracker.sign('unsubscribe', user_id)}"


def set_unsubscribed(tracker: Tracker, user_id: int, unsubscribed: bool) -> None:
    with tracker.database.write() as connection:
        accounts.set_unsubscribed(connection, user_id, unsubscribed)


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


def drop_subscription(tracker: Tracker, user: User, endpoint: str) -> None:
    with tracker.database.write() as connection:
        accounts.drop_subscription(connection, user.id, endpoint)


def revoke_tokens(tracker: Tracker, user: User) -> None:
    with tracker.database.write() as connection:
        accounts.revoke_tokens(connection, user.id, "api")


def delete(tracker: Tracker, user: User) -> None:
    """With its watches, alerts, tokens and subscriptions. Price histories belong to nobody, and stay."""
    with tracker.database.write() as connection:
        accounts.delete_user(connection, user)


def _new_token(tracker: Tracker, connection: Connection, user: User, kind: TokenKind) -> str:
    token, now = f"sw_{secrets.token_urlsafe(32)}", tracker.now()
    accounts.add_token(
        connection, _hashed(token), kind, user.id, now, now + SESSION_LIFE if kind == "session" else None
    )
    return token


def _hashed(token: str) -> str:
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()
