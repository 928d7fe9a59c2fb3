"""A watch stays right whatever happens to it: repeats, edits, other stores, outages and corrections."""

from itertools import permutations

import pytest
from support.push_service import PushBrowser
from support.tracker import OPERATOR

from scrapewatch.tracker.actions import corrections
from scrapewatch.tracker.rules.spans import DAY, HOUR, MINUTE
from scrapewatch.tracker.storage import fleet

pytestmark = pytest.mark.slow

GTIN = "4006381333931"
DOWN = "451 try later"


@pytest.fixture
def operator(service):
    return service.session(OPERATOR)


def stores(service, *prices):
    """One product's listings, and its id."""
    ids = [
        service.track(f"http://{name}.test/{name}", price, gtin13=GTIN)
        for name, price in zip("abc", prices, strict=False)
    ]
    return *ids, service.listing(ids[0]).product_id


def emailed(service):
    service.mailbox.refusal = None
    service.run_jobs(retries=True)
    return [email["Subject"].partition(":")[0] for email in service.mailbox.messages]


def change(service, watch, **fields):
    service.api.patch(f"/v1/watches/{watch}", json=fields)


def withdrawn(service, watch):
    return [alert["withdrawn"] for alert in service.alerts(watch)]


def test_the_same_request_twice_makes_one_watch(service):
    listing, session = service.track(), service.session()
    session.submit(f"/listings/{listing}/watch", target="90", channels="email")
    assert service.watch(listing) == service.watch(listing) == 1
    assert service.watch(listing, 5000) == 2
    service.observe(listing, 8000, 8000)
    assert emailed(service) == ["€80.00"]


def test_watches_that_have_come_to_say_the_same_send_once(service):
    listing, product = stores(service, 100)
    first, second = service.watch(listing), service.watch(product_id=product)
    service.mailbox.refusal = DOWN
    service.observe(listing, 8000, 8000)
    assert emailed(service) == ["€80.00"]
    assert "another of your watches" in service.alerts(second)[0]["deliveries"][0]["failure"]
    service.mailbox.refusal = DOWN
    service.observe(listing, 7000, 7000)
    change(service, first, status="paused")
    assert emailed(service) == ["€80.00", "€70.00"]


@pytest.mark.parametrize(("now_asks", "announced"), [(58, 5800), (90, 6000), (None, 6000)])
def test_a_cheaper_store_with_an_old_price_is_checked_first(service, now_asks, announced):
    _, dear, product = stores(service, 58, 60)
    service.observe(dear, 6000, every=2 * HOUR)
    service.sell("http://a.test/a", now_asks, gtin13=GTIN)
    if now_asks is None:
        service.site.routes["/a"] = 500
    watch = service.watch(product_id=product, target=7000)
    assert service.alerted(watch) == []
    service.work()
    assert service.alerted(watch) == [announced]


def test_a_store_that_cannot_be_checked_is_waited_for_under_three_minutes(service):
    _, dear, product = stores(service, 58, 60)
    service.observe(dear, 6000, every=2 * HOUR)
    with service.tracker.database.write() as connection:
        fleet.hold(connection, "a.test", service.tracker.now() + DAY)
    watch = service.watch(product_id=product, target=7000)
    for minutes, expected in ((2, []), (1, [6000])):
        service.work(after=minutes * MINUTE)
        service.routine("confirm_by_time")
        assert service.alerted(watch) == expected


def test_another_store_is_named_when_one_sells_out_but_each_only_once_a_day(service):
    first, second, product = stores(service, 50, 55)
    watch = service.watch(product_id=product, target=6000)
    service.run_jobs()
    service.observe(first, 5000, in_stock=False)
    assert [(each["listing_id"], each["cause"]) for each in service.alerts(watch)] == [
        (first, "already_met"),
        (second, "other_store"),
    ]
    service.observe(first, 5400, 5400)
    service.observe(second, 5500, in_stock=False)
    assert service.alerted(watch) == [5000, 5500]


def test_after_an_outage_only_alerts_that_still_hold_are_sent(service):
    listings = [service.track(f"http://a.test/{price}", price) for price in (51, 52, 53, 54, 55)]
    service.mailbox.refusal = DOWN
    watches = [service.watch(listing, 6000) for listing in listings]
    service.run_jobs()
    change(service, watches[0], status="paused")
    service.observe(listings[1], 9000)
    service.observe(listings[2], 5300, in_stock=False)
    service.observe(listings[3], 5900)
    assert sorted(emailed(service)) == ["€55.00", "€59.00"]
    assert [withdrawn(service, watch) for watch in watches] == [
        ["paused"],
        ["price_moved"],
        ["unavailable"],
        ["price_moved", None],
        [None],
    ]


@pytest.mark.parametrize(("now_asks", "sent"), [(50, ["€50.00"]), (95, [])])
def test_an_alert_that_has_waited_for_hours_is_checked_before_it_goes(service, now_asks, sent):
    service.mailbox.refusal = DOWN
    service.watch(service.track(price=50))
    service.run_jobs()
    service.clock.sleep(2 * HOUR)
    service.sell("http://a.test/kettle", now_asks)
    assert emailed(service) == []
    service.work()
    assert emailed(service) == sent


def test_a_new_target_or_resuming_starts_afresh_and_saving_the_same_does_not(service):
    watch = service.watch(service.track(price=50), 6000)
    for fields in (
        {"target_price_cents": 6000},
        {"target_price_cents": 5500},
        {"status": "paused"},
        {"status": "active"},
    ):
        service.run_jobs()
        change(service, watch, **fields)
    assert emailed(service) == ["€50.00"] * 3
    assert len({email["Message-ID"] for email in service.mailbox.messages}) == 3


def test_an_unsent_alert_goes_by_the_channels_that_are_chosen_now(service):
    phone = PushBrowser(service.site, "http://push.test")
    service.api.post("/v1/push/subscriptions", json=phone.subscription)
    service.mailbox.refusal = DOWN
    watch = service.watch(service.track(price=50))
    service.run_jobs()
    change(service, watch, channels=["push"])
    assert (emailed(service), len(phone.messages)) == ([], 1)


def test_what_was_out_of_stock_had_not_already_met_the_target(service):
    listing = service.track(price=50, in_stock=False)
    watch = service.watch(listing)
    service.observe(listing, 5000, 5000)
    assert [alert["cause"] for alert in service.alerts(watch)] == ["crossed"]


def test_a_split_takes_watches_along_and_withdraws_alerts_and_can_be_undone(service, operator):
    kettle, lid, _ = stores(service, 80, 20)
    service.mailbox.refusal = DOWN
    for listing, target in ((kettle, "60"), (lid, "10")):
        service.session().submit(
            f"/listings/{listing}/watch", target=target, channels="email", scope="product", replacing=0
        )
    service.work()
    page = operator.submit(f"/operations/listings/{lid}/split").text
    assert (emailed(service), withdrawn(service, 1)) == ([], ["other_product"])
    assert [each["current_price"] for each in service.api.get("/v1/watches").json()["watches"]] == [
        8000,
        2000,
    ]

    assert "Undo the split" in page
    assert "Undo the split" not in operator.submit(f"/operations/listings/{lid}/join/{kettle}").text
    service.work()
    assert emailed(service) == ["€20.00"]


def test_a_voided_price_stays_out_and_the_alert_before_it_is_not_repeated(service, operator):
    listing = service.track(price=55)
    watch = service.watch(listing, 6000)
    service.run_jobs()
    service.sell("http://a.test/kettle", 14)
    service.observe(listing, 1400, 1400)
    operator.submit(f"/operations/listings/{listing}/void", at=service.listing(listing).price.changed_at)
    for _ in range(3):
        service.work(after=6 * HOUR)
    assert (service.charted(listing), withdrawn(service, watch)) == ([5500], [None, "wrong_price"])
    assert "€14.00 was marked as wrong" in service.look_up("http://a.test/kettle").json()["problem"]
    service.observe(listing, 5500, 5500)
    assert emailed(service) == ["€55.00", "€14.00"]
    service.observe(listing, 1400, 1400)
    assert service.charted(listing) == [5500, 1400]


def test_a_void_can_be_undone(service, operator):
    listing = service.track(price=50)
    watch, at = service.watch(listing), service.listing(listing).price.changed_at
    service.run_jobs()
    assert "Put it back" in operator.submit(f"/operations/listings/{listing}/void", at=at).text
    service.work(after=1)
    assert service.charted(listing) == []
    operator.submit(f"/operations/listings/{listing}/restore", at=at)
    service.work(after=1)
    assert (service.charted(listing), withdrawn(service, watch), emailed(service)) == (
        [5000],
        [None],
        ["€50.00"],
    )
    assert service.listing(listing).offer


def test_a_rival_whose_price_never_settles_holds_an_alert_up_for_under_five_minutes(service):
    first, second, product = stores(service, 100, 100)
    watch = service.watch(product_id=product)
    service.observe(first, 8500)
    service.observe(second, 8400, every=1)
    service.observe(first, 8500)
    for cents in (8300, 8200, 8100):
        assert service.alerted(watch) == []
        service.observe(second, cents)
        service.routine("confirm_by_time")
    assert emailed(service) == ["€85.00"]


@pytest.mark.parametrize(("days", "emails"), [(0, ["€80.00"]), (2, ["€80.00", "€80.00"])])
def test_a_page_that_comes_back_is_news_only_if_it_was_gone_for_long(service, days, emails):
    listing = service.track(price=80)
    service.watch(listing)
    service.observe(listing, 8000, every=2 * DAY)
    service.site.routes["/kettle"] = 404
    for wait in (6 * HOUR, days * DAY):
        service.work(after=wait)
    service.observe(listing, 8000, 8000)
    assert emailed(service) == emails


def test_two_stores_that_flap_are_each_named_once_a_day(service):
    first, _, product = stores(service, 50, 55)
    service.watch(product_id=product, target=6000)
    service.work()
    for _ in range(3):
        service.observe(first, 5000, in_stock=False)
        service.observe(first, 5000, 5000)
        service.work()
    assert emailed(service) == ["€50.00", "€55.00"]


@pytest.mark.parametrize("order", list(permutations((1, 2))))
def test_voids_and_undos_hold_in_any_order(service, order):
    listing = service.track(price=86)
    service.watch(listing, 7500)
    service.observe(listing, 6930, 6930, 6237, 6237)
    times = [at for (at,) in service.sql("SELECT at FROM points ORDER BY at")]

    def after(number, void):
        corrections.set_void(service.tracker, listing, times[number], void=void)
        service.observe(listing, 6237, 6237)
        return service.charted(listing), service.history(listing)["current"]

    after(order[0], void=True)
    assert after(order[1], void=True) == ([8600], 8600)
    assert service.api.get("/v1/drops").json() == {"drops": []}
    assert after(1, void=False) == ([8600, 6930], 6930)
    assert after(2, void=False) == ([8600, 6930, 6237], 6237)
    assert emailed(service) == ["€69.30", "€62.37"]


def test_a_point_that_is_put_back_ends_when_the_shops_price_changed(service):
    listing = service.track(price=86)
    service.observe(listing, 6200, 6200)
    at = service.listing(listing).price.changed_at
    corrections.set_void(service.tracker, listing, at, void=True)
    service.observe(listing, 8600, every=HOUR)
    ended = service.tracker.now()
    service.observe(listing, 8600, every=HOUR)
    corrections.set_void(service.tracker, listing, at, void=False)
    assert service.history(listing)["points"][1:] == [[int(at), 6200], [int(ended), 8600]]


def test_a_void_price_confirms_no_other(service):
    listing = service.track(price=100)
    watch = service.watch(listing, 9000)
    service.observe(listing, 2000)
    corrections.set_void(service.tracker, listing, service.listing(listing).price.changed_at, void=True)
    service.observe(listing, 3000)
    assert service.alerted(watch) == []
