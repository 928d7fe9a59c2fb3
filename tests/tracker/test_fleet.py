"""Three real workers, and two real web processes, on one PostgreSQL."""

import os
import signal
import threading
from collections import Counter

import httpx
import pytest
from support.doomed_worker import IN_MID_BATCH
from support.fleet import RATE, WORKERS, Fleet
from support.site import Reply
from support.tracker import product_page
from support.tracker_processes import eventually, running

pytestmark = pytest.mark.parametrize("database_url", ["postgresql"], indirect=True)

# The workers pace themselves by the wall clock, and the stores listen by the monotonic one.
GAP = 0.99 / RATE


@pytest.fixture
def fleet(service, forker, environ, tmp_path):
    with Fleet(service, forker, environ, tmp_path) as fleet:
        yield fleet


def test_a_stores_rate_holds_as_it_passes_from_worker_to_worker(fleet):
    store = fleet.store(size=8)
    fleet.start()
    store.wait_for(40)
    eventually(lambda: store.visitors == set(WORKERS))
    assert fleet.stop() == [0, 0, 0]
    assert min(store.gaps) >= GAP


def test_the_last_worker_finishes_the_batches_of_two_that_were_killed(fleet, service):
    store, bystander = fleet.store(), fleet.store(size=4)
    listing = store.listings[0]
    fleet.crowd(listing, 1000, target=8500, email=False)
    people = fleet.crowd(listing, 30)
    fleet.start(list(IN_MID_BATCH))
    store.price = 80

    fleet.wait_for_receipts(30)
    for each in (store, bystander):
        each.wait_for(3)

    assert fleet.stop() == [-signal.SIGKILL, -signal.SIGKILL, 0]
    assert fleet.told == Counter(people)
    assert service.sql("SELECT count(*), count(DISTINCT watch_id) FROM alerts") == [(1030, 1030)]
    assert service.charted(listing) == [10000, 8000]
    assert min(store.gaps + bystander.gaps) >= GAP


def test_a_worker_that_was_given_up_for_dead_leaves_its_batch_to_its_heir(fleet, mailbox):
    store = fleet.store(size=1)
    people = fleet.crowd(store.listings[0], 60)
    fleet.start(["tenth notice"], fate=signal.SIGSTOP)
    store.price = 80

    frozen = fleet.victim_of("tenth notice")
    eventually(lambda: len(mailbox.messages) >= 15)
    os.kill(frozen, signal.SIGCONT)
    fleet.wait_for_receipts(60)

    assert fleet.stop() == [0, 0, 0]
    assert fleet.told == Counter(people)


def test_a_crash_of_the_database_in_mid_batch_costs_only_time(fleet, service, postgresql, mailbox):
    store, other = fleet.store(), fleet.store()
    people = fleet.crowd(store.listings[0], 40)
    fleet.start()
    store.price = 80
    eventually(lambda: len(mailbox.messages) >= 5)

    with postgresql.crashed():
        other.price = 95
        answers = [service.api.get(path) for path in ("/health", "/v1/watches", "/v1/listings/1/history")]
    assert [(each.status_code, "retry-after" in each.headers) for each in answers] == [(503, True)] * 3

    fleet.wait_for_receipts(40)
    eventually(lambda: len(service.sql("SELECT 1 FROM points")) == 8)
    assert fleet.stop() == [0, 0, 0]
    assert fleet.told == Counter(people)
    assert [service.charted(each.listings[0]) for each in (store, other)] == [[10000, 8000], [10000, 9500]]
    assert service.tracker.queues.count_failed() == 0
    assert min(store.gaps + other.gaps) >= GAP


def test_a_store_that_hangs_and_one_that_refuses_stall_no_other(fleet):
    hanging, refusing, good = fleet.store(size=4), fleet.store(size=4), fleet.store()
    released = threading.Event()
    for path in hanging.site.routes:
        hanging.site.routes[path] = lambda _: released.wait() and product_page(100)
        refusing.site.routes[path] = Reply(status=429, headers={"Retry-After": "600"})
    people = fleet.crowd(good.listings[0], 5)
    # Three threads in all: a store that took one for each of its listings would leave none.
    fleet.start(threads=1)
    fleet.callback(released.set)
    eventually(lambda: all(set(each.site.targets) - {"/robots.txt"} for each in (hanging, refusing)))

    good.price = 80
    fleet.wait_for_receipts(5)

    assert fleet.told == Counter(people)
    assert len([target for target in refusing.site.targets if target != "/robots.txt"]) == 1
    released.set()
    hanging.wait_for(4)


def test_a_change_drops_the_chart_from_every_web_process(service, scratch, environ):
    listing = service.track()
    serve = (scratch.root, "tracker", "serve", "--port", "0", "--no-worker")
    with running(*serve, **environ) as one, running(*serve, **environ) as two:

        def charts():
            path = f"/v1/listings/{listing}/history?range=all"
            return [httpx.get(each.url + path, timeout=60).json()["current"] for each in (one, two)]

        assert charts() == [10000, 10000]
        service.sql("UPDATE listings SET price_cents = 9900")
        assert charts() == [10000, 10000], "they are not cached"
        service.observe(listing, 8000)
        eventually(lambda: charts() == [8000, 8000])
        assert httpx.get(f"{one.url}/health", timeout=60).json()["workers"] == 0
