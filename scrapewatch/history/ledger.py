"""The usage ledger. An entry is written in its run's transaction, so it exists if and only if its changes do."""

import hashlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from scrapewatch.diff.items import Update
from scrapewatch.history.database import History
from scrapewatch.history.runs import RunWriter
from scrapewatch.model.runs import Check
from scrapewatch.model.values import digest, to_json_bytes


@dataclass(frozen=True)
class LedgerEntry:
    id: str
    source: str
    started: str
    generation: int
    baseline_rows: int
    changes: int


class Meter:
    """Counts the changes that pass on their way into the history."""

    def __init__(self) -> None:
        self.changes = 0
        self._hash = hashlib.sha256()

    def count(self, updates: Iterable[Update]) -> Iterator[Update]:
        for update in updates:
            if update.changes:
                self.changes += len(update.changes)
                self._hash.update(to_json_bytes((update.key, update.changes)))
            yield update

    def write(self, run: RunWriter, source: int, check: Check, to_be_sent: bool) -> None:
        baseline_rows, changes = (check.records, 0) if check.baseline else (0, self.changes)
        if baseline_rows or changes:
            entry = digest(run.id_seed, check.source, self._hash.hexdigest())
            row = [entry, source, run.id, baseline_rows, changes, 0 if to_be_sent else None]
            run.history.db.execute("INSERT INTO ledger VALUES (?, ?, ?, ?, ?, ?)", row)


def entries(history: History, *, unacknowledged: bool = False) -> list[LedgerEntry]:
    query = """SELECT ledger.id, name AS source, started, generation, baseline_rows, changes FROM ledger
               JOIN sources ON sources.id = ledger.source JOIN runs ON runs.id = run
               WHERE acknowledged = 0 OR NOT ? ORDER BY run, name"""
    return [LedgerEntry(**row) for row in history.query(query, [unacknowledged])]


def acknowledge(history: History, entry: LedgerEntry) -> None:
    history.db.execute("UPDATE ledger SET acknowledged = 1 WHERE id = ?", [entry.id])
