import shutil
import sqlite3
from contextlib import closing
from datetime import UTC, datetime

import pytest
from support.copies import Keeper
from support.github import github_stand_in

from scrapewatch.history import History, lineage
from scrapewatch.history.runs import RunWriter
from scrapewatch.model.errors import FailureError, HistoryError, SettingsError
from scrapewatch.project import Project
from scrapewatch.restore import back_up


@pytest.fixture
def keeper(tmp_path):
    with github_stand_in() as github:
        yield Keeper(tmp_path, github)


def test_a_release_is_made_weekly_and_at_once_after_a_reset(keeper):
    first, second = keeper.copy(1, "aaaa"), keeper.copy(1, "bbbb")
    assert [keeper.release(copy, day) for copy, day in [(first, 1), (first, 7), (first, 8), (second, 8)]] == [
        "history-2026-03-01-aaaa",
        None,
        "history-2026-03-08-aaaa",
        "history-2026-03-08-bbbb",
    ]
    assert [release["draft"] for release in keeper.github.releases] == [False] * 3


@pytest.mark.parametrize(("has_pages", "private"), [(False, False), (True, True)])
def test_without_a_public_site_each_run_replaces_an_interim_release(keeper, has_pages, private):
    github = keeper.github
    github.has_pages, github.repository["private"] = has_pages, private
    for generation, day in [(1, 1), (2, 2), (3, 2)]:
        keeper.release(keeper.copy(generation), day)
    assert keeper.release(keeper.copy(2), day=3) is None
    kept = {"history-2026-03-01-first", "history-2026-03-02-first-g3"}
    assert {each["tag_name"] for each in github.releases} == github.tags == kept

    github.faults["uploads"] = 502
    with pytest.raises(FailureError):
        keeper.release(keeper.copy(4), day=4)
    assert keeper.restore().generation == 3
    github.faults.clear()
    keeper.release(keeper.copy(5), day=8)
    kept = {"history-2026-03-01-first", "history-2026-03-08-first"}
    assert {each["tag_name"] for each in github.releases} == github.tags == kept


def test_a_failed_upload_publishes_nothing_and_the_next_night_tidies_up(keeper):
    github, copy = keeper.github, keeper.copy(1)
    github.releases.append(theirs := {"id": 1000, "tag_name": "v2", "draft": True})
    github.faults["uploads"] = 502
    with pytest.raises(FailureError, match="answered 502"):
        keeper.release(copy)
    assert keeper.restore().generation == 0
    github.faults.clear()
    keeper.release(copy, day=2)
    assert [each["tag_name"] for each in github.releases] == [theirs["tag_name"], "history-2026-03-02-first"]


def test_a_backup_after_a_kill_holds_no_half_of_a_run(keeper, tmp_path):
    copy = keeper.copy(3)
    with closing(sqlite3.connect(copy, isolation_level=None)) as db:
        db.executescript("""PRAGMA cache_size = 1; BEGIN; UPDATE meta SET value = 4 WHERE name = 'generation';
                            INSERT INTO meta VALUES ('half', zeroblob(500000))""")
        shutil.copytree(copy.parent, keeper.file.parent)
    with pytest.raises(HistoryError, match="in the middle of a write"):
        keeper.restore(keeper.file)
    saved = back_up(Project.open(keeper.root), tmp_path / "saved")
    manifest = lineage.parse_manifest(saved.with_name("manifest.json").read_text())
    assert (manifest.generation, manifest.sha256) == (3, lineage.sha256_of(saved))


def test_a_backup_never_replaces_the_history_itself(keeper):
    keeper.have(keeper.copy(1))
    with pytest.raises(SettingsError, match="name another folder"):
        back_up(Project.open(keeper.root), keeper.file.parent)


def test_a_note_is_shown_until_the_next_restore_and_stays_with_its_run(keeper):
    note = lineage.Note("older", "An older copy was used.")
    with History.for_writing(keeper.file) as history:
        RunWriter(history, datetime(2026, 3, 1, tzinfo=UTC))
        assert lineage.notes(history) == [lineage.START]
        lineage.replace_notes(history, [note])
        RunWriter(history, datetime(2026, 3, 2, tzinfo=UTC))
        assert lineage.notes(history) == [note]
        lineage.replace_notes(history, [])
        RunWriter(history, datetime(2026, 3, 3, tzinfo=UTC))
        assert [lineage.notes(history, run) for run in (1, 2, 3, None)] == [[lineage.START], [note], [], []]
