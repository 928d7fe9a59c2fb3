"""A project in a temporary folder, whose nights pass without anybody waiting."""

import sqlite3
import subprocess
import sys
import textwrap
from contextlib import closing
from datetime import UTC, datetime, timedelta

from scrapewatch import nightly
from scrapewatch.model.clock import Clock
from scrapewatch.model.values import from_json
from scrapewatch.project import Project

FIRST_NIGHT = datetime(2026, 3, 1, 4, tzinfo=UTC)


class InstantClock(Clock):
    """Time passes only while somebody sleeps."""

    def __init__(self):
        self.elapsed = 0.0

    def now(self):
        return FIRST_NIGHT + timedelta(seconds=self.elapsed)

    def monotonic(self):
        return self.elapsed

    def sleep(self, seconds):
        self.elapsed += seconds


class ScratchProject:
    def __init__(self, root):
        self.root = root
        self.environ = {}
        self.nights = 0
        root.mkdir(exist_ok=True)

    def write(self, path, text):
        file = self.root / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(textwrap.dedent(text), "utf-8")

    def source(self, text, name="shop"):
        self.write(f"scrapers/{name}.toml", text)

    def open(self):
        return Project.open(self.root, self.environ)

    @property
    def today(self):
        """The day of the latest night."""
        return (FIRST_NIGHT + timedelta(days=self.nights - 1)).date()

    def run(self, *names):
        project, now = self.open(), FIRST_NIGHT + timedelta(days=self.nights)
        self.nights += 1
        return nightly.scrape(project, project.sources(names), now, clock=InstantClock())

    def night(self):
        """Runs the only source, and returns its check."""
        (check,) = self.run().checks
        return check

    def accept(self, name="shop"):
        project = self.open()
        return nightly.accept(project, *project.sources([name])).checks[0]

    def cli(self, *args, **options):
        command = [sys.executable, "-P", "-m", "scrapewatch", "-C", self.root, *args]
        return subprocess.run(command, capture_output=True, encoding="utf-8", check=False, **options)

    def sql(self, query, *arguments):
        with closing(sqlite3.connect(self.open().history_file)) as db:
            return db.execute(query, arguments).fetchall()

    def items(self, source="shop"):
        """By the key's values, joined with `/`."""
        rows = self.sql("SELECT key, data FROM current_items WHERE source = ?", source)
        return {_short(key): from_json(data) for key, data in rows}

    def states(self, source="shop"):
        return {
            _short(key): state
            for key, state in self.sql("SELECT key, state FROM current_items WHERE source = ?", source)
        }

    def changes(self):
        """The latest run's, as (key, kind) or (key, kind, field, before, after)."""
        query = (
            "SELECT key, kind, field, before, after FROM change_log WHERE run = (SELECT max(id) FROM runs)"
        )
        return sorted(
            (
                _short(key),
                kind,
                *([field, from_json(before or "null"), from_json(after or "null")] if field else []),
            )
            for key, kind, field, before, after in self.sql(query)
        )

    def problems(self):
        query = "SELECT key, field, message FROM problems WHERE run = (SELECT max(id) FROM runs)"
        return [(_short(key), field, message) for key, field, message in self.sql(query)]

    def points(self, key, field):
        query = "SELECT key, substr(started, 9, 2), value FROM tracked_values WHERE field = ? ORDER BY run"
        return [(int(day), value) for whose, day, value in self.sql(query, field) if _short(whose) == key]


def _short(key):
    return "/".join(map(str, from_json(key).values()))
