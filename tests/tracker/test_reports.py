"""Anyone can forge a report."""

import pytest
from support.installs import KETTLE, Install
from support.tracker import ADA, product_page

from scrapewatch.tracker.actions import planning
from scrapewatch.tracker.jobs.registry import perform
from scrapewatch.tracker.rules import markets, trust
from scrapewatch.tracker.rules.prices import Observation
from scrapewatch.tracker.rules.schedule import Priority
from scrapewatch.tracker.rules.spans import DAY, HOUR, MINUTE
from scrapewatch.tracker.rules.trust import TRUSTED

pytestmark = pytest.mark.slow


@pytest.fixture
def kettle(service):
    """At €100, and watched for €90."""
    listing = service.track()
    service.watch(listing)
    service.work()
    return listing


def trusted(service, *names):
    return [Install(service, f"{name}@example.org", TRUSTED) for name in names]


def crawls(service):
    return service.site.targets.count("/kettle")


def shown(service, listing):
    """What the chart and the alerts say, without a crawl."""
    service.run_jobs()
    return service.charted(listing), service.alerted(1)


def test_a_hint_is_on_no_chart_until_the_crawl_that_it_asks_for(service, kettle):
    service.sell(KETTLE, 80)
    assert Install(service, ADA).report(8000, listing_url=f"{KETTLE}?utm_source=x") == "pending"
    plan = service.listing(kettle).plan
    assert (plan.priority, plan.next_check_at) == (Priority.URGENT, service.tracker.now())
    assert shown(service, kettle) == ([10000], [])
    service.work()
    assert shown(service, kettle) == ([10000, 8000], [])
    service.work(after=MINUTE)
    assert service.alerted(1) == [8000]


def test_a_crawl_and_a_trusted_report_are_two_sources(service, kettle):
    service.sell(KETTLE, 20)
    trusted(service, "a")[0].report(2000)
    service.work(after=1)
    assert [(each["price_cents"], each["confirmed_by"]) for each in service.alerts(1)] == [(2000, "sources")]


def test_three_trusted_installs_of_three_users_confirm_a_change(service, kettle):
    installs = [*trusted(service, "a", "a", "b"), Install(service, "new@example.org", TRUSTED - 1)]
    assert {each.report(8000) for each in installs * 2} == {"pending"}
    [third] = trusted(service, "c")
    assert third.report(8001) == third.report(8000, in_stock=False) == "pending"
    assert shown(service, kettle) == ([10000], [])
    assert third.report(8000) == "confirmed"
    assert shown(service, kettle) == ([10000, 8000], [8000])
    assert service.listing(kettle).plan.priority == Priority.URGENT


def test_they_must_agree_within_an_hour(service, kettle):
    first, second, third = trusted(service, *"abc")
    first.report(8000)
    service.clock.sleep(HOUR)
    assert [each.report(8000) for each in (second, third, first)] == ["pending", "pending", "confirmed"]


def test_a_report_counts_for_one_change(service, kettle):
    early, late = trusted(service, *"abc"), trusted(service, *"def")
    assert [each.report(10000, in_stock=False) for each in early][-1] == "confirmed"
    assert [each.report(10000) for each in late][-1] == "confirmed"
    assert early[0].report(10000, in_stock=False) == "pending"


@pytest.mark.parametrize(("beyond", "within"), [(2999, 3000), (17001, 17000)])
def test_beyond_70_percent_of_the_median_only_the_crawl_counts(service, kettle, beyond, within):
    installs = trusted(service, *"abc")
    assert {each.report(beyond) for each in installs} == {"pending"}
    assert [each.report(within) for each in installs][-1] == "confirmed"
    assert service.charted(kettle) == [10000, within]


def test_the_median_goes_by_how_long_each_price_stood():
    now = 100 * DAY
    assert (
        trust.median([(0, 900), (now - 29 * DAY, 100), *((now - n, 30 + n) for n in (3, 2, 1))], now) == 100
    )
    assert trust.median([(0, 900), (now - 14 * DAY, 100)], now) == 900
    assert trust.median([], now) is None


def test_another_market_or_currency_or_time_is_discarded(service):
    page = product_page(100).replace("<html", '<html lang="de-DE"')
    service.site.routes["/kettle"] = page
    listing = service.look_up(KETTLE).json()["listing_id"]
    [install] = trusted(service, "a")
    assert install.report(8000) == "discarded"
    service.work()
    before = service.listing(listing)
    for odd in (
        {"page_signature": {"market": "de-AT", "currency": "EUR"}},
        {"page_signature": {"market": "de-DE", "currency": "CHF"}},
        {"currency": "CHF"},
        {"observed_at": service.tracker.now() + HOUR},
        {"observed_at": service.tracker.now() - 1},
        {"listing_url": "http://a.test/unknown"},
    ):
        assert install.report(8000, **odd) == "discarded", odd
    assert (service.listing(listing), service.sql("SELECT * FROM reports")) == (before, [])
    assert install.report(8000) == "pending"


@pytest.mark.parametrize(
    ("tag", "other", "different"),
    [
        ("<html lang=en-GB>", "en_gb", False),
        ("<HTML class='a' LANG='fr-CA'>", "en-CA", False),
        ('<html data-lang="fr" lang="en">', "en-US", False),
        ('<html lang="zh-Hant-TW">', "zh-Hant-HK", True),
        ('<html lang="de">', "fr", True),
        ('<html><p lang="de">', "fr", False),
    ],
)
def test_markets(tag, other, different):
    assert markets.are_different(markets.market_of(tag), other) == different


def test_trust_takes_days_to_earn_and_one_lie_to_lose(service, kettle):
    install, scores = Install(service, ADA), []
    for _ in range(21):
        install.report(10000)
        service.observe(kettle, 10000, every=3 * HOUR)
        scores.append(install.trust)
    assert scores == [1 + look // 2 for look in range(21)]
    assert install.send(install.signed("GET", "/v1/install")).json()["trusted"]
    service.sql("UPDATE installs SET trust = 20")
    install.report(5000)
    install.report(10000)
    service.work(after=1)
    assert install.trust < TRUSTED


def test_a_price_that_moves_after_an_honest_report_costs_little_or_nothing(service, kettle):
    [install] = trusted(service, "a")
    install.report(10000)
    service.observe(kettle, 9500, every=2 * HOUR)
    assert install.trust == TRUSTED
    install.report(9500)
    service.observe(kettle, 9400)
    assert install.trust == TRUSTED - 3


def test_only_a_trusted_report_is_a_check_and_it_puts_the_crawl_off_but_not_for_ever(service, kettle):
    service.work(after=DAY)
    before, fetches = service.listing(kettle), crawls(service)
    assert Install(service, ADA).report(10000) == "unchanged"
    assert service.listing(kettle) == before
    [install], every = trusted(service, "a"), before.plan.next_check_at - before.plan.fetched_at
    for _ in range(5):
        service.work(after=every / 2)
        install.report(10000)
        planning.count_views(service.tracker, {kettle: 0})
        assert service.history(kettle)["last_checked_at"] == int(service.tracker.now())
    assert crawls(service) == fetches
    service.work(after=every / 2)
    assert crawls(service) == fetches + 1


def test_a_report_neither_restocks_by_silence_nor_overrules_a_doubt(service, kettle):
    [install] = trusted(service, "a")
    service.observe(kettle, 8000, in_stock=False)
    assert install.report(8000, in_stock=None) == "unchanged"
    assert (service.listing(kettle).price.in_stock, shown(service, kettle)[1]) == (False, [])
    assert service.observe(kettle, 80) == "held"
    install.report(8000, in_stock=False)
    assert service.listing(kettle).price.held_cents == 80


def test_hints_take_a_quarter_of_a_stores_requests_at_most(service):
    urls = [f"http://a.test/{number}" for number in range(5)]
    listings = [service.track(url, name=url) for url in urls]
    service.configure({"rate": 0.2})
    service.clock.sleep(MINUTE - service.tracker.now() % MINUTE)
    install = Install(service, ADA)
    assert {install.report(1, listing_url=url) for url in urls} == {"pending"}
    assert [service.listing(each).plan.priority for each in listings].count(Priority.URGENT) == 3


def test_a_thousand_fresh_installs_report_one_cent_to_10000_watchers(service, kettle):
    service.sql(
        "WITH RECURSIVE n(i) AS (SELECT 2 UNION ALL SELECT i + 1 FROM n WHERE i < 10000) "
        "INSERT INTO watches (user_id, listing_id, target_cents, currency, email, created_at, set_at) "
        f"SELECT 1, {kettle}, 9000, 'EUR', true, 0, 0 FROM n"
    )
    service.sql("INSERT INTO targets SELECT listing_id, target_cents, id FROM watches WHERE id > 1")
    before, start = crawls(service), service.tracker.now()
    with service.client() as client:
        for number in range(1000):
            assert Install(service, f"{number}@example.org", client=client).report(1) == "pending"
            if number % 10 == 0:
                service.work()
    assert 15 * MINUTE < service.tracker.now() - start < 30 * MINUTE
    assert crawls(service) - before == 2
    service.work(after=HOUR)
    service.routine("confirm_by_time")
    assert (service.charted(kettle), service.sql("SELECT count(*) FROM alerts")) == ([10000], [(0,)])
    assert service.mailbox.messages == []

    service.ingest([Observation(kettle, 8000, "EUR", True, service.tracker.now() + 1, seconded_by="feed")])
    [job] = [job for job in service.tracker.queues.unfinished().values() if job.name == "review"]
    perform(service.tracker, job)
    assert service.sql("SELECT count(*) FROM alerts") == [(10000,)], "a real drop does reach them all"
