"""`tracker move`, from SQLite to PostgreSQL."""

import os
import time

import psycopg
import pytest
from sqlalchemy import select
from support.push_service import PushBrowser
from support.tracker import ADA, Service, link_in
from support.tracker_processes import eventually

from scrapewatch.model.errors import SettingsError
from scrapewatch.tracker.actions import moving
from scrapewatch.tracker.errors import DatabaseError
from scrapewatch.tracker.queues import Job
from scrapewatch.tracker.rules.prices import Observation
from scrapewatch.tracker.rules.spans import DAY
from scrapewatch.tracker.settings import TrackerSettings
from scrapewatch.tracker.storage.schema import metadata

pytestmark = pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)


@pytest.fixture
def target(postgresql):
    with postgresql.database() as url:
        yield url


@pytest.fixture
def move(database_url, target):
    return lambda url=target: moving.move(TrackerSettings(database_url), url)


@pytest.fixture
def moved(target, site, mailbox, service):
    """Opens the tracker that has arrived."""

    def open_it():
        arrived = Service(target, site, mailbox)
        arrived.clock.sleep(service.tracker.now() + 5 - arrived.tracker.now())
        return arrived

    return open_it


def wait_until_left(url):
    """PostgreSQL lists a connection for a moment after it has closed."""
    with psycopg.connect(url, autocommit=True) as connection:
        others = (
            "SELECT 1 FROM pg_stat_activity WHERE datname = current_database() AND application_name <> ''"
        )
        eventually(lambda: not connection.execute(others).fetchall())


def contents(service):
    with service.tracker.database.read() as connection:
        return {
            name: set(connection.execute(select(table)))
            for name, table in metadata.tables.items()
            if name not in ("workers", "touches")
        }


def test_everything_arrives_and_goes_on_working(service, site, mailbox, scratch, environ, target, moved):
    listing = service.track(name="Kettle ☕ \\ \t 'x'")
    watch = service.watch(listing, channels=["email", "push"])
    service.api.post("/v1/push/subscriptions", json=PushBrowser(site).subscription)
    service.observe(listing, 9500, 8500, 8500, every=40 * DAY)
    service.api.delete(f"/v1/watches/{service.watch(listing, 1)}")
    service.ingest([Observation(listing, 7000, "EUR", True, service.tracker.now() + at) for at in (1, 2)])
    unsubscribe, token = link_in(mailbox.messages[0], "unsubscribe"), service.api.headers["authorization"]
    before, jobs = contents(service), list(service.tracker.queues.unfinished().values())

    done = scratch.cli("tracker", "move", target, env=os.environ | environ)

    assert done.returncode == 0, done.stderr
    assert "points 4, watches 1, alerts 1, jobs 2" in done.stdout
    assert contents(service) == before
    arrived = moved()
    with arrived.tracker:
        assert contents(arrived) == before
        assert list(arrived.tracker.queues.unfinished().values()) == jobs
        arrived.run_jobs()
        assert arrived.alerted(watch) == [8500, 7000]
        assert [each["To"] for each in mailbox.messages] == [ADA, ADA]
        assert arrived.watch(listing, 1) == watch + 2, "the id of a deleted watch was used again"
        assert arrived.client().get("/v1/watches", headers={"Authorization": token}).status_code == 200
        assert arrived.client().get(unsubscribe).status_code == 200
        months = arrived.sql("SELECT DISTINCT tableoid FROM points")
        assert len(months) == 4


def test_a_process_that_is_left_on_the_source_can_store_nothing_and_no_other_starts(service, move):
    listing = service.track()
    move()
    assert (
        service.api.post("/v1/watches", json={"listing_id": listing, "target_price_cents": 1}).status_code
        == 503
    )
    with pytest.raises(DatabaseError, match="has moved to PostgreSQL"):
        move()


def test_a_job_that_waits_for_its_time_goes_on_waiting(service, move, moved):
    with service.tracker.database.write() as connection:
        service.tracker.queues.put(connection, Job("tidy", {}, "chores"), delay=DAY)
    move()
    arrived = moved()
    with arrived.tracker:
        [(until,)] = arrived.sql("SELECT delay_until_epoch_ms / 1000 FROM dbos.workflow_status")
    assert until > time.time() + DAY / 2


def test_a_target_in_use_is_refused_and_left_as_it_was(service, move, moved, target):
    service.track()
    other = moved()
    with other.tracker:
        other.client("someone@example.org")
        before = contents(other)
        with pytest.raises(SettingsError, match="a tracker is running on"):
            move()
    wait_until_left(target)
    with pytest.raises(SettingsError, match="name an empty database"):
        move()
    with other.tracker:
        assert contents(other) == before


def test_a_move_that_fails_leaves_nothing_and_can_be_tried_again(service, move, target):
    service.track()
    service.sql("UPDATE listings SET failures = 1e12")
    with pytest.raises(DatabaseError, match=r"listings could not be copied: .* out of range"):
        move()
    service.sql("UPDATE listings SET failures = 0")
    wait_until_left(target)
    assert move()["listings"] == 1


def test_a_running_worker_and_a_target_that_is_no_postgresql_are_refused(service, move):
    with service.tracker.database.sole_worker(), pytest.raises(DatabaseError, match="stop it"):
        move()
    with pytest.raises(SettingsError, match="postgresql://"):
        move("sqlite:///other.sqlite3")
