"""How each of a project's sources stands."""

from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from scrapewatch.history import History, reading
from scrapewatch.history.catalogue import SourceRecord, source_records
from scrapewatch.model.doubts import OPEN_OUTCOMES
from scrapewatch.model.errors import SettingsError
from scrapewatch.model.runs import Failure
from scrapewatch.nightly.schedule import waits_until
from scrapewatch.project import Project
from scrapewatch.project.former import read_former


@dataclass(frozen=True)
class SourceOverview:
    source: str
    state: str
    """Its latest run's status, or else `new`, `mistake`, `removed` or `no file`."""
    items: int | None = None
    last_run: datetime | None = None
    last_change: datetime | None = None
    not_due_until: datetime | None = None


def overview(project: Project, now: datetime) -> tuple[list[SourceOverview], list[SettingsError]]:
    """Every source of the folder or of the history, by name, and the mistakes in their files."""
    records: dict[str, SourceRecord] = {}
    if project.history_file.exists():
        with History.for_reading(project.history_file) as history:
            records = source_records(history)
    loaded, errors = project.loadable_sources() if project.source_files() or not records else ([], {})
    sources, removed = {source.name: source for source in loaded}, read_former(project.root).removed
    rows = []
    for name in sorted({*sources, *errors, *records}):
        source, record = sources.get(name), records.get(name)
        trouble = (
            None if source else "mistake" if name in errors else "removed" if name in removed else "no file"
        )
        if record:
            due = waits_until(source, record, now) if source else None
            rows.append(
                SourceOverview(
                    name, trouble or record.status, record.items, record.checked, record.changed, due
                )
            )
        else:
            rows.append(SourceOverview(name, trouble or "new"))
    return rows, list(errors.values())


class Trouble(NamedTuple):
    failure: Failure | None
    doubts: list[str]
    can_be_accepted: bool


def troubles(project: Project) -> dict[str, Trouble]:
    """By source, what its latest run left for a person to look at."""
    if not project.history_file.exists():
        return {}
    with History.for_reading(project.history_file) as history:
        latest = {check.source: (run, check) for run in reading.runs(history) for check in run.checks}
    found = {}
    for name, (run, check) in latest.items():
        doubts = [doubt.reason for doubt in run.doubts_of(name) if doubt.outcome in OPEN_OUTCOMES]
        if check.failure or doubts:
            found[name] = Trouble(check.failure, doubts, check.status != "failed")
    return found


def removal_in_words(project: Project, name: str, is_forgotten: bool, folder: Path | None) -> str:
    past = "Its history is kept."
    if is_forgotten:
        past = (
            "Its history is deleted."
            if project.history_file.exists()
            else "There is no history here to delete."
        )
    return f"Removed `{name}`. {past}" + (f" Its files are now in {folder}." if folder else "")
