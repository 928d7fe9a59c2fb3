"""Recording a run. All of it happens inside the caller's one transaction."""

from collections.abc import Iterable
from dataclasses import asdict, astuple
from datetime import datetime

from scrapewatch.diff.coverage import Coverage
from scrapewatch.diff.items import Update
from scrapewatch.history.database import History
from scrapewatch.history.findings import Findings
from scrapewatch.history.items import ItemWriter
from scrapewatch.history.stage import Stage
from scrapewatch.model.clock import timestamp
from scrapewatch.model.values import to_json
from scrapewatch.model.visits import Visit
from scrapewatch.sources.shape import Shape


def latest_start(history: History) -> str:
    row = history.db.execute("SELECT started FROM runs ORDER BY id DESC LIMIT 1").fetchone()
    return row[0] if row else ""


class RunWriter:
    def __init__(self, history: History, started: datetime) -> None:
        self.history = history
        self.started = started
        self.id_seed = history.id_seed
        """What the ids of this run's alerts and ledger entries derive from."""
        self.id: int = history.db.execute(
            "INSERT INTO runs (started, generation) VALUES (?, ?) RETURNING id",
            [timestamp(started), history.raise_generation()],
        ).fetchall()[0][0]

    def source_id(self, name: str, shape: Shape) -> int:
        db = self.history.db
        db.execute("INSERT OR IGNORE INTO sources (name, shape) VALUES (?, ?)", [name, to_json(shape)])
        return int(db.execute("SELECT id FROM sources WHERE name = ?", [name]).fetchone()[0])

    def write_items(self, source: int, shape: Shape, updates: Iterable[Update]) -> None:
        ItemWriter(self.history.db, source, self.id, shape).write(updates)

    def write_seen_coverage(self, source: int, coverage: Coverage) -> None:
        self.history.db.execute(
            "UPDATE sources SET seen_coverage = ? WHERE id = ?", [to_json(coverage), source]
        )

    def write_memory(self, source: int, findings: Findings, stage: Stage) -> None:
        """What the next run builds on. A validator saved without its rows would hide a change."""
        db = self.history.db
        db.execute(
            """UPDATE sources SET shape = ?1, watermark = ?2,
                                  coverage = CASE WHEN ?3 OR coverage IS NULL THEN ?4 ELSE coverage END
               WHERE id = ?5""",
            [
                to_json(findings.shape),
                None if findings.watermark is None else to_json(findings.watermark),
                findings.check.complete or findings.edit.baseline,
                to_json(findings.coverage),
                source,
            ],
        )
        db.execute("DELETE FROM pages WHERE source = ?", [source])
        db.executemany(
            "INSERT INTO pages VALUES (?, ?, ?, ?)", ((source, *page) for page in stage.packed_visits())
        )

    def keep_memory(self, source: int, findings: Findings) -> None:
        """While a doubt is open, the next run is compared with the last one that left none, and reads every page."""
        db = self.history.db
        db.execute("UPDATE sources SET shape = ? WHERE id = ?", [to_json(findings.shape), source])
        for address, facts in db.execute(
            "SELECT address, facts FROM pages WHERE source = ?", [source]
        ).fetchall():
            visit = Visit.unpacked(facts).changed(validators={}, row="")
            db.execute(
                "UPDATE pages SET facts = ? WHERE source = ? AND address = ?",
                [visit.packed(), source, address],
            )

    def write_check(self, source: int, findings: Findings) -> None:
        row = asdict(findings.check)
        failure = findings.check.failure
        del row["failure"], row["is_held_in_part"]
        row |= row.pop("traffic") | {
            "source": source,
            "run": self.id,
            "snapshot": True,
            "stored": findings.check.stored,
            "failure_class": failure and failure.failure_class,
            "failure_message": failure and failure.message,
            "failure_advice": failure and failure.advice,
            "failure_status": failure and failure.status,
            "notes": to_json(row["notes"]),
        }
        db = self.history.db
        db.execute(
            f"INSERT INTO checks ({', '.join(row)}) VALUES ({', '.join('?' * len(row))})", [*row.values()]
        )
        db.executemany(
            "INSERT INTO problems VALUES (?, ?, ?, ?, ?, ?)",
            ((source, self.id, *astuple(problem)) for problem in findings.problems),
        )
