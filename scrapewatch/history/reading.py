"""Reading runs, changes and problems back from the history."""

import sqlite3
from collections.abc import Iterator, Sequence
from datetime import datetime
from itertools import groupby
from typing import Literal

import msgspec

from scrapewatch.history.database import History
from scrapewatch.history.doubts import doubts_by_run
from scrapewatch.model.doubts import LoggedDoubt
from scrapewatch.model.records import LoggedChange, Run
from scrapewatch.model.runs import Check, Failure, Problem
from scrapewatch.model.values import currency_column, from_json, percent_between
from scrapewatch.model.web import Traffic
from scrapewatch.sources.shape import Shape

ChangeGroup = Literal["all", "moved"]

# Without a percentage the currency may have changed too, so the item's earlier values are read as well.
_CHANGES = """
SELECT source, run, item, key, kind, field, before, after, percent, data, '' AS variant, NULL AS currencies,
       CASE WHEN percent IS NULL AND field IS NOT NULL THEN
           (SELECT data FROM versions WHERE item = change_log.item AND until_run = change_log.run)
       END
FROM change_log WHERE source NOT IN (SELECT name FROM sources WHERE removed)
"""
# The steps of tracked values in runs whose changes were pruned. A note names a field that an edit reread.
_PRUNED_STEPS = """
SELECT name, run, item, key,
       CASE field || before || after WHEN 'in_stocktruefalse' THEN 'sold_out'
                                     WHEN 'in_stockfalsetrue' THEN 'reopened' ELSE 'changed' END,
       field, before, after, NULL, (SELECT data FROM versions WHERE id = version), variant, currencies, NULL
FROM (
    SELECT item, run, field, variant, lag(value) OVER series AS before, value AS after,
           json_array(currency, lag(currency) OVER series) AS currencies
    FROM points WINDOW series AS (PARTITION BY item, field, variant ORDER BY run)
) JOIN items ON items.id = item JOIN sources ON sources.id = items.source JOIN checks USING (source, run)
WHERE run >= :first AND before IS NOT NULL AND state != 'gone' AND NOT snapshot AND NOT baseline
      AND changes AND NOT removed AND NOT instr(notes, '`' || field || '`')
"""
_COUNTS = (
    "records",
    "repeats",
    "pages",
    "unchanged_pages",
    "saved_bytes",
    "seconds",
    "changes",
    "parse_errors",
)


def shapes(history: History) -> dict[str, Shape]:
    rows = history.db.execute("SELECT name, shape FROM sources WHERE NOT removed ORDER BY name")
    return {row["name"]: msgspec.json.decode(row["shape"], type=Shape) for row in rows}


def runs(history: History) -> list[Run]:
    """Oldest first."""
    rows = history.db.execute(
        """SELECT checks.*, name, started FROM checks
           JOIN sources ON sources.id = source JOIN runs ON runs.id = run
           WHERE NOT removed ORDER BY run, name"""
    )
    doubts = doubts_by_run(history)
    return [_run(list(checks), doubts.get(run, [])) for run, checks in groupby(rows, lambda row: row["run"])]


def _run(rows: list[sqlite3.Row], doubts: list[LoggedDoubt]) -> Run:
    pruned = frozenset(row["name"] for row in rows if row["stored"] and not row["snapshot"])
    return Run(
        rows[0]["run"],
        datetime.fromisoformat(rows[0]["started"]),
        list(map(_check, rows)),
        pruned,
        tuple(doubts),
    )


def _check(row: sqlite3.Row) -> Check:
    return Check(
        source=row["name"],
        door=row["door"],
        status=row["status"],
        is_held_in_part=row["status"] == "held" and bool(row["stored"]),
        baseline=bool(row["baseline"]),
        complete=bool(row["complete"]),
        traffic=Traffic(row["requests"], row["retries"], row["bytes"]),
        failure=_failure(row) if row["failure_class"] else None,
        notes=from_json(row["notes"]),
        **{name: row[name] for name in _COUNTS},
    )


def _failure(row: sqlite3.Row) -> Failure:
    advice = row["failure_advice"] or ""
    cause = row["failure_message"].removesuffix(f"; {advice}")
    return Failure(row["failure_class"], cause, advice, row["failure_status"])


def changes(
    history: History, run: int, source: str | None = None, group: ChangeGroup = "all", limit: int = -1
) -> Iterator[LoggedChange]:
    """Lifecycle changes first, then the largest. Only the group `all` has a baseline's items."""
    rows = history.db.execute(
        f"""{_CHANGES} AND run = :run AND source = coalesce(:source, source) AND (:all OR NOT baseline)
            ORDER BY kind = 'changed', baseline, abs(percent) DESC, kind DESC, source, item, field
            LIMIT :limit""",
        {"run": run, "source": source, "all": group == "all", "limit": limit},
    )
    return map(_change, rows)


def changes_by_item(history: History, runs: Sequence[Run]) -> Iterator[LoggedChange]:
    """Of these latest runs, each item's oldest first. Where they were pruned, tracked values stand in."""
    pruned = f"UNION ALL {_PRUNED_STEPS}" if any(run.pruned for run in runs) else ""
    first = next((run.id for run in runs if run.changes), runs[-1].id + 1)
    query = f"{_CHANGES} AND run >= :first AND NOT baseline {pruned} ORDER BY item, run"
    return map(_change, history.db.execute(query, {"first": first}))


def _change(found: sqlite3.Row) -> LoggedChange:
    source, run, item, key, kind, field, before, after, percent, data, variant, currencies, earlier = found
    key, before, after = from_json(key), before and from_json(before), after and from_json(after)
    row = from_json(data) if data else key
    currency = former = row.get(currency_column(field or "price"))
    if currencies:
        currency, former = from_json(currencies)
    elif earlier:
        former = from_json(earlier).get(currency_column(field))
    if percent == 0:
        percent = percent_between(before, after)  # The stored one is rounded.
    return LoggedChange(
        source, run, item, key, kind, field, before, after, percent, row, currency, former, variant
    )


def problems(history: History, run: int, limit: int) -> list[tuple[str, Problem]]:
    rows = history.query(
        """SELECT name, key, page, field, message FROM problems JOIN sources ON sources.id = source
           WHERE run = ? AND NOT removed ORDER BY name, problems.rowid LIMIT ?""",
        [run, limit],
    )
    return [(row.pop("name"), Problem(**row)) for row in rows]
