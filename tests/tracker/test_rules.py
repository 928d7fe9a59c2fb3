from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st

from scrapewatch.formats.product import product_id
from scrapewatch.tracker.errors import RefusedError
from scrapewatch.tracker.rules.addresses import address_in, email_address, listing_address
from scrapewatch.tracker.rules.alerting import (
    ConfirmedOffer,
    CoveredOffers,
    WatchAlert,
    Watcher,
    alike,
    decide,
)
from scrapewatch.tracker.rules.health import Checks
from scrapewatch.tracker.rules.identity import Identity, product_for
from scrapewatch.tracker.rules.prices import Observation, Price, judge
from scrapewatch.tracker.rules.schedule import Demand, interval, store_pause
from scrapewatch.tracker.rules.series import Day
from scrapewatch.tracker.rules.spans import DAY, HOUR, MINUTE


def key(url):
    return listing_address(url, product_id).key


def usual(watches=0, views=0):
    return interval(Demand(watches, views), moved=False, on_sale=False)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("https://shop.example/k?utm_source=x&gclid=1&fbclid=2#reviews", "https://shop.example/k"),
        ("https://shop.example/k?msclkid=1&_pos=2&_fid=3&ref=blog&mc_cid=4", "https://shop.example/k"),
        ("https://shop.example/item.php?id=1&ref=blog", "https://shop.example/item.php?id=1"),
        (" HTTPS://WWW.Shop.Example:443/k ", "shop.example/k"),
        ("https://shop.example/k?b=2&a=1", "http://shop.example/k?a=1&b=2"),
        (
            "https://www.amazon.com/Kettle/dp/B00ABCDE12/ref=sr_1?qid=9",
            "https://amazon.com/gp/product/B00ABCDE12",
        ),
        ("https://www.walmart.com/ip/Kettle/123456789?athbdg=L1", "https://www.walmart.com/ip/123456789"),
        (
            "https://www.bestbuy.com/site/kettle/6412345.p?skuId=6412345",
            "https://bestbuy.com/site/x/6412345.p",
        ),
    ],
)
def test_spellings_of_one_listing_share_a_key(one, other):
    assert key(one) == key(other)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("https://shop.example/k?variant=1", "https://shop.example/k?variant=2"),
        ("https://shop.example/item.php?id=1", "https://shop.example/item.php?id=2"),
        ("https://shop.example/item.php?ref=K1&size=m", "https://shop.example/item.php?ref=K2&size=m"),
        ("https://amazon.com/dp/B00ABCDE12", "https://amazon.de/dp/B00ABCDE12"),
        ("https://amazon.com/dp/B00ABCDE12", "https://amazon.com/dp/B00ABCDE13"),
    ],
)
def test_variants_and_markets_stay_apart(one, other):
    assert key(one) != key(other)


@pytest.mark.parametrize(
    ("pasted", "address"),
    [
        ("Copper Kettle | Larch https://shop.example/k?v=1 via the app", "https://shop.example/k?v=1"),
        ("Seen this?\nhttps://shop.example/k.", "https://shop.example/k"),
        ("1.7 l, 2.5/5 stars (see shop.example/k_(red)).", "shop.example/k_(red)"),
        ("[Kettle](https://shop.example/k), <https://shop.example/k>", "https://shop.example/k"),
        (" https://shop.example/k. ", "https://shop.example/k."),
        ("a kettle", "a kettle"),
    ],
)
def test_the_one_address_in_pasted_text_is_found(pasted, address):
    assert address_in(pasted) == address


def test_text_with_two_addresses_is_refused():
    with pytest.raises(RefusedError, match="holds 2 addresses"):
        address_in("https://a.example/k or https://b.example/k")


@pytest.mark.parametrize(
    "url",
    [
        "https://ada:hunter2@shop.example/k",
        "https://shop.example/k?access_token=hunter2&PHPSESSID=1",
        "https://shop.example/k;jsessionid=A1?token=0123456789abcdef",
    ],
)
def test_a_secret_in_a_url_is_not_kept(url):
    assert listing_address(url, product_id).url == "https://shop.example/k"


@pytest.mark.parametrize("typed", ["", "kettle", "ftp://a.test/x", "http://", "http://[", "http://a.test/\0"])
def test_what_is_no_web_address_is_refused(typed):
    with pytest.raises(RefusedError, match="not a web address"):
        key(typed)


@pytest.mark.parametrize("typed", ["ada", "a@b.test\nBcc: c@d.test", "a@b.test, c@d.test", "A <a@b.test>"])
def test_an_email_address_is_one_bare_address(typed):
    with pytest.raises(RefusedError, match="not an email address"):
        email_address(typed)


def test_watched_listings_land_at_minutes_and_ignored_ones_at_days():
    assert usual(watches=1000) == 15 * MINUTE
    assert 15 * MINUTE < usual(watches=25) == usual(views=25) <= HOUR
    assert usual(watches=1) <= 6 * HOUR
    assert usual() == 3 * DAY


@given(st.integers(0, 10**6), st.integers(0, 10**9), st.booleans(), st.booleans())
def test_intervals_are_clamped_and_only_shrink_with_demand_moves_and_sales(watches, views, moved, on_sale):
    every = interval(Demand(watches + 1, views + 1), moved=moved, on_sale=on_sale)
    assert 15 * MINUTE <= every <= usual(watches, views) <= 7 * DAY


def test_a_store_is_left_alone_twice_as_long_each_time_up_to_six_hours():
    assert [store_pause(count, 900) for count in (1, 2, 3, 10**6)] == [60, 120, 240, 6 * HOUR]


@pytest.mark.parametrize(
    ("cents", "currency", "at", "fault"),
    [
        (0, "EUR", 20, "out of bounds"),
        (-5, "EUR", 20, "out of bounds"),
        (10**13, "EUR", 20, "out of bounds"),
        (9.5, "EUR", 20, "out of bounds"),
        (None, "EUR", 20, "no price"),
        (900, "XQZ", 20, "no known currency"),
        (900, "USD", 20, "the listing is in EUR"),
        (900, "EUR", DAY, "impossible"),
    ],
)
def test_an_invalid_observation_changes_nothing(cents, currency, at, fault):
    price = Price("EUR", 1000, True, 10, 10)
    judgement = judge(price, Observation(1, cents, currency, True, at), now=20)
    assert judgement[:2] == ("invalid", price)
    assert fault in judgement.fault


@given(st.dictionaries(st.integers(1, 1000), st.integers(500, 1000), min_size=1))
def test_the_newest_observation_wins_in_whatever_order_they_come(prices):
    price = Price()
    for at, cents in prices.items():
        price = judge(price, Observation(1, cents, "EUR", True, at), now=1000).price
    assert (price.checked_at, price.price_cents) == max(prices.items())


def test_a_day_rolls_up_to_its_open_lowest_highest_and_close():
    day = Day.of([(1, 50), (2, 70), (3, 60), (4, 20), (5, 30), (6, 40)])
    assert day.points == [(1, 50), (2, 70), (4, 20), (6, 40)]


def test_a_gtin_outranks_brand_and_model():
    products = {
        1: [Identity.of("Kettle", None, "Acme", "K-1")],
        2: [Identity.of("Kettle", "036000291452", "Acme", "K2")],
    }
    assert product_for(Identity.of("", "0036000291452", "Acme", "K-1"), products) == 2
    assert product_for(Identity.of("", None, "ACME", "k 1"), products) == 1
    assert product_for(Identity.of("", "4006381333931", "Acme", "K2"), products) is None


def test_a_placeholder_is_no_model():
    assert Identity.of("Kettle", "00000000", "Generic", "N/A")[1:3] == (None, None)


def test_thresholds_are_passed_not_met():
    assert [Checks(100 - bad, bad, bad).flags_extractor for bad in (5, 6)] == [False, True]
    assert [Checks(100 - bad, bad).is_failing for bad in (10, 11)] == [False, True]


def test_watches_that_are_decided_together_would_each_get_that_decision():
    offers = (ConfirmedOffer(80, 20, 1, "time", 20, "unknown"), ConfirmedOffer(90, 10, 2, "time", 10))
    coverage, watches, alerts = CoveredOffers(frozenset({1, 2}), offers), [], {}
    pasts = [None, *product((1, 2), (80, 90, 99), (0, DAY), (False, True))]
    cases = product((79, 80, 89, 90, 91), (9, 10, 11, 20), (False, True), (0, 1), (0, 1), pasts)
    for key, (target, set_at, paused, started, rearmed, past) in enumerate(cases):
        watches.append(Watcher(key, None, 1, "EUR", target, True, False, paused, set_at, 1, started, rearmed))
        if past:
            listing, cents, at, sent = past
            alerts[key] = [
                WatchAlert(f"{key}-a", key, 1, listing, 5, cents, target, None, "crossed", "time", at, sent)
            ]
    groups = list(alike(watches, alerts, coverage))
    assert sum(map(len, groups)) == len(watches) > 2 * len(groups)
    for group in groups:
        assert len({decide(each, alerts.get(each.id, ()), coverage, DAY + 1) for each in group}) == 1
