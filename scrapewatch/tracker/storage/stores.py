"""Stores: which have work waiting, and which are refusing us."""

from sqlalchemy import Connection, bindparam, exists, or_, select, update

from scrapewatch.tracker.rules.schedule import Priority
from scrapewatch.tracker.storage.schema import listings, slots, stores

_waiting = exists().where(listings.c.store == stores.c.name, listings.c.next_check_at <= bindparam("now"))
_NOT_QUEUED = stores.c.queued_until <= bindparam("now")
_DUE = (
    select(stores.c.name)
    .where(
        _NOT_QUEUED,
        ~exists().where(slots.c.key == stores.c.name, slots.c.free_at > bindparam("free_by")),
        or_(*(_waiting.where(listings.c.priority == int(priority)) for priority in Priority)),
    )
    .order_by(stores.c.queued_until)
)


def due(connection: Connection, now: float, free_by: float, limit: int) -> list[str]:
    """Those that have waited longest go first."""
    return list(connection.scalars(_DUE.limit(limit), {"now": now, "free_by": free_by}))


def mark_queued(connection: Connection, names: list[str], now: float, until: float) -> list[str]:
    """Returns those that no other process has queued in the meantime."""
    free = select(stores.c.name).where(stores.c.name.in_(names), _NOT_QUEUED)
    mine = stores.c.name.in_(free.with_for_update(key_share=True, skip_locked=True))
    marking = update(stores).where(mine).values(queued_until=until).returning(stores.c.name)
    return list(connection.scalars(marking, {"now": now}))


def mark_idle(connection: Connection, name: str, now: float) -> None:
    connection.execute(update(stores).where(stores.c.name == name).values(queued_until=now))


def count_refusal(connection: Connection, name: str, problem: str) -> int:
    """Returns how many there have been in a row."""
    counting = (
        update(stores).where(stores.c.name == name).values(failures=stores.c.failures + 1, problem=problem)
    )
    return connection.scalar(counting.returning(stores.c.failures)) or 1


def forgive(connection: Connection, name: str) -> None:
    failing = update(stores).where(stores.c.name == name, stores.c.failures > 0)
    connection.execute(failing.values(failures=0, problem=None))


def refusing(connection: Connection) -> dict[str, tuple[float | None, str]]:
    """Until when each is left alone, and why."""
    query = select(stores.c.name, slots.c.free_at, stores.c.problem).outerjoin(
        slots, slots.c.key == stores.c.name
    )
    return {name: (until, why) for name, until, why in connection.execute(query.where(stores.c.failures > 0))}
