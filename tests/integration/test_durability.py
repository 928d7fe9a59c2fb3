"""History is never lost."""

import random
import signal
import sqlite3
import subprocess
import sys
import threading
from contextlib import closing

import pytest
from support.site import as_json

from scrapewatch.history import History
from scrapewatch.model.errors import HistoryError

ITEMS = 3000
# Dies after a given number of steps of SQLite's machine. The small cache makes a transaction write to the file.
DOOMED_RUN = """
import itertools, os, signal, sqlite3, sys
from scrapewatch.cli import main

steps, last, connect = itertools.count(1), int(sys.argv[1]), sqlite3.connect

def step():
    if next(steps) == last:
        os.kill(os.getpid(), getattr(signal, "SIGKILL", signal.SIGTERM))

def watched(path, **options):
    db = connect(path, **options)
    if path:
        db.execute("PRAGMA cache_size = 10")
        db.set_progress_handler(step, 100)
    return db

sqlite3.connect = watched
try:
    main(sys.argv[2:])
finally:
    print(next(steps))
"""


def run_until(scratch, step):
    command = [sys.executable, "-P", "-c", DOOMED_RUN, str(step), "-C", scratch.root, "scrape"]
    return subprocess.run(command, capture_output=True, text=True, check=False)


def test_kill_9_at_random_moments_leaves_the_history_whole(site, scratch):
    def charge(price):
        site.routes["/"] = as_json([{"id": number, "price": price} for number in range(ITEMS)])

    scratch.source(f'url = "{site.url}"\nformat = "json"\nrows = "@"\nkey = "id"\ntrack = "price"\n'
                   'fields = { id = "id", price = "price" }')  # fmt: skip
    charge(1)
    assert run_until(scratch, 2).returncode != 0
    scratch.night()
    charge(2)
    steps = int(run_until(scratch, 0).stdout.split()[-1])
    charge(3)
    torn = 0
    for step in random.Random(9).sample(range(1, steps * 9 // 10), 6):
        assert run_until(scratch, step).returncode != 0
        torn += (scratch.root / "data/scrapewatch.sqlite3-journal").exists()
        assert scratch.sql("PRAGMA integrity_check") == [("ok",)]
        assert [row["price"] for row in scratch.items().values()] == ["2"] * ITEMS
    assert torn, "no kill fell inside the transaction"
    assert scratch.night().changes == ITEMS
    assert scratch.sql("SELECT sum(baseline_rows), sum(changes) FROM ledger") == [(ITEMS, 2 * ITEMS)]
    assert scratch.sql("SELECT count(*) FROM points") == [(3 * ITEMS,)]


def test_a_second_run_at_the_same_time_is_refused(shop, scratch):
    with History.for_writing(scratch.open().history_file):
        run = scratch.cli("scrape")
    assert (run.returncode, "another run holds" in run.stderr, shop.site.asked) == (3, True, [])


@pytest.mark.skipif(sys.platform == "win32", reason="Ctrl+C cannot be sent to one process there")
def test_ctrl_c_ends_a_run_that_is_waiting_for_an_answer(shop, scratch):
    scratch.night()
    is_waiting, is_over = threading.Event(), threading.Event()
    shop.define("timeout = 3000")
    shop.answer(3, lambda asked: is_waiting.set() or (is_over.wait() and 503))
    # A test runner in the background hands down "ignore Ctrl+C".
    script = "import signal, scrapewatch.cli as cli; signal.signal(2, signal.default_int_handler); cli.main()"
    with subprocess.Popen([sys.executable, "-P", "-c", script, "-C", scratch.root, "scrape"]) as run:
        is_waiting.wait()
        run.send_signal(signal.SIGINT)
        status = run.wait()
    is_over.set()
    assert (status, scratch.sql("SELECT count(*) FROM runs")) == (130, [(1,)])


def with_pragma(pragma):
    def spoil(file):
        with closing(sqlite3.connect(file)) as db:
            db.execute(f"PRAGMA {pragma}")

    return spoil


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (lambda file: file.write_bytes(b""), "not a scrapewatch history"),
        (lambda file: file.write_text("<html>404</html>" * 100), "not a database"),
        (lambda file: file.write_bytes(file.read_bytes()[:-9000]), "malformed|damaged"),
        (with_pragma("application_id = 7"), "not a scrapewatch history"),
        (with_pragma("user_version = 99"), "newer scrapewatch"),
    ],
)
def test_a_file_that_we_cannot_use_is_left_as_it_is(shop, scratch, spoil, words):
    scratch.night()
    file = scratch.open().history_file
    spoil(file)
    before = file.read_bytes()
    with pytest.raises(HistoryError, match=words):
        scratch.night()
    assert file.read_bytes() == before


def test_a_full_disk_costs_the_night_and_nothing_else(shop, scratch, monkeypatch):
    scratch.night()
    before, connect = scratch.items(), sqlite3.connect

    def cramped(path, **options):
        db = connect(path, **options)
        db.execute(f"PRAGMA max_page_count = {1 if path else 10_000}")
        return db

    for each in shop.items.values():
        each["name"] = "long " * 1000
    monkeypatch.setattr(sqlite3, "connect", cramped)
    with pytest.raises(HistoryError, match="disk is full"):
        scratch.night()
    assert scratch.items() == before
