import pytest
from sqlalchemy import event

from scrapewatch.tracker.actions import alerting
from scrapewatch.tracker.jobs.registry import perform
from scrapewatch.tracker.rules.prices import Observation
from scrapewatch.tracker.rules.spans import DAY, HOUR, MINUTE
from scrapewatch.tracker.storage import watches

GTIN = "4006381333931"


@pytest.fixture
def listing(service):
    return service.track(price=100)


@pytest.fixture
def watch(service, listing):
    return service.watch(listing, target=9000)


def test_a_drop_is_fetched_again_and_told_within_five_minutes(service, listing, watch):
    service.sell("http://a.test/kettle", 90)
    service.work(after=6 * HOUR)
    seen = service.tracker.now()
    assert (service.charted(listing), service.mailbox.messages) == ([10000, 9000], [])
    service.work(after=MINUTE)
    [alert] = service.alerts(watch)
    assert (alert["cause"], alert["confirmed_by"]) == ("crossed", "second_look")
    assert alert["reason"] == "€90.00 is at or below your target of €90.00. We saw the price twice."
    assert alert["deliveries"][0]["at"] - seen < 5 * MINUTE
    assert len(service.mailbox.messages) == 1


def test_a_price_seen_once_or_above_the_target_alerts_nobody(service, listing, watch):
    service.observe(listing, 8000, 10000, 10000, 9001, 9001)
    service.clock.sleep(HOUR)
    service.routine("confirm_by_time")
    assert service.alerts(watch) == []


def test_half_an_hour_confirms_a_price(service, listing, watch):
    service.observe(listing, 8000)
    for minutes, expected in ((29, []), (1, ["time"])):
        service.clock.sleep(minutes * MINUTE)
        service.routine("confirm_by_time")
        assert [alert["confirmed_by"] for alert in service.alerts(watch)] == expected


def test_two_independent_sources_confirm_at_once(service, listing, watch):
    service.observe(listing, 8500, source="page", seconded_by="page")
    assert service.alerts(watch) == []
    service.observe(listing, 8000, source="page", seconded_by="feed")
    assert [alert["confirmed_by"] for alert in service.alerts(watch)] == ["sources"]


def test_a_fall_of_ninety_percent_waits_for_a_second_fetch(service, listing, watch):
    assert service.observe(listing, 1000) == "held"
    service.clock.sleep(HOUR)
    service.routine("confirm_by_time")
    service.work()
    assert (service.charted(listing), service.alerted(watch)) == ([10000], [])
    service.observe(listing, 1000, 1000)
    assert (service.charted(listing), service.alerted(watch)) == ([10000, 1000], [1000])


def test_a_late_observation_overwrites_nothing(service, listing, watch):
    late = Observation(listing, 5000, "EUR", True, service.tracker.now() - 10, seconded_by="feed")
    assert service.ingest([late]) == ["late"]
    service.run_jobs()
    assert (service.charted(listing), service.alerted(watch)) == ([10000], [])


def test_only_a_further_five_percent_alerts_again_within_a_day(service, listing, watch):
    service.observe(listing, 8000, 8000, 7601, 7601, 10000, 10000, 7601, 7601, 7600, 7600)
    first, second = service.alerts(watch)
    assert (first["price_cents"], second["price_cents"]) == (8000, 7600)
    assert "a further 5% below the €80.00" in second["reason"]


def test_a_watch_rearms_above_its_target_and_not_by_waiting(service, listing, watch):
    service.observe(listing, 8000, 8000, 8500, 8500, 8000, 8000, every=2 * DAY)
    assert service.alerted(watch) == [8000]
    service.observe(listing, 9500, 8800, 8800)
    assert service.alerted(watch) == [8000, 8800]


@pytest.mark.slow
def test_a_price_that_flaps_hourly_sends_one_notice_a_day(service, listing, watch):
    for hour in range(47):
        service.observe(listing, *[10000 if hour % 2 else 8000] * 2, every=30 * MINUTE)
    first, second = (alert["fired_at"] for alert in service.alerts(watch))
    assert second - first >= DAY
    assert len(service.mailbox.messages) == 2


def test_a_drop_in_the_quiet_day_is_told_when_the_day_is_over(service, listing, watch):
    service.observe(listing, 8000, 8000, 10000, 8100, 8100)
    assert service.alerted(watch) == [8000]
    service.observe(listing, 8100, 8100, every=DAY)
    assert service.alerted(watch) == [8000, 8100]


def test_what_cannot_be_bought_alerts_once_it_can(service, listing, watch):
    service.observe(listing, 8000, 8000, in_stock=False)
    assert service.alerted(watch) == []
    service.observe(listing, 8000, 8000)
    assert service.alerted(watch) == [8000]


def test_a_target_that_is_already_met_says_so_once(service, listing):
    watch = service.watch(listing, target=12000)
    service.observe(listing, 10000, 10000)
    assert [alert["cause"] for alert in service.alerts(watch)] == ["already_met"]


def test_a_stale_price_is_checked_before_it_meets_a_new_target(service, listing):
    service.clock.sleep(2 * HOUR)
    service.sell("http://a.test/kettle", 110)
    met, missed = service.watch(listing, target=11000), service.watch(listing, target=10000)
    service.work()
    assert (service.alerted(met), service.alerted(missed)) == ([11000], [])


def test_a_watch_may_come_before_the_first_price(service):
    service.sell("http://a.test/kettle", 80)
    watch = service.watch(service.look_up("http://a.test/kettle").json()["listing_id"])
    service.work()
    service.work(after=MINUTE)
    assert [(alert["price_cents"], alert["currency"]) for alert in service.alerts(watch)] == [(8000, "EUR")]


def test_a_paused_watch_is_silent_until_it_is_woken(service, listing, watch):
    service.api.patch(f"/v1/watches/{watch}", json={"status": "paused"})
    service.observe(listing, 8000, 8000)
    assert service.alerted(watch) == []
    service.api.patch(f"/v1/watches/{watch}", json={"status": "active"})
    assert service.alerted(watch) == [8000]


def test_a_product_watch_covers_its_stores_in_its_currency_even_later_ones(service):
    first = service.track("http://a.test/a", gtin13=GTIN)
    watch = service.watch(product_id=service.listing(first).product_id)
    service.track("http://c.test/c", 50, currency="USD", gtin13=GTIN)
    second = service.track("http://b.test/b", gtin13=GTIN)
    service.observe(second, 8000, 8000)
    service.work()
    service.observe(first, 10500, 8100, 8100, every=2 * DAY)
    assert [(alert["listing_id"], alert["price_cents"]) for alert in service.alerts(watch)] == [
        (second, 8000)
    ]


def test_jobs_that_run_twice_make_one_alert_and_one_email(service, listing, watch):
    service.clock.sleep(MINUTE)
    service.ingest([Observation(listing, 8000, "EUR", True, service.tracker.now(), seconded_by="feed")])
    for _ in range(3):
        for job in service.tracker.queues.unfinished().values():
            perform(service.tracker, job)
    assert (service.alerted(watch), len(service.mailbox.messages)) == ([8000], 1)


@pytest.mark.slow
def test_a_change_reads_one_index_range_in_pages_of_a_thousand(service, listing, watch):
    service.sql(
        "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 5000) "
        "INSERT INTO watches (user_id, listing_id, target_cents, currency, created_at, set_at) "
        f"SELECT 1, {listing}, 7000 + i / 2 * 2, 'EUR', 0, 0 FROM n"
    )
    with service.tracker.database.write() as connection:
        watches.adopt_currency(connection, listing, "EUR", 2)
    service.sql("ANALYZE")
    pages = []

    @event.listens_for(service.tracker.database.engine, "before_cursor_execute")
    def note(_connection, _cursor, statement, parameters, *_):
        if statement.startswith("SELECT targets.target_cents"):
            pages.append((statement, parameters))

    alerting.review_listing(service.tracker, listing, 10000)
    assert service.sql("SELECT count(*), min(target_cents) FROM alerts") == [(2001, 10000)]
    assert len(pages) == 3
    explain = "EXPLAIN QUERY PLAN" if service.tracker.database.file else "EXPLAIN"
    with service.tracker.database.read() as connection:
        plan = str(connection.exec_driver_sql(f"{explain} {pages[0][0]}", pages[0][1]).all())
    assert "SEARCH targets USING PRIMARY KEY (listing_id=? AND" in plan or "Scan using targets_pkey" in plan
    assert "Sort" not in plan
    assert "TEMP B-TREE" not in plan
