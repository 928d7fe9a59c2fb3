"""What each release stored still opens, and what it offered is still there. add_sample.py adds a release."""

import json
import pkgutil
import shutil
import sqlite3
from contextlib import closing
from datetime import datetime
from pathlib import Path

import pytest
import tomlkit
from fastapi.testclient import TestClient
from releases import use_release as release
from support.mailbox import mail_server
from support.projects import InstantClock, ScratchProject
from support.tracker import Service

from scrapewatch import cli, nightly
from scrapewatch.history import History
from scrapewatch.model.errors import HistoryError, SettingsError
from scrapewatch.tracker.settings import TrackerSettings
from scrapewatch.tracker.web.app import create_app


class Sample(ScratchProject):
    def __init__(self, folder, root):
        super().__init__(root)
        shutil.unpack_archive(folder / "project.zip", root)
        self.surface = json.loads((folder / "surface.json").read_text("utf-8"))
        self.expected = json.loads((folder / "expected.json").read_text("utf-8"))

    def scrape(self, now):
        project = self.open()
        nightly.scrape(project, project.sources(), datetime.fromisoformat(now), clock=InstantClock())
        return release.latest_night(self.root)


@pytest.fixture(params=sorted(Path(__file__).parent.glob("*/project.zip")), ids=lambda file: file.parent.name)
def sample(request, tmp_path):
    return Sample(request.param.parent, tmp_path / "project")


def test_the_upgraded_history_has_every_row_and_column_of_every_view(sample):
    with History.for_writing(sample.open().history_file):
        pass
    views = sample.surface["views"]
    assert {view: release.contents(sample.root, view, views[view]) for view in views} == sample.expected[
        "stored"
    ]
    assert all(view["rows"] for view in sample.expected["stored"].values())


def test_reading_leaves_the_history_as_it_is_and_publishes_every_path(sample):
    before = sample.open().history_file.read_bytes()
    for command in ("render", "changes"):
        assert sample.cli(command).returncode == 0
    assert sample.open().history_file.read_bytes() == before
    assert [
        path for path in sample.surface["published"] if not (sample.root / "public" / path).exists()
    ] == []


def test_an_unchanged_shop_gives_no_change_after_the_upgrade(sample):
    night = sample.scrape(release.NIGHTS[-1].replace("T04", "T05"))
    assert night["changes"] == []
    assert night["statuses"] == sample.expected["next_night"]["statuses"]


def test_the_next_night_reports_what_the_release_would_have(sample):
    night, expected = sample.scrape(release.NEXT_NIGHT), sample.expected["next_night"]
    assert (night["statuses"], night["changes"]) == (expected["statuses"], expected["changes"])
    assert set(night["alerts"]) >= set(expected["alerts"])


def test_alerts_that_were_waiting_are_delivered(sample, site):
    waiting = "SELECT count(*) FROM alert_log WHERE waiting != '[]'"
    assert sample.sql(waiting) != [(0,)]
    site.routes["/hook"], sample.environ["HOOK_URL"] = 200, f"{site.url}/hook"
    sample.scrape(release.NEXT_NIGHT)
    assert sample.sql(waiting) == [(0,)]
    assert site.targets


def test_a_run_that_was_held_can_be_accepted(sample):
    assert sample.accept("held").status == "ok"
    assert len(sample.items("held")) == 12


def test_the_old_watch_is_served_and_fires_again(sample, site):
    old = sample.expected["tracker"]
    with mail_server() as mailbox:
        service = Service(f"sqlite:///{sample.root / 'data/tracker.sqlite3'}", site, mailbox)
        with service.tracker:
            service.clock.sleep(old["elapsed"])
            headers = {"Authorization": old["authorization"]}
            service.api = TestClient(service.app, service.web.public_url, headers=headers)
            for path, answer in old["answers"].items():
                assert only_what_is_in(answer, service.api.get(path).json()) == answer
            service.sell(release.KETTLE, 80)
            service.run_jobs()
            service.work(after=3600)
            assert service.alerted(old["watch"]) == [8800, 8000]
    assert len(mailbox.messages) == 1


def only_what_is_in(old, new):
    """An answer may gain members."""
    if isinstance(old, dict):
        return {name: only_what_is_in(old[name], new[name]) for name in old}
    if isinstance(old, list):
        return [only_what_is_in(*pair) for pair in zip(old, new, strict=True)]
    return new


def test_no_command_flag_route_or_python_name_goes_away(sample):
    assert set(sample.surface["commands"]) - set(release.commands(cli.scrapewatch)) == set()
    assert set(sample.surface["routes"]) - set(release.routes(create_app(None))) == set()
    for name in sample.surface["python"]:
        pkgutil.resolve_name(name)


@pytest.mark.parametrize("file", ["source", "scrapewatch.toml", "tracker.toml"])
@pytest.mark.slow
def test_no_key_goes_away(sample, scratch, file):
    def is_known(key):
        given = 1
        for step in reversed(key.split(".")):
            given = [given] if step == "[]" else {step.replace("*", "name"): given}
        scratch.write("scrapers/shop.toml" if file == "source" else file, tomlkit.dumps(given))
        try:
            scratch.open().sources() if file == "source" else TrackerSettings.of(scratch.open())
        except SettingsError as error:
            return "unknown key" not in str(error)
        return True

    keys = sample.surface["keys"][file]
    assert [key for key in keys if not is_known(key)] == []
    assert [key for key in keys if is_known(f"{key}_misspelt")] == []


def test_a_migration_that_fails_leaves_the_history_as_it_was(tmp_path):
    file = Sample(Path(__file__).parent / "d19351e", tmp_path / "project").open().history_file
    with closing(sqlite3.connect(file)) as db:
        db.execute("ALTER TABLE checks ADD COLUMN failure_status")
    before = file.read_bytes()
    with pytest.raises(HistoryError, match="is as it was"), History.for_writing(file):
        pass
    assert file.read_bytes() == before
