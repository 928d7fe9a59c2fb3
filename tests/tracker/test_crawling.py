import gzip
from itertools import pairwise

import pytest
from support.site import Reply, as_json, html, redirect
from support.tracker import product_page

from scrapewatch.sources.shops import Shop
from scrapewatch.tracker.actions import planning
from scrapewatch.tracker.jobs import inspection
from scrapewatch.tracker.rules.spans import DAY, HOUR, MINUTE

pytestmark = pytest.mark.slow

KETTLE = "http://a.test/kettle"
FEED = {"url": "http://feed.test/items/{id}?key=${KEY}", "price": "price", "currency": "currency"}


def asked(service, host):
    return [each for each in service.site.asked if each.headers["host"] == host]


def until_next_check(service, listing_id):
    listing = service.listing(listing_id)
    return listing.plan.next_check_at - listing.price.checked_at


def sitemap(kind, *urls):
    entries = "".join(f"<{kind}><loc>{url}</loc></{kind}>" for url in urls)
    root = "urlset" if kind == "url" else "sitemapindex"
    return f'<{root} xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{entries}</{root}>'


def test_requests_are_spread_evenly_at_each_stores_rate(service):
    service.configure({"stores": {"www.b.test": {"rate": 0.25}}})
    for host, gap in (("a.test", 1), ("b.test", 4)):
        for number in range(3):
            service.sell(f"http://{host}/{number}", 10)
            service.look_up(f"http://{host}/{number}")
        for _ in range(3):
            service.work(after=3)
        assert [b.at - a.at for a, b in pairwise(asked(service, host))] == [gap] * 3


@pytest.mark.parametrize("refusal", [429, html("<h1>Please solve this CAPTCHA</h1>")], ids=["429", "captcha"])
def test_a_refusing_store_is_left_alone_ever_longer_and_stalls_no_other(service, refusal):
    service.site.routes["/0"] = service.site.routes["/1"] = refusal
    service.look_up("http://a.test/0")
    service.look_up("http://a.test/1")
    service.work()
    assert service.listing(service.track("http://b.test/kettle")).offer
    for _ in range(8):
        service.work(after=MINUTE)
    gaps = [b.at - a.at for a, b in pairwise(asked(service, "a.test")[1:])]
    assert gaps == pytest.approx([60, 120, 240], abs=5)

    service.sell("http://a.test/0", 10)
    service.sell("http://a.test/1", 10)
    service.work(after=HOUR)
    assert service.sql("SELECT sum(failures) FROM stores") == [(0,)]


def test_retry_after_is_obeyed(service):
    service.site.routes["/kettle"] = Reply(status=429, headers={"Retry-After": HOUR})
    service.look_up(KETTLE)
    for wait, requests in ((0, 1), (HOUR - 10, 1), (10, 2)):
        service.work(after=wait)
        assert service.site.targets.count("/kettle") == requests


def test_missing_prices_back_the_store_off_and_change_no_price(service):
    ids = [service.track(f"http://a.test/{number}") for number in range(2)]
    service.site.routes["/0"] = service.site.routes["/1"] = html("<h1>Copper Kettle</h1>")
    service.site.asked.clear()
    for wait, requests in ((3 * DAY, 1), (MINUTE, 2), (MINUTE, 2)):
        service.work(after=wait)
        assert len(service.site.targets) - service.site.targets.count("/robots.txt") == requests
    assert [service.charted(listing) for listing in ids] == [[10000]] * 2
    assert "no price was found" in service.client().get(f"/listings/{ids[0]}").text


def test_a_page_that_never_had_a_price_does_not_pause_its_store(service):
    service.site.routes["/about"] = html("<h1>About us</h1>")
    service.look_up("http://a.test/about")
    service.sell(KETTLE, 10)
    service.look_up(KETTLE)
    service.work()
    assert service.look_up(KETTLE).status_code == 200


def test_a_page_that_trips_our_own_code_holds_up_no_other(service, monkeypatch):
    monkeypatch.setattr(inspection, "to_minor_units", lambda money: 100 // (int(money.amount) - 13))
    for price in (13, 14):
        service.sell(f"http://a.test/{price}", price)
        service.look_up(f"http://a.test/{price}")
    service.work()
    assert "could not be read" in service.look_up("http://a.test/13").text
    assert service.look_up("http://a.test/14").status_code == 200


def test_robots_txt_is_obeyed(service):
    service.site.routes["/robots.txt"] = "User-agent: *\nDisallow: /kettle"
    service.track(KETTLE)
    assert service.site.targets == ["/robots.txt"]
    assert "forbids" in service.look_up(KETTLE).json()["error"]["message"]


def test_a_redirect_to_another_product_is_no_price_change(service):
    listing = service.track()
    service.site.routes |= {"/kettle": redirect("/mug"), "/mug": product_page(40, "Blue Mug")}
    service.work(after=3 * DAY)
    assert service.charted(listing) == [10000]
    assert service.listing(listing).plan.problem == "the address now leads to another product"


def test_views_moves_and_sales_shorten_the_interval(service):
    listing = service.track()
    service.observe(listing, 10000, every=8 * DAY)
    assert until_next_check(service, listing) == 3 * DAY
    service.observe(listing, 11000)
    assert until_next_check(service, listing) == 1.5 * DAY
    today = service.clock.now().date()
    service.configure({"sales": [{"first_day": today, "last_day": today, "stores": ["a.test"]}]})
    service.observe(listing, 11000)
    assert until_next_check(service, listing) == 1.5 * DAY / 4
    service.history(listing)
    service.web.save_views()
    assert service.listing(listing).plan.tier == "warm"
    planning.count_views(service.tracker, {listing: 1000})
    assert until_next_check(service, listing) == 15 * MINUTE


def test_a_feed_is_preferred_and_its_key_is_never_shown(service, caplog):
    shop = Shop.model_validate({"domain": "a.test", "product_id": r"/p/(\d+)", "feed": FEED})
    service.configure(shops=(shop,), feed_keys={"KEY": "open-sesame"})
    service.site.routes["/items/7?key=open-sesame"] = as_json({"price": "70.00", "currency": "EUR"})
    listing = service.track("http://a.test/p/7", 75)
    assert (service.charted(listing), asked(service, "a.test")) == ([7000], [])

    service.site.routes["/items/7?key=open-sesame"] = 500
    service.work(after=3 * DAY)
    assert service.charted(listing) == [7000, 7500]
    assert "the feed of a.test failed (500)" in caplog.text
    assert "open-sesame" not in caplog.text


def test_sitemaps_and_categories_add_listings_behind_those_that_people_want(service):
    listed = {
        "sitemaps": ["http://a.test/index.xml"],
        "categories": ["http://a.test/all"],
        "product_urls": "/p/",
    }
    service.configure({"stores": {"a.test": listed}})
    products = sitemap("url", "http://a.test/p/1", "http://a.test/about", "http://b.test/p/9")
    service.site.routes |= {
        "/index.xml": sitemap("sitemap", "http://a.test/1.xml.gz", "http://a.test/index.xml"),
        "/1.xml.gz": Reply(gzip.compress(products.encode())),
        "/all": html('<a href="/p/1">1</a> <a href="/p/2">2</a> <a rel="next" href="/more">Next</a>'),
        "/more": html('<a href="/p/3">3</a> <a rel="next" href="/all">Next</a>'),
    }
    service.routine("start_discovery")
    service.routine("start_discovery")
    assert service.sql("SELECT url FROM listings ORDER BY url") == [
        (f"http://a.test/p/{n}",) for n in (1, 2, 3)
    ]
    assert len(service.site.targets) == 5

    service.look_up(KETTLE)
    service.work(after=1)
    assert service.site.targets[5] == "/kettle"
    assert sorted(service.site.targets[6:]) == ["/p/1", "/p/2", "/p/3"]


def test_pages_that_answer_403_do_not_pause_a_store_whose_others_are_open(service):
    service.track()
    for number in range(6):
        service.site.routes[f"/members/{number}"] = 403
        service.look_up(f"http://a.test/members/{number}")
    service.sell("http://a.test/mug", 20)
    service.look_up("http://a.test/mug")
    service.work()
    assert service.look_up("http://a.test/mug").json()["current_price"] == 2000


def test_a_busy_store_that_starts_to_refuse_everything_is_left_alone_and_reported(service):
    ids = [service.track(f"http://a.test/{number}") for number in range(6)]
    service.sql("UPDATE checks SET succeeded = 1000")
    service.site.routes |= {f"/{number}": 403 for number in range(6)}
    service.site.asked.clear()
    service.sql("UPDATE listings SET next_check_at = 0")
    for _ in range(16):
        service.work(after=MINUTE)
    times = [each.at for each in asked(service, "a.test")]
    assert [b - a for a, b in pairwise(times)] == pytest.approx([1, 1, 60, 120, 240, 480], abs=5)
    service.routine("monitor")
    assert "a.test: no check has succeeded for 15 minutes" in service.mailbox.messages[0]["Subject"]
    assert service.api.get(f"/v1/listings/{ids[-1]}").json()["problem"]


def test_checks_that_a_pause_keeps_waiting_count_as_failed(service):
    for number in range(4):
        service.track(f"http://a.test/{number}")
    service.site.routes["/0"] = 429
    service.sql("UPDATE listings SET next_check_at = id")
    service.work(after=1)
    assert [store.checks for store in service.web.health()] == [(8, 4, 0)]


def test_watched_listings_keep_every_other_request_however_much_is_pasted(service):
    for number in range(3):
        service.watch(service.track(f"http://a.test/watched-{number}"))
    for number in range(8):
        service.look_up(f"http://a.test/pasted-{number}")
    service.site.asked.clear()
    service.work(after=6 * HOUR)
    assert sum("watched" in target for target in service.site.targets[:6]) == 3
