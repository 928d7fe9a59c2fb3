"""The history's format: a folder of SQL scripts for each version. A released folder is never edited."""

from functools import partial
from importlib.resources import files
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from sqlite_utils import Database

APPLICATION_ID = 0x53435257
FORMAT_VERSION = 3


def migrate(database: "Database", stored_version: int) -> None:
    """Brings the database to the current format, in one transaction."""
    from sqlite_utils import Migrations  # noqa: PLC0415 - see `History.database`

    migrations = Migrations("history")
    for version in range(stored_version + 1, FORMAT_VERSION + 1):
        migrations(name=f"format {version}")(partial(_run_scripts, version))  # type: ignore[type-var]
    with database.atomic():
        migrations.apply(database)


def _run_scripts(version: int, database: "Database") -> None:
    folder = files(__package__) / "migrations" / str(version)
    for script in sorted(folder.iterdir(), key=lambda file: file.name):
        database.executescript(script.read_text("utf-8"))
    # Older code reads this number, and so refuses a newer file.
    database.execute(f"PRAGMA user_version = {version}")
