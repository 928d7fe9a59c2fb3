"""How much each listing is wanted: its watches, and its views by day."""

from collections.abc import Collection, Mapping

from sqlalchemy import Connection, bindparam, delete, func, select

from scrapewatch.tracker.rules.schedule import VIEW_DAYS, Demand
from scrapewatch.tracker.rules.spans import day_of
from scrapewatch.tracker.storage.bulk import among_ids
from scrapewatch.tracker.storage.database import upsert
from scrapewatch.tracker.storage.schema import listings, targets, views

_ENOUGH_WATCHES = 1000
"""More than this many do not shorten an interval, so they are not counted."""

_watching = select(targets.c.watch_id).where(targets.c.listing_id == listings.c.id).correlate(listings)
_DEMAND = select(
    listings.c.id,
    select(func.count()).select_from(_watching.limit(_ENOUGH_WATCHES).subquery()).scalar_subquery(),
    select(func.coalesce(func.sum(views.c["count"]), 0))
    .where(views.c.listing_id == listings.c.id, views.c.day > bindparam("after_day"))
    .scalar_subquery(),
).where(among_ids(listings.c.id))


def of(connection: Connection, ids: Collection[int], now: float) -> dict[int, Demand]:
    rows = connection.execute(_DEMAND, {"ids": list(ids), "after_day": day_of(now) - VIEW_DAYS})
    return {listing_id: Demand(watches, seen) for listing_id, watches, seen in rows}


def add_views(connection: Connection, counts: Mapping[int, int], now: float) -> None:
    insert = upsert(connection, views)
    total = {"count": views.c["count"] + insert.excluded["count"]}
    rows = [{"listing_id": key, "day": day_of(now), "count": count} for key, count in counts.items()]
    if rows:
        connection.execute(insert.on_conflict_do_update(index_elements=views.primary_key, set_=total), rows)


def forget_old_views(connection: Connection, now: float) -> None:
    connection.execute(delete(views).where(views.c.day <= day_of(now) - VIEW_DAYS))
