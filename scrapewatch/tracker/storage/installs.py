"""Paired browser extensions, and their reports that no crawl has looked into yet."""

from collections.abc import Collection, Mapping
from typing import Any, NamedTuple

from sqlalchemy import Connection, bindparam, delete, func, select, update

from scrapewatch.tracker.rules.spans import DAY
from scrapewatch.tracker.rules.trust import TRUSTED, Report, Trust
from scrapewatch.tracker.storage.accounts import User
from scrapewatch.tracker.storage.bulk import among_ids
from scrapewatch.tracker.storage.database import upsert
from scrapewatch.tracker.storage.schema import installs, reports, users


class Install(NamedTuple):
    id: int
    public_key: str
    created_at: float
    trust: Trust
    user: User


_TRUST = installs.c.trust, installs.c.trust_rose_at
_OWNER = [users.c[name] for name in User._fields]
_SELECT = select(installs.c.id, installs.c.public_key, installs.c.created_at, *_TRUST, *_OWNER).join_from(
    installs, users
)
_BY_KEY = _SELECT.where(installs.c.public_key == bindparam("public_key"))
_TAKE = (
    delete(reports)
    .where(among_ids(reports.c.listing_id))
    .returning(*(reports.c[name] for name in Report._fields))
)


def add(connection: Connection, user_id: int, public_key: str, now: float) -> None:
    row = {"user_id": user_id, "public_key": public_key, "created_at": now}
    connection.execute(upsert(connection, installs).on_conflict_do_nothing(), row)


def by_key(connection: Connection, public_key: str) -> Install | None:
    row = connection.execute(_BY_KEY, {"public_key": public_key}).first()
    return _install(tuple(row)) if row else None


def of_user(connection: Connection, user_id: int) -> list[Install]:
    own = _SELECT.where(installs.c.user_id == user_id).order_by(installs.c.id)
    return [_install(tuple(row)) for row in connection.execute(own)]


def remove(connection: Connection, user_id: int, install_id: int) -> None:
    connection.execute(delete(installs).where(installs.c.user_id == user_id, installs.c.id == install_id))


def lock_trust(connection: Connection, ids: Collection[int]) -> dict[int, Trust]:
    query = select(installs.c.id, *_TRUST).where(installs.c.id.in_(ids)).order_by(installs.c.id)
    return {key: Trust(*trust) for key, *trust in connection.execute(query.with_for_update(key_share=True))}


def save_trust(connection: Connection, trusts: Mapping[int, Trust]) -> None:
    rows = [{"key": key, "trust": score, "trust_rose_at": at} for key, (score, at) in trusts.items()]
    if rows:
        connection.execute(update(installs).where(installs.c.id == bindparam("key")), rows)


def keep_report(connection: Connection, report: Report) -> None:
    """An install's latest change is kept beside its latest check, so that a check cannot cover up a lie."""
    row = report._asdict() | {"pending": report.is_change}
    insert = upsert(connection, reports).values(row)
    connection.execute(insert.on_conflict_do_update(index_elements=reports.primary_key, set_=row))


def count_witnesses(connection: Connection, report: Report, since: float) -> int:
    """The users whose trusted installs have reported this very change."""
    same = (
        select(func.count(installs.c.user_id.distinct()))
        .join_from(reports, installs)
        .where(
            reports.c.listing_id == report.listing_id,
            reports.c.pending,
            reports.c.price_cents == report.price_cents,
            reports.c.available == report.available,
            reports.c.observed_at >= since,
            installs.c.trust >= TRUSTED,
        )
    )
    return connection.scalar(same) or 0


def close_pending(connection: Connection, listing_id: int) -> None:
    connection.execute(update(reports).where(reports.c.listing_id == listing_id).values(pending=False))


def take_reports(connection: Connection, listing_ids: Collection[int]) -> list[Report]:
    return [Report(*row) for row in connection.execute(_TAKE, {"ids": list(listing_ids)})]


def forget_old_reports(connection: Connection, now: float) -> None:
    connection.execute(delete(reports).where(reports.c.observed_at < now - DAY))


def _install(row: tuple[Any, ...]) -> Install:
    return Install(row[0], row[1], row[2], Trust(*row[3:5]), User(*row[5:]))
