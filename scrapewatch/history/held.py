"""A held run waits here, whole, until someone accepts it or a later run replaces it."""

from datetime import datetime

import msgspec

from scrapewatch.history.database import History
from scrapewatch.history.findings import Findings
from scrapewatch.history.stage import Stage, Staged
from scrapewatch.model.values import to_json
from scrapewatch.model.visits import Visit


def hold(history: History, source: int, run: int, findings: Findings, stage: Stage) -> None:
    release(history, source)
    db = history.db
    db.execute("INSERT INTO held_runs VALUES (?, ?, ?)", [source, run, to_json(findings)])
    db.executemany(
        "INSERT INTO held_rows VALUES (?, ?, ?, ?, ?, ?)",
        (
            (source, position, row.key, row.data, row.readable, row.digest)
            for position, row in enumerate(stage.in_walk_order())
        ),
    )
    db.executemany(
        "INSERT INTO held_pages VALUES (?, ?)", ((source, page[2]) for page in stage.packed_visits())
    )


def release(history: History, source: int) -> None:
    for table in ("held_runs", "held_rows", "held_pages"):
        history.db.execute(f"DELETE FROM {table} WHERE source = ?", [source])


def recall(history: History, name: str, stage: Stage) -> tuple[Findings, datetime] | None:
    """Fills `stage` with the source's held run, and says what it found and when."""
    db = history.db
    held = db.execute(
        """SELECT source, findings, started FROM held_runs
           JOIN sources ON sources.id = source JOIN runs ON runs.id = run WHERE name = ?""",
        [name],
    ).fetchone()
    if not held:
        return None
    source = [held["source"]]
    query = "SELECT key, data, readable, digest FROM held_rows WHERE source = ? ORDER BY position"
    for key, data, readable, digest in db.execute(query, source):
        stage.add(Staged(key, data, readable, digest=digest))
    for (facts,) in db.execute("SELECT facts FROM held_pages WHERE source = ?", source):
        stage.remember(Visit.unpacked(facts))
    return msgspec.json.decode(held["findings"], type=Findings), datetime.fromisoformat(held["started"])
