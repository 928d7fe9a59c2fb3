"""Price history: a point for each change, and each day's roll-up."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from datetime import UTC, datetime, timedelta
from math import inf
from typing import NamedTuple

from sqlalchemy import ColumnElement, Connection, bindparam, delete, exists, func, select, text

from scrapewatch.tracker.rules.prices import Voids
from scrapewatch.tracker.rules.series import Day, Point
from scrapewatch.tracker.rules.spans import DAY, day_of
from scrapewatch.tracker.storage.database import is_postgresql, take_turns, upsert
from scrapewatch.tracker.storage.schema import days, listings, points, voids


def is_void(listing_id: ColumnElement[int], at: ColumnElement[float]) -> ColumnElement[bool]:
    return exists().where(voids.c.listing_id == listing_id, voids.c.at == at).correlate_except(voids)


_STANDS = ~is_void(points.c.listing_id, points.c.at)
_DAY_COLUMNS = [days.c[name] for name in Day._fields]
_RAW = (
    select(points.c.at, points.c.price_cents)
    .where(points.c.listing_id == bindparam("listing_id"), _STANDS)
    .order_by(points.c.at)
)
_RAW_SINCE = _RAW.where(points.c.at >= bindparam("since"))
_LISTINGS_DAYS = select(*_DAY_COLUMNS).where(days.c.listing_id == bindparam("listing_id"))
_DAYS_BETWEEN = _LISTINGS_DAYS.where(days.c.day >= bindparam("first"), days.c.day < bindparam("end"))
_DAY_BEFORE = _LISTINGS_DAYS.where(days.c.day < bindparam("first")).order_by(days.c.day.desc()).limit(1)
_TABLE_EXISTS = text("SELECT 1 FROM pg_class WHERE relname = :name AND pg_table_is_visible(oid)")


class ChartPoint(NamedTuple):
    listing_id: int
    at: float
    price_cents: int
    source: str


def add(connection: Connection, changes: Sequence[ChartPoint]) -> None:
    if not changes:
        return
    ensure_partitions(connection, (change.at for change in changes))
    connection.execute(points.insert(), [change._asdict() for change in changes])
    by_day: dict[tuple[int, int], list[Point]] = defaultdict(list)
    for change in changes:
        by_day[change.listing_id, day_of(change.at)].append((change.at, change.price_cents))
    ids, numbers = (set(part) for part in zip(*by_day, strict=True))
    known = select(days.c.listing_id, days.c.day, *_DAY_COLUMNS)
    for listing_id, day, *edges in connection.execute(
        known.where(days.c.listing_id.in_(ids), days.c.day.in_(numbers))
    ):
        if (listing_id, day) in by_day:
            by_day[listing_id, day] += Day(*edges).points
    _roll_up(connection, by_day)


def series(connection: Connection, listing_id: int, first_day: int, first_raw_day: int) -> list[Point]:
    """Oldest first, starting with the price in force before `first_day`."""
    first_raw_day = max(first_raw_day, first_day)
    span = {"listing_id": listing_id, "first": first_day, "end": first_raw_day}
    rolled = list(connection.execute(_DAY_BEFORE, span))
    if first_day < first_raw_day:
        rolled += connection.execute(_DAYS_BETWEEN.order_by(days.c.day), span)
    return [point for row in rolled for point in Day(*row).points] + raw(
        connection, listing_id, first_raw_day * DAY
    )


def raw(connection: Connection, listing_id: int, since: float = 0) -> list[Point]:
    rows = connection.execute(_RAW_SINCE, {"listing_id": listing_id, "since": float(since)})
    return [(at, cents) for at, cents in rows]


def latest(connection: Connection, listing_id: int, limit: int, before: float = inf) -> list[Point]:
    query = _RAW.where(points.c.at < before).order_by(None).order_by(points.c.at.desc()).limit(limit)
    return [(at, cents) for at, cents in connection.execute(query, {"listing_id": listing_id})]


def voided(connection: Connection, listing_id: int) -> list[Point]:
    query = select(points.c.at, points.c.price_cents).where(points.c.listing_id == listing_id, ~_STANDS)
    return [(at, cents) for at, cents in connection.execute(query.order_by(points.c.at.desc()))]


def voids_of(connection: Connection, listing_id: int) -> Voids:
    times = frozenset(connection.scalars(select(voids.c.at).where(voids.c.listing_id == listing_id)))
    standing = latest(connection, listing_id, 1)
    return Voids(times, standing[0][1] if standing else None)


def set_void(connection: Connection, listing_id: int, at: float, void: bool) -> bool:
    """Returns whether there is such a point."""
    if not connection.scalar(select(exists().where(points.c.listing_id == listing_id, points.c.at == at))):
        return False
    connection.execute(delete(voids).where(voids.c.listing_id == listing_id, voids.c.at == at))
    if void:
        connection.execute(voids.insert().values(listing_id=listing_id, at=at))
    day = day_of(at)
    connection.execute(delete(days).where(days.c.listing_id == listing_id, days.c.day == day))
    if left := [point for point in raw(connection, listing_id, day * DAY) if day_of(point[0]) == day]:
        _roll_up(connection, {(listing_id, day): left})
    return True


def biggest_drops(connection: Connection, since: float, limit: int) -> list[tuple[int, int]]:
    """Listings whose confirmed price is furthest below the one at `since`, each with that earlier price."""
    own = select(points.c.price_cents).where(points.c.listing_id == listings.c.id, _STANDS).limit(1)
    was = func.coalesce(
        own.where(points.c.at < since).order_by(points.c.at.desc()).scalar_subquery(),
        own.where(points.c.at >= since).order_by(points.c.at).scalar_subquery(),
    )
    moved = (
        select(listings.c.id, was.label("was"), listings.c.settled_cents.label("now"))
        .where(listings.c.settled_at >= since, listings.c.settled_in_stock)
        .where(~is_void(listings.c.id, listings.c.settled_at))
        .cte()
        .prefix_with("MATERIALIZED")
    )
    fallen = select(moved.c.id, moved.c.was).where(moved.c.now < moved.c.was)
    rows = connection.execute(fallen.order_by(moved.c.now / moved.c.was, moved.c.id).limit(limit))
    return [(listing_id, cents) for listing_id, cents in rows]


def ensure_partitions(connection: Connection, moments: Iterable[float]) -> None:
    """On PostgreSQL each month has a table, made when its first point comes."""
    if not is_postgresql(connection):
        return
    for start in sorted({_month_of(day) for day in set(map(day_of, moments))}):
        name = f"points_{start:%Y_%m}"
        if not connection.scalar(_TABLE_EXISTS, {"name": name}):
            take_turns(connection, "partitions")
            if not connection.scalar(_TABLE_EXISTS, {"name": name}):
                _attach(connection, name, start)


def _attach(connection: Connection, name: str, start: datetime) -> None:
    """Unlike CREATE TABLE ... PARTITION OF, this does not lock readers out."""
    end = (start + timedelta(days=32)).replace(day=1)
    bounds = f"FROM ({start.timestamp()}) TO ({end.timestamp()})"
    connection.exec_driver_sql(f"CREATE TABLE {name} (LIKE points INCLUDING DEFAULTS)")
    connection.exec_driver_sql(f"ALTER TABLE points ATTACH PARTITION {name} FOR VALUES {bounds}")


def _month_of(day: int) -> datetime:
    return datetime.fromtimestamp(day * DAY, UTC).replace(day=1)


def _roll_up(connection: Connection, by_day: Mapping[tuple[int, int], Sequence[Point]]) -> None:
    insert = upsert(connection, days)
    edges = {name: insert.excluded[name] for name in Day._fields}
    connection.execute(
        insert.on_conflict_do_update(index_elements=days.primary_key, set_=edges),
        [{"listing_id": key, "day": day, **Day.of(found)._asdict()} for (key, day), found in by_day.items()],
    )
