"""Test results, kept with the run that they followed."""

from dataclasses import astuple, dataclass

import msgspec

from scrapewatch.history.database import History
from scrapewatch.history.lineage import latest_run
from scrapewatch.model.values import to_json
from scrapewatch.triage import Layer, LiveCheck, ResultGroup, Results

COUNTS_KEPT = 365
DETAILS_KEPT = 30


@dataclass(frozen=True)
class StoredResults:
    run: int
    started: str | None
    """Of that run. None if the tests ran before any."""
    results: Results


def keep(history: History, results: Results) -> None:
    """Replaces any earlier results of the latest run."""
    db = history.db
    with history.transaction():
        run = latest_run(history)
        db.execute("DELETE FROM test_counts WHERE run = ? OR run <= ?", [run, run - COUNTS_KEPT])
        db.execute("DELETE FROM test_details WHERE run = ? OR run <= ?", [run, run - DETAILS_KEPT])
        db.executemany(
            "INSERT INTO test_counts VALUES (?, ?, ?, ?, ?, ?)",
            [(run, *astuple(layer)) for layer in results.layers],
        )
        db.execute(
            "INSERT INTO test_details VALUES (?, ?, ?, ?)",
            [run, to_json(results.live), to_json(results.groups), results.unlisted],
        )
        history.raise_generation()


def latest_results(history: History) -> StoredResults | None:
    query = "SELECT * FROM test_details LEFT JOIN runs ON id = run ORDER BY run DESC LIMIT 1"
    if not (details := next(history.query(query), None)):
        return None
    layers = history.query(
        "SELECT layer, passed, failed, skipped, seconds FROM test_counts WHERE run = ? ORDER BY layer",
        [details["run"]],
    )
    results = Results(
        tuple(Layer(*row.values()) for row in layers),
        msgspec.json.decode(details["live"], type=tuple[LiveCheck, ...]),
        msgspec.json.decode(details["failures"], type=tuple[ResultGroup, ...]),
        details["unlisted"],
    )
    return StoredResults(details["run"], details["started"], results)
