"""Letting go of old snapshots and points, as the settings allow."""

from collections.abc import Iterable, Iterator
from datetime import datetime, timedelta

from scrapewatch.history.database import History
from scrapewatch.model.values import to_json
from scrapewatch.sources.settings import Retention

_USUAL_RUNS = 30
_USUAL_TIME = timedelta(days=30)
_LONGEST_COUNTED_GAP = timedelta(days=35)
_OLDEST_KEPT = "SELECT run FROM checks WHERE source = ? AND stored ORDER BY run DESC LIMIT 1 OFFSET ?"
_IS_OURS = "(SELECT source FROM items WHERE id = item) = :source"
_EXPIRED_RUNS = "SELECT run FROM checks WHERE source = :source AND snapshot AND run < :oldest"
_FORGOTTEN_ITEMS = """
SELECT id FROM items WHERE source = :source AND version IS NULL
AND NOT EXISTS (SELECT 1 FROM versions WHERE item = items.id AND until_run IS NOT NULL)
AND NOT EXISTS (SELECT 1 FROM points WHERE item = items.id)
"""
_IS_A_NEEDED_BASE = """
EXISTS (SELECT 1 FROM items JOIN stored_versions AS now ON now.id = version
        WHERE items.id = old.item AND now.base = old.id)
OR EXISTS (SELECT 1 FROM stored_versions AS kept
           WHERE kept.item = old.item AND kept.until_run >= :oldest AND kept.base = old.id)
"""
# An item that has left keeps its tracked values, and so the last row, which names it.
_NAMES_A_PAST = """
EXISTS (SELECT 1 FROM items WHERE id = old.item AND version IS NULL)
AND EXISTS (SELECT 1 FROM points WHERE item = old.item)
AND (SELECT old.id IN (id, coalesce(base, id)) FROM stored_versions
     WHERE item = old.item AND until_run IS NOT NULL ORDER BY until_run DESC LIMIT 1)
"""
_DROP_SNAPSHOTS = (
    f"DELETE FROM changes WHERE run IN ({_EXPIRED_RUNS}) AND {_IS_OURS}",
    # A version that the oldest kept run replaced stays: it names the items that that run removed.
    f"""DELETE FROM stored_versions AS old
        WHERE until_run IS NOT NULL AND until_run < :oldest AND {_IS_OURS}
        AND NOT ({_IS_A_NEEDED_BASE}) AND NOT ({_NAMES_A_PAST})""",
    "DELETE FROM problems WHERE source = :source AND run < :oldest",
    f"DELETE FROM states WHERE item IN ({_FORGOTTEN_ITEMS})",
    f"DELETE FROM items WHERE id IN ({_FORGOTTEN_ITEMS})",
    "UPDATE checks SET snapshot = 0 WHERE source = :source AND run < :oldest",
)
_DROP_QUIET_SNAPSHOTS = (
    "DELETE FROM problems WHERE source = :source AND run < :oldest",
    "UPDATE checks SET snapshot = 0 WHERE source = :source AND run < :oldest AND snapshot AND NOT changes",
)
# The point in force at the cut stays, or a price that has held since then would have no history at all.
_DROP_POINTS = f"""
WITH old AS (SELECT value FROM json_each(:old))
DELETE FROM points WHERE run IN old AND {_IS_OURS} AND EXISTS (
    SELECT 1 FROM points AS later
    WHERE (later.item, later.field, later.variant) = (points.item, points.field, points.variant)
    AND later.run > points.run AND later.run IN old
)
"""


class Pruner:
    """For the run that started at `now`."""

    def __init__(self, history: History, retention: Retention, now: datetime) -> None:
        self._db = history.db
        self._snapshots = retention.snapshots
        self._last_old_run = next(self._older_than(_USUAL_TIME - timedelta(seconds=1), now), 0)
        days = retention.points_days
        self._runs_past_points = list(self._older_than(timedelta(days=days), now)) if days else []

    def prune(self, source: int, holds_texts: bool = False) -> None:
        """The versions of a text are kept for as long as tracked values are."""
        oldest = self._oldest_kept(source)
        if holds_texts:
            for statement in _DROP_QUIET_SNAPSHOTS:
                self._db.execute(statement, {"source": source, "oldest": oldest})
            oldest = min(oldest, max(self._runs_past_points, default=0) + 1)
        scope = {"source": source, "oldest": oldest}
        if self._db.execute(_EXPIRED_RUNS, scope).fetchall():
            for statement in _DROP_SNAPSHOTS:
                self._db.execute(statement, scope)
        if self._runs_past_points:
            self._db.execute(_DROP_POINTS, scope | {"old": to_json(self._runs_past_points)})

    def _oldest_kept(self, source: int) -> int:
        found = self._db.execute(_OLDEST_KEPT, [source, (self._snapshots or _USUAL_RUNS) - 1]).fetchone()
        oldest: int = found[0] if found else 0
        return oldest if self._snapshots else min(oldest, self._last_old_run + 1)

    def _older_than(self, limit: timedelta, now: datetime) -> Iterator[int]:
        return _older_than(
            limit, self._db.execute("SELECT id, started FROM runs ORDER BY id DESC").fetchall(), now
        )


def _older_than(limit: timedelta, newest_first: Iterable[tuple[int, str]], now: datetime) -> Iterator[int]:
    """A long gap between two runs may be a wrong clock, so it makes nothing older."""
    age, later = timedelta(), now
    for run, started in newest_first:
        moment = datetime.fromisoformat(started)
        if abs(later - moment) <= _LONGEST_COUNTED_GAP:
            age += later - moment
        if age > limit:
            yield run
        later = moment
