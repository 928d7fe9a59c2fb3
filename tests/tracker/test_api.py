import pytest
from support.site import Reply
from support.tracker import ADA

from scrapewatch.tracker.chart_cache import ChartCache, TouchReader
from scrapewatch.tracker.rules.prices import Observation
from scrapewatch.tracker.rules.spans import DAY, HOUR

pytestmark = pytest.mark.slow


def test_lookup_answers_202_until_the_first_fetch(service):
    service.sell("http://a.test/kettle", "59.99")
    waiting = [service.look_up("http://a.test/kettle?utm_source=mail") for _ in range(2)]
    assert [(each.status_code, each.json()["current_price"]) for each in waiting] == [(202, None)] * 2
    service.work()
    found = service.look_up("http://www.a.test/kettle#reviews")
    ids = {name: waiting[0].json()[name] for name in ("listing_id", "product_id")}
    expected = ids | {"store": "a.test", "title": "Copper Kettle", "current_price": 5999, "currency": "EUR"}
    assert found.status_code == 200
    assert found.json().items() >= expected.items()
    assert service.site.targets == ["/robots.txt", "/kettle"]


def test_lookup_says_why_a_page_cannot_be_tracked(service):
    service.look_up("http://a.test/nothing")
    service.work()
    answer = service.look_up("http://a.test/nothing")
    assert answer.status_code == 422
    assert "404" in answer.json()["error"]["message"]


def test_lookup_says_when_a_product_is_out_of_stock_without_a_price(service):
    service.sell("http://a.test/kettle", "", in_stock=False)
    service.look_up("http://a.test/kettle")
    service.work()
    found = service.look_up("http://a.test/kettle").json()
    assert (found["in_stock"], found["current_price"], found["problem"]) == (False, None, None)


def test_lookup_says_how_long_a_refusing_store_is_left_alone(service):
    service.site.routes["/kettle"] = Reply(status=429, headers={"Retry-After": "7200"})
    assert service.look_up("http://a.test/kettle").headers["Retry-After"] == "2"
    service.work()
    waiting = service.look_up("http://a.test/teapot")
    assert (waiting.status_code, waiting.headers["Retry-After"]) == (202, "7202")
    assert "left alone for 2 hours" in waiting.json()["problem"]
    assert "alone for 2 hours" in service.client().get(f"/listings/{waiting.json()['listing_id']}").text


def test_head_is_answered_as_get_is(service):
    chart, stranger = f"/v1/listings/{service.track()}/history", service.client()
    assert [stranger.head(path).status_code for path in ("/", "/health", "/v1/watches")] == [200, 200, 401]
    assert stranger.head(chart).headers["ETag"] == stranger.get(chart).headers["ETag"]


def test_json_that_is_sent_as_a_form_is_told_its_missing_header(service):
    as_curl_sends_it = {"Content-Type": "application/x-www-form-urlencoded"}
    answer = service.api.post("/v1/watches", content='{"listing_id": 1}', headers=as_curl_sends_it)
    assert answer.status_code == 422
    assert "Content-Type: application/json" in answer.json()["error"]["message"]


def test_only_charts_and_drops_need_no_account(service):
    service.track()
    stranger = service.client()
    paths = stranger.get("/openapi.json").json()["paths"]
    open_to_all = {
        path
        for path, methods in paths.items()
        for method in methods
        if stranger.request(method, path.format(listing_id=1, product_id=1, watch_id=1)).status_code != 401
    }
    assert open_to_all == {"/v1/listings/{listing_id}/history", "/v1/drops", "/health"}
    assert stranger.get("/v1/watches", headers={"Authorization": "Bearer wrong"}).status_code == 401


def test_a_watch_is_made_changed_listed_and_deleted(service):
    api, listing = service.api, service.track()
    made = api.post(
        "/v1/watches", json={"listing_id": listing, "target_price_cents": 9000, "channels": ["email", "push"]}
    ).json()
    assert (made["status"], made["channels"], made["currency"]) == ("active", ["email", "push"], "EUR")
    path = f"/v1/watches/{made['watch_id']}"
    changed = api.patch(path, json={"target_price_cents": 8000, "status": "paused"}).json()
    assert changed == made | {"target_price_cents": 8000, "status": "paused"} == api.get(path).json()

    ids, pages, cursor = [made["watch_id"], *(service.watch(listing, 100 + n) for n in range(4))], [], ""
    while cursor is not None:
        page = api.get("/v1/watches", params={"cursor": cursor, "limit": 2}).json()
        pages.append([watch["watch_id"] for watch in page["watches"]])
        cursor = page["next_cursor"]
    assert pages == [ids[:2], ids[2:4], ids[4:]]
    assert [api.delete(path).status_code, api.get(path).status_code] == [204, 404]


def test_other_peoples_watches_are_not_found(service):
    path, bob = f"/v1/watches/{service.watch(service.track())}", service.client("bob@example.org")
    answers = [bob.get(path), bob.patch(path, json={}), bob.delete(path), bob.get(f"{path}/alerts")]
    assert [answer.status_code for answer in answers] == [404] * 4
    assert bob.get("/v1/watches").json()["watches"] == []
    assert service.api.get(path).status_code == 200


def test_a_bad_watch_is_refused_with_its_cause(service):
    good = {"listing_id": service.track(), "target_price_cents": 9000}
    for change, status, cause in [
        ({"target_price_cents": 0}, 422, "target_price_cents"),
        ({"target_price_cents": 59.99}, 422, "target_price_cents"),
        ({"channels": ["fax"]}, 422, "channels"),
        ({"product_id": 1}, 422, "either listing_id or product_id"),
        ({"currency": "USD"}, 422, "should be EUR"),
        ({"listing_id": 99}, 404, "no such listing"),
        ({"listing_id": None, "product_id": 99}, 404, "no such product"),
        ({"padding": "x" * 70_000}, 413, "64 KB"),
    ]:
        answer = service.api.post("/v1/watches", json=good | change)
        assert (answer.status_code, cause in answer.json()["error"]["message"]) == (status, True), answer.text
    nested = service.api.post(
        "/v1/watches", content="[" * 60_000, headers={"Content-Type": "application/json"}
    )
    assert nested.status_code in (400, 422)


def test_limits_refuse_and_then_renew(service):
    service.configure({"limits": {"requests_per_minute": 5, "new_listings_per_day": 1, "watches": 1}})
    assert [service.look_up(f"http://a.test/{name}").status_code for name in "aba"] == [202, 429, 202]
    service.watch(1)
    assert (
        "can have 1" in service.api.post("/v1/watches", json={"listing_id": 1, "target_price_cents": 1}).text
    )
    refused = service.api.get("/v1/watches")
    assert refused.status_code == 429
    service.clock.sleep(int(refused.headers["Retry-After"]))
    assert service.api.get("/v1/watches").status_code == 200
    stranger = service.client()
    assert [stranger.get("/v1/drops").status_code for _ in range(6)] == [200] * 5 + [429]


def test_history_has_change_points_and_an_unchanged_price_only_moves_the_check(service):
    listing = service.track()
    service.observe(listing, 8000, 8000, 9000)
    before = service.history(listing)
    assert service.observe(listing, 9000) == "unchanged"
    assert service.history(listing) == before | {"last_checked_at": before["last_checked_at"] + 60}
    assert [before[name] for name in ("currency", "min", "max", "current")] == ["EUR", 8000, 10000, 9000]
    assert service.sql("SELECT price_cents FROM points ORDER BY at") == [(10000,), (8000,), (9000,)]
    assert before["points"][-1] == [before["last_checked_at"], 9000]


def test_long_histories_are_rolled_up_and_thinned_with_exact_extremes(service):
    listing, start = service.track(), service.tracker.now()
    prices = [9000 + (step * 7919) % 997 for step in range(400 * 8)]
    prices[11], prices[1003], prices[1500] = 4000, 5000, 20000
    service.clock.sleep(400 * DAY)
    service.ingest(
        [
            Observation(listing, cents, "EUR", True, start + step * 3 * HOUR)
            for step, cents in enumerate(prices, 1)
        ]
    )
    for span, low in (("all", 4000), ("1y", 5000)):
        history = service.history(listing, range=span)
        shown = [cents for _, cents in history["points"]]
        assert 400 < len(shown) <= 500
        assert (history["min"], history["max"], shown[-1]) == (low, 20000, prices[-1])
        assert (min(shown), max(shown)) == (low, 20000)
    assert [cents for _, cents in service.history(listing, range="30d")["points"]] == prices[-241:]
    assert len(service.history(listing, range="30d", resolution="daily")["points"]) <= 31 * 4 + 1


def test_a_price_that_has_stood_for_months_is_still_on_the_short_chart(service):
    listing = service.track()
    service.observe(listing, 10000, every=90 * DAY)
    [[at, cents]] = service.history(listing, range="30d")["points"]
    assert (at, cents) == (pytest.approx(service.tracker.now() - 30 * DAY, abs=HOUR), 10000)


def test_charts_are_cached_until_a_check(service):
    listing = service.track()
    path, client = f"/v1/listings/{listing}/history", service.client()
    first = client.get(path)
    known = {"If-None-Match": first.headers["ETag"]}
    assert first.headers["Cache-Control"] == "max-age=300"
    service.sql("UPDATE listings SET in_stock = NULL")
    assert client.get(path, headers=known).status_code == 304
    service.observe(listing, 10000)
    assert client.get(path, headers=known).status_code == 200


def test_a_check_drops_the_charts_of_other_processes(service):
    listing, elsewhere = service.track(), ChartCache()
    reader = TouchReader(service.tracker.database, elsewhere)
    elsewhere.shelf(listing)["30d", "auto"] = elsewhere.shelf(listing + 1)["30d", "auto"] = "chart"
    service.observe(listing, 10000)
    reader.catch_up(0)
    assert (len(elsewhere.shelf(listing)), len(elsewhere.shelf(listing + 1))) == (0, 1)


def test_drops_are_confirmed_falls_of_the_last_day_by_share(service):
    old, small, big, unsure, gone = (service.track(f"http://a.test/{name}", name=name) for name in "vwxyz")
    service.observe(old, 1500, 1500)
    service.clock.sleep(2 * DAY)
    service.observe(small, 9000, 9000)
    service.observe(big, 5000, 5000)
    service.observe(unsure, 2000)
    service.observe(gone, 2000, 2000, in_stock=False)
    drops = service.client().get("/v1/drops").json()["drops"]
    assert [(drop["title"], drop["was_price"], drop["price"], drop["percent"]) for drop in drops] == [
        ("x", 10000, "50.00 EUR", 50),
        ("w", 10000, "90.00 EUR", 10),
    ]
    assert "−50%" in service.client().get("/drops").text
    assert ADA not in str(drops)
