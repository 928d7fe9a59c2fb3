"""The history's format: a folder of SQL scripts for each version. A released folder is never edited."""

import sqlite3
from importlib.resources import files

APPLICATION_ID = 0x53435257
FORMAT_VERSION = 3


def migrate(db: sqlite3.Connection, stored_version: int) -> None:
    """Brings the database to the current format, in one transaction."""
    scripts = []
    for version in range(stored_version + 1, FORMAT_VERSION + 1):
        folder = files(__package__) / "migrations" / str(version)
        scripts += [
            script.read_text("utf-8") for script in sorted(folder.iterdir(), key=lambda file: file.name)
        ]
    with db:
        # Older code reads the version, and so refuses a newer file.
        db.executescript(
            "\n".join(["BEGIN IMMEDIATE;", *scripts, f"PRAGMA user_version = {FORMAT_VERSION};"])
        )
