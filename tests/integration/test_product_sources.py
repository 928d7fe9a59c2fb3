"""Nights of a source with `format = "product"`."""

import json
from datetime import date

import pytest
from support.product_pages import BUY, cards, json_ld, offer, page, product
from support.site import Reply, redirect

from scrapewatch.demo_store import serving


def priced(price):
    return page(f'<p class="price">${price}</p>{BUY}')


@pytest.fixture
def urls(scratch, site):
    """Five products at $60.00, with a first night behind them."""
    site.routes |= {f"/{number}": priced("60.00") for number in range(5)}
    urls = [f"{site.url}/{number}" for number in range(5)]
    scratch.source(f'format = "product"\nurls = {json.dumps(urls)}')
    assert scratch.night().status == "ok"
    return urls


def test_a_list_of_urls_gives_items_and_their_moves(scratch, site, urls):
    item = scratch.items()[urls[0]]
    assert (item["name"], item["price"], item["price_currency"], item["in_stock"]) == (
        "Copper Kettle",
        60,
        "USD",
        True,
    )
    site.routes["/0"] = priced("45.00")
    scratch.night()
    assert scratch.changes() == [(urls[0], "changed", "price", 60, 45)]


@pytest.mark.parametrize(
    "answer",
    [
        404,
        500,
        page(BUY),
        page("<p>Call for a price</p>" + cards()),
        page("<p>Currently unavailable</p>", name="Page not found"),
        page("<p>Are you a robot?</p>", name="One moment"),
        page("<div>" * 6000),
    ],
    ids=["404", "500", "no price", "other prices", "error page", "captcha", "too deep"],
)
def test_a_failed_page_costs_only_its_item_and_is_never_a_change(scratch, site, urls, answer):
    site.routes |= {"/0": answer, "/1": priced("45.00")}
    assert scratch.night().status == "ok"
    assert scratch.changes() == [(urls[1], "changed", "price", 60, 45)]
    assert [key for key, *_ in scratch.problems()] == [urls[0]]
    site.routes["/0"] = priced("60.00")
    scratch.night()
    assert scratch.changes() == []


def test_more_than_a_fifth_of_the_pages_failing_fails_the_source(scratch, site, urls):
    site.routes |= {"/0": priced("45.00"), "/1": 404, "/2": page(BUY)}
    check = scratch.night()
    assert check.status == "failed"
    assert "2 of 5" in check.failure.message
    assert (scratch.changes(), scratch.items()[urls[0]]["price"]) == ([], 60)


def test_a_sold_out_page_that_hides_its_price_changes_only_the_stock(scratch, site, urls):
    site.routes["/0"] = page('<p class="stock">Sold out</p>')
    scratch.night()
    assert [change[:3] for change in scratch.changes()] == [(urls[0], "sold_out", "in_stock")]
    site.routes["/0"] = priced("45.00")
    scratch.night()
    assert scratch.changes() == [
        (urls[0], "changed", "price", 60, 45),
        (urls[0], "reopened", "in_stock", False, True),
    ]


def test_a_redirect_to_the_front_page_gives_no_price(scratch, site, urls):
    site.routes |= {"/0": redirect("/"), "/": priced("45.00")}
    assert (scratch.night().changes, scratch.states()[urls[0]]) == (0, "unchecked")


def test_a_redirect_to_a_successor_is_no_price_change(scratch, site, urls):
    site.routes["/0"] = page(f'<p class="price">$60.00</p><p>SKU: KET-100</p>{BUY}')
    site.routes["/new"] = page(f'<p class="price">$45.00</p><p>SKU: KET-200</p>{BUY}')
    scratch.night()
    site.routes["/0"] = redirect("/new")
    assert (scratch.night().changes, "another product" in scratch.problems()[0][2]) == (0, True)


def test_stock_that_can_no_longer_be_read_is_no_change(scratch, site, urls):
    site.routes["/0"] = page('<p class="price">$60.00</p>')
    assert (scratch.night().changes, scratch.items()[urls[0]]["in_stock"]) == (0, True)


def test_the_same_price_from_another_part_of_the_page_is_no_change(scratch, site, urls):
    site.routes["/0"] = page("", json_ld(product(offer(60))))
    scratch.night()
    assert scratch.changes() == []


def test_variants_that_share_a_page_keep_their_prices_when_it_has_not_changed(scratch, site):
    html = page(BUY, json_ld(product([offer(60, sku="KT-S"), offer(80, sku="KT-L")])))
    site.routes["/0"] = lambda asked: (
        Reply(html, headers={"ETag": '"1"'}) if "if-none-match" not in asked.headers else 304
    )
    urls = [f"{site.url}/0#sku=KT-S", f"{site.url}/0#sku=KT-L"]
    scratch.source(f'format = "product"\nurls = {json.dumps(urls)}')
    assert [scratch.night().status, scratch.night().status] == ["ok", "ok"]
    assert [(scratch.items()[url]["price"], scratch.states()[url]) for url in urls] == [
        (60, "seen"),
        (80, "seen"),
    ]


def test_an_item_keeps_its_listed_url_and_variant_through_a_redirect(scratch, site):
    site.routes["/old"] = redirect("/new")
    site.routes["/new"] = page(BUY, json_ld(product([offer(60, sku="KT-S"), offer(80, sku="KT-L")])))
    urls = [f"{site.url}/old", f"{site.url}/old#sku=KT-L", f"{site.url}/new?sku=KT-L"]
    scratch.source(f'format = "product"\nurls = {json.dumps(urls)}')
    scratch.night()
    assert {key: item["price"] for key, item in scratch.items().items()} == dict(
        zip(urls, [60, 80, 80], strict=True)
    )


def test_a_recipe_and_a_field_of_ones_own_override_the_reader(scratch, site):
    site.routes["/0"] = page(f'<p class="price">$60</p><i>$54</i><u>Red</u>{BUY}')
    scratch.write("scrapewatch.toml", '[[shops]]\ndomain = "127.0.0.1"\nprice = "i"')
    scratch.source(f'format = "product"\nurl = "{site.url}/0"\n[fields]\nname = "u"')
    scratch.night()
    (item,) = scratch.items().values()
    assert (item["price"], item["name"]) == (54, "Red")


def test_a_spreadsheets_targets_alert_each_product_at_its_own_price(scratch, site):
    site.routes |= {"/a": priced("60.00"), "/b": priced("60.00"), "/c": priced("60.00")}
    rows = f"{site.url}/a;49,95\n;\n{site.url}/b;30,00\n{site.url}/c;\n"
    scratch.write("watch.csv", f"\ufeffMy list;\nLink;Zielpreis\n{rows}")
    scratch.source('format = "product"\nurls_file = "watch.csv"')
    scratch.night()
    site.routes |= dict.fromkeys(["/a", "/b", "/c"], priced("45.00"))
    scratch.night()
    ((key,),) = scratch.sql("SELECT key FROM alerts")
    assert (len(scratch.changes()), json.loads(key)) == (3, {"url": f"{site.url}/a"})


def test_the_demo_stores_products_and_variants_are_read_as_it_sells_them(scratch):
    with serving(date(2026, 3, 1)) as store:
        goods = {store.url + each.path: each for each in store.products()[:4]}
        goods |= {f"{url}?variant={one.sku}": one for url, each in goods.items() for one in each.variants}
        scratch.source(f'format = "product"\nurls = {json.dumps(list(goods))}')
        scratch.night()
    read = {url: (item["sku"], item["price"], item["in_stock"]) for url, item in scratch.items().items()}
    assert read == {url: (each.sku, each.price, each.stock > 0) for url, each in goods.items()}
