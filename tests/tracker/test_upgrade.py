"""Each release's database, with what its faults left behind, on SQLite and on PostgreSQL."""

import sqlite3
import zipfile
from contextlib import ExitStack, closing
from pathlib import Path

import pytest
from alembic import command
from alembic.autogenerate import compare_metadata
from alembic.config import Config
from alembic.runtime.migration import MigrationContext
from sqlalchemy import MetaData, create_engine, inspect, text
from support.tracker import ADA, OPERATOR, Service

from scrapewatch.model.values import digest
from scrapewatch.tracker.actions import corrections
from scrapewatch.tracker.queues import Job, Queues
from scrapewatch.tracker.rules.spans import DAY
from scrapewatch.tracker.storage import migrations, points
from scrapewatch.tracker.storage.database import Database
from scrapewatch.tracker.storage.migrations import migrate
from scrapewatch.tracker.storage.schema import metadata

pytestmark = pytest.mark.slow

HERE = Path(__file__).parent
OLD_TABLES = metadata.tables.keys() - {"voids"}
# The sample's one watch was told of 88.00, and the price has been above its target of 90.00 since.
# Now 80.00 has been found for it and for a duplicate, and neither alert has been sent.
AT = 1772337600.0 + 900
LEFT_BEHIND = f"""
    UPDATE listings SET price_cents = 8000, settled_cents = 8000, changed_at = {AT}, settled_at = {AT},
        checked_at = {AT};
    UPDATE watches SET armed = false, alerted_cents = 8000, alerted_at = {AT};
    INSERT INTO watches SELECT 2, user_id, listing_id, product_id, target_cents, currency, email, push, paused,
        created_at, set_at, armed, alerted_cents, alerted_at FROM watches;
    INSERT INTO targets VALUES (1, 9000, 2);
    INSERT INTO alerts SELECT id, 1, {AT}, 8000, 9000, NULL, 'crossed', 'second_look', {AT} FROM watches;
"""
JOBS = [
    Job("sign_in", {"email": "gone@example.org"}, "chores"),
    Job("sign_in", {"email": "new@example.org"}, "chores"),
    Job("tell_operator", {"email": OPERATOR, "news": ["a.test is down"], "at": AT}, "chores"),
    Job("match", {"settlements": [[1, [1, AT, 8000, "second_look"], 8000]]}, "matches", "a.test"),
    Job("email", {"listing_id": 1, "changed_at": AT, "watch_ids": [1, 2]}, "email"),
]
# In the second schema: one watch, whose alert of 80.00 has the number 1 and counts as sent.
SECOND = (
    "DELETE FROM watches WHERE id = 2",
    "UPDATE alerts SET number = 1, sent = true WHERE number = 0",
    "UPDATE watches SET alert_count = 1",
    f"INSERT INTO points (listing_id, at, price_cents, source) VALUES (1, {AT}, 8000, 'page')",
)


def receipt(failure="NULL"):
    return f"INSERT INTO receipts VALUES (1, 1, 'email', {AT}, {failure})"


def copy_to_postgresql(source_url, target):
    source, tables = create_engine(source_url), MetaData()
    tables.reflect(source, only=[*OLD_TABLES, "tracker_version"])
    with source.connect() as rows, target.write() as connection:
        connection.exec_driver_sql((HERE / "first_schema.sql").read_text("utf-8"))
        points.ensure_partitions(connection, [AT])
        for table in tables.sorted_tables:
            for row in rows.execute(table.select()):
                connection.execute(table.insert().values(row._asdict()))
            if "id" in table.c and table.name != "workers":
                connection.execute(text(f"SELECT setval(pg_get_serial_sequence('{table.name}', 'id'), 100)"))
    source.dispose()


def leave_jobs(database):
    """The first has finished."""
    queues, schema = Queues(database), "" if database.file else "dbos."
    queues.remove(queues.unfinished())
    with database.write() as connection:
        for job in JOBS:
            queues.put(connection, job)
    with database.write() as connection:
        first = f"SELECT min(workflow_uuid) FROM {schema}workflow_status"
        connection.execute(
            text(f"UPDATE {schema}workflow_status SET status = 'SUCCESS' WHERE workflow_uuid = ({first})")
        )


def all_rows(service):
    with service.tracker.database.read() as connection:
        return [
            connection.execute(text(f"SELECT * FROM {schema}.{table}")).all()
            for schema in (["main"] if service.tracker.database.file else ["public", "dbos"])
            for table in inspect(connection).get_table_names(schema)
        ]


@pytest.fixture(params=["sqlite", "postgresql"])
def database_url(request, tmp_path):
    with zipfile.ZipFile(HERE.parent / "releases/d19351e/project.zip") as sample:
        file = sample.extract("data/tracker.sqlite3", tmp_path)
    with closing(sqlite3.connect(file)) as db:
        db.executescript(LEFT_BEHIND)
    with ExitStack() as stack:
        url = f"sqlite:///{file}"
        if request.param == "postgresql":
            url = stack.enter_context(request.getfixturevalue("postgresql").database())
        with closing(Database(url)) as database:
            if not database.file:
                copy_to_postgresql(f"sqlite:///{file}", database)
            leave_jobs(database)
        yield url


def test_it_migrates_to_the_schema_of_a_new_database(service):
    def is_ours(name, kind, _parents):
        return kind != "table" or name in metadata.tables

    with service.tracker.database.read() as connection:
        context = MigrationContext.configure(connection, opts={"include_name": is_ours})
        assert compare_metadata(context, metadata) == []


def test_every_row_and_value_arrives(database_url):
    """A watch's memory of its last alert is now read from its alerts, and a receipt names its alert's number."""
    moved = {
        "watches": {"armed", "alerted_cents", "alerted_at"},
        "receipts": {"listing_id", "changed_at"},
        "points": {"void"},
    }

    def contents():
        with closing(Database(database_url)) as database, database.read() as connection:
            return {
                name: [row._asdict() for row in connection.execute(text(f"SELECT * FROM {name}"))]
                for name in OLD_TABLES
            }

    before = contents()
    with closing(Database(database_url)) as database:
        migrate(database)
    after = contents()
    assert all(before[name] for name in ("users", "tokens", "listings", "points", "alerts", "receipts"))
    assert [link["email"] for link in after.pop("sign_in_links")] == ["new@example.org"]
    for name, rows in after.items():
        assert len(rows) == len(before[name]), name
        for old in before[name]:
            kept = {column: old[column] for column in old.keys() - moved.get(name, set())}
            assert any(kept.items() <= row.items() for row in rows), name


def test_its_jobs_are_done_its_duplicate_watches_send_once_and_no_address_stays(service):
    service.clock.sleep(AT + 60 - service.tracker.now())
    inputs = service.sql(
        f"SELECT inputs FROM {'' if service.tracker.database.file else 'dbos.'}workflow_input"
    )
    assert len(inputs) == len(JOBS)
    assert "@" not in str(inputs)
    assert "gone@example.org" not in str(all_rows(service))
    service.run_jobs()
    assert service.mailbox.recipients == [["new@example.org"], [OPERATOR], [ADA]]
    assert digest("alert", 1, 1, AT) in service.mailbox.messages[-1]["Message-ID"]
    assert [len(alert["deliveries"]) for alert in service.alerts(1)] == [1, 1]

    service.observe(1, 7900, 7900, 7000, 7000)
    assert (service.alerted(1), service.alerted(2)) == ([8800, 8000, 7000], [8000, 7000])
    assert len(service.mailbox.messages) == 4


@pytest.fixture
def from_second(database_url, site, mailbox):
    """Takes statements that are run on the second schema, and gives the service that has then migrated it."""
    with ExitStack() as stack:

        def migrated(*statements, jobs=()):
            with closing(Database(database_url)) as database:
                queues, config = Queues(database), Config()
                queues.remove(queues.unfinished())
                config.set_main_option("script_location", str(Path(migrations.__file__).parent))
                with database.write() as connection:
                    config.attributes["connection"] = connection
                    command.upgrade(config, "0002")
                    for statement in (*SECOND, *statements):
                        connection.execute(text(statement))
                    for job in jobs:
                        queues.put(connection, job)
            service = Service(database_url, site, mailbox)
            stack.enter_context(service.tracker)
            service.clock.sleep(AT + 60 - service.tracker.now())
            return service

        yield migrated


def test_an_unsent_alert_of_the_second_release_keeps_its_id_and_its_job(from_second):
    job = Job("email", {"changed_at": AT, "number": 1, "watch_ids": [1]}, "email")
    service = from_second("UPDATE alerts SET sent = false WHERE number = 1", jobs=[job])
    service.run_jobs()
    service.observe(1, 8000, 8000)
    [email] = service.mailbox.messages
    assert digest("alert", 1, 1, AT, 1) in email["Message-ID"]


@pytest.mark.parametrize(
    ("failure", "emails"),
    [("NULL", 0), ("'another of your watches sent the same alert'", 0), ("'you have unsubscribed'", 1)],
)
def test_only_an_alert_that_reached_nobody_is_sent_after_the_upgrade(from_second, failure, emails):
    service = from_second(receipt(failure))
    service.routine("confirm_by_time")
    service.observe(1, 8000, 8000)
    assert len(service.mailbox.messages) == emails


def test_what_sold_out_before_the_upgrade_is_news_when_it_is_back(from_second):
    service = from_second(receipt(), "UPDATE listings SET in_stock = false, settled_in_stock = false")
    service.observe(1, 7900, 7900, every=DAY)
    assert service.alerted(1) == [8800, 8000, 7900]


@pytest.mark.parametrize("has_ended", [False, True])
def test_a_void_outlasts_the_upgrade_and_can_be_undone(from_second, has_ended):
    later = AT + 40 * DAY
    state = f"checked_at = {later}" if has_ended else "void_cents = 8000, settled_in_stock = false"
    service = from_second(
        receipt(),
        f"UPDATE points SET void = true WHERE at = {AT}",
        "UPDATE alerts SET withdrawn = 'wrong_price' WHERE number = 1",
        f"UPDATE listings SET price_cents = 9500, settled_cents = 9500, {state}",
        f"UPDATE listings SET changed_at = {AT - 1}, settled_at = {AT - 1}",
    )
    service.clock.sleep(40 * DAY)
    service.observe(1, *[9500 if has_ended else 8000] * 2)
    assert (service.charted(1), service.alerts(1)[-1]["withdrawn"]) == ([10000, 8800, 9500], "wrong_price")
    corrections.set_void(service.tracker, 1, AT, void=False)
    service.run_jobs()
    assert service.charted(1) == [10000, 8000, *[9500] * has_ended], "as the days' roll-ups give it"
    assert (service.alerts(1)[-1]["withdrawn"], service.mailbox.messages) == (None, [])
