import pytest
from prometheus_client.parser import text_string_to_metric_families
from support.site import html
from support.tracker import OPERATOR, text_of

from scrapewatch.tracker.actions import planning
from scrapewatch.tracker.queues import Job
from scrapewatch.tracker.rules.spans import DAY, HOUR, MINUTE

pytestmark = pytest.mark.slow

GTIN = "4006381333931"


@pytest.fixture
def operator(service):
    return service.session(OPERATOR)


def together(service, *listings):
    return len({service.listing(listing).product_id for listing in listings}) == 1


def metrics(service):
    return {
        (sample.name.removeprefix("scrapewatch_"), *sorted(sample.labels.values())): sample.value
        for family in text_string_to_metric_families(service.client().get("/metrics").text)
        for sample in family.samples
    }


def test_listings_join_by_gtin_then_by_brand_and_model(service):
    first = service.track("http://a.test/a", 100, gtin13=GTIN, brand="Acme", model="K-1")
    service.sell("http://b.test/b", 90, name="Wasserkocher", gtin13=GTIN)
    second = service.look_up("http://b.test/b").json()
    third = service.track("http://c.test/c", 95, name="Bouilloire", brand="ACME", model="k1")
    assert together(service, first, second["listing_id"], third)
    offers = service.api.get(f"/v1/products/{second['product_id']}").json()["listings"]
    assert [offer["store"] for offer in offers] == ["b.test", "c.test", "a.test"]


def test_a_similar_title_is_only_suggested_and_a_match_can_be_split(service, operator):
    first = service.track("http://a.test/a", name="Acme Copper Kettle 1.7 L")
    second = service.track("http://b.test/b", 80, name="Acme Kettle, copper, 1.7L")
    service.track("http://c.test/c", name="Acme Toaster")
    watch = service.watch(product_id=service.listing(first).product_id)
    join = f"/operations/listings/{second}/join/{first}"
    page = operator.get("/operations").text
    assert (join in page, page.count("/join/"), together(service, first, second)) == (True, 1, False)

    operator.submit(join)
    service.observe(second, 8000)
    service.work()
    assert together(service, first, second)
    assert service.alerted(watch) == [8000]

    operator.submit(f"/operations/listings/{second}/split")
    service.observe(second, 5000, 5000)
    assert not together(service, first, second)
    assert service.alerted(watch) == [8000]
    assert "/join/" not in operator.get("/operations").text


def test_a_split_outlasts_a_shared_gtin_and_a_dismissal_is_final(service, operator):
    first, second = (service.track(f"http://{name}.test/{name}", gtin13=GTIN) for name in "ab")
    operator.submit(f"/operations/listings/{second}/split")
    service.sell("http://b.test/b", 100, name="Renamed", gtin13=GTIN)
    service.work(after=3 * DAY)
    assert not together(service, first, second)
    third = service.track("http://c.test/c")
    assert "/join/" in operator.get("/operations").text
    assert "/join/" not in operator.submit(f"/operations/listings/{third}/dismiss/{first}").text


def test_a_voided_point_leaves_the_chart_the_outbox_and_the_watchs_memory(service, operator):
    listing = service.track()
    watch = service.watch(listing)
    service.mailbox.refusal = "451 try later"
    service.observe(listing, 2000, 2000)
    assert service.charted(listing) == [10000, 2000]
    operator.submit(f"/operations/listings/{listing}/void", at=service.listing(listing).price.changed_at)
    service.mailbox.refusal = None
    service.run_jobs(retries=True)
    for resolution in ("raw", "daily"):
        history = service.history(listing, resolution=resolution)
        assert (history["min"], history["current"], service.mailbox.messages) == (10000, 10000, [])
    service.observe(listing, 8000, 8000)
    assert service.alerted(watch) == [2000, 8000]


def test_only_operators_may_see_or_correct(service):
    member = service.session()
    assert member.get("/operations").status_code == 403
    assert member.submit(f"/operations/listings/{service.track()}/split").status_code == 403


def test_staleness_and_success_are_given_by_store_and_tier(service, operator):
    hot, warm = service.track("http://a.test/hot"), service.track("http://a.test/warm")
    others = [service.look_up(f"http://a.test/{number}").json()["listing_id"] for number in range(2)]
    planning.count_views(service.tracker, dict.fromkeys([hot, *others], 100))
    for listing in (hot, *others, warm):
        service.observe(listing, 10000, every=100)
    found = metrics(service)
    assert found["staleness_seconds", "0.5", "a.test", "hot"] == 200
    assert found["staleness_seconds", "0.95", "a.test", "hot"] == 300
    assert found["success_ratio", "a.test", "warm"] == found["listings", "a.test", "warm"] == 1
    assert "100%" in operator.get("/operations").text
    assert service.client().get("/health").json() == {"status": "ok", "workers": 0}


def test_the_operator_is_told_once_when_hot_listings_go_stale(service):
    listing = service.track()
    planning.count_views(service.tracker, {listing: 100})
    for wait, told in ((HOUR, 0), (HOUR + MINUTE, 1), (HOUR, 1)):
        service.clock.sleep(wait)
        service.routine("monitor")
        assert service.mailbox.recipients == [[OPERATOR]] * told
    assert "a.test: hot listings are 2.0 h stale" in service.mailbox.messages[0]["Subject"]


def test_a_failing_store_is_reported_and_its_extractor_flagged(service):
    for number in range(2):
        service.track(f"http://a.test/{number}")
    service.site.routes["/0"] = html("<h1>Copper Kettle</h1>")
    service.sql("UPDATE listings SET next_check_at = 0 WHERE id = 1")
    service.work(after=1)
    service.routine("monitor")
    [told] = map(text_of, service.mailbox.messages)
    assert "a.test: only 80% of checks succeed" in told
    assert "a.test: no price on 1 of 5 pages" in told
    assert metrics(service)["extractor_flagged", "a.test"] == 1


def test_tidying_prunes_finished_jobs_and_keeps_waiting_ones_and_history(service):
    listing = service.track()
    service.look_up("http://a.test/nothing")
    service.work(after=1)
    with service.tracker.database.write() as connection:
        for name in ("finished", "waiting"):
            service.tracker.queues.put(connection, Job(name, {}, "chores"))
    jobs = "workflow_status" if service.tracker.database.file else "dbos.workflow_status"
    finished = next(iter(service.tracker.queues.unfinished()))
    service.sql(f"UPDATE {jobs} SET status = 'SUCCESS', created_at = 1 WHERE workflow_uuid = '{finished}'")
    service.clock.sleep(31 * DAY)
    service.perform("tidy")
    service.perform("sweep")
    assert service.sql(f"SELECT status FROM {jobs}") == [("ENQUEUED",)]
    assert service.sql("SELECT id FROM listings") == [(listing,)]
    assert service.charted(listing) == [10000]
    for table in ("views", "checks", "touches"):
        assert service.sql(f"SELECT * FROM {table}") == []
