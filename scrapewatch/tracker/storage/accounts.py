"""Users, their tokens and sign-in links, and their browsers' push subscriptions."""

from typing import Literal, NamedTuple

from sqlalchemy import Connection, bindparam, delete, func, or_, select, update

from scrapewatch.tracker.storage.database import upsert
from scrapewatch.tracker.storage.schema import push_subscriptions, sign_in_links, tokens, users

TokenKind = Literal["session", "api"]


class User(NamedTuple):
    id: int
    email: str
    unsubscribed: bool


class Subscription(NamedTuple):
    id: int
    endpoint: str
    p256dh: str
    auth: str


_USERS = select(users.c.id, users.c.email, users.c.unsubscribed)
_BY_TOKEN = _USERS.join(tokens).where(
    tokens.c.hash == bindparam("hash"),
    tokens.c.kind == bindparam("kind"),
    or_(tokens.c.expires_at.is_(None), tokens.c.expires_at > bindparam("now")),
)


def user(connection: Connection, user_id: int) -> User | None:
    row = connection.execute(_USERS.where(users.c.id == user_id)).first()
    return User(*row) if row else None


def ensure_user(connection: Connection, email: str, now: float) -> User:
    connection.execute(upsert(connection, users).values(email=email, created_at=now).on_conflict_do_nothing())
    return User(*connection.execute(_USERS.where(users.c.email == email)).one())


def set_unsubscribed(connection: Connection, user_id: int, unsubscribed: bool) -> None:
    connection.execute(update(users).where(users.c.id == user_id).values(unsubscribed=unsubscribed))


def delete_user(connection: Connection, owner: User) -> None:
    connection.execute(delete(sign_in_links).where(sign_in_links.c.email == owner.email))
    connection.execute(delete(users).where(users.c.id == owner.id))


def add_token(
    connection: Connection, hashed: str, kind: TokenKind, user_id: int, now: float, expires_at: float | None
) -> None:
    row = {"hash": hashed, "kind": kind, "user_id": user_id, "created_at": now, "expires_at": expires_at}
    connection.execute(tokens.insert(), row)


def user_by_token(connection: Connection, hashed: str, kind: TokenKind, now: float) -> User | None:
    row = connection.execute(_BY_TOKEN, {"hash": hashed, "kind": kind, "now": now}).first()
    return User(*row) if row else None


def count_tokens(connection: Connection, user_id: int, kind: TokenKind) -> int:
    return (
        connection.scalar(select(func.count()).where(tokens.c.user_id == user_id, tokens.c.kind == kind)) or 0
    )


def revoke_token(connection: Connection, hashed: str) -> None:
    connection.execute(delete(tokens).where(tokens.c.hash == hashed))


def revoke_tokens(connection: Connection, user_id: int, kind: TokenKind) -> None:
    connection.execute(delete(tokens).where(tokens.c.user_id == user_id, tokens.c.kind == kind))


def add_link(connection: Connection, hashed: str, email: str, expires_at: float) -> None:
    connection.execute(sign_in_links.insert(), {"hash": hashed, "email": email, "expires_at": expires_at})


def link_email(connection: Connection, hashed: str, now: float) -> str | None:
    valid = sign_in_links.c.hash == hashed, sign_in_links.c.expires_at > now
    email: str | None = connection.scalar(select(sign_in_links.c.email).where(*valid))
    return email


def use_link(connection: Connection, hashed: str, now: float) -> str | None:
    valid = sign_in_links.c.hash == hashed, sign_in_links.c.expires_at > now
    email: str | None = connection.scalar(
        delete(sign_in_links).where(*valid).returning(sign_in_links.c.email)
    )
    return email


def forget_expired(connection: Connection, now: float) -> None:
    for table in (tokens, sign_in_links):
        connection.execute(delete(table).where(table.c.expires_at <= now))


def subscribe(connection: Connection, user_id: int, endpoint: str, p256dh: str, auth: str) -> None:
    """A browser's endpoint goes to whoever last signed in there."""
    values = {"user_id": user_id, "p256dh": p256dh, "auth": auth}
    insert = upsert(connection, push_subscriptions).values(endpoint=endpoint, **values)
    connection.execute(insert.on_conflict_do_update(index_elements=["endpoint"], set_=values))


def subscriptions(connection: Connection, user_id: int) -> list[Subscription]:
    query = select(*(push_subscriptions.c[name] for name in Subscription._fields))
    own = query.where(push_subscriptions.c.user_id == user_id).order_by(push_subscriptions.c.id)
    return [Subscription(*row) for row in connection.execute(own)]


def drop_subscription(connection: Connection, user_id: int, endpoint: str) -> None:
    that = push_subscriptions.c.user_id == user_id, push_subscriptions.c.endpoint == endpoint
    connection.execute(delete(push_subscriptions).where(*that))
