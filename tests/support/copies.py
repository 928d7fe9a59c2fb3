"""Copies of a history at a chosen generation, and a project to restore them into."""

import sqlite3
from contextlib import closing
from datetime import UTC, datetime
from itertools import count

from support.github import files_in, zipped

from scrapewatch.fetch import Client
from scrapewatch.history import History, lineage
from scrapewatch.history.runs import RunWriter
from scrapewatch.model.clock import Clock
from scrapewatch.project import Project
from scrapewatch.restore import archive, restore


class ImpatientClock(Clock):
    def sleep(self, seconds):
        pass


class Keeper:
    def __init__(self, folder, github):
        self.github = github
        self.root = folder / "project"
        self.root.mkdir()
        self.file = self.root / "data" / lineage.DATABASE
        self._folders = (folder / f"copy-{number}" for number in count())

    def copy(self, generation, name="first", sql="", **meta):
        """A published copy: data/ in a folder of its own, with the manifest."""
        file = next(self._folders) / "data" / lineage.DATABASE
        with History.for_writing(file) as history, history.transaction():
            for _ in range(2):
                RunWriter(history, datetime(2026, 3, 1, tzinfo=UTC))
            for key, value in {"lineage": name, "generation": generation, **meta}.items():
                history.set_meta(key, str(value))
        lineage.write_manifest(file)
        with closing(sqlite3.connect(file)) as db:
            db.executescript(sql)
        return file

    def artifact(self, copy, **fields):
        return self.github.add_artifact(zipped({lineage.DATABASE: copy.read_bytes()}), **fields)

    def publish(self, copy):
        self.github.site = files_in(copy.parents[1])

    def release(self, copy, day=1):
        with Client() as client:
            project = Project.open(copy.parents[1], self.github.environ)
            return archive(project, client, datetime(2026, 3, day, tzinfo=UTC))

    def have(self, copy):
        self.file.parent.mkdir(exist_ok=True)
        self.file.write_bytes(copy.read_bytes())

    def restore(self, given=None, reset=False):
        with Client(clock=ImpatientClock()) as client:
            return restore(Project.open(self.root, self.github.environ), client, given and str(given), reset)

    @property
    def identity(self):
        with History.for_reading(self.file) as history:
            return lineage.identity_of(history)

    @property
    def notes(self):
        with History.for_reading(self.file) as history:
            return {note.kind: note.text for note in lineage.notes(history)}
