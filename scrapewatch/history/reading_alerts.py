"""Reading back the alerts that fired, and the channels that have yet to take them."""

from datetime import datetime

from scrapewatch.history.database import History
from scrapewatch.model.records import LoggedAlert
from scrapewatch.model.values import from_json

_SHOWN = "FROM alert_log WHERE source NOT IN (SELECT name FROM sources WHERE removed)"


def alerts(history: History, first_run: int, last_run: int, limit: int) -> list[LoggedAlert]:
    """The latest run's first."""
    rows = history.query(
        f"SELECT * {_SHOWN} AND run BETWEEN ? AND ? ORDER BY run DESC, position LIMIT ?",
        [first_run, last_run, limit],
    )
    return [
        LoggedAlert(
            source=row["source"],
            started=datetime.fromisoformat(row["started"]),
            rule=row["rule"],
            key=row["key"] and from_json(row["key"]),
            label=row["label"],
            reason=row["reason"],
            delivered=from_json(row["delivered"]),
            waiting=from_json(row["waiting"]),
        )
        for row in rows
    ]


def alert_count(history: History, run: int) -> int:
    return int(history.db.execute(f"SELECT count(*) {_SHOWN} AND run = ?", [run]).fetchone()[0])


def stuck_channels(history: History) -> dict[str, str]:
    """Why the last attempt failed, for each channel that still has a digest to take."""
    query = "SELECT channel, error FROM digests WHERE NOT acknowledged AND error IS NOT NULL ORDER BY rowid"
    return {row["channel"]: row["error"] for row in history.query(query)}
