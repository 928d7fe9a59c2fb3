"""Moves a SQLite tracker to PostgreSQL."""

from contextlib import closing
from dataclasses import replace

from scrapewatch.model.errors import SettingsError
from scrapewatch.tracker.context import Tracker
from scrapewatch.tracker.settings import TrackerSettings
from scrapewatch.tracker.storage import copying
from scrapewatch.tracker.storage.database import Database, mark_moved, sqlite_file


def move(settings: TrackerSettings, target_url: str) -> dict[str, int]:
    """All or nothing, unfinished jobs included. The source keeps its data. Returns what was moved."""
    file = sqlite_file(settings.database_url)
    if file is None or not file.exists():
        raise SettingsError(f"there is no SQLite tracker at {file or 'SCRAPEWATCH_DATABASE_URL'} to move")
    if sqlite_file(target_url):
        raise SettingsError("the target should be a postgresql:// URL")
    _refuse_running(target_url)
    with (
        Tracker(settings) as source,
        source.database.sole_worker(),
        Tracker(replace(settings, database_url=target_url)) as target,
        source.database.write() as frozen,
        target.database.write() as connection,
    ):
        if not copying.is_unused(connection):
            raise SettingsError(
                f"{target.database} already has users or listings", advice="name an empty database"
            )
        mark_moved(frozen)
        counts = copying.copy_all(frozen, connection)
        return counts | {"jobs": source.queues.copy_unfinished(target.queues, connection)}


def _refuse_running(url: str) -> None:
    """A process that is already there would go on signing links with the key that the move replaces."""
    with closing(Database(url)) as database, database.read() as connection:
        if copying.has_other_processes(connection):
            raise SettingsError(
                f"a tracker is running on {database}", advice="stop it, and start it after the move"
            )
