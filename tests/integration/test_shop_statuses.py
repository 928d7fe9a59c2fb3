"""What shop platforms and their firewalls answer, and what must not be concluded from it."""

from functools import partial

import pytest
from support.catalogues import SitemapShop, woo_catalogue, woo_product
from support.site import Reply, html
from support.terminal import run_command

WOO = "/wp-json/wc/store/v1/products"
NOTICE = html("<h1>One moment</h1>")


def define(site, scratch):
    scratch.source(f'url = "{site.url}/"\nformat = "product"\nkeep = true\nretries = 0\n[sitemap]')


@pytest.mark.parametrize("status", [202, 402, 405, 418, 420, 423, 430, 444, 499, 999])
def test_an_odd_status_does_not_say_that_a_page_has_no_product(site, scratch, status):
    SitemapShop(site, 12)
    products = {path: route for path, route in site.routes.items() if "kettle" in path}
    site.routes |= dict.fromkeys(list(products)[2:], Reply(NOTICE, status=status))
    define(site, scratch)
    assert scratch.night().status != "ok"
    site.routes |= products
    scratch.night()
    assert len(scratch.items()) == 12


@pytest.mark.parametrize("status", [418, 430, 499, 999])
def test_its_retry_after_is_obeyed(site, scratch, status):
    SitemapShop(site, 12)
    refusal = Reply(NOTICE, status=status, headers={"Retry-After": 3600})
    site.routes |= {path: refusal for path in site.routes if "kettle" in path}
    define(site, scratch)
    assert scratch.night().failure.failure_class == "infra"
    assert len([target for target in site.targets if "kettle" in target]) == 1


@pytest.mark.parametrize(
    ("status", "is_allowed"),
    [
        *((each, True) for each in (204, 400, 401, 403, 404, 410)),
        *((each, False) for each in (202, 302, 430, 499)),
    ],
)
def test_only_a_known_status_says_that_there_is_no_robots_file(site, scratch, status, is_allowed):
    site.routes |= {"/robots.txt": Reply(status=status), "/": html("<h1>Hours</h1><p>Nine to five</p>")}
    scratch.source(f'url = "{site.url}/"\nformat = "text"')
    assert (scratch.night().stored, "/" in site.targets) == (is_allowed, is_allowed)


@pytest.fixture
def add(site, scratch, capsys):
    return partial(run_command, scratch, capsys, "add", site.url + WOO, "--name", "shop")


def test_woocommerce_tells_what_sells_out_and_drops_what_is_unpublished(site, scratch, add):
    products = [woo_product(number) for number in range(20)]
    products += [woo_product(30, "variable"), woo_product(31, "variation"), woo_product(32, "variation")]
    site.routes[WOO] = lambda asked: woo_catalogue(
        [
            each
            for each in products
            if each["is_in_stock"] or "outofstock" in asked.query.get("stock_status", "")
        ]
    )
    add()
    scratch.night()
    products[3]["is_in_stock"] = products[-2]["is_in_stock"] = products[-1]["is_purchasable"] = False
    scratch.night()
    assert {change[:2] for change in scratch.changes()} == {
        ("3", "sold_out"),
        ("31", "sold_out"),
        ("32", "removed"),
    }


@pytest.mark.parametrize("filtered", [400, woo_catalogue([woo_product(1)])])
def test_a_shop_that_lists_less_when_asked_about_stock_is_not_asked(site, scratch, add, filtered):
    whole = woo_catalogue([woo_product(1), woo_product(2)])
    site.routes[WOO] = lambda asked: filtered if "stock_status" in asked.query else whole
    add()
    assert scratch.night().records == 2


def test_a_shop_that_shows_all_and_sells_nothing_keeps_its_variants(site, scratch, add):
    kinds = ["simple", "variable", "variation"]
    site.routes[WOO] = woo_catalogue([woo_product(*each, is_purchasable=False) for each in enumerate(kinds)])
    add()
    assert scratch.night().records == 2
