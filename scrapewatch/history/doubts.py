"""The record of what was doubted, and how it was settled."""

from collections.abc import Mapping
from itertools import groupby

from scrapewatch.history.database import History
from scrapewatch.history.findings import Findings
from scrapewatch.model.doubts import OPEN_OUTCOMES, DoubtedItem, DoubtRecord, LoggedDoubt
from scrapewatch.model.values import from_json, to_json

_OF_THE_LAST_STORED_RUN = """
SELECT * FROM doubts WHERE source = ?1 AND run = (SELECT max(run) FROM checks WHERE source = ?1 AND stored)
"""
_NOTE_HABIT = """
INSERT INTO habits VALUES (?, ?, ?, ?)
ON CONFLICT DO UPDATE SET items = max(items, excluded.items), run = excluded.run
"""


def doubts_by_run(history: History) -> dict[int, list[LoggedDoubt]]:
    rows = history.db.execute(
        """SELECT name AS source, run, started AS first_seen, subject, field, reason, items, outcome, settlement,
                  keys
           FROM doubts JOIN sources ON sources.id = source JOIN runs ON runs.id = since_run
           WHERE NOT removed ORDER BY run, name, items DESC"""
    )
    doubts = (LoggedDoubt(**{**row, "keys": tuple(from_json(row["keys"]))}) for row in rows)
    return {run: list(of_one_run) for run, of_one_run in groupby(doubts, lambda doubt: doubt.run)}


def doubted_keys(history: History, source: str) -> set[str]:
    """Of the items that are in doubt now."""
    return {key for (key,) in history.db.execute("SELECT key FROM doubted_items WHERE source = ?", [source])}


def write_doubts(history: History, source: int, run: int, findings: Findings) -> None:
    """Call this before the run's check is written. A doubt that was open and is not raised again has passed."""
    db = history.db
    earlier = {
        row["subject"]: row
        for row in db.execute(_OF_THE_LAST_STORED_RUN, [source]).fetchall()
        if row["outcome"] in OPEN_OUTCOMES
    }
    passed = {
        subject: DoubtRecord(
            subject, row["reason"], row["field"], row["items"], "passed", "the site no longer shows it"
        )
        for subject, row in earlier.items()
        if row["outcome"] == "waiting"
    }
    for each in (passed | {record.subject: record for record in findings.doubts}).values():
        since = earlier[each.subject]["since_run"] if each.subject in earlier else run
        facts = (each.reason, each.field, each.items, each.outcome, each.settlement, to_json(each.keys))
        db.execute(
            "INSERT INTO doubts VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            (source, run, each.subject, since, *facts),
        )
    believed = [each for each in findings.doubts if each.outcome in ("stood", "accepted")]
    habits = [(sign, each.items) for each in believed for sign in each.signs]
    # A habit that shows again lasts longer, but does not grow.
    habits += [(sign, 0) for sign in findings.usual]
    db.executemany(_NOTE_HABIT, ((source, sign, items, run) for sign, items in habits))


def write_withheld(history: History, source: int, run: int, items: Mapping[str, DoubtedItem]) -> None:
    history.db.execute("DELETE FROM withheld WHERE source = ?", [source])
    history.db.executemany(
        "INSERT INTO withheld VALUES (?, ?, ?, ?, ?, ?, ?)",
        (
            (source, key, item.subject, item.digest, item.runs, item.since_run or run, to_json(item.troubles))
            for key, item in items.items()
        ),
    )
