"""A listing is one page, showing one product in one currency, and its first fetch is not final."""

import re

import pytest
from support.site import redirect
from support.tracker import OPERATOR, product_page

from scrapewatch.tracker.rules.prices import Observation
from scrapewatch.tracker.rules.spans import DAY, HOUR, MINUTE

pytestmark = pytest.mark.slow

KETTLE = "http://a.test/kettle"
GTIN, OTHER_GTIN = "4006381333931", "5901234123457"


def found(service, url=KETTLE):
    return service.look_up(url).json()


def fetched(service, url):
    service.look_up(url)
    service.work(after=MINUTE)
    return found(service, url)["listing_id"]


def check_again(service, times=1):
    for _ in range(times):
        service.work(after=DAY)
        service.work(after=MINUTE)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ({"gtin13": GTIN}, {"gtin13": OTHER_GTIN}),
        ({"name": "Nova 5 256 GB"}, {"name": "Nova 5 128 GB"}),
        ({"name": "Alder Kettle"}, {"name": "Birch Mug"}),
        ({"name": "Alder Kettle", "sku": "K-100"}, {"name": "Alder Mug", "sku": "M-200"}),
    ],
)
def test_an_address_that_shows_another_product_gets_another_listing_until_the_first_returns(
    service, before, after
):
    first = service.track(price=80, **before)
    watch = service.watch(first, 6000)
    service.sell(KETTLE, 20, **after)
    check_again(service, 2)
    second = found(service)["listing_id"]
    assert (service.charted(first), service.charted(second), service.alerted(watch)) == ([8000], [2000], [])
    assert "the address now shows another product" in service.session().get(f"/watches/{watch}").text

    service.sell(KETTLE, 55, **before)
    check_again(service, 2)
    assert (found(service)["listing_id"], service.charted(first), service.alerted(watch)) == (
        first,
        [8000, 5500],
        [5500],
    )
    assert service.sql("SELECT count(*) FROM listings") == [(2,)]


@pytest.mark.parametrize(
    "after", [{"name": "SALE: Copper Kettle, new look"}, {"name": "Bouilloire", "sku": "K-100"}]
)
def test_a_reworded_title_is_the_same_product(service, after):
    listing = service.track(sku="K-100")
    service.sell(KETTLE, 110, **after)
    check_again(service)
    assert service.charted(listing) == [10000, 11000]


def test_two_sizes_of_one_model_are_not_joined(service):
    small, large, same = (
        service.listing(
            service.track(
                f"http://{host}.test/{host}", name=f"Nova 5 {size} GB", brand="Fern", model="Nova 5"
            )
        )
        for host, size in (("a", 128), ("b", 256), ("c", 256))
    )
    assert small.product_id != large.product_id == same.product_id


@pytest.mark.parametrize("path", ["/kettle/", "/old-kettle"])
@pytest.mark.parametrize("is_first", [True, False])
def test_a_redirect_or_a_last_slash_makes_no_second_listing(service, path, is_first):
    service.sell(KETTLE, 80)
    service.site.routes |= {"/kettle/": product_page(80), "/old-kettle": redirect("/kettle")}
    one, other = (KETTLE, f"http://a.test{path}")[:: -1 if is_first else 1]
    listing, duplicate = fetched(service, one), found(service, other)["listing_id"]
    watch = service.watch(duplicate, 6000)
    assert (
        fetched(service, other)
        == listing
        == service.api.get(f"/v1/listings/{duplicate}").json()["listing_id"]
    )
    service.observe(listing, 5000, 5000)
    assert (service.alerted(watch), service.charted(duplicate)) == ([5000], [8000, 5000])
    assert len(service.api.get(f"/v1/products/{service.listing(listing).product_id}").json()["listings"]) == 1


def test_two_addresses_part_again_when_the_redirect_ends(service):
    listing = service.track()
    service.site.routes["/mug"] = redirect("/kettle")
    assert fetched(service, "http://a.test/mug") == listing
    service.sell("http://a.test/mug", 20, name="Birch Mug")
    check_again(service)
    mug = service.listing(found(service, "http://a.test/mug")["listing_id"])
    assert (service.charted(mug.id), service.charted(listing)) == ([2000], [10000])
    assert mug.product_id != service.listing(listing).product_id


def test_the_default_variant_is_one_listing_and_the_others_are_their_own(service):
    listing = service.track(sku="K-100")
    for number, sku in ((1, "K-100"), (2, "K-200")):
        service.site.routes[f"/kettle?variant={number}"] = product_page(100, sku=sku)
    assert fetched(service, f"{KETTLE}?variant=1") == listing != fetched(service, f"{KETTLE}?variant=2")


@pytest.mark.parametrize("variant", ["variant=2", "size=large"])
@pytest.mark.parametrize(
    "meanwhile", [product_page(50, sku="K-100"), redirect("/kettle")], ids=["shows", "leads"]
)
def test_a_dropped_variant_does_not_take_the_defaults_price_and_is_one_listing_when_it_returns(
    service, variant, meanwhile
):
    default, url = service.track(price=50, sku="K-100"), f"{KETTLE}?{variant}"
    service.site.routes[f"/kettle?{variant}"] = product_page(100, sku="K-200")
    large = fetched(service, url)
    watch = service.watch(large, 6000)
    service.site.routes[f"/kettle?{variant}"] = meanwhile
    check_again(service, 2)
    assert (service.charted(large), service.alerted(watch)) == ([10000], [])

    service.site.routes[f"/kettle?{variant}"] = product_page(55, sku="K-200")
    check_again(service, 2)
    assert (found(service, url)["listing_id"], found(service)["listing_id"]) == (large, default)
    assert (service.charted(large), service.alerted(watch)) == ([10000, 5500], [5500])


def test_another_currency_is_believed_at_the_third_check_and_starts_its_own_chart(service):
    wrong = service.track(price=80, currency="USD")
    service.sell(KETTLE, 70)
    seen = []
    for wait in (DAY, HOUR, HOUR):
        service.work(after=wait)
        seen.append(found(service)["currency"])
    assert (seen, service.charted(wrong)) == (["USD", "USD", "EUR"], [8000])


def test_voiding_a_first_price_frees_the_currency_at_once(service):
    wrong = service.track(price=80, currency="USD")
    service.sell(KETTLE, 80)
    service.session(OPERATOR).submit(
        f"/operations/listings/{wrong}/void", at=service.listing(wrong).price.changed_at
    )
    service.work(after=1)
    assert (found(service)["currency"], found(service)["current_price"]) == ("EUR", 8000)


def test_pasting_a_failed_address_again_fetches_it_but_not_as_often_as_it_is_pasted(service):
    service.look_up(KETTLE)
    for _ in range(8):
        service.work(after=DAY)
    for _ in range(5):
        service.look_up(KETTLE)
        service.work(after=MINUTE)
    assert service.site.targets.count("/kettle") == 8
    service.sell(KETTLE, 40)
    service.work(after=3 * MINUTE)
    assert found(service)["current_price"] == 4000


@pytest.mark.parametrize(("currency", "cents"), [("EUR", 6000), ("JPY", 60), ("KWD", 60000)])
def test_what_is_sold_out_without_a_price_can_be_watched_in_a_currency_to_come(service, currency, cents):
    listing, session = service.track(price="", currency="", in_stock=False), service.session()
    assert "Watch this price" in session.get(f"/listings/{listing}").text
    assert (
        "It is out of stock"
        in session.submit(f"/listings/{listing}/watch", target="60", channels="email").text
    )
    service.sell(KETTLE, 60, currency=currency)
    check_again(service)
    assert [(alert["price_cents"], alert["target_price_cents"]) for alert in service.alerts(1)] == [
        (cents, cents)
    ]


def test_the_operator_joins_two_listings_by_an_address(service):
    one, other = service.track(), service.track("http://b.test/b", name="Wasserkocher")
    operator, join = service.session(OPERATOR), f"/operations/listings/{one}/join"
    refused = operator.submit(join, other="http://b.test/typo").text
    assert "not tracked" in refused
    assert 'value="http://b.test/typo"' in refused
    service.watch(product_id=service.listing(one).product_id, target=10000)
    asked = operator.submit(join, other="http://b.test/b")
    assert all(part in asked.text for part in ("Copper Kettle", "Wasserkocher", "may alert 1 watch "))
    assert service.listing(one).product_id != service.listing(other).product_id
    operator.submit(asked.url.path)
    assert service.listing(one).product_id == service.listing(other).product_id


def test_the_operator_reaches_every_point(service):
    listing, operator = service.track(), service.session(OPERATOR)
    for cents in range(10001, 10251):
        service.clock.sleep(1)
        service.ingest([Observation(listing, cents, "EUR", True, service.tracker.now())])
    latest = operator.get(f"/listings/{listing}").text
    older = operator.get(re.search(r'href="([^"#]+)#corrections">Older', latest)[1]).text
    assert (latest.count("<option"), older.count("<option"), "Older points" in older) == (200, 51, False)
